"""The `router` toolset: saves and replays recipes. Only the user can review a recipe; no tool can."""

from collections.abc import Sequence
from typing import Annotated

import trio
from pydantic import Field

from orvima.errors import OrvimaError, Reply
from orvima.page.reading.targets import Element
from orvima.recipes.recording import record
from orvima.recipes.replay import Replay
from orvima.recipes.router import MAX_GOAL, Route, route
from orvima.recipes.store import RecipeStore
from orvima.tools.browse.arguments import Short
from orvima.tools.call import Call
from orvima.tools.declaration import Args, Effect, tool

_HISTORY = 5000
Slots = Annotated[dict[Short, Annotated[str, Field(max_length=100_000)]], Field(max_length=200, default_factory=dict)]


@tool("goal_list_recipes", Effect.READS, "List the saved recipes, with the goals that each fits and its slots.")
async def list_recipes(call: Call, args: Args) -> Reply:
    entries = await trio.to_thread.run_sync(RecipeStore.of(call.dispatcher.settings).entries)
    note = "" if entries else "There are none. Do an errand, then use goal_save_recipe."
    return {"recipes": [each.facts() for each in entries], "note": note}


class _SlotArgs(Args):
    slots: Slots

    def recorded(self, elements: Sequence[Element]) -> Reply:
        # A slot's value may be a password. Each fill step records its own value, once its field is known.
        return {"slots": list(self.slots)} if self.slots else {}


class GoalArgs(_SlotArgs):
    goal: Annotated[str, Field(min_length=1, max_length=MAX_GOAL)]

    async def route(self, call: Call) -> Route:
        recipe_store = RecipeStore.of(call.dispatcher.settings)
        return await trio.to_thread.run_sync(lambda: route(self.goal, recipe_store.entries(), self.slots))


@tool("goal_route", Effect.READS, "Say which reviewed recipe a goal would run, and with what values. Runs nothing.")
async def route_goal(call: Call, args: GoalArgs) -> Reply:
    found = await args.route(call)
    return {"recipe": found.name, "slots": dict(found.values)}


class _HeldReplay:
    """The step at which a replay was held, so that repeating the call resumes there and repeats no step."""

    _position: tuple[Route, int, int] | None = None

    async def save(self, call: Call, route: Route, done: int) -> None:
        [last] = await call.dispatcher.history(None, 1)
        self._position = (route, done, last.id)

    async def resume(self, call: Call, route: Route) -> int:
        position, self._position = self._position, None
        if not position or position[0] != route:
            return 0
        since = [step for step in await call.dispatcher.history(None, 100) if step.id > position[2]]
        if any("verified" in (step.outcome or {}) and step.tool != "browse_wait_for" for step in since):
            raise OrvimaError(
                "blocked",
                f"The page has been used since {route.name} was held at step {position[1] + 1}, so nothing was done. "
                "Another goal_run starts it over, and repeats the steps before that.",
            )
        return position[1]


@tool(
    "goal_run",
    Effect.ACTS,
    "Replay the reviewed recipe that fits a goal, or that it names. slots gives values by name. "
    "Each step is gated and verified, and it stops at the first drift.",
)
async def run_goal(call: Call, args: GoalArgs) -> Reply:
    found = await args.route(call)
    held = call.dispatcher.kept(_HeldReplay)
    done = await held.resume(call, found)
    steps: list[str] = []
    so_far = call.so_far
    so_far |= {"recipe": found.name, "steps": steps, "note": "The next step was under way."}

    async def report(tool: str, words: str, reply: Reply) -> None:
        so_far["values"] = replay.values
        if reply["ok"]:
            steps.append(words)
            await call.progress(f"Step {replay.done} of {len(found.recipe.steps)}: {words}")

    replay = Replay(call.dispatcher.browsing(), found, report, done)
    try:
        answer = await replay.run()
    except OrvimaError as error:
        again = " The steps before it were done, and goal_run would do them again." if replay.done else ""
        if error.code == "held" or error.facts.get("nothing_sent"):
            await held.save(call, found, replay.done)
            again = " The same goal_run then goes on from this step, if the page has been left alone."
        raise OrvimaError(error.code, f"{error}{again}", recipe=found.name, values=replay.values, steps=steps) from None
    return {"verified": True, "recipe": found.name, "values": replay.values, "steps": steps, "result": answer}


class SaveArgs(_SlotArgs):
    name: Short
    goal: Annotated[str, Field(max_length=MAX_GOAL)] = ""
    answers: Slots


@tool(
    "goal_save_recipe",
    Effect.ACTS,
    "Save this session's steps, since the last save, as a recipe for your user to review. What was typed becomes "
    "slots; goal words the errand with those values in it, and slots names further values that vary. "
    "If it replies with questions, call again with answers by id.",
)
async def save_recipe(call: Call, args: SaveArgs) -> Reply:
    history = await call.dispatcher.history(None, _HISTORY)
    saves = [at for at, step in enumerate(history) if step.tool == save_recipe.name and (step.outcome or {}).get("ok")]
    since = history[saves[-1] + 1 if saves else 0 :]
    made = await trio.to_thread.run_sync(record, args.name, since, args.goal, args.slots, args.answers)
    entry = await trio.to_thread.run_sync(RecipeStore.of(call.dispatcher.settings).save, args.name, made.recipe)
    note = f"It runs once your user has reviewed it: `orvima recipe review {entry.name}`, or in the dashboard."
    return entry.facts() | {"path": str(entry.path), "note": " ".join([*made.notes, note])}


TOOLS = (list_recipes, route_goal, run_goal, save_recipe)
