"""Composes the lines of a page and its frames into one text within a budget."""

import re
from typing import Any

import attrs

from orvima.errors import OrvimaError, Reply
from orvima.page.reading.probe import find_closed_roots, find_listeners
from orvima.page.state.frames import MAX_DEPTH, Document, DocumentGone, ScriptCall, Unresponsive
from orvima.page.state.page import Page
from orvima.redact import shorten, shown_url

DEFAULT_BUDGET = 8000
_MOST_NESTED_ROOTS = 8
# In characters: enough for a heading and "Loading…".
_NEARLY_BLANK = 100
FRAME_MARK = re.compile("\x03(\\d+)$")


def parse_cursor(cursor: str | None) -> list[int]:
    """A cursor is a line of the page, then a line of the frame on that line, and so on."""
    if cursor and not re.fullmatch(r"\d{1,9}(\.\d{1,9})*", cursor):
        raise OrvimaError("bad_argument", f"{cursor!r} is not a cursor. Pass the cursor of the last reply.")
    return [int(step) for step in cursor.split(".")] if cursor else []


async def call_with_closed_roots(document: Document, *calls: ScriptCall, known: list[Any] | None = None) -> list[Any]:
    """Run calls, of which the first walks the page, and repeat them while closed shadow roots turn up."""
    answers = known or await document.call_all(*calls)
    for _ in range(_MOST_NESTED_ROOTS):
        if not (answers[0]["possibleHosts"] and await find_closed_roots(document)):
            break
        answers = await document.call_all(*calls)
    return answers


@attrs.define
class Outline:
    page: Page
    room: int = DEFAULT_BUDGET
    markdown: bool = False
    lines: list[str] = attrs.Factory(list)
    cursor: list[int] | None = None
    lines_left: int | None = None
    reordered: bool = False
    title: str | None = None
    is_whole_page: bool = False

    async def add(self, document: Document, root: int | None = None, start: list[int] | None = None) -> None:
        self.is_whole_page = root is None and not start
        await self._add(document, root, start or [], [], "")

    async def _add(self, document: Document, root: int | None, start: list[int], path: list[int], indent: str) -> None:
        skip = start[0] if start else 0
        if not self.markdown:
            await find_listeners(document)
        answer, title = await call_with_closed_roots(
            document, ("outline", root, skip, max(self.room, 1), self.markdown), ("title",)
        )
        if document.frame is self.page.frames.main:
            self.title = title
        document.shown |= root is None and not self.markdown
        self.reordered |= answer["reordered"]
        at = skip
        for line in answer["lines"]:
            text = indent + document.with_refs(FRAME_MARK.sub("", line))
            if len(text) >= self.room and self.lines:
                break
            self._append(text)
            if mark := FRAME_MARK.search(line):
                inner = "" if self.markdown else " " * (len(text) - len(text.lstrip()) + 2)
                await self.add_frame(document, int(mark[1]), inner, start[1:] if at == skip else [], [*path, at])
                if self.cursor:
                    return
            at += 1
        if answer["total"] is None or at < answer["total"]:
            self.cursor = [*path, at]
            self.lines_left = answer["total"] - at if answer["total"] and not path else None

    def _append(self, text: str) -> None:
        self.lines.append(text)
        self.room -= len(text) + 1

    async def add_frame(self, parent: Document, key: int, indent: str, start: list[int], path: list[int]) -> None:
        frame = await self.page.frames.child(parent, key)
        if len(path) > MAX_DEPTH:
            problem = f"nested more than {MAX_DEPTH} deep"
        elif frame is None or frame.document is None or frame.navigating:
            problem = "not loaded yet"
        elif frame.failed:
            problem = f"unreachable: {shown_url(frame.url)} did not load"
        else:
            try:
                return await self._add(frame.document, None, start, path, indent)
            except (DocumentGone, Unresponsive):
                problem = "unreachable: it is not responding"
        return self._append(f"{indent}… {problem}")

    async def reply(self, main: Document, field: str, tool: str) -> Reply:
        title = await main.call("title") if self.title is None else self.title
        reply: Reply = {"url": self.page.url, "title": title, field: "\n".join(self.lines)}
        if self.cursor:
            cursor = ".".join(map(str, self.cursor))
            rest = f"{self.lines_left} more lines were" if self.lines_left else "The rest was"
            menus = " Long menus come last." if self.reordered else ""
            reply["cursor"] = cursor
            reply["more"] = f'{rest} left out. Use {tool} with cursor "{cursor}", or browse_find.{menus}'
        elif len(reply[field]) < _NEARLY_BLANK and self.is_whole_page and (faults := _script_faults(self.page)):
            reply["warning"] = "The page shows little or nothing, and its script failed, so it may not have been drawn."
            reply["messages"] = "\n".join(faults)
        return reply


def _script_faults(page: Page) -> list[str]:
    loader = page.frames.main.loader_id
    scripts = (each for each in page.traffic.since(0) if each.kind == "Script" and each.loader_id == loader)
    unloaded = [f"{shorten(each.url, 200)} did not load: {each.outcome}" for each in scripts if each.failed]
    return [*page.console.uncaught, *unloaded[:3]]


async def whole_page(page: Page, main: Document) -> Reply:
    outline = Outline(page)
    await outline.add(main)
    return await outline.reply(main, "page", "browse_snapshot")
