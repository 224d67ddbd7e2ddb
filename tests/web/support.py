"""A real `orvima serve`, and clients of its API."""

import json
import signal
import subprocess
import sys
from contextlib import contextmanager
from itertools import takewhile

import httpx2

from tests.support.hub import ORVIMA

ERASE = "<form method=post action=/erase><input name=account value=Savings><button>Delete account</button></form>"


class Api:
    """Requests under /api with one token."""

    def __init__(self, origin, token):
        self.http = httpx2.Client(
            base_url=f"{origin}/api", headers={"Authorization": f"Bearer {token}"}, timeout=60, trust_env=False
        )

    def get(self, path, **options):
        return self.http.get(path, **options)

    def post(self, path, /, **body):
        return self.http.post(path, json=body)

    def call(self, session, tool, /, **args):
        return self.post(f"/sessions/{session}/tools", tool=f"browse_{tool}", args=args).json()

    def steer(self, session, action):
        return self.post(f"/sessions/{session}/control", action=action)

    @contextmanager
    def session(self, **body):
        session = self.post("/sessions", **body).json()["id"]
        try:
            yield session
        finally:
            self.http.delete(f"/sessions/{session}")

    @contextmanager
    def events(self, path, **options):
        with self.http.stream("GET", path, **options) as response:
            assert response.status_code == 200
            yield Events(response)


class Events:
    def __init__(self, response):
        self.last_id = None
        self.seen = []
        self._lines = response.iter_lines()

    def next(self, name, holds=lambda data: True):
        """The data of the next such event. The server's heartbeats count the time."""
        fields, heartbeats = {}, 0
        for line in self._lines:
            key, _, value = line.partition(":")
            fields[key] = value.strip()
            heartbeats += line == ":"
            assert heartbeats < 4, f"no {name} among {[each[0] for each in self.seen]}"
            if not line and "event" in fields:
                self.last_id = fields.get("id", self.last_id)
                self.seen.append((fields["event"], json.loads(fields["data"])))
                if fields["event"] == name and holds(self.seen[-1][1]):
                    return self.seen[-1][1]
                fields = {}
        raise EOFError(f"the stream ended before {name}")


class Served:
    def __init__(self, home, process=None):
        self.home = home
        self.process = process
        self.url = home.run("dashboard", "--print").stdout.strip()
        self.origin, self.token = self.url.split("/#token=")
        self.port = int(self.origin.rpartition(":")[2])
        self.mcp_token = (home.path / "mcp.token").read_text()
        self.human = Api(self.origin, self.token)
        self.agent = Api(self.origin, self.mcp_token)

    def kill(self):
        self.home.stop_hub(kill=True)


@contextmanager
def serving(home, *flags, headless=True, **env):
    command = [*ORVIMA, "serve", *["--headless"] * headless, *flags]
    with subprocess.Popen(command, env=home.env | env, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            process.said = "".join(takewhile(lambda line: "Ctrl-C" not in line, process.stdout))
            yield Served(home, process)
        finally:
            process.send_signal(signal.SIGTERM if sys.platform == "win32" else signal.SIGINT)
