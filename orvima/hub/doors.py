"""The web app and MCP over HTTP, as actors: each loads at its first request, and a fault in one restarts it alone."""

import importlib
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

import attrs
import trio

from orvima.actors import Actor, Supervisor
from orvima.web.host import Host

Handler = Callable[..., Awaitable[None]]


@attrs.frozen
class _Enter:
    async def handle(self, handler: Handler) -> Handler:
        return handler


class _Door(Actor[Handler]):
    def __init__(self, name: str, host: Host, supervisor: Supervisor) -> None:
        super().__init__(name)
        self._host = host
        self._supervisor = supervisor
        self._started = False

    def start(self) -> None:
        if not self._started:
            self._started = True
            self._supervisor.start(self)

    async def serve(self, *request: Any) -> None:
        """In the caller's task, so that requests go on side by side."""
        self.start()
        await (await self.ask(_Enter()))(*request)


class WebDoor(_Door):
    """Serves a connection."""

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Handler]:
        await trio.to_thread.run_sync(importlib.import_module, "orvima.web.server")  # The sessions go on meanwhile.
        from orvima.web.server import open_web

        mcp = _McpDoor("MCP server", self._host, self._supervisor)
        try:
            async with open_web(self._host, mcp.serve) as serve:
                yield serve
        finally:
            with trio.CancelScope(shield=True):
                await self._supervisor.stop(mcp)


class _McpDoor(_Door):
    """Serves an ASGI request."""

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Handler]:
        await trio.to_thread.run_sync(importlib.import_module, "orvima.mcp.http")
        from orvima.mcp.http import McpOverHttp

        async with trio.open_nursery() as nursery:
            yield McpOverHttp(partial(self._host.session, "agent", "MCP over HTTP"), nursery)
