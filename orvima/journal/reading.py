"""The dashboard's queries: steps, runs, sessions and totals. Each takes the store last, for `Journal.read`."""

import json
import math
from collections import defaultdict
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta

from orvima.errors import Reply
from orvima.journal.store import Step, Store


def before_last(session: str, count: int, store: Store) -> int:
    """The id after which a session's last `count` steps come."""
    row = store.db.execute(
        "SELECT id FROM steps WHERE session = ? ORDER BY id DESC LIMIT 1 OFFSET ?", (session, count)
    ).fetchone()
    return int(row["id"]) if row else 0


def steps_after(session: str, after: int, also: Sequence[int], most: int, store: Store) -> list[Step]:
    """The steps whose ids are in `also`, then up to `most` steps after the id `after`."""
    again = store.db.execute(
        "SELECT * FROM steps WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id", (json.dumps(also),)
    ).fetchall()
    new = store.db.execute(
        "SELECT * FROM steps WHERE session = ? AND id > ? ORDER BY id LIMIT ?", (session, after, most)
    ).fetchall()
    return [Step.of(row) for row in again + new]


def runs(session: str | None, before: int | None, most: int, store: Store) -> list[Reply]:
    """A page of runs, newest first."""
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
    """Sessions with steps outside any run, such as an MCP client's. Newest first; `id` is the first step's."""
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


_DAY = "date(started, 'unixepoch', 'localtime')"
_DECISION = "json_extract(verdict, '$.decision')"
_RUNS = f"""
SELECT {_DAY} AS day, sum(ok IS 1) AS passed, sum(ok IS 0) AS failed, sum(tokens_in) AS tokens_in,
    sum(tokens_out) AS tokens_out
FROM runs WHERE started >= ? GROUP BY day
"""
_STEPS = f"""
SELECT {_DAY} AS day, count(*) AS steps, sum({_DECISION} IS 'approved') AS approved,
    sum({_DECISION} IS 'denied') AS denied, sum({_DECISION} IS 'held') AS unanswered
FROM steps WHERE started >= ? GROUP BY day
"""
# Held steps are left out: their time is mostly the wait for the user.
_TIMES = f"""
SELECT tool, ms FROM steps
WHERE started >= ? AND ms IS NOT NULL AND coalesce({_DECISION}, '') NOT IN ('approved', 'denied', 'held') ORDER BY ms
"""
_COUNTS = ("passed", "failed", "tokens_in", "tokens_out", "steps", "approved", "denied", "unanswered")


def summary(days: int, store: Store) -> Reply:
    """Totals of runs, step times, approvals and tokens over the last `days` local days. They include no page text."""
    first = date.today() - timedelta(days - 1)
    since = (datetime.combine(first, time()).timestamp(),)
    by_day: dict[str, Reply] = {str(first + timedelta(n)): dict.fromkeys(_COUNTS, 0) for n in range(days)}
    for query in (_RUNS, _STEPS):
        for row in store.db.execute(query, since):
            by_day.get(row["day"], {}).update(row)
    totals = {name: sum(day[name] for day in by_day.values()) for name in _COUNTS}
    runs = totals["passed"] + totals["failed"]
    times = store.db.execute(_TIMES, since).fetchall()
    by_tool = defaultdict(list)
    for tool, ms in times:
        by_tool[tool].append(ms)
    return {
        "totals": totals | {"runs": runs, "pass_rate": totals["passed"] / runs if runs else None},
        "days": [{"day": day} | counts for day, counts in by_day.items()],
        "step_times": _spread([ms for _, ms in times]) if times else None,
        "tools": sorted(
            ({"tool": tool} | _spread(each) for tool, each in by_tool.items()), key=lambda row: -row["steps"]
        ),
    }


def _spread(ordered: list[float]) -> Reply:
    def rank(share: float) -> float:
        return round(ordered[math.ceil(share * len(ordered)) - 1], 1)

    return {"steps": len(ordered), "median_ms": rank(0.5), "p95_ms": rank(0.95)}
