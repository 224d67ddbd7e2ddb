"""An approval from its question to its end, as the API, History and Analytics tell it."""

import pytest

from tests.support.driver import ref_in
from tests.web.conftest import PASSPHRASE
from tests.web.support import serving

ORDER = """<h1>Basket</h1><p>Total <b>$90.00</b></p><input aria-label=Note>
<form method=post action=/order><button>Place order</button></form>"""


@pytest.fixture
def api(hasty):
    return hasty.human


def holds(api):
    totals = api.post("/analytics", passphrase=PASSPHRASE).json()["totals"]
    return [totals[name] for name in ("approved", "denied", "unanswered")]


@pytest.fixture
def asked(api, session, site):
    """The id of a question whose call has already answered `held`, twice."""
    site.route("/order", status=204)
    api.call(session, "navigate", url=site.page(ORDER))
    assert [api.call(session, "click", selector="button")["code"] for _ in range(2)] == ["held", "held"]
    [approval] = api.get("/approvals").json()["approvals"]
    return approval["id"]


@pytest.mark.parametrize(
    ("answers", "code", "recorded", "counted"),
    [
        ([True], None, "approved", [1, 0, -1]),
        ([False], "denied", "denied", [0, 1, -1]),
        ([True, False], "denied", "revoked", [0, 1, -1]),
    ],
)
def test_a_late_answer_is_recorded_at_once_and_counted_once(
    api, session, site, asked, answers, code, recorded, counted
):
    before = holds(api)
    for approve in answers:
        assert api.post("/gate/approve", id=asked, approve=approve).json()["ok"]
        assert [each["id"] for each in api.get("/approvals").json()["approved"]] == [asked] * approve
    [question] = api.get(f"/history/sessions/{session}").json()["questions"]
    assert (question["answer"], question["ending"]) == (recorded, None)
    assert {"kind": "total", "label": "Total", "value": "$90.00"} in question["shown"]["rows"]

    assert api.call(session, "click", selector="button").get("code") == code
    assert len(site.requests("POST", "/order")) == (code is None)
    [question] = api.get(f"/history/sessions/{session}").json()["questions"]
    assert (question["answer"], question["ending"]) == (recorded, "used")
    assert [now - then for now, then in zip(holds(api), before, strict=True)] == counted
    assert api.post("/gate/approve", id=asked, approve=False).status_code == 404


def test_an_approval_gets_a_full_lifetime_and_says_what_ended_it(api, session, asked):
    with api.events(f"/events?frames=none&session={session}") as events:
        while (left := api.get("/approvals").json()["approvals"][0]["seconds_left"]) > 299:
            api.call(session, "wait", ms=300)
        api.post("/gate/approve", id=asked, approve=True)
        before = api.get("/approvals").json()["approved"][0]["seconds_left"]
        assert before > left
        api.call(session, "fill", selector="input", text="Leave at the door")
        ended = events.next("question", lambda question: question["ending"])
    assert (ended["id"], ended["answer"], ended["ending"]) == (asked, "approved", "input")
    assert api.get("/approvals").json()["approved"] == []


@pytest.mark.parametrize("span", ["remember", "always"])
def test_revoking_also_takes_back_what_the_approval_made_last(api, session, site, span):
    api.call(session, "navigate", url=site.page("<button>Send reminder</button>"))
    assert api.call(session, "click", selector="button")["code"] == "held"
    [approval] = api.get("/approvals").json()["approvals"]
    assert api.post("/gate/approve", id=approval["id"], approve=True, **{span: True}).json()["remembered"]
    api.post("/gate/approve", id=approval["id"], approve=False)
    assert [api.call(session, "click", selector="button")["code"] for _ in range(2)] == ["denied", "held"]
    assert api.get("/rules").json()["rules"] == []


def test_cancel_takes_back_a_remembered_approval_that_was_not_used(api, session, site):
    api.call(session, "navigate", url=site.page("<button>Send reminder</button>"))
    api.call(session, "click", selector="button")
    [approval] = api.get("/approvals").json()["approvals"]
    assert api.post("/gate/approve", id=approval["id"], approve=True, remember=True).json()["remembered"]
    api.steer(session, "cancel")
    assert api.call(session, "click", selector="button").get("code") == "held"


def delete_the_account(api, session):
    api.call(session, "navigate", url="https://acme.test/login")
    assert api.call(
        session, "click", ref=ref_in(api.call(session, "snapshot"), 'button "Sign in with the demo account"')
    )["ok"]
    api.post(f"/sessions/{session}/goal", goal="delete my account")


def test_a_run_that_a_killed_hub_cut_short_is_counted_with_its_steps_and_its_question(home):
    with serving(home, "--mode", "demo") as served, served.human.events("/events?frames=none") as events:
        session = served.human.post("/sessions").json()["id"]
        delete_the_account(served.human, session)
        events.next("overview", lambda overview: overview["approvals"])
        steps = served.human.get("/history/runs/1").json()["steps"]
        served.kill()
    with serving(home, "--mode", "demo", ORVIMA_OWNER_PASSPHRASE=PASSPHRASE) as served:
        [run] = served.human.get("/history/runs").json()["runs"]
        [question] = served.human.get("/history/runs/1").json()["questions"]
        totals = served.human.post("/analytics", passphrase=PASSPHRASE).json()["totals"]
    assert (run["steps"], run["running"], run["ok"]) == (len(steps), False, None) and steps
    assert (question["answer"], question["ending"]) == (None, "lost")
    assert [totals[name] for name in ("runs", "interrupted", "pass_rate", "unanswered")] == [1, 1, 0, 1]


def test_a_goal_that_is_cancelled_at_its_card_says_that_nothing_was_sent(home):
    with serving(home, "--mode", "demo") as served, served.human.session() as session:
        with served.human.events(f"/events?frames=none&session={session}") as events:
            delete_the_account(served.human, session)
            events.next("overview", lambda overview: overview["approvals"])
            served.human.steer(session, "cancel")
            answer = events.next("run", lambda run: run["ended"])["answer"]
        assert "Nothing was sent" in answer and "may have" not in answer
