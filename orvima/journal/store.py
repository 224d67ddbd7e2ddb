"""The journal's SQLite file (`Store`, which blocks), and the actor that owns it (`Journal`)."""

import json
import sqlite3
import time
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, closing, contextmanager, suppress
from pathlib import Path
from typing import Any, Generic, TypeVar

import attrs
import trio

from orvima.actors import Actor, Signal
from orvima.errors import OrvimaError, Reply
from orvima.journal.formats import FORMAT_VERSION, upgrade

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
        self._path = path
        try:
            self.db = _connect(path)
        except sqlite3.DatabaseError as error:
            if not _is_damage(error):
                raise
            self._start_another()

    def use(self, work: Callable[["Store"], T]) -> T:
        """Run `work`, retrying on a new file if this one is damaged: damage past the header shows only on reading."""
        try:
            return work(self)
        except sqlite3.DatabaseError as error:
            if not _is_damage(error):
                raise
        self.db.close()
        self._start_another()
        return work(self)

    def _start_another(self) -> None:
        """Start a new file. The damaged file and its write-ahead log are kept for recovery."""
        path = self._path
        kept = path.with_name(f"{path.stem}-damaged-{time.time_ns()}{path.suffix}")
        for ending in ("-wal", ""):
            with suppress(FileNotFoundError):
                Path(f"{path}{ending}").rename(f"{kept}{ending}")
        self.db = _connect(path)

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


def _is_damage(error: sqlite3.DatabaseError) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))


def _connect(path: Path) -> sqlite3.Connection:
    path.touch(mode=0o600)
    db = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
    db.row_factory = sqlite3.Row
    try:
        (version,) = db.execute("PRAGMA user_version").fetchone()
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
def _explained() -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        raise OrvimaError(
            "unavailable", f"The journal cannot be used ({error}), and no step runs unrecorded. Check the disk."
        ) from None


async def _off_loop(work: Callable[..., T], *args: object) -> T:
    with _explained():
        return await trio.to_thread.run_sync(work, *args)


@attrs.frozen
class _Use(Generic[T]):
    work: Callable[[Store], T]
    # A single-row write, which does not wait for the disk and is quicker than a trip to a thread.
    brief: bool = False

    async def handle(self, store: Store) -> T:
        if not self.brief:
            return await _off_loop(store.use, self.work)
        with _explained():
            return store.use(self.work)


class Journal(Actor[Store]):
    """Runs the store's calls one at a time. Those that can wait for the disk run in a thread."""

    def __init__(self, home: Path) -> None:
        super().__init__("journal", _CAPACITY)
        self.path = home / "journal.sqlite3"
        # Notified after each write.
        self.changed = Signal()
        self.writes = 0

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Store]:
        with closing(await _off_loop(Store, self.path)) as store:
            yield store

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
