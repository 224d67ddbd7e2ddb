"""Runs an app's programs, and ends them with all their children."""

import os
import pwd
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

REPOSITORY = Path(__file__).parents[3]
IS_ROOT = os.geteuid() == 0
# Gitea and Dovecot refuse to work as root.
ACCOUNT = pwd.getpwnam("nobody") if IS_ROOT else pwd.getpwuid(os.geteuid())
AS_ACCOUNT = {"user": ACCOUNT.pw_uid, "group": ACCOUNT.pw_gid, "extra_groups": []} if IS_ROOT else {}


@contextmanager
def data_folder():
    """A temporary folder that `ACCOUNT` can enter, which pytest's are not."""
    with tempfile.TemporaryDirectory(prefix="orvima-app-") as name:
        Path(name).chmod(0o755)
        yield Path(name)


def give_to_account(folder):
    run("chown", "-R", f"{ACCOUNT.pw_uid}:{ACCOUNT.pw_gid}", folder)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def run(*command, env=None, **options):
    result = subprocess.run(command, env=os.environ | (env or {}), capture_output=True, text=True, **options)
    if result.returncode:
        raise RuntimeError(f"{command[0]} failed:\n{result.stdout[-2000:]}{result.stderr[-2000:]}")
    return result.stdout


@contextmanager
def server(*command, address, env=None, **options):
    """Runs `command`, and enters once it listens at `address`: a port on loopback, or the path of a socket."""
    with tempfile.TemporaryFile() as log:
        streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
        process = subprocess.Popen(command, env=os.environ | (env or {}), start_new_session=True, **streams, **options)
        try:
            deadline = time.monotonic() + 120
            while not _listens(address):
                if process.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    raise RuntimeError(f"{command[0]} did not start:\n{log.read().decode()[-3000:]}")
                time.sleep(0.05)
            yield
        finally:
            _end(process)


def php_server(root, port, settings, env=None):
    flags = [f"-d{name}={value}" for name, value in ({"opcache.enable_cli": 1} | settings).items()]
    env = {"PHP_CLI_SERVER_WORKERS": "4"} | (env or {})
    return server("php", *flags, "-S", f"127.0.0.1:{port}", "-t", root, address=port, env=env)


def _listens(address):
    is_port = isinstance(address, int)
    with socket.socket(socket.AF_INET if is_port else socket.AF_UNIX) as client:
        return client.connect_ex(("127.0.0.1", address) if is_port else str(address)) == 0


def _end(process):
    # Jupyter's kernels and shells leave the process group.
    with suppress(psutil.NoSuchProcess):
        for child in psutil.Process(process.pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                child.kill()
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
