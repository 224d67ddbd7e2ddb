"""Splits a page into regions of one column each, in the order of reading."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise

from orvima.documents.headers import is_figure
from orvima.documents.pdf.geometry import Row, Ruling, Span, rows_of

_MOST_GUTTERS = 12
_MOST_DEPTH = 12


def regions(spans: list[Span], ruling: Ruling, depth: int = 0) -> Iterator[list[Row]]:
    rows = rows_of(spans)
    found = (each for x in _gutters(spans) for run in _runs(rows, x) if (each := _columns(run, x, ruling)))
    best = max(found, key=lambda sides: len(sides[0]) + len(sides[1]), default=None) if depth < _MOST_DEPTH else None
    if not best:
        yield from [rows] if rows else []
        return
    left, right = best
    taken, top = {*left, *right}, min(span.baseline for span in left + right)
    rest = [span for span in spans if span not in taken]
    above, below = [each for each in rest if each.baseline < top], [each for each in rest if each.baseline >= top]
    # Arabic and Hebrew start on the right.
    is_reversed = max(span.order for span in right) < min(span.order for span in left) and _is_right_to_left(right)
    for part in (above, *((right, left) if is_reversed else (left, right)), below):
        yield from regions(part, ruling, depth + 1)


def _is_right_to_left(spans: list[Span]) -> bool:
    return sum("\u0590" <= span.text[:1] <= "\u08ff" for span in spans) > len(spans) / 2


def _gutters(spans: list[Span]) -> list[float]:
    """The places just before an edge at which several spans start, other than the page's margin."""
    margin = min((span.left for span in spans), default=0)
    starts = Counter(round(span.left) for span in spans if span.left > margin + 4 * span.size)
    return [x - 2.5 for x, count in starts.most_common(_MOST_GUTTERS) if count > 1]


def _runs(rows: list[Row], x: float) -> Iterator[list[Span]]:
    """Each run of rows in which nothing crosses `x`."""
    for crossed, run in groupby(rows, lambda row: any(span.left < x < span.right for span in row)):
        if not crossed:
            yield [span for row in run for span in row]


def _columns(run: list[Span], x: float, ruling: Ruling) -> tuple[list[Span], list[Span]] | None:
    """The two sides of `x`, if they are columns of text and not those of a table."""
    # A table is drawn row by row. A column is drawn whole before the next.
    drawn = [list(group) for _, group in groupby(sorted(run, key=lambda span: span.order), lambda span: span.left < x)]
    pairs = [(a, b) if a[0].left < x else (b, a) for a, b in pairwise(drawn)]
    if pairs:
        left, right = max(pairs, key=lambda pair: len(pair[0]) + len(pair[1]))
        is_most = len(left) + len(right) >= 0.7 * len(run)
        left, right = _without_strays(left, right)
        prose = _is_prose(left) + _is_prose(right)
        is_long = prose == 2 and min(len(left), len(right)) >= 8
        if _side_by_side(left, right) and (is_long or (is_most and not _is_table(left, right, prose))):
            return left, right
    left, right = [span for span in run if span.left < x], [span for span in run if span.left >= x]
    if min(len(left), len(right)) < 5 or not (_is_prose(left) and _is_prose(right) and _side_by_side(left, right)):
        return None
    # Paragraphs that start level with each other are a table's cells.
    ruled = sum(ruling.horizontal.between(a.baseline, b.top, x) for a, b in pairwise(left))
    return None if ruled > 1 or 4 < len(drawn) < len(run) / 2 else (left, right)


def _without_strays(left: list[Span], right: list[Span]) -> tuple[list[Span], list[Span]]:
    """Leave out what only happens to be drawn along with the right column, such as a page number far below both."""
    top, bottom = min(span.baseline for span in left), max(span.baseline for span in left)
    kept = [span for span in right if top - 3 * span.size < span.baseline < bottom + 2 * span.size]
    return left, kept if len(right) - len(kept) <= 2 else right


def _side_by_side(left: list[Span], right: list[Span]) -> bool:
    if len(left) < 3 or len(right) < 2:
        return False
    return max(min(span.top for span in side) for side in (left, right)) < min(
        max(span.baseline for span in side) for side in (left, right)
    )


def _is_table(left: list[Span], right: list[Span], prose: int) -> bool:
    """Some programs draw a table column by column: labels first, and then the values beside them."""
    if prose == 2:
        return False
    fewer, more = sorted((left, right), key=len)
    levels = {round(span.baseline) + off for span in more for off in (-1, 0, 1)}
    level = sum(round(span.baseline) in levels for span in fewer) >= 0.9 * len(fewer)
    has_figures = any(sum(is_figure(span.text) for span in side) > len(side) / 2 for side in (left, right))
    return level and (has_figures or not prose)


def _is_prose(spans: list[Span]) -> bool:
    """Whether most of the text is in lines that fill one width, and that carry sentences on."""
    lines = [span for span in spans if len(span.text) >= 18 and not is_figure(span.text)]
    if len(lines) < 2:
        return False
    width = sorted(span.width for span in lines)[len(lines) * 3 // 4]
    full = [span for span in lines if span.width > 0.75 * width]
    carried_on = sum(span.text[0].isalpha() and not span.text[0].isupper() for span in spans)
    return len(full) >= 0.4 * len(spans) and carried_on >= 0.25 * len(full)
