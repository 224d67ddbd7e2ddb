"""Searching, and fetching a video's captions."""

from functools import lru_cache
from typing import Any

from orvima.errors import OrvimaError, Reply
from orvima.redact import shorten
from orvima.tools.media import captions
from orvima.tools.media.fetcher import Fetcher, fetcher
from orvima.tools.media.reach import Reach

MAX_CAPTION_BYTES = 30_000_000
Track = list[dict[str, Any]]


def search(reach: Reach, url: str, count: int) -> list[Reply]:
    with fetcher(reach, playlistend=count) as source:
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


def transcript_page(reach: Reach, url: str, language: str | None, cursor: int, most: int) -> Reply:
    facts, text = _transcript(reach, url, language)
    if cursor >= len(text):
        raise OrvimaError("bad_argument", "That cursor is past the transcript's end.")
    if len(text) <= cursor + most:
        return facts | {"transcript": text[cursor:]}
    end = text.rfind("\n", cursor + 1, cursor + most) + 1 or cursor + most
    note = f"This is cut, with {len(text) - end:,} characters left. For more, pass cursor={end}."
    return facts | {"cursor": end, "note": note, "transcript": text[cursor:end].rstrip("\n")}


@lru_cache(maxsize=4)  # Later pages cost no request.
def _transcript(reach: Reach, url: str, language: str | None) -> tuple[Reply, str]:
    with fetcher(reach) as source:
        video = _video(source, url)
        code, automatic, track = _choose(video, language, source.complaint)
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
    """Unprocessed, since a playlist can be endless and the video's formats are not wanted."""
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


def _choose(video: dict[str, Any], language: str | None, complaint: str) -> tuple[str, bool, Track]:
    """The language asked for, else the video's own. A person's captions come before a machine's."""
    tracks = [
        (code, automatic, usable)
        for automatic in (False, True)
        for code, forms in (video.get("automatic_captions" if automatic else "subtitles") or {}).items()
        if (usable := [each for each in forms if _kind(each) in captions.FORMATS])
    ]
    if not tracks:
        raise OrvimaError("not_found", f"No captions were found for that video. {complaint}".strip())
    spoken = next((code for code, _, _ in tracks if code.endswith("-orig")), "en")
    wanted = (language or spoken.removesuffix("-orig")).strip().lower().replace("_", "-")

    def distance(code: str) -> int:
        return 0 if code.lower() == wanted else 1 if code.lower().startswith(f"{wanted}-") else 2

    near = [each for each in tracks if each[0].lower().partition("-")[0] == wanted.partition("-")[0]]
    if near or not language:
        return min(near or tracks, key=lambda each: (each[1], distance(each[0])))
    codes = ", ".join(dict.fromkeys(code.removesuffix("-orig") for code, _, _ in tracks))
    raise OrvimaError("not_found", f"That video has no captions in {language!r}. It has: {shorten(codes, 800)}.")


def _downloaded(source: Fetcher, url: str) -> str:
    with source.urlopen(url) as response:
        data: bytes = response.read(MAX_CAPTION_BYTES + 1)
    if len(data) > MAX_CAPTION_BYTES:
        raise OrvimaError("unavailable", f"Its captions are over {MAX_CAPTION_BYTES // 10**6} MB.")
    return data.decode("utf-8-sig", errors="replace")
