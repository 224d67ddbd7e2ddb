"""Past a limit, each way in names the cause, and its session goes on as it was."""

import json
import subprocess
from contextlib import ExitStack, closing, contextmanager

import httpx2
import pytest

from orvima.demo import ORIGIN
from orvima.errors import OrvimaError
from orvima.hub.controller import connect
from orvima.hub.protocol import encode
from orvima.settings import MAX_MESSAGE, MAX_SESSIONS, Inputs
from tests.support.hub import ORVIMA

HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
INITIALIZE = encode({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO})
LEAVE = {"tool": "browse_navigate", "args": {"url": "about:blank"}}


def nested(depth):
    return b"[" * depth + b"]" * depth


def batch(*steps):
    return json.dumps({"steps": steps}).encode()


REFUSED = [
    ("browse_fill", b'{"ref": "e1", "text": "%b"}' % (b"a" * MAX_MESSAGE), "16 MiB"),
    ("browse_fill", b'{"ref": "e1", "text": "%b"}' % (rb"\ud83d\ude00" * 1_000_001), "at most 1000000 characters"),
    *(("browse_find", b'{"text": %b}' % nested(depth), "more than 32 deep") for depth in (32, 300, 100_000)),
    ("browse_find", b'{"text": [%b0]}' % (b"0," * 100_000), "100,000 values"),
    ("browse_find", rb'{"text": "cut \ud83d"}', "surrogate"),
    ("browse_find", b'{"text": "caf\xe9"}', "not UTF-8"),
    ("browse_click_at", b'{"x": NaN, "y": 1e999}', "finite"),
    ("browse_console", b'{"since": %b}' % (b"9" * 5000), "out of range"),
    ("browse_find", b'"text=a"', "JSON object"),
    ("browse_batch", batch(*[LEAVE] * 51), "at most 50"),
    ("browse_batch", batch(LEAVE, {"tool": "browse_batch", "args": {"steps": [LEAVE]}}), "cannot be part of a batch"),
]


def request(tool, args):
    """With its id last, as the TypeScript SDK writes it."""
    return b'{"method":"tools/call","params":{"name":"%b","arguments":%b},"jsonrpc":"2.0","id":7}' % (
        tool.encode(),
        args,
    )


@contextmanager
def piped(served):
    command, pipes = [*ORVIMA, "mcp", "--mode", "demo"], {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=served.home.env, **pipes) as process:

        def ask(line):
            process.stdin.write(line.rstrip() + b"\n")
            process.stdin.flush()
            return json.loads(process.stdout.readline())

        ask(INITIALIZE)
        yield ask


@contextmanager
def stdio(served):
    def call(tool, args):
        answer = ask(request(tool, args))
        assert answer["id"] == 7
        return answer["result"]["_meta"]["orvima/reply"]

    with piped(served) as ask:
        yield call


@contextmanager
def mcp_over_http(served):
    def call(tool, args):
        answer = json.loads(http.post(url, content=request(tool, args)).text.rpartition("data: ")[2])
        if "error" in answer:  # Of a body that is too long, not even the id is kept.
            return {"code": "bad_argument", "error": answer["error"]["message"]}
        return answer["result"]["_meta"]["orvima/reply"]

    url, kinds = f"{served.origin}/mcp", {"Accept": "*/*", "Content-Type": "application/json"}
    headers = kinds | {"Authorization": f"Bearer {served.mcp_token}"}
    with httpx2.Client(headers=headers, timeout=60, trust_env=False) as http:
        http.headers["mcp-session-id"] = http.post(url, content=INITIALIZE).headers["mcp-session-id"]
        yield call
        http.delete(url)


@contextmanager
def api(served):
    with served.agent.session() as session:
        yield lambda tool, args: served.agent.http.post(
            f"/sessions/{session}/tools", content=b'{"tool": "%b", "args": %b}' % (tool.encode(), args)
        ).json()


@pytest.mark.parametrize("door", [stdio, mcp_over_http, api])
def test_what_is_past_a_limit_is_refused_by_name(served, door):
    with door(served) as call:
        opened = call("browse_navigate", json.dumps({"url": ORIGIN}).encode())
        for tool, args, cause in REFUSED:
            reply = call(tool, args)
            assert reply["code"] == "bad_argument" and cause in reply["error"], args[:80]
        assert call("browse_snapshot", b"{}")["page"] == opened["page"]


def test_a_line_that_is_no_request_is_answered(served):
    ping = b'{"jsonrpc": "2.0", "id": 2, "method": "ping"}'
    with piped(served) as ask:
        assert ask(b"not json")["error"]["code"] == -32700
        assert ask(ping[:-1] + b', "params": {')["id"] == 2
        assert "one by one" in ask(b"[%b]" % ping)["error"]["message"]
        assert ask(b"\xef\xbb\xbf" + ping) == {"jsonrpc": "2.0", "id": 2, "result": {}}


@pytest.mark.parametrize(
    ("word", "cause"),
    [
        (f"steps={nested(5000).decode()}", "more than 32 deep"),
        ("steps=[{tool: browse_reload}]", "steps cannot be read as JSON"),
    ],
    ids=["deep", "unquoted"],
)
def test_a_word_that_cannot_be_read_is_bad_usage(served, word, cause):
    done = served.home.run("call", "--mode", "demo", "browse_batch", word)
    assert (done.returncode, done.stderr) == (2, "") and cause in done.stdout


def test_what_a_call_prints_cannot_steer_the_terminal(served):
    said = served.home.run("call", "--mode", "demo", "browse_find", "\x1b[2J=1").stdout
    assert "no such argument" in said and "\x1b" not in said


def test_a_full_hub_refuses_only_a_new_session(served):
    inputs = Inputs({"mode": "demo"}, {"ORVIMA_HOME": str(served.home.path)}, str(served.home.path))

    def call(session, tool, **words):
        with closing(connect(inputs, kind="call", session=session, tool=tool, words=words)) as link:
            return json.loads(link.receive())["reply"]

    opened = call("first", "browse_navigate", url=ORIGIN)
    with ExitStack() as clients:
        with pytest.raises(OrvimaError, match=f"{MAX_SESSIONS} sessions"):
            for _ in range(MAX_SESSIONS):
                clients.enter_context(closing(connect(inputs, kind="mcp")))
        assert call("first", "browse_snapshot")["page"] == opened["page"]
        assert served.home.run("dashboard", "--print").stdout.strip() == served.url
        with served.agent.session() as session:
            assert served.agent.call(session, "control")["ok"]
