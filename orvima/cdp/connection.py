"""One connection to a browser: replies are routed by id, events by session and name."""

import itertools
import json
import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from weakref import WeakValueDictionary

import trio

from orvima.actors import Signal
from orvima.cdp.clock import BrowserClock
from orvima.cdp.transport import Transport
from orvima.errors import OrvimaError

log = logging.getLogger(__name__)
_ANSWER_SECONDS = 30
Json = dict[str, Any]
Listener = Callable[[Json], None]


class CdpError(OrvimaError):
    """The browser refused a command, usually because what it named has just gone."""

    def __init__(self, method: str, reason: str) -> None:
        super().__init__("unavailable", f"The browser refused {method}: {reason}. Look at the page again.")
        self.reason = reason

    @property
    def between_pages(self) -> bool:
        """The tab's next page was taking the place of its last. The command did nothing, and may be sent again."""
        return "active page" in self.reason


def _refusal(method: str, error: Json) -> OrvimaError:
    if error.get("code") == "orvima":  # An error from the extension, already worded for the caller.
        return OrvimaError("unavailable", error["message"])
    return CdpError(method, error["message"])


def browser_gone() -> OrvimaError:
    return OrvimaError(
        "crashed", "The browser was closed or crashed, and its tabs with it. The next call starts it again."
    )


class Command:
    """A command that has been sent. Await `result`, or forget it."""

    __slots__ = ("__weakref__", "_done", "_on_done", "_outcome", "method", "session")

    def __init__(self, method: str, session: "CdpSession") -> None:
        self.method = method
        self.session = session
        self._on_done: Callable[[], None] | None = None
        self._done = trio.Event()
        self._outcome: Json | OrvimaError = {}

    @property
    def done(self) -> bool:
        return self._done.is_set()

    def finish(self, outcome: Json | OrvimaError) -> None:
        self._outcome = outcome
        self._done.set()
        if self._on_done:
            self.session.connection.awaited.discard(self)
            _call_listener(self.method, self._on_done)

    def on_done(self, callback: Callable[[], None]) -> None:
        """`callback` runs inside the reader when the answer comes, before any later event is handled."""
        self._on_done = callback
        if not self.done:
            self.session.connection.awaited.add(self)

    @property
    def error(self) -> OrvimaError | None:
        return self._outcome if isinstance(self._outcome, OrvimaError) else None

    def peek(self) -> Json:
        """The result if it has come, else nothing."""
        return {} if isinstance(self._outcome, OrvimaError) else self._outcome

    async def done_within(self, seconds: float) -> bool:
        """Whether the answer came in time. Time for which the browser was stopped does not count."""
        clock = self.session.connection.clock
        return await clock.wait(self._done.wait, clock.now() + seconds) or self.done

    async def result(self) -> Json:
        if not self.done:
            await self._done.wait()
        if isinstance(self._outcome, OrvimaError):
            raise self._outcome
        return self._outcome


class CdpSession:
    """The commands and events of one target, or with no id, of the browser itself."""

    def __init__(self, connection: "Connection", session_id: str | None) -> None:
        self.connection = connection
        self.id = session_id
        self.ended: OrvimaError | None = None
        self._listeners: dict[str, list[Listener]] = {}

    def post(self, method: str, /, **params: Any) -> Command:
        """Send without waiting, so that the commands of one gesture travel together."""
        return self.connection.post(self, method, params)

    async def send(self, method: str, /, **params: Any) -> Json:
        await trio.lowlevel.checkpoint_if_cancelled()
        command = self.post(method, **params)
        if await command.done_within(_ANSWER_SECONDS):
            return await command.result()
        raise OrvimaError("timeout", f"The browser did not answer {method} in {_ANSWER_SECONDS} s.")

    def page_arrived(self) -> Command:
        """Answered once no navigation is under way, since the browser holds back commands for the page until then."""
        return self.post("Page.getFrameTree")

    def on(self, event: str, listener: Listener) -> None:
        """Listeners run inside the reader, so they note a fact and return."""
        self._listeners.setdefault(event, []).append(listener)

    def emit(self, event: str, params: Json) -> None:
        for listener in self._listeners.get(event, ()):
            _call_listener(event, listener, params)


def _call_listener(name: str, listener: Callable[..., None], *params: Json) -> None:
    try:
        listener(*params)
    except Exception:  # One tab's bug must not end every tab's connection.
        log.exception("A listener for %s failed", name)


def _pass_on(session: CdpSession, event: Json) -> None:
    session.post("Fetch.continueRequest", requestId=event["requestId"])


class Connection:
    # Whether the other end can keep a request as `parking.py` asks.
    can_park = True

    def __init__(self, transport: Transport, gone: Callable[[], OrvimaError] = browser_gone) -> None:
        self.root = CdpSession(self, None)
        # Notified after every reply and event, so a wait is just a condition on what they have changed.
        self.changed = Signal()
        # Decides on a response that the Fetch domain has paused.
        self.on_response: Callable[[CdpSession, Json], None] = _pass_on
        self._transport = transport
        self._gone = gone
        self._ids = itertools.count(1)
        # Weak, so that a command which is never answered is forgotten once its caller has given up.
        self._commands: WeakValueDictionary[int, Command] = WeakValueDictionary()
        # Keeps alive the unanswered commands that have a callback.
        self.awaited: set[Command] = set()
        self._sessions: dict[str | None, CdpSession] = {None: self.root}
        self._outbox: list[str] = []
        self._posted = Signal()
        self.clock = BrowserClock(self._ping)

    async def _ping(self) -> None:
        with suppress(OrvimaError):
            await self.root.post("Browser.getVersion").result()

    def session(self, session_id: str) -> CdpSession:
        return self._sessions.setdefault(session_id, CdpSession(self, session_id))

    def post(self, session: CdpSession, method: str, params: Json) -> Command:
        command = Command(method, session)
        if ended := self.root.ended or session.ended:
            command.finish(ended)
            return command
        number = next(self._ids)
        message = {"id": number, "method": method, "params": params}
        if session.id:
            message["sessionId"] = session.id
        self._commands[number] = command
        self._outbox.append(json.dumps(message, separators=(",", ":")))
        self._posted.notify()
        return command

    def end(self, session: CdpSession, reason: OrvimaError) -> None:
        """Fail a session's commands, present and future, and emit `ended` on it."""
        if session.ended:
            return
        session.ended = reason
        self._sessions.pop(session.id, None)
        for number, command in list(self._commands.items()):
            if command.session is session:
                del self._commands[number]
                command.finish(reason)
        session.emit("ended", {})
        self.changed.notify()

    async def run(self) -> None:
        """Carry messages until the browser goes, then fail whatever still waits."""
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._write)
                await self._read()
        except* (trio.BrokenResourceError, trio.ClosedResourceError):
            pass
        finally:
            for session in list(self._sessions.values()):
                self.end(session, self._gone())

    async def _write(self) -> None:
        while True:
            await self._posted.until(lambda: self._outbox)
            batch, self._outbox = self._outbox, []
            await self._transport.send(batch)

    async def _read(self) -> None:
        while True:
            for raw in await self._transport.receive():
                self._route(json.loads(raw))
            self.changed.notify()

    def _route(self, message: Json) -> None:
        if "id" in message:
            if command := self._commands.pop(message["id"], None):
                error = message.get("error")
                command.finish(_refusal(command.method, error) if error else message["result"])
            return
        event, params = message["method"], message.get("params", {})
        if event == "Target.attachedToTarget":
            self.session(params["sessionId"])
        if session := self._sessions.get(message.get("sessionId")):
            session.emit(event, params)
        if event == "Target.detachedFromTarget" and (left := self._sessions.get(params["sessionId"])):
            self.end(left, CdpError("a command", "its tab or frame was closed"))
