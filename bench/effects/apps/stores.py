"""Places where apps keep data. Each can be read as tables, saved, and reset while the app runs."""

import hashlib
import shutil
import sqlite3
from contextlib import closing, suppress
from email.parser import BytesHeaderParser

from bench.effects.apps.processes import run


def _digest(content):
    return hashlib.sha256(content).hexdigest()[:12] if content else "empty"


class Sqlite:
    def __init__(self, path):
        self.path = path
        self.saved = path.with_suffix(".saved")

    def read(self):
        with closing(sqlite3.connect(self.path, timeout=30)) as db:
            db.row_factory = sqlite3.Row
            db.execute("BEGIN")
            # Those with no row ids are the parts of a search index.
            listing = "SELECT name FROM sqlite_master WHERE type = 'table' AND sql NOT LIKE '%WITHOUT ROWID'"
            names = [row["name"] for row in db.execute(listing)]
            return {
                name: {row["row"]: dict(row) for row in db.execute(f'SELECT rowid AS "row", * FROM "{name}"')}
                for name in names
            }

    def save(self):
        self._copy(self.path, self.saved)

    def reset(self):
        self._copy(self.saved, self.path)

    @staticmethod
    def _copy(source, target):
        # Unlike a copy of the file, a backup is safe under the app's open connections.
        with closing(sqlite3.connect(source)) as old, closing(sqlite3.connect(target, timeout=30)) as new:
            new.execute("PRAGMA synchronous = OFF")
            old.backup(new)


class Files:
    """One table, named for the folder, with a row for each file and folder in it."""

    def __init__(self, folder):
        self.folder = folder
        self.saved = folder.with_suffix(".saved")
        folder.mkdir(exist_ok=True)

    def read(self):
        rows = {}
        for path in self.folder.rglob("*"):
            name = path.relative_to(self.folder).as_posix()
            with suppress(FileNotFoundError):  # The app may be moving it.
                rows[name] = {"path": name, "digest": "folder" if path.is_dir() else _digest(path.read_bytes())}
        return {self.folder.name: rows}

    def save(self):
        self._copy(self.folder, self.saved)

    def reset(self):
        self._copy(self.saved, self.folder)

    @staticmethod
    def _copy(source, target):
        # The folder itself stays, since a program may be working in it.
        target.mkdir(exist_ok=True)
        for path in target.iterdir():
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            else:
                path.unlink()
        run("cp", "-a", f"{source}/.", target)  # Keeps the owners, as shutil does not.


class Maildir(Files):
    """The tables `folders` and `messages`."""

    def read(self):
        folders = {"INBOX": self.folder} | {path.name[1:]: path for path in self.folder.glob(".*") if path.is_dir()}
        messages = {}
        for name, folder in folders.items():
            for path in [*folder.glob("new/*"), *folder.glob("cur/*")]:
                with suppress(FileNotFoundError):
                    headers = BytesHeaderParser().parsebytes(path.read_bytes())
                    row = {"folder": name, "subject": headers["Subject"], "flags": path.name.partition(":2,")[2]}
                    messages[name, headers["Message-ID"]] = row | {"id": headers["Message-ID"]}
        return {"folders": {name: {"name": name} for name in folders}, "messages": messages}
