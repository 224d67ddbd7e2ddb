"""A loopback web server that serves what it is given and records what really reached it."""

import itertools
import secrets
import socket
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# Keeps a browser off every other host.
LOOPBACK_ARGS = (
    "--disable-component-update --disable-quic "
    "'--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost'"
)
# `did(x)` lets a page say what happened to it, without changing anything that can be seen.
RECORDER = "<script>window.log = []; window.did = (what) => void log.push(what)</script>"


_STREAM = {"Content-Type": "text/event-stream"}
_tried_ports = set()


def free_port():
    """For a server that must be told its port. It is below those that the system deals out, so it stays free."""
    while True:
        if (port := 12_000 + secrets.randbelow(20_000)) not in _tried_ports:
            _tried_ports.add(port)
            with suppress(OSError), socket.create_server(("127.0.0.1", port)):
                return port


@dataclass
class Route:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0
    # Until this is set, no answer is sent.
    hold: threading.Event | None = None


class Site:
    def __init__(self):
        self.routes = {}
        self.received = []
        self._arrival = threading.Condition()
        self._closing = threading.Event()
        self._numbers = itertools.count()
        site = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def do_GET(self):
                site._answer(self)

            do_POST = do_PUT = do_DELETE = do_OPTIONS = do_GET

            def log_message(self, *args):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *args: None  # Browsers hang up when they like.
        self.port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def _answer(self, request):
        body = request.rfile.read(int(request.headers.get("Content-Length", 0)))
        path = request.path.partition("?")[0]
        with self._arrival:
            self.received.append((request.command, request.path, body, request.headers))
            self._arrival.notify_all()
        route = self.routes.get(path, Route("Not found", 404))
        if route.hold:
            route.hold.wait(60)
        self._closing.wait(route.delay)
        content = route.body.encode() if isinstance(route.body, str) else route.body
        request.send_response(route.status)
        usual = {"Content-Type": "text/html; charset=utf-8", "Content-Length": len(content)}
        for name, value in (usual | route.headers).items():
            request.send_header(name, value)
        request.end_headers()
        request.wfile.write(content)

    def route(self, path, body="", *, host="127.0.0.1", **options):
        """`host="localhost"` is another site, whose frames run in another process."""
        self.routes[path] = Route(body, **options)
        return f"http://{host}:{self.port}{path}"

    def page(self, html, *, path=None, **options):
        return self.route(path or f"/page{next(self._numbers)}", f"<!doctype html>{RECORDER}{html}", **options)

    def cue(self):
        """A promise for a page's script, which no reply waits for, and the function that fulfils it."""
        given = threading.Event()
        url = self.route(f"/cue{next(self._numbers)}", "data:\n\n", headers=_STREAM, hold=given)
        return f"new Promise((go) => (new EventSource('{url}').onmessage = (e) => go(e.target.close())))", given.set

    def requests(self, method, path):
        return [each for each in self.received if each[0] == method and each[1].partition("?")[0] == path]

    def wait_for(self, method, path):
        with self._arrival:
            assert self._arrival.wait_for(lambda: self.requests(method, path), 20), f"no {method} {path}"

    def close(self):
        self._closing.set()
        for route in self.routes.values():
            if route.hold:
                route.hold.set()
        self._server.shutdown()
        self._server.server_close()
