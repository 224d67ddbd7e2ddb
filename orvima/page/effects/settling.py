"""Waits for what an action set off: navigations, the work in each frame, scripts, pop-ups and downloads."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import trio

from orvima.cdp.connection import Json
from orvima.page.state.frames import MAIN_TIMEOUT, Document, DocumentGone, ScriptCall, Unresponsive
from orvima.page.state.logs import LoggedRequest
from orvima.page.state.page import Page
from orvima.redact import shown_url
from orvima.urls import same_domain

NAVIGATION_SECONDS = 30.0
WORK_SECONDS = 5.0
LOAD_SECONDS = 2.0
DOWNLOAD_SECONDS = 10.0
_POPUP_SECONDS = 3.0
_UNDRAWN_SECONDS = 0.1
_MODULE_SECONDS = 1.0
# The hook cannot see the work that these resources start until they have loaded.
_AWAITED_KINDS = ("Script", "Stylesheet")
Questions = Callable[[Document], list[ScriptCall]]


class Settling:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.watched: list[Document] = []
        self.grown: set[Document] = set()
        self.pending: list[str] = []
        # What each frame's guard saw of the last input.
        self.inputs: dict[Document, Json] = {}
        # The answers to the `questions` of `run`, if the page gave them in the same round trip.
        self.answers: list[Any] | None = None
        self._mine: Counter[str] = Counter()
        self._others: set[str] = set()
        self._request_horizon: int | None = None
        self._began = trio.current_time()
        self._record = page.traffic.record()
        self._used_worker = False
        self._earlier = {frame.document for frame in page.frames.by_id.values()}
        self.found_at = page.frames.main.document.found_at if page.frames.main.document else None
        self._awaited = (*_AWAITED_KINDS, "Fetch", "XHR") if self.found_at else _AWAITED_KINDS

    def requests(self) -> list[LoggedRequest]:
        """The requests since the action began, except those that the hook attributed to earlier work."""
        allowed = self._mine.copy()
        kept = []
        # The hook cannot follow a worker, so its requests count only if the action gave it something to do.
        self._used_worker |= self.page.interception.attribution.is_with_worker
        for request in self._record.requests:
            is_late = self._request_horizon is not None and request.number >= self._request_horizon
            if is_late or (request.by_worker and not self._used_worker):
                continue
            if request.kind == "Document" or request.url not in self._others or allowed[request.url] > 0:
                allowed[request.url] -= 1
                kept.append(request)
        return kept

    def close_requests(self, count: int | None = None) -> None:
        """Fix the end of the action's requests, before the frames attribute them. Later ones are not the action's."""
        self._request_horizon = self.page.traffic.count if count is None else count
        self._mine.clear()

    def attribute(self, mine: list[str], others: list[str]) -> None:
        self._mine.update(mine)
        self._others.update(others)

    def documents(self) -> list[Document]:
        """The watched documents that are left, and those that have come since."""
        current = [
            frame.document for frame in self.page.frames.by_id.values() if frame.document and not frame.in_pdf_viewer
        ]
        return [each for each in current if each in self.watched or each not in self._earlier]

    async def run(self, questions: Questions | None = None) -> None:
        page, main = self.page, self.page.frames.main
        self._request_horizon = self.answers = None
        self.inputs = {}
        give_up = page.clock.now() + NAVIGATION_SECONDS
        document, deadline, modules = None, 0.0, 0
        while await page.until(lambda: main.document and not main.navigating, give_up - page.clock.now()):
            if main.document is not document:
                document = main.document
                deadline = page.clock.now() + (WORK_SECONDS if document in self._earlier else LOAD_SECONDS)
            settled = await self._round(deadline, questions)
            # An app that is fetching its own modules has yet to draw, and gets more time while they keep coming.
            if settled and self.pending and (count := self._modules_loading()) > modules:
                settled, modules, deadline = False, count, page.clock.now() + _MODULE_SECONDS
            if settled or page.clock.now() > give_up:
                await self._popups_and_downloads()
                return
        self.pending = [f"loading {shown_url(main.destination or main.url)}"]

    def _modules_loading(self) -> int:
        """How many scripts the page has asked of its own site, or 0 if it has all of them and they have run."""
        url = self.page.frames.main.url
        scripts = [each for each in self.requests() if each.kind == "Script" and same_domain(each.url, url)]
        return len(scripts) if "script" in self.pending or not all(each.finished for each in scripts) else 0

    async def _round(self, deadline: float, questions: Questions | None) -> bool:
        """Let every frame settle once. True if that left nothing more to wait for."""
        page, main = self.page, self.page.frames.main
        top = main.document
        assert top
        cap, stopped = max(deadline - page.clock.now(), 0), page.clock.stopped
        # A frame that settles later could still change the top one.
        then = questions(top) if questions and len(page.frames.by_id) == 1 else []
        commands = {
            each: each.post("settle", cap * 1000, *then)
            for each in {top, *self.documents()}
            if each is top or not each.stalled
        }
        # Taken as the answer comes: a script that arrives a moment later starts work that the answer does not cover.
        at_answer: list[tuple[int, list[str]]] = []
        commands[top].on_done(lambda: at_answer.append((page.traffic.count, self._arriving())))

        def left() -> bool:
            return main.navigating or main.document is not top

        def over() -> bool:
            return commands[top].done or left()

        if page.browser.front != page.target_id:
            await page.until_drawn(over, _UNDRAWN_SECONDS, cap)
        if not await page.until(over, 3 * cap + MAIN_TIMEOUT):
            raise Unresponsive(top)
        await page.until(
            lambda: left() or all(command.done or not each.alive for each, command in commands.items()),
            max(deadline - page.clock.now(), 0) + 0.3,
        )
        if left():
            return False
        self.pending, answers = [], None
        for each, command in commands.items():
            if not command.done:
                each.give_up_on(command)
                continue
            with suppress(DocumentGone):
                [result] = await each.values(command)
                self.inputs[each] = result["input"]
                self.pending += result["pending"]
                answers = result.get("answers")
                if result["grew"]:
                    self.grown.add(each)
        if self.pending and page.clock.stopped > stopped:
            return False  # The page's own time limit ran out while it was stopped.
        horizon, arriving = at_answer[0] if at_answer else (None, [])
        if arriving := self._arriving() or arriving:
            if await page.until(lambda: left() or not self._arriving(), deadline - page.clock.now()):
                return False
            self.pending += arriving
        elif len(page.frames.by_id) == 1 and not self._opens_tab_or_download() and answers:
            self.answers = answers
            self.close_requests(horizon)
        return page.clock.now() >= deadline or all(each in commands for each in self.documents())

    def _arriving(self) -> list[str]:
        frames = self.page.frames.by_id
        loading = [
            frame.destination or frame.url
            for frame in frames.values()
            if frame.left_at >= self._began and (frame.navigating or not frame.document) and not frame.in_pdf_viewer
        ]
        requests = self.requests()
        # A document's own request has its loader's id, and so have all that it makes.
        loaders = {each.frame_id: each.loader_id for each in requests if each.kind == "Document" and not each.aborted}
        loading += [
            each.url
            for each in requests
            if each.kind in self._awaited
            and not each.finished
            and each.loader_id  # A worker's script has no loader, and no frame waits for it.
            and each.frame_id in frames
            and loaders.get(each.frame_id, each.loader_id) == each.loader_id
        ]
        loading += [
            each.url for each in requests if each.by_worker and each.method != "GET" and each.outcome == "pending"
        ]
        return [f"loading {shown_url(url or '')}" for url in loading[:3]]

    def _opens_tab_or_download(self) -> bool:
        page = self.page
        return page.awaits_popup() or bool(page.popups or page.downloads) or self._becomes_download()

    def _becomes_download(self) -> bool:
        """Whether a navigation got a 200 and was then aborted, which means that it is becoming a download."""
        return any(each.kind == "Document" and each.aborted and each.status == 200 for each in self.requests())

    async def _popups_and_downloads(self) -> None:
        page, targets = self.page, self.page.browser.targets
        await page.until(lambda: not page.awaits_popup(), page.popup_due - trio.current_time())
        await page.until(
            lambda: (
                page.downloads
                or page.interception.refused
                or page.interception.paused
                or all(page.url_of_popup(each) is not None for each in page.popups if each in targets)
            ),
            _POPUP_SECONDS,
        )
        if self._becomes_download():
            await page.until(lambda: page.downloads, 1.0)
        await page.until(lambda: all(each.state != "running" for each in page.downloads), DOWNLOAD_SECONDS)

    async def await_late_effects(self, seconds: float) -> bool:
        """Wait briefly for work that the hook cannot follow. Returns True if any appeared."""
        page = self.page
        count = page.traffic.count
        commands = [each.post("nextActivity", seconds * 1000) for each in self.documents()]

        def has_activity() -> bool:
            woke = any(command.peek().get("result", {}).get("value") == [True] for command in commands)
            loads = any(each.kind in self._awaited for each in page.traffic.since(count))
            return woke or loads or page.frames.main.navigating or bool(page.downloads or page.popups or page.chooser)

        return await page.until(has_activity, seconds)
