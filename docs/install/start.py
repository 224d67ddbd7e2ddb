"""Runs Orvima from this checkout with nothing but Python: `python3 docs/install/start.py mcp`.

The first run makes `.venv`, installs Orvima there, and installs a browser where it can.
All it prints goes to stderr, because stdout may be an MCP client's.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from importlib.util import find_spec
from pathlib import Path

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("Orvima needs Python 3.11 or later.")

ROOT = Path(__file__).resolve().parents[2]
VENV = ROOT / ".venv"
SCRIPTS = Path(sysconfig.get_path("scripts", "venv", {"base": str(VENV)}))
PYTHON = str(SCRIPTS / "python")


def quietly(*command, **options):
    return subprocess.run(command, stdin=subprocess.DEVNULL, stdout=sys.stderr, check=False, **options).returncode == 0


def install_orvima(extras=""):
    stamp, wanted = VENV / f"installed{extras}", (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    # Debian and Ubuntu ship this part of Python on its own.
    package = f"python3.{sys.version_info.minor}-venv"
    if not find_spec("ensurepip") and not apt_install(package):
        sys.exit(f"This Python cannot make a virtual environment. Install {package}, and run this again.")
    print(f"Installing Orvima into {VENV} ...", file=sys.stderr)
    venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    if not quietly(PYTHON, "-m", "pip", "install", "--quiet", "--prefer-binary", "--editable", f".{extras}", cwd=ROOT):
        sys.exit("pip could not install Orvima; its messages are above.")
    stamp.write_bytes(wanted)


def apt_install(*packages):
    """False where there is no apt, or it would ask for a password."""
    if not shutil.which("apt-get") or not (os.geteuid() == 0 or shutil.which("sudo")):
        return False
    apt = [*([] if os.geteuid() == 0 else ["sudo", "-n"]), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    print(f"Installing {', '.join(packages)} ...", file=sys.stderr)
    return quietly(*apt, "update") and quietly(*apt, "install", "-y", *packages)


def ensure_browser():
    """What is still to do, or None."""
    sys.path.insert(0, str(ROOT))
    from orvima.cdp.discovery import find_browser
    from orvima.errors import OrvimaError
    from orvima.settings import Inputs

    try:
        find_browser(Inputs.here().settings().launch)
    except OrvimaError as error:
        if "ORVIMA_BROWSER_PATH" in os.environ or not apt_install("chromium"):
            return str(error)
    return None


if __name__ == "__main__":
    install_orvima()
    if problem := ensure_browser():
        print(problem, file=sys.stderr)
    try:
        sys.exit(subprocess.call([str(SCRIPTS / "orvima"), *(sys.argv[1:] or ["--help"])]))
    except KeyboardInterrupt:
        sys.exit(130)
