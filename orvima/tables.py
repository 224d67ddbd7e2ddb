"""Writes rows as CSV, JSON, a Markdown table or text with tabs, for a reply or for a file."""

import csv
import io
import json
import re
from collections.abc import Iterator, Sequence
from typing import Literal

import attrs

TableFormat = Literal["markdown", "text", "csv", "json"]
Row = Sequence[str]

_SIGN = r"[-+\uff0d\uff0b]"
_CURRENCY = r"(?:[A-Z]{0,2}[$¢-¥\u20a0-\u20c0])"
_DIGITS = r"(?:\d+(?:[.,'\u2019]\d+)*|[.,]\d+)(?:[eE][-+]?\d+)?"
_SPACED_THOUSANDS = r"\d{1,3}(?:\s\d{3})+(?:[.,]\d+)?"
# A plus before spaced digits starts a telephone number.
_NUMBER = rf"(?:{_SIGN}\s?{_CURRENCY}?\s?{_DIGITS}|-{_CURRENCY}?{_SPACED_THOUSANDS})\s?(?:%|{_CURRENCY})?"
# Where lists are separated by semicolons or tabs, a spreadsheet starts a new cell after one.
_FORMULA_START = re.compile(
    rf"(?:^|(?<=[;\t]))(?=[\s\"]*+(?:[=@\uff1d\uff20]|{_SIGN}))(?!\s*+(?:{_NUMBER}|-+)\s*(?:[;\t]|\Z))"
)
_BARE_BAR = re.compile(r"(?<!\\)((?:\\\\)*)\|")


@attrs.frozen
class Table:
    # Empty if the columns have no names.
    header: Row
    rows: Sequence[Row]

    @property
    def width(self) -> int:
        return max(map(len, [self.header, *self.rows]))


def as_inert(cell: str) -> str:
    """The cell, with an apostrophe before anything that a spreadsheet would run as a formula."""
    return _FORMULA_START.sub("'", cell)


def written(table: Table, form: TableFormat, budget: int | None = None) -> tuple[str, int]:
    """The text of as many rows as fit the budget, at least one, and their number."""
    opening, separator, closing = ("[", ",\n", "]") if form == "json" else (_head(table, form), "\n", "")
    lines: list[str] = []
    size = len(opening) + len(closing) - len(separator)
    for line in _lines(table, form):
        size += len(line) + len(separator)
        if lines and budget is not None and size > budget:
            break
        lines.append(line)
    return (opening + separator.join(lines) if lines else opening.rstrip("\n")) + closing, len(lines)


def file_content(table: Table, form: TableFormat) -> bytes:
    """The whole table, as a file that is safe to open in a spreadsheet."""
    if form in ("csv", "text"):
        table = Table([*map(as_inert, table.header)], [[*map(as_inert, row)] for row in table.rows])
    text = written(table, form)[0] + "\n"
    # Without a byte-order mark, Excel reads a CSV file in the system's code page.
    return text.encode("utf-8-sig" if form == "csv" and not text.isascii() else "utf-8", "replace")


def _lines(table: Table, form: TableFormat) -> Iterator[str]:
    width = table.width
    keys = _keys(_padded(table.header, width))
    for row in table.rows:
        cells = _padded(row, width)
        if form == "json":
            value = dict(zip(keys, cells, strict=True)) if table.header else cells
            yield json.dumps(value, ensure_ascii=False, separators=(",", ":"))
        else:
            yield _line(cells, form)


def _head(table: Table, form: TableFormat) -> str:
    names = _padded(table.header, table.width)
    if form == "markdown":
        return f"{_line(names, form)}\n|{' --- |' * len(names)}\n"
    return f"{_line(names, form)}\n" if table.header else ""


def _padded(row: Row, width: int) -> list[str]:
    return [*row, *[""] * (width - len(row))]


def _line(cells: Row, form: TableFormat) -> str:
    if form == "text":
        return "\t".join(cells)
    if form == "markdown":
        return "| " + " | ".join(_BARE_BAR.sub(r"\1\\|", " ".join(cell.splitlines())) for cell in cells) + " |"
    line = io.StringIO()
    csv.writer(line).writerow(cells)
    return line.getvalue().removesuffix("\r\n")


def _keys(header: Row) -> list[str]:
    """A different name for each column, so that no cell takes another's place in an object."""
    keys: dict[str, None] = {}
    for number, name in enumerate(header, 1):
        key = name or f"column {number}"
        while key in keys:
            key = f"{key} {number}"
        keys[key] = None
    return list(keys)
