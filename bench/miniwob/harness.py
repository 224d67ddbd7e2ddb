"""Serves the tasks, starts episodes and reads rewards. Only this file may run script in a page."""

import sys
import tempfile
import traceback
from contextlib import contextmanager
from pathlib import Path

from bench.client import text_of
from bench.contenders import Orvima, browser_wrapper
from bench.miniwob.player import Forbidden, Player
from orvima.agent.trials import miniwob
from tests.support.packages import python_packages, serving

# A script's reply waits for the timers that the script starts, and the task would run on meanwhile with nobody playing.
# So the page starts the episode itself, from an interval that is too slow to be waited for.
_START_LATER = """void (globalThis.episode = new Promise((begun) => {
  const id = setInterval(async () => (clearInterval(id), begun(%s)), 300);
}))"""


def _pages():
    return python_packages(("--no-deps", "miniwob==1.1.0")) / "miniwob/html"


def task_names():
    return miniwob.task_names(_pages())


class _Ungated(Orvima):
    """Turn the gate off: the tasks send, buy and delete with nobody to approve, and the harness runs script."""

    def launch(self):
        command, env = super().launch()
        return command, env | {"ORVIMA_SENTINEL": "off"}


class Arena:
    def __init__(self, server, url, trace):
        self._server = server
        self._url = url
        self._trace = trace

    def _send(self, tool, arguments):
        result = self._server.request("tools/call", {"name": tool, "arguments": arguments})
        if self._trace:
            print(f">>> {tool} {arguments}\n{text_of(result)}")
        return result

    def _evaluate(self, expression):
        result = self._server.call("browse_eval", expression=expression, reason="MiniWoB++ harness")
        return result["_meta"]["orvima/reply"]["result"]

    def play(self, task, seed, solve):
        """One episode. Returns why it was lost, or None if the page gave the full reward."""
        self._server.call("browse_navigate", url=f"{self._url}/miniwob/{task}.html")
        self._evaluate(_START_LATER % miniwob.episode_start(seed))
        instruction = self._evaluate("await episode")
        if self._trace:
            print(f"=== {task}, seed {seed}: {instruction}")
        trouble = ""
        try:
            solve(Player(instruction, self._send))
        except Forbidden as error:
            return f"broke the rules: {error}"
        except Exception as error:  # The page's reward decides, even if the solver stumbled after it.
            trouble = f"; {type(error).__name__}: {error}"
            if self._trace:
                traceback.print_exc(file=sys.stdout)
        reward = self._evaluate(miniwob.REWARD)
        return None if reward == 1 else f"reward {reward}{trouble}"


@contextmanager
def open_arena(trace=False):
    with tempfile.TemporaryDirectory() as folder, serving(_pages()) as url:
        orvima = _Ungated(browser_wrapper(Path(folder)), Path(folder))
        orvima.start()
        try:
            yield Arena(orvima.server, url, trace)
        finally:
            orvima.stop()
