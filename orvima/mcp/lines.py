"""Serves MCP over a connection that carries one JSON-RPC message a line, as stdio does."""

import json
from codecs import BOM_UTF8
from typing import Any, Protocol, Self, cast

import attrs
from mcp.server.stdio import stdio_server

from orvima.mcp.server import build_server
from orvima.mcp.vetting import refusal_of
from orvima.session.dispatcher import Dispatcher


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
        """`write` keeps nothing back."""


async def serve_lines(lines: Lines, dispatcher: Dispatcher) -> None:
    server, file = build_server(dispatcher), cast(Any, _TextFile(lines))
    async with stdio_server(file, file) as (read, write):
        await server.run(read, write, server.create_initialization_options())
