"""A keyring in a file, so that tests leave the developer's own alone."""

import json
import os
from pathlib import Path

from keyring.backend import KeyringBackend


class FileKeyring(KeyringBackend):
    priority = 0

    def _entries(self):
        path = Path(os.environ["TEST_KEYRING"])
        return path, json.loads(path.read_bytes()) if path.exists() else {}

    def get_password(self, service, name):
        return self._entries()[1].get(f"{service}/{name}")

    def set_password(self, service, name, password):
        path, entries = self._entries()
        path.write_text(json.dumps(entries | {f"{service}/{name}": password}))

    def delete_password(self, service, name):
        self.set_password(service, name, None)
