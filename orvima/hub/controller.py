"""A controller's side of the hub: joining or starting it, and relaying MCP stdio. Blocking, and light to import."""

import json
import socket
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from orvima import __version__, system
from orvima.errors import OrvimaError
from orvima.hub.protocol import HOST, Address, decode, encode, new_secret
from orvima.jsonrpc import END_BYTES, INTERNAL_ERROR, INVALID_REQUEST, Message, failure, request_in
from orvima.settings import MAX_MESSAGE, TOO_LONG, Inputs

_ANSWER_SECONDS = 30
# A dead hub's port may now belong to a program that says nothing.
_FIRST_TRY_SECONDS = 2
_MAX_LOG_BYTES = 5_000_000


class Link:
    def __init__(self, port: int, seconds: float) -> None:
        self._socket = socket.create_connection((HOST, port), timeout=seconds)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._reader = self._socket.makefile("rb")

    def send(self, line: bytes) -> None:
        self._socket.sendall(line)

    def receive(self) -> bytes:
        """The next whole line, or nothing once the hub has gone."""
        with suppress(OSError):
            if (line := system.interruptibly(self._reader.readline)).endswith(b"\n"):
                return line
        return b""

    def close(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        self._socket.close()

    def greet(self, address: Address, hello: dict[str, Any]) -> dict[str, Any] | None:
        """The hub's answer to `hello`, or None if the listener is not our hub."""
        nonce = new_secret()
        self.send(encode({"nonce": nonce}))
        challenge = json.loads(self._reader.readline(1024))
        if not isinstance(challenge, dict) or not address.proves("hub", nonce, challenge.get("proof")):
            return None
        self._socket.settimeout(_ANSWER_SECONDS)
        self.send(encode(hello | {"proof": address.proof("controller", challenge["nonce"])}))
        answer: dict[str, Any] = json.loads(self.receive())
        self._socket.settimeout(None)
        return answer


def connect(inputs: Inputs, **purpose: Any) -> Link:
    """Join the hub of the controller's ORVIMA_HOME. `purpose` says what the connection is for."""
    home = inputs.settings().home
    hello = {"version": __version__, "inputs": inputs._asdict(), **purpose}
    if link := _join(home, hello, _FIRST_TRY_SECONDS):
        return link
    from filelock import FileLock, Timeout

    try:
        system.private_folder(home)
        with FileLock(home / "start.lock", timeout=2 * _ANSWER_SECONDS):
            link = _join(home, hello) if _is_locked(home / "hub.lock") else None
            if not link:
                _start(home)
                link = _join(home, hello)
    except Timeout:
        link = None
    except OSError as error:
        raise OrvimaError("unavailable", f"ORVIMA_HOME cannot be used. {system.why_unusable(home, error)}") from None
    if not link:
        raise OrvimaError("unavailable", f"Orvima's hub did not start. {home / 'hub.log'} says why.")
    return link


def _is_locked(path: Path) -> bool:
    from filelock import FileLock, Timeout

    with suppress(Timeout), FileLock(path, blocking=False):
        return False
    return True


def _join(home: Path, hello: dict[str, Any], seconds: float = _ANSWER_SECONDS) -> Link | None:
    address = Address.read(home)
    link = answer = None
    if address:
        with suppress(OSError, ValueError):
            link = Link(address.port, seconds)
            answer = link.greet(address, hello)
    if answer and answer["ok"]:
        return link
    if link:
        link.close()
    if answer and not answer.get("retiring"):
        raise OrvimaError(answer["code"], answer["error"])
    return None


def _start(home: Path) -> None:
    """Start a hub, and return once it listens or has ended. Its first line is empty, or says why it cannot start."""
    log_path = home / "hub.log"
    full = log_path.exists() and log_path.stat().st_size > _MAX_LOG_BYTES
    with log_path.open("wb" if full else "ab") as log:
        # The hub starts in the folder that holds this package, so it runs the same copy.
        folder = Path(__file__).resolve().parents[2]
        process = system.spawn_detached([sys.executable, "-m", "orvima.hub", str(home)], folder, log)
    assert process.stdout
    with process.stdout:
        failure = process.stdout.readline().decode(errors="replace").strip()
    process.poll()
    if failure:
        raise OrvimaError("unavailable", failure)


_REPLAY_ID = "orvima-replayed-handshake"
_DRAIN_SECONDS = 2.0
_HUB_DIED = OrvimaError(
    "outcome_unknown",
    "Orvima's hub stopped during this call, and its tabs are gone. The action may have taken effect: "
    "navigate to the page and check before you repeat it.",
)


class Pipe:
    """Relays MCP between a client's stdio and the hub, and reconnects if the hub dies."""

    def __init__(self, inputs: Inputs, output: IO[bytes]) -> None:
        self._inputs = inputs
        self._output = output
        # The next hub knows this client by it.
        self._name = f"mcp {new_secret()[:16]}"
        self._handshake: list[bytes] = []
        # Guards the link, the requests in flight and the output.
        self._state = threading.Condition()
        self._in_flight: dict[str, Message] = {}
        self._link: Link | None = None

    def run(self, source: IO[bytes]) -> None:
        """Relay until the client closes `source`."""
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
        link = connect(self._inputs, kind="mcp", client=self._name)
        for line in self._handshake:
            link.send(line)
        self._link = link
        threading.Thread(target=self._relay, args=(link,), daemon=True).start()
        return link

    def _forward(self, line: bytes) -> None:
        message = decode(line)
        method, params = message.get("method"), message.get("params")
        is_request = method is not None and "id" in message
        try:
            link = self._link or (self._join() if is_request else None)
        except (OrvimaError, OSError) as error:
            return self._fail(message, error if isinstance(error, OrvimaError) else _HUB_DIED)
        if method in ("initialize", "notifications/initialized"):
            self._handshake.append(encode(message | ({"id": _REPLAY_ID} if is_request else {})))
        with self._state:
            if is_request and link is not self._link:  # The hub died just now, before this request was sent.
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
            message = decode(line)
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
