"""An OpenAI-compatible endpoint on loopback, whose answers a test writes."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.driver import refs_in


@dataclass
class Failure:
    status: int
    message: str = "No."
    headers: dict = field(default_factory=dict)


@dataclass
class Raw:
    """A response exactly as a provider sends it. A string is sent as it is, and anything else as JSON."""

    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


class Request(dict):
    @property
    def text(self):
        return "\n".join(str(each["content"]) for each in self["messages"])

    @property
    def tools(self):
        return [each["function"]["name"] for each in self["tools"]]

    def ref(self, label, row=""):
        return refs_in(self.text.rpartition("# Current page")[2], label, row)[0]


def call(name, /, **args):
    return {"type": "function", "function": {"name": name, "arguments": json.dumps(args)}}


def finish(answer="Done.", success=True):
    return call("finish", answer=answer, success=success)


class Endpoint:
    """`answer(request)` gives a `Failure`, or the words and calls of a turn. `script` gives one answer a request.

    `routes` has the server's other paths, each with a `Raw` or a function of the request. `requests` lists only those
    to a model.
    """

    def __init__(self, answer=None):
        self.answer = answer
        self.routes = {}
        self.requests = []
        self.asked = threading.Semaphore(0)
        endpoint = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def do_POST(self):
                endpoint._serve(self)

            do_GET = do_POST

            def log_message(self, *args):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler, bind_and_activate=False)
        self._server.request_queue_size = 64
        self._server.server_bind()
        self._server.server_activate()
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def script(self, *turns):
        """Each turn is an answer, or a function of the request. The last one is given again and again."""

        def answer(request):
            turn = turns[min(len(self.requests), len(turns)) - 1]
            return turn(request) if callable(turn) else turn

        self.requests, self.answer = [], answer

    def _serve(self, handler):
        request = Request(json.loads(handler.rfile.read(int(handler.headers["Content-Length"] or 0)) or "{}"))
        request.headers, (request.path, _, request.query) = handler.headers, handler.path.partition("?")
        if request.path.endswith(("/chat/completions", "/responses")):
            self.requests.append(request)
            self.asked.release()
        answer = ({"/v1/chat/completions": self.answer} | self.routes).get(request.path, Failure(404))
        answer = answer(request) if callable(answer) else answer
        if isinstance(answer, Raw):
            status, headers, body = answer.status, answer.headers, answer.body
        elif isinstance(answer, Failure):
            status, headers, body = answer.status, answer.headers, {"error": {"message": answer.message}}
        else:
            parts = answer if isinstance(answer, list) else [answer]
            calls = [
                each | {"id": f"c{len(self.requests)}-{i}"} for i, each in enumerate(parts) if isinstance(each, dict)
            ]
            words = " ".join(each for each in parts if isinstance(each, str))
            message = {"role": "assistant", "content": words or None, "tool_calls": calls}
            usage = {"prompt_tokens": 100, "completion_tokens": 10}
            status, headers, body = 200, {}, {"choices": [{"message": message}], "usage": usage}
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        handler.send_response(status)
        for name, value in ({"Content-Type": "application/json", "Content-Length": len(content)} | headers).items():
            handler.send_header(name, value)
        try:
            handler.end_headers()
            handler.wfile.write(content)
        except OSError:  # The run was cancelled.
            handler.close_connection = True

    def close(self):
        self._server.shutdown()
        self._server.server_close()
