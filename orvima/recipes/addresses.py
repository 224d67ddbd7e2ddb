"""A recipe's addresses: relative to its site, and with `*` for a part of a path that varies."""

import re
from urllib.parse import unquote, urlsplit


def origin_of(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}".lower()


def absolute(url: str, site: str) -> str:
    return site + url if url.startswith("/") else url


def relative(url: str, site: str) -> str:
    return "/" + url[len(site) :].removeprefix("/") if url.lower().startswith(site) and origin_of(url) == site else url


def is_at(url: str, pattern: str) -> bool:
    """The query and the fragment count only if the pattern has one."""
    if origin_of(url) != origin_of(pattern):
        return False
    have, want = urlsplit(url), urlsplit(pattern)
    return (
        _fits(have.path.rstrip("/"), want.path.rstrip("/"), "[^/]*")
        and (not want.query or _fits(have.query.replace("+", " "), want.query.replace("+", " "), ".*"))
        and (not want.fragment or _fits(have.fragment, want.fragment, ".*"))
    )


def _fits(text: str, pattern: str, anything: str) -> bool:
    return bool(re.fullmatch(anything.join(re.escape(unquote(each)) for each in pattern.split("*")), unquote(text)))
