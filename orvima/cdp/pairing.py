"""The extension's folder in ORVIMA_HOME, through which the hub and the extension know each other.

The browser loads the extension from there, and the extension can read its own files, as no page can:
`pairing.json` holds the secret, and `relay.json` the port on which a hub is now waiting.
"""

import hmac
import json
import secrets
from pathlib import Path
from typing import Any

from orvima import __version__, system
from orvima.errors import OrvimaError

_SOURCE = Path(__file__).resolve().parents[1] / "extension"


class Pairing:
    def __init__(self, home: Path) -> None:
        self.folder = home / "extension"

    def secret(self) -> str:
        try:
            return str(json.loads((self.folder / "pairing.json").read_bytes())["secret"])
        except (OSError, ValueError, KeyError, TypeError):
            raise OrvimaError(
                "unavailable", "The extension is not paired. Run `orvima extension` and follow its steps."
            ) from None

    def pair(self, *, anew: bool = False) -> None:
        system.private_folder(self.folder.parent)
        system.private_folder(self.folder)
        self.update()
        try:
            secret = secrets.token_hex(32) if anew else self.secret()
        except OrvimaError:
            secret = secrets.token_hex(32)
        self._write("pairing.json", json.dumps({"secret": secret}).encode())
        if not (self.folder / "relay.json").exists():
            self.announce({})

    def update(self) -> None:
        """Copy the extension's files. The manifest goes last, since a new version there makes the extension reload."""
        for source in _SOURCE.iterdir():
            if source.is_file() and source.name != "manifest.json":
                self._write(source.name, source.read_bytes())
        manifest = json.loads((_SOURCE / "manifest.json").read_bytes()) | {"version_name": __version__}
        self._write("manifest.json", json.dumps(manifest, indent=2).encode())

    def announce(self, relay: dict[str, Any]) -> None:
        self._write("relay.json", json.dumps(relay).encode())

    def proof(self, *words: str) -> str:
        return hmac.digest(self.secret().encode(), " ".join(words).encode(), "sha256").hex()

    def _write(self, name: str, content: bytes) -> None:
        path = self.folder / name
        if not path.exists() or path.read_bytes() != content:
            path.touch(mode=0o600)
            path.write_bytes(content)
