"""The `pictures` table: the picture that came with a question. Each function takes the store last."""

import json

from orvima.errors import Reply
from orvima.journal.store import Store

MAX_BYTES = 50_000_000


def save(question: str, jpeg: bytes, mark: Reply | None, store: Store) -> None:
    """Add the picture, and drop the oldest ones that no longer fit."""
    store.db.execute(
        "INSERT OR IGNORE INTO pictures (question, mark, jpeg) VALUES (?, ?, ?)", (question, json.dumps(mark), jpeg)
    )
    store.db.execute(
        "DELETE FROM pictures WHERE id IN (SELECT id FROM "
        "(SELECT id, sum(length(jpeg)) OVER (ORDER BY id DESC) AS total FROM pictures) WHERE total > ?)",
        (MAX_BYTES,),
    )


def of_question(question: str, store: Store) -> bytes | None:
    row = store.db.execute("SELECT jpeg FROM pictures WHERE question = ?", (question,)).fetchone()
    return bytes(row["jpeg"]) if row else None
