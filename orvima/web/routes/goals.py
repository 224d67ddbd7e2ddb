"""Giving a goal, and saving and reviewing recipes."""

from functools import partial
from typing import Annotated

import trio
from pydantic import Field, StringConstraints
from quart import Blueprint, abort

from orvima.errors import OrvimaError, Reply
from orvima.journal import runs
from orvima.recipes.recording import record
from orvima.recipes.router import MAX_GOAL
from orvima.recipes.store import Entry, RecipeStore, in_words
from orvima.tools.declaration import Args
from orvima.web.context import app_state, body, role, session_named

routes = Blueprint("goals", __name__)


class GoalBody(Args):
    goal: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_GOAL)]


class NewRecipe(Args):
    name: str
    run: Annotated[int, Field(ge=1, lt=2**63)] | None = None
    session: str | None = None


class Review(Args):
    name: str
    # The digest of the content that the person was shown.
    digest: str


@routes.post("/sessions/<session>/goal")
async def give(session: str) -> tuple[Reply, int]:
    dispatcher, goal = session_named(session), (await body(GoalBody)).goal
    if app_state().goals.under_way(session):
        abort(409, "This session is working on a goal. Wait for its result, or cancel it.")
    app_state().goals.start(dispatcher, goal, trusted=role() == "human")
    return {"ok": True, "state": "running"}, 202


@routes.get("/sessions/<session>/result")
async def result(session: str) -> Reply:
    session_named(session)
    return await app_state().goals.result(session)


def _recipe_store() -> RecipeStore:
    return RecipeStore.of(app_state().host.settings)


def _view(entry: Entry) -> Reply:
    lines = in_words(entry.recipe) if entry.recipe else []
    return entry.facts() | {"path": str(entry.path), "digest": entry.digest, "lines": lines}


@routes.get("/recipes")
async def recipes() -> Reply:
    return {"ok": True, "recipes": list(map(_view, await trio.to_thread.run_sync(_recipe_store().entries)))}


@routes.post("/recipes")
async def save() -> tuple[Reply, int]:
    new = await body(NewRecipe)
    if (new.run is None) == (new.session is None):
        raise OrvimaError("bad_argument", "Give either a run or a session.")
    goal, steps = await app_state().host.runtime.journal.read(partial(runs.recorded_steps, new.run, new.session))
    entry = await trio.to_thread.run_sync(_recipe_store().save, new.name, record(new.name, steps, goal, {}))
    return {"ok": True} | _view(entry), 201


@routes.post("/recipes/review")
async def review() -> Reply:
    read = await body(Review)
    return {"ok": True} | _view(await trio.to_thread.run_sync(_recipe_store().review, read.name, read.digest))
