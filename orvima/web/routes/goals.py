"""Giving a goal, and saving, reviewing, running and deleting recipes."""

from functools import partial
from typing import Annotated

import trio
from pydantic import Field, StringConstraints
from quart import Blueprint, abort, request

from orvima.agent.goals import NamedRecipe
from orvima.errors import OrvimaError, Reply
from orvima.journal import runs
from orvima.recipes.recipe import is_private
from orvima.recipes.recording import record
from orvima.recipes.router import MAX_GOAL
from orvima.recipes.store import Entry, RecipeStore, in_words
from orvima.session.dispatcher import Dispatcher
from orvima.tools.declaration import Args
from orvima.tools.router import Slots
from orvima.web.context import app_state, body, role, session_named

routes = Blueprint("goals", __name__)


class GoalBody(Args):
    goal: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_GOAL)]


class NewRecipe(Args):
    name: str
    run: Annotated[int, Field(ge=1, lt=2**63)] | None = None
    session: str | None = None
    goal: Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_GOAL)] = ""
    slots: Slots
    answers: Slots


class RecipeRun(Args):
    name: str
    values: Slots
    digest: str | None = None


class Review(Args):
    name: str
    # The digest of the content that the person was shown.
    digest: str


def _start(dispatcher: Dispatcher, goal: str, trusted: bool, brain: NamedRecipe | None = None) -> tuple[Reply, int]:
    if app_state().goals.under_way(dispatcher.session.id):
        abort(409, "This session is working on a goal. Wait for its result, or cancel it.")
    app_state().goals.start(dispatcher, goal, trusted=trusted, brain=brain)
    return {"ok": True, "state": "running"}, 202


@routes.post("/sessions/<session>/goal")
async def give(session: str) -> tuple[Reply, int]:
    return _start(session_named(session), (await body(GoalBody)).goal, trusted=role() == "human")


@routes.post("/sessions/<session>/recipe")
async def run_recipe(session: str) -> tuple[Reply, int]:
    dispatcher, wanted = session_named(session), await body(RecipeRun)
    brain = NamedRecipe(wanted.name, wanted.values, wanted.digest)
    found = await brain.route(dispatcher.settings)
    return _start(dispatcher, found.name, trusted=False, brain=brain)  # Running by name pre-approves nothing.


@routes.get("/sessions/<session>/result")
async def result(session: str) -> Reply:
    session_named(session)
    return await app_state().goals.result(session)


def _recipe_store() -> RecipeStore:
    return RecipeStore.of(app_state().host.settings)


def _view(entry: Entry) -> Reply:
    lines = in_words(entry.recipe) if entry.recipe else []
    private = list(filter(is_private, entry.recipe.slots)) if entry.recipe else []
    shown = {"path": str(entry.path), "digest": entry.digest, "shipped": entry.shipped}
    return entry.facts() | shown | {"lines": lines, "private": private}


@routes.get("/recipes")
async def recipes() -> Reply:
    return {"ok": True, "recipes": list(map(_view, await trio.to_thread.run_sync(_recipe_store().entries)))}


@routes.post("/recipes")
async def save() -> tuple[Reply, int]:
    new = await body(NewRecipe)
    if (new.run is None) == (new.session is None):
        raise OrvimaError("bad_argument", "Give either a run or a session.")
    goal, steps = await app_state().host.runtime.journal.read(partial(runs.recorded_steps, new.run, new.session))
    made = await trio.to_thread.run_sync(record, new.name, steps, new.goal or goal, new.slots, new.answers)
    entry = await trio.to_thread.run_sync(_recipe_store().save, new.name, made.recipe)
    return {"ok": True, "notes": made.notes} | _view(entry), 201


@routes.post("/recipes/review")
async def review() -> Reply:
    read = await body(Review)
    return {"ok": True} | _view(await trio.to_thread.run_sync(_recipe_store().review, read.name, read.digest))


@routes.delete("/recipes/<name>/review")
async def withdraw_review(name: str) -> Reply:
    return {"ok": True} | _view(await trio.to_thread.run_sync(_recipe_store().withdraw_review, name))


@routes.delete("/recipes/<name>")
async def delete(name: str) -> Reply:
    await trio.to_thread.run_sync(_recipe_store().delete, name, request.args.get("digest"))
    return {"ok": True}
