"""Recognising a damaged journal, setting it aside, and copying what can still be read into a new one."""

import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from orvima.journal.formats import upgrade

# What reading a damaged file can raise: its texts may be neither UTF-8 nor JSON, and its columns misnamed.
FAILURES = (sqlite3.DatabaseError, ValueError, TypeError)
# A format number outside these is damage, and no later Orvima's.
FORMATS = range(2**16)
_JSON_COLUMNS = frozenset({"args", "outcome", "verdict", "elements", "shown", "mark"})
_TYPES = {"INTEGER": int, "REAL": float, "TEXT": str, "BLOB": bytes}
# These come from the disk or from another program, and say nothing about the file's contents.
_OUTSIDE_CAUSES = tuple(
    f"SQLITE_{each}" for each in ("IOERR", "FULL", "BUSY", "LOCKED", "CANTOPEN", "PERM", "READONLY")
)


def is_damage(path: Path, error: Exception) -> bool:
    """Whether `error` comes from what the file holds. A fault in Orvima must not cost a sound journal."""
    name = getattr(error, "sqlite_errorname", "")
    if name.startswith(_OUTSIDE_CAUSES):
        return False
    return name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")) or bool(damage_in(path))


def damage_in(path: Path) -> str | None:
    """Read the whole file, and say what is wrong with it."""
    try:
        with closing(_read_only(path)) as db, closing(_empty_journal()) as sound:
            (verdict,) = db.execute("PRAGMA quick_check(1)").fetchone()
            if verdict != "ok":
                return " ".join(verdict.split())
            tables, (version,) = _tables(sound), db.execute("PRAGMA user_version").fetchone()
            present = _tables(db)
            if version not in FORMATS or (not version and present):
                return "its format number is wrong"
            # An earlier format lacks the later tables.
            if version == sound.execute("PRAGMA user_version").fetchone()[0] and present != tables:
                return "its tables are not those of a journal"
            for table in present.keys() & tables.keys():
                if not all(_is_whole(row, tables[table]) for row in db.execute(f"SELECT * FROM {table}")):
                    return f"a row of {table} cannot be read"
    except FAILURES as error:
        return None if getattr(error, "sqlite_errorname", "").startswith(_OUTSIDE_CAUSES) else str(error)
    return None


def set_aside(path: Path) -> Path:
    """Rename the file, with its write-ahead log, and return its new path."""
    kept = path.with_name(f"{path.stem}-damaged-{time.time_ns()}{path.suffix}")
    for ending in ("-wal", ""):
        with suppress(FileNotFoundError):
            Path(f"{path}{ending}").rename(f"{kept}{ending}")
    return kept


def set_aside_earlier(path: Path) -> list[Path]:
    return sorted(path.parent.glob(f"{path.stem}-damaged-*{path.suffix}"))


def salvage(kept: Path, db: sqlite3.Connection, most_rows: int) -> int:
    """Copy the rows that are whole into a new journal, under their own ids. Returns how many steps that saved."""
    for opened in (_read_only, _with_new_first_page):
        # An old SQLite cannot open a database from bytes.
        with suppress(*FAILURES, OSError, AttributeError), closing(opened(kept)) as damaged, db:
            # A text that is not UTF-8 must spoil only its own row.
            damaged.text_factory = lambda raw: raw.decode(errors="replace")
            damaged.execute("PRAGMA writable_schema = ON")  # With this, SQLite also reads a file that was cut short.
            db.execute("BEGIN")
            for table, columns in _tables(db).items():
                rows = (row for row in _readable_rows(damaged, table, most_rows) if _is_whole(row, columns))
                db.executemany(f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' * len(columns))})", rows)
    return int(db.execute("SELECT count(*) FROM steps").fetchone()[0])


def _with_new_first_page(path: Path) -> sqlite3.Connection:
    """A copy in memory, with the page that says where the tables start taken from an empty journal."""
    with closing(_empty_journal()) as empty:
        first = bytearray(empty.serialize()[: empty.execute("PRAGMA page_size").fetchone()[0]])
    first[28:32] = bytes(4)  # With no count of pages in the header, SQLite goes by the size.
    db = sqlite3.connect(":memory:")
    db.deserialize(first + path.read_bytes()[len(first) :])
    return db


def _empty_journal() -> sqlite3.Connection:
    db = sqlite3.connect(":memory:", isolation_level=None)
    upgrade(db)
    return db


def _readable_rows(db: sqlite3.Connection, table: str, most: int) -> Iterator[tuple[object, ...]]:
    """A scan would end at the first bad page, so each row is fetched by its id."""
    ids: set[int] = set()
    # Each way to learn the ids may be damaged too.
    for query, step in (
        (f"SELECT min(rowid) FROM {table}", 1),
        (f"SELECT max(rowid) FROM {table}", -1),
        (f"SELECT seq FROM sqlite_sequence WHERE name = '{table}'", -1),
    ):
        with suppress(*FAILURES):
            (end,) = db.execute(query).fetchone()
            ids.update(range(end, end + step * most, step))
    for row_id in sorted(each for each in ids if 0 < each < 2**53):
        with suppress(*FAILURES):
            yield from db.execute(f"SELECT * FROM {table} WHERE rowid = ?", [row_id]).fetchall()


def _is_whole(row: tuple[object, ...], columns: dict[str, str]) -> bool:
    if len(row) != len(columns):
        return False
    for value, (column, kind) in zip(row, columns.items(), strict=True):
        if value is not None and not isinstance(value, _TYPES[kind]):
            return False
        if isinstance(value, str) and column in _JSON_COLUMNS:
            try:
                json.loads(value)
            except ValueError:
                return False
    return True


def _tables(db: sqlite3.Connection) -> dict[str, dict[str, str]]:
    """Each table's columns, with their types."""
    names = [name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
    columns = "SELECT name, type FROM pragma_table_info(?)"
    return {name: dict(map(tuple, db.execute(columns, [name]))) for name in names if not name.startswith("sqlite_")}


def _read_only(path: Path) -> sqlite3.Connection:
    # Opened to write, SQLite would move the write-ahead log into the file on closing.
    return sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)
