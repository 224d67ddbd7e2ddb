"""The journal's tables, and how a file of each earlier format is brought up to date."""

import json
import sqlite3

_FORMAT_1 = """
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
"""
_FORMAT_2 = """
CREATE TABLE questions (
    revision INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    session TEXT NOT NULL,
    run INTEGER,
    asked REAL NOT NULL,
    shown TEXT NOT NULL,
    answer TEXT,
    answered REAL,
    ending TEXT
);
CREATE INDEX questions_by_session ON questions (session, revision);
CREATE TABLE pictures (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    question TEXT NOT NULL UNIQUE,
    mark TEXT NOT NULL,
    jpeg BLOB NOT NULL
);
"""
FORMAT_VERSION = 2


def upgrade(db: sqlite3.Connection) -> None:
    """Bring the file to the present format in one transaction, so that a failure leaves it as it was."""
    with db:
        db.execute("BEGIN IMMEDIATE")
        (version,) = db.execute("PRAGMA user_version").fetchone()  # Another process may have been quicker.
        if version < 1:
            _create(db, _FORMAT_1)
        if version < 2:
            _create(db, _FORMAT_2)
            _add_questions_of_steps(db)
            db.execute("PRAGMA user_version = 2")


def _create(db: sqlite3.Connection, statements: str) -> None:
    for statement in statements.split(";"):  # `executescript` would commit.
        db.execute(statement)


def _add_questions_of_steps(db: sqlite3.Connection) -> None:
    """Format 1 has only each step's decision. A held step and its later repeats are one question."""
    unanswered: dict[tuple[str, ...], int | None] = {}
    for step in db.execute("SELECT * FROM steps WHERE verdict IS NOT NULL ORDER BY id").fetchall():
        verdict, call = json.loads(step["verdict"]), (step["session"], step["tool"], step["target"] or step["args"])
        if (decision := verdict.get("decision")) not in ("held", "approved", "denied"):
            continue
        if call not in unanswered:
            what = f"{step['tool'].removeprefix('browse_')} {step['target'] or ''}".strip()
            shown = {"tool": step["tool"], "what": what, "tier": verdict.get("tier"), "reason": verdict.get("reason")}
            unanswered[call] = db.execute(
                "INSERT INTO questions (id, session, run, asked, shown, ending) VALUES (?, ?, ?, ?, ?, 'expired')",
                (f"step-{step['id']}", step["session"], step["run"], step["started"], json.dumps(shown)),
            ).lastrowid
        if decision != "held":
            db.execute(
                "UPDATE questions SET answer = ?, answered = ?, ending = 'used' WHERE revision = ?",
                (decision, step["started"], unanswered.pop(call)),
            )
