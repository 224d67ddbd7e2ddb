"""Tools that run scripts, read a tab's console, pause or cancel the session, and ask the user for help."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field, PrivateAttr

from orvima.errors import OrvimaError, Reply
from orvima.gate.action import ProposedAction, Tier, always
from orvima.page.actions.evaluate import Evaluate, ReadOnlyEval
from orvima.page.reading.content import PrepareForPerson, ReadLog, ShowPage
from orvima.redact import shorten
from orvima.tools.browse.arguments import SeldomShowingArgs, Short
from orvima.tools.call import Call, Steering
from orvima.tools.declaration import Args, Effect, PageArgs, tool
from orvima.urls import origin_of

_AUDIT_LENGTH = 30
_UNPROVEN = "The script may change something, or read cookies, web storage or a password that this page holds."


class EvalArgs(PageArgs):
    expression: Annotated[str, Field(min_length=1, max_length=100_000)]
    reason: Short | None = None
    # The result of the gate's read-only eval, kept so that the script need not run again.
    _read_only_result: Reply | None = PrivateAttr(None)

    async def proposed_actions(self, call: Call) -> Sequence[ProposedAction]:
        assert call.tab
        site = origin_of(call.tab.url)
        self._read_only_result = await call.ask(ReadOnlyEval(self.expression, traps_secrets=True))
        if self._read_only_result is None:
            judge = always(Tier.DESTRUCTIVE, _UNPROVEN)
            return [ProposedAction(site=site, what="run a script", sends={"script": self.expression}, judge=judge)]
        return [ProposedAction(site=site, what="read with a script", judge=always(Tier.SAFE, "The script only reads."))]


@tool("browse_eval", Effect.ACTS, "Run JavaScript, as a last resort.")
async def evaluate(call: Call, args: EvalArgs) -> Reply:
    """Give a reason; it is audited. All but plain reading needs approval."""
    result = args._read_only_result or await call.ask(ReadOnlyEval(args.expression, traps_secrets=not call.approved))
    if result:
        if "thrown" in result:
            raise OrvimaError("script_error", f"The expression threw “{result['thrown']}”.")
        return result
    if not call.approved:
        raise OrvimaError("held", f"{_UNPROVEN} Nothing was done. Make the same call again, to ask your user.")
    return await call.ask(Evaluate(args.expression, call))


@tool("browse_eval_audit", Effect.READS, "List past evals.")
async def eval_audit(call: Call, args: Args) -> Reply:
    """Each has its reason."""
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


@tool("browse_console", Effect.READS, "Console messages.")
async def console(call: Call, args: LogArgs) -> Reply:
    """Pass a reply's `next` as `since`."""
    return await call.ask(ReadLog(network=False, since=args.since, limit=args.limit))


class ControlArgs(Args):
    action: Steering = "status"


@tool("browse_control", Effect.STEERS, "Steer this session.")
async def control(call: Call, args: ControlArgs) -> Reply:
    """It pauses or resumes the session's input, or cancels its running calls."""
    return call.dispatcher.steer(args.action)


class AskArgs(SeldomShowingArgs, PageArgs):
    message: Short


@tool("browse_ask_human", Effect.READS, "Wait for your user to do a login, 2FA or CAPTCHA.")
async def ask_human(call: Call, args: AskArgs) -> Reply:
    """The reply has the page as it then is."""
    assert call.tab
    await call.dispatcher.tabs.switch_tab(call.tab.id)
    await call.ask(PrepareForPerson())
    judge = always(Tier.SAFE, "It asks for help.")
    action = ProposedAction(site=origin_of(call.tab.url), what=args.message, judge=judge)
    await call.dispatcher.ask_for_help(ask_human.name, action, call.tab.id)
    seen = await call.ask(ShowPage(call.showing))
    return {"note": "Your user says that it is done. Check the page."} | seen


TOOLS = (evaluate, eval_audit, console, control, ask_human)
