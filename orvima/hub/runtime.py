"""Wires the actors together. The hub, tests and Python programs all run this."""

import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import attrs
import trio

from orvima import system
from orvima.actors import Supervisor, open_supervisor
from orvima.cdp.keeper import BrowserKeeper
from orvima.journal import Journal
from orvima.session.dispatcher import Dispatcher
from orvima.session.gate import Gate
from orvima.session.session import Session
from orvima.settings import Inputs, Settings


@attrs.frozen
class Runtime:
    journal: Journal
    keeper: BrowserKeeper
    _supervisor: Supervisor
    _gate: Gate | None

    def start_session(self, settings: Settings) -> Session:
        return self._supervisor.start(Session(secrets.token_hex(6), self.keeper, settings))

    async def end_session(self, session: Session) -> None:
        with trio.CancelScope(shield=True):
            await self._supervisor.stop(session)

    def dispatcher(self, session: Session, settings: Settings) -> Dispatcher:
        return Dispatcher(session, settings, self.journal, self._gate)

    @asynccontextmanager
    async def session(self, settings: Settings) -> AsyncIterator[Dispatcher]:
        session = self.start_session(settings)
        try:
            yield self.dispatcher(session, settings)
        finally:
            await self.end_session(session)


@asynccontextmanager
async def open_runtime(home: Path, gate: Gate | None = None) -> AsyncIterator[Runtime]:
    """On the way out, sessions stop first, then the browsers, then the journal."""
    system.private_folder(home)
    async with open_supervisor() as supervisor:
        journal = supervisor.start(Journal(home))
        keeper = supervisor.start(BrowserKeeper(home), vital=True)
        yield Runtime(journal, keeper, supervisor, gate)


@asynccontextmanager
async def open_session(*, headless: bool = False, browser: str | None = None) -> AsyncIterator[Dispatcher]:
    """One session in this process, set up from the environment."""
    settings = Inputs.here(headless=headless, browser=browser).settings()
    async with open_runtime(settings.home) as runtime, runtime.session(settings) as dispatcher:
        yield dispatcher
