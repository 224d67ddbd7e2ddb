"""Host, Origin and token, on every route."""

import re

import httpx2
import pytest

from orvima.web.server import build_app

OPEN = {"/", "/static/x", "/api/health", "/api/gate/stats"}
ROUTES = [
    (method, re.sub(r"<[^>]+>", "1" if "<int:" in rule.rule else "x", rule.rule))
    for rule in build_app(None).url_map.iter_rules()
    for method in sorted(rule.methods - {"HEAD"})
] + [("POST", "/mcp"), ("GET", "/api/not-a-route")]


@pytest.fixture
def statuses(served):
    def ask(headers, routes=ROUTES):
        with httpx2.Client(base_url=served.origin, headers=headers, trust_env=False) as http:
            return {http.request(*route).status_code for route in routes}

    return ask


def test_every_route_refuses_a_foreign_origin_or_a_wrong_host(served, statuses):
    for token in (served.token, served.mcp_token):
        bearer = {"Authorization": f"Bearer {token}"}
        for origin in ("https://shop.example", "null", f"http://127.0.0.1:{served.port + 1}"):
            assert statuses(bearer | {"Origin": origin}) == {403}
        for host in (f"shop.example:{served.port}", "127.0.0.1", f"127.0.0.1.example:{served.port}"):
            assert statuses(bearer | {"Host": host}) == {403}


def test_every_route_but_the_open_ones_needs_a_bearer_token(served, statuses):
    closed = [(method, path) for method, path in ROUTES if method != "GET" or path not in OPEN]
    for given in ("Bearer", "Bearer wrong", served.token, f"Basic {served.token}", f"Bearer {served.token[:-1]}"):
        assert statuses({"Authorization": given}, closed) == {401}
    assert statuses({"Cookie": f"token={served.token}"}, closed) == {401}
    assert statuses({}, [("GET", f"/api/sessions?token={served.token}")]) == {401}
    for name in ("127.0.0.1", "localhost"):
        own = {"Host": f"{name}:{served.port}", "Origin": f"http://{name}:{served.port}"}
        assert statuses(own, [("GET", "/api/health"), ("GET", "/api/gate/stats")]) == {200}


def test_each_token_has_its_purpose(served, statuses, session):
    humans = [("GET", "/api/approvals"), ("POST", "/api/gate/approve"), ("GET", "/api/events")]
    humans += [("POST", f"/api/sessions/{session}/{verb}") for verb in ("tools", "control", "input")]
    assert statuses({"Authorization": f"Bearer {served.mcp_token}"}, humans) == {403}
    assert statuses({"Authorization": f"Bearer {served.token}"}, [("POST", "/mcp")]) == {403}
    with served.agent.session() as own:
        assert [each["id"] for each in served.agent.get("/sessions").json()["sessions"]] == [own]
        assert {own, session} <= {each["id"] for each in served.human.get("/sessions").json()["sessions"]}


def test_an_agent_cannot_resume_a_humans_pause(served):
    human, agent = served.human, served.agent
    with agent.session() as own:
        assert agent.steer(own, "pause").json()["paused_by"] == "agent"
        assert agent.steer(own, "resume").json()["state"] == "running"
        human.steer(own, "pause")
        assert agent.steer(own, "pause").json()["paused_by"] == "human"
        assert agent.steer(own, "resume").status_code == 403
        assert agent.call(own, "control", action="resume")["code"] == "paused"
        assert agent.http.delete(f"/sessions/{own}").status_code == 403
        assert agent.get(f"/sessions/{own}").json()["state"] == "paused"
        assert human.steer(own, "resume").json()["state"] == "running"


def test_answers_cannot_be_framed_cached_or_shared_and_set_no_cookie(api):
    headers = api.get("/sessions").headers
    assert "frame-ancestors 'none'" in headers["content-security-policy"]
    assert headers["cache-control"] == "no-store"
    assert not {"set-cookie", "access-control-allow-origin"} & set(headers)


def test_the_humans_token_is_in_no_file(served):
    files = [path for path in served.home.path.iterdir() if path.is_file()]
    assert files
    assert not [path for path in files if served.token.encode() in path.read_bytes()]
    assert served.token not in served.process.said
