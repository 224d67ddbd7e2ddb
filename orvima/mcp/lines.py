"""Serves MCP over a connection that carries one JSON-RPC message a line, as stdio does."""

from collections.abc import AsyncIterator
from typing import Any, Protocol, cast

from mcp.server.stdio import stdio_server

from orvima.mcp.server import build_server
from orvima.session.dispatcher import Dispatcher


class TextLines(Protocol):
    """As much of an asynchronous text file as the SDK's stdio transport uses."""

    def __aiter__(self) -> AsyncIterator[str]: ...

    async def write(self, text: str) -> None: ...

    async def flush(self) -> None: ...


async def serve_lines(lines: TextLines, dispatcher: Dispatcher) -> None:
    server = build_server(dispatcher)
    async with stdio_server(cast(Any, lines), cast(Any, lines)) as (read, write):
        await server.run(read, write, server.create_initialization_options())
