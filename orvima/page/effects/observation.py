"""What changed in a page since an action began: the facts of the reply, and the evidence for the confirmation."""

from contextlib import suppress
from typing import Any

import trio

from orvima.cdp.connection import Json
from orvima.errors import Reply
from orvima.page.effects import confirmation
from orvima.page.effects.settling import Settling
from orvima.page.message import Showing
from orvima.page.reading.outline import FRAME_MARK, Outline, call_with_closed_roots, page_outline
from orvima.page.reading.probe import find_listeners
from orvima.page.state.clipboard import Copied
from orvima.page.state.frames import Document, DocumentGone, ScriptCall, Unresponsive
from orvima.page.state.page import Page

_FRAME_BUDGET = 3000
IN_VIEW_BUDGET = 3000


class Observation:
    def __init__(self, page: Page, settling: Settling, showing: Showing) -> None:
        self.evidence = confirmation.Evidence(page.frames.main.url)
        self.facts: Reply = {}
        self.lines: dict[str, list[str]] = {}
        self.always_outline = False
        self.additions_cut = False
        # A read-back call, sent to one document in the same round trip as its change report.
        self.question: tuple[Document, ScriptCall] | None = None
        self.answer: Any = None
        self.reported: set[Document] = set()
        self._page = page
        self._showing = showing
        self._outline: tuple[Outline, Document] | None = None
        self._settling = settling
        self._start = page.frames.main.document
        self._old_news = [*page.popups, *page.downloads]
        self._copied_before = page.copies.last

    @property
    def _copied(self) -> Copied | None:
        return last if (last := self._page.copies.last) is not self._copied_before else None

    def questions(self, document: Document) -> list[ScriptCall]:
        return [("report",), *([self.question[1]] if self.question and self.question[0] is document else [])]

    async def look(self) -> None:
        """Gather the changes. This can be repeated, since each frame keeps its baseline until the action ends."""
        page, frame = self._page, self._page.frames.main
        for last_try in (False, False, True):
            self.lines = {"changes": [], "meanwhile": [], "flashed": [], "invalid": []}
            self.evidence.changed, self.evidence.timers_ms, self.answer = False, [], None
            if frame.navigating or not (main := frame.document):
                break
            try:
                await self._gather(main)
                break
            except DocumentGone:
                if last_try:
                    raise
                await page.until(lambda: not main.alive or frame.navigating, 0.2)
                await self._settling.run()
        self.collect_evidence()

    def collect_evidence(self) -> None:
        """Update the evidence that needs no answer from the page, which a dialog may be blocking."""
        page, evidence = self._page, self.evidence
        evidence.url = page.frames.main.url
        evidence.requests = self._settling.requests()
        evidence.unprompted = page.unprompted and bool(self._settling.watched)
        evidence.pending = bool(self._settling.pending)
        evidence.flashed, evidence.invalid = bool(self.lines.get("flashed")), bool(self.lines.get("invalid"))
        tabs = [target for target in page.popups if target in page.browser.targets]
        saved = [each for each in page.downloads if each.state == "saved"]
        evidence.opened = bool(page.dialog or self._copied or page.permissions.news) or any(
            each not in self._old_news for each in [*tabs, *saved]
        )

    async def _gather(self, main: Document) -> None:
        navigated = self.evidence.navigated = main is not self._start
        fresh = navigated or not main.shown or self.always_outline
        if not navigated:
            if not self._settling.answers:
                self._settling.close_requests()
            fresh |= await self._gather_changes(main)
            for document in (await self._page.frames.visible(main))[1:]:
                with suppress(DocumentGone, Unresponsive):
                    if document.shown or document in self._settling.watched:
                        fresh |= await self._gather_changes(document)
                    else:
                        await self._gather_new_frame(document)
        if fresh:
            outline = await page_outline(self._page, main, self._showing)
            self.facts |= await outline.reply(main, "page", "browse_snapshot")
            self._outline = outline, main
            self.lines["meanwhile"] = []
            if self.always_outline:
                self.lines["changes"] = []
        await self._gather_fragment(main, shown=fresh)

    async def _gather_fragment(self, main: Document, shown: bool) -> None:
        """If the URL's fragment points into a long page, add the lines from there on."""
        url = self._page.frames.main.url
        arrived = "cursor" in self.facts if shown else url != self.evidence.url_before and not self.lines["changes"]
        if arrived and url.partition("#")[2] and not main.frame.is_pdf:
            self.facts["in_view"] = main.with_refs("\n".join(await main.call("inView", IN_VIEW_BUDGET, shown, True)))

    async def _gather_new_frame(self, document: Document) -> None:
        """Add the outline of a frame that is new, has come into view, or has navigated."""
        watched = self._settling.watched
        outline = Outline(self._page, _FRAME_BUDGET)
        await outline.add(document)
        self.evidence.changed |= any(each.frame is document.frame for each in watched)
        field = "changes" if self.evidence.changed or not watched else "meanwhile"
        self.lines[field] += [f"+ {line}" for line in outline.lines]
        if outline.cursor and document.frame.is_pdf:
            self.lines[field].append("… the PDF goes on; browse_snapshot reads it")

    async def _gather_changes(self, document: Document) -> bool:
        """Add a document's changes. Returns True if so much changed that a fresh outline is better."""
        known, self._settling.answers = self._settling.answers, None
        if (document in self._settling.grown or not self._settling.watched) and await find_listeners(document):
            known = None
        self.reported.add(document)
        report, *answers = await call_with_closed_roots(document, *self.questions(document), known=known)
        self.answer = answers[0] if answers else self.answer
        self._take_lines(document, report)
        self._page.menus.outdate(set(report["outdated"]))
        self._settling.attribute(report["mine"], report["others"])
        evidence = self.evidence
        evidence.changed |= report["effect"]
        evidence.scrolled |= report["scrolled"]
        evidence.restyled |= report["restyled"]
        evidence.timers_ms += report["later"] or ()
        if document.frame is self._page.frames.main:
            evidence.pushed |= report["moved"]
            if report["retitled"]:
                evidence.changed = True
                self.facts["title"] = await document.call("title")
        return bool(report["replaced"])

    def _take_lines(self, document: Document, report: Json) -> None:
        for field in ("changes", "meanwhile"):
            self.lines[field] += [document.with_refs(FRAME_MARK.sub("", line)) for line in report[field]["lines"]]
            if left := report[field]["left"]:
                self.lines[field].append(f"… and {left} more; browse_snapshot shows the page as it is")
        for field in ("flashed", "invalid"):
            self.lines[field] += map(document.with_refs, report[field])
        self.additions_cut |= "full" in report["changes"]

    def reply(self) -> Reply:
        """The reply's facts, without the confirmation."""
        self.collect_evidence()
        page, evidence = self._page, self.evidence
        page.acted_at = trio.current_time()
        if self._outline and "page" in self.facts:
            self._outline[0].note_told(self._outline[1], self._showing)
        loads = [each for each in evidence.requests if each.kind == "Document" and each.frame_id == page.target_id]
        return {
            "url": page.url if evidence.url != evidence.url_before else None,
            "status": loads[-1].status if loads and (loads[-1].status or 0) >= 400 else None,
            "copied_chars": self._copied and len(self._copied.text),
            "requests": confirmation.request_lines(evidence),
            "pending": [*dict.fromkeys(self._settling.pending), *confirmation.near_timer(evidence)],
            "blocked": list(dict.fromkeys(str(error) for error, own in page.interception.refused if not own)),
            **page.take_tabs_and_downloads(),
            **{field: "\n".join(lines) for field, lines in self.lines.items()},
            **self.facts,
        }
