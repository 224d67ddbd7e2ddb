"""The journal's file. Blocking; only its actor calls it."""

import json
import sqlite3
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import attrs

from orvima.errors import OrvimaError, Reply

T = TypeVar("T")
FORMAT_VERSION = 1
MAX_STEPS = 20_000
MAX_TEXT = 2000
_MAX_ITEMS = 20
_JSON_COLUMNS = ("args", "outcome", "verdict", "elements")
_SCHEMA = f"""
BEGIN;
CREATE TABLE steps (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session TEXT NOT NULL,
    started REAL NOT NULL,
    tool TEXT NOT NULL,
    args TEXT NOT NULL,
    target TEXT,
    outcome TEXT,
    ms REAL,
    verdict TEXT,
    elements TEXT NOT NULL,
    run INTEGER
);
CREATE INDEX steps_by_session ON steps (session, id);
CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session TEXT NOT NULL,
    kind TEXT NOT NULL,
    goal TEXT NOT NULL,
    brain TEXT NOT NULL,
    started REAL NOT NULL,
    ended REAL,
    ok INTEGER,
    answer TEXT,
    steps INTEGER NOT NULL DEFAULT 0,
    tokens_in INTEGER NOT NULL DEFAULT 0,
    tokens_out INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX runs_by_session ON runs (session, id);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


@attrs.frozen
class Intent:
    """What is about to be done."""

    session: str
    tool: str
    args: Reply
    target: str | None = None
    # The gate's tier, reason and decision.
    verdict: Reply | None = None
    # What each element was, in terms that outlast its ref.
    elements: Sequence[Reply] = ()
    run: int | None = None


@attrs.frozen(kw_only=True)
class Step(Intent):
    """With no outcome, the step is under way, or was when its process ended."""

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
        """Damage past the file's header shows only when that part is read."""
        try:
            return work(self)
        except sqlite3.DatabaseError as error:
            if not _is_damage(error):
                raise
        self.db.close()
        self._start_another()
        return work(self)

    def _start_another(self) -> None:
        """The damaged file is kept for rescue, with the log that holds its latest steps."""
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
        """A held request can be answered after its step has ended."""
        self.db.execute("UPDATE steps SET verdict = ? WHERE id = ?", (_encode(verdict), step))

    def latest(self, session: str, tool: str | None, most: int) -> list[Step]:
        rows = self.db.execute(
            "SELECT * FROM steps WHERE session = ?1 AND (?2 IS NULL OR tool = ?2) ORDER BY id DESC LIMIT ?3",
            (session, tool, most),
        ).fetchall()
        return [Step.of(row) for row in reversed(rows)]

    def checkpoint(self) -> None:
        """Move the log into the file, which waits for the disk."""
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
        if not version:
            db.executescript(_SCHEMA)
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
