"""A MariaDB server that listens on a socket file alone, with its one database as a store."""

import os
import pwd
from contextlib import contextmanager
from xml.etree import ElementTree

from bench.effects.apps.install import system_packages
from bench.effects.apps.processes import run, server

DATABASE = "app"


@contextmanager
def running_mariadb(folder):
    system_packages("mariadb-server-core", "mariadb-client-core")
    socket = folder / "mariadb.sock"
    (folder / "mariadb").mkdir(mode=0o700)
    flags = (
        *("--no-defaults", f"--datadir={folder}/mariadb", f"--socket={socket}", "--skip-networking"),
        *("--skip-grant-tables", f"--user={pwd.getpwuid(os.geteuid()).pw_name}"),
        "--default-storage-engine=MyISAM",  # Its tables are the quickest to reset.
    )
    with server("/usr/sbin/mariadbd", *flags, address=socket):
        yield MariaDb(socket)


class MariaDb:
    def __init__(self, socket):
        self.socket = socket
        self._sql(f"CREATE DATABASE {DATABASE}")

    def read(self):
        names = self._tables()
        output = self._sql("".join(f"SELECT * FROM {DATABASE}.{name};" for name in names), "--xml")
        documents = output.split('<?xml version="1.0"?>')[1:]
        return {name: self._rows(document) for name, document in zip(names, documents, strict=True)}

    def save(self):
        copies = (f"CREATE TABLE saved.{name} AS SELECT * FROM {DATABASE}.{name};" for name in self._tables())
        self._sql("CREATE OR REPLACE DATABASE saved;" + "".join(copies))

    def reset(self):
        refill = "TRUNCATE {0}.{1}; INSERT INTO {0}.{1} SELECT * FROM saved.{1};"
        self._sql("".join(refill.format(DATABASE, name) for name in self._tables()))

    @staticmethod
    def _rows(document):
        rows = [{field.get("name"): field.text for field in row} for row in ElementTree.fromstring(document)]
        # The first column is the key, but for a table that joins two others.
        return {tuple(row.values())[: 2 if "object_id" in row else 1]: row for row in rows}

    def _tables(self):
        return self._sql(f"SHOW TABLES FROM {DATABASE}", "--skip-column-names").split()

    def _sql(self, statements, *flags):
        client = ("mariadb", "--no-defaults", f"--socket={self.socket}", "--default-character-set=utf8mb4")
        return run(*client, *flags, "--execute", f"SET sql_mode = ''; {statements}")
