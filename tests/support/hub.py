"""Real controller and hub processes, in a home of their own."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager, suppress

import psutil
from mcp import Client, StdioServerParameters

from orvima.hub.protocol import Address
from tests.conftest import environment

ORVIMA = [sys.executable, "-m", "orvima"]


class Home:
    def __init__(self, path):
        self.path = path
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("ORVIMA_")}
        self.env |= environment(path, ORVIMA_PORT="0", BROWSER="true")

    def run(self, *args, cwd=None, input="", **env):
        command = [*ORVIMA, *args]
        return subprocess.run(
            command, env=self.env | env, cwd=cwd, input=input, capture_output=True, encoding="utf-8", timeout=120
        )

    def call(self, tool, *words, **options):
        return json.loads(self.run("call", "--headless", "--json", tool, *words, **options).stdout)

    def client(self, *flags, mode="auto", **env):
        server = StdioServerParameters(command=ORVIMA[0], args=[*ORVIMA[1:], "mcp", *flags], env=self.env | env)
        return Client(server, mode=mode)

    @property
    def hub(self):
        return psutil.Process(Address.read(self.path).pid)

    def stop_hub(self, kill=False):
        if Address.read(self.path):
            with suppress(psutil.NoSuchProcess):
                hub = self.hub
                hub.kill() if kill else hub.terminate()
                await_end([hub])


def await_end(processes, seconds=20):
    """An orphan stays a zombie where nothing reaps it, as in a container."""

    def running(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    for _ in range(seconds * 20):
        if not (processes := list(filter(running, processes))):
            return
        psutil.wait_procs(processes, 0.05)
    raise AssertionError(f"still running: {processes}")


@contextmanager
def display():
    """The environment of a screen: a virtual one on Linux, else the real one."""
    if sys.platform != "linux":
        yield {}
        return
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x900x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as screen:
        try:
            yield {"DISPLAY": f":{int(screen.stdout.readline())}", "WAYLAND_DISPLAY": ""}
        finally:
            screen.terminate()
