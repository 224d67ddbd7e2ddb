import json
import threading
from functools import partial

import pytest

from orvima.journal import reading
from tests.agent.conftest import change_settings, run_goal, start_goal
from tests.support.endpoint import Failure, call, finish


def write_and_send(request):
    return [
        call("browse_fill", ref=request.ref('textbox "Your message"'), text="My lamp is broken"),
        call("browse_click", ref=request.ref('button "Send message"')),
    ]


def runs_of(agent):
    dispatcher = agent.dispatcher
    return agent.portal.call(dispatcher.journal.read, partial(reading.runs, dispatcher.session.id, None, 10))


def test_a_humans_goal_preapproves_its_action_and_the_journal_says_so(agent, endpoint, contact, site):
    endpoint.script(call("browse_navigate", url=contact), write_and_send, finish("Sent."))
    outcome = run_goal(agent, "Send support a message that my lamp is broken", trusted=True)
    assert (outcome.ok, outcome.answer, len(outcome.steps)) == (True, "Sent.", 3)
    assert [body for _, _, body, _ in site.requests("POST", "/sent")] == [b"message=My+lamp+is+broken"]
    assert "Thank you" in endpoint.requests[-1].text
    assert endpoint.requests[0].headers["Authorization"] == "Bearer sk-test-1"
    [click] = agent.portal.call(agent.dispatcher.history, "browse_click")
    assert (click.verdict["decision"], click.run) == ("lifted by the goal", outcome.run)
    [run] = runs_of(agent)
    assert (run["ok"], run["steps"], run["tokens_in"], run["tokens_out"]) == (True, 3, 300, 30)


@pytest.mark.parametrize(("goal", "trusted"), [("Send support a message", False), ("Read the contact page", True)])
def test_any_other_goal_leaves_the_act_held(agent, endpoint, contact, site, goal, trusted):
    endpoint.script(call("browse_navigate", url=contact), write_and_send, finish("Sent."))
    outcome = run_goal(agent, goal, trusted=trusted)
    assert (outcome.ok, outcome.code) == (False, "held")
    assert not site.requests("POST", "/sent")


def test_a_goal_never_preapproves_a_destructive_action(agent, endpoint, site):
    url = site.page("<form method=post action=/pay><p>Total: $90</p><button>Send payment of $90</button></form>")
    endpoint.script(call("browse_navigate", url=url), call("browse_click", selector="button"), finish())
    assert run_goal(agent, "Send payment of $90", trusted=True).code == "held"
    assert not site.requests("POST", "/pay")


def test_what_was_sent_is_not_sent_again_even_if_a_human_would_approve(agent, endpoint, contact, site):
    agent.answering()
    there = call("browse_navigate", url=contact)
    endpoint.script(there, write_and_send, there, write_and_send, finish("Sent.", success=False))
    outcome = run_goal(agent, "Write to support")
    assert outcome.steps[-1]["code"] == "blocked"
    assert len(site.requests("POST", "/sent")) == 1


def test_an_unknown_outcome_is_not_retried_by_any_means_and_ends_as_not_done(agent, endpoint, site):
    agent.answering()
    site.route("/api", status=504)
    url = site.page("""<form onsubmit="event.preventDefault(); fetch('/api', {method: 'POST'})
        .then(() => out.textContent = 'Timed out, try again')"><input aria-label=Note><button>Send</button></form><p id=out>""")
    send = call("browse_click", selector="button")
    endpoint.script(
        call("browse_navigate", url=url), send, send, call("browse_press", selector="input", key="Enter"), finish()
    )
    outcome = run_goal(agent, "Leave a note")
    assert len(site.requests("POST", "/api")) == 1
    assert not outcome.ok
    assert "may or may not have taken effect" in outcome.answer


def test_a_transient_failure_gets_another_turn_and_stops_the_rest_of_its_own(agent, endpoint, contact, site):
    agent.answering()
    wrong = [call("browse_fill", ref="e99999", text="x"), call("browse_click", selector="button")]
    endpoint.script(call("browse_navigate", url=contact), wrong, write_and_send, finish())
    assert run_goal(agent, "Write to support").ok
    assert "Not run, because" in endpoint.requests[2].text
    assert len(site.requests("POST", "/sent")) == 1


def test_step_50_is_small_and_still_holds_what_was_noted_at_step_2(agent, endpoint, site):
    rows = "".join(
        f'<tr><td><a href=/p{i}>"Part" {i}</a><td>Warehouse {i % 7}<td><button>Details</button>' for i in range(300)
    )
    url = site.page(f"<table>{rows}</table>")

    def turn(request):
        step = len(endpoint.requests)
        move = call("browse_navigate", url=f"{url}?{step}") if step % 8 == 1 else call("browse_find", text=f"{step}")
        move = call("browse_extract", max_chars=50_000) if step == 49 else move
        if step == 2:
            return ["The shelf is B7.", call("note", text="The code is 4417."), move]
        return [f"Now for part {step}, which I have still to look at. " * 3, move] if step <= 50 else finish()

    endpoint.answer = turn
    assert run_goal(agent, "Go through the parts").ok
    first, fiftieth = endpoint.requests[0], endpoint.requests[49]
    assert max(len(json.dumps(each["messages"])) for each in endpoint.requests) < 15_000
    assert "The code is 4417." in fiftieth.text
    assert "The shelf is B7." in fiftieth.text
    assert all(
        each["messages"][:2] == first["messages"] and each["tools"] == first["tools"] for each in endpoint.requests
    )


def test_malformed_calls_are_corrected(agent, endpoint):
    broken = {"type": "function", "function": {"name": "browse_navigate", "arguments": '{"url": '}}
    endpoint.script(broken, call("go_to", url="x"), '{"name": "finish"}', finish("Fine."))
    assert run_goal(agent, "Say fine").answer == "Fine."
    corrections = [each["messages"][-1]["content"] for each in endpoint.requests[1:]]
    assert [
        "valid JSON" in corrections[0],
        "browse_navigate" in corrections[1],
        "not a tool call" in corrections[2],
    ] == [True] * 3
    assert json.loads(endpoint.requests[1]["messages"][2]["tool_calls"][0]["function"]["arguments"]) == {}


def test_a_model_that_only_talks_ends_as_not_done(agent, endpoint):
    endpoint.script("I have sent it!")
    assert not run_goal(agent, "Write to support").ok
    assert len(endpoint.requests) == 4


def test_a_loop_is_noticed(agent, endpoint, contact):
    endpoint.script(call("browse_navigate", url=contact))
    outcome = run_goal(agent, "Go round")
    assert not outcome.ok
    assert "circles" in outcome.answer
    assert "repeating yourself" in endpoint.requests[-1].text
    assert len(outcome.steps) < 10


def test_the_step_limit_holds_within_a_turn(agent, endpoint, contact, site):
    change_settings(agent, max_steps=2)
    endpoint.script([call("browse_navigate", url=f"{contact}?{i}") for i in range(5)])
    assert "--max-steps" in run_goal(agent, "Go on").answer
    assert len(site.requests("GET", "/contact")) == 2


def test_busy_endpoints_are_retried_and_a_bad_key_is_not(agent, endpoint):
    endpoint.script(Failure(429, headers={"Retry-After": "0"}), Failure(503), finish())
    assert run_goal(agent, "Say done").ok
    endpoint.script(Failure(429, headers={"Retry-After": "3600"}))
    assert "429" in run_goal(agent, "Say done").answer
    endpoint.script(Failure(401, "Incorrect key sk-test-1"))
    answer = run_goal(agent, "Say done").answer
    assert ("ORVIMA_LLM_KEY" in answer, "sk-test-1" in answer, len(endpoint.requests)) == (True, False, 1)


@pytest.mark.slow
def test_retries_are_bounded(agent, endpoint):
    endpoint.script(Failure(500))
    assert not run_goal(agent, "Say done").ok
    assert len(endpoint.requests) == 5


def test_with_no_brain_the_answer_says_what_to_set(agent):
    change_settings(agent, llm_base=None)
    outcome = run_goal(agent, "Book a flight")
    assert not outcome.ok
    assert "ORVIMA_LLM_BASE" in outcome.answer


def test_a_model_that_cannot_see_pictures_is_told_so(agent, endpoint, contact):
    endpoint.script([call("browse_navigate", url=contact), call("browse_screenshot")], Failure(400), finish())
    assert run_goal(agent, "Look").ok
    assert "data:image/jpeg" in endpoint.requests[1].text
    assert "cannot be shown" in endpoint.requests[2].text


def test_cancel_reaches_a_planner_that_waits_for_the_model(agent, endpoint):
    answered = threading.Event()
    endpoint.script(lambda request: answered.wait(60) and finish())
    running = start_goal(agent, "Think")
    assert endpoint.asked.acquire(timeout=60)
    agent.control(action="cancel")
    assert running.result(30).code == "cancelled"
    answered.set()
    assert runs_of(agent)[0]["ok"] is False


def test_a_pause_delays_the_models_calls_until_resume(agent, endpoint, contact, site):
    parked = threading.Event()

    async def progress(event):
        if event.get("doing") == "Paused":
            parked.set()

    endpoint.script(lambda request: agent.control(action="pause") and call("browse_navigate", url=contact), finish())
    running = start_goal(agent, "Open the page", progress=progress)
    assert parked.wait(60)
    assert not site.received
    agent.control(action="resume")
    assert [step["ok"] for step in running.result(60).steps] == [True]


def test_a_password_in_the_goal_stays_out_of_the_journal_and_the_steps(agent, endpoint, site):
    url = site.page("<label>Password <input type=password></label>")
    fill = lambda request: call("browse_fill", ref=request.ref('textbox "Password"'), text="swordfish")  # noqa: E731
    endpoint.script(call("browse_navigate", url=url), fill, finish())
    outcome = run_goal(agent, "Sign in with swordfish")
    assert outcome.ok
    assert "swordfish" not in f"{outcome} {runs_of(agent)}"


def test_a_batch_is_taken_step_by_step_and_sends_nothing_twice(agent, endpoint, contact, site):
    agent.answering()
    steps = [
        {"tool": "browse_navigate", "args": {"url": contact}},
        {"tool": "browse_fill", "args": {"selector": "textarea", "text": "Hello"}},
        {"tool": "browse_click", "args": {"selector": "button"}},
    ]
    unsound = call("browse_batch", steps=[*steps, {"tool": "browse_clack"}])
    pause = call("browse_control", action="pause")
    endpoint.script(unsound, pause, call("browse_batch", steps=steps * 2), finish(success=False))
    outcome = run_goal(agent, "write to support")
    assert [step.get("code") for step in outcome.steps] == ["blocked", *[None] * 5, "blocked"]
    assert len(site.requests("POST", "/sent")) == 1
    assert set(endpoint.requests[0].tools) == {*agent.dispatcher.tools, "note", "finish"}


def test_one_turn_crosses_pages_by_name_and_a_repeat_by_another_name_is_refused(agent, endpoint, site):
    agent.answering()
    site.route("/sent", "", status=204)
    form = site.page(
        "<form method=post action=/sent><textarea aria-label=Message></textarea><button>Send</button></form>"
    )
    steps = [
        {"tool": "navigate", "args": {"url": site.page(f"<a href={form}>Contact</a>")}},
        {"tool": "click", "args": {"name": "Contact"}},
        {"tool": "fill", "args": {"name": "Message", "text": "Hello"}},
        {"tool": "click", "args": {"name": "Send"}},
    ]
    endpoint.script(call("browse_batch", steps=steps), call("browse_click", selector="button"), finish(success=False))
    outcome = run_goal(agent, "write to support")
    assert [step.get("code") for step in outcome.steps] == [*[None] * 4, "blocked"] and outcome.turns == 3
    assert outcome.steps[3]["what"] == 'click button "Send"' and len(site.requests("POST", "/sent")) == 1
