"""Serves `orvima run`, `orvima research` and `orvima recipe run`, each in a session of its own.

hub → {"doing"}, {"step"} and {"notice"} as it goes, then {"outcome"}, or {"refused"} with an error reply
"""

from typing import Any

import trio

from orvima.agent.goals import NamedRecipe, pursue
from orvima.agent.run import Outcome, Progress
from orvima.errors import OrvimaError
from orvima.gate.ledger import Approval
from orvima.hub.connection import ControllerConnection, open_terminal
from orvima.hub.runtime import Runtime
from orvima.session.caller import Caller
from orvima.session.dispatcher import Dispatcher
from orvima.settings import Settings


async def serve_run(
    runtime: Runtime, connection: ControllerConnection, settings: Settings, hello: dict[str, Any]
) -> None:
    async with open_terminal(connection, hello) as terminal:
        async with runtime.session(settings, f"orvima {hello['command']}") as dispatcher:
            dispatcher = dispatcher.acting_for(Caller(ask=terminal.asker, patient=terminal.asker is not None))
            async with trio.open_nursery() as nursery:
                if not terminal.asker:
                    nursery.start_soon(_report_holds, dispatcher, terminal.send)
                try:
                    last = {"outcome": (await _work(dispatcher, hello, terminal.send)).facts()}
                except OrvimaError as error:
                    last = {"refused": error.reply()}
                nursery.cancel_scope.cancel()
        await terminal.send(last)


async def _report_holds(dispatcher: Dispatcher, progress: Progress) -> None:
    """Announce each held action. With no terminal to ask on, the wait would otherwise look like a hang."""
    gate, told = dispatcher.gate, set[str]()

    def untold() -> list[Approval]:
        return [
            each for each in gate.waiting() if each.question.session == dispatcher.session.id and each.id not in told
        ]

    wait = (
        f"There is no terminal to ask on, so it waits {dispatcher.settings.approval_wait:g} s for `orvima dashboard`."
    )
    while True:
        await gate.changed.until(untold)
        for request in untold():
            told.add(request.id)
            await progress({"notice": f"Held: {request.question.action.what}. {wait}"})


async def _work(dispatcher: Dispatcher, hello: dict[str, Any], progress: Progress) -> Outcome:
    goal = hello["goal"]
    if hello["command"] == "research":
        from orvima.agent.research import ResearchRequest, research

        return await research(dispatcher, ResearchRequest(goal, **hello["brief"]), progress)
    if hello["command"] == "recipe":  # Running a recipe by name pre-approves nothing.
        return await pursue(
            dispatcher, goal, trusted=False, progress=progress, brain=NamedRecipe(goal, hello["values"])
        )
    return await pursue(dispatcher, goal, trusted=hello["typed"] is True, progress=progress)
