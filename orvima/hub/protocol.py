"""What a controller and the hub share: the hub's address file, and their proofs of knowing its token.

    controller → {"nonce"}
    hub        → {"nonce", "proof"}
    controller → {"proof", "version", "kind", "inputs", ...}
    hub        → {"ok": true}, or an error reply

Each message is one line of JSON. The token never crosses the socket, and a controller sends its
settings only to a listener that has proved itself.
"""

import hmac
import json
import os
from pathlib import Path
from typing import Any, Literal, NamedTuple

HOST = "127.0.0.1"


class Address(NamedTuple):
    port: int
    token: str
    pid: int

    @staticmethod
    def path(home: Path) -> Path:
        return home / "hub.json"

    @classmethod
    def read(cls, home: Path) -> "Address | None":
        try:
            stored = json.loads(cls.path(home).read_bytes())
            return cls(stored["port"], stored["token"], stored["pid"])
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def write(self, home: Path) -> None:
        draft = home / "hub.json.tmp"
        draft.touch(mode=0o600)
        draft.write_bytes(encode(self._asdict()))
        draft.replace(self.path(home))

    def proof(self, side: Literal["hub", "controller"], nonce: str) -> str:
        # The port is in it, so that a listener elsewhere cannot pass on the real hub's proof.
        return hmac.digest(self.token.encode(), ascii((side, self.port, nonce)).encode(), "sha256").hex()

    def proves(self, side: Literal["hub", "controller"], nonce: str, offered: object) -> bool:
        return hmac.compare_digest(self.proof(side, nonce).encode(), str(offered).encode(errors="replace"))


def new_secret() -> str:
    return os.urandom(32).hex()


def encode(message: dict[str, Any]) -> bytes:
    return json.dumps(message, separators=(",", ":")).encode() + b"\n"


def decode(line: bytes) -> dict[str, Any]:
    """The JSON object on a line, or an empty one if the line is malformed."""
    try:
        message = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return message if isinstance(message, dict) else {}
