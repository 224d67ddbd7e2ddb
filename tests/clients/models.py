"""A scripted model on loopback, in the wire formats that Codex, Claude Code and Gemini CLI speak.

A script is a generator. It is sent each `Turn`, and yields the tool to call next with its arguments.
"""

import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Turn:
    """What the model receives: the whole request, its tools' names, and the result of its last call."""

    request: dict
    tools: list
    text: str = ""
    # In base64.
    pictures: list = field(default_factory=list)

    def tool(self, name):
        """A client puts the server's name before a tool's."""
        [found] = [each for each in self.tools if each.endswith(name)]
        return found


class Responses:
    """OpenAI's Responses API."""

    path = "/responses"

    def turn(self, request):
        offered = [*request.get("tools", []), *(tool for item in request["input"] for tool in item.get("tools", []))]
        tools = [f"{each['name']}.{inner['name']}" for each in offered for inner in each.get("tools", [])]
        turn = Turn(request, tools + [each["name"] for each in offered if each["type"] == "function"])
        for item in [each for each in request["input"] if each.get("type") == "function_call_output"][-1:]:
            parts = [{"text": item["output"]}] if isinstance(item["output"], str) else item["output"]
            turn.text = "\n".join(each["text"] for each in parts if "text" in each)
            turn.pictures = [each["image_url"].partition(",")[2] for each in parts if "image_url" in each]
        return turn

    def events(self, number, call):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
        if call:
            namespace, _, name = call[0].rpartition(".")
            item = {
                "type": "function_call",
                "call_id": f"call_{number}",
                "name": name,
                "arguments": json.dumps(call[1]),
            }
            item |= {"namespace": namespace} if namespace else {}
        yield {"type": "response.created", "response": {"id": f"resp_{number}"}}
        yield {"type": "response.output_item.done", "item": item}
        yield {"type": "response.completed", "response": {"id": f"resp_{number}"}}


class Messages:
    """Anthropic's Messages API."""

    path = "/messages"

    def turn(self, request):
        turn = Turn(request, [each["name"] for each in request.get("tools", [])])
        blocks = [
            block for each in request["messages"] if isinstance(each["content"], list) for block in each["content"]
        ]
        for result in [each for each in blocks if each["type"] == "tool_result"][-1:]:
            parts = [{"text": result["content"]}] if isinstance(result["content"], str) else result["content"]
            turn.text = "\n".join(each["text"] for each in parts if "text" in each)
            turn.pictures = [each["source"]["data"] for each in parts if "source" in each]
        return turn

    def events(self, number, call):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
        if call:
            block = {"type": "tool_use", "id": f"toolu_{number}", "name": call[0], "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "mock", "content": []}
        yield {"type": "message_start", "message": message | {"usage": usage}}
        yield {"type": "content_block_start", "index": 0, "content_block": block}
        yield {"type": "content_block_delta", "index": 0, "delta": delta}
        yield {"type": "content_block_stop", "index": 0}
        yield {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage}
        yield {"type": "message_stop"}


class GenerateContent:
    """The Gemini API."""

    path = ":streamGenerateContent"

    def turn(self, request):
        tools = [tool["name"] for each in request.get("tools", []) for tool in each.get("functionDeclarations", [])]
        turn, parts = Turn(request, tools), request["contents"][-1]["parts"]
        for result in [each["functionResponse"] for each in parts if "functionResponse" in each]:
            turn.text = "\n".join(result["response"].values())
            turn.pictures = [
                each["inlineData"]["data"] for each in parts + result.get("parts", []) if "inlineData" in each
            ]
        return turn

    def events(self, number, call):
        part = {"functionCall": {"name": call[0], "args": call[1]}} if call else {"text": "Done."}
        yield {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}


@contextmanager
def scripted_model(dialect, script):
    """Its URL. On the way out it raises what the script raised, and fails if the script did not reach its end."""
    turns, outcome = [], []

    def next_call(turn):
        if outcome or not turn.tools:  # A client also asks for titles and summaries.
            return None
        turns.append(turn)
        try:
            return script.send(turn)
        except Exception as error:
            outcome.append(error)
        return None

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            if not self.path.partition("?")[0].endswith(dialect.path):
                return self.send_error(404)
            call = next_call(dialect.turn(json.loads(body)))
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in dialect.events(len(turns), call):
                name = f"event: {event['type']}\n" if "type" in event else ""
                self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
            return None

        def log_message(self, *args):
            pass

    next(script)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
    assert outcome, f"the client stopped after {len(turns)} turns"
    if not isinstance(outcome[0], StopIteration):
        raise outcome[0]
