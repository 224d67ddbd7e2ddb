"""What the formats share: documents that are read at once, grids of cells, and styled text."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

from orvima.documents.headers import is_header, later_tables, stacked_header, table_start
from orvima.documents.model import DocumentLine, Ocr, Opened, note, text_line

_AMOUNT = re.compile(r"(?:[$€£¥₹]|\b[A-Z]{3}) ?\d+(?:([.,' ])\d{3})*([.,])?$")
_SHIFTABLE = "0123456789+-−=(),"
_SHIFTED = {
    "raised": str.maketrans(_SHIFTABLE, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾,"),
    "lowered": str.maketrans(_SHIFTABLE, "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎,"),
}
Style = Literal["", "raised", "lowered", "struck", "inserted"]


class Whole(Opened):
    """A document whose parts are all read when it is opened."""

    def __init__(self, parts: list[list[DocumentLine]], title: str = "") -> None:
        self.parts, self.title = parts, title

    def __len__(self) -> int:
        return len(self.parts)

    def lines(self, part: int, ocr: Ocr | None) -> list[DocumentLine]:
        return self.parts[part]


def table_lines(rows: Sequence[Sequence[str]], has_header: bool = False) -> list[DocumentLine]:
    """Unless the format says so, the first row is the header if it reads as one."""
    if not rows:
        return []
    width = max(map(len, rows))
    has_header = has_header or is_header(rows[0], rows[1] if len(rows) > 1 else ())
    depth, names = stacked_header(rows) or ((1, rows[0]) if has_header else (0, ()))
    header, *body = ((*row, *[""] * (width - len(row))) for row in (names, *rows[depth:]))
    return [DocumentLine("header", header), *(DocumentLine("row", row) for row in body)]


def grid_lines(grid: Iterable[Sequence[str]]) -> list[DocumentLine]:
    """A sheet or a CSV file as tables, without empty rows and columns. Any title above a header is text."""
    rows: list[Sequence[str]] = []
    after_gap = set()
    for row in grid:
        if any(row):
            rows.append(row)
        else:
            after_gap.add(len(rows))
    if not rows:
        return []
    starts = [0, *later_tables(rows, table_start(rows, after_gap), after_gap), len(rows)]
    return [
        line
        for start, end in pairwise(starts)
        for line in _titled_table(rows[start:end], set() if start else after_gap)
    ]


def _titled_table(rows: list[Sequence[str]], after_gap: set[int]) -> list[DocumentLine]:
    top = table_start(rows, after_gap)
    titles, rows = [text_line(" ".join(filter(None, row))) for row in rows[:top]], rows[top:]
    width = max(map(len, rows), default=0)
    used = [at for at in range(width) if any(at < len(row) and row[at] for row in rows)]
    if len(used) < width:
        rows = [[row[at] for at in used if at < len(row)] for row in rows]
    return titles + table_lines(rows)


def sheet_lines(
    name: str, number: int, sheets: int, grid: Iterable[Sequence[str]], hidden: "Hidden"
) -> list[DocumentLine]:
    lines = grid_lines(grid) or [note("The sheet is empty.")]
    counts = [
        f"{count} hidden {kind[: -1 if count == 1 else None]}" for kind, count in hidden._asdict().items() if count
    ]
    left_out = [note(f"Left out: {', '.join(counts)}.")] if counts else []
    return [DocumentLine("part", (f"Sheet {number + 1} of {sheets}: {name}",), is_sheet=True), *left_out, *lines]


class Hidden(NamedTuple):
    sheets: int = 0
    rows: int = 0
    columns: int = 0


def styled(pieces: Iterable[tuple[str, Style]]) -> str:
    """Raised, lowered, struck and inserted text, written as the reader of pages writes it."""
    text = ""
    for style, group in groupby(pieces, key=lambda piece: piece[1]):
        words = "".join(piece[0] for piece in group)
        if not style or not (bare := words.strip()):
            text += words
        elif style in ("struck", "inserted"):
            mark = "~~" if style == "struck" else "++"
            text += words.replace(bare, f"{mark}{bare}{mark}")
        else:
            text += words.replace(bare, shifted(bare, style, text[-40:]))
    return text


def shifted(text: str, how: Style, before: str) -> str:
    """How raised or lowered text reads after `before`."""
    if re.fullmatch(r"\d\d", text) and (amount := _AMOUNT.search(before)):
        return ("" if amount[2] else "," if amount[1] == "." else ".") + text
    if any(map(str.isdigit, text)) and all(each in _SHIFTABLE for each in text):
        return text.translate(_SHIFTED[how])
    if not before[-1:].isalnum() or not text[0].isalnum() or text in ("st", "nd", "rd", "th", "e", "er"):
        return text
    return ("^" if how == "raised" else "_") + (text if text.isalnum() else f"({text})")
