"""Tells the rows that name a table's columns from the title above them and the figures below."""

import re
from collections.abc import Iterator, Sequence

Cells = Sequence[str]

DEEPEST_HEADER = 3
_ROWS_LOOKED_AT = 50
_MOST_DETAILS = 10
_FIGURE = re.compile(r"[-+−(]?\s?(?:[^\w\s]{0,2}|[A-Z]{3})\s?[-−]?\d[\d\s.,'’/:-]*(?:[^\w\s]{0,2}|[A-Z]{2,3})\)?")
_DATE = re.compile(r"\d{4}-\d\d(?:-\d\d)?|\d\d?/(?:\d\d?/)?\d{2,4}|\d\d?\.\d\d?\.\d{2,4}")
_YEAR = re.compile(r"(?:19|20)\d\d")


def is_figure(text: str) -> bool:
    """Whether a cell holds a number, an amount, or a date in digits."""
    return len(text) < 40 and bool(_FIGURE.fullmatch(text))


def names_columns(row: Sequence[str]) -> bool:
    return not any(is_figure(cell) and not _YEAR.fullmatch(cell) for cell in row)


def is_header(row: Cells, below: Cells) -> bool:
    """Dates are names too if they run across a table, above other things."""
    dates = [at for at, cell in enumerate(row) if _DATE.fullmatch(cell)]
    is_timeline = len(dates) > 2 and not any(_DATE.fullmatch(_first_in([below], at)) for at in dates)
    return names_columns([cell for at, cell in enumerate(row) if not (is_timeline and below and at in dates)])


def table_start(rows: Sequence[Cells], after_gap: set[int]) -> int:
    """The first row that is no title. `after_gap` has the rows that follow an empty one."""
    rows = rows[:_ROWS_LOOKED_AT]
    full = _first_full_row(rows, after_gap)
    full = _header_under_details(rows, full, after_gap) or full
    # The upper rows of a header are as sparse as a title.
    for start in range(max(full - DEEPEST_HEADER + 1, 0), full):
        is_joined = after_gap.isdisjoint(range(start + 1, full + 1))
        if is_joined and (header := stacked_header(rows[start:])) and start + header[0] > full:
            return start
    return full


def later_tables(rows: Sequence[Cells], start: int, after_gap: set[int]) -> Iterator[int]:
    """The rows at which other tables begin below the one at `start`: after an empty row, other names over figures."""
    names = rows[start]
    for gap in sorted(each for each in after_gap if start + DEEPEST_HEADER - 1 <= each < len(rows)):
        has_title = sum(map(bool, rows[gap])) == 1
        top = rows[gap + has_title : gap + has_title + 2]
        if len(top) < 2 or top[0] == names or not names_columns(top[0]) or names_columns(rows[gap - 1]):
            continue
        is_named = all(_first_in(top[:1], at) for at, cell in enumerate(top[1]) if cell and at)
        if is_named and any(map(is_figure, top[1])):
            names = top[0]
            yield gap


def _first_full_row(rows: Sequence[Cells], after_gap: set[int]) -> int:
    filled = [sum(map(bool, row)) for row in rows]
    most = max(filled, default=0)
    widest = filled.index(most) if filled else 0
    # Details such as "Account | 1234" may stand above a table of three columns. So may a narrower table.
    follows_table = any(0 < gap < widest and not names_columns(rows[gap - 1]) for gap in after_gap)
    has_preamble = (
        widest > 0
        and names_columns(rows[widest])
        and (
            widest in after_gap
            or (not follows_table and _opens_figures(rows[:widest], rows[widest], rows[widest + 1 :]))
        )
    )
    for at, count in enumerate(filled):
        is_preamble = has_preamble and at < widest
        if not is_preamble and (count == most or (count > 1 and count > most / 2)):
            # Rows of data with no header above them may be sparse, and are still data.
            return (
                at
                if names_columns(rows[at])
                else next(first for first in range(at + 1) if filled[first] > 1 or first == at)
            )
    return 0


def _header_under_details(rows: Sequence[Cells], start: int, after_gap: set[int]) -> int | None:
    """Details may be as wide as their table. Its header is then the row of names at which columns of figures begin."""
    for at in range(start + 1, min(start + _MOST_DETAILS, len(rows) - 2) + 1):
        row, below = rows[at], rows[at + 1 :]
        if not (all(row) and len(set(row)) == len(row) and names_columns(row) and names_columns(rows[at - 1])):
            continue
        figures = [column for column in range(len(row)) if is_figure(_first_in(below, column))]
        # With no gap it could be a row of data that says "none". Such a row still has its date or number first.
        if figures and (at in after_gap or (figures[0] == 0 and len(figures) > 1)) and not names_columns(below[0]):
            return at
    return None


def _opens_figures(above: Sequence[Cells], row: Cells, below: Sequence[Cells]) -> bool:
    """Whether the row names a column of figures that has nothing above it."""
    return any(name and not _first_in(above, at) and is_figure(_first_in(below, at)) for at, name in enumerate(row))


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
    top, lowest = levels[0], levels[-1]
    # One cell above the names is a title, and one below them starts a section.
    if min(sum(map(bool, row)) for row in (top, lowest)) < 2:
        return None
    # The lowest row could be data. It is not if it lacks the label that all data has, or has words above figures.
    is_unlabelled = lowest[0] in ("", top[0]) and all(row[0] for row in body)
    over_figures = {
        at
        for at, name in enumerate(lowest)
        if name.strip("-–—") and not is_figure(name) and is_figure(_first_in(body, at))
    }
    names, grouped = list(lowest), dict[int, str]()
    for upper in reversed(levels[:-1]):
        groups = _repeated_groups(upper, names) or list(_spanned_groups(upper, names))
        grouped = {at: name for name, columns in groups for at in columns}
        pairs = [dict.fromkeys(filter(None, (grouped.get(at, upper[at]), name))) for at, name in enumerate(names)]
        # With both signs, any column may have a second name, such as its unit.
        is_sure = is_unlabelled and over_figures
        if not is_sure and any(len(pair) > 1 for at, pair in enumerate(pairs) if at not in grouped):
            return None
        names = [" ".join(pair) for pair in pairs]
    repeats = len({lowest[at] for at in grouped}) < len(grouped)
    signs = (bool(grouped), is_unlabelled, repeats or bool(over_figures & grouped.keys() if grouped else over_figures))
    return names if sum(signs) > 1 else None


def _first_in(rows: Sequence[Cells], column: int) -> str:
    return next((row[column] for row in rows if column < len(row) and row[column]), "")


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
