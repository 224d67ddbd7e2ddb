"""Asking through the client, and telling the user's answer from the client's own."""

import threading

import mcp_types as types
import pytest
import trio

from orvima.mcp import elicitation
from orvima.session.dispatcher import Dispatcher
from tests.clients.conftest import FILL, PAY, SHOP
from tests.gate.test_approvals import question
from tests.support.human import Queue

YES = types.ElicitResult(action="accept", content={"approve": True})


def test_a_batch_asks_at_its_step_and_runs_no_step_twice(gated, connect, mode, monkeypatch):
    monkeypatch.setattr(elicitation, "READING_SECONDS", 0)
    answers = [("decline", None), ("accept", {"approve": False}), ("accept", {"approve": True})]
    messages = []

    async def human(context, params):
        messages.append(params.message)
        assert params.requested_schema["properties"]["approve"]["description"].startswith("Total: $20.00; ")
        action, content = answers.pop(0)
        return types.ElicitResult(action=action, content=content)

    agent = connect(mode, human, approval_wait=30)
    for code, log in [("denied", ["typed"]), ("denied", ["typed"]), (None, ["typed", "paid"])]:
        gated.open(SHOP)
        assert (agent.call("batch", steps=[FILL, PAY]).get("code"), gated.log) == (code, log)
    assert all(each in messages[0] for each in ("127.0.0.1", "Place order", "$20.00", "Ring twice"))


def test_what_a_client_answers_by_itself_leaves_the_question_for_the_dashboard(gated, connect, mode, monkeypatch):
    monkeypatch.setattr(elicitation, "READING_SECONDS", 60)  # However busy this machine is.
    results = [("decline", None), ("cancel", None), ("accept", None), ("accept", {"remember": True}), "defaults"]

    async def unattended(context, params):
        fields = params.requested_schema["properties"]
        defaults = {name: field["default"] for name, field in fields.items()}
        action, content = ("accept", defaults) if (result := results.pop()) == "defaults" else result
        return types.ElicitResult(action=action, content=content)

    gated.open(SHOP)
    agent = connect(mode, unattended, approval_wait=0.2)
    while results:
        assert (agent.call("click", selector="button")["code"], gated.log) == ("held", [])
    Queue(gated).answer()
    assert agent.call("click", selector="button")["ok"] and gated.log == ["paid"]


@pytest.fixture
def by_hand(gated, connect, portal):
    """Calls of revision 2026-07-28, whose rounds the test makes itself."""
    session = connect("auto", lambda *args: None, approval_wait=30).client.session

    def call(tool, args, state=None):
        rounds = {"request_state": state, "input_responses": {"approval": YES}, "allow_input_required": True}
        return portal.call(lambda: session.call_tool(tool, args, **rounds))

    gated.open(SHOP)
    return call


def test_a_request_state_is_good_once_and_for_its_own_call(gated, by_hand):
    def click(selector, state=None):
        return by_hand("browse_click", {"selector": selector}, state)

    state = click("button").request_state  # An answer given ahead answers nothing.
    assert click("button", "guess").is_error and click("input", state).is_error
    assert not click("button", state).is_error and click("button", state).is_error
    assert gated.log == ["paid"]


def test_a_call_that_ran_after_its_form_was_lost_is_not_begun_again(gated, by_hand):
    dispatcher = gated.dispatcher
    dispatcher.settings = dispatcher.settings._replace(approval_ttl=4)
    assert by_hand("browse_click", {"selector": "button"}).request_state
    gated.portal.call(trio.sleep, 1.5)  # The approval then outlasts the form.
    Queue(gated).answer()
    control = dispatcher.session.control
    gated.portal.call(control.changed.until, lambda: not control.running)
    assert gated.log == ["paid"]
    assert "earlier call" in by_hand("browse_click", {"selector": "button"}).meta["orvima/reply"]["picked_up"]


def test_an_answer_to_a_lapsed_question_does_not_approve_the_next(by_hand, portal, monkeypatch):
    lapse, second = trio.CancelScope(), threading.Event()

    async def asks_twice(dispatcher, *call):
        with lapse:
            await dispatcher.caller.ask(question("send DELETE /draft"))
        second.set()
        return {"ok": True, "answer": str(await dispatcher.caller.ask(question("click Pay")))}

    monkeypatch.setattr(Dispatcher, "call", asks_twice)
    state = by_hand("browse_snapshot", {}).request_state
    portal.call(lapse.cancel)
    assert second.wait(30)
    assert "click Pay" in by_hand("browse_snapshot", {}, state).input_requests["approval"].params.message
