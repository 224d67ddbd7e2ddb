"""The first requests, which `orvima mcp` answers with no hub."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import trio
from filelock import FileLock
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS

import orvima
from orvima.hub.protocol import encode
from orvima.mcp.opening import HANDSHAKE_REVISIONS, MODERN_REVISION, Opening
from orvima.mcp.server import serve_lines
from tests.conftest import headless
from tests.support.hub import ORVIMA

CLIENT = {"name": "test", "version": "1"}


def hello(revision="2025-06-18", **changed):
    return "initialize", {"protocolVersion": revision, "capabilities": {}, "clientInfo": CLIENT} | changed


def modern(method, revision=MODERN_REVISION, **changed):
    facts = {"protocolVersion": revision, "clientCapabilities": {}, "clientInfo": CLIENT} | changed
    return method, {"_meta": {f"io.modelcontextprotocol/{name}": value for name, value in facts.items()}}


def request(number, method, params):
    return {"jsonrpc": "2.0", "id": number, "method": method, "params": params}


LIST = ("tools/list", {})
# Each request, and whether the controller answers it.
OPENINGS = [
    *([(hello(each), True), (LIST, True), (hello(each), False)] for each in HANDSHAKE_REVISIONS),
    [(modern("server/discover"), True), (modern("tools/list"), True), (hello(), False), (LIST, False)],
    [(modern("tools/list"), True)],
    [(hello(), True), (modern("tools/list"), False)],
    [(hello("2031-01-01"), False), (LIST, False)],
    [(hello(clientInfo=None), False), (LIST, False)],
    [(hello(capabilities={"elicitation": True}), False)],
    [(LIST, False)],
    [(modern("server/discover", "2031-01-01"), False)],
    [(modern("server/discover", clientCapabilities=7), False)],
]


async def sdk_responses(dispatcher, requests):
    responses = []

    class Lines:
        answered = trio.Semaphore(1)

        async def line(self):
            await self.answered.acquire()
            return encode(requests[len(responses)]) if len(responses) < len(requests) else None

        async def write(self, data):
            responses.append(json.loads(data))
            self.answered.release()

    await serve_lines(Lines(), dispatcher)
    return responses


def test_its_answers_are_the_sdks(new_driver, runtime, shared_home, portal):
    assert HANDSHAKE_REVISIONS == HANDSHAKE_PROTOCOL_VERSIONS
    settings = headless(shared_home, tools="all")
    dispatcher = new_driver(settings, runtime).dispatcher
    for exchange in OPENINGS:
        requests, opening = [request(at, *each) for at, (each, _) in enumerate(exchange)], Opening(settings)
        responses = portal.call(sdk_responses, dispatcher, requests)
        expected = [theirs["result"] if ours else None for theirs, (_, ours) in zip(responses, exchange, strict=True)]
        assert [opening.result_for(each) for each in requests] == expected, exchange


@contextmanager
def controller(home):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*ORVIMA, "mcp"], env=home.env, **pipes) as process:

        def ask(method, params):
            process.stdin.write(encode(request(1, method, params)))
            process.stdin.flush()
            return json.loads(process.stdout.readline())["result"]

        yield ask


def test_tools_are_listed_before_there_is_a_hub(home):
    home.path.mkdir()
    with FileLock(home.path / "start.lock") as starting, controller(home) as ask:
        assert ask(*hello())["serverInfo"]["name"] == "orvima"
        assert "browse_click" in [tool["name"] for tool in ask(*LIST)["tools"]]
        assert not (home.path / "hub.json").exists()
        starting.release()
        assert not ask("tools/call", {"name": "browse_control"})["isError"]


def test_the_model_is_told_why_there_is_no_hub_and_the_next_call_tries_again(home):
    home.path.write_text("A file, where a folder should be.")
    with controller(home) as ask:
        ask(*hello())
        assert "ORVIMA_HOME" in ask("tools/call", {"name": "browse_control"})["content"][0]["text"]
        home.path.unlink()
        assert not ask("tools/call", {"name": "browse_control"})["isError"]


def test_the_kept_list_spares_loading_the_tools_and_is_never_stale(home, tmp_path):
    copy = shutil.copytree(Path(orvima.__file__).parent, tmp_path / "orvima")
    script = """import sys; from orvima.cli import main; from orvima.mcp.listing import tool_list
print(tool_list(main.Inputs.here().settings()), "trio" in sys.modules)"""

    def listing():
        return subprocess.check_output([sys.executable, "-c", script], env=home.env, cwd=tmp_path, text=True).strip()

    first, second = listing(), listing()
    assert first.removesuffix("True") == second.removesuffix("False")
    os.truncate(next(home.path.glob("tool-lists/*")), 100)
    assert listing() == first
    declaration = copy / "tools/browse/batch.py"
    declaration.write_text(declaration.read_text().replace("a whole task", "any task"))
    assert "any task" in listing()
