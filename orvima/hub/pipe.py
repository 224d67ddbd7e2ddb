"""`orvima mcp`: relays MCP between a client's stdio and the hub. Blocking, and light to import."""

import threading
from contextlib import suppress
from queue import SimpleQueue
from typing import IO

from orvima import system
from orvima.errors import OrvimaError
from orvima.hub.controller import Link, connect
from orvima.hub.protocol import decode, encode, new_secret
from orvima.jsonrpc import END_BYTES, INTERNAL_ERROR, INVALID_REQUEST, REPLY_KEY, Message, failure, request_in
from orvima.mcp.opening import Opening
from orvima.settings import MAX_MESSAGE, TOO_LONG, Inputs

# The ids of requests that the client has had answered already start with this.
_REPLAYED = "orvima-replayed "
_DRAIN_SECONDS = 2.0
_HUB_DIED = OrvimaError(
    "outcome_unknown",
    "Orvima's hub stopped during this call, and its tabs are gone. The action may have taken effect: "
    "navigate to the page and check before you repeat it.",
)


class Pipe:
    """It answers the client's first requests while the hub starts, and reconnects if the hub dies."""

    def __init__(self, inputs: Inputs, output: IO[bytes]) -> None:
        self._inputs = inputs
        self._output = output
        # The next hub knows this client by it.
        self._name = f"mcp {new_secret()[:16]}"
        # What a hub must hear before it can serve this client, by method.
        self._handshake: dict[str, bytes] = {}
        # What the client has sent before the first try at joining has ended, and whether each has been answered.
        self._backlog: list[tuple[bytes, Message, bool]] | None = []
        self._backlog_lock = threading.Lock()
        self._why_never_joined: OrvimaError | None = None
        # Guards the output and all that follows.
        self._state = threading.Condition()
        self._link: Link | None = None
        self._in_flight: dict[str, Message] = {}
        # The tools and arguments of calls that answered `under_way`, and the tools of those that died with a hub.
        self._under_way: list[tuple[object, object]] = []
        self._lost: list[object] = []

    def run(self, source: IO[bytes]) -> None:
        """Relay until the client closes `source`."""
        ended: SimpleQueue[Exception | None] = SimpleQueue()
        threading.Thread(target=self._read, args=(source, ended), daemon=True).start()
        try:
            self._join()
        except OrvimaError as error:
            if error.code == "bad_argument":
                raise
            # Clients hide why a server ended. So it stays, and each call tries again and gives the cause.
            self._why_never_joined = error
        with self._backlog_lock:
            for each in self._backlog or ():
                self._forward(*each)
            self._backlog = None
        if fault := system.interruptibly(ended.get):
            raise fault
        with self._state:  # A client that pipes in its requests still gets the quick answers.
            self._state.wait_for(lambda: not self._awaited(), _DRAIN_SECONDS)
        if self._why_never_joined:
            raise self._why_never_joined

    def _awaited(self) -> bool:
        return any(request["method"] != "tools/call" for request in self._in_flight.values())

    def _join(self) -> Link:
        link = connect(self._inputs, kind="mcp", client=self._name)
        for line in self._handshake.values():
            link.send(line)
        self._link, self._why_never_joined = link, None
        threading.Thread(target=self._relay, args=(link,), daemon=True).start()
        return link

    def _read(self, source: IO[bytes], ended: SimpleQueue[Exception | None]) -> None:
        try:
            opening = Opening(self._inputs.settings())
            while line := source.readline(MAX_MESSAGE + 1):
                if len(line) > MAX_MESSAGE and not line.endswith(b"\n"):
                    self._refuse_long(line, source)
                elif line.strip():
                    self._take(line if line.endswith(b"\n") else line + b"\n", opening)
        except Exception as error:
            ended.put(error)
        else:
            ended.put(None)

    def _take(self, line: bytes, opening: Opening) -> None:
        message = decode(line)
        if result := opening.result_for(message):
            self._write(encode({"jsonrpc": "2.0", "id": message["id"], "result": result}))
        with self._backlog_lock:
            if self._backlog is not None:
                return self._backlog.append((line, message, bool(result)))
        return self._forward(line, message, bool(result))

    def _forward(self, line: bytes, message: Message, answered: bool) -> None:
        method, params = message.get("method"), message.get("params")
        if answered:
            if method not in self._handshake:
                self._send(self._link, self._keep_for_replay(message))
            return None
        is_request = method is not None and "id" in message
        try:
            link = self._link or (self._join() if is_request else None)
        except (OrvimaError, OSError) as error:
            return self._fail(message, error if isinstance(error, OrvimaError) else _HUB_DIED)
        if method in ("initialize", "notifications/initialized"):
            self._keep_for_replay(message)
        with self._state:
            if is_request and link is not self._link:  # The hub died just now, before this request was sent.
                return self._fail(message, _HUB_DIED)
            if method == "tools/call" and self._picks_up_lost_call(message):
                return self._fail(message, _HUB_DIED)
            if is_request:
                self._in_flight[repr(message["id"])] = message
            elif method == "notifications/cancelled" and isinstance(params, dict):
                self._in_flight.pop(repr(params.get("requestId")), None)
        return self._send(link, line)

    def _send(self, link: Link | None, line: bytes) -> None:
        if link:
            with suppress(OSError):  # The relay notices, and answers for the hub.
                link.send(line)

    def _keep_for_replay(self, message: Message) -> bytes:
        method = message["method"]
        self._handshake[method] = encode(message | ({"id": _REPLAYED + method} if "id" in message else {}))
        return self._handshake[method]

    def _picks_up_lost_call(self, request: Message) -> bool:
        """A new hub would start the call afresh. The tool alone decides, since a model may reword the arguments."""
        if lost := (tool := _call_in(request)[0]) in self._lost:
            self._lost.remove(tool)
        return lost

    def _relay(self, link: Link) -> None:
        while line := link.receive():
            message = decode(line)
            if str(message.get("id")).startswith(_REPLAYED):
                continue
            with self._state:
                self._write(line)
                if "method" not in message and (request := self._in_flight.pop(repr(message.get("id")), None)):
                    self._note_result(request, message)
                    self._state.notify()
        with self._state:
            self._link = None
            told = [_call_in(each) for each in self._in_flight.values()]
            self._lost += [call[0] for call in self._under_way if call not in told]
            self._under_way = []
            while self._in_flight:
                self._fail(self._in_flight.popitem()[1], _HUB_DIED)
            self._state.notify()
        link.close()

    def _note_result(self, request: Message, response: Message) -> None:
        if reply := response.get("result", {}).get("_meta", {}).get(REPLY_KEY):
            call = _call_in(request)
            self._under_way = [each for each in self._under_way if each != call]
            if reply.get("code") == "under_way":
                self._under_way.append(call)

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


def _call_in(request: Message) -> tuple[object, object]:
    params = request.get("params")
    return (params.get("name"), params.get("arguments")) if isinstance(params, dict) else (None, None)
