"""The detached hub's entry point: take the lock, listen, tell the controller, and only then load the rest."""

import gc
import os
import socket
import sys
from pathlib import Path

from orvima import system
from orvima.hub.protocol import HOST, Address, new_secret

# An exiting hub holds the lock while its browser saves its cookies.
_LOCK_SECONDS = 20


def main(home: Path) -> None:
    system.leave_parent()
    gc.disable()  # Collecting during imports finds little, and slows the start.
    from filelock import FileLock, Timeout

    try:
        lock = FileLock(home / "hub.lock").acquire(timeout=_LOCK_SECONDS, poll_interval=0.02)
    except Timeout:
        sys.exit(f"Another hub holds {home / 'hub.lock'} and does not answer. End the process named in hub.json.")
    with lock, socket.create_server((HOST, 0), backlog=64) as listener:
        address = Address(listener.getsockname()[1], new_secret(), os.getpid())
        address.write(home)
        print("listening", flush=True)
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        from orvima.hub.server import run_hub

        os.chdir(home)
        gc.freeze()
        gc.enable()
        run_hub(home, address, listener)


main(Path(sys.argv[1]))
