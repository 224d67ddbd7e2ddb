"""What viewers ask of the journal. Each function takes the store last, for `Journal.read`."""

import json
from collections.abc import Sequence

from orvima.errors import Reply
from orvima.journal.store import Step, Store


def before_last(session: str, count: int, store: Store) -> int:
    """The id after which a session's last `count` steps come."""
    row = store.db.execute(
        "SELECT id FROM steps WHERE session = ? ORDER BY id DESC LIMIT 1 OFFSET ?", (session, count)
    ).fetchone()
    return int(row["id"]) if row else 0


def steps_after(session: str, after: int, also: Sequence[int], most: int, store: Store) -> list[Step]:
    """The steps of `also`, and then up to `most` that follow `after`."""
    again = store.db.execute(
        "SELECT * FROM steps WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id", (json.dumps(also),)
    ).fetchall()
    new = store.db.execute(
        "SELECT * FROM steps WHERE session = ? AND id > ? ORDER BY id LIMIT ?", (session, after, most)
    ).fetchall()
    return [Step.of(row) for row in again + new]


def runs(session: str | None, before: int | None, most: int, store: Store) -> list[Reply]:
    """Newest first."""
    whose = "session = ?1" if session else "?1 IS NULL"
    rows = store.db.execute(
        f"SELECT * FROM runs WHERE {whose} AND (?2 IS NULL OR id < ?2) ORDER BY id DESC LIMIT ?3",
        (session, before, most),
    )
    return [dict(row) | {"ok": None if row["ok"] is None else bool(row["ok"])} for row in rows]


def steps_of_run(run: int | None, most: int, store: Store) -> list[Step]:
    return [
        Step.of(row) for row in store.db.execute("SELECT * FROM steps WHERE run = ? ORDER BY id LIMIT ?", (run, most))
    ]


def sessions(before: int | None, most: int, store: Store) -> list[Reply]:
    """Those with steps outside any run, as an MCP client's are. Newest first; `id` is their first step's."""
    rows = store.db.execute(
        """
        SELECT min(id) AS id, session, min(started) AS started, max(started + coalesce(ms, 0) / 1000) AS ended,
            count(*) AS steps, coalesce(sum(json_extract(outcome, '$.ok') = 0), 0) AS failed,
            (SELECT json_extract(args, '$.url') FROM steps
             WHERE session = each.session AND json_extract(args, '$.url') IS NOT NULL ORDER BY id LIMIT 1) AS url
        FROM steps AS each WHERE run IS NULL GROUP BY session
        HAVING ?1 IS NULL OR min(id) < ?1 ORDER BY 1 DESC LIMIT ?2
        """,
        (before, most),
    )
    return [dict(row) for row in rows]
