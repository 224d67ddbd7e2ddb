"""Serves an MCP client that has joined through `orvima mcp`."""

import trio

from orvima.actors import import_in_thread
from orvima.hub.connection import ControllerConnection
from orvima.hub.protocol import decode
from orvima.session.dispatcher import Dispatcher


async def serve_client(connection: ControllerConnection, dispatcher: Dispatcher) -> None:
    """The SDK takes as long to load as a browser to start, so a call that is already waiting has both done at once."""
    early: list[bytes] = []

    async def look_ahead() -> None:
        while (line := await connection.line()) is not None:
            early.append(line)
            match decode(line):
                case {"method": "tools/call", "params": {"name": str(name), "arguments": args}}:
                    serving.start_soon(dispatcher.open_tab_for, name, args)
                    return

    async with trio.open_nursery() as serving:
        async with trio.open_nursery() as loading:
            loading.start_soon(look_ahead)
            await import_in_thread("orvima.mcp.server")
            loading.cancel_scope.cancel()
        from orvima.mcp.server import serve_lines

        connection.put_back(early)
        await serve_lines(connection, dispatcher)
        serving.cancel_scope.cancel()
