"""Demo mode and the tour, as a newcomer with no browser, network or key meets them."""

import json
import re
import subprocess

import httpx2

from orvima.demo import ORIGIN
from orvima.demo.site.records import Records
from tests.support.hub import ORVIMA

NO_BROWSER = {"ORVIMA_BROWSER_PATH": "no-such-browser"}


def test_a_goal_succeeds_unattended_and_the_site_holds_the_message(home):
    done = home.run("run", "send a message to Acme support", "--mode", "demo", "--json", **NO_BROWSER)
    assert done.returncode == 0 and json.loads(done.stdout)["ok"]
    assert home.run("run", "book a table for two", "--mode", "demo", **NO_BROWSER).returncode == 1
    home.stop_hub()
    inbox = home.call("browse_navigate", f"url={ORIGIN}/messages", "--mode", "demo", **NO_BROWSER)
    assert inbox["page"].count("Hello from Orvima") == 1
    # The same name, without the flag, is not the simulated session.
    assert home.call("browse_snapshot", **NO_BROWSER)["code"] == "unavailable"
    with subprocess.Popen([*ORVIMA, "demo", "--site"], env=home.env, stdout=subprocess.PIPE, text=True) as site:
        try:
            url = re.search(r"http://\S+/messages", site.stdout.readline())[0]
            assert "Hello from Orvima" in httpx2.get(url, trust_env=False).text
        finally:
            site.terminate()


async def test_an_mcp_client_is_told_where_the_site_is(home):
    async with home.client("--mode", "demo", **NO_BROWSER) as client:
        assert ORIGIN in client.instructions
        reply = await client.call_tool("browse_navigate", {"url": ORIGIN})
        assert 'link "Anvil"' in reply.meta["orvima/reply"]["page"]


def assert_tour(done):
    assert done.returncode == 0, done.stderr
    for line in ("ok, verified", "ok, not verified", "error held", "own records: 0.", "All 4 were read"):
        assert line in done.stdout


def test_the_tour_is_simulated_with_no_browser_and_keeps_its_gate_on(home):
    done = home.run("demo", ORVIMA_SENTINEL="off", **NO_BROWSER)
    assert_tour(done)
    assert "simulated" in done.stdout


def test_the_tour_uses_a_browser_that_is_installed(home):
    done = home.run("demo", "--headless")
    assert_tour(done)
    assert "in a real browser" in done.stdout and "Dashboard: http://127.0.0.1" in done.stdout


def test_a_served_session_works_a_goal_with_no_browser(home):
    command, env = [*ORVIMA, "serve", "--mode", "demo"], home.env | NO_BROWSER
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE) as server:
        try:
            server.stdout.readline()
            origin, token = home.run("dashboard", "--print").stdout.strip().split("/#token=")
            headers = {"Authorization": f"Bearer {token}"}
            with httpx2.Client(base_url=origin, headers=headers, trust_env=False, timeout=60) as api:
                session = f"/api/sessions/{api.post('/api/sessions', json={}).json()['id']}"
                api.post(f"{session}/goal", json={"goal": "send a message to Acme support"})
                with api.stream("GET", f"{session}/events") as events:
                    assert any("has your message" in line for line in events.iter_lines())
        finally:
            server.terminate()
    assert Records.load(home.path / "acme.json").messages[1].text == "Hello from Orvima"
