"""Finds tables among a region's rows, and puts each span in its cell."""

import math
from collections import Counter
from itertools import groupby, pairwise
from operator import attrgetter

import attrs

from orvima.documents.headers import DEEPEST_HEADER, is_figure, stacked_header
from orvima.documents.model import DocumentLine
from orvima.documents.parts import table_lines
from orvima.documents.pdf.geometry import PdfWord, Row, Ruling, Span, joined

# In sizes of the font.
_WIDEST_ROW_GAP = 3.6
_WIDEST_LINE_GAP = 1.55
_MOST_SINGLE_ROWS = 12


@attrs.define
class _Column:
    left: float
    right: float

    def overlaps(self, left: float, right: float) -> bool:
        return min(self.right, right) - max(self.left, left) > 0


@attrs.define
class _Cell:
    column: int
    spans: list[Span]


def table_at(
    rows: list[Row], widened: list[Row], start: int, first_free: int, ruling: Ruling
) -> tuple[range, list[DocumentLine]] | None:
    """The table around `widened[start]`, its first row of several spans. It takes no row before `first_free`."""
    end = _end_of(widened, start)
    if not _lines_up([row for row in widened[start:end] if len(row) > 1]):
        return None
    columns = _columns_of(widened[start:end])
    if len(columns) < 2:
        return None
    # A wrapped cell may begin above the others of its row, and end below them.
    while start > first_free and _wraps_into(rows[start - 1], rows[start], columns, ruling):
        start -= 1
    while end < len(rows) and _wraps_into(rows[end], rows[end - 1], columns, ruling):
        end += 1
    start -= _rows_of_groups(rows[first_free:start], rows[start:end], columns, ruling)
    grid = _grid(rows[start:end], columns, ruling)
    grid = _with_groups(grid, rows[start], columns) or _with_headers_over_values(grid)
    spans = [span for span in rows[start] if span.words]
    is_bold = all(word.bold for span in spans for word in span.words) and not all(
        span.words[0].bold for span in rows[end - 1] + rows[start + 1]
    )
    return range(start, end), table_lines(grid, is_bold)


def _rows_of_groups(above: list[Row], table: list[Row], columns: list[_Column], ruling: Ruling) -> int:
    """How many of the rows above belong to the header. The name of a group of columns lines up with none of them."""
    for count in range(1, min(DEEPEST_HEADER, len(above) + 1)):
        top = above[-count]
        if table[0][0].baseline - top[0].baseline > _WIDEST_ROW_GAP * top[0].size:
            break
        if len(top) > 1 and _with_groups(
            _grid(above[-count:] + table[: 3 * DEEPEST_HEADER], columns, ruling), top, columns
        ):
            return count
    return 0


def _with_groups(grid: list[list[str]], top: Row, columns: list[_Column]) -> list[list[str]] | None:
    """The grid with each centred name of `top` in its first column, if that gives a header of several rows."""
    used = [at for at in range(len(columns)) if any(row[at] for row in grid[1:])]
    names, free = list(grid[0]), 1
    for span, after in zip(top, [*top[1:], None], strict=True):
        own = _placed(span, columns)[0][0]
        within = [at for at in used if at >= free and not (after and columns[at].right > after.left)]
        # The widest run comes first.
        runs = ((first, last) for first in within for last in reversed(within) if first <= own <= last)
        centred = (
            run for run in runs if abs(columns[run[0]].left + columns[run[1]].right - 2 * span.middle) < 1.5 * span.size
        )
        first, last = next(centred, (own, own))
        if first != own and not names[first]:
            names[first], names[own] = names[own], ""
        free = last + 1
    moved = [[row[at] for at in range(len(columns)) if names[at] or at in used] for row in (names, *grid[1:])]
    return moved if stacked_header(moved) else None


def _end_of(rows: list[Row], start: int) -> int:
    """The end of the last row of several spans that belongs with the first."""
    end, widest = start + 1, rows[start]
    for at in range(start + 1, len(rows)):
        row, above = rows[at], rows[at - 1]
        if row[0].baseline - above[0].baseline > _WIDEST_ROW_GAP * min(row[0].size, above[0].size):
            break
        columns = [_Column(span.left, span.right) for span in widest]
        crossed = max(sum(each.overlaps(span.left, span.right) for each in columns) for span in row)
        if len(row) > 1:
            if (
                at > end
                and len(row) != len(widest)
                and not any(is_figure(span.text) for span in row)
                and _is_set_off(rows, at)
            ):
                break
            end, widest = at + 1, max(row, widest, key=len)
        elif crossed > 1 or at - end >= _MOST_SINGLE_ROWS or row[0].size > 1.15 * max(span.size for span in widest):
            break
    return end


def _lines_up(rows: list[Row]) -> bool:
    """Whether rows share their columns, and do not only have wide gaps, as formulas and some sentences do."""
    if len({frozenset(row) for row in rows}) < 2:
        return False
    spans = {span for row in rows for span in row[1:]}
    if len({len(row) for row in rows}) == 1 and all(len(span.text) < 45 for row in rows for span in row):
        return True
    aligned: set[Span] = set()
    for edge in map(attrgetter, ("left", "middle", "right")):
        for a, b in pairwise(sorted(spans, key=edge)):
            if edge(b) - edge(a) < 0.25 * a.size:
                aligned |= {a, b}
    # A header may be set differently from its values.
    return len(aligned) >= 0.6 * (len(spans) - len(rows[0]) + 1) and bool(aligned)


def _is_set_off(rows: list[Row], at: int) -> bool:
    """Whether a row looks like the header of another table, under its caption."""
    return all(word.bold for span in rows[at] for word in span.words)


def _columns_of(rows: list[Row]) -> list[_Column]:
    """The fullest rows set the columns, so that a cell which spans two does not join them."""
    columns: list[_Column] = []
    for row in sorted(rows, key=len, reverse=True):
        hits = [[each for each in columns if each.overlaps(span.left, span.right)] for span in row]
        for span, under in zip(row, hits, strict=True):
            if not under:
                columns.append(_Column(span.left, span.right))
            elif len(under) == 1 and len(row) > 1:
                under[0].left, under[0].right = min(under[0].left, span.left), max(under[0].right, span.right)
    return sorted(columns, key=lambda each: each.left)


def _under(columns: list[_Column], left: float, right: float) -> list[int]:
    return [at for at, each in enumerate(columns) if each.overlaps(left, right)]


def _wraps_into(outer: Row, inner: Row, columns: list[_Column], ruling: Ruling) -> bool:
    span = outer[0]
    under = _under(columns, span.left, span.right)
    if len(outer) > 1 or len(under) != 1 or span.right > columns[under[0]].right + 3 * span.size:
        return False
    low, high = sorted((span.baseline, inner[0].baseline))
    if high - low > _WIDEST_LINE_GAP * span.size or ruling.horizontal.between(
        low + 1, high - 0.6 * span.size, span.middle
    ):
        return False
    if high - low < 0.85 * span.size:
        return True
    if span.baseline == low:  # It is drawn after the start of the row below it, so it is no caption.
        return span.order > inner[0].order
    return under[0] > 0 or span.text[:1].islower() or span.order < inner[-1].order


def _placed(span: Span, columns: list[_Column]) -> list[tuple[int, Span]]:
    """The span with its column. Cells that stand so close that they were taken for one span are parted."""
    under = _under(columns, span.left, span.right)
    if not under:
        return [(min(range(len(columns)), key=lambda at: abs(columns[at].left - span.left)), span)]
    column, parts = under[0], list[tuple[int, PdfWord]]()
    for word in span.words:
        own = _under(columns, word.left, word.right)
        if parts and len(own) == 1 and own[0] > column:
            before = parts[-1][1]
            is_aligned = abs(word.left - columns[own[0]].left) < 1 or is_figure(word.text)
            if word.left - before.right > 0.63 * word.size or (is_aligned and not before.spaced):
                column = own[0]
        parts.append((column, word))
    return [(at, Span([part[1] for part in group])) for at, group in groupby(parts, lambda part: part[0])]


def _cells(placed: list[tuple[int, Span]], ruling: Ruling) -> list[_Cell]:
    """The lines of a wrapped cell are drawn one after the other, each just below the last."""
    placed = sorted(placed, key=lambda each: each[1].order)
    # If the table is drawn column by column, that order says nothing.
    by_rows = sum(b < a for (a, _), (b, _) in pairwise(placed)) > 0
    shared = Counter(round(span.baseline) for _, span in placed)
    cells: list[_Cell] = []
    for column, span in placed:
        last = cells[-1].spans[-1] if by_rows and cells and cells[-1].column == column else None
        if last and _continues(last, span, ruling):
            # A line of its own over a row is a subheading, unless the row's text carries on from it.
            is_subheading = column == 0 and shared[round(last.baseline)] == 1 and shared[round(span.baseline)] > 1
            if not is_subheading or span.text[:1].islower() or _is_centred_beside(span, placed):
                cells[-1].spans.append(span)
                continue
        cells.append(_Cell(column, [span]))
    return cells


def _is_centred_beside(span: Span, placed: list[tuple[int, Span]]) -> bool:
    """Whether its own cell goes on below it, as when the row's other cells are centred on its middle line."""
    after = next((each for each in placed if each[1].order > span.order), None)
    return after is not None and after[0] == 0 and after[1].baseline > span.baseline


def _continues(last: Span, span: Span, ruling: Ruling) -> bool:
    return (
        0.5 * span.size < span.baseline - last.baseline <= _WIDEST_LINE_GAP * span.size
        and not (is_figure(last.text) and is_figure(span.text))
        and last.words[0].bold == span.words[0].bold
        and not ruling.horizontal.between(last.baseline + 0.2 * last.size, span.top + 0.1 * span.size, span.middle)
    )


def _grid(drawn: list[Row], columns: list[_Column], ruling: Ruling) -> list[list[str]]:
    cells = _cells([each for row in drawn for span in row for each in _placed(span, columns)], ruling)
    rows: list[list[str]] = []
    bottom = baseline = -math.inf
    for cell in sorted(cells, key=lambda cell: (round(cell.spans[0].baseline), cell.column)):
        first, text = cell.spans[0], joined(span.text for span in cell.spans)
        is_level = abs(first.baseline - baseline) < 0.4 * first.size
        if not rows or first.baseline - 0.75 * first.size > bottom or (rows[-1][cell.column] and not is_level):
            rows.append([""] * len(columns))
            bottom, baseline = -math.inf, first.baseline
        rows[-1][cell.column] = f"{rows[-1][cell.column]} {text}".strip()
        bottom = max(bottom, cell.spans[-1].baseline)
    return rows


def _with_headers_over_values(grid: list[list[str]]) -> list[list[str]]:
    """Join two columns where one has only a header and the next only values, as they were aligned differently."""
    header, body = grid[0], grid[1:]
    has_values = [any(row[at] for row in body) for at in range(len(header))]
    dropped = set()
    for at in (at for at, name in enumerate(header) if name and body and not has_values[at]):
        beside = [
            each for each in (at + 1, at - 1) if 0 <= each < len(header) and has_values[each] and not header[each]
        ]
        if beside:
            # Figures are set to the right of their header, and text to the left of a centred one.
            fitting = (each for each in beside if any(is_figure(row[each]) for row in body) == (each > at))
            header[next(fitting, beside[0])], header[at] = header[at], ""
            dropped.add(at)
    return [[cell for at, cell in enumerate(row) if at not in dropped] for row in grid]
