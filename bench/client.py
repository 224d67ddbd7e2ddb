"""A minimal MCP client for timing a server, used alike for every contender."""

import itertools
import json
import subprocess


class Server:
    def __init__(self, command, env, cwd):
        self.process = subprocess.Popen(
            command, env=env, cwd=cwd, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        self._ids = itertools.count(1)
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
        self.request("initialize", hello)
        self.send({"method": "notifications/initialized"})
        self.tools = self.request("tools/list", {})["tools"]

    def send(self, message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def request(self, method, params):
        number = next(self._ids)
        self.send({"id": number, "method": method, "params": params})
        for line in self.process.stdout:
            message = json.loads(line)
            if message.get("id") == number and "method" not in message:
                if "error" in message:
                    raise RuntimeError(f"{method} {params}: {message['error']}")
                return message["result"]
        raise RuntimeError(f"the server ended during {method}")

    def call(self, tool, /, **arguments):
        result = self.request("tools/call", {"name": tool, "arguments": arguments})
        if result.get("isError"):
            raise RuntimeError(f"{tool} {arguments}: {text_of(result)[:600]}")
        return result

    def close(self):
        self.process.stdin.close()
        try:
            self.process.wait(10)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        self.process.stdout.close()


def text_of(result):
    return "\n".join(block["text"] for block in result["content"] if block["type"] == "text")


def size_of(result):
    """What a model is shown: the text or the structured content, whichever is larger."""
    structured = result.get("structuredContent")
    return max(len(text_of(result)), len(json.dumps(structured, ensure_ascii=False)) if structured else 0)
