"""Wagtail, for its administrator. Anyone may read its live pages. Mail goes to a sink."""

import os
import subprocess
import sys
from contextlib import contextmanager

from bench.effects.apps.app import PASSWORD, App
from bench.effects.apps.processes import REPOSITORY, data_folder
from bench.effects.apps.stores import Files, Sqlite
from bench.effects.errand import click, fill, go
from tests.support.django_server import started
from tests.support.packages import python_packages

_PINS = ("wagtail==8.0.1", "django==5.2.20")
_SIGN_IN = (go("login/"), fill("#id_username", "alice"), fill("#id_password", PASSWORD), click("[type=submit]"))


@contextmanager
def running():
    env = os.environ | {"PYTHONPATH": str(python_packages(_PINS)), "PYTHONDONTWRITEBYTECODE": ""}
    with data_folder() as folder:
        stores = (Sqlite(folder / "site.sqlite3"), Files(folder / "media"), Files(folder / "sink"))
        command = [sys.executable, "-m", "bench.effects.apps.magazine", folder, PASSWORD]
        with started(command, cwd=REPOSITORY, env=env, stderr=subprocess.DEVNULL) as url:
            app = App(f"{url}admin/", _SIGN_IN, ".login-form", stores)
            app.save()
            yield app
