"""A controller's side of the hub: joining or starting it. Blocking, and light to import."""

import json
import socket
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from orvima import __version__, system
from orvima.errors import OrvimaError
from orvima.hub.protocol import HOST, Address, encode, new_secret
from orvima.settings import Inputs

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
    _require_loopback()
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


def _require_loopback() -> None:
    """An agent's sandbox may forbid sockets, and a healthy hub would then look like a hung one."""
    try:
        with socket.create_server((HOST, 0)) as listener:
            socket.create_connection(listener.getsockname(), _FIRST_TRY_SECONDS).close()
    except OSError as error:
        raise OrvimaError(
            "unavailable",
            f"This process cannot connect to {HOST}, where Orvima's hub listens ({error}). "
            "If it is in a sandbox, ask to run the command outside.",
        ) from None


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
