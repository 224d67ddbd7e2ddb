"""The gate's check of a call before its input: judge it and, if it is held, show the human the whole transaction."""

from collections.abc import Sequence
from contextlib import suppress

import attrs
import trio

from orvima.errors import OrvimaError
from orvima.gate.action import ProposedAction
from orvima.gate.changes import Change
from orvima.gate.ledger import Approval, Question
from orvima.gate.transaction import Row, Transaction
from orvima.page.reading.screenshot import Screenshot
from orvima.page.reading.transaction import ReadTransaction, TabContents
from orvima.session.approval import ApprovalFlow
from orvima.session.call import RunningCall
from orvima.session.confirmations import covered_tier
from orvima.tools.declaration import Effect

_LOOK_SECONDS = 0.35
_READ_SECONDS = 1.5
# Text that differs from the card is watched until it has been still for this long. A banner's turn is shorter.
STILL_SECONDS = 6.0
_MOST_WATCH_SECONDS = 20.0


@attrs.define
class _Watch:
    """Readings of a page that differs from its card. They show which text changes by itself."""

    readings: list[list[Row]] = attrs.Factory(list)
    _changes: tuple[Change, ...] = ()
    _began: float = attrs.Factory(trio.current_time)
    _still_since: float = 0.0

    def needs_more(self, question: Question, earlier: Approval | None) -> bool:
        if not earlier or earlier.state == "ended" or not question.same_values_as(earlier.question):
            return False
        changes, now = question.changes_since(earlier.question, self.readings), trio.current_time()
        if changes != self._changes:
            self._changes, self._still_since = changes, now
        return bool(changes) and now < min(self._still_since + STILL_SECONDS, self._began + _MOST_WATCH_SECONDS)


@attrs.define
class GateCheck:
    call: RunningCall
    _watch: _Watch | None = None

    async def passes(self, actions: Sequence[ProposedAction]) -> bool:
        """False after waiting for the human or watching the page. The call must then be resolved and checked again."""
        call, flow = self.call, self.call.approval
        if not actions:
            return True
        covered = await covered_tier(call, actions)
        # Opening an address depends neither on the tab nor on the page that it is leaving.
        acts_on_page = call.tab is not None and call.tool.effect is Effect.ACTS
        tab = None if call.args.addresses() and not acts_on_page else call.tab_id
        question = await flow.judge(actions, args=call.binding_args, subject=call.element_ids, tab=tab, covered=covered)
        if not question:
            return True
        contents = await call.ask(ReadTransaction(call.element)) if acts_on_page else TabContents()
        if call.tab or call.args.addresses():
            question = flow.showing(question, Transaction.of(contents.frames))
        watch = self._watch = self._watch or _Watch()
        if contents.frames and watch.needs_more(question, flow.gate.earlier(question)):
            watch.readings.append(question.bound_rows)
            call.unlock_tab()
            await trio.sleep(_LOOK_SECONDS)
            return False
        self._watch = None
        if not (approval := await flow.present(question, watch.readings)):
            return True
        if contents.frames and not approval.picture:
            await _attach_picture(call, approval, contents)
        call.unlock_tab()
        await self._wait(approval)
        return False

    async def _wait(self, approval: Approval) -> None:
        try:
            await self.call.approval.wait(approval)
        except OrvimaError:
            if self.call.tab and self.call.tab.page_has_ended:
                message = f"Tab {self.call.tab_id} closed or crashed before your user answered, so nothing was done."
                raise OrvimaError("not_found", message) from None
            raise


async def present_request(question: Question, flow: ApprovalFlow, call: RunningCall) -> Approval | None:
    """Ask about a request that is held in the tab of `call`, and show the page too if it can be read."""
    contents = TabContents()
    if call.tab and call.tab_id == question.tab:
        # A page that waits for this very request does not answer.
        with trio.move_on_after(_READ_SECONDS), suppress(OrvimaError):
            contents = await call.ask(ReadTransaction(call.element, used=True))
    shown = flow.showing(question, Transaction.of(contents.frames)).transaction
    approval = await flow.present(attrs.evolve(question, page_rows=shown.rows if shown else ()))
    if approval and contents.frames:
        await _attach_picture(call, approval, contents)
    return approval


async def _attach_picture(call: RunningCall, approval: Approval, contents: TabContents) -> None:
    with trio.move_on_after(2), suppress(OrvimaError):  # The question can do without a picture.
        image = contents.picture or (await call.ask(Screenshot(None, False, "jpeg", for_journal=True)))["image"]
        await call.approval.gate.attach_picture(approval.id, image | {"mark": contents.mark})
