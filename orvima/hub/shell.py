"""Serves `orvima call`: one tool call, in a named session that lasts until it has been idle for a while."""

import base64
import hashlib
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import attrs
import trio

from orvima.errors import OrvimaError, Reply
from orvima.hub.connection import ControllerConnection, open_terminal
from orvima.hub.runtime import Runtime
from orvima.journal.runs import id_prefix
from orvima.session.caller import Caller
from orvima.session.dispatcher import Dispatcher
from orvima.session.session import Session
from orvima.settings import Settings
from orvima.tools.paths import fresh
from orvima.tools.render import as_text

IDLE_SECONDS = 600.0


@attrs.define
class _Named:
    session: Session
    calls: int = 0


@attrs.define
class ShellSessions:
    runtime: Runtime
    nursery: trio.Nursery
    on_end: Callable[[], None]
    by_name: dict[str, _Named] = attrs.Factory(dict)

    def has(self, hello: dict[str, Any], settings: Settings) -> bool:
        return _name(hello, settings) in self.by_name

    async def serve(self, connection: ControllerConnection, settings: Settings, hello: dict[str, Any]) -> None:
        async with open_terminal(connection, hello) as terminal:
            try:
                with self._in_use(hello, settings) as session:
                    dispatcher = self.runtime.dispatcher(session, settings).acting_for(Caller(ask=terminal.asker))
                    await session.configure(settings)
                    reply = await _call(dispatcher, hello["tool"], hello["words"])
            except OrvimaError as error:
                reply = error.reply()
            await terminal.send({"reply": reply, "text": as_text(reply)})

    @contextmanager
    def _in_use(self, hello: dict[str, Any], settings: Settings) -> Iterator[Session]:
        name = _name(hello, settings)
        if name not in self.by_name:
            _check_identity(name, settings)
            label = f"orvima call: {hello['session'][:60]}".removesuffix(": default")
            # By the prefix, `recipe save` finds the session from its name.
            self.by_name[name] = _Named(self.runtime.start_session(settings, label, id_prefix(hello["session"]), name))
            self.nursery.start_soon(self._expire, name)
        named = self.by_name[name]
        named.calls += 1
        try:
            yield named.session
        finally:
            named.calls -= 1
            named.session.control.changed.notify()

    def _worth_keeping(self, session: Session) -> bool:
        return session.worth_keeping or self.runtime.gate.concerns(session.id)

    async def _expire(self, name: str) -> None:
        """End a named session once idle; at once if it has opened no tab and awaits no approval. A paused one stays."""
        named = self.by_name[name]
        control = named.session.control
        await control.changed.until_idle(
            IDLE_SECONDS, lambda: named.calls or control.paused, lambda: self._worth_keeping(named.session)
        )
        del self.by_name[name]
        await self.runtime.end_session(named.session)
        self.on_end()


def _name(hello: dict[str, Any], settings: Settings) -> str:
    """A named session's key. It includes the mode, since a session cannot switch between demo and real."""
    return f"{'demo' if settings.demo else 'real'} {hello['session']}"


def _check_identity(name: str, settings: Settings) -> None:
    """A command may leave out its session's identity flags, and must not get the shared cookies after its end."""
    note = settings.home / "sessions" / hashlib.sha256(name.encode(errors="replace")).hexdigest()
    if flags := settings.launch.identity_flags:
        note.parent.mkdir(exist_ok=True)
        note.write_text(flags, encoding="utf-8")
    elif note.exists():
        flags = note.read_text(encoding="utf-8")
        note.unlink()
        raise OrvimaError(
            "bad_argument",
            f"This session had {flags}, and has ended. Nothing was done. Give that again to start another like it. "
            "Without it, the next command uses the usual profile.",
        )


async def _call(dispatcher: Dispatcher, tool: str, words: dict[str, str]) -> Reply:
    reply = await dispatcher.call(tool, dispatcher.tool(tool).from_words(words))
    if image := reply.pop("image", None):
        reply["path"] = str(await trio.to_thread.run_sync(_save, image, dispatcher.settings))
    return reply


def _save(image: Reply, settings: Settings) -> Path:
    path = fresh(f"screenshot-{secrets.token_hex(4)}.{image['mime_type'].removeprefix('image/')}", settings)
    try:
        path.write_bytes(base64.b64decode(image["data"]))
    except OSError as error:
        raise OrvimaError("unavailable", f"The picture could not be saved: {error}.") from None
    return path
