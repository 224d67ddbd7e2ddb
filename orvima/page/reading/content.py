"""Messages that read a tab and change nothing."""

from collections.abc import Callable

import attrs

from orvima.errors import OrvimaError, Reply
from orvima.known_secrets import Reader
from orvima.page.message import Showing, TabMessage
from orvima.page.reading.outline import Form, Outline, parse_cursor, whole_page
from orvima.page.reading.pdf import find_in_pdf
from orvima.page.reading.targets import Element
from orvima.page.state.frames import Document, DocumentGone, Unresponsive
from orvima.page.state.page import READY_SECONDS, Page
from orvima.redact import mask_credentials, shorten

MOST_MATCHES = 20
MATCHES_BUDGET = 6000


@attrs.frozen
class Read:
    """The outline, or the content as Markdown or plain text."""

    element: Element | None
    cursor: str | None
    max_chars: int
    form: Form = "outline"
    showing: Showing = attrs.Factory(Showing)

    async def handle(self, page: Page) -> Reply:
        return await page.retry_on_navigation(lambda main: self._read(page, main))

    async def _read(self, page: Page, main: Document) -> Reply:
        outline = Outline(page, self.max_chars, self.form)
        document, root = (self.element.document, self.element.local) if self.element else (main, None)
        await outline.add(document, root, parse_cursor(self.cursor))
        if outline.unreadable:
            raise outline.unreadable
        names = ("page", "browse_snapshot") if self.form == "outline" else (self.form, "browse_extract")
        reply = await outline.reply(main, *names) | page.take_tabs_and_downloads()
        outline.note_told(main, self.showing)
        if not outline.lines:
            reply["note"] = "The cursor is past the end." if self.cursor else "Nothing is visible there."
        return reply


@attrs.frozen
class ShowPage:
    """The outline as an action's reply has it, with the menus that the model has seen folded."""

    showing: Showing

    async def handle(self, page: Page) -> Reply:
        shown = await page.retry_on_navigation(lambda main: whole_page(page, main, self.showing))
        return shown | page.take_tabs_and_downloads()


@attrs.frozen
class Find:
    text: str | None
    selector: str | None

    async def handle(self, page: Page) -> Reply:
        return await page.retry_on_navigation(lambda main: self._find(page, main))

    async def _find(self, page: Page, main: Document) -> Reply:
        lines: list[str] = []
        count = more = 0
        gaps: list[str] = []
        question = ("findText", self.text) if self.text else ("findSelector", self.selector)
        for document in await page.frames.visible(main):
            if document.frame.is_pdf:
                in_pdf, matched, unsearched = await self._find_in_pdf(page, document, max(MOST_MATCHES - count, 1))
                lines, count, gaps = lines + in_pdf, count + matched, gaps + unsearched
                continue
            try:
                found = await document.call(*question, max(MOST_MATCHES - count, 1))
            except (DocumentGone, Unresponsive):
                if document is main:
                    raise
                continue
            lines += map(document.with_refs, found["lines"])
            count, more = count + found["count"], more + found["more"]
        nothing = "Nothing visible matches. A long list may draw only its rows in view: scroll it."
        reply = matches_reply(lines, count, more, gaps, "Nothing in the PDF matches." if main.frame.is_pdf else nothing)
        if page.frames.stalled:
            reply["note"] = "A frame is not responding, and was not searched."
        return reply

    async def _find_in_pdf(self, page: Page, document: Document, most: int) -> tuple[list[str], int, list[str]]:
        try:
            return await find_in_pdf(page, document, self.text, most) if self.text else ([], 0, [])
        except OrvimaError as error:
            if document.frame is page.frames.main:
                raise
            return [], 0, [f"A PDF in a frame was not searched. {error}"]


def matches_reply(lines: list[str], count: int, more: int, gaps: list[str], nothing: str) -> Reply:
    reply: Reply = {"count": count, "matches": shorten("\n".join(lines), MATCHES_BUDGET)}
    if more or len(reply["matches"]) == MATCHES_BUDGET:
        rest = f"Up to {more} more matches were" if more else "Some matches were"
        gaps = [f"{rest} left out. Search for something longer.", *gaps]
    return reply | {
        "more": " ".join(gaps),
        "note": "" if count else "Nothing that was searched matches." if gaps else nothing,
    }


@attrs.frozen
class PrepareForPerson(TabMessage):
    """Orvima attaches to the user's own tab only when a message comes. Until then it would miss a typed password."""

    works_during_dialog = True

    async def handle(self, page: Page) -> None:
        await page.until(lambda: page.frames.following.done or page.dialog, READY_SECONDS)
        if page.browser.visible and page.screencast.purpose != "watching":  # The person will look at the window.
            page.sign_ins.leave_to_browser()


@attrs.frozen
class ReadLog(TabMessage):
    works_during_dialog = True

    network: bool
    since: int | None
    limit: int
    # For the credentials in a request's URL.
    mask: Callable[[str], str] = str

    async def handle(self, page: Page) -> Reply:
        ring = page.traffic if self.network else page.console
        start = max(ring.count - self.limit, 0) if self.since is None else min(self.since, ring.count)
        entries = (
            [
                f"r{each.number + 1} {each.method} {self.mask(each.url)} {each.outcome}"
                for each in page.traffic.since(start)
            ]
            if self.network
            else page.console.since(start)
        )
        dropped = ring.count - start - len(entries)
        lines = [page.secrets.mask(mask_credentials(line), Reader.JOURNAL) for line in entries[: self.limit]]
        reply: Reply = {
            "requests" if self.network else "messages": "\n".join(shorten(line, 520) for line in lines),
            "next": start + dropped + len(lines),
        }
        notes = [
            f"{dropped} older entries are no longer held." if dropped else "",
            f"{start} earlier entries were left out; pass since=0." if start and self.since is None else "",
            f"{len(entries) - len(lines)} more follow; pass next as since." if len(entries) > len(lines) else "",
        ]
        return reply | {"more": " ".join(filter(None, notes))}
