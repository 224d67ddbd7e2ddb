"""Past runs and sessions from the journal, their export, and the owner's analytics."""

import hmac
import unicodedata
from functools import partial
from typing import Annotated

import attrs
import trio
from pydantic import Field
from quart import Blueprint, Response, abort, request

from orvima.errors import OrvimaError, Reply
from orvima.journal import Step, pictures, questions, reading
from orvima.tools.declaration import Args
from orvima.web.context import app_state, body, number_in
from orvima.web.export import ExportedRecord, as_html
from orvima.web.live.transcript import question_view, step_view

routes = Blueprint("history", __name__)
PAGE = 50
MAX_STEPS = 1000
# As the limit of a query.
_ALL = -1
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
    return {
        "ok": True,
        "steps": list(map(step_view, steps)),
        "questions": list(map(question_view, _with_endings(asked))),
    }


def _with_endings(asked: list[Reply]) -> list[Reply]:
    """A question that has no ending and is not in the ledger was lost with an earlier hub."""
    gate = app_state().host.runtime.gate
    return [each if each["ending"] or gate.find(each["id"]) else each | {"ending": "lost"} for each in asked]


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


@routes.get("/history/pictures/<question>")
async def picture(question: str) -> Response:
    if jpeg := await app_state().host.runtime.journal.read(partial(pictures.of_question, question)):
        return Response(jpeg, mimetype="image/jpeg")
    raise OrvimaError("not_found", "That question had no picture, or newer ones have taken its place.")


@routes.get("/history/runs/<run>/export")
async def export_run(run: str) -> Response:
    journal, run_id = app_state().host.runtime.journal, number_in(run, "A run's id")
    if not (found := await journal.read(partial(reading.run_with_id, run_id))):
        raise OrvimaError("not_found", f"There is no run {run_id}.")
    steps = await journal.read(partial(reading.steps_of_run, run_id, _ALL))
    asked = await journal.read(partial(questions.of_run, run_id, _ALL))
    return await _exported(f"run-{run_id}", ExportedRecord(found["session"], found, steps, asked))


@routes.get("/history/sessions/<session>/export")
async def export_session(session: str) -> Response:
    journal = app_state().host.runtime.journal
    if not (steps := await journal.latest(session, most=_ALL)):
        raise OrvimaError("not_found", "The journal has no steps of that session.")
    asked = await journal.read(partial(questions.of_session, session, 0, _ALL))
    return await _exported(f"session-{session}", ExportedRecord(session, None, steps, asked))


async def _exported(name: str, record: ExportedRecord) -> Response:
    runtime = app_state().host.runtime
    ids = [each["id"] for each in record.questions if each["picture"]]
    found = {each: await runtime.journal.read(partial(pictures.of_question, each)) for each in ids}
    record = attrs.evolve(record, questions=_with_endings(record.questions), pictures=found)
    live = runtime.sessions.get(record.session)
    secrets = (live.session.services.secrets if live else runtime.secrets).snapshot()
    html = await trio.to_thread.run_sync(as_html, record, secrets, abandon_on_cancel=True)
    headers = {"Content-Disposition": f'attachment; filename="orvima-{name}.html"'}
    return Response(html.encode(errors="replace"), content_type="text/html; charset=utf-8", headers=headers)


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
