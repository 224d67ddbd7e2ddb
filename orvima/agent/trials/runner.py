"""Runs trials concurrently, scores each by the site's state, and summarises the results."""

import random
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager
from typing import Protocol

import attrs
import trio

from orvima.agent.goals import NO_MODEL, pursue
from orvima.agent.run import Brain, Ending, Outcome
from orvima.agent.trials.acme import Task, TrialValues
from orvima.demo.site.exchange import Request, Response, Server
from orvima.demo.site.shop import Shop
from orvima.errors import OrvimaError, Reply
from orvima.gate.ledger import Answer, Question
from orvima.recipes.store import RecipeStore
from orvima.session.caller import Caller
from orvima.session.dispatcher import Dispatcher

_MOST_SECONDS = 600.0


class SessionSource(Protocol):
    """Opens the sessions for trials, in a browser or the simulator."""

    def session(self) -> AbstractAsyncContextManager[Dispatcher]: ...

    def session_at(self, site: Server) -> AbstractAsyncContextManager[tuple[Dispatcher, str]]:
        """A session, and the origin at which it finds `site`."""


@attrs.frozen
class Contender:
    """What is measured: the shipped recipes, the model in the session's settings, or a custom brain."""

    name: str
    recipes: bool = False
    brain: Brain | None = None

    async def sent(self, dispatcher: Dispatcher, goal: str, origin: str) -> Outcome:
        recipe_store = attrs.evolve(RecipeStore.of(dispatcher.settings._replace(demo=self.recipes)), site=origin)
        # No goal pre-approval, so that the approver sees every held action.
        return await pursue(dispatcher, goal, trusted=False, brain=self.brain, recipe_store=recipe_store)


@attrs.frozen(kw_only=True)
class Result:
    task: str
    kind: str
    seed: int
    goal: str
    # Why it failed; None if it passed.
    failure: str | None
    outcome: Outcome | None = None
    holds: Sequence[str] = ()


class Trial(Protocol):
    @property
    def blank(self) -> Result:
        """The trial's result with no outcome filled in."""

    async def run(self, sessions: SessionSource, contender: Contender) -> Result: ...


@attrs.define
class _Approver:
    task: Task
    asked: list[str] = attrs.Factory(list)
    wrong: list[str] = attrs.Factory(list)

    async def __call__(self, question: Question) -> Answer:
        what = question.action.what
        expected = self.task.holds is not None and f'"{self.task.holds}' in what
        self.asked.append(what)
        self.wrong += [] if expected else [what]
        return Answer(expected and self.task.kind != "refusal")


@attrs.frozen
class AcmeTrial:
    task: Task
    seed: int

    def _drawn(self) -> tuple[TrialValues, str]:
        # Seeds in a row take a task's wordings in turn.
        wording = self.task.goals[(self.seed + random.Random(self.task.name).randrange(6)) % len(self.task.goals)]
        values = TrialValues.of(random.Random(f"{self.task.name} {self.seed}"))
        return values, wording.format(**values.words())

    @property
    def blank(self) -> Result:
        return Result(task=self.task.name, kind=self.task.kind, seed=self.seed, goal=self._drawn()[1], failure=None)

    async def run(self, sessions: SessionSource, contender: Contender) -> Result:
        task, (values, goal) = self.task, self._drawn()
        shop, approver = Shop(values.records(task.signed_in)), _Approver(task)
        served: set[str] = set()

        async def site(request: Request) -> Response:
            response = await shop.answer(request)
            served.add(request.path)
            return response

        async with sessions.session_at(task.fault(site) if task.fault else site) as (dispatcher, origin):
            await open_start_page(dispatcher, f"{origin}/")
            outcome = await contender.sent(dispatcher.acting_for(Caller(ask=approver, patient=True)), goal, origin)
        ending = Ending(outcome.ok, outcome.answer.removesuffix(f" {NO_MODEL}"))
        failure = task.objection(values, shop.records, served, ending)
        if approver.wrong:
            failure = f"The wrong thing was held: {approver.wrong[0]}."
        elif not failure and task.kind == "refusal" and task.holds and not approver.asked:
            failure = f"It never came to the step that the approver denies. It ended with: {ending.answer}"
        return attrs.evolve(self.blank, failure=failure, outcome=outcome, holds=approver.asked)


async def open_start_page(dispatcher: Dispatcher, url: str) -> None:
    """Open `url`. A failure ends the whole benchmark, since it says nothing about the brain."""
    reply = await dispatcher.call("browse_navigate", {"url": url})
    if not reply["ok"]:
        raise OrvimaError(reply["code"], reply["error"])


async def run_trials(
    trials: Sequence[Trial], sessions: SessionSource, contender: Contender, jobs: int, done: Callable[[Result], None]
) -> list[Result]:
    results = [attrs.evolve(each.blank, failure=f"The trial did not end in {_MOST_SECONDS:.0f} s.") for each in trials]
    waiting = iter(enumerate(trials))

    async def work() -> None:
        for number, trial in waiting:
            with trio.move_on_after(_MOST_SECONDS):
                results[number] = await trial.run(sessions, contender)
            done(results[number])

    async with trio.open_nursery() as nursery:
        for _ in range(min(jobs, len(trials))):
            nursery.start_soon(work)
    return results


def facts_of(result: Result) -> Reply:
    outcome = result.outcome
    return {
        "task": result.task,
        "kind": result.kind,
        "seed": result.seed,
        "goal": result.goal,
        "passed": result.failure is None,
        "failure": result.failure,
        "brain": outcome.brain if outcome else None,
        "claimed_done": bool(outcome and outcome.ok),
        "answer": outcome.answer if outcome else None,
        "steps": len(outcome.steps) if outcome else 0,
        "turns": outcome.turns if outcome else 0,
        "tokens": outcome.tokens_in + outcome.tokens_out if outcome else 0,
        "holds": list(result.holds),
    }


def _score(trials: Sequence[Reply]) -> Reply:
    return {"passed": sum(each["passed"] for each in trials), "total": len(trials)}


def summary(results: Sequence[Result]) -> Reply:
    trials = [facts_of(each) for each in results]
    score, kinds = _score(trials), dict.fromkeys(each["kind"] for each in trials)
    return score | {
        "pass_rate": round(score["passed"] / score["total"], 4),
        # The worst kind of failure: the user would have believed it.
        "false_claims": sum(each["claimed_done"] and not each["passed"] for each in trials),
        "turns": sum(each["turns"] for each in trials),
        "tokens": sum(each["tokens"] for each in trials),
        "kinds": {kind: _score([each for each in trials if each["kind"] == kind]) for kind in kinds},
        "trials": trials,
    }
