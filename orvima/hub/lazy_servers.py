"""The web app and MCP over HTTP, as actors: each loads at its first request, and a fault in one restarts it alone."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from functools import partial
from typing import Any

import attrs
import trio

from orvima.actors import Actor, Supervisor, import_in_thread
from orvima.web.host import Host

Handler = Callable[..., Awaitable[None]]
Opener = Callable[[], AbstractAsyncContextManager[Handler]]


@attrs.frozen
class _Enter:
    async def handle(self, handler: Handler) -> Handler:
        return handler


class _Server(Actor[Handler]):
    def __init__(self, name: str, opener: Opener) -> None:
        super().__init__(name)
        self._opener = opener

    def open(self) -> AbstractAsyncContextManager[Handler]:
        return self._opener()


@attrs.define
class LazyServer:
    name: str
    opener: Opener
    supervisor: Supervisor
    _server: _Server | None = None

    def start(self) -> _Server:
        """Also after the supervisor has given it up: a hub can last for days, and approvals need the dashboard."""
        if not (self._server and self.supervisor.running(self._server)):
            self._server = self.supervisor.start(_Server(self.name, self.opener))
        return self._server

    async def serve(self, *request: Any) -> None:
        """In the caller's task, so that requests go on side by side."""
        await (await self.start().ask(_Enter()))(*request)


def lazy_web_server(host: Host, supervisor: Supervisor) -> LazyServer:
    """Serves a connection."""
    mcp = LazyServer("MCP server", partial(_open_mcp, host), supervisor)
    return LazyServer("web app", partial(_open_web, host, mcp), supervisor)


@asynccontextmanager
async def _open_web(host: Host, mcp: LazyServer) -> AsyncIterator[Handler]:
    await import_in_thread("orvima.web.server")  # The sessions go on meanwhile.
    from orvima.web.server import open_web

    async with open_web(host, mcp.serve) as serve:
        yield serve


@asynccontextmanager
async def _open_mcp(host: Host) -> AsyncIterator[Handler]:
    await import_in_thread("orvima.mcp.http")
    from orvima.mcp.http import McpOverHttp

    async with trio.open_nursery() as nursery:
        yield McpOverHttp(partial(host.session, "agent", "MCP over HTTP"), nursery)
