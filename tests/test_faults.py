"""Faults, with real processes: each gives a prompt, true error, repeats nothing, and the next call works."""

import json
import socket
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing

import psutil
import pytest
import trio

from bench.client import Server
from orvima.actors import RestartLimit
from orvima.hub.protocol import HOST, Address
from orvima.hub.runtime import open_runtime
from tests.conftest import headless
from tests.support.hub import ORVIMA, await_end

ADDING = "<button onclick=\"fetch('/cart', {method: 'POST'}).then(() => this.after('Added'))\">Add to cart</button>"


class Controller(Server):
    def __init__(self, home):
        super().__init__([*ORVIMA, "mcp", "--headless"], home.env, None)

    def __getattr__(self, tool):
        return lambda **args: self.request("tools/call", {"name": f"browse_{tool}", "arguments": args})["_meta"][
            "orvima/reply"
        ]

    def begin_click(self):
        self.send({"id": 0, "method": "tools/call", "params": {"name": "browse_click", "arguments": {"ref": "e1"}}})


@pytest.fixture
def connect(home):
    made = []
    yield lambda: made.append(Controller(home)) or made[-1]
    for each in made:
        each.close()


def outcomes(path, tool):
    with closing(sqlite3.connect(path)) as db:
        rows = db.execute("SELECT outcome FROM steps WHERE tool = ? ORDER BY id", [f"browse_{tool}"]).fetchall()
    return [outcome and json.loads(outcome) for (outcome,) in rows]


def when_posted(site, then):
    site.route("/cart", hold=threading.Event())
    threading.Thread(target=lambda: (site.wait_for("POST", "/cart"), then()), daemon=True).start()


@pytest.mark.parametrize("end", ["terminate", "kill"], ids=["closed", "killed"])
def test_the_browser_ends_in_the_middle_of_a_click(home, site, connect, end):
    one, other = connect(), connect()
    one.navigate(url=site.page(ADDING))
    other.navigate(url=site.page("<p>Other</p>"))
    family = home.hub.children(recursive=True)
    when_posted(site, getattr(family[0], end))
    assert one.click(ref="e1")["code"] == "outcome_unknown"
    await_end(family)
    assert other.snapshot()["code"] == "crashed"
    assert [each.navigate(url=site.page("<p>Back</p>"))["page"] for each in (one, other)] == ["Back"] * 2
    assert len(site.requests("POST", "/cart")) == 1


def test_a_killed_hub_loses_no_acknowledged_step(home, site, connect):
    client = connect()
    site.route("/cart")
    client.navigate(url=site.page(ADDING))
    assert all(client.click(ref="e1")["verified"] for _ in range(5))
    hub = home.hub
    family = hub.children(recursive=True)
    site.received.clear()
    when_posted(site, hub.kill)
    assert client.click(ref="e1")["code"] == "outcome_unknown"
    assert client.navigate(url=site.page("<p>Back</p>"))["page"] == "Back"
    await_end(family)
    recorded = outcomes(home.path / "journal.sqlite3", "click")
    assert [each and each["verified"] for each in recorded] == [True] * 5 + [None]


def test_a_client_vanishes_in_the_middle_of_a_click(home, site, connect):
    vanishing, other = connect(), connect()
    vanishing.navigate(url=site.page(f"{ADDING}<script>onpagehide = () => navigator.sendBeacon('/closed')</script>"))
    other.navigate(url=site.page("<p>Other</p>"))
    when_posted(site, vanishing.process.kill)
    vanishing.begin_click()
    site.wait_for("POST", "/closed")
    assert other.snapshot()["page"] == "Other" and len(site.requests("POST", "/cart")) == 1
    assert [each["code"] for each in outcomes(home.path / "journal.sqlite3", "click")] == ["cancelled"]


def test_what_a_dead_hub_left_behind_is_no_obstacle(home):
    (home.path / "profile/chromium").mkdir(parents=True)
    (home.path / "profile/chromium/SingletonLock").symlink_to(f"{socket.gethostname()}-4194304")
    for name in ("hub.lock", "start.lock"):
        (home.path / name).write_text("4194304")
    with socket.create_server((HOST, 0)) as silent:  # Another program has the port now.
        Address(silent.getsockname()[1], "old-token", 1 << 22).write(home.path)
        done = subprocess.run([*ORVIMA, "call", "--headless", "browse_snapshot"], env=home.env, timeout=28)
    assert done.returncode == 0


def test_eight_controllers_that_start_at_once_share_one_hub_and_one_browser(home, site):
    commands = [
        [*ORVIMA, "call", "--headless", f"--session={number}", "browse_navigate", f"url={site.page(f'Page {number}')}"]
        for number in range(8)
    ]
    started = [subprocess.Popen(each, env=home.env, stdout=subprocess.PIPE, text=True) for each in commands]
    assert [each.communicate()[0].split()[-1] for each in started] == list("01234567")
    assert len(home.hub.children()) == 1 and not (home.path / "hub.log").read_text()


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
def test_nothing_runs_unrecorded_while_the_disk_is_full(home, site, connect):
    client = connect()
    site.route("/cart")
    client.navigate(url=site.page(ADDING))
    limits = home.hub.rlimit(psutil.RLIMIT_FSIZE)
    home.hub.rlimit(psutil.RLIMIT_FSIZE, (0, limits[1]))
    replies = [client.click(ref="e1") for _ in range(6)]
    assert all(each["code"] == "unavailable" and "disk" in each["error"] for each in replies)
    assert client.control(action="status")["ok"] and not site.requests("POST", "/cart")
    home.hub.rlimit(psutil.RLIMIT_FSIZE, limits)
    assert client.click(ref="e1")["verified"] and outcomes(home.path / "journal.sqlite3", "navigate")[0]["ok"]


async def test_the_journal_comes_back_after_a_long_fault_at_start_up(tmp_path, autojump_clock):
    autojump_clock.autojump_threshold = 0.05  # The journal opens its file in a thread.
    (obstacle := tmp_path / "journal.sqlite3").mkdir()
    async with open_runtime(tmp_path) as runtime, runtime.session(headless(tmp_path)) as session:
        await trio.sleep(10)
        refused = await session.call("browse_list_tabs")
        assert refused["code"] == "unavailable" and "journal" in refused["error"]
        obstacle.rmdir()
        await trio.sleep(RestartLimit().longest_backoff)
        autojump_clock.autojump_threshold, autojump_clock.rate = float("inf"), 1
        with trio.fail_after(60):
            while not (await session.call("browse_list_tabs"))["ok"]:
                await trio.lowlevel.checkpoint()


def test_a_journal_damaged_past_its_header_is_set_aside(home):
    home.call("browse_control")
    home.stop_hub()
    path = home.path / "journal.sqlite3"
    damaged = path.read_bytes()[:4096].ljust(path.stat().st_size, b"\xff")
    path.write_bytes(damaged)
    assert home.call("browse_list_tabs")["ok"]
    assert [each.read_bytes() for each in home.path.glob("journal-damaged-*.sqlite3")] == [damaged]
    assert len(outcomes(path, "list_tabs")) == 1


@pytest.mark.parametrize("end", ["terminate", "kill"], ids=["stopped", "killed"])
def test_a_held_request_does_not_leave_when_the_hub_ends(home, site, connect, end):
    home.env["ORVIMA_APPROVAL_WAIT"] = "0"
    client = connect()
    client.navigate(url=site.page("<button onclick=\"fetch('/api/notes/7', {method: 'DELETE'})\">Refresh</button>"))
    assert client.click(ref="e1")["code"] == "held"
    hub = home.hub
    family = hub.children(recursive=True)
    getattr(hub, end)()
    await_end(family)
    assert not site.requests("DELETE", "/api/notes/7")
