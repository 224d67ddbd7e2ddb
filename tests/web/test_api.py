"""Sessions, tools, approvals and takeover, as a program uses them."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from orvima.settings import MAX_MESSAGE
from tests.web.support import ERASE


@pytest.fixture
def background():
    with ThreadPoolExecutor() as pool:
        yield pool.submit


def test_a_session_is_opened_used_and_deleted(api, site):
    assert "browse_click" in [each["name"] for each in api.get("/tools").json()["tools"]]
    with api.session(label="Nightly job") as session:
        assert "Hello" in api.call(session, "navigate", url=site.page("<title>Greeting</title><h1>Hello</h1>"))["page"]
        described = api.get(f"/sessions/{session}").json()
        assert (described["label"], described["state"], described["gate"]) == ("Nightly job", "running", "on")
        assert [(tab["tab"], tab["current"]) for tab in described["tabs"]] == [("t1", True)]
        assert api.call(session, "click", selector="#none")["code"] == "not_found"
    assert api.get(f"/sessions/{session}").status_code == 404


@pytest.mark.parametrize(
    ("path", "content", "status", "said"),
    [
        ("tools", b"{", 400, "read as JSON"),
        ("tools", b"[]", 400, "object"),
        ("tools", b"\xff", 400, "read as JSON"),
        ("tools", b"[" * 100_000, 400, "read as JSON"),
        ("tools", b'{"args": {}}', 400, "tool: Field required"),
        ("tools", b" " * (MAX_MESSAGE + 1), 413, "limit"),
        ("control", b'{"action": "stop"}', 400, "'pause', 'resume', 'cancel'"),
        ("nothing", b"{}", 404, "not found"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_requests_get_a_reason(api, session, path, content, status, said):
    response = api.http.post(f"/sessions/{session}/{path}", content=content)
    assert response.status_code == status
    assert said in response.json()["error"]


def test_a_pause_is_pausing_until_the_input_under_way_has_played_out(api, session, site, background):
    site.route("/slow", "done", hold=(release := threading.Event()))
    api.call(session, "navigate", url=site.page("<a href=/slow>Next</a>"))
    clicking = background(api.call, session, "click", selector="a")
    site.wait_for("GET", "/slow")
    assert api.steer(session, "pause").json()["state"] == "pausing"
    assert api.post(f"/sessions/{session}/input", events=[{"type": "key", "key": "a"}]).status_code == 409
    with api.events(f"/sessions/{session}/events?frames=none") as events:
        release.set()
        events.next("state", lambda state: state["state"] == "paused")
    assert clicking.result()["ok"]


def test_a_persons_input_is_exact_unheld_and_unrecorded(served, api, session, site):
    site.route("/erase", "Erased")
    html = "<style>input,button{position:fixed;left:0;width:200px;height:40px}</style><form method=post action=/erase><input type=password name=p style=top:0><button style=top:100px>Delete account</button></form>"
    api.call(session, "navigate", url=site.page(html))

    def click(y):
        return [{"type": "down", "x": 20, "y": y, "buttons": 1}, {"type": "up", "x": 20, "y": y}]

    keys = [{"type": "key", "key": key} for key in ("x", "Mod+a", "Z", ".", "+", "é", " ", "q", "Backspace")]
    events = [*click(20), *keys, {"type": "text", "text": "hunter-2207"}, *click(120)]
    assert api.post(f"/sessions/{session}/input", events=events).status_code == 409
    api.steer(session, "pause")
    assert api.post(f"/sessions/{session}/input", events=events).json() == {"ok": True}
    site.wait_for("POST", "/erase")
    assert site.requests("POST", "/erase")[0][2] in (b"p=Z.%2B%C3%A9+hunter-2207", b"p=Z.%2B%E9+hunter-2207")
    api.steer(session, "resume")
    assert "hunter" not in str([api.call(session, tool) for tool in ("snapshot", "network", "console")])
    with api.events(f"/sessions/{session}/events?frames=none") as stream:
        assert [stream.next("step")["tool"] for _ in range(2)] == ["browse_navigate", "browse_snapshot"]
    assert not [path for path in served.home.path.glob("*.*") if b"hunter" in path.read_bytes()]


def test_a_password_that_the_person_typed_is_masked_on_the_next_page_too(served, api, session, site):
    site.page("<p id=out></p><script>out.append(location.search); fetch('/shown')</script>", path="/welcome")
    form = "<form action=/welcome><input type=password name=p id=p></form><script>p.focus()</script>"
    api.call(session, "navigate", url=site.page(form))
    api.steer(session, "pause")
    api.post(
        f"/sessions/{session}/input", events=[{"type": "text", "text": "tr0ub4dor"}, {"type": "key", "key": "Enter"}]
    )
    site.wait_for("GET", "/shown")
    api.steer(session, "resume")
    assert "?p=••••" in api.call(session, "snapshot")["page"]
    assert "tr0ub4dor" not in str(api.call(session, "network")) + api.get(f"/sessions/{session}").text
    assert not [path for path in served.home.path.glob("*.*") if b"tr0ub4dor" in path.read_bytes()]


def test_a_person_can_answer_a_dialog(api, session, site):
    api.call(session, "navigate", url=site.page("<button onclick=\"this.textContent = prompt('Name?')\">Ask</button>"))
    api.call(session, "click", selector="button")
    assert api.get(f"/sessions/{session}").json()["tabs"][0]["dialog"]["message"] == "Name?"
    api.steer(session, "pause")
    api.post(f"/sessions/{session}/input", events=[{"type": "dialog", "accept": True, "text": "Ada"}])
    assert 'button "Ada"' in api.call(session, "snapshot")["page"]


def test_a_paused_call_does_not_go_on_in_a_page_that_the_person_has_used(api, session, site, background):
    site.route("/key", hold=(release := threading.Event()))
    blocking = "did(event.key); const x = new XMLHttpRequest(); x.open('GET', '/key', false); x.send()"
    api.call(session, "navigate", url=site.page(f'<input onkeydown="{blocking}">'))
    typing = background(api.call, session, "type", selector="input", text="abc")
    site.wait_for("GET", "/key")
    api.steer(session, "pause")
    with api.events(f"/sessions/{session}/events?frames=none") as events:
        release.set()
        events.next("state", lambda state: state["state"] == "paused")
    api.post(f"/sessions/{session}/input", events=[{"type": "key", "key": "Escape"}])
    api.steer(session, "resume")
    assert typing.result()["code"] == "paused"
    assert api.call(session, "eval", expression="log")["result"] == ["a", "Escape"]


def test_only_the_human_can_answer_a_request_and_only_once(served, site, background):
    human, agent = served.human, served.agent
    site.route("/erase", status=204)
    before = human.get("/gate/stats").json()["counts"]["approved"]
    with agent.session() as own, human.events("/events?frames=none") as events:
        agent.call(own, "navigate", url=site.page(ERASE))
        clicking = background(agent.call, own, "click", selector="button")
        events.next("overview", lambda overview: any(each["picture"] for each in overview["approvals"]))
        (request,) = human.get("/approvals").json()["approvals"]
        assert (request["session"], request["tier"], request["sends"]) == (own, "destructive", {"account": "Savings"})
        assert 0 < request["seconds_left"] <= 300
        assert human.get(request["picture"].removeprefix("/api")).headers["content-type"] == "image/jpeg"
        assert "Savings" not in human.get("/gate/stats").text
        assert agent.post("/gate/approve", id=request["id"], approve=True).status_code == 403
        assert human.post("/gate/approve", id=request["id"], approve="false").status_code == 400
        assert not site.requests("POST", "/erase")
        assert not human.post("/gate/approve", id=request["id"], approve=True, remember=True).json()["remembered"]
        assert clicking.result()["ok"]
        assert human.post("/gate/approve", id=request["id"], approve=True).status_code == 404

        again = background(agent.call, own, "click", selector="button")
        events.next(
            "overview", lambda overview: [each for each in overview["approvals"] if each["id"] != request["id"]]
        )
        human.steer(own, "cancel")
        assert again.result()["code"] == "cancelled"
        events.next("overview", lambda overview: not overview["approvals"])
    assert len(site.requests("POST", "/erase")) == 1
    assert human.get("/gate/stats").json()["counts"]["approved"] == before + 1


def test_input_that_the_browser_refuses_is_an_error_and_ends_the_request(api, session, site):
    api.call(session, "navigate", url=site.page("<input autofocus aria-label=Name value=kept>"))
    api.steer(session, "pause")
    events = [{"type": "dialog", "accept": True}, {"type": "text", "text": "stray"}]
    assert "No dialog" in api.post(f"/sessions/{session}/input", events=events).json()["error"]
    assert '= "kept"' in api.call(session, "snapshot")["page"]


def test_a_body_may_start_with_a_byte_order_mark(api, session):
    content = '{"action": "status"}'.encode("utf-8-sig")
    assert api.http.post(f"/sessions/{session}/control", content=content).json()["state"] == "running"
