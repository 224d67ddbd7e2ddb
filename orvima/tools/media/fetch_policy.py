"""Where yt-dlp may go."""

from typing import NamedTuple

from orvima.gate.url_policy import UrlPolicy


class FetchPolicy(NamedTuple):
    url_policy: UrlPolicy
    # Stands in for YouTube's hosts.
    mirror: str | None

    def allows(self, url: str) -> bool:
        return url.lower().startswith(("http:", "https:")) and not self.url_policy.refusal(url)
