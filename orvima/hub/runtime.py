"""Wires the actors together. The hub, tests and Python programs all run this."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from contextvars import ContextVar
from pathlib import Path
from secrets import token_hex

import attrs
import trio

from orvima import system
from orvima.actors import Signal, Supervisor, open_supervisor
from orvima.cdp.pool import BrowserPool
from orvima.demo.simulator.pool import Simulator
from orvima.gate.actor import Gate
from orvima.hub.pauses import Pauses
from orvima.journal import Journal
from orvima.known_secrets import KnownSecrets
from orvima.session.dispatcher import Dispatcher
from orvima.session.labels import Labels
from orvima.session.question_log import QuestionLog
from orvima.session.session import Session
from orvima.settings import Inputs, Settings


@attrs.frozen
class Runtime:
    journal: Journal
    pool: BrowserPool
    simulator: Simulator
    gate: Gate
    supervisor: Supervisor
    pauses: Pauses
    # Each session's dispatcher, as its controller last set it up.
    sessions: dict[str, Dispatcher] = attrs.Factory(dict)
    # Where the hub listens. No tab may go there.
    own_ports: set[int] = attrs.Factory(set)
    secrets: KnownSecrets = attrs.Factory(KnownSecrets)
    # Notified when a session starts or ends.
    changed: Signal = attrs.Factory(Signal)
    _labels: Labels = attrs.Factory(Labels)

    def start_session(self, settings: Settings, label: str, id_prefix: str = "", client: str | None = None) -> Session:
        """`client` names a controller that can outlive its session. The human's pause then holds in its next one."""
        pool = self.simulator if settings.demo else self.pool
        session_id = id_prefix + token_hex(6)
        control, secrets = self.pauses.control_for(session_id, client), self.secrets.for_new_session()
        return self.supervisor.start(
            Session(
                session_id,
                label,
                self._labels,
                settings,
                pool,
                self.journal,
                self.gate,
                self.own_ports,
                control,
                secrets,
            )
        )

    async def end_session(self, session: Session) -> None:
        self.sessions.pop(session.id, None)
        session.control.cancel()
        self.gate.forget(session.id)
        self.pauses.note_ended(session.id)
        self._labels.release(session.id)
        self.changed.notify()
        with trio.CancelScope(shield=True):
            await self.supervisor.stop(session)

    def dispatcher(self, session: Session, settings: Settings) -> Dispatcher:
        if earlier := self.sessions.get(session.id):
            # A named session keeps its cookies, and stays read-only, when a later command leaves out the flag.
            settings = settings._replace(launch=settings.launch.after(earlier.settings.launch))
            if earlier.settings.read_only:
                settings = settings._replace(read_only=True, sentinel=True)
        dispatcher = self.sessions[session.id] = Dispatcher(session, settings, self.journal, self.gate)
        self.changed.notify()
        return dispatcher

    @asynccontextmanager
    async def session(
        self, settings: Settings, label: str = "MCP client", client: str | None = None
    ) -> AsyncIterator[Dispatcher]:
        session = self.start_session(settings, label, client=client)
        try:
            yield self.dispatcher(session, settings)
        finally:
            await self.end_session(session)


@asynccontextmanager
async def open_runtime(home: Path) -> AsyncIterator[Runtime]:
    """On the way out, sessions stop first, then the browsers, the gate and the journal."""
    system.private_folder(home)
    async with open_supervisor() as supervisor:
        journal = supervisor.start(Journal(home), "retry")
        sessions: dict[str, Dispatcher] = {}
        gate = supervisor.start(Gate(home, QuestionLog(journal, sessions)), "retry")
        pool = supervisor.start(BrowserPool(home), "escalate")
        yield Runtime(journal, pool, supervisor.start(Simulator(home)), gate, supervisor, Pauses(home), sessions)


_enclosing: ContextVar[dict[Path, Runtime]] = ContextVar("enclosing runtimes")


@asynccontextmanager
async def open_session(**flags: object) -> AsyncIterator[Dispatcher]:
    """One session in this process, set up from the environment and the command line's flags, as keywords.

    A session that is opened within another's block shares its browsers, as the hub's sessions do.
    """
    settings = Inputs.here(**flags).settings()
    async with AsyncExitStack() as stack:
        enclosing = _enclosing.get({})
        runtime = enclosing.get(settings.home) or await stack.enter_async_context(open_runtime(settings.home))
        _enclosing.set({**enclosing, settings.home: runtime})
        stack.callback(_enclosing.set, enclosing)
        yield await stack.enter_async_context(runtime.session(settings))
