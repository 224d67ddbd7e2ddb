"""Tool calls that outlive the requests which wait for them.

A request ends before its call for two reasons. The call may take longer than a client waits. And from revision
2026-07-28, a question for the human ends the request, and the client sends another with the answer. Either way the
call goes on in a task of its own, and the next request picks it up, so nothing is done twice.
"""

import logging
import math
import secrets
from collections.abc import Iterator
from contextlib import contextmanager

import attrs
import mcp_types as types
import trio

from orvima.actors import Signal
from orvima.errors import OrvimaError, Reply
from orvima.gate.ledger import Answer, Question
from orvima.mcp.elicitation import answer_in, form_for
from orvima.session.caller import Asker
from orvima.session.dispatcher import Dispatcher
from orvima.tools.call import Progress
from orvima.tools.render import finished

log = logging.getLogger(__name__)
# Work that nobody has picked up for this long is cancelled, since the agent that wanted it has stopped.
UNATTENDED_SECONDS = 300.0
_MOST_KEPT = 100
_FORM_KEY = "approval"
_LAPSED = OrvimaError("not_found", "That question has lapsed or was answered before. Nothing more was done.")
_FAULT = OrvimaError("internal", "The call hit a fault in Orvima; hub.log has the details.")


@attrs.frozen(eq=False)
class ToolRequest:
    """A client's `tools/call`."""

    params: types.CallToolRequestParams
    progress: Progress
    # Asks the human while the request waits.
    ask: Asker | None = None
    # A question for the human ends the request instead.
    suspends: bool = False


@attrs.frozen
class _Form:
    """A question that ended a request. The client's next request names it by `state`."""

    question: Question
    sent_at: float = attrs.Factory(trio.current_time)
    state: str = attrs.Factory(lambda: secrets.token_urlsafe(24))


@attrs.define(eq=False)
class _Call:
    params: types.CallToolRequestParams
    began: float = attrs.Factory(trio.current_time)
    scope: trio.CancelScope = attrs.Factory(trio.CancelScope)
    changed: Signal = attrs.Factory(Signal)
    # The requests that wait for it, and when the latest must be answered.
    requests: list[ToolRequest] = attrs.Factory(list)
    answer_by: float = 0.0
    # The same call picks it up: the client has been told so, or has done so before.
    promised: bool = False
    latest_progress: str | None = None
    question: Question | None = None
    form: _Form | None = None
    reply: Reply | None = None
    ended: float = math.inf
    end_told: bool = False
    _answer: Answer | None = None
    _asking: trio.Lock = attrs.Factory(trio.Lock)
    _relaying: trio.Lock = attrs.Factory(trio.Lock)

    async def progress(self, message: str) -> None:
        self.latest_progress = message
        if self.requests:
            await self.requests[-1].progress(message)

    async def ask(self, question: Question) -> Answer | None:
        """Leave the question for whichever request waits for this call, now or next."""
        async with self._asking:
            self.question = question
            self.changed.notify()
            try:
                await self.changed.until(lambda: self.question is None)
            finally:
                self.question = None
                self.changed.notify()
            return self._answer

    def settle(self, question: Question, answer: Answer | None) -> None:
        """An answer counts only for the question that it was given to."""
        if self.question is question:
            self.question, self._answer = None, answer
            self.changed.notify()

    async def relay_questions(self, ask: Asker) -> None:
        async def relay(question: Question) -> None:
            self.settle(question, await ask(question))

        async with self._relaying:
            while True:
                await self.changed.until(lambda: self.question)
                question = self.question
                assert question
                async with trio.open_nursery() as nursery:
                    nursery.start_soon(relay, question)
                    await self.changed.until(lambda: self.question is not question)  # noqa: B023
                    nursery.cancel_scope.cancel()

    @contextmanager
    def awaited_by(self, request: ToolRequest) -> Iterator[None]:
        """The call is cancelled with the last request that waits for it."""
        self.scope.deadline = math.inf
        self.requests.append(request)
        try:
            yield
        except BaseException:
            if self.requests == [request]:
                self.scope.cancel()
            raise
        finally:
            self.requests.remove(request)


@attrs.define
class OpenCalls:
    """One client's calls whose replies it has yet to get."""

    dispatcher: Dispatcher
    nursery: trio.Nursery
    # Only those that a request has left behind, oldest first.
    _left: list[_Call] = attrs.Factory(list)

    async def answer(self, request: ToolRequest) -> Reply | types.InputRequiredResult:
        came, params = trio.current_time(), request.params
        if params.request_state:
            call = self._answered(params)
            if not call:
                return _LAPSED.reply()
        else:
            call = self._picked_up(params) or self._start(request)
        # A client may time all the rounds of a question as one call.
        if not params.request_state or call.answer_by <= came:
            call.answer_by = came + self.dispatcher.settings.call_wait
        with call.awaited_by(request), trio.move_on_at(call.answer_by):
            async with trio.open_nursery() as nursery:
                if request.ask:
                    nursery.start_soon(call.relay_questions, request.ask)
                await call.changed.until(lambda: call.reply or (request.suspends and call.question))
                nursery.cancel_scope.cancel()
        self._left = [each for each in self._left if each is not call]
        if call.reply:
            return self._with_news(call, call.reply | _lateness(call, came))
        self._leave(call)
        if request.suspends and call.question:
            call.form = _Form(call.question)
            asked = types.ElicitRequest(params=form_for(call.question))
            return types.InputRequiredResult(input_requests={_FORM_KEY: asked}, request_state=call.form.state)
        call.promised = True
        if not call.requests:
            call.scope.deadline = trio.current_time() + UNATTENDED_SECONDS
        return self._with_news(call, self._under_way(call))

    def _start(self, request: ToolRequest) -> _Call:
        call = _Call(request.params)
        ask = call.ask if request.ask or request.suspends else None
        caller = attrs.evolve(self.dispatcher.caller, ask=ask, suspends=request.suspends)
        self.nursery.start_soon(_run, call, self.dispatcher.acting_for(caller))
        return call

    def _leave(self, call: _Call) -> None:
        self._left.append(call)
        for oldest in [each for each in self._left if each.reply][:-_MOST_KEPT]:
            self._left.remove(oldest)

    def _answered(self, params: types.CallToolRequestParams) -> _Call | None:
        """The call whose form this request answers. A form is good once, and for its own call."""
        for call in self._left:
            if (form := call.form) and form.state == params.request_state and self._same(call.params, params):
                call.form = None
                call.settle(form.question, answer_in((params.input_responses or {}).get(_FORM_KEY), form.sent_at))
                return call
        return None

    def _picked_up(self, params: types.CallToolRequestParams) -> _Call | None:
        # A client that lost a form's state and calls afresh means the same call too.
        left = (each for each in self._left if each.promised or each.form)
        if not (call := next((each for each in left if self._same(each.params, params)), None)):
            return None
        if call.reply and _only_held(call.reply) and not call.end_told:
            # The user may have approved it since, and the reply would only say to make this call.
            self._left.remove(call)
            return None
        call.form, call.promised = None, True
        if call.question and all(each.question is not call.question for each in self.dispatcher.gate.waiting()):
            call.settle(call.question, None)  # It was answered in the dashboard.
        return call

    def _same(self, one: types.CallToolRequestParams, other: types.CallToolRequestParams) -> bool:
        """A model seldom repeats itself to the letter, so it may add a default, quote a number or reword a reason."""
        if one.name != other.name:
            return False
        try:
            tool = self.dispatcher.tool(one.name)
            first, second = (tool.parse(each.arguments or {}).model_dump(exclude={"reason"}) for each in (one, other))
        except OrvimaError:
            return False
        return bool(first == second)

    def _under_way(self, call: _Call) -> Reply:
        dispatcher = self.dispatcher
        words = [f"{call.params.name} is still under way after {trio.current_time() - call.began:.0f} s."]
        if any(each.question.session == dispatcher.session.id for each in dispatcher.gate.waiting()):
            words.append("A question is waiting for your user: ask them to answer it in Orvima's dashboard.")
        words.append("Make the same call again, with the same arguments, to wait for it: nothing is done twice.")
        if "browse_control" in dispatcher.tools:
            words.append("browse_control can cancel it.")
        return finished(OrvimaError("under_way", " ".join(words), progress=call.latest_progress).reply())

    def _with_news(self, answered: _Call, reply: Reply) -> Reply:
        """Remind the agent of other calls that it has not picked up. One that has ended is named once."""
        news = []
        for call in self._left:
            if call.promised and call is not answered and not call.requests and not call.end_told:
                call.end_told = bool(call.reply)
                state = "has ended" if call.reply else "is still under way, and other calls on its tab wait behind it"
                news.append(f"{call.params.name} {state}. Make that call again for its reply.")
        return finished(reply | {"other_calls": " ".join(news)}) if news else reply


async def _run(call: _Call, dispatcher: Dispatcher) -> None:
    try:
        with call.scope:
            call.reply = await dispatcher.call(call.params.name, call.params.arguments, call.progress)
    except Exception:  # One call's fault must not end the client's session.
        log.exception("%s failed", call.params.name)
        call.reply = _FAULT.reply()
    call.reply, call.ended = call.reply or _stopped(call), trio.current_time()
    call.changed.notify()


def _only_held(reply: Reply) -> bool:
    """Whether the same call goes on from the hold. A batch or an extraction says how to go on instead."""
    return reply.get("code") == "held" and reply.keys().isdisjoint({"remaining", "cursor"})


def _stopped(call: _Call) -> Reply:
    unattended = call.scope.deadline < math.inf
    cause = f"nobody picked it up for {UNATTENDED_SECONDS:g} s" if unattended else "your client gave up on it"
    message = f"The call was cancelled, because {cause}. Part of it may have been done: check before you repeat it."
    return finished(OrvimaError("cancelled", message, outcome_unknown=True, progress=call.latest_progress).reply())


def _lateness(call: _Call, came: float) -> Reply:
    """An agent that has forgotten the call must not take its reply for news of a fresh one."""
    if not call.promised or call.ended > came:
        return {}
    ago = f"{came - call.ended:.0f} s ago"
    return {"picked_up": f"This is the reply of your earlier call, which ended {ago}. Nothing was done again."}
