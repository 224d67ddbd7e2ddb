"""An MCP server over one dispatcher."""

import itertools
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Any

import attrs
import mcp_types as types
import trio
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from orvima import __version__
from orvima.errors import Reply
from orvima.mcp.elicitation import Suspended, asking_within, can_elicit
from orvima.session.caller import Asker
from orvima.session.dispatcher import Dispatcher
from orvima.tools.call import Progress, no_progress
from orvima.tools.declaration import Effect, Tool
from orvima.tools.render import as_text

_HEARTBEAT_SECONDS = 1.0
_DEMO_NOTE = "\nDemo mode: there is no browser, only a simulated shop at https://acme.test/.\n"


def build_server(dispatcher: Dispatcher) -> Server[Any]:
    def note_client(context: ServerRequestContext[Any]) -> None:
        if client := context.session.client_params:
            dispatcher.session.name_client(client.client_info.title or client.client_info.name)

    async def list_tools(context: ServerRequestContext[Any], params: object) -> types.ListToolsResult:
        note_client(context)
        return types.ListToolsResult(tools=[_listed(each) for each in dispatcher.tools.values()])

    async def call_tool(
        context: ServerRequestContext[Suspended], params: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        async def run(ask: Asker | None, progress: Progress, suspends: bool = False) -> Reply:
            caller = attrs.evolve(dispatcher.caller, ask=ask, suspends=suspends)
            return await dispatcher.acting_for(caller).call(params.name, params.arguments, progress)

        note_client(context)
        async with _reporting(context, params.name) as progress:
            if can_elicit(context) and context.protocol_version in MODERN_PROTOCOL_VERSIONS:
                suspendable = partial(run, suspends=True)
                reply = await context.lifespan_context.call(params, dispatcher.gate, progress, suspendable)
            else:
                reply = await run(asking_within(context) if can_elicit(context) else None, progress)
        return _result(reply) if isinstance(reply, dict) else reply

    server: Server[Any] = Server(
        "orvima",
        version=__version__,
        instructions=Path(__file__).with_name("instructions.md").read_text(encoding="utf-8")
        + _DEMO_NOTE * dispatcher.settings.demo,
        lifespan=_lifespan,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    server.middleware.clear()  # The SDK's default is tracing, and Orvima reports to nobody.
    return server


@asynccontextmanager
async def _lifespan(server: Server[Any]) -> AsyncIterator[Suspended]:
    async with trio.open_nursery() as nursery:
        yield Suspended(nursery)
        nursery.cancel_scope.cancel()


@asynccontextmanager
async def _reporting(context: ServerRequestContext[Any], tool: str) -> AsyncIterator[Progress]:
    if not context.meta or context.meta.get("progress_token") is None:
        yield no_progress
        return
    ticks = itertools.count(1)

    async def progress(message: str) -> None:
        await context.session.report_progress(next(ticks), message=message)

    async def heartbeat() -> None:
        # Clients restart their time-out on progress, so a long wait is not taken for a hang.
        for seconds in itertools.count(1):
            await trio.sleep(_HEARTBEAT_SECONDS)
            await progress(f"{tool} has been running for {seconds} s")

    async with trio.open_nursery() as nursery:
        nursery.start_soon(heartbeat)
        yield progress
        nursery.cancel_scope.cancel()


def _listed(tool: Tool[Any]) -> types.Tool:
    hints = types.ToolAnnotations(
        read_only_hint=tool.effect is Effect.READS,
        destructive_hint=tool.effect is Effect.ACTS,
        open_world_hint=tool.effect is not Effect.STEERS,
    )
    return types.Tool(name=tool.name, description=tool.description, input_schema=tool.schema, annotations=hints)


def _result(reply: Reply) -> types.CallToolResult:
    image = reply.pop("image", None)
    content: list[types.ContentBlock] = [types.TextContent(text=as_text(reply))]
    if image:
        content.append(types.ImageContent(data=image["data"], mime_type=image["mime_type"]))
    return types.CallToolResult(content=content, structured_content=reply, is_error=not reply["ok"])
