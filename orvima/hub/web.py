"""The hub's HTTP ports. They listen once the first controller connects, and the web app loads at the first request."""

import logging
import os
import socket
import subprocess
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import attrs
import trio

from orvima import system
from orvima.actors import Actor, Supervisor, import_in_thread
from orvima.errors import OrvimaError, Reply
from orvima.gate.ledger import Approval
from orvima.hub.connection import ControllerConnection
from orvima.hub.protocol import HOST, new_secret
from orvima.hub.runtime import Runtime
from orvima.settings import DEFAULT_PORT, Inputs, Settings
from orvima.web.host import Host, Tokens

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
    """The web app or MCP over HTTP, as an actor that loads at its first request and restarts alone after a fault."""

    name: str
    opener: Opener
    supervisor: Supervisor
    _server: _Server | None = None

    def start(self) -> _Server:
        """Start the server, even if the supervisor gave up on it: a hub can last for days, and approvals need it."""
        if not (self._server and self.supervisor.running(self._server)):
            self._server = self.supervisor.start(_Server(self.name, self.opener))
        return self._server

    async def serve(self, *request: Any) -> None:
        """Serve a request in the caller's task, so that requests run concurrently."""
        await (await self.start().ask(_Enter()))(*request)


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


# Time for a client or a terminal to start asking the user.
GRACE_SECONDS = 2.5
# How long to wait for the dashboard to load before opening it again.
_QUIET_SECONDS = 30.0


async def open_dashboard_when_needed(host: Host, url: Callable[[], str]) -> None:
    """Open the dashboard when an action is held and the user cannot be asked in any other way."""
    gate = host.runtime.gate
    handled: set[str] = set()

    def unseen() -> list[Approval]:
        return [each for each in gate.waiting() if each.id not in handled and not each.asker]

    while True:
        await gate.changed.until(unseen)
        first_seen = {each.id for each in unseen()}
        await trio.sleep(GRACE_SECONDS)
        due = [each for each in unseen() if each.id in first_seen]
        handled = (handled & {each.id for each in gate.waiting()}) | {each.id for each in due}
        asking = [host.runtime.sessions.get(each.question.session) for each in due]
        launches = [each.settings.launch for each in asking if each]
        desktops = [each.desktop for each in launches if not each.headless and system.has_display(each.desktop)]
        if desktops and not host.viewers:
            # In a process of its own, on the desktop of the controller, which may not be the hub's.
            command, env = [sys.executable, "-m", "webbrowser", "-t", url()], {**os.environ, **desktops[0]}
            show = partial(subprocess.run, command, env=env, stdout=subprocess.DEVNULL, start_new_session=True)
            with trio.move_on_after(_QUIET_SECONDS), suppress(OSError):
                await trio.to_thread.run_sync(show, abandon_on_cancel=True)
                await host.changed.until(lambda: host.viewers)


log = logging.getLogger(__name__)
# How long a hub with nothing else to do waits for the dashboard that it was started for.
VISIT_SECONDS = 60.0
# Frames that wait in the kernel for a slow viewer are stale when they arrive.
_SEND_BUFFER = 128 * 1024


class Web:
    def __init__(self, runtime: Runtime, nursery: trio.Nursery, first: Settings, on_change: Callable[[], None]) -> None:
        # Take only the browser and the mode from the first controller's settings, since the browser is shared.
        plain = Inputs({}, {"ORVIMA_HOME": str(first.home)}, str(first.home)).settings()
        launch = first.launch._replace(
            isolated=False, profile=None, proxy=None if first.launch.profile else first.launch.proxy
        )
        self._token_path = first.home / "mcp.token"
        self.host = Host(
            runtime,
            Tokens(agent=_persistent_token(self._token_path)),
            plain._replace(launch=launch, demo=first.demo),
        )
        self._runtime = runtime
        self._nursery = nursery
        self._ports: list[int] = []
        self._invited = False
        self._awaited = 0
        mcp = LazyServer("MCP server", partial(_open_mcp, self.host), runtime.supervisor)
        self._server = LazyServer("web app", partial(_open_web, self.host, mcp), runtime.supervisor)
        try:
            self._listen(first.port)
        except OrvimaError as error:  # The approvals queue must be there all the same.
            log.warning("%s Meanwhile the dashboard is on port %d.", error, self._listen(0))
        nursery.start_soon(
            open_dashboard_when_needed, self.host, lambda: self._url(self._ports[0], self.host.tokens.new_pass())
        )
        nursery.start_soon(self._pass_on_changes, on_change)

    @property
    def needed(self) -> bool:
        """Whether the hub should stay for work begun over HTTP, or a dashboard that `orvima dashboard` opened."""
        return bool(self._awaited or self.host.working or (self._invited and self.host.viewers))

    async def serve(self, connection: ControllerConnection, settings: Settings) -> None:
        """Serve `orvima serve` until it disconnects."""
        if await self._answer(connection, settings, self._listen):
            self.host.serving.append(settings)
            self.host.changed.notify()
            try:
                self._server.start()
                await connection.line()
            finally:
                self.host.serving.remove(settings)
                self._invited = False
                self.host.changed.notify()

    async def invite(self, connection: ControllerConnection, settings: Settings) -> None:
        """Send `orvima dashboard` the dashboard's address, and keep the hub up for the visit."""
        host = self.host
        if not host.serving:
            self._invited = True
            joins = self._runtime.sessions and not settings.launch.identity_flags
            host.fallback = settings._replace(launch=host.fallback.launch) if joins else settings
            if not self._runtime.sessions:
                self._awaited += 1
                self._nursery.start_soon(self._await_visit)
            host.changed.notify()
        await self._answer(connection, settings, lambda port: port if port in self._ports else self._ports[-1])

    async def _answer(
        self, connection: ControllerConnection, settings: Settings, port_for: Callable[[int], int]
    ) -> bool:
        try:
            port, tokens = port_for(settings.port), self.host.tokens
            reply: Reply = {"ok": True, "port": port, "mcp_token": str(self._token_path)}
            reply |= {"url": self._url(port, tokens.human), "url_to_open": self._url(port, tokens.new_pass())}
        except OrvimaError as error:
            reply = error.reply()
        await connection.send(reply)
        return bool(reply["ok"])

    async def _await_visit(self) -> None:
        with trio.move_on_after(VISIT_SECONDS):
            await self.host.changed.until(lambda: self.host.viewers or self.host.serving)
        self._awaited -= 1
        self.host.changed.notify()

    async def _pass_on_changes(self, on_change: Callable[[], None]) -> None:
        told = False
        while True:
            await self.host.changed.until(lambda: self.needed != told)  # noqa: B023
            told = self.needed
            on_change()

    def _url(self, port: int, token: str) -> str:
        return f"http://{HOST}:{port}/#token={token}"

    def _listen(self, port: int) -> int:
        """Listen, and return the port. A free one is picked if `port` is 0, or is the default and taken."""
        if port in self._ports or (self._ports and not port):
            return port or self._ports[-1]
        try:
            listener = socket.create_server((HOST, port), backlog=128)
        except OSError as error:
            if port == DEFAULT_PORT:
                return self._listen(0)
            raise OrvimaError(
                "unavailable", f"Port {port} cannot be used: {error.strerror}. Change ORVIMA_PORT; 0 picks a free one."
            ) from None
        self._ports.append(listener.getsockname()[1])
        self._runtime.own_ports.add(self._ports[-1])
        accepting = trio.SocketListener(trio.socket.from_stdlib_socket(listener))
        self._nursery.start_soon(trio.serve_listeners, self._connected, [accepting])
        return self._ports[-1]

    async def _connected(self, stream: trio.SocketStream) -> None:
        try:
            stream.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SEND_BUFFER)
            await self._server.serve(stream)
        except Exception:  # One connection's fault must not end the sessions.
            log.exception("An HTTP connection failed")


def _persistent_token(path: Path) -> str:
    """Read or create the token at `path`. It outlives the hub, since clients have it in their settings."""
    with suppress(FileNotFoundError):
        if token := path.read_text(encoding="utf-8-sig", errors="replace").strip():
            return token
    path.touch(mode=0o600)
    path.write_text(token := new_secret(), encoding="utf-8")
    return token
