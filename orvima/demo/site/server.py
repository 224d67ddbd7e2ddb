"""Serves a site on loopback, for a real browser."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Any

import trio
from hypercorn.config import Config
from hypercorn.middleware import TrioWSGIMiddleware
from hypercorn.trio import serve
from werkzeug.exceptions import NotFound
from werkzeug.middleware.shared_data import SharedDataMiddleware

from orvima.demo.site.exchange import Request, Response, Server

_MOST_BYTES = 1_000_000


def serving(server: Server) -> AbstractAsyncContextManager[str]:
    """The origin at which `server` answers, until the block ends."""
    return _hosting(partial(_respond, server))


def serving_folder(folder: Path) -> AbstractAsyncContextManager[str]:
    return _hosting(TrioWSGIMiddleware(SharedDataMiddleware(NotFound(), {"/": str(folder)})))


@asynccontextmanager
async def _hosting(respond: Any) -> AsyncIterator[str]:
    config = Config.from_mapping(bind=["127.0.0.1:0"], errorlog=None, graceful_timeout=0)
    async with trio.open_nursery() as nursery:
        [origin] = await nursery.start(partial(serve, partial(_app, respond), config, mode="asgi"))
        yield origin
        nursery.cancel_scope.cancel()


async def _app(respond: Any, scope: Any, receive: Any, send: Any) -> None:
    if scope["type"] == "lifespan":
        while True:
            await send({"type": f"{(await receive())['type']}.complete"})
    if scope["type"] == "http":
        await respond(scope, receive, send)


async def _respond(server: Server, scope: Any, receive: Any, send: Any) -> None:
    response = await _answer(server, scope, receive) if _is_own(scope) else Response(403)
    # Going back shows the page as it is now, as it does in the simulator.
    headers = {"content-type": "text/html; charset=utf-8", "cache-control": "no-store", "location": response.location}
    encoded = [(name.encode(), value.encode()) for name, value in headers.items() if value]
    await send({"type": "http.response.start", "status": response.status, "headers": encoded})
    await send({"type": "http.response.body", "body": response.html.encode()})


def _is_own(scope: Any) -> bool:
    """Whether Host and Origin are this server's. Other sites may link here, but may neither read nor post."""
    headers, host = dict(scope["headers"]), f"127.0.0.1:{scope['server'][1]}".encode()
    return headers.get(b"host") == host and headers.get(b"origin") in (None, b"http://" + host)


async def _answer(server: Server, scope: Any, receive: Any) -> Response:
    body, more = bytearray(), True
    while more:
        part = await receive()
        body += part.get("body", b"")
        more = part.get("more_body", False)
        if len(body) > _MOST_BYTES or part["type"] != "http.request":
            return Response(413)
    query, text = (each.decode(errors="replace") for each in (scope["query_string"], body))
    return await server(Request.of(scope["method"], scope["path"], query, text))
