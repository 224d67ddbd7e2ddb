"""Serves MCP over Streamable HTTP, with a session of Orvima's for each client."""

from collections.abc import Callable, Hashable, MutableMapping
from contextlib import AbstractAsyncContextManager
from typing import Any

import attrs
import trio
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp_types import INVALID_REQUEST, UNSUPPORTED_PROTOCOL_VERSION
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send

from orvima.actors import Signal
from orvima.errors import OrvimaError
from orvima.mcp.server import build_server, refusal_of
from orvima.session.dispatcher import Dispatcher
from orvima.settings import MAX_MESSAGE

IDLE_SECONDS = 30 * 60.0
# With this many clients, a new one evicts the longest-idle client that has nothing open.
_CLIENTS_BEFORE_EVICTION = 32
_SESSION_HEADER = "mcp-session-id"
_VERSION_HEADER = "mcp-protocol-version"
_LOOKALIKE = (
    "Another client with this User-Agent has tabs here, and this revision cannot tell the two apart. "
    "Use `initialize`, or add ?session=NAME to the URL."
)


@attrs.define(eq=False)
class _Client:
    dispatcher: Dispatcher
    manager: StreamableHTTPSessionManager
    scope: trio.CancelScope = attrs.Factory(trio.CancelScope)
    key: Hashable = None
    requests: int = 0
    last: float = 0.0
    used: Signal = attrs.Factory(Signal)

    @property
    def busy(self) -> bool:
        """A call can be under way with no request waiting for it."""
        return bool(self.requests or self.dispatcher.session.control.running)


@attrs.define
class McpOverHttp:
    """An ASGI app. Whoever mounts it has checked Host, Origin and token, and read the body into `scope["body"]`."""

    open_session: Callable[[], AbstractAsyncContextManager[Dispatcher]]
    nursery: trio.Nursery
    _clients: dict[Hashable, _Client] = attrs.Factory(dict)
    _opening: trio.Lock = attrs.Factory(trio.Lock)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        if request.method == "POST" and (refusal := refusal_of(scope["body"])):
            return await JSONResponse(refusal, 200 if "result" in refusal else 400)(scope, receive, send)
        try:
            client = await self._client_of(request)
        except OrvimaError as error:
            return await _refusal(request, error)(scope, receive, send)

        async def send_noting_session(message: MutableMapping[str, Any]) -> None:
            if message["type"] == "http.response.start" and message["status"] < 400:
                if request.method == "DELETE":
                    self._register(client, None)
                elif not client.key and (given := dict(message["headers"]).get(_SESSION_HEADER.encode())):
                    self._register(client, given.decode())
            await send(message)

        client.requests += 1
        try:
            await client.manager.handle_request(scope, receive, send_noting_session)
        finally:
            client.requests, client.last = client.requests - 1, trio.current_time()
            client.used.notify()
            if not client.key:
                client.scope.cancel()

    async def _client_of(self, request: Request) -> _Client:
        key: Hashable = request.headers.get(_SESSION_HEADER)
        newcomer = False
        if request.headers.get(_VERSION_HEADER) not in (None, *HANDSHAKE_PROTOCOL_VERSIONS):
            # From revision 2026-07-28 the protocol has no sessions, but tabs must last between calls.
            name = request.query_params.get("session")
            key = (request.headers.get("user-agent"), name)
            newcomer = not name and request.headers.get("mcp-method") == "server/discover"
        elif key and key not in self._clients:
            raise OrvimaError("not_found", "That session has ended. Initialize again.")
        async with self._opening:
            if key in self._clients and newcomer:
                raise OrvimaError("ambiguous", _LOOKALIKE)
            if key in self._clients:
                return self._clients[key]
            spare = [c for c in self._clients.values() if not c.busy and not c.dispatcher.session.worth_keeping]
            if spare and len(self._clients) >= _CLIENTS_BEFORE_EVICTION:
                min(spare, key=lambda each: each.last).scope.cancel()
            client = await self.nursery.start(self._run_client)
            assert isinstance(client, _Client)
            self._register(client, key)
            return client

    def _register(self, client: _Client, key: Hashable) -> None:
        self._clients.pop(client.key, None)
        client.key = key
        if key:
            self._clients[key] = client

    async def _run_client(self, task_status: trio.TaskStatus[_Client]) -> None:
        async with self.open_session() as dispatcher:
            manager = StreamableHTTPSessionManager(
                build_server(dispatcher), session_idle_timeout=None, max_request_body_size=MAX_MESSAGE
            )
            client = _Client(dispatcher, manager)
            try:
                with client.scope:
                    async with client.manager.run():
                        task_status.started(client)
                        await client.used.until_idle(
                            IDLE_SECONDS, lambda: client.requests or dispatcher.session.control.paused
                        )
            finally:
                self._register(client, None)


def _refusal(request: Request, error: OrvimaError) -> JSONResponse:
    fault: dict[str, Any] = {"code": INVALID_REQUEST, "message": str(error)}
    status = 404 if error.code == "not_found" else 503
    if error.code == "ambiguous":  # A client then falls back to a revision that has sessions.
        versions = {"supported": HANDSHAKE_PROTOCOL_VERSIONS, "requested": request.headers[_VERSION_HEADER]}
        fault, status = fault | {"code": UNSUPPORTED_PROTOCOL_VERSION, "data": versions}, 400
    return JSONResponse({"jsonrpc": "2.0", "id": None, "error": fault}, status)
