"""Where yt-dlp may go."""

from typing import NamedTuple


class Reach(NamedTuple):
    allowed_sites: tuple[str, ...]
    # Stands in for YouTube's hosts.
    mirror: str | None
