"""The one owner of a session's held requests: those that an allowed call set off, and that need approval to leave.

`gate/held.py` says what each event does to a hold. This module reports the events and carries out the effects.
"""

import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable, Sequence
from contextlib import ExitStack, asynccontextmanager, suppress
from functools import partial
from weakref import WeakKeyDictionary

import attrs
import trio

from orvima.actors import Signal
from orvima.errors import OrvimaError, Reply
from orvima.gate.action import ProposedAction, Tier
from orvima.gate.held import Effect, Event, State, transition
from orvima.gate.requests import Cause, Request, judge_request, must_hold, proposed_action
from orvima.journal import Journal
from orvima.journal.store import Store
from orvima.page.actions.action import Resume
from orvima.page.interception import PausedRequest
from orvima.page.message import PausableCall
from orvima.redact import mask_known
from orvima.session.approval import ApprovalFlow
from orvima.session.call import RunningCall
from orvima.session.caller import Caller

log = logging.getLogger(__name__)
# Long enough for requests that leave together to arrive, and for news of a person's own click.
_GATHER_SECONDS = 0.05
_MOST_HOLDS = 50


@attrs.define(eq=False)
class Hold:
    """One call's held requests of one kind, for one site. The human's answer also covers those that follow."""

    action: ProposedAction
    requests: list[PausedRequest]
    approval: ApprovalFlow
    # The journal's id of the call that set the requests off.
    step: int | None
    state: State = State.GATHERING
    # Cancelled when the hold reaches a final state, to stop its task.
    scope: trio.CancelScope = attrs.Factory(trio.CancelScope)

    @property
    def tab(self) -> str:
        return self.requests[0].interception.tab_id

    @property
    def line(self) -> str:
        return f"{self.action.what.removeprefix('send ')} on {self.action.site}"

    @property
    def news(self) -> str:
        return f"{self.line} {self.state.value}"


@attrs.define(eq=False)
class _Retry:
    """How to recognise a repeat of the call that set off a hold. The repeat reports on the hold and sends no input."""

    call: RunningCall
    keys: set[Hashable]
    # The call has answered `held`, so a repeat is expected even after the hold has ended.
    expected: bool = False


class HeldRequests:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._nursery: trio.Nursery | None = None
        self._changed = Signal()
        self._by_call: WeakKeyDictionary[RunningCall, list[Hold]] = WeakKeyDictionary()
        self._retries: dict[Hold, _Retry] = {}
        # The holds whose present state the agent has not been told.
        self._untold: list[Hold] = []

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Each hold has a task here, so that an answer releases it whether or not a call is waiting."""
        try:
            async with trio.open_nursery() as self._nursery:
                yield
        finally:
            self._nursery = None

    # Called from the CDP reader, so these cannot wait.

    def take(self, request: PausedRequest, call: PausableCall) -> bool:
        """False if the request needs no approval. `call` is the one that last sent input to the request's tab."""
        assert isinstance(call, RunningCall)
        if not call.gated:
            return False
        interception = request.interception
        parsed = Request(request.method, request.url, request.headers, request.body)
        judgement = judge_request(parsed)
        suspects = [each for each in interception.possible_causes if isinstance(each, RunningCall) and each is not call]
        rival = next((each for each in reversed(suspects) if must_hold(judgement, _cause(each))), None)
        if not must_hold(judgement, _cause(call)) and not (rival and call.approval.granted):
            return False
        action = proposed_action(parsed, judgement)
        hold = next((each for each in reversed(self._holds_of(call)) if _kind(each.action) == _kind(action)), None)
        if hold is None or (hold.state is State.SENT and _unapproved(interception.timers_due, call)):
            self._open(call, action, request, rival)
        else:
            if not hold.state.is_final:
                hold.requests.append(request)
            self._handle(hold, Event.REQUEST, [request])
        return True

    def abandoned(self, request: PausedRequest) -> None:
        """The page or its tab has given up on a paused request."""
        for hold in [each for each in self._retries if request in each.requests]:
            if request.session.ended:
                self._handle(hold, Event.DISCONNECTED)
            elif not any(each.paused for each in hold.requests):
                self._handle(hold, Event.ABANDONED)

    def _open(
        self, call: RunningCall, action: ProposedAction, request: PausedRequest, rival: RunningCall | None
    ) -> None:
        also = f", and may be the late effect of {rival.description}" if rival else ""
        cause = f"It came after {call.description}{also}. Your answer covers any like it that follow from that."
        nobody = Caller(patient=True, reads_only=call.approval.caller.reads_only)
        hold = Hold(
            attrs.evolve(action, nearby_text=cause), [request], attrs.evolve(call.approval, caller=nobody), call.step
        )
        self._holds_of(call).append(hold)
        self._retries[hold] = _Retry(call, {call.written_key, call.resolved_key})
        self._untold.append(hold)
        if self._nursery:
            self._nursery.start_soon(self._attend, hold)
        else:
            self._handle(hold, Event.ABANDONED)

    def _holds_of(self, call: RunningCall) -> list[Hold]:
        return self._by_call.setdefault(call, [])

    def _handle(self, hold: Hold, event: Event, requests: Sequence[PausedRequest] = ()) -> Sequence[Effect]:
        """The only place where a hold changes state. Its task carries out `ASK`, and this method the other effects."""
        hold.state, effects = transition(hold.state, event)
        for request in requests or hold.requests:
            if Effect.SEND in effects:
                request.send()
            elif Effect.DROP in effects:
                request.drop()
        if Effect.FINISH in effects:
            hold.scope.cancel()
            hold.approval.withdraw()
            self._untold = [*dict.fromkeys([*self._untold, hold])][-_MOST_HOLDS:]
            self._changed.notify()
        return effects

    async def _attend(self, hold: Hold) -> None:
        first = hold.requests[0]
        with ExitStack() as stack:
            try:
                with suppress(OSError):  # The browser has just gone.
                    stack.enter_context(first.session.connection.failing_closed())
                with hold.scope:
                    await trio.sleep(_GATHER_SECONDS)
                    if Effect.ASK in self._handle(
                        hold, Event.GATHERED if first.interception.cause else Event.PERSON_ACTED
                    ):
                        self._handle(hold, await self._ask(hold))
            except Exception:  # A bug here costs this hold alone.
                log.exception("A held request failed")
            finally:
                self._handle(hold, Event.ABANDONED)
        if hold.step and (verdict := hold.approval.record()):
            with suppress(OrvimaError):
                await self._journal.write(partial(Store.amend_verdict, step=hold.step, verdict=verdict))

    async def _ask(self, hold: Hold) -> Event:
        more = f", and {len(hold.requests) - 1} more with it" if len(hold.requests) > 1 else ""
        sends = {name: mask_known(value, hold.approval.passwords) for name, value in hold.action.sends.items()}
        action = attrs.evolve(hold.action, what=hold.action.what + more, sends=sends)
        try:
            while approval := await hold.approval.check([action], subject=id(hold), tab=hold.tab):
                self._changed.notify()
                await hold.approval.wait(approval)
        except OrvimaError as error:
            return Event.DENIED if error.code == "denied" else Event.ABANDONED
        return Event.APPROVED

    # Called by the dispatcher, in the task of a call.

    def repeated_by(self, call: RunningCall, *, resolved: bool) -> RunningCall | None:
        """The earlier call that `call` repeats, if that one's requests were held."""
        for hold, retry in self._retries.items():
            key = call.resolved_key if resolved else call.written_key
            if hold.tab == call.tab_id and key in retry.keys and (retry.expected or not hold.state.is_final):
                return retry.call
        return None

    async def ask_about_late_requests(self, call: RunningCall) -> None:
        """Ask the user about requests that were held after their call returned."""
        for hold in [each for each in self._untold if not each.state.is_final and call.approval.caller.ask]:
            with suppress(OrvimaError):
                await self._await_outcome(hold, attrs.evolve(call.approval), "")

    async def run(self, call: RunningCall, handler: Callable[[], Awaitable[Reply]]) -> Reply:
        """Run a call's handler. If one of its requests is held, wait for the answer and finish the action."""
        return await self._finish(call, call, await self._unless_held(call, handler))

    async def resume(self, call: RunningCall, original: RunningCall) -> Reply:
        """Report on the held requests of `original` to a call that repeats it."""
        reply = await self._finish(call, original, None)
        return reply | {"approval": f"{reply['approval']} This call sent nothing more."}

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
        try:
            return await work()
        except OrvimaError as error:
            if error.code != "held" or len(self._holds_of(call)) == known:
                raise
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
        await self._await_outcome(hold, attrs.evolve(call.approval), advice)
        self._mark_told(hold)
        self._retries.pop(hold, None)
        del call.so_far["held_requests"]
        if hold.state is not State.SENT:
            denied = hold.state is State.DENIED
            advice = "Do not try it another way." if denied else "Look at the page before you repeat it."
            message = f"The page's request ({hold.line}) {hold.state.value}, whatever the page shows. {advice}"
            raise OrvimaError("denied" if denied else "held", message)

    async def _await_outcome(self, hold: Hold, flow: ApprovalFlow, advice: str) -> None:
        """Put the hold's question to the human of `flow`. Raises `held` if the question is still open afterwards."""
        await self._changed.until(lambda: hold.approval.pending or hold.state.is_final)
        if (approval := hold.approval.pending) and not hold.state.is_final:
            try:
                await flow.wait(approval, advice)
            except OrvimaError:
                if any(each.id == approval.id for each in flow.gate.waiting()):
                    raise
        await self._changed.until(lambda: hold.state.is_final)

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


def _cause(call: RunningCall) -> Cause:
    verdict = call.approval.verdict
    if not verdict:
        return Cause(known_harmless=True)
    return Cause(verdict.known_harmless, verdict.tier if call.approval.granted else Tier.SAFE)


def _covers_requests(call: RunningCall, *, late: bool) -> bool:
    """Whether the approval of a call covers its requests. An `outward` one covers only those that leave at once."""
    tier = call.approval.approved_tier
    return tier is Tier.DESTRUCTIVE or (tier is not None and not late)


def _unapproved(calls: Sequence[PausableCall], latest: RunningCall) -> RunningCall | None:
    """An earlier call that no human approved. Its requests must not pass under the approval of the latest call."""
    earlier = (each for each in reversed(calls) if isinstance(each, RunningCall) and each is not latest)
    return next((each for each in earlier if each.gated and not _covers_requests(each, late=True)), None)


def _kind(action: ProposedAction) -> Hashable:
    return action.site, action.judge().reason
