"""The base of every message that acts: perform, observe, confirm, and hold it to its expectations."""

from abc import ABC, abstractmethod
from typing import ClassVar

import attrs

from orvima.errors import OrvimaError, Reply
from orvima.page.action import Action, Turn
from orvima.page.document import Document
from orvima.page.expectations import Expect, await_none
from orvima.page.page import Page


@attrs.frozen(kw_only=True)
class Act(ABC):
    """A message that acts on the page."""

    # Whether its input is a single gesture, so that a dialog shows all of it to have landed.
    one_input: ClassVar[bool] = True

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
            with page.unless_dialog() as run:
                await self._run(action)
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
