"""The `questions` table: what the human was asked and shown, and their answer. Each function takes the store last."""

import json
import sqlite3

import attrs

from orvima.errors import Reply
from orvima.journal.store import Store

# A question is written when it is asked, gets its picture, and is answered and ended, so this keeps about 5,000.
MAX_REVISIONS = 20_000
_WITH_MARKS = "SELECT questions.*, mark FROM questions LEFT JOIN pictures ON pictures.question = questions.id"


@attrs.frozen
class QuestionRecord:
    id: str
    session: str
    run: int | None
    asked: float
    # The card, with secrets masked.
    shown: Reply
    answer: str | None = None
    answered: float | None = None
    ending: str | None = None


def save(record: QuestionRecord, store: Store) -> None:
    """Add the question or replace it. Either gives it the highest revision, by which viewers find what is new."""
    revision = store.db.execute(
        "INSERT OR REPLACE INTO questions (id, session, run, asked, shown, answer, answered, ending) "
        "VALUES (:id, :session, :run, :asked, :shown, :answer, :answered, :ending)",
        attrs.asdict(record, recurse=False) | {"shown": json.dumps(record.shown)},
    ).lastrowid
    assert revision
    oldest = (revision - MAX_REVISIONS,)
    store.db.execute("DELETE FROM pictures WHERE question IN (SELECT id FROM questions WHERE revision <= ?)", oldest)
    store.db.execute("DELETE FROM questions WHERE revision <= ?", oldest)


def of_session(session: str, after_revision: int, most: int, store: Store) -> list[Reply]:
    """The session's questions that changed last, in the order of their changes."""
    rows = store.db.execute(
        f"{_WITH_MARKS} WHERE session = ? AND revision > ? ORDER BY revision DESC LIMIT ?",
        (session, after_revision, most),
    ).fetchall()
    return [_view(row) for row in reversed(rows)]


def of_run(run: int | None, most: int, store: Store) -> list[Reply]:
    rows = store.db.execute(f"{_WITH_MARKS} WHERE run = ? ORDER BY asked LIMIT ?", (run, most))
    return [_view(row) for row in rows]


def _view(row: sqlite3.Row) -> Reply:
    picture = {"picture": row["mark"] is not None, "mark": json.loads(row["mark"] or "null")}
    return dict(row) | {"shown": json.loads(row["shown"])} | picture
