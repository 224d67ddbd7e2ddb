"""OpenDocument text and spreadsheets. A cell holds its text as it was shown, so no format has to be applied."""

import re
from collections.abc import Iterator
from typing import Any
from zipfile import ZipFile

from lxml import etree

from orvima.documents.model import DocumentLine, encrypted, text_line, unreadable
from orvima.documents.parts import Hidden, Style, Whole, sheet_lines, styled, table_lines

_OFFICE, _TABLE, _TEXT, _STYLE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "table", "text", "style")
)
_UNSHOWN = {f"{_OFFICE}annotation", f"{_TEXT}tracked-changes", f"{_TEXT}hidden-text"}
_SPACES = {f"{_TEXT}s", f"{_TEXT}tab", f"{_TEXT}line-break"}
_PARAGRAPHS = (f"{_TEXT}p", f"{_TEXT}h")
_MOST_CELLS = 20_000_000


def read_opendocument(archive: ZipFile) -> Whole:
    if b"encryption-data" in archive.read("META-INF/manifest.xml"):
        raise encrypted()
    root = etree.fromstring(archive.read("content.xml"), etree.XMLParser(resolve_entities=False))
    content, body = _Content(root), root.find(f"{_OFFICE}body")[0]
    if body.tag != f"{_OFFICE}spreadsheet":
        return Whole([list(content.blocks(body))])
    tables = body.findall(f"{_TABLE}table")
    sheets = [each for each in tables if each.get(f"{_TABLE}style-name") not in content.hidden]
    parts = []
    for number, sheet in enumerate(sheets):
        grid, hidden = content.grid(sheet)
        hidden = hidden._replace(sheets=0 if number else len(tables) - len(sheets))
        parts.append(sheet_lines(sheet.get(f"{_TABLE}name", ""), number, len(sheets), grid, hidden))
    return Whole(parts)


class _Content:
    def __init__(self, root: Any) -> None:
        # The names of the styles that hide, and of those that change what text means.
        self.hidden: set[str] = set()
        self._styles: dict[str, Style] = {}
        self._parents: dict[str, str] = {}
        self._cells = 0
        for style in root.iter(f"{_STYLE}style"):
            name, values = style.get(f"{_STYLE}name"), {key: value for each in style for key, value in each.items()}
            self._parents[name] = style.get(f"{_STYLE}parent-style-name", "")
            position = values.get(f"{_STYLE}text-position", "0")
            if values.get(f"{_TABLE}display") == "false" or values.get(f"{_TEXT}display") == "none":
                self.hidden.add(name)
            elif values.get(f"{_STYLE}text-line-through-style", "none") != "none":
                self._styles[name] = "struck"
            elif not position.startswith("0"):
                self._styles[name] = "lowered" if position.startswith(("sub", "-")) else "raised"

    def blocks(self, parent: Any) -> Iterator[DocumentLine]:
        for each in parent:
            if each.tag == f"{_TABLE}table":
                yield from table_lines([row for row in self.grid(each)[0] if any(row)])
            elif each.tag in _PARAGRAPHS and (text := self._text(each)):
                level = int(each.get(f"{_TEXT}outline-level", 1)) if each.tag == f"{_TEXT}h" else self._level(each)
                is_item = parent.tag == f"{_TEXT}list-item" and not level
                yield text_line(f"- {text}" if is_item else text, level)
            elif each.tag not in _UNSHOWN:
                yield from self.blocks(each)

    def _level(self, paragraph: Any) -> int:
        name = paragraph.get(f"{_TEXT}style-name", "")
        found = re.fullmatch(r"Title|Heading_20_(\d)", self._parents.get(name) or name)
        return int(found[1] or 1) if found else 0

    def grid(self, table: Any) -> tuple[list[list[str]], Hidden]:
        unshown, at = set[int](), 0
        for column in _own(table, "table-column"):
            start, at = at, at + _repeats(column, "columns", 16384)
            unshown.update(range(start, at) if _is_hidden(column) else ())
        grid, hidden_rows, hidden_columns = [], 0, set[int]()
        # By column, the last row that a cell spans and its text.
        spanning: dict[int, tuple[int, str]] = {}
        for number, row in enumerate(_own(table, "table-row")):
            cells, at = list[str](), 0
            for cell in row:
                text = "" if cell.tag == f"{_TABLE}covered-table-cell" else self._text(cell)
                start, at = at, min(at + _repeats(cell, "columns", 16384), 16384)
                if text:
                    cells += [""] * (start - len(cells)) + [text] * (at - start)
                    if (height := int(cell.get(f"{_TABLE}number-rows-spanned", 1))) > 1:
                        spanning[start] = number + height - 1, text
            spanning = {at: span for at, span in spanning.items() if span[0] >= number}
            for at, (_, text) in spanning.items() if cells else ():
                cells += [""] * (at + 1 - len(cells))
                cells[at] = text
            times = _repeats(row, "rows", _MOST_CELLS) if cells else 1
            self._cells += times * len(cells)
            if self._cells > _MOST_CELLS:
                raise unreadable(f"it has over {_MOST_CELLS:,} cells")
            if _is_hidden(row):
                hidden_rows += times * bool(cells)
                continue
            hidden_columns.update(at for at, text in enumerate(cells) if text and at in unshown)
            grid += [[text for at, text in enumerate(cells) if at not in unshown]] * times
        return grid, Hidden(0, hidden_rows, len(hidden_columns))

    def _text(self, element: Any) -> str:
        return " ".join(styled(self._pieces(element, "")).split())

    def _pieces(self, element: Any, outer: Style) -> Iterator[tuple[str, Style]]:
        name = element.get(f"{_TEXT}style-name") or element.get(f"{_TABLE}style-name")
        if element.tag in _UNSHOWN or name in self.hidden or not isinstance(element.tag, str):
            return
        style = "raised" if element.tag == f"{_TEXT}note-citation" else self._styles.get(name, outer)
        is_note = element.tag == f"{_TEXT}note-body"
        yield " (" * is_note + " " * (element.tag in _SPACES) + (element.text or ""), style
        for child in element:
            yield from self._pieces(child, style)
            yield (child.tail or "") + " " * (child.tag in _PARAGRAPHS and not is_note), style
        yield ")" * is_note, style


def _own(parent: Any, name: str) -> Iterator[Any]:
    """A table's rows or columns, through their groups but not those of a table in a cell."""
    for each in parent:
        if each.tag == _TABLE + name:
            yield each
        elif each.tag != f"{_TABLE}table-row":
            yield from _own(each, name)


def _repeats(element: Any, what: str, most: int) -> int:
    return min(int(element.get(f"{_TABLE}number-{what}-repeated", 1)), most)


def _is_hidden(element: Any) -> bool:
    return bool(element.get(f"{_TABLE}visibility", "visible") != "visible")
