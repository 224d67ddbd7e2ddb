"""What every action shares: watch, act, settle, then say what became of the page."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Literal, Protocol

import attrs

from orvima.cdp.connection import Json
from orvima.errors import OrvimaError, Reply
from orvima.page import verdict
from orvima.page.document import Document, DocumentGone, ScriptCall, Unresponsive
from orvima.page.expectations import Expect, await_none
from orvima.page.news import take_news
from orvima.page.outline import FRAME_MARK, Outline, looked, whole_page
from orvima.page.page import Page
from orvima.page.probe import find_listeners
from orvima.page.settling import Settling
from orvima.page.targets import Element

# How long an action that has shown no effect is given for one that the hook cannot follow.
_LINGER_SECONDS = 0.12
_FRAME_BUDGET = 3000
_LANDED = {"landed": True, "stopped": False}


class Turn(Protocol):
    @property
    def so_far(self) -> Reply:
        """Facts for the reply, should the call be cancelled."""

    async def before_input(self) -> None:
        """The pause point. Once it has returned, the action may have landed."""

    def nothing_landed(self) -> None:
        """The input was stopped before the page saw it."""


class Action:
    """One action under way."""

    def __init__(self, page: Page, turn: Turn) -> None:
        page.chooser = None
        self.page = page
        self.turn = turn
        self.settling = Settling(page)
        self.evidence = verdict.Evidence(page.frames.main.url)
        self.facts: Reply = {}
        self.cleanups: list[Callable[[], object]] = []
        self.always_outline = False
        self.additions_cut = False
        # Set between the inputs of an action that has several, so that the reply covers them all.
        self.keep_baseline = False
        self.answer: Any = None
        self._question: tuple[Document, ScriptCall] | None = None
        self._old_news = [*page.popups, *page.downloads]
        self._settled = False
        self._start = page.frames.main.document
        self._reported: set[Document] = set()
        self._ruling: tuple[bool, str] | None = None
        self._lines: dict[str, list[str]] = {}

    @property
    def ruled(self) -> bool:
        return self._ruling is not None

    @property
    def changes(self) -> list[str]:
        return self._lines.get("changes", [])

    def forget_page(self) -> None:
        """Leave the browser's own error page out of the reply."""
        self.facts.clear()

    def rule(self, verified: bool, note: str = "") -> None:
        """Give a verdict from a read-back, which says more than the page having changed."""
        self._ruling = (verified, note)

    def read_back(self, element: Element, name: str, *args: object) -> None:
        """Ask this of the element along with what changed. `answer` stays None if the element has gone."""
        self._question = (element.document, (name, element.local, *args))

    async def before_input(self) -> None:
        await self.turn.before_input()
        self._settled = False

    async def watch(
        self, kind: Literal["pointer", "keys"] | None = None, element: Element | None = None, *then: ScriptCall
    ) -> Any:
        """Take each frame's baseline, and have it check input of this kind as it lands.

        `then` runs next in the element's frame, in the same round trip; the last result is returned.
        """
        documents = await self.page.frames.visible(await self.page.ready())
        target = element.document if element else documents[0]
        self.settling.watched = list(dict.fromkeys([target, *documents]))
        for other in self.settling.watched[1:]:
            other.post("arm", kind, None, self.keep_baseline)
        return (await target.call_all(("arm", kind, element and element.local, self.keep_baseline), *then))[-1]

    async def settle(self) -> None:
        if not self._settled:
            await self.settling.run()
            self._settled = True

    async def landing(self, element: Element) -> Json:
        """Settle, and say whether the input reached the element's frame. A page that has left took it."""
        await self.settle()
        return self.settling.inputs.get(element.document, _LANDED)

    async def landing_so_far(self, element: Element) -> Json:
        """The same without settling, for the first of several inputs."""
        command = element.document.post("inputVerdict")
        command.on_done = self.page.changed.notify
        main = self.page.frames.main
        await self.page.until(lambda: command.done or main.navigating or not element.document.alive, 5)
        if command.done:
            with suppress(DocumentGone):
                return dict((await element.document.values(command))[0])
        return _LANDED

    async def observe(self) -> None:
        """Settle, then gather what changed. It can be done again: the baseline stays."""
        await self.settle()
        self._settled = False
        await self.look()

    async def look(self) -> None:
        page, evidence = self.page, self.evidence
        for last_try in (False, False, True):
            self._lines = {"changes": [], "meanwhile": [], "flashed": [], "invalid": []}
            if page.frames.main.navigating or not (main := page.frames.main.document):
                break
            try:
                await self._gather(main)
                break
            except DocumentGone:
                if last_try:
                    raise
                await page.until(lambda: not main.alive or page.frames.main.navigating, 0.2)
                await self.settling.run()
        evidence.pending = bool(self.settling.pending)
        self._take_stock()

    def _take_stock(self) -> None:
        page, evidence = self.page, self.evidence
        evidence.url = page.frames.main.url
        evidence.requests = self.settling.requests()
        tabs = [target for target in page.popups if target in page.browser.targets]
        saved = [each for each in page.downloads if each.state == "saved"]
        evidence.opened = bool(page.dialog) or any(each not in self._old_news for each in [*tabs, *saved])

    async def _gather(self, main: Document) -> None:
        self.evidence.navigated = main is not self._start
        self.evidence.changed, self.evidence.timer_ms, self.answer = False, 0, None
        fresh = self.evidence.navigated or not main.shown or self.always_outline
        if not self.evidence.navigated:
            self.settling.close_requests()
            fresh |= await self._gather_changes(main, main)
            for document in (await self.page.frames.visible(main))[1:]:
                with suppress(DocumentGone, Unresponsive):
                    fresh |= await self._gather_changes(document, main)
        if fresh:
            self.facts |= await whole_page(self.page, main)
            self._lines["meanwhile"] = []
            if self.evidence.navigated or self.always_outline:
                self._lines["changes"] = []

    async def _gather_changes(self, document: Document, main: Document) -> bool:
        """True if so much changed that a fresh outline says it better."""
        lines, evidence = self._lines, self.evidence
        if document is not main and not document.shown and document not in self.settling.watched:
            # A frame that has come, come into view, or gone to another page.
            outline = Outline(self.page, _FRAME_BUDGET)
            await outline.add(document)
            mine = any(each.frame is document.frame for each in self.settling.watched)
            if mine or evidence.changed or not self.settling.watched:
                lines["changes"] += [f"+ {line}" for line in outline.lines]
                evidence.changed |= mine
            return False
        if document in self.settling.grown or not self.settling.watched:
            await find_listeners(document)
        self._reported.add(document)
        asked = [self._question[1]] if self._question and self._question[0] is document else []
        report, *answers = await looked(document, ("report",), *asked)
        self.answer = answers[0] if answers else self.answer
        for field in ("changes", "meanwhile"):
            lines[field] += [document.with_refs(FRAME_MARK.sub("", line)) for line in report[field]["lines"]]
            if left := report[field]["left"]:
                lines[field].append(f"… and {left} more; browse_snapshot shows the page as it is")
        for field in ("flashed", "invalid"):
            lines[field] += map(document.with_refs, report[field])
        self.settling.attribute(report["mine"], report["others"])
        evidence.pushed |= report["moved"] and document is main
        self.additions_cut |= "full" in report["changes"]
        evidence.changed |= report["effect"]
        if report["retitled"] and document is main:
            evidence.changed = True
            self.facts["title"] = await main.call("title")
        evidence.scrolled |= report["scrolled"]
        evidence.restyled |= report["restyled"]
        evidence.flashed, evidence.invalid = bool(lines["flashed"]), bool(lines["invalid"])
        evidence.timer_ms = report["later"] if document is main else evidence.timer_ms or report["later"]
        return bool(report["replaced"])

    async def linger(self) -> None:
        quiet = self._ruling is None and not self.evidence.effect and not self.evidence.invalid
        if quiet and not self.evidence.pending and await self.settling.linger(_LINGER_SECONDS):
            await self.observe()

    def close(self, told: bool) -> None:
        for cleanup in self.cleanups:
            cleanup()
        documents = list({*self.settling.documents(), *self._reported})
        if self.page.dialog:
            self.page.suspended = documents
        for document in documents:
            document.post(*(("inputVerdict",) if self.page.dialog else ("end", told)))

    def observed(self) -> Reply:
        """The facts of a reply, without the verdict."""
        self._take_stock()
        page, evidence = self.page, self.evidence
        loads = [each for each in evidence.requests if each.kind == "Document" and each.frame_id == page.target_id]
        return {
            "url": page.url if evidence.url != evidence.url_before else None,
            "status": loads[-1].status if loads and (loads[-1].status or 0) >= 400 else None,
            "dialog": page.dialog,
            "requests": verdict.request_lines(evidence),
            "pending": [*dict.fromkeys(self.settling.pending), *verdict.near_timer(evidence)],
            **take_news(page),
            **{field: "\n".join(lines) for field, lines in self._lines.items()},
            **self.facts,
        }

    def judged(self) -> Reply:
        self._take_stock()
        evidence = self.evidence
        verified, note = self._ruling or (
            evidence.effect,
            "" if evidence.effect else verdict.no_effect(evidence),
        )
        if self.page.dialog:
            verified = self.page.dialog["type"] != "beforeunload"
            note = "A dialog is open. Answer it with browse_dialog."
        elif objection := verdict.objection(evidence):
            verified, note = False, objection
        return {"verified": verified, "note": note} | self.observed()


@attrs.frozen(kw_only=True)
class Act(ABC):
    """A message that acts on the page."""

    turn: Turn
    expect: Expect = attrs.Factory(Expect)

    @abstractmethod
    async def perform(self, action: Action) -> None:
        """Check, start watching, and send the input."""

    async def confirm(self, action: Action) -> None:  # noqa: B027
        """Read back what the input should have done, once the page has settled."""

    async def handle(self, page: Page) -> Reply:
        action = Action(page, self.turn)
        told = False
        try:
            with page.unless_dialog():
                await self._run(action)
            told = True
            return action.judged()
        except _Observed as failure:
            told = True
            raise OrvimaError(failure.code, str(failure), **action.observed()) from None
        except OrvimaError:
            if page.session.ended and page.browser.alive and not page.crashed and action.settling.watched:
                return {"verified": True, "note": "The tab closed."}
            raise
        finally:
            action.close(told)

    async def _run(self, action: Action) -> None:
        page = action.page

        async def unmet(main: Document) -> list[str]:
            return await self.expect.unmet(page, main)

        # An expectation that held already says nothing about the action.
        telling = await page.steadily(unmet) if self.expect and not page.frames.main.navigating else []
        await self.perform(action)
        await action.observe()
        try:
            await self.confirm(action)
        except OrvimaError as error:
            raise (_Observed(error.code, str(error)) if type(error) is OrvimaError else error) from None
        if not self.expect:
            return await action.linger()
        problems = ["the tab is loading"] if page.frames.main.navigating else await page.steadily(unmet)
        if problems:
            problems = await await_none(page, unmet, self.expect.seconds)
            await action.observe()
            if problems:
                raise _Observed("expectation", f"The action was done, but {'; and '.join(problems)}.")
        if telling:
            action.rule(True)
        return None


class _Observed(OrvimaError):
    """A failure after the input, whose reply also says what changed."""
