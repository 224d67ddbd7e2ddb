"""Which URLs a session may open: only web pages, never Orvima's own ports, and only the sites that the user allows."""

from collections.abc import Collection, Iterable

import attrs

from orvima.errors import OrvimaError
from orvima.redact import shown_url
from orvima.urls import host_and_port, is_loopback, is_within, origin_of

# The schemes after http and https are those that a page can make from content that it already has.
_WEB_SCHEMES = ("http", "https", "about", "blob", "data", "chrome-error", "")


@attrs.frozen
class Site:
    """A host with its subdomains, on any port unless it names one."""

    host: str
    port: int | None = None
    # It was written with http://, so a secret may travel to it unencrypted.
    plain: bool = False

    @classmethod
    def parse(cls, text: str) -> "Site":
        written = text.strip().lower().removeprefix("*.")
        host, port = host_and_port(f"//{written.rpartition('://')[2]}")
        if not host or not all(each.isalnum() or each in ".-_:" for each in host):
            raise OrvimaError("bad_argument", f"{text[:100]!r} is not a site. Give a host, such as example.com.")
        return cls(host, port, written.startswith("http://"))

    def covers(self, url: str) -> bool:
        host, port = host_and_port(url)
        return is_within(host, self.host) and self.port in (None, port)

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{'http://' * self.plain}{host}{f':{self.port}' if self.port else ''}"


def sites_of(flags: Iterable[str]) -> tuple[Site, ...]:
    return tuple(Site.parse(text) for flag in flags for text in flag.split(","))


@attrs.frozen
class UrlPolicy:
    """Where one session may go, with a tab or with anything else that fetches."""

    # The loopback ports on which Orvima listens.
    own_ports: Collection[int]
    # Empty allows every site.
    allowed: tuple[Site, ...] = ()

    def refusal(self, url: str, navigates: bool = True) -> OrvimaError | None:
        host, port = host_and_port(url)
        if port in self.own_ports and is_loopback(host):
            return OrvimaError("blocked", f"{origin_of(url)} is Orvima itself, which only your user may open.")
        if not navigates:
            return None
        if url.partition(":")[0].lower() not in _WEB_SCHEMES:
            return OrvimaError("blocked", f"Only http and https pages can be used, not {shown_url(url)}.")
        if host and self.allowed and not any(site.covers(url) for site in self.allowed):
            sites = ", ".join(map(str, self.allowed))
            return OrvimaError("blocked", f"{origin_of(url)} is not among the sites that your user allows: {sites}.")
        return None
