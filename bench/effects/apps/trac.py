"""Trac, for its administrator. Anyone may read its wiki and its tickets. Mail goes to a sink."""

import os
import subprocess
import sys
from contextlib import contextmanager

from bench.effects.apps.app import App
from bench.effects.apps.processes import REPOSITORY, data_folder
from bench.effects.apps.stores import Files, Sqlite
from bench.effects.errand import go
from tests.support.django_server import started
from tests.support.packages import python_packages

# Without `multipart`, Trac would import another package of that name from this environment.
_PINS = ("trac==1.6", "setuptools==80.9.0", "multipart==1.2.1")


class _Configuration(Files):
    """The table `settings`."""

    def read(self):
        lines = (self.folder / "trac.ini").read_text().splitlines()
        return {"settings": {each: {"line": each} for each in lines}}


@contextmanager
def running():
    env = os.environ | {"PYTHONPATH": str(python_packages(_PINS)), "PYTHONDONTWRITEBYTECODE": ""}
    with data_folder() as folder:
        sink = Files(folder / "sink")
        command = [sys.executable, "-m", "bench.effects.apps.trac_site", folder]
        with started(command, cwd=REPOSITORY, env=env, stderr=subprocess.DEVNULL) as url:
            stores = (Sqlite(folder / "site/db/trac.db"), _Configuration(folder / "site/conf"), sink)
            app = App(url, (go("login"),), "#metanav a[href$='/login']", stores)
            app.save()
            yield app
