"""A machine that sleeps stops its processes, and their time limits run out meanwhile. That is not the page's doing."""

import subprocess
import threading
import time
from contextlib import suppress

import psutil
import pytest
import trio
from trio.testing import MockClock

from orvima.cdp.clock import LONGEST_STOP_SECONDS, BrowserClock
from orvima.errors import OrvimaError
from tests.support.hub import ORVIMA

DRAFT = """<textarea></textarea><p id=out></p>
  <button onclick="fetch('/check').then(() => setTimeout(() => out.append('Checked'), 50))">Check</button>"""


@pytest.mark.parametrize(
    ("hub_too", "seconds"),
    [(False, 6), *(pytest.param(hub_too, 60, marks=pytest.mark.slow) for hub_too in (True, False))],
)
def test_a_click_outlasts_a_sleep(home, site, hub_too, seconds):
    site.route("/check", hold=(answer := threading.Event()))
    home.call("browse_navigate", f"url={site.page(DRAFT)}")
    home.call("browse_fill", "selector=textarea", "text=Dear Ann")
    sleepers = [home.hub] * hub_too + home.hub.children(recursive=True)
    command = [*ORVIMA, "call", "--headless", "browse_click", "selector=button"]
    with subprocess.Popen(command, env=home.env, stdout=subprocess.PIPE, text=True) as click:
        site.wait_for("GET", "/check")
        try:
            for each in sleepers:
                with suppress(psutil.NoSuchProcess):
                    each.suspend()
            time.sleep(seconds)  # The sleep is the thing under test.
        finally:
            for each in sleepers:
                with suppress(psutil.NoSuchProcess):
                    each.resume()
            answer.set()
        reply = click.communicate(timeout=60)[0]
    assert reply.startswith("ok, verified") and "+ Checked" in reply and "pending" not in reply
    assert "Dear Ann" in home.call("browse_snapshot")["page"]


def waited(browser_wakes_at, page_answers_at):
    """Whether the page answered within a limit of 15 s, and when that was known."""

    async def wait():
        clock = BrowserClock(lambda: trio.sleep_until(browser_wakes_at))
        return await clock.wait(lambda: trio.sleep_until(page_answers_at), clock.now() + 15), round(trio.current_time())

    return trio.run(wait, clock=MockClock(autojump_threshold=0))


def test_a_page_gets_its_time_once_the_browser_runs():
    assert waited(0, 100) == (False, 15)
    assert waited(60, 70) == (True, 70)
    assert waited(60, 100) == (False, 75)
    with pytest.raises(OrvimaError, match="whole browser"):
        waited(LONGEST_STOP_SECONDS + 5, 200)
