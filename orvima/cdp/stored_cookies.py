"""A profile's cookie file, and keeping it safe while a browser shows whether it has the key.

A browser deletes for good each cookie that it cannot decrypt, as soon as it reads the file.
"""

import json
import os
import shutil
import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path

import attrs

from orvima import system
from orvima.cdp.connection import Json
from orvima.settings import Launch

# Seconds from 1601, where the browser's times start, to 1970.
_EPOCH = 11_644_473_600
# A cookie that expires during the start must not be taken for one that could not be read.
_MARGIN_SECONDS = 120
_LASTING = """
SELECT CAST(substr(encrypted_value, 1, 3) AS TEXT), host_key, name FROM cookies WHERE is_persistent AND expires_utc > ?
"""
# On Linux, this tag marks the browser's built-in key, which it always has.
_KEYLESS_TAGS = ("", "v10") if system.KEY_STORE_CHOICE else ("",)


@attrs.frozen
class StoredCookies:
    file: Path
    # The lasting cookies' hosts and names, by the tag of the key that each is encrypted with.
    by_tag: dict[str, set[tuple[str, str]]] = attrs.Factory(dict)

    @classmethod
    def read(cls, profile: Path, launch: Launch) -> "StoredCookies":
        """Call this only while no browser has the profile."""
        folder = profile / _folder_in_use(profile, launch)
        moved = folder / "Network/Cookies"
        cookies = cls(moved if moved.exists() else folder / "Cookies")
        cookies.put_back()  # A hub that was killed during a start left its copy.
        if cookies.file.exists():
            for tag, host, name in _rows(cookies.file):
                cookies.by_tag.setdefault(tag or "", set()).add((host, name))
        return cookies

    @property
    def need_key(self) -> bool:
        return bool(self.by_tag.keys() - _KEYLESS_TAGS)

    def are_among(self, loaded: list[Json]) -> bool:
        """Whether a browser that has loaded these cookies had every key."""
        names = {(each["domain"], each["name"]) for each in loaded}
        return all(stored & names for tag, stored in self.by_tag.items() if tag not in _KEYLESS_TAGS)

    @property
    def _copy(self) -> Path:
        return self.file.with_name("Cookies.orvima-copy")

    def keep_copy(self) -> None:
        if not self.need_key:
            return
        draft = self._copy.with_suffix(".orvima-draft")
        with self.file.open("rb") as source, draft.open("wb") as target:
            shutil.copyfileobj(source, target)
            target.flush()
            os.fsync(target.fileno())
        draft.replace(self._copy)

    def drop_copy(self) -> None:
        self._copy.unlink(missing_ok=True)

    def put_back(self) -> None:
        if self._copy.exists():
            for ending in ("-journal", "-wal", "-shm"):
                Path(f"{self.file}{ending}").unlink(missing_ok=True)
            self._copy.replace(self.file)


def _folder_in_use(profile: Path, launch: Launch) -> str:
    """A person can add profiles in the browser's own menu, and it then starts in the last one used."""
    last_used = None
    with suppress(OSError, ValueError, LookupError, TypeError):
        last_used = json.loads((profile / "Local State").read_bytes())["profile"]["last_used"]
    return str(launch.argument("--profile-directory") or last_used or "Default")


def _rows(file: Path) -> list[tuple[str, str, str]]:
    # Not read-only, so that SQLite finishes or undoes a write that a killed browser left, before the file is copied.
    with closing(sqlite3.connect(file)) as db:
        db.text_factory = lambda raw: raw.decode(errors="replace")
        try:
            rows = db.execute(_LASTING, [(time.time() + _EPOCH + _MARGIN_SECONDS) * 1e6]).fetchall()
        except sqlite3.DatabaseError as error:
            # The file is empty or damaged, and the browser will start it afresh with any key.
            if error.sqlite_errorname.startswith(("SQLITE_ERROR", "SQLITE_CORRUPT", "SQLITE_NOTADB")):
                return []
            raise
    return rows
