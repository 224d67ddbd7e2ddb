"""yt-dlp, kept to the sites that the session allows."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.error import URLError

from yt_dlp import YoutubeDL
from yt_dlp.networking import Request
from yt_dlp.utils import UnsupportedError, YoutubeDLError

from orvima.errors import OrvimaError
from orvima.tools.media.reach import Reach
from orvima.urls import origin_of

_YOUTUBE = re.compile(r"^https://(?:www|music|m)\.youtube\.com(?=/)")
_OPTIONS = {
    "cachedir": False,
    "color": "never",
    "extract_flat": "in_playlist",
    "extractor_args": {"youtube": {"skip": ["hls", "dash", "translated_subs"], "player_skip": ["js"]}},
    "extractor_retries": 1,
    "ignore_no_formats_error": True,
    "noplaylist": True,
    "socket_timeout": 20,
    "writeautomaticsub": True,
    "writesubtitles": True,
}


class _Fence:
    """Sees every request that urllib makes in this process, and so each redirect."""

    def __init__(self) -> None:
        self.reach: Reach | None = None
        self.refused: str | None = None

    def __call__(self, event: str, args: tuple[Any, ...]) -> None:
        if event == "urllib.Request" and self.reach and not self.reach.covers(args[0]):
            self.refused = origin_of(args[0])
            raise URLError("not allowed")


_FENCE = _Fence()
sys.addaudithook(_FENCE)


class _Log:
    def __init__(self) -> None:
        self.warnings: list[str] = []
        self.warning = self.error = self.warnings.append

    def debug(self, message: str) -> None:
        pass


class Fetcher(YoutubeDL):  # type: ignore[misc]
    def __init__(self, mirror: str | None, **options: object) -> None:
        self._mirror, self._log = mirror, _Log()
        super().__init__(_OPTIONS | options | {"logger": self._log})

    def build_request_director(self, handlers: Any, preferences: Any = None) -> Any:
        """urllib alone, since the fence cannot see the others."""
        return super().build_request_director([each for each in handlers if each.RH_KEY == "Urllib"], preferences)

    def urlopen(self, request: Any) -> Any:
        request = Request(request) if isinstance(request, str) else request
        if mirror := self._mirror:
            request.url = _YOUTUBE.sub(lambda _: mirror.rstrip("/"), request.url)
        return super().urlopen(request)

    @property
    def complaint(self) -> str:
        """Why a video gave nothing, if YouTube said: that it is private, or wants a sign-in."""
        return " ".join(dict.fromkeys(map(_cause, self._log.warnings[-3:])))


def _cause(message: object) -> str:
    """Without yt-dlp's labels, and its advice on flags that Orvima does not have."""
    text = re.sub(r"^(?:ERROR: )?(?:\[[\w:]+\] )?(?:[\w-]+: )?", "", str(message))
    text = re.split(r" \(caused by|; please report| Use --|\n", text)[0]
    return f"{text[:300].rstrip('. ')}."


@contextmanager
def fetcher(reach: Reach, **options: object) -> Iterator[Fetcher]:
    _FENCE.reach, _FENCE.refused = reach, None
    try:
        with Fetcher(reach.mirror, **options) as opened:
            yield opened
    except (YoutubeDLError, OrvimaError) as error:
        if _FENCE.refused:
            raise OrvimaError("blocked", f"That leads to {_FENCE.refused}, which this session may not reach.") from None
        if isinstance(error, OrvimaError):
            raise
        if isinstance((getattr(error, "exc_info", None) or (None, None))[1], UnsupportedError):
            raise OrvimaError("not_found", "No video was found at that URL.") from None
        raise OrvimaError(
            "unavailable", f"yt-dlp failed: {_cause(error)} If the page works in a browser, upgrade yt-dlp."
        ) from None
