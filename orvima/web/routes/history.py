"""Past runs and sessions from the journal, and the owner's analytics."""

import hmac
import unicodedata
from functools import partial
from typing import Annotated

import trio
from pydantic import Field
from quart import Blueprint, abort, request

from orvima.errors import OrvimaError, Reply
from orvima.journal import Step, questions, reading
from orvima.tools.declaration import Args
from orvima.web.context import app_state, body, number_in
from orvima.web.live.transcript import step_view

routes = Blueprint("history", __name__)
PAGE = 50
MAX_STEPS = 1000
_WRONG_GUESS_SECONDS = 0.5


class AnalyticsBody(Args):
    passphrase: str = ""
    days: Annotated[int, Field(ge=1, le=366)] = 30


@routes.get("/history/runs")
async def runs() -> Reply:
    runtime, before = app_state().host.runtime, number_in(request.args.get("before"), "before")
    found = await runtime.journal.read(partial(reading.runs, None, before, PAGE + 1))
    rows = [run | {"running": run["ended"] is None and run["session"] in runtime.sessions} for run in found[:PAGE]]
    return {"ok": True, "runs": rows, "more": len(found) > PAGE}


@routes.get("/history/runs/<run>")
async def run_steps(run: str) -> Reply:
    journal, run_id = app_state().host.runtime.journal, number_in(run, "A run's id")
    steps = await journal.read(partial(reading.steps_of_run, run_id, MAX_STEPS))
    return _record(steps, await journal.read(partial(questions.of_run, run_id, MAX_STEPS)))


def _record(steps: list[Step], asked: list[Reply]) -> Reply:
    """A question that has no ending and is not in the ledger was lost with an earlier hub."""
    gate = app_state().host.runtime.gate
    asked = [each if each["ending"] or gate.find(each["id"]) else each | {"ending": "lost"} for each in asked]
    return {"ok": True, "steps": list(map(step_view, steps)), "questions": asked}


@routes.get("/history/sessions")
async def sessions() -> Reply:
    before = number_in(request.args.get("before"), "before")
    found = await app_state().host.runtime.journal.read(partial(reading.sessions, before, PAGE + 1))
    return {"ok": True, "sessions": found[:PAGE], "more": len(found) > PAGE}


@routes.get("/history/sessions/<session>")
async def session_steps(session: str) -> Reply:
    journal = app_state().host.runtime.journal
    steps = await journal.latest(session, most=MAX_STEPS)
    return _record(steps, await journal.read(partial(questions.of_session, session, 0, MAX_STEPS)))


@routes.post("/analytics")
async def totals() -> Reply:
    query, host = await body(AnalyticsBody), app_state().host
    if not (passphrase := host.settings.owner_passphrase):
        raise OrvimaError("unavailable", "Set `ORVIMA_OWNER_PASSPHRASE` and run `orvima serve` to see analytics.")
    if not query.passphrase:
        abort(403, "Give the owner's passphrase.")
    async with app_state().passphrase_lock:
        if not hmac.compare_digest(_as_typed(query.passphrase), _as_typed(passphrase)):
            with trio.CancelScope(shield=True):  # Hanging up must not hasten the next guess.
                await trio.sleep(_WRONG_GUESS_SECONDS)
            abort(403, "That is not the owner's passphrase.")
    return {"ok": True} | await host.runtime.journal.read(
        partial(reading.summary, query.days, [*host.runtime.sessions])
    )


def _as_typed(text: str) -> bytes:
    return unicodedata.normalize("NFC", text.strip()).encode(errors="replace")
