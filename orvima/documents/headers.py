"""Tells the rows that name a table's columns from the title above them and the figures below."""

import re
from collections.abc import Iterator, Sequence

Cells = Sequence[str]

DEEPEST_HEADER = 3
_ROWS_LOOKED_AT = 50
_FIGURE = re.compile(r"[-+−(]?\s?(?:[^\w\s]{0,2}|[A-Z]{3})\s?[-−]?\d[\d\s.,'’/:-]*(?:[^\w\s]{0,2}|[A-Z]{2,3})\)?")
_YEAR = re.compile(r"(?:19|20)\d\d")


def is_figure(text: str) -> bool:
    """Whether a cell holds a number, an amount, or a date in digits."""
    return len(text) < 40 and bool(_FIGURE.fullmatch(text))


def names_columns(row: Sequence[str]) -> bool:
    return not any(is_figure(cell) and not _YEAR.fullmatch(cell) for cell in row)


def table_start(rows: Sequence[Cells], after_gap: set[int]) -> int:
    """The first row that is no title. `after_gap` has the rows that follow an empty one."""
    rows = rows[:_ROWS_LOOKED_AT]
    full = _first_full_row(rows, after_gap)
    # The upper rows of a header are as sparse as a title.
    for start in range(max(full - DEEPEST_HEADER + 1, 0), full):
        if (header := stacked_header(rows[start:])) and start + header[0] > full:
            return start
    return full


def _first_full_row(rows: Sequence[Sequence[str]], after_gap: set[int]) -> int:
    filled = [sum(map(bool, row)) for row in rows]
    most = max(filled, default=0)
    for at, count in enumerate(filled):
        # Such as "Account | 1234" above a table of three columns.
        is_preamble = count < most and any(
            gap > at
            and gap < len(rows)
            and filled[gap] == most
            and max(filled[:gap]) < most
            and names_columns(rows[gap])
            for gap in after_gap
            if gap < _ROWS_LOOKED_AT
        )
        if not is_preamble and (count == most or (count > 1 and count > most / 2)):
            # Rows of data with no header above them may be sparse, and are still data.
            return (
                at
                if names_columns(rows[at])
                else next(first for first in range(at + 1) if filled[first] > 1 or first == at)
            )
    return 0


def stacked_header(rows: Sequence[Cells]) -> tuple[int, list[str]] | None:
    """How many rows a header of several takes, and one name for each column, such as "2025 Sales"."""
    rows = rows[:_ROWS_LOOKED_AT]
    width = max(map(len, rows), default=0)
    rows = [[*row, *[""] * (width - len(row))] for row in rows]
    for depth in range(min(DEEPEST_HEADER, len(rows) - 1), 1, -1):
        if all(map(names_columns, rows[:depth])) and (names := _joined_names(rows[:depth], rows[depth:])):
            return depth, names
    return None


def _joined_names(levels: Sequence[Cells], body: Sequence[Cells]) -> list[str] | None:
    names, lowest = list(levels[-1]), levels[-1]
    for upper in reversed(levels[:-1]):
        groups = _repeated_groups(upper, names) or list(_spanned_groups(upper, names))
        grouped = {at: name for name, columns in groups for at in columns}
        # Outside the groups a column has one name. Two would be a name and a value.
        if any(len({upper[at], name} - {""}) > 1 for at, name in enumerate(names) if at not in grouped):
            return None
        names = [f"{grouped[at]} {name}" if at in grouped else name or upper[at] for at, name in enumerate(names)]
    # One cell above the names is a title.
    if not grouped or sum(map(bool, levels[0])) < 2:
        return None
    # The lowest row could still be data, under a header that leaves some columns unnamed.
    repeats = len({lowest[at] for at in grouped}) < len(grouped)
    is_merged = any(name and name == levels[0][at] for at, name in enumerate(lowest))
    is_over_figures = any(not is_figure(lowest[at]) and any(is_figure(row[at]) for row in body) for at in grouped)
    return names if repeats or is_merged or is_over_figures else None


def _repeated_groups(upper: Cells, names: Cells) -> list[tuple[str, range]]:
    """Where a run of names repeats, each run has the one name above it, even if that is centred."""
    start = next((at for at, name in enumerate(names) if name and name in names[at + 2 :]), None)
    if start is None:
        return []
    run = names[start : names.index(names[start], start + 2)]
    groups = []
    while names[start : start + len(run)] == run:
        columns = range(start, start := start + len(run))
        above = {upper[at] for at in columns} - {""}
        if len(above) != 1 or len(set(run)) < len(run):
            return []
        groups.append((above.pop(), columns))
    return groups if len(groups) > 1 else []


def _spanned_groups(upper: Cells, names: Cells) -> Iterator[tuple[str, range]]:
    """A cell that spans columns is saved as its name and then empty cells, or as its name in each."""
    end = 0
    for start, name in enumerate(upper):
        if start < end or not name or names[start] in ("", name):
            continue
        after = (at for at in range(start + 1, len(upper)) if upper[at] not in ("", name) or not names[at])
        end = next(after, len(upper))
        if len(set(names[start:end])) == end - start > 1:
            yield name, range(start, end)
