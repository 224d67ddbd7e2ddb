"""Runs a goal: with a reviewed recipe if one fits, and otherwise with the model."""

from collections.abc import Mapping

import attrs
import trio

from orvima.actors import import_in_thread
from orvima.agent.preapproval import GoalPreapproval
from orvima.agent.run import Brain, Ending, Outcome, Progress, Run, no_progress
from orvima.demo import ORIGIN
from orvima.errors import OrvimaError
from orvima.recipes.replay import Replay
from orvima.recipes.router import Route, route
from orvima.recipes.store import RecipeStore
from orvima.session.dispatcher import Dispatcher
from orvima.settings import Settings

NO_MODEL = (
    "No model is set. Set ORVIMA_LLM_BASE to an OpenAI-compatible endpoint, such as https://api.openai.com/v1 or "
    "http://127.0.0.1:8080/v1, with ORVIMA_LLM_MODEL and, if it needs one, ORVIMA_LLM_KEY."
)
_NOT_FROM_A_HUMAN = (
    "A goal pre-approves an action only if it comes from a person: from a command whose stdin is a terminal, not a "
    "script's pipe or file, or with the dashboard's token."
)
_NOT_ASKED_FOR = "The goal did not plainly ask for this action on this site, so it did not pre-approve it."
# The page is not as the recipe expects, and a model may find another way.
_DRIFT = ("not_found", "ambiguous", "expectation", "stale_ref")


async def pursue(
    dispatcher: Dispatcher,
    goal: str,
    *,
    trusted: bool,
    progress: Progress = no_progress,
    brain: Brain | None = None,
    recipe_store: RecipeStore | None = None,
) -> Outcome:
    """Run a goal. `trusted` means that a human gave it, so it may pre-approve the outward action that it asks for.

    Held steps are put to the dispatcher's caller. Raises only if the goal is empty or too long, or cannot be recorded.
    """
    settings = dispatcher.settings
    # Only the site is simulated in demo mode: mail and the like are as real as ever.
    preapproval = GoalPreapproval(goal) if trusted else GoalPreapproval(goal, only_on=ORIGIN) if settings.demo else None
    run = Run(
        goal, dispatcher.browsing().acting_for(attrs.evolve(dispatcher.caller, preapproves=preapproval)), progress
    )
    if brain:
        run.brain = brain.name
    else:
        run.not_preapproved_because = _NOT_ASKED_FOR if trusted else _NOT_FROM_A_HUMAN
    return await run.execute(
        "goal", brain.work if brain else _DefaultBrain(recipe_store or RecipeStore.of(settings), preapproval).work
    )


@attrs.frozen
class NamedRecipe:
    """The brain of `orvima recipe run`, and of Run on the dashboard's Recipes page."""

    recipe: str
    values: Mapping[str, str]
    # The content that the person was shown, if the recipe may run only as that.
    digest: str | None = None

    @property
    def name(self) -> str:
        return f"recipe {self.recipe}"

    async def route(self, settings: Settings) -> Route:
        entry = await trio.to_thread.run_sync(RecipeStore.of(settings).entry, self.recipe)
        entry.check_unchanged(self.digest)
        return Route.to(entry, self.values)

    async def work(self, run: Run) -> Ending:
        return await _replay(run, await self.route(run.dispatcher.settings))


async def _replay(run: Run, found: Route) -> Ending:
    run.brain = f"recipe {found.name}"
    if (steps := len(found.recipe.steps)) > run.dispatcher.settings.max_steps:
        raise OrvimaError("blocked", f"The recipe {found.name} has {steps} steps. Raise --max-steps to run it.")
    await run.progress({"doing": f"Replaying {found.name}"})
    replay = Replay(run, found, run.report)
    try:
        return Ending(True, await replay.run())
    finally:
        run.note_values(replay.values)


@attrs.frozen
class _DefaultBrain:
    recipe_store: RecipeStore
    preapproval: GoalPreapproval | None

    async def work(self, run: Run) -> Ending:
        settings = run.dispatcher.settings
        has_model = bool(settings.llm_base)
        try:
            found = await trio.to_thread.run_sync(lambda: route(run.goal, self.recipe_store.entries()))
        except OrvimaError as refusal:
            if not has_model:
                demo = " `orvima recipe list --mode demo` shows what the demo can do." if settings.demo else ""
                raise OrvimaError("not_found", f"{refusal}{demo} {NO_MODEL}") from None
            return await _plan(run, "")
        if self.preapproval:
            self.preapproval.trust(found.recipe.site)
        try:
            return await _replay(run, found)
        except OrvimaError as drift:
            # A model that started over could do again what the recipe has already sent.
            if not has_model or drift.code not in _DRIFT or drift.facts.get("acted", True):
                raise
            return await _plan(run, f"{drift} Go on from there.")


async def _plan(run: Run, handover: str) -> Ending:
    await import_in_thread("orvima.agent.browsing")  # The HTTP client is slow to load.
    from orvima.agent.browsing import browse_for

    model = f"model {run.dispatcher.settings.llm_model}"
    run.brain = f"{run.brain}, then {model}" if handover else model
    return await browse_for(run, handover)
