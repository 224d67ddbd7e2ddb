"""The base of every message that acts: perform, observe, confirm, and hold it to its expectations."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

import attrs
import trio

from orvima.errors import OrvimaError, Reply
from orvima.page.action import Action, Turn
from orvima.page.document import Document
from orvima.page.expectations import Expect, await_none
from orvima.page.page import Page
from orvima.page.settling import WORK_SECONDS
from orvima.page.verdict import request_line
from orvima.page.wire import Outbound


@attrs.frozen(kw_only=True)
class Act(ABC):
    """A message that acts on the page."""

    # Whether its input is a single gesture, so that a dialog shows all of it to have landed.
    one_input: ClassVar[bool] = True
    # Whether its input waits for the page's frames.
    needs_frames: ClassVar[bool] = True

    turn: Turn
    expect: Expect = attrs.Factory(Expect)

    @abstractmethod
    async def perform(self, action: Action) -> None:
        """Check, start watching, and send the input."""

    async def confirm(self, action: Action) -> None:  # noqa: B027
        """Read back what the input should have done, once the page has settled."""

    def action_on(self, page: Page) -> Action:
        return Action(page, self.turn)

    async def handle(self, page: Page) -> Reply:
        action = self.action_on(page)
        told = False
        try:
            with page.unless_dialog() as run:
                await self._run_unless_held(action)
            if run.cancelled_caught:
                if not action.sent:
                    raise page.dialog_error()
                # What was still to be sent or checked is left undone.
                action.rule(self.one_input and not self.expect)
            told = True
            return action.judged()
        except _Observed as failure:
            told = True
            raise OrvimaError(failure.code, str(failure), **action.seen.reply()) from None
        except OrvimaError:
            if page.session.ended and page.browser.alive and not page.crashed and action.sent and not self.expect:
                return {"verified": True, "note": "The tab closed."}
            raise
        finally:
            action.close(told)

    async def _run_unless_held(self, action: Action) -> None:
        wire = action.page.wire
        try:
            with trio.CancelScope() as wire.interruptible:
                await self._run(action)
        except OrvimaError:
            if not wire.turned_back:
                raise
        finally:
            scope, wire.interruptible = wire.interruptible, None
        if scope and scope.cancelled_caught:
            wire.interrupted = Interrupted(self, action)
            raise OrvimaError("held", "The page's request is held for your user's approval.")
        if wire.turned_back:
            raise _Observed("blocked", f"The page was not opened: {wire.turned_back}")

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


@attrs.frozen
class Interrupted:
    act: Act
    action: Action


@attrs.frozen(kw_only=True)
class Resume(Act):
    """Finish the action whose requests were held, now that they have been released. It sends no input."""

    requests: Sequence[Outbound]

    async def handle(self, page: Page) -> Reply:
        interrupted = page.wire.interrupted
        expect = interrupted.act.expect if interrupted else self.expect
        return await Act.handle(attrs.evolve(self, expect=expect), page)

    def action_on(self, page: Page) -> Action:
        interrupted, page.wire.interrupted = page.wire.interrupted, None
        if interrupted:
            interrupted.action.take_up(self.turn)
            return interrupted.action
        action = Action(page, self.turn)  # Another action has come between, and taken the baseline.
        action.seen.always_outline = True
        return action

    async def perform(self, action: Action) -> None:
        traffic = action.page.traffic
        await action.page.until(lambda: all(each.id not in traffic.open for each in self.requests), WORK_SECONDS)

    async def confirm(self, action: Action) -> None:
        ids = {each.id for each in self.requests}
        sent = [each for each in action.page.traffic.since(0) if each.id in ids]
        action.seen.facts["requests"] = [request_line(each, action.evidence.url) for each in sent[:8]]
        if action.more_to_send:
            raise OrvimaError("value_mismatch", "A held request, now sent, stopped the typing part of the way.")
        if sent and all(each.status and not each.failed for each in sent):
            action.rule(True)


class _Observed(OrvimaError):
    """A failure after the input, whose reply also says what changed."""
