"""The Django admin over a small back office, for its superuser."""

import subprocess
import sys
from contextlib import contextmanager

from bench.effects.apps.app import App
from bench.effects.apps.processes import REPOSITORY, data_folder
from bench.effects.apps.stores import Files, Sqlite
from bench.effects.errand import click, fill, go
from tests.support.django_admin import PASSWORD, USER
from tests.support.django_server import started

_SIGNED_OUT = "#login-form"
_SIGN_IN = (
    go("login/"),
    fill("#id_username", USER),
    fill("#id_password", PASSWORD),
    click("[type=submit]"),
)


@contextmanager
def running():
    with data_folder() as folder:
        command = [sys.executable, "-m", "bench.effects.apps.office", folder]
        with started(command, cwd=REPOSITORY, stderr=subprocess.DEVNULL) as url:
            app = App(
                f"{url}admin/", _SIGN_IN, _SIGNED_OUT, (Sqlite(folder / "office.sqlite3"), Files(folder / "sink"))
            )
            app.save()
            yield app
