"""The journal's SQLite file (`Store`, which blocks), and the actor that owns it (`Journal`)."""

import json
import logging
import sqlite3
import time
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, closing, contextmanager
from pathlib import Path
from typing import Any, Generic, TypeVar

import attrs
import trio

from orvima import system
from orvima.actors import Actor, Signal
from orvima.errors import OrvimaError, Reply
from orvima.journal import damage
from orvima.journal.formats import FORMAT_VERSION, upgrade

log = logging.getLogger(__name__)
T = TypeVar("T")
MAX_STEPS = 20_000
MAX_TEXT = 2000
_MAX_ITEMS = 20
_JSON_COLUMNS = ("args", "outcome", "verdict", "elements")


@attrs.frozen
class Intent:
    """A step as recorded before it runs."""

    session: str
    tool: str
    args: Reply
    target: str | None = None
    # The gate's tier, reason and decision.
    verdict: Reply | None = None
    # Each element's identity (role, name, row), which stays valid after its ref.
    elements: Sequence[Reply] = ()
    run: int | None = None


@attrs.frozen(kw_only=True)
class Step(Intent):
    """A recorded step. It has no outcome while it runs, or if its process ended meanwhile."""

    id: int
    started: float
    outcome: Reply | None
    ms: float | None

    @classmethod
    def of(cls, row: sqlite3.Row) -> "Step":
        fields = dict(row)
        return cls(**fields | {name: json.loads(fields[name]) for name in _JSON_COLUMNS if fields[name]})


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path
        # What the user has still to be told about damage.
        self.notice: str | None = None
        try:
            self.db = _connect(path)
        except damage.FAILURES as error:
            if not damage.is_damage(path, error):
                raise
            self._start_another(error)

    def use(self, work: Callable[["Store"], T]) -> T:
        """Run `work`, retrying on a new file if this one is damaged: damage past the header shows only on reading."""
        try:
            return work(self)
        except damage.FAILURES as error:
            if not damage.is_damage(self.path, error):
                raise
            if system.full_disk(self.path.parent):  # A new file could not be made, and this one would be closed.
                raise sqlite3.DatabaseError(error) from None
            self.db.close()
            self._start_another(error)
        return work(self)

    def _start_another(self, error: Exception) -> None:
        kept = damage.set_aside(self.path)
        self.db = _connect(self.path)
        saved = damage.salvage(kept, self.db, MAX_STEPS)
        self.notice = (
            f"The journal was damaged ({error}). It is kept as {kept}, "
            f"and a new one has the {saved:,} of its steps that could be read."
        )
        log.warning("%s", self.notice)

    def begin(self, intent: Intent) -> int:
        fields = attrs.asdict(intent, recurse=False) | {"started": time.time()}
        fields |= {name: _encode(fields[name]) for name in _JSON_COLUMNS if name in fields}
        row = self.db.execute(
            "INSERT INTO steps (session, started, tool, args, target, verdict, elements, run) "
            "VALUES (:session, :started, :tool, :args, :target, :verdict, :elements, :run)",
            fields,
        ).lastrowid
        assert row
        if row > MAX_STEPS:
            self.db.execute("DELETE FROM steps WHERE id <= ?", (row - MAX_STEPS,))
        return row

    def finish(self, step: int, outcome: Reply, verdict: Reply | None, ms: float) -> None:
        self.db.execute(
            "UPDATE steps SET outcome = ?, verdict = ?, ms = ? WHERE id = ?",
            (_encode(outcome), _encode(verdict), ms, step),
        )

    def amend_verdict(self, step: int, verdict: Reply) -> None:
        """Update a step's verdict, for a held request that was answered after the step ended."""
        self.db.execute("UPDATE steps SET verdict = ? WHERE id = ?", (_encode(verdict), step))

    def latest(self, session: str, tool: str | None, most: int) -> list[Step]:
        rows = self.db.execute(
            "SELECT * FROM steps WHERE session = ?1 AND (?2 IS NULL OR tool = ?2) ORDER BY id DESC LIMIT ?3",
            (session, tool, most),
        ).fetchall()
        return [Step.of(row) for row in reversed(rows)]

    def checkpoint(self) -> None:
        """Move the write-ahead log into the main file. This waits for the disk."""
        self.db.execute("PRAGMA wal_checkpoint(PASSIVE)")

    def close(self) -> None:
        self.db.close()


def _connect(path: Path) -> sqlite3.Connection:
    path.touch(mode=0o600)
    db = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
    db.row_factory = sqlite3.Row
    try:
        (version,) = db.execute("PRAGMA user_version").fetchone()
        if version not in damage.FORMATS:
            raise sqlite3.DatabaseError("its format number is wrong")
        if version > FORMAT_VERSION:
            raise OrvimaError(
                "unavailable",
                f"{path} has format {version}, and this Orvima reads up to {FORMAT_VERSION}. Upgrade Orvima.",
            )
        # A commit survives the process being killed, with no wait for the disk on each step.
        db.execute("PRAGMA synchronous = NORMAL")
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA wal_autocheckpoint = 0")
        db.execute("PRAGMA cache_size = -256")  # In kB. Steps are appended, and seldom read again.
        if version < FORMAT_VERSION:
            upgrade(db)
    except BaseException:
        db.close()
        raise
    return db


def _encode(value: object) -> str | None:
    return None if value is None else json.dumps(_bounded(value, 4), ensure_ascii=False, separators=(",", ":"))


def _bounded(value: Any, depth: int) -> Any:
    if isinstance(value, str):
        return value if len(value) <= MAX_TEXT else f"{value[:MAX_TEXT]}…"
    if isinstance(value, dict):
        return {key: _bounded(item, depth - 1) for key, item in list(value.items())[:_MAX_ITEMS] if depth}
    if isinstance(value, list):
        return [_bounded(item, depth - 1) for item in value[:_MAX_ITEMS] if depth]
    return value


_WRITES_A_CHECKPOINT = 400
# Large, because a note is lost if the mailbox is full.
_CAPACITY = 10_000


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        raise OrvimaError(
            "unavailable",
            f"No step runs unrecorded, and the journal cannot be used. {system.why_unusable(path, error)}",
        ) from None


@attrs.frozen
class _Use(Generic[T]):
    work: Callable[[Store], T]
    # A single-row write, which does not wait for the disk and is quicker than a trip to a thread.
    brief: bool = False

    async def handle(self, store: Store) -> T:
        with _explained(store.path):
            return store.use(self.work) if self.brief else await trio.to_thread.run_sync(store.use, self.work)


class Journal(Actor[Store]):
    """Runs the store's calls one at a time. Those that can wait for the disk run in a thread."""

    def __init__(self, home: Path) -> None:
        super().__init__("journal", _CAPACITY)
        self.path = home / "journal.sqlite3"
        # Notified after each write.
        self.changed = Signal()
        self.writes = 0
        self._store: Store | None = None

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Store]:
        with _explained(self.path):
            self._store = await trio.to_thread.run_sync(Store, self.path)
        with closing(self._store) as store:
            yield store

    def take_notice(self) -> str | None:
        """What the user has not yet been told about damage to the file."""
        if not self._store:
            return None
        notice, self._store.notice = self._store.notice, None
        return notice

    async def read(self, work: Callable[[Store], T]) -> T:
        return await self.ask(_Use(work))

    async def write(self, work: Callable[[Store], T], brief: bool = False) -> T:
        try:
            return await self.ask(_Use(work, brief))
        finally:  # A caller that was cancelled may have written all the same.
            self._count_write()

    def note(self, work: Callable[[Store], object]) -> None:
        """A brief write that nobody waits for. It comes before any later read or write."""
        self.mailbox.tell(_Use(work, brief=True))
        self._count_write()

    def _count_write(self) -> None:
        self.writes += 1
        if not self.writes % _WRITES_A_CHECKPOINT:
            self.mailbox.tell(_Use(Store.checkpoint))
        self.changed.notify()

    async def begin(self, intent: Intent) -> int:
        """Record a step's intent, and return the step's id."""
        return await self.write(lambda store: store.begin(intent), brief=True)

    async def finish(self, step: int, outcome: Reply, verdict: Reply | None, ms: float) -> None:
        await self.write(lambda store: store.finish(step, outcome, verdict, ms), brief=True)

    async def latest(self, session: str, tool: str | None = None, most: int = 100) -> list[Step]:
        """A session's last steps, oldest first."""
        return await self.read(lambda store: store.latest(session, tool, most))
