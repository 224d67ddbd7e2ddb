"""Where yt-dlp may go."""

from typing import NamedTuple

from orvima.gate.sites import Site, host_and_port, is_loopback


class Reach(NamedTuple):
    allowed_sites: tuple[Site, ...]
    # Orvima's own, on loopback.
    own_ports: frozenset[int]
    # Stands in for YouTube's hosts.
    mirror: str | None

    def covers(self, url: str) -> bool:
        host, port = host_and_port(url)
        if not url.lower().startswith(("http:", "https:")) or (port in self.own_ports and is_loopback(host)):
            return False
        return not self.allowed_sites or any(site.covers(url) for site in self.allowed_sites)
