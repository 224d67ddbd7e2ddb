"""A run's results as one object, which the table and `--json` both come from."""

from collections.abc import Sequence

from orvima.agent.trials.runner import Result
from orvima.errors import Reply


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
        "tokens": sum(each["tokens"] for each in trials),
        "kinds": {kind: _score([each for each in trials if each["kind"] == kind]) for kind in kinds},
        "trials": trials,
    }
