"""The model's check in `orvima doctor`: the planner's own request, a tool call, and that call's result sent back."""

import attrs
import trio

from orvima.agent.browsing import INSTRUCTIONS
from orvima.agent.model.client import Model, open_model
from orvima.agent.model.prompt import ModelReply, Prompt
from orvima.agent.planner import FINISH, NOTE
from orvima.agent.toolbox import shown_tools
from orvima.errors import OrvimaError
from orvima.redact import shorten
from orvima.settings import Settings
from orvima.tools.catalog import tools_of

_GOAL = 'Call finish with the answer "ready".'
_SECONDS = 120
_CRAMPED = 8192


async def check_model(settings: Settings) -> str:
    """What was found. No call that the model makes is run."""
    with trio.move_on_after(_SECONDS):
        async with open_model(settings) as model:
            await _round_trip(model, settings)
            return f"{settings.llm_model} made a tool call through {model.api.value}; {_context(model)}"
    raise OrvimaError("timeout", f"{settings.llm_model} did not answer in {_SECONDS} s. Check ORVIMA_LLM_BASE.")


async def _round_trip(model: Model, settings: Settings) -> None:
    tools = tools_of(["browse", *settings.toolsets])
    tools[NOTE.name], tools[FINISH.name] = NOTE, FINISH
    said: ModelReply | None = None

    async def compose(_: bool) -> Prompt:
        results = ["ok"] * len(said.calls) if said else []
        return Prompt(INSTRUCTIONS, _GOAL, shown_tools(tools, (), model.window), said, results)

    said = await model.ask(compose)
    if not any(call.args is not None for call in said.calls):
        raise OrvimaError(
            "unavailable",
            f"{settings.llm_model} made no tool call ({shorten(said.problem or said.text, 200)!r}). Set "
            "ORVIMA_LLM_MODEL to a model that can call tools, and turn them on in its server.",
        )
    said = attrs.evolve(said, reasoning={name: shorten(each, 400) for name, each in said.reasoning.items()})
    await model.ask(compose)


def _context(model: Model) -> str:
    window = model.window
    if not window.size:
        return "the server does not tell its context, so set ORVIMA_LLM_CONTEXT"
    advice = f", which shows little of a page. {window.how_to_enlarge}" if window.size < _CRAMPED else ""
    return f"its context is {window.size} tokens, as {window.source}{advice}"
