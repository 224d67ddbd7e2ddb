"""An MCP server over one dispatcher, and its transport of one JSON-RPC message a line."""

import itertools
import json
from codecs import BOM_UTF8
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Any, Protocol, Self, cast

import attrs
import mcp_types as types
import trio
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from orvima import __version__
from orvima.errors import OrvimaError, Reply
from orvima.jsonrpc import INVALID_REQUEST, PARSE_ERROR, REPLY_KEY, Message, failure, request_in
from orvima.mcp.elicitation import SuspendedCalls, asking_within, can_elicit
from orvima.session.caller import Asker
from orvima.session.dispatcher import Dispatcher
from orvima.tools.call import Progress, no_progress
from orvima.tools.declaration import Effect, Tool
from orvima.tools.decoding import decoded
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
        context: ServerRequestContext[SuspendedCalls], params: types.CallToolRequestParams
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
async def _lifespan(server: Server[Any]) -> AsyncIterator[SuspendedCalls]:
    async with trio.open_nursery() as nursery:
        yield SuspendedCalls(nursery)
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
    return types.CallToolResult(content=content, _meta={REPLY_KEY: reply}, is_error=not reply["ok"])


def refusal_of(data: bytes) -> Message | None:
    """The error response to a message that the SDK would drop without saying why, or None if the message is valid."""
    try:
        message = decoded(data, "The message")
    except OrvimaError as error:
        return failure(request_in(data, data), error, PARSE_ERROR)
    match message:
        case {"id": int() | str(), "method": "tools/call", "params": {"arguments": str() | list() | int() | float()}}:
            reason = "A tool's arguments must be a JSON object, of names and values."
        case dict():
            return None
        case _:
            message, reason = {}, "A message must be one JSON object. Send those of a batch one by one."
    return failure(message, OrvimaError("bad_argument", reason), INVALID_REQUEST)


class Lines(Protocol):
    async def line(self) -> bytes | None: ...

    async def write(self, data: bytes) -> None: ...


@attrs.frozen
class _TextFile:
    """As much of an asynchronous text file as the SDK's stdio transport uses."""

    lines: Lines

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> str:
        while (line := await self.lines.line()) is not None:
            line = line.removeprefix(BOM_UTF8)
            if not (refusal := refusal_of(line)):
                return line.decode()
            await self.write(json.dumps(refusal) + "\n")
        raise StopAsyncIteration

    async def write(self, text: str) -> None:
        await self.lines.write(text.encode())

    async def flush(self) -> None:
        """`write` does not buffer."""


async def serve_lines(lines: Lines, dispatcher: Dispatcher) -> None:
    server, file = build_server(dispatcher), cast(Any, _TextFile(lines))
    async with stdio_server(file, file) as (read, write):
        await server.run(read, write, server.create_initialization_options())
