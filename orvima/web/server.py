"""The Quart app, served with Hypercorn on connections that the hub has accepted."""

import logging
import mimetypes
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any, cast

import trio
from hypercorn.app_wrappers import ASGIWrapper
from hypercorn.config import Config
from hypercorn.trio.tcp_server import TCPServer
from hypercorn.trio.worker_context import WorkerContext
from quart import Response
from quart_trio import QuartTrio
from werkzeug.exceptions import HTTPException

from orvima.errors import OrvimaError, Reply
from orvima.web.context import AppState
from orvima.web.guard import Asgi, Guard
from orvima.web.host import Host
from orvima.web.routes import gate, goals, history, sessions, watching

_STATUS = {"bad_argument": 400, "denied": 403, "not_found": 404, "unavailable": 503, "timeout": 504}
_CODES = {403: "denied", 404: "not_found", 500: "internal"}


def build_app(app_state: AppState) -> QuartTrio:
    # Windows' registry may call these plain text, and a browser then refuses them.
    for kind, suffix in (("text/javascript", ".js"), ("text/css", ".css"), ("image/svg+xml", ".svg")):
        mimetypes.add_type(kind, suffix)
    app = QuartTrio("orvima.web")
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.extensions["state"] = app_state
    for module in (sessions, watching, gate, goals, history):
        app.register_blueprint(module.routes, url_prefix="/api")

    @app.get("/")
    async def dashboard() -> Response:
        return await app.send_static_file("index.html")

    @app.errorhandler(OrvimaError)
    async def expected(error: OrvimaError) -> tuple[Reply, int]:
        return error.reply(), _STATUS.get(error.code, 409)

    @app.errorhandler(HTTPException)
    async def refused(error: HTTPException) -> tuple[Reply, int]:
        status = error.code or 500
        return {"ok": False, "code": _CODES.get(status, "bad_argument"), "error": error.description}, status

    return app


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
    """Close the stream at shutdown. Hypercorn shields its writes, so a stalled viewer would keep the hub running."""
    try:
        await ended.wait()
    finally:
        await trio.aclose_forcefully(stream)
