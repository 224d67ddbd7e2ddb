"""Parts of a Linux desktop, each private to the test that starts it."""

import json
import shutil
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from orvima import system
from tests.support.hub import ORVIMA
from tests.support.users_browser import eventually

# With no service folders, the bus can start nothing of the developer's.
BUS_CONFIG = """<busconfig><type>session</type><listen>unix:path={}</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>"""
# What the MCP SDKs pass to a server.
PASSED = ("HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER")


@contextmanager
def running(*command, **options):
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


class Keyring:
    """A real gnome-keyring, whose files last from one login to the next."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()

    @contextmanager
    def session(self, unlocked=True):
        """A login to the desktop. Gives its variables."""
        with ExitStack() as stack:
            runtime = Path(stack.enter_context(tempfile.TemporaryDirectory()))  # Short enough for a socket's path.
            (runtime / "bus.conf").write_text(BUS_CONFIG.format(runtime / "bus"))
            command = ("dbus-daemon", "--nofork", "--print-address", f"--config-file={runtime / 'bus.conf'}")
            bus = stack.enter_context(running(*command, stdout=subprocess.PIPE)).stdout.readline().strip()
            variables = {system.BUS: bus, "XDG_RUNTIME_DIR": str(runtime), "XDG_CURRENT_DESKTOP": "GNOME"}
            command = ("gnome-keyring-daemon", "--foreground", "--components=secrets", *["--unlock"] * unlocked)
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL}
            daemon = stack.enter_context(running(*command, env=variables | {"HOME": str(self.folder)}, **pipes))
            daemon.stdin.write("open sesame")
            daemon.stdin.close()
            eventually(lambda: system.keyrings_on(bus) and any(self.folder.glob("**/login.keyring")))
            yield variables


@pytest.fixture
def keyring(tmp_path):
    return Keyring(tmp_path / "keyring")


def call_from_client(home, desktop, *words):
    """Run `orvima call` as the child of a client that has the desktop's variables, and passes none of them on."""
    kept = [f"{name}={value}" for name, value in home.env.items() if name in PASSED or name.startswith("ORVIMA_")]
    client = ["sh", "-c", '"$@"; exit', "client", "env", "-i", *kept, *ORVIMA, "call", "--json", *words]
    return json.loads(subprocess.run(client, env=home.env | desktop, capture_output=True, timeout=120).stdout)


# Runs a command with mounts of its own, and needs no privilege.
PRIVATE_MACHINE = ["unshare", "--map-root-user", "--mount"]
needs_namespaces = pytest.mark.skipif(
    not shutil.which("unshare") or subprocess.run([*PRIVATE_MACHINE, "true"], capture_output=True).returncode != 0,
    reason="needs Linux's user namespaces",
)
