"""The one owner of a session's held requests: those that an allowed call set off, and that need approval to leave.

`gate/held.py` says what each event does to a hold. This module reports the events and carries out the effects.
"""

import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from weakref import WeakKeyDictionary, WeakSet

import attrs
import trio

from orvima.actors import Signal, any_of
from orvima.errors import OrvimaError, Reply
from orvima.gate.held import Event, HoldEffect, State, transition
from orvima.journal import Journal
from orvima.journal.store import Store
from orvima.page.actions.action import Resume
from orvima.page.attribution import Source
from orvima.page.interception import PausedRequest
from orvima.session.approval import ApprovalFlow
from orvima.session.call import RunningCall
from orvima.session.caller import Caller
from orvima.session.control import PAUSE_WAIT_SECONDS, Control
from orvima.session.gate_check import present_request
from orvima.session.hold import Hold
from orvima.session.request_judge import HoldReason, JudgedRequest, RequestJudge

log = logging.getLogger(__name__)
# How long a request waits for the page's hook to say what is behind it. A worker's request gets no such word.
_TRACE_SECONDS = 0.05
# Long enough for requests that leave together to arrive.
_GATHER_SECONDS = 0.05
_MOST_HOLDS = 50


@attrs.define(eq=False)
class _Retry:
    """How to recognise a repeat of the call that set off a hold. The repeat reports on the hold and sends no input."""

    call: RunningCall
    keys: set[Hashable]
    # The call has answered `held`, so a repeat is expected even after the hold has ended.
    expected: bool = False


class HeldRequests:
    def __init__(self, journal: Journal, control: Control) -> None:
        self._journal = journal
        self._control = control
        self._nursery: trio.Nursery | None = None
        self._changed = Signal()
        self._by_call: WeakKeyDictionary[RunningCall, list[Hold]] = WeakKeyDictionary()
        # The holds that were approved and sent before a cancel. Their approval covers nothing after it.
        self._spent: WeakSet[Hold] = WeakSet()
        self._retries: dict[Hold, _Retry] = {}
        # The holds whose present state the agent has not been told.
        self._untold: list[Hold] = []
        self._judge = RequestJudge()
        self._untraced: dict[PausedRequest, JudgedRequest] = {}
        # The calls that would ask about a hold of theirs at once.
        self._running: list[RunningCall] = []

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Each hold has a task here, so that an answer releases it whether or not a call is waiting."""
        try:
            async with trio.open_nursery() as self._nursery:
                yield
        finally:
            self._nursery = None

    # Called from the CDP reader, so these cannot wait.

    def take(self, request: PausedRequest) -> bool:
        """False if the request needs no approval."""
        if not (judged := self._judge.judge(request)):
            return False
        if request.trace or not self._nursery:
            return self._hold(judged)
        self._untraced[request] = judged
        request.interception.undecided.append(request)
        self._nursery.start_soon(self._give_up_on_trace, request)
        return True

    def traced(self) -> None:
        for request in [each for each in self._untraced if each.trace]:
            self._decide(request)

    async def _give_up_on_trace(self, request: PausedRequest) -> None:
        try:
            await trio.sleep(_TRACE_SECONDS)
            self._decide(request)
        except Exception:  # A bug here costs this request alone.
            log.exception("A request could not be judged")
        finally:
            self._decide(request, drop=True)

    def _decide(self, request: PausedRequest, *, drop: bool = False) -> None:
        if not (judged := self._untraced.pop(request, None)):
            return
        request.interception.undecided.remove(request)
        request.session.connection.changed.notify()
        taken = False
        try:
            if request.paused and not drop and not (taken := self._hold(judged)):
                request.send()
        finally:
            if not taken:
                request.drop()

    def _hold(self, judged: JudgedRequest) -> bool:
        request = judged.paused
        # During a takeover a request is the human's own, unless it is traced to the agent's input.
        if self._control.taken_over and not (request.trace and request.trace.source is Source.CALL):
            return False
        if not (reason := self._judge.reason_to_hold(judged)):
            return False
        # A request of an earlier call must stop the action under way only if that action waits for it.
        latest = request.interception.attribution.latest
        waits = reason.awaited or request.navigates
        owner = next((each for each in self._running if each is latest and waits), reason.call)
        covering = [each for each in self._holds() if each not in self._spent and each.covers(judged, reason)]
        hold = covering[-1] if covering else None
        if not hold or HoldEffect.HOLD_APART in self._handle(hold, Event.REQUEST, [request]):
            hold = self._open(owner, judged, reason)
        elif not hold.state.is_final:
            hold.members.append(judged)
        if request.paused:
            request.keep()
        if request.paused and any(hold in self._holds_of(each) for each in self._running):
            request.interception.interrupt()
        return True

    def abandoned(self, request: PausedRequest) -> None:
        """The page or its tab has given up on a paused request."""
        for hold in [each for each in self._retries if request in each.requests]:
            if request.session.ended and not all(each.fails_closed for each in hold.requests):
                self._handle(hold, Event.DISCONNECTED)
            elif not any(each.paused for each in hold.requests):
                self._handle(hold, Event.ABANDONED)

    def cancel(self) -> None:
        """Drop every request that is held, whether or not it has been asked about or approved."""
        for hold in self._retries:
            self._handle(hold, Event.ABANDONED)
        self._spent.update(each for each in self._holds() if each.state is State.SENT)

    def _open(self, owner: RunningCall, judged: JudgedRequest, reason: HoldReason) -> Hold:
        """`owner` is the call that reports on the hold, and whose repeat does."""
        approval = reason.call.approval
        nobody = Caller(patient=True, reads_only=approval.caller.reads_only)
        flow = attrs.evolve(approval, caller=nobody, strict=reason.strict)
        hold = Hold([judged], flow, reason.call.step, reason.steps, reason.sentence)
        self._holds_of(owner).append(hold)
        self._retries[hold] = _Retry(owner, {owner.written_key, owner.resolved_key})
        self._untold.append(hold)
        if self._nursery:
            self._nursery.start_soon(self._attend, hold)
        else:
            self._handle(hold, Event.ABANDONED)
        return hold

    def _holds(self) -> list[Hold]:
        return [each for group in self._by_call.values() for each in group]

    def _holds_of(self, call: RunningCall) -> list[Hold]:
        return self._by_call.setdefault(call, [])

    def _handle(self, hold: Hold, event: Event, requests: Sequence[PausedRequest] = ()) -> Sequence[HoldEffect]:
        """The only place where a hold changes state."""
        before = hold.state
        hold.state, effects = transition(before, event, paused=self._control.paused)
        for request in requests or hold.requests:
            if HoldEffect.SEND in effects:
                request.send()
            elif HoldEffect.DROP in effects:
                request.drop()
        if HoldEffect.FINISH in effects:
            hold.scope.cancel()
            hold.approval.withdraw()
            self._untold = [*dict.fromkeys([*self._untold, hold])][-_MOST_HOLDS:]
        if hold.state is not before:
            self._changed.notify()
        return effects

    async def _attend(self, hold: Hold) -> None:
        try:
            with hold.scope:
                while not hold.state.is_final:
                    self._handle(hold, await self._next_event(hold))
        except Exception:  # A bug here costs this hold alone.
            log.exception("A held request failed")
        finally:
            self._handle(hold, Event.ABANDONED)
        if hold.step and (verdict := hold.approval.record()):
            with suppress(OrvimaError):
                await self._journal.write(partial(Store.amend_verdict, step=hold.step, verdict=verdict))

    async def _next_event(self, hold: Hold) -> Event:
        try:
            if hold.state is State.GATHERING:
                await trio.sleep(_GATHER_SECONDS)
                return Event.GATHERED
            return await (self._ask(hold) if hold.state is State.ASKING else self._release(hold.approval))
        except OrvimaError as error:
            return Event.DENIED if error.code == "denied" else Event.ABANDONED

    async def _ask(self, hold: Hold) -> Event:
        flow = hold.approval
        question = await flow.judge([hold.action()], subject=id(hold), tab=hold.tab)
        if question and (approval := await present_request(question, flow, self._retries[hold].call)):
            self._changed.notify()
            await flow.wait(approval)
            if flow.pending_state != "approved":
                await flow.take_answer()
        return Event.APPROVED

    async def _release(self, flow: ApprovalFlow) -> Event:
        """The approval stays in the ledger during a pause, so that the human sees it and can revoke it."""
        while self._control.paused and (not flow.pending or flow.pending_state == "approved"):
            await any_of([self._control.changed, flow.gate.changed])
        await flow.take_answer()
        return Event.RELEASED

    # Called by the dispatcher, in the task of a call.

    def repeated_by(self, call: RunningCall, *, resolved: bool) -> RunningCall | None:
        """The earlier call that `call` repeats, if that one's requests were held."""
        for hold, retry in self._retries.items():
            key = call.resolved_key if resolved else call.written_key
            # A download's request is held in a tab of its own.
            in_place = call.tab_id in (hold.tab, retry.call.tab_id)
            if in_place and key in retry.keys and (retry.expected or not hold.state.is_final):
                return retry.call
        return None

    async def ask_about_late_requests(self, call: RunningCall) -> None:
        """Ask the user about requests that were held after their call returned."""
        for hold in [each for each in self._untold if each.state.awaits_answer and call.approval.caller.ask]:
            with suppress(OrvimaError):
                await self._await_outcome(hold, attrs.evolve(call.approval), "")

    async def run(self, call: RunningCall, handler: Callable[[], Awaitable[Reply]]) -> Reply:
        """Run a call's handler. If one of its requests is held, wait for the answer and finish the action."""
        try:
            return await self._finish(call, call, await self._unless_held(call, handler))
        finally:
            await self._clean_up(call)

    async def resume(self, call: RunningCall, original: RunningCall) -> Reply:
        """Report on the held requests of `original` to a call that repeats it."""
        try:
            reply = await self._finish(call, original, None)
        finally:
            await self._clean_up(original)
        return reply | {"approval": f"{reply['approval']} This call sent nothing more."}

    async def _clean_up(self, call: RunningCall) -> None:
        if call.cleanup and all(each.state.is_final for each in self._holds_of(call)):
            cleanup, call.cleanup = call.cleanup, None
            with trio.move_on_after(3, shield=True), suppress(OrvimaError):
                await cleanup()

    async def _finish(self, call: RunningCall, original: RunningCall, reply: Reply | None) -> Reply:
        """With no `reply`, a held request has interrupted the action, which goes on once the request is sent."""
        sent: list[Hold] = []
        while True:
            while hold := next((each for each in self._holds_of(original) if each not in sent), None):
                await self._await_sent(hold, call)
                sent.append(hold)
            if reply is not None:
                return reply | {"approval": " ".join(f"{each.news}." for each in sent)}
            call.inputs += 1
            tab = await call.dispatcher.tabs.pick_tab(call.dispatcher.settings, sent[-1].tab)
            resume = Resume(call=call, requests=[request for each in sent for request in each.requests])
            reply = await self._unless_held(original, partial(tab.ask, resume))

    async def _unless_held(self, call: RunningCall, work: Callable[[], Awaitable[Reply]]) -> Reply | None:
        known = len(self._holds_of(call))
        self._running.append(call)
        try:
            return await work()
        except OrvimaError as error:
            if error.code != "held" or len(self._holds_of(call)) == known:
                raise
        finally:
            self._running.remove(call)
        return None

    async def _await_sent(self, hold: Hold, call: RunningCall) -> None:
        self._mark_told(hold)
        if hold in self._retries:
            self._retries[hold].expected = True
        call.so_far["held_requests"] = [f"{hold.line} {State.ASKING.value}"]
        call.unlock_tab()
        advice = (
            f"The input was sent, and its request ({hold.line}) is held before it leaves, whatever the page shows. "
            "Ask your user to approve it, then make the same call again: that sends no second input."
        )
        call.request_approval = hold.approval
        with call.waiting():
            await self._await_outcome(hold, attrs.evolve(call.approval), advice)
        self._mark_told(hold)
        self._retries.pop(hold, None)
        del call.so_far["held_requests"]
        if hold.state is not State.SENT:
            denied = hold.state is State.DENIED
            advice = "Do not try it another way." if denied else "Look at the page before you repeat it."
            advice = "This session may only read." if hold.approval.reads_only else advice
            message = f"The page's request ({hold.line}) {hold.state.value}, whatever the page shows. {advice}"
            raise OrvimaError("denied" if denied else "held", message)

    async def _await_outcome(self, hold: Hold, flow: ApprovalFlow, advice: str) -> None:
        """Put the hold's question to the human of `flow`. Raises `held` or `paused` if its requests still wait."""
        await self._changed.until(lambda: hold.approval.pending or not hold.state.awaits_answer)
        await trio.lowlevel.checkpoint_if_cancelled()  # Cancel drops the hold, which may end that wait first.
        if (approval := hold.approval.pending) and hold.state.awaits_answer:
            try:
                await flow.wait(approval, advice)
            except OrvimaError:
                if any(each.id == approval.id for each in flow.gate.waiting()):
                    raise
        while not hold.state.is_final:
            with trio.move_on_after(PAUSE_WAIT_SECONDS):
                await self._changed.until(lambda: hold.state.is_final)
            # A run waits out a pause, since no client is timing it.
            if hold.state is State.APPROVED and self._control.paused and flow.caller.run is None:
                advice = "Then make the same call again: that sends no second input."
                raise OrvimaError("paused", f"The page's request ({hold.line}) {hold.state.value}. {advice}")

    def stopped(self, call: RunningCall) -> bool:
        """Whether the call's input set off requests that were held, and none of them can leave any more."""
        holds = self._holds_of(call.repeats or call)
        return bool(holds) and all(each.state in (State.DENIED, State.DROPPED) for each in holds)

    def _mark_told(self, hold: Hold) -> None:
        self._untold = [each for each in self._untold if each is not hold]

    def news(self, call: RunningCall, reply: Reply) -> list[str]:
        """What has become of held requests since the agent last heard. Called once for each reply."""
        for hold, retry in list(self._retries.items()):
            if call.inputs and hold.tab == call.tab_id and retry.call is not call:
                retry.expected &= not hold.state.is_final
                if "page" in reply and not call.repeats:
                    retry.keys.clear()  # On another page, the same arguments name something else.
            if hold.state.is_final and not retry.expected:
                del self._retries[hold]
        untold, self._untold = self._untold, []
        return [each.news for each in untold]
