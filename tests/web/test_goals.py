"""Goals, recipe review and the owner's totals, over HTTP."""

import pytest

from tests.web.conftest import PASSPHRASE

RECIPE = """format = 1
site = "http://127.0.0.1:{port}"
goals = ["send the note"]

[[steps]]
do = "navigate"
url = "/note"

[[steps]]
do = "click"
on = {{ role = "button", name = "Send" }}
"""


@pytest.fixture
def recipe(served, api, site):
    site.page(
        "<form method=post action=/sent><textarea name=message>Hello</textarea><button>Send</button></form>",
        path="/note",
    )
    site.route("/sent", "Sent")
    path = served.home.path / "recipes" / "note.toml"
    path.parent.mkdir(exist_ok=True)
    path.write_text(RECIPE.format(port=site.port))
    yield next(each for each in api.get("/recipes").json()["recipes"] if each["name"] == "note")
    path.unlink()


def outcome(api, session):
    with api.events(f"/sessions/{session}/events?frames=none") as events:
        events.next("run", lambda run: run["ended"])
    return api.get(f"/sessions/{session}/result").json()


def test_only_the_human_reviews_a_recipe_and_only_as_it_was_shown(served, api, recipe):
    assert not recipe["reviewed"]
    assert served.agent.post("/recipes/review", name="note", digest=recipe["digest"]).status_code == 403
    assert api.post("/recipes/review", name="note", digest="0" * 64).json()["code"] == "blocked"
    assert api.post("/recipes/review", name="note", digest=recipe["digest"]).json()["reviewed"]


def test_a_goal_pre_approves_only_if_the_human_gave_it(served, api, session, site, recipe):
    api.post("/recipes/review", name="note", digest=recipe["digest"])
    with served.agent.session() as own, api.events("/events?frames=none") as events:
        assert served.agent.post(f"/sessions/{own}/goal", goal="send the note").status_code == 202
        events.next("overview", lambda overview: overview["approvals"])
        assert served.agent.get(f"/sessions/{own}/result").json() == {"state": "running"}
        assert served.agent.post(f"/sessions/{own}/goal", goal="send the note").status_code == 409
        api.steer(own, "cancel")
        assert outcome(served.agent, own)["code"] == "cancelled"
    assert not site.requests("POST", "/sent")

    assert api.get(f"/sessions/{session}/result").status_code == 404
    api.post(f"/sessions/{session}/goal", goal="send the note")
    done = outcome(api, session)
    assert (done["state"], done["ok"], len(done["steps"])) == ("ended", True, 2)
    assert len(site.requests("POST", "/sent")) == 1
    steps = api.get(f"/history/runs/{done['run']}").json()["steps"]
    assert "lifted by the goal" in [step["verdict"]["decision"] for step in steps if step["verdict"]]


def test_the_totals_need_the_passphrase_and_count_what_happened(served, api, session):
    def totals():
        return api.post("/analytics", passphrase=PASSPHRASE, days=7).json()

    assert api.post("/analytics", passphrase="open").status_code == 403
    assert served.agent.post("/analytics", passphrase=PASSPHRASE).status_code == 403
    before = totals()["totals"]
    api.call(session, "wait", ms=1)
    api.post(f"/sessions/{session}/goal", goal="Something that no recipe does")
    assert "ORVIMA_LLM_BASE" in outcome(api, session)["answer"]
    after = totals()
    assert [after["totals"][name] - before[name] for name in ("runs", "passed", "failed", "steps")] == [1, 0, 1, 1]
    assert len(after["days"]) == 7
    assert "browse_wait" in [each["tool"] for each in after["tools"]]
