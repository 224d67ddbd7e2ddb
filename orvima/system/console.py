"""The keyboard of the user's terminal."""

import sys
from collections.abc import Callable
from typing import TypeVar

from orvima.system.platforms import WINDOWS

R = TypeVar("R")


def discard_typeahead() -> None:
    """Drop what has been typed at the terminal and not yet read."""
    if sys.platform == "win32":
        import msvcrt

        while msvcrt.kbhit():
            msvcrt.getwch()
    else:
        import termios

        termios.tcflush(sys.stdin, termios.TCIFLUSH)


def interruptibly(wait: Callable[[], R]) -> R:
    """Call `wait` so that Ctrl-C ends it. Windows does not interrupt a wait for a socket or a process."""
    if not WINDOWS:
        return wait()
    import threading
    from concurrent.futures import Future

    if threading.current_thread() is not threading.main_thread():
        return wait()
    outcome = Future[R]()

    def run() -> None:
        try:
            outcome.set_result(wait())
        except Exception as error:
            outcome.set_exception(error)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    while thread.is_alive():
        thread.join(0.1)
    return outcome.result()
