"""The hub: it admits controllers (commands and MCP clients), gives each a session, and exits when idle."""

import logging
import signal
import socket
from collections import Counter
from pathlib import Path
from typing import Any

import trio

from orvima import __version__
from orvima.actors import Signal, import_in_thread
from orvima.errors import OrvimaError
from orvima.gate.url_policy import sites_of
from orvima.hub.connection import ControllerConnection
from orvima.hub.log import MaskingFormatter
from orvima.hub.mcp_client import serve_client
from orvima.hub.protocol import Address, new_secret
from orvima.hub.runtime import Runtime, open_runtime
from orvima.hub.shell import ShellSessions
from orvima.hub.web import Web
from orvima.settings import MAX_SESSIONS, Inputs, Settings
from orvima.tools.catalog import tools_of

log = logging.getLogger(__name__)
IDLE_SECONDS = 6.0
IDLE_WITH_WINDOW_SECONDS = 30 * 60.0
# The kinds of controller that have a session for as long as they are connected.
_WITH_SESSION = ("mcp", "run", "demo")
_GREETING_SECONDS = 10.0


class Hub:
    def __init__(self, runtime: Runtime, address: Address, nursery: trio.Nursery) -> None:
        self._runtime = runtime
        self._address = address
        runtime.own_ports.add(address.port)
        self._nursery = nursery
        self._web: Web | None = None
        self._controllers = Counter[str]()
        self._changed = Signal()
        self._shell = ShellSessions(runtime, nursery, self._changed.notify)

    @property
    def _sessions(self) -> int:
        return self._controllers.total() + len(self._shell.by_name) + bool(self._web and self._web.needed)

    async def leave_when_idle(self) -> None:
        while True:
            await self._changed.until_idle(IDLE_SECONDS, lambda: self._sessions)
            if not (browser := self._runtime.pool.with_window()):
                return
            with trio.move_on_after(IDLE_WITH_WINDOW_SECONDS) as idle:
                await browser.changed.until(lambda: self._sessions or not self._runtime.pool.with_window())
            if idle.cancelled_caught and not self._sessions:
                return

    async def serve(self, stream: trio.SocketStream) -> None:
        connection = ControllerConnection(stream)
        try:
            if admitted := await self._admit(connection):
                await self._serve(connection, *admitted)
        except Exception:  # One controller's fault must not end the others' sessions.
            log.exception("A controller's connection failed")

    async def _admit(self, connection: ControllerConnection) -> tuple[dict[str, Any], Settings] | None:
        nonce, hello = new_secret(), {}
        with trio.move_on_after(_GREETING_SECONDS):
            if "nonce" in (first := await connection.receive(limit=1024)):
                await connection.send({"nonce": nonce, "proof": self._address.proof("hub", str(first["nonce"]))})
                hello = await connection.receive()
        if not self._address.proves("controller", nonce, hello.get("proof")):
            return None
        if hello["version"] != __version__ and not self._sessions:
            await connection.send({"ok": False, "retiring": True})
            self._nursery.cancel_scope.cancel()
            return None
        try:
            return hello, self._settings_for(hello)
        except OrvimaError as error:
            await connection.send(error.reply())
            return None

    def _settings_for(self, hello: dict[str, Any]) -> Settings:
        if hello["version"] != __version__:
            raise OrvimaError(
                "unavailable",
                f"Orvima {__version__} is serving other clients, and this is {hello['version']}. "
                "Close them first, or set another ORVIMA_HOME.",
            )
        settings = Inputs(**hello["inputs"]).settings()
        tools_of(settings.toolsets)
        sites_of(settings.allowed_sites)
        self._require_room(hello, settings)
        return settings

    def _require_room(self, hello: dict[str, Any], settings: Settings) -> None:
        """Refuse a new session at the limit. Existing sessions and the dashboard are still served."""
        opens = hello["kind"] in _WITH_SESSION or (hello["kind"] == "call" and not self._shell.has(hello, settings))
        if opens and sum(self._controllers[kind] for kind in _WITH_SESSION) + len(self._shell.by_name) >= MAX_SESSIONS:
            raise OrvimaError(
                "unavailable",
                f"The hub already has {MAX_SESSIONS} sessions. Close a client, or use a --session that is open.",
            )

    async def _serve(self, connection: ControllerConnection, hello: dict[str, Any], settings: Settings) -> None:
        self._controllers[hello["kind"]] += 1
        self._note_change()
        try:
            web = self._web = self._web or Web(self._runtime, self._nursery, settings, self._note_change)
            await connection.send({"ok": True})
            await self._attend(connection, hello, settings, web)
        finally:
            self._controllers[hello["kind"]] -= 1
            self._note_change()

    async def _attend(
        self, connection: ControllerConnection, hello: dict[str, Any], settings: Settings, web: Web
    ) -> None:
        match hello["kind"]:
            case "mcp":
                async with self._runtime.session(settings, client=hello.get("client")) as dispatcher:
                    await serve_client(connection, dispatcher)
            case "call":
                await self._shell.serve(connection, settings, hello)
            case "serve":
                await web.serve(connection, settings)
            case "dashboard":
                await web.invite(connection, settings)
            case "run":
                await import_in_thread("orvima.hub.runs")
                from orvima.hub.runs import serve_run

                await serve_run(self._runtime, connection, settings, hello)
            case "demo":
                await import_in_thread("orvima.hub.demo")
                from orvima.hub.demo import serve_demo

                await serve_demo(self._runtime, connection, settings, hello)
            case "vacate":
                await self._runtime.pool.vacate(hello["brand"], hello["profile"])
                await connection.send({"ok": True})

    def _note_change(self) -> None:
        self._changed.notify()
        if browser := self._runtime.pool.with_window():
            browser.changed.notify()


async def _main(home: Path, address: Address, listener: socket.socket) -> None:
    async with open_runtime(home) as runtime:
        for handler in logging.root.handlers:
            handler.setFormatter(MaskingFormatter(runtime.secrets))
        try:
            async with trio.open_nursery() as nursery:
                hub = Hub(runtime, address, nursery)
                accepting = trio.SocketListener(trio.socket.from_stdlib_socket(listener))
                nursery.start_soon(trio.serve_listeners, hub.serve, [accepting])
                nursery.start_soon(_cancel_on_signal, nursery.cancel_scope)
                await hub.leave_when_idle()
                nursery.cancel_scope.cancel()
        finally:
            Address.path(home).unlink(missing_ok=True)


async def _cancel_on_signal(scope: trio.CancelScope) -> None:
    with trio.open_signal_receiver(signal.SIGTERM, signal.SIGINT) as signals:
        await anext(signals)
        scope.cancel()


def run_hub(home: Path, address: Address, listener: socket.socket) -> None:
    logging.basicConfig(level=logging.WARNING)
    trio.run(_main, home, address, listener)
