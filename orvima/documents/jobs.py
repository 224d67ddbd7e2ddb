"""What the worker does: it keeps the latest documents open, and reads or searches them a part at a time."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager

from orvima.documents.formats import opened
from orvima.documents.model import (
    DocumentLine,
    DocumentMatch,
    DocumentSource,
    Excerpt,
    Matches,
    Ocr,
    Opened,
    Position,
    says,
    searchable,
    unreadable,
)
from orvima.documents.rows import continues
from orvima.errors import OrvimaError

_MOST_OPEN = 4
_MOST_PARTS_KEPT = 300
_MOST_PAGES_BACK = 100
_LONGEST_TEXT = 2000
_LONGEST_ROW = 20_000
# No further part is begun after so long. OCR takes seconds for each page.
_READ_SECONDS = 3
_FIND_SECONDS = 20
_UNPRINTABLE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u200b\u202a-\u202e\u2060\u2066-\u2069\ufeff\U000e0000-\U000e007f]"
)


class _Document:
    def __init__(self, file: Opened) -> None:
        self.file = file
        self._lines: dict[tuple[int, bool], list[DocumentLine]] = {}
        self._rough: dict[int, str | None] = {}

    def lines(self, part: int, ocr: Ocr | None) -> list[DocumentLine]:
        if (key := (part, bool(ocr))) not in self._lines:
            if len(self._lines) >= _MOST_PARTS_KEPT:
                del self._lines[next(iter(self._lines))]
            self._lines[key] = [piece for line in self.file.lines(part, ocr) for piece in _tidied(line)]
        return self._lines[key]

    def header_above(self, row: Position, ocr: Ocr | None) -> DocumentLine:
        """If the row's table starts its page with no header, that is the header on an earlier page."""
        part, lines = row[0], self.lines(row[0], ocr)
        headers = [line for line in lines[: row[1]] if line.kind == "header"]
        own = headers[-1]
        while (
            len(headers) == 1
            and not any(headers[0].cells)
            and not lines[0].is_sheet
            and part > row[0] - _MOST_PAGES_BACK
        ):
            part -= 1
            headers = [line for line in self.lines(part, ocr) if line.kind == "header"] if part >= 0 else []
            if not headers or not continues(headers[-1].cells, own.cells):
                break
            own = headers[-1]
        return own

    def may_hold(self, part: int, words: list[str]) -> bool:
        if part not in self._rough:
            text = self.file.rough_text(part)
            self._rough[part] = text and searchable(text)
        return not (rough := self._rough[part]) or all(word in rough for word in words)


_open: dict[str, _Document] = {}


def read(source: DocumentSource, start: Position, chars: int, tables_only: bool, ocr: Ocr | None) -> Excerpt | None:
    """The lines from `start` on, to a little over `chars`. None asks for the source again, with its content."""
    with _using(source) as document:
        if not document:
            return None
        title = " ".join(_UNPRINTABLE.sub("", document.file.title[:1000]).split())
        taken: list[tuple[Position, DocumentLine]] = []
        header, began = None, time.monotonic()
        for part in range(start[0], len(document.file)):
            if part > start[0] and time.monotonic() - began > (_FIND_SECONDS if tables_only else _READ_SECONDS):
                return Excerpt(title, taken, (part, 0), header)
            lines, first = document.lines(part, ocr), start[1] if part == start[0] else 0
            if first and first < len(lines) and lines[first].kind == "row":
                header = document.header_above((part, first), ocr)
            for at in range(first, len(lines)):
                line = lines[at]
                if chars < 0 and line.kind != "header" and taken[-1][1].kind not in ("part", "header"):
                    return Excerpt(title, taken, (part, at), header)
                if not tables_only or line.kind in ("part", "note", "header", "row"):
                    taken.append(((part, at), line))
                    chars -= sum(map(len, line.cells)) + len(line.cells)
        return Excerpt(title, taken, None, header)


def find(source: DocumentSource, text: str, most: int, ocr: Ocr | None) -> Matches | None:
    with _using(source) as document:
        if not document:
            return None
        wanted, words = searchable(text), [searchable(word) for word in re.findall(r"\w+", text)]
        found: list[DocumentMatch] = []
        gaps: dict[str, None] = {}
        began, parts = time.monotonic(), len(document.file)
        for part in range(parts):
            if time.monotonic() - began > _FIND_SECONDS:
                gaps[f"Time ran out at page or sheet {part + 1} of {parts}. Search again to go further."] = None
                break
            if not document.may_hold(part, words):
                continue
            name = header = None
            for at, line in enumerate(document.lines(part, ocr)):
                name, header = line if line.kind == "part" else name, line if line.kind == "header" else header
                if line.kind == "note":
                    gaps[line.cells[0]] = None
                elif says(line, wanted) and (line.kind != "part" or line.is_sheet):
                    if len(found) == most:
                        return Matches(found, ["More matches were left out. Search for something longer."])
                    found.append(DocumentMatch((part, at), line, name, header if line.kind == "row" else None))
        return Matches(found, list(gaps)[-3:])


@contextmanager
def _using(source: DocumentSource) -> Iterator[_Document | None]:
    try:
        document = _open.pop(source.key, None)
        if not document and source.content is not None:
            document = _Document(opened(source.name, source.content))
        if document:
            _open[source.key] = document
        if len(_open) > _MOST_OPEN:
            del _open[next(iter(_open))]
        yield document
    except (OrvimaError, ImportError):
        raise
    except MemoryError:
        _open.clear()
        raise unreadable("it takes too much memory") from None
    except PermissionError:
        raise unreadable("access to the file was refused. Another program may have it open") from None
    except Exception as error:  # The libraries raise anything at all on a damaged file.
        raise unreadable(f"it is damaged or incomplete ({type(error).__name__})") from None
    finally:
        for each in _open.values():
            each.file.rest()


def _tidied(line: DocumentLine) -> Iterator[DocumentLine]:
    """The line without control characters, and in pieces if it is too long for a reply."""
    text = "".join(line.cells)
    if not text.isprintable():
        cells = (_UNPRINTABLE.sub("", cell) for cell in line.cells)
        line = line._replace(
            cells=tuple(cell if line.kind in ("row", "verbatim") else " ".join(cell.split()) for cell in cells)
        )
    if line.kind in ("header", "row"):
        if len(text) <= _LONGEST_ROW:
            yield line
            return
        if line.kind == "header":
            yield line._replace(cells=("",) * len(line.cells))
        for column, cell in enumerate(line.cells):  # One piece in each row, so that the columns hold.
            for piece in _pieces(cell):
                yield DocumentLine("row", (*[""] * min(column, 100), piece))
    elif len(text) > _LONGEST_TEXT:
        yield from (line._replace(cells=(piece,)) for piece in _pieces(line.cells[0]))
    else:
        yield line


def _pieces(text: str) -> Iterator[str]:
    at = 0
    while len(text) - at > _LONGEST_TEXT:
        limit = at + _LONGEST_TEXT
        end = next((cut + 1 for mark in (". ", " ", ",") if (cut := text.rfind(mark, at + 500, limit)) > 0), limit)
        yield text[at:end].strip()
        at = end
    if text[at:]:
        yield text[at:].strip()
