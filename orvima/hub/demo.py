"""Serves `orvima demo`: the tour, or the Acme site for a person to look at."""

from contextlib import AsyncExitStack, suppress
from typing import Any

import attrs
import trio

from orvima.agent.tour import Tour
from orvima.demo import ORIGIN
from orvima.demo.simulator.pool import Simulator
from orvima.demo.site.server import serving
from orvima.errors import OrvimaError, expected
from orvima.hub.connection import ControllerConnection, Terminal, open_terminal
from orvima.hub.runtime import Runtime
from orvima.session.caller import Caller
from orvima.session.dispatcher import Dispatcher
from orvima.settings import Settings

_PACE_SECONDS = 1.2
_LABEL = "orvima demo"


async def serve_demo(
    runtime: Runtime, connection: ControllerConnection, settings: Settings, hello: dict[str, Any]
) -> None:
    async with open_terminal(connection, hello) as terminal:
        try:
            if hello["site"]:
                async with serving(runtime.simulator.site()) as origin:
                    await terminal.send({"site": origin})
                    await trio.sleep_forever()
            await _tour(runtime, terminal, settings, hello["watched"])
        except Exception as error:
            if not (failure := expected(error)):
                raise
            await terminal.send(failure.reply())
        else:
            await terminal.send({"ok": True})


async def _tour(runtime: Runtime, terminal: Terminal, settings: Settings, watched: bool) -> None:
    # The gate is what the tour is there to show.
    settings = settings._replace(sentinel=True, toolsets=("browse",), allowed_sites=())
    tour = Tour(terminal.send)
    async with AsyncExitStack() as stack:
        dispatcher = None if settings.demo else await _in_browser(stack, runtime, settings, terminal)
        await terminal.send({"simulated": dispatcher is None})
        if dispatcher:
            origin = await stack.enter_async_context(serving(tour.site))
            tour.pace = _PACE_SECONDS if watched else 0
            await trio.sleep(2 * tour.pace)  # The dashboard is opening.
        else:
            simulator, origin = runtime.supervisor.start(Simulator(settings.home, tour.site)), ORIGIN
            stack.push_async_callback(runtime.supervisor.stop, simulator)
            simulated = attrs.evolve(runtime, simulator=simulator).session(settings._replace(demo=True), _LABEL)
            dispatcher = await stack.enter_async_context(simulated)
        if not (tour.pace or terminal.asker):  # Nobody is there to answer.
            dispatcher = attrs.evolve(dispatcher, settings=dispatcher.settings._replace(approval_wait=0))
        await tour.run(dispatcher.acting_for(Caller(ask=terminal.asker)), origin)


async def _in_browser(
    stack: AsyncExitStack, runtime: Runtime, settings: Settings, terminal: Terminal
) -> Dispatcher | None:
    dispatcher = await stack.enter_async_context(runtime.session(settings, _LABEL))
    opened = await dispatcher.call("browse_open_tab")
    if not opened["ok"]:
        await terminal.send({"say": opened["error"]})
        return None

    async def close() -> None:
        """Close the tour's tab, since the site stops with the tour."""
        with trio.move_on_after(5, shield=True), suppress(OrvimaError):
            await dispatcher.session.close_tab(opened["tab"])

    stack.push_async_callback(close)
    return dispatcher
