"""The commands, the port, and the hub's dealings with the web app."""

import importlib
import socket
import sys
from contextlib import ExitStack, asynccontextmanager, suppress
from pathlib import Path
from types import SimpleNamespace

import httpx2
import pytest
import trio.testing

from orvima.actors import RestartLimit
from orvima.gate.actor import Gate
from orvima.hub.connection import ControllerConnection
from orvima.hub.runtime import Runtime, open_runtime
from orvima.hub.web import VISIT_SECONDS, Web
from orvima.session.control import Activity, Control
from orvima.settings import DEFAULT_PORT
from orvima.web.host import QUIET_SECONDS
from tests.conftest import headless
from tests.support.hub import await_end, display
from tests.support.site import free_port
from tests.web.support import ERASE, Served, serving


def test_a_hub_that_a_call_started_has_the_api_and_loads_it_only_when_asked(home, site):
    home.call("browse_navigate", f"url={site.page('Hello')}", ORVIMA_SENTINEL="off", ORVIMA_LLM_KEY="theirs")
    served = Served(home)
    if sys.platform == "linux":  # Of what the hub imports, only Quart's templates need this library.
        assert not [each for each in home.hub.memory_maps() if "markupsafe" in each.path]
    assert served.human.get("/gate/stats").json()["gate"] == "off"
    with served.agent.session() as own:
        assert served.agent.get(f"/sessions/{own}").json()["gate"] == "on"
        stats = served.human.get("/gate/stats").json()
        assert (stats["gate"], stats["available"], stats["ungated_sessions"]) == ("on", True, 1)


@pytest.mark.slow
def test_serve_keeps_the_hub_until_it_is_interrupted_and_the_mcp_token_outlasts_it(home):
    with serving(home, ORVIMA_SENTINEL="off") as first:
        hub = home.hub
        assert first.origin in first.process.said
        assert first.human.get("/gate/stats").json()["gate"] == "off"
        first.agent.post("/sessions")
    if sys.platform != "win32":
        assert first.process.returncode == 130
        assert (home.path / "mcp.token").stat().st_mode & 0o077 == 0
    assert first.human.get("/gate/stats").json()["ok"]
    await_end([hub])
    with serving(home) as second:
        assert second.mcp_token == first.mcp_token
        assert second.token != first.token


def test_a_port_that_is_asked_for_is_used_or_refused_by_name(home, site):
    with serving(home) as served:
        refused = home.run("serve", ORVIMA_PORT=str(site.port))
        assert refused.returncode == 1
        assert f"Port {site.port} cannot be used" in refused.stderr
        with serving(home, ORVIMA_PORT=str(port := free_port())) as other:
            assert other.port == port != served.port
            assert other.human.get("/sessions").status_code == 200


def test_a_taken_default_port_gives_way_to_a_free_one_and_says_so(home):
    with ExitStack() as stack:
        with suppress(OSError):  # Then it is taken already.
            stack.enter_context(socket.create_server(("127.0.0.1", DEFAULT_PORT)))
        with serving(home, ORVIMA_PORT="") as served:
            assert f"Port {DEFAULT_PORT} is taken, so Orvima is on {served.port}." in served.process.said


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="BROWSER names a script here")
def test_the_hub_opens_the_dashboard_when_nobody_can_be_asked_but_never_when_headless(home, site, tmp_path):
    opener = tmp_path / "browser"
    opener.write_text(
        f"#!{sys.executable}\nimport http.client, sys\n"
        f"http.client.HTTPConnection('127.0.0.1', {site.port}).request('POST', '/opened', sys.argv[1])\n"
    )
    opener.chmod(0o700)
    home.env |= {"BROWSER": str(opener), "ORVIMA_APPROVAL_WAIT": "3.5"}
    with display() as screen:
        home.env |= screen
        for flags in (["--headless"], []):
            home.run("call", *flags, "browse_navigate", f"url={site.page(ERASE)}")
            assert not site.requests("POST", "/opened")
            assert "error held" in home.run("call", *flags, "browse_click", "selector=button").stdout
            if flags:
                home.stop_hub()
        site.wait_for("POST", "/opened")
        [(origin, _, opened)] = [each[2].decode().partition("/#token=") for each in site.requests("POST", "/opened")]
        trades = [httpx2.post(f"{origin}/api/sign-in", headers={"Authorization": f"Bearer {opened}"}) for _ in range(2)]
        assert f"{origin}/#token={trades[0].json()['token']}" == Served(home).url and trades[1].status_code == 401
        home.stop_hub()


def test_a_demo_session_is_watched_with_no_browser(home):
    with serving(home, "--mode", "demo") as served, served.human.session() as session:
        api = served.human
        with api.events(f"/events?session={session}") as events:
            api.call(session, "navigate", url="https://acme.test/")
            assert events.next("step")["outcome"]["ok"]
            (tab,) = api.get(f"/sessions/{session}").json()["tabs"]
        assert "Acme" in tab["title"]
        assert not tab["live"]
        assert "no browser" in api.get(f"/sessions/{session}/frame").json()["error"]


async def test_a_fault_in_the_web_app_restarts_it_and_spares_the_sessions(tmp_path, monkeypatch, nursery, caplog):
    async def fail(dispatchers):
        raise RuntimeError("a bug")

    importlib.import_module("orvima.web.server")  # Else its routes would import the failing function too.
    monkeypatch.setattr("orvima.web.live.overview.refresh_titles", fail)
    settings = headless(tmp_path, ORVIMA_PORT="0")
    async with open_runtime(tmp_path) as runtime, runtime.session(settings) as dispatcher:
        web = Web(runtime, nursery, settings, lambda: None)
        (port,) = runtime.own_ports
        headers = {"Authorization": f"Bearer {web.host.tokens.human}"}
        async with httpx2.AsyncClient(
            base_url=f"http://127.0.0.1:{port}/api", headers=headers, timeout=60, trust_env=False
        ) as http:
            for _ in range(RestartLimit().restarts + 1):
                with pytest.raises(httpx2.TransportError):
                    await http.get("/events")
            assert "The web app crashed" in caplog.text
            assert [each["id"] for each in (await http.get("/sessions")).json()["sessions"]] == [dispatcher.session.id]


async def test_a_hub_waits_a_while_for_the_dashboard_that_it_was_started_for(tmp_path, nursery, autojump_clock):
    told = []
    settings = headless(tmp_path, ORVIMA_PORT="0")
    runtime = Runtime(None, None, None, Gate(Path(), None), None, None)
    web = Web(runtime, nursery, settings, lambda: told.append(web.needed))
    await trio.testing.wait_all_tasks_blocked()
    await web.invite(ControllerConnection(trio.testing.memory_stream_pair()[0]), settings)
    await trio.sleep(VISIT_SECONDS + 1)
    assert told == [True, False]
    with web.host.viewer():
        assert web.needed


async def test_work_over_http_keeps_a_hub_that_nothing_else_needs(tmp_path, nursery, autojump_clock):
    @asynccontextmanager
    async def session(settings, label, client):
        yield SimpleNamespace(session=SimpleNamespace(id="one", control=control))

    control, runtime = (
        Control(),
        SimpleNamespace(session=session, gate=Gate(Path(), None), own_ports=set(), supervisor=None),
    )
    web = Web(runtime, nursery, headless(tmp_path, ORVIMA_PORT="0"), lambda: None)
    async with web.host.session("human", "A goal"):
        for _ in range(2):
            with control.tracking(Activity()):
                await trio.sleep(10 * QUIET_SECONDS)
                assert web.needed
            await trio.sleep(QUIET_SECONDS - 1)
            assert web.needed
            await trio.sleep(2)
            assert not web.needed
