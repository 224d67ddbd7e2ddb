"""Holding a call, and each way in which a human can answer."""

import contextlib
import os
import subprocess
import sys

import attrs
import pytest
from hypothesis import given
from hypothesis import strategies as st

from orvima.errors import OrvimaError
from orvima.gate.action import ProposedAction, Tier, Verdict, always
from orvima.gate.actor import Gate
from orvima.gate.ledger import Answer, Ledger, Question
from orvima.gate.wording import question_text
from orvima.session.caller import Caller
from orvima.tools.browse.acting import ClickArgs
from tests.conftest import headless
from tests.support.hub import ORVIMA
from tests.support.human import Queue

SHOP = """<form onsubmit="did('paid'); return false" method=post><p>Total <b id=total>$20.00</b></p>
  <label>Note <input name=note oninput="did('typed')"></label><button>Place order</button></form>"""
CHAT = """<form onsubmit="did('sent'); return false" method=post><label>Message <input name=m value=Hello></label>
  <button>Send message</button></form>"""
STEPS = [
    {"tool": "browse_fill", "args": {"selector": "input", "text": "Ring twice"}},
    {"tool": "browse_click", "args": {"selector": "button"}},
    {"tool": "browse_snapshot", "args": {}},
]


def test_the_same_call_goes_through_once_after_approval(gated):
    gated.open(SHOP)
    reply = gated.click(selector="button")
    assert (reply["code"], reply["tier"], gated.log) == ("held", "destructive", [])
    assert "sentinel" not in reply["error"].lower() and "Ask your user" in reply["error"]
    gated.click(selector="button")
    [request] = Queue(gated).waiting
    assert request.picture["data"] and "Place order" in request.question.action.what
    Queue(gated).answer()
    assert gated.click(ref=gated.ref('button "Place order"'))["ok"]
    assert (gated.click(selector="button")["code"], gated.log) == ("held", ["paid"])
    steps = gated.portal.call(gated.dispatcher.history, "browse_click")
    assert [step.verdict["decision"] for step in steps] == ["held", "held", "approved", "held"]


def test_a_waiting_call_goes_on_when_answered(new_driver, runtime, shared_home):
    web = new_driver(headless(shared_home), runtime)
    web.open(SHOP)
    for approve, code in [(False, "denied"), (True, None)]:
        waiting = web.start("click", selector="button")
        Queue(web).answer(approve)
        assert waiting.result().get("code") == code
    assert web.log == ["paid"]


@pytest.mark.parametrize("change", ["total.textContent = '$2,000.00'", "document.forms[0].note.value = 'Other'"])
def test_an_approval_does_not_cover_what_has_changed(gated, change):
    gated.open(f"""{SHOP}<a href=# onclick="{change}">Refresh</a>""")
    gated.click(selector="button")
    Queue(gated).answer()
    gated.click(selector="a")
    assert (gated.click(selector="button")["code"], gated.log) == ("held", [])


def test_a_parallel_call_cannot_change_what_was_approved(gated):
    gated.open(SHOP.replace("did('paid')", "did('paid for ' + note.value)").replace("did('typed')", ""))
    for number in range(5):
        gated.fill(selector="input", text="one")
        gated.click(selector="button")
        Queue(gated).answer()
        calls = [("click", {"selector": "button"}), ("fill", {"selector": "input", "text": "ten"})]
        for started in [gated.start(name, **args) for name, args in calls[:: (-1) ** number]]:
            started.result()
        gated.portal.call(gated.dispatcher.gate.forget, gated.dispatcher.session.id)
    assert set(gated.log) == {"paid for one"}


def test_requests_expire(new_driver, runtime, shared_home):
    web = new_driver(headless(shared_home, ORVIMA_APPROVAL_TTL="0.3"), runtime)
    web.open(SHOP)
    assert (web.click(selector="button")["code"], Queue(web).waiting, web.log) == ("held", [], [])


def test_only_an_outward_approval_is_remembered_and_only_as_it_was(gated, new_driver, runtime, shared_home):
    questions = gated.answering(remember=True)
    url = gated.site.page(CHAT + SHOP)
    for _ in range(2):
        gated.navigate(url=url)
        gated.click(selector="form:first-of-type button")
        gated.click(selector="form:last-of-type button")
    assert [each.verdict.tier for each in questions] == [Tier.OUTWARD, Tier.DESTRUCTIVE, Tier.DESTRUCTIVE]
    gated.fill(selector="[name=m]", text="Something else")
    gated.click(selector="form:first-of-type button")
    assert len(questions) == 4
    other = new_driver(headless(shared_home, ORVIMA_APPROVAL_WAIT="0"), runtime)
    other.navigate(url=url)
    assert other.click(selector="form:first-of-type button")["code"] == "held"


def test_a_goal_never_lifts_what_is_destructive(gated):
    gated.dispatcher = gated.dispatcher.acting_for(Caller(preapproves=lambda action, verdict: True))
    gated.open(CHAT + SHOP)
    assert gated.click(selector="form:first-of-type button")["ok"]
    assert (gated.click(selector="form:last-of-type button")["code"], gated.log) == ("held", ["sent"])


def test_a_held_batch_returns_its_remaining_steps(gated):
    gated.open(SHOP)
    reply = gated.batch(steps=STEPS)
    assert (reply["code"], len(reply["steps"]), reply["remaining"]) == ("held", 1, STEPS[1:])
    Queue(gated).answer()
    assert gated.batch(steps=reply["remaining"])["ok"] and gated.log == ["typed", "paid"]


def test_the_same_batch_goes_on_from_its_held_step(gated):
    gated.open(SHOP)
    assert [gated.batch(steps=STEPS)["code"] for _ in range(2)] == ["held", "held"]
    assert gated.batch(steps=[{"tool": "snapshot"}])["ok"]
    Queue(gated).answer()
    assert [step["step"] for step in gated.batch(steps=STEPS)["steps"]] == [2, 3] and gated.log == ["typed", "paid"]


def test_a_judge_that_fails_holds_the_action(gated, monkeypatch):
    async def proposed_actions(self, call):
        return [ProposedAction(site="", what="click", judge=lambda: 1 / 0)]

    gated.open("<button onclick=did(1)>Refresh</button>")
    monkeypatch.setattr(ClickArgs, "proposed_actions", proposed_actions)
    reply = gated.click(selector="button")
    assert (reply["code"], reply["degraded"], gated.dispatcher.gate.state) == ("held", True, "degraded")
    monkeypatch.undo()
    assert gated.log == [] and gated.click(selector="button")["ok"] and gated.dispatcher.gate.state == "on"


@attrs.frozen
class Crash:
    async def handle(self, state):
        raise RuntimeError("killed")


def test_killing_the_gate_lets_nothing_through(new_driver, tmp_path, site, monkeypatch):
    web = new_driver(headless(tmp_path))
    gate, queue = web.dispatcher.gate, Queue(web)

    def kill():
        with contextlib.suppress(OrvimaError):
            web.portal.call(gate.ask, Crash())

    web.open(SHOP + "<a href=# onclick=\"fetch('/api/1', {method: 'DELETE'})\">Refresh</a>")
    for selector in ("button", "a"):
        waiting = web.start("click", selector=selector)
        request = queue.next()
        kill()
        assert waiting.result()["code"] == "held"
        with pytest.raises(OrvimaError):
            web.portal.call(gate.answer, request.id, Answer(True))
    monkeypatch.setattr(Gate, "open", lambda self: 1 / 0)
    while gate.available:
        kill()
    for selector in ("button", "a"):
        assert web.click(selector=selector)["degraded"] is True
    assert gate.state == "degraded" and not site.requests("DELETE", "/api/1")
    monkeypatch.undo()
    queue.until(lambda: gate.state == "on")
    assert web.log == []
    web.answering()
    assert web.click(selector="button")["ok"] and web.log == ["paid"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_command_asks_on_its_terminal_and_never_on_a_pipe(home, site):
    home.call("browse_navigate", f"url={site.page(SHOP)}")
    assert home.call("browse_click", "selector=button", input="y\n", ORVIMA_APPROVAL_WAIT="0")["code"] == "held"
    for word, status in [(b"\n", 1), (b"y\n", 0)]:
        ours, theirs = os.openpty()
        command = [*ORVIMA, "call", "--headless", "browse_click", "selector=button"]
        os.write(ours, b"y\n")  # Typed ahead, it answers nothing.
        with subprocess.Popen(command, env=home.env, stdin=theirs, stdout=theirs, stderr=theirs) as process:
            shown = b""
            while b"[N]o" not in shown:
                shown += os.read(ours, 1000)
            os.write(ours, word)
        assert b"Place order" in shown and process.returncode == status
        os.close(ours), os.close(theirs)
    assert home.call("browse_eval", "expression=log")["result"] == ["paid"]


def test_asking_the_human_waits_for_them_even_with_the_gate_off(new_driver, runtime, shared_home):
    web = new_driver(headless(shared_home, ORVIMA_SENTINEL="off", ORVIMA_APPROVAL_WAIT="0"), runtime)
    web.open("<h1>Sign in</h1>")
    assert web.ask_human(message="Please sign in")["code"] == "held"
    assert "Please sign in" in question_text(Queue(web).answer())
    assert "Sign in" in web.ask_human(message="Please sign in")["page"]
    web.answering(approve=False)
    assert web.ask_human(message="Please sign in")["code"] == "denied"


def question(what, tier=Tier.DESTRUCTIVE, **shown):
    return Question(
        "s", "t", ProposedAction(site="a", what=what, judge=always(tier, ""), **shown), Verdict(tier, "Why."), what
    )


@given(st.text())
def test_a_page_cannot_add_a_line_to_a_question(text):
    lines = question_text(question(text, nearby_text=f"x{text}", sends={text: text})).splitlines()
    assert len(lines) == 6 and "\x1b" not in "".join(lines)


@given(st.lists(st.tuples(st.sampled_from(["present", "approve", "deny", "wait"]), st.sampled_from("ab"))))
def test_an_approval_is_used_at_most_once_within_its_lifetime_and_each_question_ends_once(events):
    ledger, now, approved_at = Ledger(), 0, {}
    for event, name in events:
        now += event == "wait"
        ledger.expire(now)
        standing = name in approved_at and now < approved_at[name] + 2
        if event == "present":
            assert not ledger.remembers(question(name))
            assert (ledger.present(question(name), now, lifetime=2).state == "approved") == standing
            approved_at.pop(name, None)
        elif event != "wait" and (asked := ledger.earlier(question(name))):
            with contextlib.suppress(OrvimaError):
                answered = ledger.answer(asked.id, Answer(event == "approve", remember=True), now)
                approved_at.pop(name, None)
                approved_at |= {name: now} if answered.state == "approved" else {}
    ledger.expire(now + 2)
    news = ledger.take_news()
    assert sorted(each.id for each in news if each.ending) == sorted({each.id for each in news})
