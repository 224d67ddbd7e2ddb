"""Word files (.docx): paragraphs with their numbers, tables, tracked changes, text boxes, footnotes and margins."""

import io
import re
from collections.abc import Iterator
from typing import Any

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from orvima.documents.model import DocumentLine, text_line
from orvima.documents.numerals import numeral
from orvima.documents.parts import Style, Whole, styled, table_lines

_P, _TABLE, _ROW, _CELL, _RUN, _BOX = (qn(f"w:{name}") for name in ("p", "tbl", "tr", "tc", "r", "txbxContent"))
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_EDITS: dict[str, Style] = {
    qn("w:ins"): "inserted", qn("w:moveTo"): "inserted", qn("w:del"): "struck", qn("w:moveFrom"): "struck",
}  # fmt: skip
_SHIFTS: dict[str | None, Style] = {"superscript": "raised", "subscript": "lowered"}
_TEXTS = (qn("w:t"), qn("w:delText"))
_CHARACTERS = {qn("w:tab"): " ", qn("w:ptab"): " ", qn("w:br"): " ", qn("w:cr"): " ", qn("w:noBreakHyphen"): "-"}
_NOTES = {qn("w:footnoteReference"): "footnotes", qn("w:endnoteReference"): "endnotes"}


def read_word(data: bytes) -> Whole:
    document = docx.Document(io.BytesIO(data))
    related: dict[str, list[Any]] = {}
    for each in document.part.rels.values():
        kind = each.reltype.rpartition("/")[2]
        if kind in ("header", "footer", "numbering", "footnotes", "endnotes") and not each.is_external:
            related.setdefault(kind, []).append(parse_xml(each.target_part.blob))
    text = _Text(document.styles.element, related)
    body = list(text.blocks(document.element.body))
    header, footer = (
        dict.fromkeys(line for each in related.get(kind, ()) for line in text.blocks(each) if line.kind == "text")
        for kind in ("header", "footer")
    )
    return Whole([[*header, *body, *text.notes(), *footer]], document.core_properties.title or "")


def _value(element: Any, path: str) -> str | None:
    """The value of a property, or "1" for a switch that is present with none."""
    found = None if element is None else element.find("/".join(qn(f"w:{step}") for step in path.split("/")))
    return None if found is None else str(found.get(qn("w:val"), "1"))


def _is_on(element: Any, path: str) -> bool:
    return _value(element, path) not in (None, "0", "false", "off")


def _within(parent: Any, *tags: str) -> Iterator[Any]:
    """The outermost such elements, through wrappers such as content controls. A fallback repeats its sibling."""
    for each in parent:
        if each.tag in tags:
            yield each
        elif each.tag != _FALLBACK:
            yield from _within(each, *tags)


class _Text:
    def __init__(self, styles: Any, related: dict[str, list[Any]]) -> None:
        self._styles = {each.get(qn("w:styleId")): each for each in styles.iter(qn("w:style"))}
        self._related = related
        self._numbering = _Numbering(related.get("numbering", []))
        # The number that each footnote and endnote is shown with.
        self._cited: dict[tuple[str, str], int] = {}

    def blocks(self, parent: Any) -> Iterator[DocumentLine]:
        for each in _within(parent, _P, _TABLE):
            if each.tag == _TABLE:
                yield from self._table(each)
                continue
            if text := " ".join(styled(self._pieces(each, "")).split()):
                marker = self._numbering.next(self._property(each, "numPr/numId"), self._property(each, "numPr/ilvl"))
                yield text_line(f"{marker} {text}".strip(), self._level(each))
            for box in _within(each, _BOX):
                yield from self.blocks(box)

    def notes(self) -> Iterator[DocumentLine]:
        bodies = {
            (kind, each.get(qn("w:id"))): each
            for kind in _NOTES.values()
            for part in self._related.get(kind, ())
            for each in part
        }
        for key, number in list(self._cited.items()):
            if key in bodies:
                yield text_line(f"{styled([(str(number), 'raised')])} {self._flat(bodies[key])}")

    def _flat(self, parent: Any) -> str:
        return " ".join(filter(None, (cell for line in self.blocks(parent) for cell in line.cells)))

    def _table(self, table: Any) -> list[DocumentLine]:
        rows: list[list[str]] = []
        for row in _within(table, _ROW):
            cells = [""] * min(int(_value(row, "trPr/gridBefore") or 0), 63)
            for cell in _within(row, _CELL):
                text = self._flat(cell)
                if _value(cell, "tcPr/vMerge") not in (None, "restart") and rows and len(rows[-1]) > len(cells):
                    text = rows[-1][len(cells)]
                cells += [text, *[""] * (min(int(_value(cell, "tcPr/gridSpan") or 1), 63) - 1)]
            rows.append(cells)
        return table_lines([row for row in rows if any(row)], _is_on(table, "tr/trPr/tblHeader"))

    def _lineage(self, paragraph: Any) -> Iterator[Any]:
        """The paragraph, its style, and those on which that is based."""
        yield paragraph
        style = self._styles.get(_value(paragraph, "pPr/pStyle"))
        for _ in range(10):
            if style is not None:
                yield style
                style = self._styles.get(_value(style, "basedOn"))

    def _property(self, paragraph: Any, path: str) -> str | None:
        return next((value for each in self._lineage(paragraph) if (value := _value(each, f"pPr/{path}"))), None)

    def _level(self, paragraph: Any) -> int:
        if (level := self._property(paragraph, "outlineLvl")) and int(level) < 9:
            return int(level) + 1
        name = _value(self._styles.get(_value(paragraph, "pPr/pStyle")), "name") or ""
        return int(found[1] or 1) if (found := re.fullmatch(r"title|heading (\d)", name.lower())) else 0

    def _pieces(self, parent: Any, edit: Style) -> Iterator[tuple[str, Style]]:
        for each in parent:
            if each.tag == _RUN:
                yield from self._run(each, edit)
            elif each.tag == qn("m:t"):
                yield each.text or "", edit
            elif each.tag != _FALLBACK:
                yield from self._pieces(each, _EDITS.get(each.tag, edit))

    def _run(self, run: Any, edit: Style) -> Iterator[tuple[str, Style]]:
        holders = (run, self._styles.get(_value(run, "rPr/rStyle")))
        if any(_is_on(each, "rPr/vanish") for each in holders):
            return
        struck = any(_is_on(each, "rPr/strike") or _is_on(each, "rPr/dstrike") for each in holders)
        shift = _SHIFTS.get(_value(holders[0], "rPr/vertAlign") or _value(holders[1], "rPr/vertAlign"), "")
        # In half-points. A long run that is moved is only being aligned.
        if not shift and re.fullmatch(r"-?(?:[4-9]|\d\d)", rise := _value(run, "rPr/position") or ""):
            is_short = sum(len(each.text or "") for each in run if each.tag in _TEXTS) <= 6
            shift = "" if not is_short else "lowered" if rise.startswith("-") else "raised"
        style = "struck" if struck else edit or shift
        for each in run:
            if each.tag in _NOTES:
                key = (_NOTES[each.tag], each.get(qn("w:id")))
                yield styled([(str(self._cited.setdefault(key, len(self._cited) + 1)), "raised")]), ""
            elif each.tag in _TEXTS or each.tag in _CHARACTERS:
                yield _CHARACTERS.get(each.tag) or each.text or "", style


class _Numbering:
    """Word stores no numbers with a list's items. It counts them as it draws."""

    def __init__(self, parts: list[Any]) -> None:
        self._lists = {each.get(qn("w:numId")): each for part in parts for each in part.iter(qn("w:num"))}
        kinds = (each for part in parts for each in part.iter(qn("w:abstractNum")))
        self._kinds = {each.get(qn("w:abstractNumId")): each for each in kinds}
        self._counts: dict[str | None, dict[int, int]] = {}
        self._begun: set[str | None] = set()

    def next(self, list_id: str | None, depth: str | None) -> str:
        entry, at = self._lists.get(list_id), int(depth or 0)
        kind = _value(entry, "abstractNumId")
        if entry is None or kind not in self._kinds:
            return ""
        levels = {
            int(each.get(qn("w:ilvl"))): each for part in (self._kinds[kind], entry) for each in part.iter(qn("w:lvl"))
        }
        counts = self._counts.setdefault(kind, {})
        if list_id not in self._begun:
            self._begun.add(list_id)
            for each in entry.iter(qn("w:lvlOverride")):
                if start := _value(each, "startOverride"):
                    counts[int(each.get(qn("w:ilvl")))] = int(start) - 1

        def first(level: int) -> int:
            return int(_value(levels.get(level), "start") or 1)

        def number(found: re.Match[str]) -> str:
            level = int(found[1]) - 1
            return numeral(counts.get(level, first(level)), _value(levels.get(level), "numFmt") or "")

        counts[at] = counts.get(at, first(at) - 1) + 1
        for deeper in [each for each in counts if each > at]:
            del counts[deeper]
        if _value(levels.get(at), "numFmt") == "bullet":
            return "-"
        return re.sub(r"%(\d)", number, _value(levels.get(at), "lvlText") or "")
