"""The dashboard's queries: steps, runs, sessions and totals. Each takes the store last, for `Journal.read`."""

import json
import math
from collections import defaultdict
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta

from orvima.errors import Reply
from orvima.journal.store import Step, Store

# A request for help, such as a login, is a question but not a hold.
_IS_HOLD = "json_extract(shown, '$.errand') IS NOT 1"
_ANSWERS = """
count(*) FILTER (WHERE answer = 'approved') AS approved,
count(*) FILTER (WHERE answer IN ('denied', 'revoked')) AS denied,
count(*) FILTER (WHERE answer IS NULL) AS unanswered
"""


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
    return [
        dict(row)
        | ({"ok": bool(row["ok"])} if row["ended"] else {"steps": _steps_so_far(row["id"], row["session"], store)})
        for row in rows.fetchall()
    ]


def run_with_id(run: int | None, store: Store) -> Reply | None:
    row = store.db.execute("SELECT * FROM runs WHERE id = ?", (run,)).fetchone()
    return dict(row) if row else None


def _steps_so_far(run: int, session: str, store: Store) -> int:
    """A run's own count is written when it ends, which one that was interrupted never does."""
    return int(
        store.db.execute("SELECT count(*) FROM steps WHERE session = ? AND run = ?", (session, run)).fetchone()[0]
    )


def steps_of_run(run: int | None, most: int, store: Store) -> list[Step]:
    return [
        Step.of(row) for row in store.db.execute("SELECT * FROM steps WHERE run = ? ORDER BY id LIMIT ?", (run, most))
    ]


def sessions(before: int | None, most: int, store: Store) -> list[Reply]:
    """Sessions with steps outside any run, such as an MCP client's. Newest first; `id` is the first step's."""
    rows = store.db.execute(
        """
        SELECT min(id) AS id, session, min(started) AS started, max(started + coalesce(ms, 0) / 1000) AS ended,
            count(*) AS steps,
            count(*) FILTER (WHERE json_extract(outcome, '$.code') NOT IN ('held', 'denied')) AS failed,
            (SELECT json_extract(args, '$.url') FROM steps
             WHERE session = each.session AND json_extract(args, '$.url') IS NOT NULL ORDER BY id LIMIT 1) AS url
        FROM steps AS each WHERE run IS NULL GROUP BY session
        HAVING ?1 IS NULL OR min(id) < ?1 ORDER BY 1 DESC LIMIT ?2
        """,
        (before, most),
    )
    answers = f"SELECT {_ANSWERS} FROM questions WHERE session = ? AND run IS NULL AND {_IS_HOLD}"
    return [dict(row) | dict(store.db.execute(answers, (row["session"],)).fetchone()) for row in rows.fetchall()]


_DAY = "date(started, 'unixepoch', 'localtime')"
_DECISION = "json_extract(verdict, '$.decision')"
_RUNS = f"""
SELECT {_DAY} AS day, sum(ok IS 1) AS passed, sum(ok IS 0) AS failed,
    sum(ended IS NULL AND session NOT IN (SELECT value FROM json_each(:live))) AS interrupted,
    sum(tokens_in) AS tokens_in, sum(tokens_out) AS tokens_out
FROM runs WHERE started >= :since GROUP BY day
"""
_STEPS = f"SELECT {_DAY} AS day, count(*) AS steps FROM steps WHERE started >= :since GROUP BY day"
_HOLDS = f"""
SELECT date(asked, 'unixepoch', 'localtime') AS day, {_ANSWERS}
FROM questions WHERE asked >= :since AND {_IS_HOLD} GROUP BY day
"""
# Held steps are left out: their time is mostly the wait for the user.
_TIMES = f"""
SELECT tool, ms FROM steps
WHERE started >= :since AND ms IS NOT NULL AND coalesce({_DECISION}, '') NOT IN ('approved', 'denied', 'held')
ORDER BY ms
"""
_COUNTS = ("passed", "failed", "interrupted", "tokens_in", "tokens_out", "steps", "approved", "denied", "unanswered")


def summary(days: int, live_sessions: Sequence[str], store: Store) -> Reply:
    """Totals of runs, step times, approvals and tokens over the last `days` local days. They include no page text."""
    first = date.today() - timedelta(days - 1)
    given = {"since": datetime.combine(first, time()).timestamp(), "live": json.dumps(live_sessions)}
    by_day: dict[str, Reply] = {str(first + timedelta(n)): dict.fromkeys(_COUNTS, 0) for n in range(days)}
    for query in (_RUNS, _STEPS, _HOLDS):
        for row in store.db.execute(query, given):
            by_day.get(row["day"], {}).update(row)
    totals = {name: sum(day[name] for day in by_day.values()) for name in _COUNTS}
    runs = totals["passed"] + totals["failed"] + totals["interrupted"]
    times = store.db.execute(_TIMES, given).fetchall()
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
