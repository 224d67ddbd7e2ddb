"""Words and ruled lines on a page, and their grouping into spans and rows. Units are points, and y grows downward."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import attrs

from orvima.documents.headers import is_figure

_MARKER = re.compile(r"[•◦▪▫■□●○‣⁃∙·*–\-\uf000-\uf0ff]|\(?(?:\d{1,2}|[a-z]|[ivx]{1,4})[.)]")
_RIGHT_TO_LEFT = re.compile(r"[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_CLAUSE_END = re.compile(r"[a-z)][.?!,]$")
_LEADER = re.compile(r"(?: ?\.){5,} ?")


@attrs.define(eq=False)
class PdfWord:
    text: str
    left: float
    right: float
    baseline: float
    size: float
    # Its place in the order in which the page is drawn, which most programs make the order of reading.
    order: int
    # Whether the file has a space character after it, rather than only a gap.
    spaced: bool = False
    bold: bool = False
    struck: bool = False


class DrawnRule(NamedTuple):
    """A drawn line: where it lies, and where along that it starts and ends."""

    at: float
    start: float
    end: float


class DrawnRules:
    def __init__(self, rules: Iterable[DrawnRule] = ()) -> None:
        self._rules = sorted(rules)
        self._places = [each.at for each in self._rules]

    def between(self, low: float, high: float, through: float) -> bool:
        near = self._rules[bisect_left(self._places, low) : bisect_right(self._places, high)]
        return any(each.start <= through <= each.end for each in near)


class Ruling(NamedTuple):
    horizontal: DrawnRules = DrawnRules()
    vertical: DrawnRules = DrawnRules()


class Span:
    """Words that run on along one baseline: a line of a paragraph, or of a cell."""

    def __init__(self, words: list[PdfWord]) -> None:
        self.words = words
        longest = max(words, key=lambda word: len(word.text))
        self.baseline, self.size = longest.baseline, longest.size
        self.left, self.right = words[0].left, max(word.right for word in words)
        self.order = min(word.order for word in words)
        self.text = _text_of(words)

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    @property
    def top(self) -> float:
        return self.baseline - 0.75 * self.size


Row = list[Span]


def _text_of(words: list[PdfWord]) -> str:
    if any(_RIGHT_TO_LEFT.search(word.text) for word in words):
        words = sorted(words, key=lambda word: word.order)
    runs = [(struck, " ".join(word.text for word in run)) for struck, run in groupby(words, lambda word: word.struck)]
    return _LEADER.sub(" … ", " ".join(f"~~{text}~~" if struck else text for struck, text in runs)).strip()


def _by_baseline(things: Sequence["PdfWord"] | Sequence[Span]) -> list[list[int]]:
    rows: list[list[int]] = []
    for at in sorted(range(len(things)), key=lambda at: things[at].baseline):
        thing, first = things[at], things[rows[-1][0]] if rows else None
        if first and thing.baseline - first.baseline <= 0.4 * min(thing.size, first.size):
            rows[-1].append(at)
        else:
            rows.append([at])
    return [sorted(row, key=lambda at: things[at].left) for row in rows]


def rows_of(spans: Sequence[Span]) -> list[Row]:
    return [[spans[at] for at in row] for row in _by_baseline(spans)]


def with_neighbours(rows: list[Row]) -> list[Row]:
    """Each row with the spans that stand beside it half a line off, as a cell does that is centred on a taller one."""
    widened = []
    for at, row in enumerate(rows):
        spans = list(row)
        for other in (span for each in rows[max(at - 1, 0) : at + 2] if each is not row for span in each):
            is_near = abs(other.baseline - row[0].baseline) < 0.8 * other.size and other.size > 0.8 * row[0].size
            if is_near and all(other.left > each.right or other.right < each.left for each in spans):
                spans.append(other)
        widened.append(sorted(spans, key=lambda span: span.left))
    return widened


def has_spaces(words: Sequence[PdfWord]) -> bool:
    """TeX, for one, writes no spaces: it only leaves gaps."""
    close = [a.spaced for a, b in pairwise(words) if a.baseline == b.baseline and 0 < b.left - a.right < 0.7 * a.size]
    return sum(close) >= len(close) / 2


def spans_of(words: Sequence[PdfWord], ruling: Ruling) -> list[Span]:
    rows = [[words[at] for at in places] for places in _by_baseline(words)]
    spaces, after_gaps = has_spaces(words), [_after_wide_gaps(row) for row in rows]
    spans: list[Span] = []
    for number, row in enumerate(rows):
        groups = [[row[0]]]
        stretch = _stretched_space(row)
        # Dots that lead the eye to a page number or a price keep the line together.
        if _LEADER.search("".join(word.text for word in row)):
            stretch = 4 * row[0].size
        nearby = [word for each in after_gaps[max(number - 2, 0) : number + 3] for word in each]
        for before, word in pairwise(row):
            gap, size = word.left - before.right, max(word.size, before.size)
            follows = abs(word.order - before.order) == 1
            if before is row[0] and _MARKER.fullmatch(before.text) and not is_figure(word.text):
                widest = 2.5
            elif not follows or (word in after_gaps[number] and _stands_in_column(word, nearby)):
                widest = 0.45
            elif _CLAUSE_END.search(before.text) and not is_figure(word.text):
                widest = max(1.4, 3 * stretch / size)
            elif before.spaced or not spaces:
                widest = 1.1 if spaces else 0.85
            else:
                widest = 0.3 if is_figure(word.text) and is_figure(before.text) else 0.5
            ruled = ruling.vertical.between(before.right - 0.5, word.left + 0.5, word.baseline - 0.3 * size)
            if ruled or gap > max(widest * size, stretch if follows else 0):
                groups.append([])
            groups[-1].append(word)
        spans += map(Span, groups)
    return spans


def _after_wide_gaps(row: list[PdfWord]) -> list[PdfWord]:
    """The words that follow a gap which is wider than a space, even than that of a typewriter's font."""
    return [word for before, word in pairwise(row) if word.left - before.right > 0.63 * word.size]


def _stands_in_column(word: PdfWord, nearby: list[PdfWord]) -> bool:
    return sum(abs(word.left - each.left) < 0.5 or abs(word.right - each.right) < 0.5 for each in nearby) >= 3


def _stretched_space(row: list[PdfWord]) -> float:
    """The widest gap that is a space, if the row holds a justified line: small words with equal gaps between them."""
    gaps = [
        (word.left - before.right, word.size)
        for before, word in pairwise(row)
        if word.order == before.order + 1 and word.text[0].islower() and before.text[-1].isalpha()
    ]
    equal = (a for (a, size), (b, _) in pairwise(gaps) if abs(a - b) < 0.03 * size and a < 3 * size)
    return 1.05 * max(equal, default=0)


def is_item(text: str) -> bool:
    return bool(_MARKER.fullmatch(text.partition(" ")[0]))


def joined(lines: Iterable[str], hyphenates: bool = False) -> str:
    """Wrapped lines as one text. `hyphenates` says that a hyphen at a line's end is only there to break a word."""
    text = ""
    for line in lines:
        if text.endswith("\xad") or (
            hyphenates and re.search(r"(?<![\w-])[^\W\d]{2,}-$", text[-40:]) and line[:1].islower()
        ):
            text = text[:-1] + line
        elif not text or re.search(r"\w-$|[\u3000-\u9fff\uff00-\uffef]$", text[-2:]):
            text += line
        else:
            text += f" {line}"
    return text
