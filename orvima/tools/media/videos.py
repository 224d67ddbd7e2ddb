"""Searches for videos and fetches captions with yt-dlp, which may reach only the sites that the session allows."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any
from urllib.error import URLError

from yt_dlp import YoutubeDL
from yt_dlp.networking import Request
from yt_dlp.utils import UnsupportedError, YoutubeDLError

from orvima.errors import OrvimaError, Reply
from orvima.redact import shorten
from orvima.tools.media import captions
from orvima.tools.media.fetch_policy import FetchPolicy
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
MAX_CAPTION_BYTES = 30_000_000
Track = list[dict[str, Any]]


class _RequestGuard:
    """An audit hook that checks every urllib request in this process, including each redirect."""

    def __init__(self) -> None:
        self.policy: FetchPolicy | None = None
        self.refused: str | None = None

    def __call__(self, event: str, args: tuple[Any, ...]) -> None:
        if event == "urllib.Request" and self.policy and not self.policy.allows(args[0]):
            self.refused = origin_of(args[0])
            raise URLError("not allowed")


_GUARD = _RequestGuard()
sys.addaudithook(_GUARD)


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
        """Use only urllib, since the request guard cannot see other HTTP libraries."""
        return super().build_request_director([each for each in handlers if each.RH_KEY == "Urllib"], preferences)

    def urlopen(self, request: Any) -> Any:
        request = Request(request) if isinstance(request, str) else request
        if mirror := self._mirror:
            request.url = _YOUTUBE.sub(lambda _: mirror.rstrip("/"), request.url)
        return super().urlopen(request)

    @property
    def recent_warnings(self) -> str:
        """yt-dlp's last warnings, which may say that a video is private or needs a sign-in."""
        return " ".join(dict.fromkeys(map(_cause, self._log.warnings[-3:])))


def _cause(message: object) -> str:
    """A yt-dlp message without its labels, or its advice on flags that Orvima does not have."""
    text = re.sub(r"^(?:ERROR: )?(?:\[[\w:]+\] )?(?:[\w-]+: )?", "", str(message))
    text = re.split(r" \(caused by|; please report| Use --|\n", text)[0]
    return f"“{text[:300].rstrip('. ')}”."


@contextmanager
def open_fetcher(policy: FetchPolicy, **options: object) -> Iterator[Fetcher]:
    _GUARD.policy, _GUARD.refused = policy, None
    try:
        with Fetcher(policy.mirror, **options) as opened:
            yield opened
    except (YoutubeDLError, OrvimaError) as error:
        if _GUARD.refused:
            raise OrvimaError("blocked", f"That leads to {_GUARD.refused}, which this session may not reach.") from None
        if isinstance(error, OrvimaError):
            raise
        if isinstance((getattr(error, "exc_info", None) or (None, None))[1], UnsupportedError):
            raise OrvimaError("not_found", "No video was found at that URL.") from None
        raise OrvimaError(
            "unavailable", f"yt-dlp failed: {_cause(error)} If the page works in a browser, upgrade yt-dlp."
        ) from None


def search(policy: FetchPolicy, url: str, count: int) -> list[Reply]:
    with open_fetcher(policy, playlistend=count) as source:
        entries = source.extract_info(url, download=False).get("entries") or ()
    found = (
        {
            "title": shorten(entry.get("title") or "", 200),
            "url": entry.get("url"),
            "channel": shorten(entry.get("channel") or "", 100),
            "length": entry.get("duration") and captions.clock(entry["duration"]),
            "views": entry.get("view_count"),
            "live": entry.get("live_status") == "is_live",
        }
        for entry in entries
    )
    return [{key: value for key, value in each.items() if value} for each in found]


def transcript_page(policy: FetchPolicy, url: str, language: str | None, cursor: int, most: int) -> Reply:
    facts, text = _transcript(policy, url, language)
    if cursor >= len(text):
        raise OrvimaError("bad_argument", "That cursor is past the transcript's end.")
    if len(text) <= cursor + most:
        return facts | {"transcript": text[cursor:]}
    end = text.rfind("\n", cursor + 1, cursor + most) + 1 or cursor + most
    note = f"This is cut, with {len(text) - end:,} characters left. For more, pass cursor={end}."
    return facts | {"cursor": end, "note": note, "transcript": text[cursor:end].rstrip("\n")}


@lru_cache(maxsize=4)  # Later pages cost no request.
def _transcript(policy: FetchPolicy, url: str, language: str | None) -> tuple[Reply, str]:
    with open_fetcher(policy) as source:
        video = _video(source, url)
        code, automatic, track = _choose(video, language, source.recent_warnings)
        best = min(track, key=lambda each: captions.FORMATS.index(_kind(each)))
        try:
            lines = captions.transcript(best.get("data") or _downloaded(source, best["url"]), _kind(best))
        except ValueError:
            lines = []
    if not lines:
        raise OrvimaError("unavailable", f"The site lists {code} captions, but sent none that can be read.")
    facts = {
        "title": shorten(video.get("title") or "", 200),
        "language": code.removesuffix("-orig"),
        "automatic": automatic,
        "translated": "tlang=" in best.get("url", "") or None,
    }
    return facts, "\n".join(lines)


def _video(source: Fetcher, url: str) -> dict[str, Any]:
    """The video's metadata, unprocessed, since a playlist can be endless and the formats are not needed."""
    found: dict[str, Any] = {"_type": "url", "url": url}
    for _ in range(5):
        if found.get("_type") in ("url", "url_transparent"):
            found = source.extract_info(found["url"], download=False, ie_key=found.get("ie_key"), process=False) or {}
        elif isinstance(entries := found.get("entries"), list) and len(entries) == 1:
            found = entries[0]
    if found.get("_type", "video") != "video":
        raise OrvimaError("ambiguous", "That URL holds several videos. Give the URL of one.")
    return found


def _kind(form: dict[str, Any]) -> str:
    return str(form.get("ext") or form.get("url", "").partition("?")[0].rpartition(".")[2]).lower()


def _choose(video: dict[str, Any], language: str | None, recent_warnings: str) -> tuple[str, bool, Track]:
    """Pick the track in the requested language, else the video's own. Manual captions come before automatic ones."""
    tracks = [
        (code, automatic, usable)
        for automatic in (False, True)
        for code, forms in (video.get("automatic_captions" if automatic else "subtitles") or {}).items()
        if (usable := [each for each in forms if _kind(each) in captions.FORMATS])
    ]
    if not tracks:
        warned = f" yt-dlp warned: “{recent_warnings}”" if recent_warnings else ""
        raise OrvimaError("not_found", f"No captions were found for that video.{warned}")
    spoken = next((code for code, _, _ in tracks if code.endswith("-orig")), "en")
    wanted = (language or spoken.removesuffix("-orig")).strip().lower().replace("_", "-")

    def distance(code: str) -> int:
        return 0 if code.lower() == wanted else 1 if code.lower().startswith(f"{wanted}-") else 2

    near = [each for each in tracks if each[0].lower().partition("-")[0] == wanted.partition("-")[0]]
    if near or not language:
        return min(near or tracks, key=lambda each: (each[1], distance(each[0])))
    codes = ", ".join(dict.fromkeys(code.removesuffix("-orig") for code, _, _ in tracks))
    raise OrvimaError("not_found", f"That video has no captions in {language!r}. It has: “{shorten(codes, 800)}”.")


def _downloaded(source: Fetcher, url: str) -> str:
    with source.urlopen(url) as response:
        data: bytes = response.read(MAX_CAPTION_BYTES + 1)
    if len(data) > MAX_CAPTION_BYTES:
        raise OrvimaError("unavailable", f"Its captions are over {MAX_CAPTION_BYTES // 10**6} MB.")
    return data.decode("utf-8-sig", errors="replace")
