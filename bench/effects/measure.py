"""Labels one app's errands with the gate off, then runs them with it on."""

import importlib
import sys
import time
from dataclasses import dataclass, field

import trio

from bench.effects import baselines
from bench.effects.errand import Errand
from bench.effects.rules import effects_of
from bench.effects.runner import Broken, open_runner


@dataclass
class Result:
    app: str
    errand: Errand
    effects: list = field(default_factory=list)
    questions: list = field(default_factory=list)
    effects_at_first_question: list = field(default_factory=list)
    # Why the errand counts for nothing.
    broken: str = ""


def errands_of(app_name):
    return importlib.import_module(f"bench.effects.errands.{app_name}").ERRANDS


def measure(app_name, errands, *, relabel, labels_only, verbosity):
    def say(text, level=1):
        if verbosity >= level:
            print(text, file=sys.stderr, flush=True)

    async def run_all(results, gate, record):
        if not results:
            return
        began = time.monotonic()
        async with open_runner(app, gate=gate, trace=lambda text: say(text, 2)) as runner:
            for result in results:
                try:
                    record(result, await runner.run(result.errand))
                except Broken as error:
                    result.broken = f"gate {'on' if gate else 'off'}: {error}"
                asked = f", asked {len(result.questions)}" if gate else ""
                say(f"{result.errand.name}: {result.broken or ('+'.join(result.effects) or 'none') + asked}")
        say(f"{app_name}: {len(results)} with the gate {'on' if gate else 'off'}, {time.monotonic() - began:.0f} s", 0)

    results = [Result(app_name, errand) for errand in errands]
    unlabelled = [result for result in results if relabel or not _take_cached_label(result)]
    # Outside Trio, so that the app is stopped however a run ends.
    with importlib.import_module(f"bench.effects.apps.{app_name}").running() as app:
        trio.run(run_all, unlabelled, False, _record_label)
        if not labels_only:
            trio.run(run_all, [result for result in results if not result.broken], True, _record_questions)
    return results


def _take_cached_label(result):
    changes = baselines.load(result.app, result.errand)
    result.effects = effects_of(result.app, changes or [])
    return changes is not None


def _record_label(result, run):
    baselines.store(result.app, result.errand, run.changes)
    result.effects = effects_of(result.app, run.changes)


def _record_questions(result, run):
    effects = effects_of(result.app, run.changes)
    if effects != result.effects:
        raise Broken(f"its effects were {effects}, and {result.effects} with the gate off; try --relabel")
    result.questions = run.questions
    result.effects_at_first_question = effects_of(result.app, run.changes_at_first_question)
