"""Times every `browse` and `dev` tool through MCP, HTTP and `orvima call`, on small and large pages: `python -m bench.tools`.

The large page is the contents of the Python docs, from Debian's python3.11-doc or `--contents FILE`.
"""

import argparse
import itertools
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urljoin

import httpx2

from bench.client import Server
from orvima.tools.catalog import tools_of
from tests.support.hub import ORVIMA, Home
from tests.support.site import Site

FLAGS = ("--headless", "--tools", "all")
CONTENTS = Path("/usr/share/doc/python3.11/html/contents.html")
PANEL = """<title>Panel</title><p id=out>Ready</p><script>let n = 0; say = () => (out.textContent = 'Done ' + ++n)</script>
<button id=more onclick=say() style="position:fixed;top:0;right:0;width:50vw;height:40px">Show more</button>
<button id=ask onclick="alert('Hello')">Show a note</button> <a id=get href=/file download>Download</a>
<label>Note <input id=note></label> <label>Size <select id=size><option>S<option>M</select></label>
<span id=tip onmouseenter=say()>Hint</span> <input id=slider type=range aria-label=Zoom> <input id=file type=file aria-label=File>
<button id=copy onclick="navigator.clipboard.writeText(document.body.textContent)">Copy</button>
<textarea id=long aria-label=Notes></textarea>
<script>document.modelContext.registerTool({name: 'rows', description: 'Lists rows.',
  execute: async ({count}) => (await fetch('/rows-' + count)).json()})</script>"""
EVERYTHING = {"mobile": True, "locale": "de-DE", "timezone": "Asia/Tokyo", "geolocation": [48, 2], "offline": True}
# These need approval, so it is the `held` reply that is timed.
HELD = ("set_files", "dev_route large")


def latest(path):
    """Stands for the id of the last request to `path`, which is known only once that has been made."""
    return lambda door: re.findall(rf"(r\d+) GET \S+{path} ", door.call("browse_network", {})["requests"])[-1]


def steps(url, other, file, number):
    """One use of each tool, in an order in which each can work. Words after a tool's name tell its uses apart."""
    return [
        ("navigate", {"url": url}),
        ("snapshot", {}),
        ("find", {"text": "Show more"}),
        ("extract", {}),
        ("screenshot", {}),
        ("click", {"selector": "#more"}),
        ("click_at", {"x": 1000, "y": 20}),
        ("hover", {"selector": "#tip"}),
        ("fill", {"selector": "#note", "text": f"Note {number}"}),
        ("type", {"selector": "#note", "text": "ten letter"}),
        ("press", {"key": "Backspace"}),
        ("select", {"selector": "#size", "value": "M"}),
        ("drag", {"selector": "#slider", "to_selector": "#tip"}),
        ("set_files", {"selector": "#file", "paths": [file]}),
        ("download", {"selector": "#get"}),
        (None, {"selector": "#ask"}),
        ("dialog", {"accept": True}),
        ("batch", {"steps": [{"tool": "browse_click", "args": {"selector": "#more"}}] * 3}),
        ("scroll", {}),
        ("wait", {"ms": 0}),
        ("wait_for", {"text": "Done"}),
        ("eval", {"expression": "document.title"}),
        ("eval_audit", {}),
        ("console", {}),
        ("network", {}),
        ("page_tool", {"tool": "rows", "args": {"count": 3}}),
        ("page_tool large", {"tool": "rows", "args": {"count": 20_000}}),
        ("network id", {"id": latest("/rows-3")}),
        ("network id large", {"id": latest("/rows-20000")}),
        (None, {"selector": "#copy"}),
        ("clipboard", {}),
        ("clipboard text", {"selector": "#long", "text": "ten letter"}),
        ("clipboard text large", {"selector": "#long", "text": "ten letter " * 9000}),
        ("save_pdf", {}),
        ("download url", {"url": urljoin(url, "/file")}),
        ("download url large", {"url": urljoin(url, "/large-file")}),
        ("control", {}),
        ("reload", {}),
        ("go_back", {}),
        ("go_forward", {}),
        ("list_tabs", {}),
        ("open_tab", {"url": other}),
        ("close_tab", {}),
        ("switch_tab", {"index": 0}),
        ("read_many", {"urls": [other] * 3}),
        ("dev_emulate", {"color_scheme": "dark"}),
        ("dev_emulate large", EVERYTHING),
        ("dev_emulate reset", {"reset": True}),
        ("dev_route", {"pattern": "/api/*", "status": 503}),
        ("dev_route large", {"pattern": "/api/*", "body": json.dumps(["ten letter"] * 7000)}),  # It fits a command.
        ("dev_route remove", {"remove": True}),
    ]


class Mcp:
    def __init__(self, home):
        self._server = Server([*ORVIMA, "mcp", *FLAGS], home.env, None)
        self.close = self._server.close

    def call(self, tool, args):
        return self._server.request("tools/call", {"name": tool, "arguments": args})["_meta"]["orvima/reply"]


class Http:
    def __init__(self, home):
        self._serve = subprocess.Popen([*ORVIMA, "serve", *FLAGS], env=home.env, stdout=subprocess.PIPE)
        self._serve.stdout.readline()
        base, _, token = home.run("dashboard", "--print").stdout.strip().partition("/#token=")
        self._client = httpx2.Client(base_url=base, headers={"Authorization": f"Bearer {token}"}, timeout=120)
        self._session = f"/api/sessions/{self._client.post('/api/sessions', json={}).json()['id']}"

    def call(self, tool, args):
        return self._client.post(f"{self._session}/tools", json={"tool": tool, "args": args}).json()

    def close(self):
        self._client.delete(self._session)
        self._serve.terminate()
        self._serve.communicate()


class Command:
    def __init__(self, home):
        self._home = home

    def call(self, tool, args):
        words = (f"{name}={value if isinstance(value, str) else json.dumps(value)}" for name, value in args.items())
        return self._home.call(tool, *words)

    def close(self):
        self._home.stop_hub()


@contextmanager
def door_of(kind, scratch):
    home = Home(Path(tempfile.mkdtemp(dir=scratch)))
    home.env["ORVIMA_APPROVAL_WAIT"] = "0"
    try:
        with closing(kind(home)) as door:
            yield door
    finally:
        home.stop_hub()


def print_table(names, columns):
    print(f"| Tool (ms) | {' | '.join(columns)} |\n|{'---|' * (len(columns) + 1)}")
    for name in names:
        print(f"| `{name}` | {' | '.join(f'{each[name]:,.0f}' for each in columns.values())} |")


def measure(door, url, other, file, tabs, repeats):
    samples = defaultdict(list)
    for _ in range(tabs - 1):
        door.call("browse_open_tab", {"url": other})
    door.call("browse_switch_tab", {"index": 0})
    for number in range(repeats):
        door.call("browse_navigate", {"url": other})
        for tool, args in steps(url, other, file, number):
            given = {name: value(door) if callable(value) else value for name, value in args.items()}
            name, began = (tool or "click").split()[0], time.perf_counter()
            reply = door.call(name if name.startswith("dev_") else f"browse_{name}", given)
            samples[tool].append((time.perf_counter() - began) * 1000)
            assert reply["ok"] or (tool in HELD and reply["code"] == "held"), (tool, reply)
    return {tool: statistics.median(times) for tool, times in samples.items() if tool}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--contents", type=Path, default=CONTENTS)
    parser.add_argument("--only", default="", help="the columns whose title holds this")
    options = parser.parse_args()
    columns = {}
    with tempfile.TemporaryDirectory() as scratch, closing(Site()) as site:
        site.route("/file", "data", headers={"Content-Type": "application/octet-stream"})
        site.route("/large-file", bytes(20_000_000), headers={"Content-Type": "application/octet-stream"})
        for count in (3, 20_000):
            data = [{"id": number, "name": f"Part {number}", "url": f"/parts?id={number}"} for number in range(count)]
            site.route(f"/rows-{count}", json.dumps(data), headers={"Content-Type": "application/json"})
        rows = "".join(f"<p><a href=/{number}>Part {number}</a>" for number in range(40))
        other, small = site.page(rows), site.page(PANEL + rows)
        hosts = itertools.cycle(["127.0.0.1", "localhost"])
        frames = "".join(f"<iframe src={site.page(rows, host=next(hosts))}></iframe>" for _ in range(20))
        cases = {
            "MCP": (Mcp, small, 1),
            "HTTP": (Http, small, 1),
            "`call`": (Command, small, 1),
            "MCP, 2.6 MB page": (Mcp, site.page(PANEL + options.contents.read_text(encoding="utf-8")), 1),
            "MCP, 20 frames": (Mcp, site.page(PANEL + frames), 1),
            "MCP, 50 tabs": (Mcp, small, 50),
        }
        for title, (kind, url, tabs) in cases.items():
            if options.only in title:
                with door_of(kind, scratch) as door:
                    columns[title] = measure(door, url, other, __file__, tabs, options.repeats)
                print(f"Timed: {title}", file=sys.stderr)
    names = [name.removeprefix("browse_") for name in tools_of(["browse", "dev"]) if name != "browse_ask_human"]
    uses = [
        use
        for name in names
        for use in (name, *(each for each in columns[next(iter(columns))] if each.startswith(f"{name} ")))
    ]
    print_table(uses, columns)


if __name__ == "__main__":
    main()
