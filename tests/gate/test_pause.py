"""What a pause and a cancel do to held requests, to questions and to a page that is loading."""

import threading

import pytest
import trio

from orvima.gate.ledger import Answer
from tests.gate.test_held_requests import DELETING, PAYING
from tests.support.human import Queue


class Human(Queue):
    def __init__(self, driver):
        super().__init__(driver)
        self._dispatcher, self.control = driver.dispatcher, driver.dispatcher.session.control

    def pause(self, paused=True):
        self._portal.call(lambda: self.control.set_paused(paused, by_human=True))

    def cancel(self):
        self._portal.call(self._dispatcher.cancel)

    def revoke(self):
        [approval] = self._gate.approved()
        self._portal.call(self._gate.answer, approval.id, Answer(False))

    def sees_state(self, state):
        async def wait():
            with trio.fail_after(30):
                await self.control.changed.until(lambda: self.control.state == state)

        self._portal.call(wait)


@pytest.fixture
def human(gated, monkeypatch):
    for module in ("control", "held_requests"):
        monkeypatch.setattr(f"orvima.session.{module}.PAUSE_WAIT_SECONDS", 0.3)
    gated.dispatcher.settings = gated.dispatcher.settings._replace(approval_wait=60)
    return Human(gated)


@pytest.fixture(params=[(DELETING, "button", "DELETE", "/api/notes/7"), (PAYING % "", "a", "POST", "/next")])
def approved_in_a_pause(request, gated, human, site):
    """The selector that set off the request, and a count of how often that has arrived."""
    html, selector, method, path = request.param
    site.route(path, "Done")
    gated.open(html)
    clicking = gated.start("click", selector=selector)
    human.next()
    human.pause()
    human.sees_state("paused")
    human.answer()
    reply = clicking.result()
    assert reply["code"] == "paused" and "leaves when the session is resumed" in reply["error"], reply
    assert not site.requests(method, path)
    return selector, lambda: len(site.requests(method, path))


def test_an_approved_request_waits_for_resume_and_then_leaves_once(gated, human, approved_in_a_pause):
    selector, arrived = approved_in_a_pause
    human.pause(False)
    reply = gated.click(selector=selector)
    assert reply["ok"] and "was approved and sent" in reply["approval"] and arrived() == 1


@pytest.mark.parametrize(("act", "code"), [(Human.revoke, "denied"), (Human.cancel, "held")])
def test_an_approved_request_can_be_stopped_during_the_pause(gated, human, approved_in_a_pause, act, code):
    selector, arrived = approved_in_a_pause
    act(human)
    human.pause(False)
    reply = gated.click(selector=selector)
    assert (reply["code"], arrived()) == (code, 0) and "never left" in reply["error"]


@pytest.mark.parametrize("stop", [Human.pause, Human.cancel])
def test_a_request_that_follows_an_approved_one_is_asked_about_after_a_pause_or_cancel(gated, human, site, stop):
    cue, give = site.cue()
    site.route("/api/1", "{}")
    gated.open(f"""<button onclick="fetch('/api/1', {{method: 'DELETE'}}); {cue}.then(() =>
      fetch('/api/2', {{method: 'DELETE'}}))">Refresh</button>""")
    clicking = gated.start("click", selector="button")
    human.answer()
    assert clicking.result()["ok"]
    stop(human)
    give()
    assert human.next().question.action.what == "send DELETE /api/2" and not site.requests("DELETE", "/api/2")
    human.answer()
    assert not (human.control.paused and site.requests("DELETE", "/api/2"))
    human.pause(False)
    site.wait_for("DELETE", "/api/2")


def test_a_takeover_does_not_let_the_agents_late_request_through(gated, human, site):
    gated.open("""<button onclick="setTimeout(() => fetch('/api/2', {method: 'DELETE'}), 3000)">Refresh</button>""")
    assert gated.click(selector="button")["ok"]
    human.pause()
    gated.portal.call(human.control.note_touch)
    assert human.next().question.action.what == "send DELETE /api/2" and not site.requests("DELETE", "/api/2")


@pytest.mark.parametrize("in_batch", [False, True])
@pytest.mark.parametrize(
    ("html", "said"), [("<button>Delete account</button>", "Nothing was sent"), (DELETING, "held and never left")]
)
def test_a_call_that_is_cancelled_at_its_card_says_that_nothing_left(gated, human, site, html, said, in_batch):
    gated.open(html)
    click = {"selector": "button"}
    steps = [{"tool": "browse_click", "args": click}]
    calling = gated.start("batch", steps=steps) if in_batch else gated.start("click", **click)
    human.next()
    human.cancel()
    reply = calling.result()
    assert said in reply["error"] and "may have" not in str(reply) and "outcome_unknown" not in reply
    assert not site.requests("DELETE", "/api/notes/7")


def test_cancel_stops_a_slow_load_so_that_the_page_stays(gated, human, site):
    answer = threading.Event()
    site.page("<h1>Late</h1>", path="/slow", hold=answer)
    gated.open("<a href=/slow>Read on</a><button onclick=did(1)>Show more</button>")
    clicking = gated.start("click", selector="a")
    site.wait_for("GET", "/slow")
    human.cancel()
    assert clicking.result()["code"] == "cancelled"
    assert gated.click(selector="button")["ok"]
    answer.set()
    assert gated.log == [1] and "Read on" in gated.snapshot()["page"]
