"""Asking the human through an MCP client, in both forms that the protocol has."""

import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

import attrs
import mcp_types as types
import pydantic
import trio
from mcp.server.context import ServerRequestContext
from mcp.shared.exceptions import MCPError

from orvima.actors import Signal
from orvima.errors import OrvimaError, Reply
from orvima.gate.actor import Gate
from orvima.gate.ledger import Answer, Question
from orvima.gate.wording import question_text
from orvima.session.caller import Asker
from orvima.tools.call import Progress

_KEY = "approval"
_FORM = types.ClientCapabilities(elicitation=types.ElicitationCapability(form=types.FormElicitationCapability()))
# How long the reply of a call that ended while its client was away is kept for it.
_KEPT_SECONDS = 3600
_LAPSED = OrvimaError("not_found", "That question has lapsed or was answered before. Nothing more was done.")


def can_elicit(context: ServerRequestContext[Any]) -> bool:
    return context.session.check_client_capability(_FORM)


def _form(question: Question) -> types.ElicitRequestFormParams:
    # Some clients accept a form with no fields without showing it.
    title = "I have done it" if question.asks_for_help else "Allow it"
    fields = {"approve": {"type": "boolean", "title": title, "default": True}}
    if question.rememberable:
        fields["remember"] = {"type": "boolean", "title": "Allow the same again in this session", "default": False}
    schema = {"type": "object", "properties": fields, "required": ["approve"]}
    return types.ElicitRequestFormParams(message=question_text(question), requested_schema=schema)


def _answer(result: object) -> Answer | None:
    """The user's answer, or None, which leaves the question in the approvals queue."""
    if not isinstance(result, types.ElicitResult) or result.action == "cancel":
        return None
    if result.action == "decline":
        return Answer(False)
    # A client that auto-accepts sends the form back empty, which is not an answer from the user.
    content = result.content or {}
    approve = content.get("approve")
    return Answer(approve, content.get("remember") is True) if isinstance(approve, bool) else None


def asking_within(context: ServerRequestContext[Any]) -> Asker:
    """Up to revision 2025-11-25, the server sends a request of its own while the call waits."""

    async def ask(question: Question) -> Answer | None:
        form = _form(question)
        with suppress(MCPError, pydantic.ValidationError):  # The approvals queue still has it.
            return _answer(await context.session.elicit_form(form.message, form.requested_schema, context.request_id))
        return None

    return ask


@attrs.define(eq=False)
class _Running:
    """A call, and the latest request of the client's that is waiting for it."""

    call: tuple[str, object]
    report: Progress
    scope: trio.CancelScope = attrs.Factory(trio.CancelScope)
    changed: Signal = attrs.Factory(Signal)
    asking: trio.Lock = attrs.Factory(trio.Lock)
    question: Question | None = None
    # The question that the client was last given, which is the only one that it can answer.
    shown: Question | None = None
    answer: Answer | None = None
    reply: Reply | None = None

    async def ask(self, question: Question) -> Answer | None:
        async with self.asking:
            self.question = question
            self.changed.notify()
            try:
                await self.changed.until(lambda: self.question is None)
            finally:
                self.question = None
            return self.answer

    async def progress(self, message: str) -> None:
        if not self.question:
            await self.report(message)


@attrs.define
class SuspendedCalls:
    """From revision 2026-07-28, a question ends the request, and the client calls again with the answer.

    The call itself stays suspended here meanwhile, so nothing that it has done is done again.
    """

    nursery: trio.Nursery
    _by_state: dict[str, _Running] = attrs.Factory(dict)

    async def call(
        self,
        params: types.CallToolRequestParams,
        gate: Gate,
        progress: Progress,
        run: Callable[[Asker, Progress], Awaitable[Reply]],
    ) -> Reply | types.InputRequiredResult:
        call = (params.name, params.arguments or {})
        # A client that lost the state and calls afresh means the same call too.
        waiting = (state for state, each in self._by_state.items() if each.call == call and each.question)
        state = params.request_state or next(waiting, None)
        if state is None:
            running = _Running(call, progress)
            self.nursery.start_soon(self._run, running, run)
        elif state in self._by_state and self._by_state[state].call == call:
            running = self._by_state.pop(state)
            running.report = progress
            settled = all(each.question is not running.shown for each in gate.waiting())
            if running.question is running.shown and (params.request_state or settled):
                running.answer = _answer((params.input_responses or {}).get(_KEY)) if params.request_state else None
                running.question = None
                running.changed.notify()
        else:
            return _LAPSED.reply()
        return await self._next(running)

    async def _next(self, running: _Running) -> Reply | types.InputRequiredResult:
        try:
            await running.changed.until(lambda: running.reply or running.question)
        finally:
            if running.reply or not running.question:
                running.scope.cancel()
        if running.reply:
            return running.reply
        assert running.question
        state = secrets.token_urlsafe(24)
        self._by_state[state], running.shown = running, running.question
        request = types.ElicitRequest(params=_form(running.question))
        return types.InputRequiredResult(input_requests={_KEY: request}, request_state=state)

    async def _run(self, running: _Running, run: Callable[[Asker, Progress], Awaitable[Reply]]) -> None:
        with running.scope:
            running.reply = await run(running.ask, running.progress)
            running.changed.notify()
            await trio.sleep(_KEPT_SECONDS)
        self._by_state = {state: each for state, each in self._by_state.items() if each is not running}
