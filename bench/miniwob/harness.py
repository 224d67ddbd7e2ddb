"""Serves the tasks, starts episodes and reads rewards. Only this file may run script in a page."""

import sys
import tempfile
import traceback
from contextlib import contextmanager
from pathlib import Path

from bench.client import text_of
from bench.contenders import Orvima, browser_wrapper
from bench.miniwob.player import Forbidden, Player
from tests.support.packages import python_packages, serving

# The score board ticks every second, which would pass for the effect of any action. It is no part of a task.
HIDE_SCORE_BOARD = "\n#reward-display, #click-canvas, #sync-task-cover { display: none !important }\n"
START = """await (async () => {
  while (!core.cover_div) await new Promise((resolve) => setTimeout(resolve, 20));
  Math.seedrandom(%d); core.EPISODE_MAX_TIME = 600000; core.startEpisodeReal();
  while (!WOB_TASK_READY) await new Promise((resolve) => setTimeout(resolve, 20));
  const said = core.getUtterance();
  return said.utterance ?? said;
})()"""
REWARD = "WOB_DONE_GLOBAL ? WOB_RAW_REWARD_GLOBAL : 'none'"


def _pages():
    return python_packages(("--no-deps", "miniwob==1.1.0")) / "miniwob/html"


def task_names():
    return sorted(path.stem for path in (_pages() / "miniwob").glob("*.html"))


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
        return result["structuredContent"]["result"]

    def play(self, task, seed, solve):
        """One episode. Returns why it was lost, or None if the page gave the full reward."""
        self._server.call("browse_navigate", url=f"{self._url}/miniwob/{task}.html")
        instruction = self._evaluate(START % seed)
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
        reward = self._evaluate(REWARD)
        return None if reward == 1 else f"reward {reward}{trouble}"


@contextmanager
def open_arena(trace=False):
    styles = (_pages() / "core/core.css").read_text(encoding="utf-8") + HIDE_SCORE_BOARD
    with tempfile.TemporaryDirectory() as folder, serving(_pages(), {"/core/core.css": styles}) as url:
        orvima = Orvima(browser_wrapper(Path(folder)), Path(folder))
        orvima.start()
        try:
            yield Arena(orvima.server, url, trace)
        finally:
            orvima.stop()
