"""Carries MCP between a client's stdio and the hub, and outlives the hub's death."""

import json
import threading
from contextlib import suppress
from typing import IO

from orvima.errors import OrvimaError
from orvima.hub.link import Link, connect
from orvima.hub.protocol import encode
from orvima.jsonrpc import END_BYTES, INTERNAL_ERROR, INVALID_REQUEST, Message, failure, request_in
from orvima.settings import MAX_MESSAGE, TOO_LONG, Inputs

_REPLAY_ID = "orvima-replayed-handshake"
_DRAIN_SECONDS = 2.0
_HUB_DIED = OrvimaError(
    "outcome_unknown",
    "Orvima's hub stopped during this call, and its tabs are gone. The action may have taken effect: "
    "navigate to the page and check before you repeat it.",
)


def _parse(line: bytes) -> Message:
    """As much as the pipe needs to know. The hub answers what is malformed."""
    try:
        message = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return message if isinstance(message, dict) else {}


class Pipe:
    def __init__(self, inputs: Inputs, output: IO[bytes]) -> None:
        self._inputs = inputs
        self._output = output
        self._handshake: list[bytes] = []
        # Guards the link, the requests in flight and the output.
        self._state = threading.Condition()
        self._in_flight: dict[str, Message] = {}
        self._link: Link | None = None

    def run(self, source: IO[bytes]) -> None:
        """Until the client closes `source`."""
        self._join()
        while line := source.readline(MAX_MESSAGE + 1):
            if len(line) > MAX_MESSAGE and not line.endswith(b"\n"):
                self._refuse_long(line, source)
            elif line.strip():
                self._forward(line if line.endswith(b"\n") else line + b"\n")
        with self._state:  # A client that pipes in its requests still gets the quick answers.
            self._state.wait_for(lambda: not self._awaited(), _DRAIN_SECONDS)

    def _awaited(self) -> bool:
        return any(request["method"] != "tools/call" for request in self._in_flight.values())

    def _join(self) -> Link:
        link = connect(self._inputs, kind="mcp")
        for line in self._handshake:
            link.send(line)
        self._link = link
        threading.Thread(target=self._relay, args=(link,), daemon=True).start()
        return link

    def _forward(self, line: bytes) -> None:
        message = _parse(line)
        method, params = message.get("method"), message.get("params")
        is_request = method is not None and "id" in message
        try:
            link = self._link or (self._join() if is_request else None)
        except (OrvimaError, OSError) as error:
            return self._fail(message, error if isinstance(error, OrvimaError) else _HUB_DIED)
        if method in ("initialize", "notifications/initialized"):
            self._handshake.append(encode(message | ({"id": _REPLAY_ID} if is_request else {})))
        with self._state:
            if is_request and link is not self._link:  # It died just now, before this left.
                return self._fail(message, _HUB_DIED)
            if is_request:
                self._in_flight[repr(message["id"])] = message
            elif method == "notifications/cancelled" and isinstance(params, dict):
                self._in_flight.pop(repr(params.get("requestId")), None)
        if link:
            with suppress(OSError):  # The relay notices, and answers for the hub.
                link.send(line)
        return None

    def _relay(self, link: Link) -> None:
        while line := link.receive():
            message = _parse(line)
            if message.get("id") != _REPLAY_ID:
                self._write(line)
            if "method" not in message:
                with self._state:
                    self._in_flight.pop(repr(message.get("id")), None)
                    self._state.notify()
        with self._state:
            self._link = None
            while self._in_flight:
                self._fail(self._in_flight.popitem()[1], _HUB_DIED)
            self._state.notify()
        link.close()

    def _fail(self, request: Message, error: OrvimaError, code: int = INTERNAL_ERROR) -> None:
        self._write(encode(failure(request, error, code)))

    def _refuse_long(self, start: bytes, source: IO[bytes]) -> None:
        """Skip the rest of a message past the limit."""
        end = piece = start
        while piece and not piece.endswith(b"\n"):
            piece = source.readline(MAX_MESSAGE)
            end = end[-END_BYTES:] + piece
        self._fail(request_in(start, end), OrvimaError("bad_argument", TOO_LONG), INVALID_REQUEST)

    def _write(self, line: bytes) -> None:
        with self._state, suppress(OSError, ValueError):  # The client has gone; its stdin ends too.
            self._output.write(line)
            self._output.flush()
