"""The base of every message that sends input: perform, observe, confirm, and check the expectations."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

import attrs
import trio

from orvima.errors import OrvimaError, Reply
from orvima.page.effects.confirmation import request_line
from orvima.page.effects.expectations import Expect, wait_until_met
from orvima.page.effects.settling import WORK_SECONDS
from orvima.page.effects.tracker import EffectTracker
from orvima.page.interception import PausedRequest
from orvima.page.message import PausableCall, TabMessage
from orvima.page.state.frames import Document
from orvima.page.state.page import Page


@attrs.frozen(kw_only=True)
class Action(TabMessage, ABC):
    """A message that acts on the page."""

    sends_input = needs_frames = True
    # Whether the input is a single gesture, so that a dialog proves that all of the input arrived.
    one_input: ClassVar[bool] = True

    call: PausableCall
    expect: Expect = attrs.Factory(Expect)

    @abstractmethod
    async def perform(self, tracker: EffectTracker) -> None:
        """Check, start watching, and send the input."""

    async def confirm(self, tracker: EffectTracker) -> None:
        """Read back what the input should have done, once the page has settled."""

    async def handle(self, page: Page) -> Reply:
        return await self.run_with(EffectTracker(page, self.call))

    async def run_with(self, tracker: EffectTracker) -> Reply:
        page = tracker.page
        reported = False
        try:
            with page.unless_dialog() as run:
                await self._run_unless_held(tracker)
            if run.cancelled_caught:
                if not tracker.sent:
                    raise page.dialog_error()
                # What was still to be sent or checked is left undone.
                tracker.conclude(self.one_input and not self.expect)
            reported = True
            return tracker.reply()
        except _FailureAfterInput as failure:
            reported = True
            raise OrvimaError(failure.code, str(failure), **tracker.seen.reply()) from None
        except OrvimaError:
            if page.closed_itself and tracker.sent and not self.expect:
                return {"verified": True, "note": "The tab closed.", "closed": page.tab_id}
            raise
        finally:
            tracker.close(reported)

    async def _run_unless_held(self, tracker: EffectTracker) -> None:
        interception = tracker.page.interception
        try:
            with trio.CancelScope() as interception.interruptible:
                await self._run(tracker)
                await tracker.page.until(
                    lambda: not (interception.undecided or tracker.page.permissions.undecided), WORK_SECONDS
                )
        except OrvimaError:
            if not interception.own_refusal:
                raise
        finally:
            scope, interception.interruptible = interception.interruptible, None
        if scope and scope.cancelled_caught:
            tracker.page.interrupted = _Interrupted(self.expect, tracker)
            raise OrvimaError("held", "The page's request is held for your user's approval.")
        if interception.own_refusal:
            raise _FailureAfterInput("blocked", f"The page was not opened: {interception.own_refusal}")

    async def _run(self, tracker: EffectTracker) -> None:
        page = tracker.page

        async def unmet(main: Document) -> list[str]:
            return await self.expect.unmet(page, main)

        # An expectation that held already says nothing about the action.
        unmet_before = await page.retry_on_navigation(unmet) if self.expect and not page.frames.main.navigating else []
        await self.perform(tracker)
        await tracker.observe()
        try:
            await self.confirm(tracker)
            if tracker.last_check:
                await tracker.last_check()
        except OrvimaError as error:
            raise (_FailureAfterInput(error.code, str(error)) if type(error) is OrvimaError else error) from None
        if not self.expect:
            return await tracker.await_late_effects()
        problems = ["the tab is loading"] if page.frames.main.navigating else await page.retry_on_navigation(unmet)
        if problems:
            problems = await wait_until_met(page, unmet, self.expect.seconds)
            await tracker.observe()
            if problems:
                raise _FailureAfterInput("expectation", f"The action was done, but {'; and '.join(problems)}.")
        if unmet_before:
            tracker.conclude(True)
        return None


@attrs.frozen
class _Interrupted:
    expect: Expect
    tracker: EffectTracker


@attrs.frozen(kw_only=True)
class Resume(Action):
    """Finish the action whose requests were held, now that they have been released. It sends no input."""

    requests: Sequence[PausedRequest]

    async def handle(self, page: Page) -> Reply:
        interrupted, page.interrupted = page.interrupted, None
        if isinstance(interrupted, _Interrupted):
            interrupted.tracker.resume(self.call)
            return await attrs.evolve(self, expect=interrupted.expect).run_with(interrupted.tracker)
        tracker = EffectTracker(page, self.call)  # Another action has come between, so the old baseline is gone.
        tracker.seen.always_outline = True
        return await self.run_with(tracker)

    async def perform(self, tracker: EffectTracker) -> None:
        traffic = tracker.page.traffic
        await tracker.page.until(lambda: all(each.id not in traffic.open for each in self.requests), WORK_SECONDS)

    async def confirm(self, tracker: EffectTracker) -> None:
        ids = {each.id for each in self.requests}
        sent = [each for each in tracker.page.traffic.since(0) if each.id in ids]
        if sent:  # One that waited in the page has been made anew, and is listed with the action's others.
            tracker.seen.facts["requests"] = [request_line(each, tracker.evidence.url) for each in sent[:8]]
        if tracker.more_to_send:
            raise OrvimaError("value_mismatch", "A held request, now sent, stopped the typing part of the way.")
        if sent and all(each.status and not each.failed for each in sent):
            tracker.conclude(True)


class _FailureAfterInput(OrvimaError):
    """A failure after the input, whose reply also says what changed."""
