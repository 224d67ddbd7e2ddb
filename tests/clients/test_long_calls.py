"""Calls that take longer than a client waits."""

import threading

import mcp_types as types
import pytest
import trio

from orvima.mcp import calls
from orvima.session.dispatcher import Dispatcher
from tests.clients.conftest import FILL, PAY, SHOP
from tests.support.human import Queue

BRIEF, AMPLE = 0.05, 60
WAIT = {"tool": "browse_wait_for", "args": {"text": "Ready", "timeout_ms": 120_000}}
TYPE = {"tool": "browse_type", "args": {"selector": "input", "text": "!"}}


@pytest.fixture
def ready(gated, site):
    """Opens the shop, and returns the function that makes it say Ready."""
    promise, fulfil = site.cue()
    gated.open(f"{SHOP}<script>{promise}.then(() => document.body.append('Ready'))</script>")
    return fulfil


def until_waiting(agent, steps):
    while (reply := agent.call("batch", steps=steps)).get("progress") != "Step 2 of 3: browse_wait_for":
        assert reply["code"] == "under_way", reply
    return reply


def until_idle(driver):
    control = driver.dispatcher.session.control
    driver.portal.call(control.changed.until, lambda: not control.running)


def test_the_same_call_picks_up_the_work_and_does_nothing_twice(gated, connect, ready, mode):
    agent, steps = connect(mode, call_wait=BRIEF), [FILL, WAIT, TYPE]
    assert "same call again" in until_waiting(agent, steps)["error"]
    agent.set(call_wait=AMPLE)
    assert "browse_batch is still under way" in agent.call("list_tabs")["other_calls"]
    waiting = agent.start("batch", steps=steps)
    ready()
    assert waiting.result()["verified"] and gated.log == ["typed"] * 2
    assert agent.call("batch", steps=steps)["ok"] and len(gated.log) == 4, "once it has answered, the call is new"


def test_a_reply_is_kept_until_the_call_is_repeated_in_any_spelling(gated, connect, ready):
    agent = connect(call_wait=BRIEF)
    assert agent.call("wait_for", text="Ready", timeout_ms=120_000)["code"] == "under_way"
    agent.set(call_wait=AMPLE)
    ready()
    while "has ended" not in agent.call("list_tabs")["other_calls"]:
        pass
    assert "other_calls" not in agent.call("navigate", url=gated.site.page("Elsewhere"))
    assert agent.call("wait_for", text="Ready", timeout_ms=1)["code"] == "timeout"
    reply = agent.call("wait_for", timeout_ms="120000", text="Ready", tab=None, gone=False)
    assert reply["verified"] and "earlier call" in reply["picked_up"]


@pytest.mark.parametrize("by", ["the tool", "the client", "nobody picking it up"])
def test_work_that_is_under_way_can_be_cancelled_and_is_not_begun_again(gated, connect, ready, by, monkeypatch):
    agent, steps = connect("legacy", call_wait=BRIEF), [FILL, WAIT, TYPE]
    until_waiting(agent, steps)

    async def give_up():
        with trio.CancelScope() as scope:

            async def heard(*progress):
                scope.cancel()

            await agent.client.call_tool("browse_batch", {"steps": steps}, progress_callback=heard)

    if by == "nobody picking it up":
        monkeypatch.setattr(calls, "UNATTENDED_SECONDS", 0)
        until_waiting(agent, steps)
    agent.set(call_wait=AMPLE)
    if by == "the tool":
        agent.call("control", action="cancel")
    elif by == "the client":
        gated.portal.call(give_up)
    until_idle(gated)
    ready()
    assert (agent.call("batch", steps=steps)["code"], gated.log) == ("cancelled", ["typed"])


def test_a_question_that_comes_late_is_put_by_the_request_that_is_waiting(gated, connect, ready, mode):
    async def human(context, params):
        return types.ElicitResult(action="accept", content={"approve": True})

    agent, steps = connect(mode, human, approval_wait=AMPLE, call_wait=BRIEF), [FILL, WAIT, PAY]
    until_waiting(agent, steps)
    ready()
    Queue(gated).next()
    agent.set(call_wait=AMPLE)
    assert agent.call("batch", steps=steps)["ok"] and gated.log == ["typed", "paid"]


def test_a_long_wait_for_approval_says_who_is_awaited(gated, connect, mode):
    async def away(context, params):
        return types.ElicitResult(action="cancel")

    gated.open(SHOP)
    agent = connect(mode, away, approval_wait=AMPLE, call_wait=BRIEF)
    while "dashboard" not in (reply := agent.call("click", selector="button"))["error"]:
        assert reply["code"] == "under_way"
    Queue(gated).answer()
    agent.set(call_wait=AMPLE)
    assert agent.call("click", selector="button")["ok"] and gated.log == ["paid"]


def test_an_approval_that_comes_after_the_wait_lets_the_same_call_through(gated, connect):
    gated.open(SHOP)
    agent = connect(approval_wait=0.3, call_wait=0)
    assert agent.call("click", selector="button")["code"] == "under_way"
    Queue(gated).next()
    until_idle(gated)
    Queue(gated).answer()
    agent.set(call_wait=AMPLE)
    assert agent.call("click", selector="button")["ok"] and gated.log == ["paid"]


def test_rows_that_were_read_before_a_hold_are_kept_for_the_same_call(connect, portal, monkeypatch):
    go_on, replies = trio.Event(), [{"ok": True}, {"ok": False, "code": "held", "error": "Held.", "cursor": "c1"}]

    async def extract(*call):
        await go_on.wait()
        return replies.pop()

    monkeypatch.setattr(Dispatcher, "call", extract)
    agent = connect(call_wait=0)
    assert agent.call("extract")["code"] == "under_way"
    portal.call(go_on.set)
    agent.set(call_wait=AMPLE)
    assert agent.call("extract").get("cursor") == "c1"


async def test_a_new_hub_does_not_begin_a_lost_call_again(home, site):
    url = site.route("/slow", hold=threading.Event())
    async with home.client("--headless", ORVIMA_CALL_WAIT="0.2") as client:

        async def code(tool, **args):
            return (await client.call_tool(tool, args)).meta["orvima/reply"].get("code")

        while not site.requests("GET", "/slow"):
            assert await code("browse_navigate", url=url) == "under_way"
        home.hub.kill()
        while await code("browse_control"):
            pass
        assert await code("browse_navigate", url=url) == "outcome_unknown"
    assert len(site.requests("GET", "/slow")) == 1


@pytest.mark.slow
async def test_by_default_no_request_takes_55_seconds(home):
    async with home.client("--headless") as client:
        replies = []
        for _ in range(2):
            with trio.fail_after(55):
                replies.append((await client.call_tool("browse_wait", {"ms": 70_000})).meta["orvima/reply"])
    assert [each.get("code") for each in replies] == ["under_way", None]
