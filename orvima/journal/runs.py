"""The `runs` table: a goal or a question, and how it ended. Each function takes the store last."""

import hashlib
import time

import attrs

from orvima.errors import OrvimaError
from orvima.journal.reading import steps_of_run
from orvima.journal.store import MAX_STEPS, Step, Store

MAX_RUNS = 5000
_MAX_ANSWER = 200_000


@attrs.frozen(kw_only=True)
class RunRecord:
    # Written again, since only now is it known which of its words were passwords.
    goal: str
    brain: str
    ok: bool
    answer: str
    steps: int
    tokens_in: int
    tokens_out: int


def begin(session: str, kind: str, goal: str, store: Store) -> int:
    run = store.db.execute(
        "INSERT INTO runs (session, kind, goal, brain, started) VALUES (?, ?, ?, '', ?)",
        (session, kind, goal, time.time()),
    ).lastrowid
    assert run
    store.db.execute("DELETE FROM runs WHERE id <= ?", (run - MAX_RUNS,))
    return run


def note_progress(run: int, goal: str, brain: str, tokens_in: int, tokens_out: int, store: Store) -> None:
    """The goal is written again, since a step may have shown that one of its words is a password."""
    store.db.execute(
        "UPDATE runs SET goal = ?, brain = ?, tokens_in = ?, tokens_out = ? WHERE id = ?",
        (goal, brain, tokens_in, tokens_out, run),
    )


def finish(run: int, record: RunRecord, store: Store) -> None:
    store.db.execute(
        "UPDATE runs SET goal = :goal, brain = :brain, ok = :ok, answer = :answer, steps = :steps, "
        "tokens_in = :tokens_in, tokens_out = :tokens_out, ended = :ended WHERE id = :id",
        attrs.asdict(record) | {"id": run, "ended": time.time(), "answer": record.answer[:_MAX_ANSWER]},
    )


def note_person_acted(session: str, store: Store) -> None:
    """Mark the session's last finished step. What the person did is not kept, so a recipe would lack it."""
    store.db.execute(
        "UPDATE steps SET outcome = json_set(outcome, '$.person_acted', json('true')) "
        "WHERE id = (SELECT max(id) FROM steps WHERE session = ? AND outcome IS NOT NULL)",
        (session,),
    )


def id_prefix(name: str) -> str:
    """The prefix of the ids of all sessions with this name."""
    return hashlib.sha256(name.encode(errors="replace")).hexdigest()[:8] + "_"


def recorded_steps(run: int | None, session: str | None, store: Store) -> tuple[str, list[Step]]:
    """The goal and the steps of a run or a session; with neither, of whichever last did something in a page."""
    if run is None and session is None:
        last = store.db.execute(
            "SELECT run, session FROM steps WHERE (elements != '[]' OR tool = 'browse_navigate') "
            "AND (run IS NULL OR run NOT IN (SELECT id FROM runs WHERE kind = 'research')) ORDER BY id DESC LIMIT 1"
        ).fetchone()
        if not last:
            raise OrvimaError("not_found", "The journal holds no errand yet. Do one first.")
        run, session = last
    elif session is not None:
        named = store.db.execute(
            "SELECT session FROM steps WHERE session = ? OR session GLOB ? ORDER BY id DESC LIMIT 1",
            (session, f"{id_prefix(session)}*"),
        ).fetchone()
        if not named:
            raise OrvimaError("not_found", f"The journal has no session with the id or name {session[:80]!r}.")
        [session] = named
    if run is None:
        rows = store.db.execute("SELECT * FROM steps WHERE session = ? ORDER BY id", (session,))
        return "", [Step.of(row) for row in rows]
    row = store.db.execute("SELECT goal, ok, kind FROM runs WHERE id = ?", (run,)).fetchone()
    if not row:
        raise OrvimaError("not_found", f"There is no run {run}.")
    if not row["ok"] or row["kind"] == "research":
        raise OrvimaError("unavailable", f"Run {run} is not a goal that was done, so it cannot become a recipe.")
    return row["goal"], steps_of_run(run, MAX_STEPS, store)
