"""A document's lines as the text of a reply. This runs in the hub, which masks secrets before it cuts any line."""

import re
from collections.abc import Callable
from typing import Literal

from orvima.documents.model import DocumentLine, Excerpt, Matches, Position, says, searchable
from orvima.errors import OrvimaError

Form = Literal["outline", "markdown", "text"]
Mask = Callable[[str], str]
_CONTEXT_CHARS = 300


def position_of(cursor: list[int]) -> Position:
    """A document's cursor is a page or sheet, counted from 1, and then a line of it."""
    part, line = [*cursor, 0, 0][:2]
    return max(part - 1, 0), line


def cursor_of(position: Position) -> list[int]:
    return [position[0] + 1, position[1]]


def masked(line: DocumentLine, mask: Mask) -> DocumentLine:
    return line._replace(cells=tuple(map(mask, line.cells)))


def paged(excerpt: Excerpt, form: Form, room: int, mask: Mask, indent: str = "") -> tuple[list[str], Position | None]:
    """As many lines as fit, at least one, and the position of the next."""
    texts: list[str] = []
    before = None
    if excerpt.header:
        texts += [indent + each for each in _written(masked(excerpt.header, mask), None, form)]
        before, room = excerpt.header, room - sum(len(each) + 1 for each in texts)
    content_end, opening = 0, None
    for position, line in excerpt.lines:
        written = [indent + each for each in _written(masked(line, mask), before, form)]
        room -= sum(len(each) + 1 for each in written)
        if room < 0 and content_end:
            return texts[:content_end], opening or position
        texts += written
        if line.kind in ("part", "header"):  # These go with what follows them.
            opening = opening or position
        else:
            content_end, opening = len(texts), None
        before = line
    return texts, excerpt.rest


def _written(line: DocumentLine, before: DocumentLine | None, form: Form) -> list[str]:
    text, markdown = line.cells[0], form == "markdown"
    if line.kind in ("header", "row"):
        cells = [" ".join(cell.split()).replace("|", "\\|") for cell in line.cells]
        if not markdown:
            return [" | ".join(cells).strip()] if any(cells) else []
        row = f"| {' | '.join(cells)} |"
        return [row] if line.kind == "row" else [*[""] * bool(before), row, "|" + " --- |" * len(cells)]
    if line.kind in ("part", "note"):
        text = f"[{text}]"
    elif line.kind == "heading" and form != "text":
        text = f"{'#' * min(line.level, 6)} {text}"
    runs_on = not before or (line.kind == before.kind == "verbatim")
    return ["", text] if markdown and not runs_on else [text]


def wanted_text(text: str) -> str:
    if not (wanted := searchable(text)):
        raise OrvimaError("bad_argument", "The text to look for has no words. Give words that the document shows.")
    return wanted


def listed(matches: Matches, text: str, mask: Mask, cursors: bool) -> tuple[list[str], int]:
    """The lines that show each match under its page and its table's header, and the number of matches.

    With `cursors`, each ends with the cursor that reads on from it.
    """
    texts, count, part, header = [], 0, None, None
    for match in matches.found:
        line = masked(match.line, mask)
        if not says(line, wanted_text(text)):  # Or a secret could be spelt out, one search at a time.
            continue
        if match.part and match.part != part and line.kind != "part":
            texts += _written(masked(match.part, mask), None, "outline")
            header = None
        if match.header and match.header != header and line.kind == "row":
            texts += _written(masked(match.header, mask), None, "outline")
        part, header, count = match.part, match.header, count + 1
        [shown] = _written(line, None, "outline")
        cursor = " (cursor {}.{})".format(*cursor_of(match.position)) if cursors else ""
        texts.append((shown if line.kind in ("row", "header") else _around(shown, text)) + cursor)
    return texts, count


def _around(line: str, text: str) -> str:
    if len(line) <= _CONTEXT_CHARS or not (found := re.search(r"\W*".join(map(re.escape, text.split())), line, re.I)):
        return line
    # Cut at spaces, since half of a figure is another figure.
    start = line.rfind(" ", 0, max(found.start() - _CONTEXT_CHARS // 2, 0)) + 1
    end = line.find(" ", found.end() + _CONTEXT_CHARS // 2)
    return ("… " if start else "") + (line[start:] if end < 0 else f"{line[start:end]} …")
