"""A document as plain data: what the hub and the worker pass to each other."""

import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from orvima.errors import OrvimaError

MEGABYTE = 1_000_000
# A part (a page or a sheet), and a line of it. Both count from 0.
Position = tuple[int, int]
_IGNORED = re.compile(r"[\s\-\u2010\u2011\xad]+|~~|\+\+")
_QUOTES = str.maketrans("‘’“”−", "''\"\"-")


class DocumentLine(NamedTuple):
    """A `note` is in Orvima's words. Each table starts with a `header`, whose cells are empty if it has none."""

    kind: Literal["part", "note", "heading", "text", "verbatim", "header", "row"]
    cells: tuple[str, ...]
    level: int = 0
    # A sheet's name is the document's own words, and no table goes on from one sheet to the next.
    is_sheet: bool = False


def text_line(text: str, level: int = 0) -> DocumentLine:
    return DocumentLine("heading" if level else "text", (text,), level)


def note(text: str) -> DocumentLine:
    return DocumentLine("note", (text,))


class DocumentSource(NamedTuple):
    # It differs whenever the content does.
    key: str
    name: str
    # None refers to a document that the worker has open.
    content: Path | bytes | None


class Excerpt(NamedTuple):
    title: str
    lines: list[tuple[Position, DocumentLine]]
    # Where the document goes on after `lines`, if it does.
    rest: Position | None
    # The header of the table in which `lines` start.
    header: DocumentLine | None = None


class DocumentMatch(NamedTuple):
    position: Position
    line: DocumentLine
    # The lines that name the page or sheet, and the columns.
    part: DocumentLine | None
    header: DocumentLine | None


class Matches(NamedTuple):
    found: list[DocumentMatch]
    # Why there may be others.
    gaps: list[str]


class OcrWord(NamedTuple):
    text: str
    left: float
    top: float
    width: float
    height: float


# Takes a picture in PNM format, and returns its lines.
Ocr = Callable[[bytes], list[list[OcrWord]]]


class Opened(ABC):
    """A document in the worker."""

    title = ""

    @abstractmethod
    def __len__(self) -> int:
        """The number of its parts."""

    @abstractmethod
    def lines(self, part: int, ocr: Ocr | None) -> list[DocumentLine]: ...

    def rough_text(self, part: int) -> str | None:
        """A part's words in any order, if they are much quicker to get than its lines."""
        return None

    def rest(self) -> None:  # noqa: B027
        """Close the file between jobs, or Windows would not let the user move it."""


class ReadingWorker(Protocol):
    """The worker, as the hub sees it."""

    async def read(self, source: DocumentSource, start: Position, chars: int, tables_only: bool = False) -> Excerpt: ...

    async def find(self, source: DocumentSource, text: str, most: int) -> Matches: ...


def searchable(text: str) -> str:
    """Text without the differences that a search ignores: case, ligatures, spaces and hyphens."""
    return _IGNORED.sub("", text.lower() if text.isascii() else _folded(text))


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().translate(_QUOTES)


def says(line: DocumentLine, wanted: str) -> bool:
    """`wanted` is `searchable` already."""
    return line.kind != "note" and wanted in searchable("".join(line.cells))


def unreadable(why: str) -> OrvimaError:
    return OrvimaError("bad_argument", f"The document cannot be read: {why}.")


def encrypted() -> OrvimaError:
    return unreadable("it is encrypted and needs a password. Ask your user for a copy without one")


def too_large(what: str, most: int) -> OrvimaError:
    return unreadable(f"{what} is over the limit of {most // MEGABYTE} MB")
