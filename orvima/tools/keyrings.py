"""Waiting for the system's keyring, which may stop to ask its user."""

from collections.abc import Callable
from typing import TypeVar

import trio

from orvima.errors import OrvimaError

R = TypeVar("R")
_SECONDS = 60


async def from_keyring(look_up: Callable[[], R]) -> R:
    with trio.move_on_after(_SECONDS):
        return await trio.to_thread.run_sync(look_up, abandon_on_cancel=True)
    raise OrvimaError("timeout", "The system's keyring did not answer. Ask your user to unlock it.")
