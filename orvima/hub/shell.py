"""Serves `orvima call`: one tool call, in a named session that lasts until it has been idle for a while."""

import base64
import secrets
from collections.abc import Callable
from pathlib import Path

import attrs
import trio

from orvima.actors import Signal
from orvima.errors import OrvimaError, Reply
from orvima.hub.runtime import Runtime
from orvima.hub.wire import Wire
from orvima.session.session import Session
from orvima.settings import Settings
from orvima.tools.render import as_text

IDLE_SECONDS = 600.0


@attrs.define
class _Named:
    session: Session
    calls: int = 0
    used: Signal = attrs.Factory(Signal)


@attrs.define
class ShellSessions:
    runtime: Runtime
    nursery: trio.Nursery
    on_end: Callable[[], None]
    by_name: dict[str, _Named] = attrs.Factory(dict)

    async def serve(self, wire: Wire, settings: Settings, name: str, tool: str, words: dict[str, str]) -> None:
        if name not in self.by_name:
            self.by_name[name] = _Named(self.runtime.start_session(settings))
            self.nursery.start_soon(self._expire, name)
        named = self.by_name[name]
        named.calls += 1
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(_cancel_on_hangup, wire, nursery.cancel_scope)
                reply = await self._call(named.session, settings, tool, words)
                await wire.send({"reply": reply, "text": as_text(reply)})
                nursery.cancel_scope.cancel()
        finally:
            named.calls -= 1
            named.used.notify()

    async def _call(self, session: Session, settings: Settings, tool: str, words: dict[str, str]) -> Reply:
        dispatcher = self.runtime.dispatcher(session, settings)
        try:
            reply = await dispatcher.call(tool, dispatcher.tool(tool).from_words(words))
            if image := reply.pop("image", None):
                reply["path"] = str(await trio.to_thread.run_sync(_save, settings.download_dir, image))
        except OrvimaError as error:
            return error.reply()
        return reply

    async def _expire(self, name: str) -> None:
        """A session that never opened a tab holds nothing worth keeping, unless it was paused."""
        named = self.by_name[name]
        while True:
            with trio.move_on_after(IDLE_SECONDS) as idle:
                await named.used.wait()
            if not named.calls and (idle.cancelled_caught or not named.session.worth_keeping):
                break
        del self.by_name[name]
        await self.runtime.end_session(named.session)
        self.on_end()


async def _cancel_on_hangup(wire: Wire, scope: trio.CancelScope) -> None:
    await wire.line()
    scope.cancel()


def _save(folder: Path, image: Reply) -> Path:
    path = folder / f"screenshot-{secrets.token_hex(4)}.{image['mime_type'].removeprefix('image/')}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        path.write_bytes(base64.b64decode(image["data"]))
    except OSError as error:
        raise OrvimaError("unavailable", f"The picture could not be saved: {error}.") from None
    return path
