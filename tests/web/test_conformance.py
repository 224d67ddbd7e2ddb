"""The MCP project's conformance suite, against `/mcp`."""

import json
import shutil
import socket
import socketserver
import subprocess
import threading
from contextlib import contextmanager, suppress

import pytest

from tests.support.packages import CACHE, npm_packages

pytestmark = pytest.mark.slow
# docs/http.md says why the others do not apply.
APPLICABLE = ("server-initialize", "ping", "tools-list", "server-sse-multiple-streams", "dns-rebinding-protection")


@pytest.fixture(scope="module")
def node():
    """Node 22 or later, which the suite needs."""
    if int(subprocess.check_output(["node", "--version"], text=True)[1:].partition(".")[0]) >= 22:
        return "node"
    if not (installed := CACHE / "node22/bin/node").exists():
        assert shutil.which("micromamba"), "Install Node 22, or micromamba to fetch it with."
        subprocess.run(
            ["micromamba", "create", "-qy", "-p", CACHE / "node22", "-c", "conda-forge", "nodejs=22"], check=True
        )
    return installed


@contextmanager
def adding_token(served):
    """The suite cannot send a token. This relay adds it, and changes nothing else but its own port's number."""

    def pump(source, sink, edit):
        with suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(edit(data))
            sink.shutdown(socket.SHUT_WR)

    def signed(data):
        data = data.replace(b"127.0.0.1:%d" % port, b"127.0.0.1:%d" % served.port)
        return data.replace(b" HTTP/1.1\r\n", f" HTTP/1.1\r\nAuthorization: Bearer {served.mcp_token}\r\n".encode())

    def relay(client, *_):
        with socket.create_connection(("127.0.0.1", served.port)) as hub:
            threading.Thread(target=pump, args=(client, hub, signed), daemon=True).start()
            pump(hub, client, bytes)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), relay) as server:
        server.daemon_threads, port = True, server.server_address[1]
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{port}/mcp"
        finally:
            server.shutdown()


@pytest.mark.parametrize("scenario", APPLICABLE)
@pytest.mark.usefixtures("tidy")
def test_scenario(served, node, scenario, tmp_path):
    suite = npm_packages(("@modelcontextprotocol/conformance@0.1.16",)) / "@modelcontextprotocol/conformance"
    with adding_token(served) as url:
        command = [node, suite / "dist/index.js", "server", "--url", url, "--scenario", scenario, "-o", tmp_path]
        result = subprocess.run(command, capture_output=True, text=True, timeout=120)
    statuses = {check["status"] for path in tmp_path.rglob("checks.json") for check in json.loads(path.read_bytes())}
    assert statuses - {"INFO"} == {"SUCCESS"}, result.stdout + result.stderr
