"""The journal's file. Blocking; only its actor calls it."""

import json
import sqlite3
import time
from pathlib import Path
from typing import Any

import attrs

from orvima.errors import OrvimaError, Reply

FORMAT_VERSION = 1
MAX_STEPS = 20_000
MAX_TEXT = 2000
_MAX_ITEMS = 20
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
    ms REAL
);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


@attrs.frozen
class Step:
    """With no outcome, the step was under way when its process ended."""

    id: int
    session: str
    started: float
    tool: str
    args: Reply
    target: str | None
    outcome: Reply | None
    ms: float | None


class Store:
    def __init__(self, path: Path) -> None:
        try:
            self._db = _connect(path)
        except sqlite3.OperationalError:
            raise
        except sqlite3.DatabaseError:  # Damaged: keep it for rescue, and start another.
            path.rename(path.with_name(f"{path.stem}-damaged-{time.time_ns()}{path.suffix}"))
            self._db = _connect(path)

    def begin(self, session: str, tool: str, args: Reply, target: str | None) -> int:
        row = self._db.execute(
            "INSERT INTO steps (session, started, tool, args, target) VALUES (?, ?, ?, ?, ?)",
            (session, time.time(), tool, _encode(args), target),
        ).lastrowid
        assert row
        if row > MAX_STEPS:
            self._db.execute("DELETE FROM steps WHERE id <= ?", (row - MAX_STEPS,))
        return row

    def finish(self, step: int, outcome: Reply, ms: float) -> None:
        self._db.execute("UPDATE steps SET outcome = ?, ms = ? WHERE id = ?", (_encode(outcome), ms, step))

    def latest(self, session: str, tool: str | None, most: int) -> list[Step]:
        rows = self._db.execute(
            "SELECT * FROM steps WHERE session = ?1 AND (?2 IS NULL OR tool = ?2) ORDER BY id DESC LIMIT ?3",
            (session, tool, most),
        ).fetchall()
        return [
            Step(row, name, started, used, json.loads(args), target, outcome and json.loads(outcome), ms)
            for row, name, started, used, args, target, outcome, ms in reversed(rows)
        ]

    def close(self) -> None:
        self._db.close()


def _connect(path: Path) -> sqlite3.Connection:
    path.touch(mode=0o600)
    db = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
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
        if not version:
            db.executescript(_SCHEMA)
    except BaseException:
        db.close()
        raise
    return db


def _encode(value: Reply) -> str:
    return json.dumps(_bounded(value, 4), ensure_ascii=False, separators=(",", ":"))


def _bounded(value: Any, depth: int) -> Any:
    if isinstance(value, str):
        return value if len(value) <= MAX_TEXT else f"{value[:MAX_TEXT]}…"
    if isinstance(value, dict):
        return {key: _bounded(item, depth - 1) for key, item in list(value.items())[:_MAX_ITEMS] if depth}
    if isinstance(value, list):
        return [_bounded(item, depth - 1) for item in value[:_MAX_ITEMS] if depth]
    return value
