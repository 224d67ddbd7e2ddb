"""What the hub gives the web app: its runtime, the bearer tokens, and the settings of sessions opened over HTTP."""

import hmac
import secrets
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager
from typing import Literal, Protocol

import attrs
import trio

from orvima.actors import Signal
from orvima.errors import OrvimaError
from orvima.gate.actor import Gate
from orvima.journal import Journal
from orvima.known_secrets import KnownSecrets
from orvima.session.control import Control
from orvima.session.dispatcher import Dispatcher
from orvima.settings import MAX_SESSIONS, Settings

# HTTP gives no sign that a client has left, so assume it after this long with no call.
QUIET_SECONDS = 60.0
Role = Literal["human", "agent"]
PASS_SECONDS = 120.0


def _new() -> str:
    return secrets.token_hex(32)


@attrs.define
class Tokens:
    agent: str
    human: str = attrs.Factory(_new)
    _passes: dict[str, float] = attrs.Factory(dict)

    def new_pass(self) -> str:
        """A temporary token with the human's rights, until the dashboard exchanges it for the lasting one.

        A URL that is opened lies on a browser's command line, where other users of the machine can read it.
        """
        now = trio.current_time()
        self._passes = {each: ends for each, ends in self._passes.items() if ends > now}
        self._passes[token := _new()] = now + PASS_SECONDS
        return token

    def trade_in(self, offered: str) -> str:
        self._passes.pop(offered, None)
        return self.human

    def role_of(self, offered: bytes) -> Role | None:
        live = [each for each, ends in self._passes.items() if ends > trio.current_time()]
        known: dict[str, Role] = {self.agent: "agent", self.human: "human", **dict.fromkeys(live, "human")}
        return next((role for token, role in known.items() if hmac.compare_digest(offered, token.encode())), None)


class RuntimeView(Protocol):
    @property
    def secrets(self) -> KnownSecrets: ...

    @property
    def journal(self) -> Journal: ...

    @property
    def gate(self) -> Gate: ...

    @property
    def sessions(self) -> Mapping[str, Dispatcher]: ...

    @property
    def changed(self) -> Signal: ...

    def session(
        self, settings: Settings, label: str, client: str | None
    ) -> AbstractAsyncContextManager[Dispatcher]: ...


@attrs.frozen
class OpenedSession:
    """A session that was opened over HTTP."""

    by: Role
    scope: trio.CancelScope


@attrs.define
class Host:
    runtime: RuntimeView
    tokens: Tokens
    # For when no `orvima serve` is running.
    fallback: Settings
    # The settings of each `orvima serve`.
    serving: list[Settings] = attrs.Factory(list)
    opened: dict[str, OpenedSession] = attrs.Factory(dict)
    # How many dashboards are connected.
    viewers: int = 0
    # The sessions of `opened` that are in use, and that no `orvima serve` keeps the hub up for.
    working: set[Control] = attrs.Factory(set)
    changed: Signal = attrs.Factory(Signal)

    @property
    def settings(self) -> Settings:
        return self.serving[-1] if self.serving else self.fallback

    @contextmanager
    def viewer(self) -> Iterator[None]:
        self.viewers += 1
        self.changed.notify()
        try:
            yield
        finally:
            self.viewers -= 1
            self.changed.notify()

    @asynccontextmanager
    async def session(
        self, by: Role, label: str, isolated: bool = False, profile: str | None = None
    ) -> AsyncIterator[Dispatcher]:
        """The block is cancelled if the session is deleted, or if the `orvima serve` that set it up ends."""
        if len(self.opened) >= MAX_SESSIONS:
            raise OrvimaError("unavailable", f"{MAX_SESSIONS} sessions are open over HTTP. Delete some first.")
        settings, served = self.settings, bool(self.serving)
        # The agent's token outlives the hub, and nothing else tells its clients apart from one hub to the next.
        client = "agent over HTTP" if by == "agent" else None
        own = _with_cookies(settings, by, isolated, profile)
        async with self.runtime.session(own, label, client) as dispatcher, trio.open_nursery() as nursery:
            self.opened[dispatcher.session.id] = OpenedSession(by, nursery.cancel_scope)
            if served:
                nursery.start_soon(self._end_with, settings, nursery.cancel_scope)
            else:
                nursery.start_soon(self._note_work, dispatcher.session.control)
            try:
                yield dispatcher
            finally:
                del self.opened[dispatcher.session.id]
                nursery.cancel_scope.cancel()

    async def _end_with(self, settings: Settings, scope: trio.CancelScope) -> None:
        await self.changed.until(lambda: settings not in self.serving)
        scope.cancel()

    async def _note_work(self, control: Control) -> None:
        try:
            while True:
                self.working.add(control)
                self.changed.notify()
                await control.changed.until_idle(QUIET_SECONDS, lambda: control.running or control.paused)
                self.working.discard(control)
                self.changed.notify()
                await control.changed.wait()
        finally:
            self.working.discard(control)
            self.changed.notify()

    def allows(self, role: Role, session: str) -> bool:
        """An agent may use only sessions that it opened: others may have the gate off or a model's key."""
        return role == "human" or (session in self.opened and self.opened[session].by == "agent")

    @property
    def gate_state(self) -> str:
        governing = self.serving[-1:] or [each.settings for each in self.runtime.sessions.values()] or [self.fallback]
        return self.runtime.gate.state if any(each.sentinel for each in governing) else "off"


def _with_cookies(settings: Settings, by: Role, isolated: bool, profile: str | None) -> Settings:
    """An agent may give up the cookies that `orvima serve` chose for it, but may not take others."""
    if not isolated and profile is None:
        return settings
    given, wanted = settings.launch, settings.with_cookies(isolated, profile)
    if by == "agent" and (given.isolated or given.profile) and wanted.launch.profile not in (None, given.profile):
        raise OrvimaError(
            "blocked", f"This server runs with {given.identity_flags}, so its sessions use no other profile."
        )
    return wanted
