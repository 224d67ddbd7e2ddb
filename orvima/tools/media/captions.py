"""Converts caption files to timestamped lines, without the repeats of rolling captions."""

import html
import json
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

# In order of preference.
FORMATS = ("json3", "vtt", "srt")
_TIME = r"(?:(\d{1,4}):)?(\d\d?):(\d\d)[.,](\d{1,3})"
_TIMING = re.compile(rf"\s*{_TIME}\s*-->\s*{_TIME}")
_VOICE = re.compile(r"<v(?:\.[\w.-]*)? ([^<>]*)>")
_MARKUP = re.compile(r"</?[a-zA-Z][^<>]*>|<[\d:.]+>|\{\\[^{}]*\}")
_MAX_LINES_SHOWN = 8


class Cue(NamedTuple):
    start: float
    end: float
    lines: Sequence[str]


def clock(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"


def transcript(text: str, kind: str) -> list[str]:
    """Lines such as `[1:05] Hello`. Raises ValueError if `text` is not of that kind."""
    found = _json3(text) if kind == "json3" else _timed_text(text)
    # Styled captions draw one cue several times over.
    cues = list({(cue.start, *cue.lines): cue for cue in found if cue.lines}.values())
    return [f"[{clock(start)}] {' '.join(words)}" for start, words in _spoken(cues) if words]


def _tidy(lines: Sequence[str]) -> list[str]:
    return [tidied for line in lines if (tidied := " ".join(line.replace("\u200b", "").split()))]


def _json3(text: str) -> Iterator[Cue]:
    try:
        for event in json.loads(text).get("events", ()):
            start = event.get("tStartMs", 0) / 1000
            words = "".join(each.get("utf8", "") for each in event.get("segs", ()))
            yield Cue(start, start + event.get("dDurationMs", 0) / 1000, _tidy(words.splitlines()))
    except (AttributeError, TypeError) as error:
        raise ValueError from error


def _timed_text(text: str) -> list[Cue]:
    """Parse WebVTT or SubRip. A blank line ends a cue, except at its start, where YouTube puts one."""
    found: list[tuple[re.Match[str], list[str]]] = []
    lines: list[str] = []
    for line in text.splitlines():
        if timing := _TIMING.match(line):
            if lines and lines[-1].strip().isdecimal():  # This cue's number.
                lines.pop()
            found.append((timing, lines := []))
        elif line:
            lines.append(html.unescape(_MARKUP.sub("", _VOICE.sub(r"\1: ", line))))
        elif lines:
            lines = []
    return [Cue(_seconds(*at.groups()[:4]), _seconds(*at.groups()[4:]), _tidy(said)) for at, said in found]


def _seconds(hours: str | None, minutes: str, seconds: str, fraction: str) -> float:
    return int(hours or 0) * 3600 + int(minutes) * 60 + float(f"{seconds}.{fraction}")


def _words(lines: Sequence[str]) -> list[str]:
    return " ".join(lines).split()


def _repeated_words(before: Cue, cue: Cue) -> int:
    """How many of a cue's first words repeat the previous cue's last lines, which are still on screen."""
    if cue.start > before.end + 0.1:
        return 0
    words = _words(cue.lines)
    tails = (_words(before.lines[-count:]) for count in range(_MAX_LINES_SHOWN, 0, -1))
    return next((len(tail) for tail in tails if words[: len(tail)] == tail), 0)


def _spoken(cues: Sequence[Cue]) -> list[tuple[float, list[str]]]:
    """Each cue's start and new words. Repeats are dropped only from rolling captions, which show each line twice."""
    carried = [0, *(_repeated_words(before, cue) for before, cue in pairwise(cues))][: len(cues)]
    words = [_words(cue.lines) for cue in cues]
    grows = any(0 < count < len(each) for count, each in zip(carried, words, strict=True))
    rolling = grows and 2 * sum(map(bool, carried)) >= len(cues)
    return [(cue.start, each[count * rolling :]) for cue, each, count in zip(cues, words, carried, strict=True)]
