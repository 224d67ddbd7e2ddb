"""Files that are text: CSV in any dialect and encoding, tables saved as HTML, and everything else line by line."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice

import chardet

from orvima.documents.headers import is_figure, names_columns
from orvima.documents.model import DocumentLine, unreadable
from orvima.documents.parts import Whole, grid_lines

_SEPARATORS = "\t;,|"
_SAMPLE_CHARS = 100_000
_SAMPLE_ROWS = 200
# What Windows saves in, by region, and Unicode.
_ENCODINGS = (
    "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "cp1250", "cp1251", "cp1253",
    "cp1254", "cp1255", "cp1256", "cp1257", "cp932", "gb18030", "cp949", "big5",
)  # fmt: skip
_UTF_16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_COMMENTS = re.compile(rf"(?:#(?![{_SEPARATORS}])[^\r\n]*[\r\n]+)+")
_TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".xls")

csv.field_size_limit(2**31 - 1)


def read_plain(data: bytes, suffix: str) -> Whole | None:
    """None if the file is not text."""
    # UTF-16 has many zero bytes. A few are padding, or strays.
    text = _decoded(
        data if data.count(0) > len(data) / 50 or data.startswith(_UTF_16_MARKS) else data.replace(b"\0", b"")
    )
    if text is None or "\0" in text[:_SAMPLE_CHARS].rstrip("\0"):
        return None
    text = _COLOUR_CODE.sub("", text.lstrip("\ufeff").rstrip("\0\x1a"))
    if suffix in _TABLE_SUFFIXES and text.lstrip().startswith("<") and re.search(r"(?i)<(?:table|html)\b", text):
        return Whole([grid_lines(_html_rows(text))])
    if declared := re.match(r'"?sep=(.)"?\1*(?:\r\n|\r|\n)', text):  # Excel's way to name the separator.
        return Whole([grid_lines(_rows(text[declared.end() :], declared[1]))])
    separator, share = _separator(text[:_SAMPLE_CHARS])
    if suffix in _TABLE_SUFFIXES or (suffix == ".txt" and separator in "\t;" and share > 0.8):
        return Whole([grid_lines(_rows_under_comments(text, separator))])
    return Whole([[DocumentLine("verbatim", (line.rstrip(),)) for line in text.splitlines()]])


def _decoded(data: bytes) -> str | None:
    # The guess is made from a sample, which has to reach the first letter that is not ASCII.
    found = None if b"\0" in data[:_SAMPLE_CHARS] else re.search(rb"[\x80-\xff]", data)
    sample = data[max(found.start() - 1000, 0) if found else 0 :]
    encoding = chardet.detect(sample, include_encodings=_ENCODINGS)["encoding"]
    return data.decode(encoding, "replace") if encoding else None


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline="")
    rows = partial(csv.reader, delimiter=separator, skipinitialspace=True)
    strict, start = rows(lines, strict=True), 0
    while start < len(text):
        try:
            row = next(strict)
        except csv.Error:  # A quotation mark that is never closed must not swallow the rows after it.
            lines.seek(start)
            line = lines.readline()
            row = next(rows([line], quoting=csv.QUOTE_NONE if line.count('"') % 2 else csv.QUOTE_MINIMAL))
        start = lines.tell()
        yield [_cell(cell) for cell in row]


def _rows_under_comments(text: str, separator: str) -> Iterator[list[str]]:
    """Lines that start with "#" are titles, whatever separators they hold, if the names of columns follow them."""
    comments = found[0] if (found := _COMMENTS.match(text)) else ""
    body = text[len(comments) :]
    if not comments or [*map(names_columns, islice(_rows(body, separator), 2))] != [True, False]:
        return _rows(text, separator)
    return chain(([line.rstrip(separator)] for line in comments.splitlines()), _rows(body, separator))


def _cell(text: str) -> str:
    text = text.strip()
    # An export writes ="007" to keep leading zeros, and a spreadsheet shows 007.
    return text[2:-1] if text.startswith('="') and text.endswith('"') and text.count('"') == 2 else text


def _separator(sample: str) -> tuple[str, float]:
    """The separator that splits the most rows into equally many cells, and the share of the rows that it does."""
    best, best_score = "\x1f", (0.0, 0.0)
    for separator in (each for each in _SEPARATORS if each in sample):
        rows = [row for row in islice(_rows(sample, separator), _SAMPLE_ROWS) if any(row)]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if not widths:
            continue
        width, count = widths.most_common(1)[0]
        # One column of amounts with decimal commas, under its name.
        if separator == "," and len(rows[0]) == 1 and width == 2 and all(is_figure(",".join(row)) for row in rows[1:]):
            continue
        stray_quotes = sum(cell.count('"') % 2 for row in rows for cell in row)
        if (score := (count / len(rows), -stray_quotes)) > best_score or not best_score[0]:
            best, best_score = separator, score
    return best, best_score[0]


def _html_rows(text: str) -> Iterator[list[str]]:
    """Many sites' "Export to Excel" is a page with a table."""
    from lxml import html

    page = html.document_fromstring(text.encode(), html.HTMLParser(encoding="utf-8"))
    if not (rows := page.xpath("//tr[not(.//tr)]")):
        raise unreadable("it is a web page with no table, perhaps a sign-in page")
    for each in page.iter("br"):
        each.tail = f" {each.tail or ''}"
    # By column, the last row that a cell from above covers, and its text.
    covered: dict[int, tuple[int, str]] = {}
    for number, row in enumerate(rows):
        cells = {at: text for at, (last, text) in covered.items() if last >= number}
        column = 0
        for cell in row.xpath("td|th"):
            while column in cells:
                column += 1
            across, down = (
                min(int(n), 1000) if (n := cell.get(name, "")).isdecimal() else 1 for name in ("colspan", "rowspan")
            )
            own = dict(enumerate([" ".join(cell.text_content().split()), *[""] * (across - 1)], column))
            cells |= own
            covered |= {at: (number + down - 1, text) for at, text in own.items() if down > 1}
        yield [cells.get(at, "") for at in range(max(cells, default=-1) + 1)]
