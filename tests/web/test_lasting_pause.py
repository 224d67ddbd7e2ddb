"""Only the human ends their pause, whatever happens to the hub."""

import json

import pytest
import trio
import trio.testing

from orvima.hub.connection import ControllerConnection
from orvima.hub.runtime import open_runtime
from orvima.hub.shell import IDLE_SECONDS, ShellSessions
from orvima.settings import Inputs
from tests.support.hub import await_end
from tests.web.support import serving

DEMO = ("--mode", "demo")


def states(served):
    return {each["label"]: each["paused_by"] for each in served.human.get("/sessions").json()["sessions"]}


def steer_all(served, action):
    for each in served.human.get("/sessions").json()["sessions"]:
        served.human.steer(each["id"], action)


@pytest.mark.parametrize("stop", ["kill", pytest.param("terminate", marks=pytest.mark.slow)])
def test_each_kind_of_client_finds_its_pause_in_the_next_hub(home, portal, stop):
    def resume_by_shell(name):
        reply = home.run("call", *DEMO, "--json", "--session", name, "browse_control", "action=resume")
        return json.loads(reply.stdout).get("code")

    with portal.wrap_async_context_manager(home.client(*DEMO)) as client:

        def resume_by_mcp():
            return (
                portal.call(client.call_tool, "browse_control", {"action": "resume"}).meta["orvima/reply"].get("code")
            )

        with serving(home, *DEMO) as served:
            home.run("call", *DEMO, "--session", "shop", "browse_navigate", "url=https://acme.test/")
            served.agent.post("/sessions")
            assert resume_by_mcp() is None
            steer_all(served, "pause")
            hub = home.hub
            getattr(hub, stop)()
            await_end([hub])
        with serving(home, *DEMO) as served:
            over_http = served.agent.post("/sessions").json()["id"]
            assert served.agent.steer(over_http, "resume").status_code == 403
            assert (resume_by_shell("shop"), resume_by_mcp(), resume_by_shell("other")) == ("paused", "paused", None)
            steer_all(served, "resume")
            served.kill()
        assert (resume_by_shell("shop"), resume_by_mcp()) == (None, None)


def test_a_paused_session_that_the_human_ends_leaves_no_pause_behind(home):
    with serving(home, *DEMO) as served:
        session = served.agent.post("/sessions").json()["id"]
        served.human.steer(session, "pause")
        assert served.agent.post("/sessions").json()["paused_by"] is None
        served.human.http.delete(f"/sessions/{session}")
        served.kill()
    with serving(home, *DEMO) as served:
        assert served.agent.post("/sessions").json()["paused_by"] is None


def test_a_pause_outlasts_a_session_that_ends_with_serve(home, portal):
    with portal.wrap_async_context_manager(home.client(*DEMO)) as client:  # It keeps the hub running.
        portal.call(client.call_tool, "browse_control", {})
        with serving(home, *DEMO) as served:
            served.human.steer(served.agent.post("/sessions").json()["id"], "pause")
        with serving(home, *DEMO) as served:
            session = served.agent.post("/sessions").json()
            assert session["paused_by"] == "human"
            served.human.steer(session["id"], "resume")
            assert served.agent.post("/sessions").json()["paused_by"] is None


async def test_a_paused_shell_session_does_not_expire_and_gets_its_full_time_afterwards(tmp_path, mock_clock):
    settings = Inputs({"mode": "demo"}, {"ORVIMA_HOME": str(tmp_path)}, str(tmp_path)).settings()
    hello = {"session": "shop", "tool": "browse_navigate", "words": {"url": "https://acme.test/"}, "terminal": False}

    async def lasts(seconds):
        await trio.testing.wait_all_tasks_blocked()
        mock_clock.jump(seconds)
        await trio.testing.wait_all_tasks_blocked()
        return bool(shell.by_name)

    async with open_runtime(tmp_path) as runtime, trio.open_nursery() as nursery:
        shell = ShellSessions(runtime, nursery, lambda: None)
        mock_clock.rate = 1
        ours, _theirs = trio.testing.memory_stream_pair()
        await shell.serve(ControllerConnection(ours), settings, hello)
        [control] = [each.session.control for each in runtime.sessions.values()]
        control.set_paused(True, by_human=True)
        assert await lasts(IDLE_SECONDS + 1) and await lasts(IDLE_SECONDS - 10)
        control.set_paused(False, by_human=True)
        assert await lasts(IDLE_SECONDS - 10)
        assert not await lasts(20)
