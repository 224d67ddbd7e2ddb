"""The detached hub's entry point: take the lock, listen, tell the controller, and only then load the rest."""

import gc
import os
import socket
import sys
from contextlib import ExitStack
from pathlib import Path

from orvima import system
from orvima.hub.protocol import HOST, Address, new_secret

# An exiting hub holds the lock while its browser saves its cookies.
_LOCK_SECONDS = 20


def main(home: Path) -> None:
    gc.disable()  # Collecting during imports finds little, and slows the start.
    from filelock import FileLock, Timeout

    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(home / "hub.lock").acquire(timeout=_LOCK_SECONDS, poll_interval=0.02))
            listener = stack.enter_context(socket.create_server((HOST, 0), backlog=64))
            address = Address(listener.getsockname()[1], new_secret(), os.getpid())
            address.write(home)
        except Timeout:
            _tell_controller(f"Another hub holds {home / 'hub.lock'} and does not answer. End the process in hub.json.")
            return
        except OSError as error:
            _tell_controller(f"Orvima's hub cannot start. {system.why_unusable(home, error)}")
            return
        _tell_controller("")
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        from orvima.hub.server import run_hub

        os.chdir(home)
        gc.freeze()
        gc.enable()
        run_hub(home, address, listener)


def _tell_controller(failure: str) -> None:
    """This goes through a pipe, since a full disk would lose it from the log."""
    os.write(sys.stdout.fileno(), f"{failure}\n".encode(errors="replace"))


main(Path(sys.argv[1]))
