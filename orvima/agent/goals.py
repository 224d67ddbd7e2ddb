"""Works a goal to its end: by a reviewed recipe if one fits, and else by the model."""

import importlib
from collections.abc import Mapping

import attrs
import trio

from orvima.agent.errand import Brain, Ending, Errand, Outcome, Progress, no_progress
from orvima.agent.lifting import Lift
from orvima.demo import ORIGIN
from orvima.errors import OrvimaError
from orvima.recipes.replay import Replay
from orvima.recipes.router import Route, route
from orvima.recipes.shelf import Shelf
from orvima.session.dispatcher import Dispatcher

NO_MODEL = (
    "No model is set. Set ORVIMA_LLM_BASE to an OpenAI-compatible endpoint, such as https://api.openai.com/v1 or "
    "http://127.0.0.1:8080/v1, with ORVIMA_LLM_MODEL and, if it needs one, ORVIMA_LLM_KEY."
)
_NOT_FROM_A_HUMAN = (
    "A goal lifts such a hold only if it comes from a person: from a command whose stdin is a terminal, not a script's "
    "pipe or file, or with the dashboard's token."
)
_NOT_ASKED_FOR = "The goal did not plainly ask for just this act on this site, so it did not lift the hold."
# The page is not as the recipe expects, and a model may find another way.
_DRIFT = ("not_found", "ambiguous", "expectation", "stale_ref")


async def pursue(
    dispatcher: Dispatcher,
    goal: str,
    *,
    trusted: bool,
    progress: Progress = no_progress,
    brain: Brain | None = None,
    shelf: Shelf | None = None,
) -> Outcome:
    """`trusted` says that the goal came from a human, so it may lift the hold on the outward act that it asks for.

    Held steps are put to the dispatcher's caller. Raises only if the goal is empty or too long, or cannot be recorded.
    """
    settings = dispatcher.settings
    # Only the site is simulated in demo mode: mail and the like are as real as ever.
    lift = Lift(goal) if trusted else Lift(goal, only_on=ORIGIN) if settings.demo else None
    errand = Errand(goal, dispatcher.browsing().acting_for(attrs.evolve(dispatcher.caller, lifts=lift)), progress)
    if brain:
        errand.brain = brain.name
    else:
        errand.unlifted = _NOT_ASKED_FOR if trusted else _NOT_FROM_A_HUMAN
    return await errand.run("goal", brain.work if brain else _Usual(shelf or Shelf.of(settings), lift).work)


@attrs.frozen
class NamedRecipe:
    """The brain of `orvima recipe run`."""

    recipe: str
    values: Mapping[str, str]

    @property
    def name(self) -> str:
        return f"recipe {self.recipe}"

    async def work(self, errand: Errand) -> Ending:
        entry = await trio.to_thread.run_sync(Shelf.of(errand.dispatcher.settings).entry, self.recipe)
        return await _replay(errand, Route.to(entry, self.values))


async def _replay(errand: Errand, found: Route) -> Ending:
    errand.brain = f"recipe {found.name}"
    if (steps := len(found.recipe.steps)) > errand.dispatcher.settings.max_steps:
        raise OrvimaError("blocked", f"The recipe {found.name} has {steps} steps. Raise --max-steps to run it.")
    await errand.progress({"doing": f"Replaying {found.name}"})
    return Ending(True, await Replay(errand, found, errand.report).run())


@attrs.frozen
class _Usual:
    shelf: Shelf
    lift: Lift | None

    async def work(self, errand: Errand) -> Ending:
        settings = errand.dispatcher.settings
        has_model = bool(settings.llm_base)
        try:
            found = await trio.to_thread.run_sync(lambda: route(errand.goal, self.shelf.entries()))
        except OrvimaError as refusal:
            if not has_model:
                demo = " `orvima recipe list --mode demo` shows what the demo can do." if settings.demo else ""
                raise OrvimaError("not_found", f"{refusal}{demo} {NO_MODEL}") from None
            return await _plan(errand, "")
        if self.lift:
            self.lift.trust(found.recipe.site)
        try:
            return await _replay(errand, found)
        except OrvimaError as drift:
            # A model that started over could do again what the recipe has already sent.
            if not has_model or drift.code not in _DRIFT or drift.facts.get("acted", True):
                raise
            return await _plan(errand, f"{drift} Go on from there.")


async def _plan(errand: Errand, handover: str) -> Ending:
    await trio.to_thread.run_sync(importlib.import_module, "orvima.agent.browsing")  # The HTTP client is slow to load.
    from orvima.agent.browsing import browse_for

    model = f"model {errand.dispatcher.settings.llm_model}"
    errand.brain = f"{errand.brain}, then {model}" if handover else model
    return await browse_for(errand, handover)
