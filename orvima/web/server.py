"""Serves the web app with Hypercorn, on connections that the hub has accepted."""

import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any, cast

import trio
from hypercorn.app_wrappers import ASGIWrapper
from hypercorn.config import Config
from hypercorn.trio.tcp_server import TCPServer
from hypercorn.trio.worker_context import WorkerContext

from orvima.web.app import build_app
from orvima.web.context import AppState
from orvima.web.guard import Asgi, Guard
from orvima.web.host import Host


@asynccontextmanager
async def open_web(host: Host, mcp: Asgi) -> AsyncIterator[Callable[[trio.SocketStream], Awaitable[None]]]:
    """Provides the function that serves one connection."""
    config = Config()
    config.errorlog = logging.getLogger(__name__)
    config.include_server_header = False
    config.keep_alive_timeout = 75
    context, ended = WorkerContext(None), trio.Event()
    async with trio.open_nursery() as nursery:
        app_state = AppState(host, nursery)
        nursery.start_soon(app_state.overview.run)
        app = ASGIWrapper(cast(Any, Guard(host.tokens, build_app(app_state), mcp)))

        async def serve(stream: trio.SocketStream) -> None:
            async with trio.open_nursery() as connection:
                connection.start_soon(_close_at, ended, stream)
                await TCPServer(app, config, context, {}, cast(Any, stream)).run()
                connection.cancel_scope.cancel()

        try:
            yield serve
        finally:
            ended.set()
            nursery.cancel_scope.cancel()


async def _close_at(ended: trio.Event, stream: trio.SocketStream) -> None:
    """Hypercorn shields its writes, so a viewer that has stopped reading would keep the hub from ending."""
    try:
        await ended.wait()
    finally:
        await trio.aclose_forcefully(stream)
