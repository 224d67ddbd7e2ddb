"""An Oscar shop, for a customer who is also on its staff."""

import os
import subprocess
import sys
from contextlib import contextmanager

from bench.effects.apps.app import PASSWORD, App
from bench.effects.apps.processes import REPOSITORY, data_folder
from bench.effects.apps.stores import Files, Sqlite
from bench.effects.errand import click, fill, go
from tests.support.django_server import started
from tests.support.oscar_shop import PINS
from tests.support.packages import python_packages

_EMAIL = "ann@example.test"
_SIGN_IN = (
    go("accounts/login/"),
    fill("#id_login-username", _EMAIL),
    fill("#id_login-password", PASSWORD),
    click("[name=login_submit]"),
)
_SIGNED_OUT = "a[href$='/accounts/login/'], #login_form, #id_username"


@contextmanager
def running():
    env = os.environ | {"PYTHONPATH": str(python_packages(PINS)), "PYTHONDONTWRITEBYTECODE": ""}
    with data_folder() as folder:
        command = [sys.executable, "-m", "bench.effects.apps.oscar_site", folder, _EMAIL, PASSWORD]
        with started(command, cwd=REPOSITORY, env=env, stderr=subprocess.DEVNULL) as url:
            app = App(url, _SIGN_IN, _SIGNED_OUT, (Sqlite(folder / "shop.sqlite3"), Files(folder / "sink")))
            app.save()
            yield app
