"""An MCP server over one dispatcher, and its transport of one JSON-RPC message a line."""

import itertools
import json
from codecs import BOM_UTF8
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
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
from orvima.mcp.calls import OpenCalls, ToolRequest
from orvima.mcp.elicitation import asking_within, can_elicit
from orvima.mcp.listing import SERVER_NAME, instructions, listed
from orvima.session.dispatcher import Dispatcher
from orvima.tools.call import Progress, no_progress
from orvima.tools.decoding import decoded
from orvima.tools.render import as_text

_HEARTBEAT_SECONDS = 1.0
# With `isError`, these give their model the whole result as escaped JSON, and a page's words lose their marking.
_GARBLE_ERRORS = ("gemini-cli-mcp-client",)


def build_server(dispatcher: Dispatcher) -> Server[Any]:
    def note_client(context: ServerRequestContext[Any]) -> None:
        if client := context.session.client_params:
            dispatcher.session.name_client(client.client_info.title or client.client_info.name)

    async def list_tools(context: ServerRequestContext[Any], params: object) -> types.ListToolsResult:
        note_client(context)
        return types.ListToolsResult.model_validate({"tools": listed(dispatcher.tools.values())})

    async def call_tool(
        context: ServerRequestContext[OpenCalls], params: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        note_client(context)
        async with _reporting(context, params.name) as progress:
            if not can_elicit(context):
                request = ToolRequest(params, progress)
            elif context.protocol_version in MODERN_PROTOCOL_VERSIONS:
                request = ToolRequest(params, progress, suspends=True)
            else:
                request = ToolRequest(params, progress, ask=asking_within(context))
            reply = await context.lifespan_context.answer(request)
        return _result(reply, context) if isinstance(reply, dict) else reply

    @asynccontextmanager
    async def lifespan(server: Server[Any]) -> AsyncIterator[OpenCalls]:
        async with trio.open_nursery() as nursery:
            yield OpenCalls(dispatcher, nursery)
            nursery.cancel_scope.cancel()

    server: Server[Any] = Server(
        SERVER_NAME,
        version=__version__,
        instructions=instructions(dispatcher.settings),
        lifespan=lifespan,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    server.middleware.clear()  # The SDK's default is tracing, and Orvima reports to nobody.
    return server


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


def _result(reply: Reply, context: ServerRequestContext[Any]) -> types.CallToolResult:
    image = reply.pop("image", None)
    content: list[types.ContentBlock] = [types.TextContent(text=as_text(reply))]
    if image:
        content.append(types.ImageContent(data=image["data"], mime_type=image["mime_type"]))
    client = context.session.client_params
    flagged = not reply["ok"] and not (client and client.client_info.name in _GARBLE_ERRORS)
    return types.CallToolResult(content=content, _meta={REPLY_KEY: reply}, is_error=flagged)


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
