"""Serves the tasks, starts episodes and reads rewards. Only this file may run script in a page."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import traceback
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil

from bench.client import Server, text_of
from bench.miniwob.player import Forbidden, Player
from orvima.hub.protocol import Address
from tests.support.site import LOOPBACK_ARGS

VERSION = "1.1.0"
CACHE = Path(__file__).parents[2] / ".cache" / "miniwob"
HTML = CACHE / "miniwob" / "html"
# The score board ticks every second, which would pass for the effect of any action. It is no part of a task.
HIDE_SCORE_BOARD = b"\n#reward-display, #click-canvas, #sync-task-cover { display: none !important }\n"
START = """await (async () => {
  while (!core.cover_div) await new Promise((resolve) => setTimeout(resolve, 20));
  Math.seedrandom(%d); core.EPISODE_MAX_TIME = 600000; core.startEpisodeReal();
  while (!WOB_TASK_READY) await new Promise((resolve) => setTimeout(resolve, 20));
  const said = core.getUtterance();
  return said.utterance ?? said;
})()"""
REWARD = "WOB_DONE_GLOBAL ? WOB_RAW_REWARD_GLOBAL : 'none'"


def task_names():
    if not HTML.exists():
        pip = (
            ["uv", "pip", "install", "-p", sys.executable]
            if shutil.which("uv")
            else [sys.executable, "-m", "pip", "install"]
        )
        subprocess.run([*pip, "--quiet", "--no-deps", "--target", CACHE, f"miniwob=={VERSION}"], check=True)
    return sorted(path.stem for path in (HTML / "miniwob").glob("*.html"))


class _Pages(SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.path != "/core/core.css":
            super().do_GET()
            return
        self.send_response(200)
        self.send_header("Content-Type", "text/css")
        self.end_headers()
        self.wfile.write((HTML / "core/core.css").read_bytes() + HIDE_SCORE_BOARD)

    def log_message(self, *args):
        pass


class Arena:
    def __init__(self, server, port, trace):
        self._server = server
        self._port = port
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
        self._server.call("browse_navigate", url=f"http://127.0.0.1:{self._port}/miniwob/{task}.html")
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


def _end_hub(home):
    with suppress(psutil.NoSuchProcess):
        hub = psutil.Process(Address.read(home).pid)
        family = hub.children(recursive=True)
        hub.send_signal(signal.SIGTERM)
        psutil.wait_procs([hub, *family], 3)


@contextmanager
def open_arena(trace=False):
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        ThreadingHTTPServer(("127.0.0.1", 0), partial(_Pages, directory=HTML)) as site,
    ):
        site.handle_error = lambda *args: None  # Browsers hang up when they like.
        threading.Thread(target=site.serve_forever, args=(0.05,), daemon=True).start()
        home = Path(folder) / "home"
        # Some tasks buy and delete, and no human is here to approve that.
        env = {
            "ORVIMA_HOME": str(home),
            "ORVIMA_BROWSER_ARGS": LOOPBACK_ARGS,
            "ORVIMA_PORT": "0",
            "ORVIMA_SENTINEL": "off",
        }
        server = Server([sys.executable, "-m", "orvima", "mcp", "--headless"], os.environ | env, folder)
        try:
            yield Arena(server, site.server_port, trace)
        finally:
            server.close()
            _end_hub(home)
            site.shutdown()
