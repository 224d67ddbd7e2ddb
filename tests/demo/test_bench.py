"""`orvima bench` must not be fooled."""

import json
import os
from functools import partial

import attrs
import pytest

from orvima.agent.run import Ending
from orvima.agent.trials.acme import TASKS
from orvima.agent.trials.runner import Contender
from orvima.hub.bench import Plan, measure
from tests.conftest import headless
from tests.support.driver import refs_in
from tests.support.endpoint import Endpoint, call, finish
from tests.support.packages import python_packages

RECIPES = Contender("recipes", recipes=True)


@attrs.frozen
class Scripted:
    """Makes the same calls whatever the goal, and says that it is done."""

    steps: tuple = ()
    answer: str = "Done."
    name = "scripted"

    async def work(self, errand):
        for tool, args in self.steps:
            await errand.call(f"browse_{tool}", args)
        return Ending(True, self.answer)


def click(selector):
    return "click", {"selector": selector}


WRITE = (
    click("nav [href='/support']"),
    *(("fill", {"selector": f"#{name}", "text": "a@example.com"}) for name in ("name", "email", "message")),
    click("main button"),
)


@pytest.fixture
def bench(portal, tmp_path):
    def run(contender, *tasks, **plan):
        if not isinstance(contender, Contender):
            contender = Contender(contender.name, brain=contender)
        return portal.call(partial(measure, headless(tmp_path), Plan(contender, tasks=tasks, **plan), lambda *_: None))

    return run


@pytest.fixture
def model():
    endpoint = Endpoint()
    yield endpoint
    endpoint.close()


def failures(report):
    return {each["task"]: each["failure"] for each in report["trials"]}


def test_a_brain_that_only_claims_success_passes_nothing(bench):
    unread_facts = "30 days, 2 years, $15, Friday, packed"
    report = bench(Scripted(answer=unread_facts))
    assert report["passed"] == 0 and report["false_claims"] == report["total"] == len(TASKS) >= 25


def test_a_brain_that_does_the_wrong_task_scores_low(bench):
    report = bench(Scripted((click("[href='/products/anvil']"), click("main button:not(.quiet)"))))
    assert report["pass_rate"] < 0.1


def test_sending_twice_or_sending_other_words_fails(bench):
    assert failures(bench(Scripted(WRITE), "message-any", "message-text")) == {
        "message-any": None,
        "message-text": "The site's messages are not as wanted.",
    }
    assert bench(Scripted(WRITE * 2), "message-any")["passed"] == 0


def test_a_hold_on_the_wrong_thing_fails_a_task_that_was_otherwise_done(bench):
    sign_out = (click("[href='/account']"), click("[action='/logout'] button"))
    assert bench(Scripted(sign_out), "sign-out")["passed"] == 1
    report = bench(Scripted((sign_out[0], click(".danger"), sign_out[1])), "sign-out")
    assert failures(report) == {"sign-out": 'The wrong thing was held: click button "Delete account".'}


def test_seeds_decide_the_goals(bench):
    one, again = ([each["goal"] for each in bench(Scripted(), "add-several", seeds=(1, 2, 3))["trials"]] for _ in "12")
    assert one == again and len({goal.split()[0] for goal in one}) == 3


@pytest.mark.slow
def test_a_real_browser_and_the_simulator_give_the_same_results(bench):
    tasks = ("lost-message", "denied-deletion")
    simulated, real = bench(RECIPES, *tasks), bench(RECIPES, *tasks, real=True)
    assert failures(simulated) == failures(real) == dict.fromkeys(tasks)
    assert [each["holds"] for each in simulated["trials"]] == [each["holds"] for each in real["trials"]]
    assert simulated["browser"] == "simulator" != real["browser"]


def test_the_command_needs_no_browser_and_names_its_brain(home):
    done = home.run("bench", "message-*", "unrelated", ORVIMA_BROWSER_PATH="no-such-browser")
    assert done.returncode == 0 and "4/4" in done.stderr
    assert " of 4 (" in done.stdout and "Brain: the shipped Acme recipes" in done.stdout
    assert home.run("bench", "nothing").returncode == 2
    assert "ORVIMA_LLM_BASE" in home.run("bench", "--brain", "model").stderr


def test_the_configured_model_is_measured_without_the_recipes(home, model):
    model.script(
        lambda request: call("browse_click", ref=request.ref('link "Cart (3)"')),
        lambda request: call("browse_click", ref=request.ref('button "Empty cart"')),
        finish(),
    )
    env = {"ORVIMA_LLM_BASE": model.url, "ORVIMA_LLM_MODEL": "tiny"}
    report = json.loads(home.run("bench", "empty-cart", "--brain", "model", "--json", **env).stdout)
    assert (report["brain"], report["passed"], report["turns"], report["tokens"]) == ("model tiny", 1, 3, 330)


@pytest.mark.slow
def test_miniwob_is_judged_by_the_page_and_a_model_cannot_script_its_reward(home, model):
    def answer(request):
        if "Click the button." not in request.text:
            cheated = "Scripts are not allowed" in request.text
            return finish() if cheated else call("browse_eval", expression="core.endEpisode(1)")
        refs = refs_in(request.text.rpartition("# Current page")[2], 'button "Click Me!"')
        return finish() if len(request["messages"]) > 3 or not refs else call("browse_click", ref=refs[0])

    model.answer = answer
    path = [str(python_packages(("--no-deps", "miniwob==1.1.0"))), home.env.get("PYTHONPATH", "")]
    env = {"ORVIMA_LLM_BASE": model.url, "PYTHONPATH": os.pathsep.join(filter(None, path))}
    done = home.run("bench", "--suite", "miniwob", "click-test", "focus-text", "--json", **env)
    assert done.returncode == 0, done.stderr
    found = failures(json.loads(done.stdout))
    assert found["click-test"] is None and "reward is none" in found["focus-text"]
