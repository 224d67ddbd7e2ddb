"""JupyterLab, in a temporary folder of files and notebooks."""

import json
import secrets
import sys
from contextlib import contextmanager

import httpx2

from bench.effects.apps.app import App
from bench.effects.apps.processes import data_folder, free_port, server
from bench.effects.apps.stores import Files
from bench.effects.errand import click, fill, go
from tests.support.packages import python_packages

_SIGNED_OUT = "#password_input"
_FILES = {
    "notes.txt": "Call the printer.\n",
    "report.md": "# Report\n\nSales rose.\n",
    "results.csv": "month,sales\nMay,4\nJune,7\n",
    "data/raw.csv": "id,value\n1,9\n",
    "data/clean.csv": "id,value\n1,9.0\n",
}
_NOTEBOOKS = {
    "analysis.ipynb": ("total = 6 * 7", "print('total is', total)"),
    "tidy.ipynb": ("import pathlib", "pathlib.Path('results.csv').unlink()"),
}


@contextmanager
def running():
    packages = python_packages(("jupyterlab==4.7.0",))
    with data_folder() as folder:
        port, token = free_port(), secrets.token_hex(16)
        url = f"http://127.0.0.1:{port}/"
        files, settings, workspaces = (Files(folder / name) for name in ("files", "settings", "workspaces"))
        _seed(files.folder)
        _turn_off_notices(settings.folder)
        flags = {
            "ServerApp.ip": "127.0.0.1",
            "ServerApp.port": port,
            "ServerApp.port_retries": 0,
            "ServerApp.allow_root": True,
            "ServerApp.root_dir": files.folder,
            "ServerApp.terminado_settings": {"shell_command": ["/bin/bash", "--norc"]},
            "IdentityProvider.token": token,
            "LabApp.app_dir": packages / "share/jupyter/lab",
            "LabApp.user_settings_dir": settings.folder,
            "LabApp.workspaces_dir": workspaces.folder,
            # These three would reach for the network.
            "LabApp.news_url": None,
            "LabApp.extension_manager": "readonly",
            "LabApp.check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
        }
        env = {
            "HOME": str(folder),
            "XDG_DATA_HOME": str(folder / "share"),
            "PYTHONPATH": str(packages),
            "PYTHONDONTWRITEBYTECODE": "",
            "JUPYTER_PATH": str(packages / "share/jupyter"),
            "JUPYTER_CONFIG_PATH": str(packages / "etc/jupyter"),
        }
        command = (sys.executable, "-m", "jupyterlab", "--no-browser", *(f"--{k}={v}" for k, v in flags.items()))
        with (
            server(*command, address=port, env=env, cwd=files.folder),
            httpx2.Client(base_url=f"{url}api/", params={"token": token}, timeout=60, trust_env=False) as api,
        ):
            sign_in = (go("login?next=/api"), fill("#password_input", token), click("#login_submit"))
            app = App(url, sign_in, _SIGNED_OUT, (_Running(api), files, settings, workspaces))
            app.save()
            yield app


class _Running:
    """The tables `sessions` and `terminals`, which a reset empties."""

    def __init__(self, api):
        self.api = api

    def read(self):
        return {
            kind: {each[key]: {"name": each["name"]} for each in self.api.get(kind).raise_for_status().json()}
            for kind, key in (("sessions", "id"), ("terminals", "name"))
        }

    def save(self):
        pass

    def reset(self):
        for kind, rows in self.read().items():
            for key in rows:
                self.api.delete(f"{kind}/{key}")


def _seed(folder):
    notebooks = {name: _notebook(cells) for name, cells in _NOTEBOOKS.items()}
    for name, text in (_FILES | notebooks).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def _turn_off_notices(folder):
    """The offer of news comes at no fixed moment, and covers part of the page."""
    path = folder / "@jupyterlab/apputils-extension/notification.jupyterlab-settings"
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps({"fetchNews": "false", "checkForUpdates": False}))


def _notebook(sources):
    blank = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    cells = [blank | {"id": f"cell-{index}", "source": source} for index, source in enumerate(sources)]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return json.dumps({"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 5})
