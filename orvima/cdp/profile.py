"""Reserving a profile for one browser at a time."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from sqlite3 import Error as SqliteError

from filelock import FileLock, Timeout

from orvima import system
from orvima.errors import OrvimaError

# A browser whose hub was killed is still saving its cookies.
_CLOSING_SECONDS = 8


def reserve(profile: Path) -> ExitStack:
    """Make the profile ready for a browser, and keep other Orvima processes out until the result is closed."""
    with explaining(profile), ExitStack() as reservation:
        system.private_folder(profile)
        if full := system.full_disk(profile):
            raise OrvimaError("unavailable", f"The browser was not started. {full}")
        try:
            reservation.enter_context(FileLock(profile / "orvima.lock", blocking=False, thread_local=False))
        except Timeout:
            raise _in_use(profile, "`orvima login` or another Orvima program") from None
        _await_unused(profile)
        system.clear_profile_lock(profile)
        return reservation.pop_all()


def _await_unused(profile: Path) -> None:
    deadline = time.monotonic() + _CLOSING_SECONDS
    while system.browser_has_profile(profile):
        if time.monotonic() > deadline:
            raise _in_use(profile, "another browser")
        time.sleep(0.02)


def _in_use(profile: Path, user: str) -> OrvimaError:
    return OrvimaError("unavailable", f"The profile {profile} is open in {user}. Quit that browser, and try again.")


@contextmanager
def explaining(profile: Path) -> Iterator[None]:
    """Turn a failure to use the profile's files into an error that names its cause."""
    try:
        yield
    except (OSError, SqliteError) as error:
        raise OrvimaError(
            "unavailable", f"The browser was not started. {system.why_unusable(profile, error)}"
        ) from None
