"""The shell installer, from each kind of source, with pip and with uv, as each kind of user."""

import itertools
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.support.hub import Home

ROOT = Path(__file__).parents[1]
NOBODY = 65534
ASK = '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}\n'
CASES = list(itertools.product(["wheel", "git"], ["uv", "pip"], ["this user", "another"]))
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the installer is for POSIX shells")


def source_in(folder, kind):
    if kind == "wheel":
        subprocess.run(["uv", "build", "--quiet", "--wheel", "-o", folder, ROOT], check=True)
        return str(next(folder.glob("*.whl")))
    subprocess.run(["git", "clone", "--quiet", "--no-hardlinks", ROOT, folder / "repository"], check=True)
    return (folder / "repository").as_uri()


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "installer", "who"), CASES)
def test_an_install_runs_the_demo_and_serves_mcp(kind, installer, who, monkeypatch):
    if who == "another" and os.geteuid():
        pytest.skip("only root can become another user")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:{os.environ['PATH']}")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        source, script = source_in(folder, kind), shutil.copy(ROOT / "docs/install/install.sh", folder)
        (tools := folder / "tools").mkdir()
        if installer == "uv":
            shutil.copy(shutil.which("uv"), tools)
        home = Home(folder / ".orvima")
        env = {name: value for name, value in home.env.items() if not name.startswith(("PYTHON", "XDG_", "VIRTUAL"))}
        # Another user cannot reach a Python in root's home, and takes the system's.
        pythons = Path(sys.base_prefix) / "bin" if who == "this user" else "/usr/bin"
        env |= {"HOME": scratch, "PATH": f"{tools}:{pythons}:/usr/bin:/bin"}
        user = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if who == "another" else {}
        if user:
            subprocess.run(["chown", "-R", str(NOBODY), folder], check=True)

        def run(*command, **options):
            done = subprocess.run(command, env=env, cwd=folder, capture_output=True, text=True, **user, **options)
            assert done.returncode == 0, done.stdout + done.stderr
            return done.stdout

        orvima = folder / ".local/bin/orvima"
        try:
            assert str(orvima) in run("sh", script, source)
            assert (folder / ".local/share" / ("uv" if installer == "uv" else "orvima")).is_dir()
            assert "held" in run(orvima, "demo", "--headless")
            assert "serverInfo" in run(orvima, "mcp", input=ASK)
            assert "support" in run(orvima, "recipe", "list", "--mode", "demo")
            run(orvima, "extension")
            assert (home.path / "extension/manifest.json").exists()
            assert any(folder.glob(".local/share/**/orvima/web/static/js/main.js"))
        finally:
            home.stop_hub()
