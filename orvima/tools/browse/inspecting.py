"""Tools that look behind a page, and the one that steers the session."""

from typing import Annotated

from pydantic import Field

from orvima.errors import Reply
from orvima.page.evaluate import Evaluate
from orvima.page.masking import shorten
from orvima.page.reading import ReadLog
from orvima.tools.browse.arguments import Short
from orvima.tools.call import Call, Steering
from orvima.tools.declaration import Args, Effect, PageArgs, tool

_AUDIT_LENGTH = 30


class EvalArgs(PageArgs):
    expression: Annotated[str, Field(min_length=1, max_length=100_000)]
    reason: Short | None = None


@tool(
    "browse_eval",
    Effect.ACTS,
    "Evaluate JavaScript in the page, as a last resort. Give a reason; it is audited.",
)
async def evaluate(call: Call, args: EvalArgs) -> Reply:
    return await call.ask(Evaluate(args.expression, call.turn))


@tool("browse_eval_audit", Effect.READS, "List this session's browse_eval calls and their reasons.")
async def eval_audit(call: Call, args: Args) -> Reply:
    steps = await call.dispatcher.history(evaluate.name, _AUDIT_LENGTH + 1)
    entries = [
        {
            "expression": shorten(step.args.get("expression", ""), 200),
            "reason": shorten(step.args.get("reason", ""), 200),
            **{key: value for key, value in (step.outcome or {}).items() if key in ("mutating", "code")},
        }
        for step in steps[-_AUDIT_LENGTH:]
    ]
    more = "Earlier calls are in the journal." if len(steps) > _AUDIT_LENGTH else ""
    return {"count": len(entries), "entries": entries, "more": more}


class LogArgs(PageArgs):
    since: Annotated[int, Field(ge=0)] | None = None
    limit: Annotated[int, Field(ge=1, le=500)] = 50


@tool("browse_console", Effect.READS, "The tab's latest console messages. Pass a reply's next as since.")
async def console(call: Call, args: LogArgs) -> Reply:
    return await call.ask(ReadLog(network=False, since=args.since, limit=args.limit))


@tool(
    "browse_network",
    Effect.READS,
    "The tab's latest requests and their statuses. Pass a reply's next as since.",
)
async def network(call: Call, args: LogArgs) -> Reply:
    return await call.ask(ReadLog(network=True, since=args.since, limit=args.limit))


class ControlArgs(Args):
    action: Steering = "status"


@tool("browse_control", Effect.STEERS, "Pause or resume this session's input, or cancel its running calls.")
async def control(call: Call, args: ControlArgs) -> Reply:
    return call.dispatcher.steer(args.action)


TOOLS = (evaluate, eval_audit, console, network, control)
