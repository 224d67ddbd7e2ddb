"""Composes the lines of a page and its frames into one text within a budget."""

import re
from collections.abc import Sequence
from typing import Any, Literal

import attrs

from orvima.documents.paging import cursor_of, paged, position_of
from orvima.errors import OrvimaError, Reply
from orvima.page.message import Showing
from orvima.page.reading.folding import carry_refs, folded, keep_refs
from orvima.page.reading.page_tools import PageTool, tools_line
from orvima.page.reading.pdf import source_of
from orvima.page.reading.probe import find_closed_roots, find_listeners
from orvima.page.state.frames import MAX_DEPTH, Document, DocumentGone, ScriptCall, Unresponsive
from orvima.page.state.menus import MenuLine
from orvima.page.state.page import Page
from orvima.redact import shorten, shown_url
from orvima.urls import origin_of

DEFAULT_BUDGET = 8000
_MOST_NESTED_ROOTS = 8
# In characters: enough for a heading and "Loading…".
_NEARLY_BLANK = 100
FRAME_MARK = re.compile("\x03(\\d+)$")
# Each is a call of the page script.
Form = Literal["outline", "markdown", "text"]
_LEFT_OUT = {
    "main": "The page's menus, header and footer were left out.",
    "article": "This is the article alone, without menus, sidebars, captions and links to other pages.",
    "article without comments": "This is the article alone, without its comments, menus, sidebars and captions.",
}
WHOLE_PAGE_ADVICE = "For the whole page, use browse_extract with selector body."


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


async def read_with_listeners(document: Document, *calls: ScriptCall) -> list[Any]:
    """A document that has been shown seldom has new listeners, so it is read while they are looked for."""
    early = document.post_all(*calls) if document.shown else None
    if await find_listeners(document) or not early:
        return await document.call_all(*calls)
    return await document.values(early)


@attrs.define
class Outline:
    page: Page
    room: int = DEFAULT_BUDGET
    form: Form = "outline"
    lines: list[str] = attrs.Factory(list)
    cursor: list[int] | None = None
    lines_left: int | None = None
    reordered: bool = False
    title: str | None = None
    is_whole_page: bool = False
    # The part of the page that was chosen as its content, if that is not all of it.
    scope: str = ""
    # Why the tab's PDF could not be read.
    unreadable: OrvimaError | None = None
    # The lines of the site's menus that the model has seen, to be folded.
    told: Sequence[MenuLine] = ()
    # The lines of the site's menus, by their index in `lines`.
    menus: dict[int, MenuLine] = attrs.Factory(dict)

    async def add(self, document: Document, root: int | None = None, start: list[int] | None = None) -> None:
        self.is_whole_page = root is None and not start
        await self._add(document, root, start or [], [], "")

    async def _add(self, document: Document, root: int | None, start: list[int], path: list[int], indent: str) -> None:
        if document.frame.is_pdf:
            await self._add_pdf(document, start, path, indent)
            return
        skip = start[0] if start else 0
        is_outline = self.form == "outline"
        # A small budget must not go on lines that are then folded. The usual one is better left unspent.
        spare = sum(len(line.shown) + 1 for line in self.told) if self.room < DEFAULT_BUDGET and not path else 0
        calls: list[ScriptCall] = [(self.form, root, skip, max(self.room, 1), *([spare] if spare else [])), ("title",)]
        calls += [("pageTools",)] if is_outline and root is None and not start else []
        known = await read_with_listeners(document, *calls) if is_outline else None
        answer, title, *offers = await call_with_closed_roots(document, *calls, known=known)
        menus, origin = {each["index"]: each for each in answer.get("menus", ())}, origin_of(document.frame.url)
        if document.alive:
            carry_refs(self.page, document, origin, [*menus.values()])
        if tools := [PageTool.of(document, each) for listed in offers for each in listed]:
            line = indent + tools_line(tools)
            if 2 * len(line) < self.room:  # The page's own lines must get on too.
                self._append(line)
        if document.frame is self.page.frames.main:
            self.title = title
        document.shown |= root is None and is_outline
        self.reordered |= answer.get("reordered", False)
        scope = answer.get("scope", "")
        self.scope = self.scope or scope
        at = skip
        for line in answer["lines"]:
            mark = FRAME_MARK.search(line)
            if mark and scope.startswith("article") and not await self._has_loaded(document, int(mark[1])):
                at += 1  # Most are advertisements that were blocked.
                continue
            text = indent + document.with_refs(FRAME_MARK.sub("", line))
            menu = MenuLine(text, menus[at]["text"]) if at in menus else None
            if spare and menu in self.told:
                self.room += len(text) + 1
            if len(text) >= self.room and self.lines:
                break
            if menu:
                self.menus[len(self.lines)] = menu
            self._append(text)
            if mark:
                inner = " " * (len(text) - len(text.lstrip()) + 2) if is_outline else ""
                await self.add_frame(document, int(mark[1]), inner, start[1:] if at == skip else [], [*path, at])
                if self.cursor:
                    break
            at += 1
        keep_refs(self.page, document, origin, [each for index, each in menus.items() if index < at])
        if not self.cursor and (answer["total"] is None or at < answer["total"]):
            self.cursor = [*path, at]
            self.lines_left = answer["total"] - at if answer["total"] and not path else None

    async def _has_loaded(self, parent: Document, key: int) -> bool:
        frame = await self.page.frames.child(parent, key)
        return bool(frame and frame.document and not frame.failed and frame.url != "about:blank")

    async def _add_pdf(self, document: Document, start: list[int], path: list[int], indent: str) -> None:
        page, is_main = self.page, document.frame is self.page.frames.main
        document.shown = True
        if is_main and not start and (asked := re.search(r"[#&]page=(\d{1,9})", document.frame.url)):
            start = [int(asked[1])]
        try:
            source = await source_of(page, document)
            excerpt = await page.services.documents.read(source, position_of(start), self.room)
        except OrvimaError as error:
            page.check()
            if isinstance(error, DocumentGone):
                raise
            self.unreadable = error if is_main else None
            self._append(f"{indent}… a PDF. {error}")
            return
        if is_main:
            self.title = shorten(page.secrets.mask(excerpt.title or source.name), 200)
        lines, rest = paged(excerpt, self.form, self.room, page.secrets.mask, indent)
        for line in lines:
            self._append(line)
        self.cursor = [*path, *cursor_of(rest)] if rest else None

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

    def note_told(self, main: Document, showing: Showing) -> None:
        """Call this once it is certain that the outline is in a reply."""
        if showing.remembered and showing.max_chars != 0 and self.is_whole_page and self.form == "outline":
            self.page.menus.tell(main, origin_of(main.frame.url), [*self.menus.values()])

    async def reply(self, main: Document, field: str, tool: str) -> Reply:
        title = await main.call("title") if self.title is None else self.title
        lines = folded(self.lines, self.menus, self.told, is_cut=bool(self.cursor))
        reply: Reply = {"url": self.page.url, "title": title, field: "\n".join(lines)}
        if self.scope:
            reply["note"] = f"{_LEFT_OUT[self.scope]} {WHOLE_PAGE_ADVICE}"
        if self.cursor:
            cursor = ".".join(map(str, self.cursor))
            rest = f"{self.lines_left} more lines were" if self.lines_left else "The rest was"
            menus = " Long menus come last." if self.reordered else ""
            reply["cursor"] = cursor
            reply["more"] = f'{rest} left out. Use {tool} with cursor "{cursor}", or browse_find.{menus}'
        elif (
            len("\n".join(self.lines)) < _NEARLY_BLANK and self.is_whole_page and (faults := _script_faults(self.page))
        ):
            reply["warning"] = "The page shows little or nothing, and its script failed, so it may not have been drawn."
            reply["messages"] = "\n".join(faults)
        return reply


def _script_faults(page: Page) -> list[str]:
    loader = page.frames.main.loader_id
    scripts = (each for each in page.traffic.since(0) if each.kind == "Script" and each.loader_id == loader)
    unloaded = [f"{shorten(each.url, 200)} did not load: {each.outcome}" for each in scripts if each.failed]
    return [*page.console.uncaught, *unloaded[:3]]


async def page_outline(page: Page, main: Document, showing: Showing) -> Outline:
    """It is read even if the reply is to leave it out, so that the menus' refs go on working."""
    told = page.menus.told(origin_of(main.frame.url)) if showing.remembered else ()
    outline = Outline(page, showing.max_chars or DEFAULT_BUDGET, told=told)
    await outline.add(main)
    return outline


async def whole_page(page: Page, main: Document, showing: Showing) -> Reply:
    outline = await page_outline(page, main, showing)
    reply = await outline.reply(main, "page", "browse_snapshot")
    outline.note_told(main, showing)
    return reply
