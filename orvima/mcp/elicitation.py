"""The form that asks the human through an MCP client, and which of the client's results count as their answer."""

from contextlib import suppress
from typing import Any

import mcp_types as types
import pydantic
import trio
from mcp.server.context import ServerRequestContext
from mcp.shared.exceptions import MCPError

from orvima.gate.ledger import Answer, Question
from orvima.gate.wording import question_summary, question_text
from orvima.session.caller import Asker

_FORM = types.ClientCapabilities(elicitation=types.ElicitationCapability(form=types.FormElicitationCapability()))
# Nobody reads a question and says no in less time. Clients that show no form answer within a fraction of it.
READING_SECONDS = 1.0


def can_elicit(context: ServerRequestContext[Any]) -> bool:
    return context.session.check_client_capability(_FORM)


def form_for(question: Question) -> types.ElicitRequestFormParams:
    # Some clients accept a form with no fields without showing it. With no default, Codex puts its cursor on yes.
    title = "I have done it" if question.asks_for_help else "Allow it"
    fields = {"approve": {"type": "boolean", "title": title, "default": False}}
    if summary := question_summary(question):  # Claude Code cuts the message after three lines, and shows this.
        fields["approve"]["description"] = summary
    if question.rememberable:
        fields["remember"] = {"type": "boolean", "title": "Allow the same again in this session", "default": False}
    schema = {"type": "object", "properties": fields, "required": ["approve"]}
    return types.ElicitRequestFormParams(message=question_text(question), requested_schema=schema)


def answer_in(result: object, asked_at: float) -> Answer | None:
    """The user's answer, or None, which leaves the question in the approvals queue."""
    if not isinstance(result, types.ElicitResult) or result.action == "cancel":
        return None
    # A client that shows no form declines at once, or accepts at once with nothing in it or with its defaults.
    content = result.content or {}
    approve = False if result.action == "decline" else content.get("approve")
    if approve is True:
        return Answer(True, content.get("remember") is True)
    return Answer(False) if approve is False and trio.current_time() - asked_at >= READING_SECONDS else None


def asking_within(context: ServerRequestContext[Any]) -> Asker:
    """Up to revision 2025-11-25, the server sends a request of its own while the client's request waits."""

    async def ask(question: Question) -> Answer | None:
        form, asked_at = form_for(question), trio.current_time()
        with suppress(MCPError, pydantic.ValidationError):  # The approvals queue still has it.
            result = await context.session.elicit_form(form.message, form.requested_schema, context.request_id)
            return answer_in(result, asked_at)
        return None

    return ask
