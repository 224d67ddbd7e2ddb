"""Reading URLs as a browser does, and telling whether two belong to the same site."""

import ipaddress
import re
from contextlib import suppress
from functools import cache, lru_cache
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from orvima.errors import OrvimaError
from orvima.redact import shown_url

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList

_PORTS = {"http": 80, "https": 443}
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.IGNORECASE)
_LOCAL = re.compile(r"(localhost|[\w.-]+\.localhost|[\d.]+|\[[\da-f:]+\])(:\d+)?([/?#]|$)", re.IGNORECASE)


def web_url(text: str) -> str:
    """`text` as an http or https URL, with the scheme that a person would leave out."""
    url = text.strip()
    if url == "about:blank":
        return url
    if not _SCHEME.match(url):
        url = f"{'http' if _LOCAL.match(url) else 'https'}://{url}"
    try:
        parts = urlsplit(url)
        valid = bool(parts.hostname) and " " not in parts.netloc.rpartition("@")[2] and parts.port != 0
    except ValueError:
        raise OrvimaError("bad_argument", f"{shown_url(text)!r} is not a URL.") from None
    if parts.scheme not in ("http", "https"):
        raise OrvimaError("blocked", f"Only http and https URLs can be opened, not {parts.scheme}:.")
    if not valid:
        raise OrvimaError("bad_argument", f"{shown_url(text)!r} is not a URL. Give one like https://example.com/.")
    return url


@lru_cache(maxsize=4)  # A call asks about its tab's address many times.
def host_and_port(url: str) -> tuple[str, int | None]:
    """Empty if `url` has no host."""
    with suppress(ValueError):
        parts = urlsplit(url.replace("\\", "/"))
        host = (parts.hostname or "").rstrip(".")
        if not host.isascii():
            import idna

            host = idna.encode(host, uts46=True).decode()
        return host, parts.port or _PORTS.get(parts.scheme)
    return "", None


def origin_of(url: str) -> str:
    host, port = host_and_port(url)
    scheme = url.partition(":")[0].lower()
    if not host:
        return url[:100]
    return f"{scheme}://{f'[{host}]' if ':' in host else host}{'' if port == _PORTS.get(scheme) else f':{port}'}"


def is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_loopback or address.is_unspecified


def site_of(url: str) -> str:
    """The host as a person would name it: without "www.", and with its port unless that is the usual one."""
    host, port = host_and_port(url)
    return host.removeprefix("www.") + ("" if port in (*_PORTS.values(), None) else f":{port}")


def is_within(host: str, parent: str) -> bool:
    """Whether `host` is `parent` or one of its subdomains."""
    return f".{host}".endswith(f".{parent}")


def same_domain(url: str, other: str) -> bool:
    """Whether the two hosts have the same registered domain, as a site's pages and its API do."""
    one, two = host_and_port(url)[0], host_and_port(other)[0]
    if one == two or one.split(".")[-2:] != two.split(".")[-2:] or one.rpartition(".")[2].isdecimal():
        return one == two
    return (_public_suffixes().privatesuffix(one) or one) == (_public_suffixes().privatesuffix(two) or two)


@cache
def _public_suffixes() -> "PublicSuffixList":
    """Loaded at first need, since most requests go to their page's own host."""
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()
