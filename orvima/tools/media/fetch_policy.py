"""Which URLs yt-dlp may fetch. Separate from `videos`, because the hub must not import yt-dlp."""

from typing import NamedTuple

from orvima.gate.url_policy import UrlPolicy


class FetchPolicy(NamedTuple):
    url_policy: UrlPolicy
    # A server to use instead of YouTube's hosts.
    mirror: str | None

    def allows(self, url: str) -> bool:
        return url.lower().startswith(("http:", "https:")) and not self.url_policy.refusal(url)
