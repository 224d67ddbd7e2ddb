"""Totals for the owner: runs, step times, holds and model tokens. No page's words are in them."""

import math
from collections import defaultdict
from datetime import date, datetime, time, timedelta

from orvima.errors import Reply
from orvima.journal.store import Store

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
# A held step's time is mostly the human's.
_TIMES = f"""
SELECT tool, ms FROM steps
WHERE started >= ? AND ms IS NOT NULL AND coalesce({_DECISION}, '') NOT IN ('approved', 'denied', 'held') ORDER BY ms
"""
_COUNTS = ("passed", "failed", "tokens_in", "tokens_out", "steps", "approved", "denied", "unanswered")


def summary(days: int, store: Store) -> Reply:
    """Over the last `days` local days, today included."""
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
