"""Where yt-dlp may go."""

from typing import NamedTuple

from orvima.gate.sites import Bounds


class Reach(NamedTuple):
    bounds: Bounds
    # Stands in for YouTube's hosts.
    mirror: str | None

    def covers(self, url: str) -> bool:
        return url.lower().startswith(("http:", "https:")) and not self.bounds.refusal(url)
