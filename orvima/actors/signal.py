"""Waiting for a condition on state that plain callbacks change."""

from collections.abc import Callable

import trio


class Signal:
    def __init__(self) -> None:
        self._event = trio.Event()

    def notify(self) -> None:
        self._event.set()
        self._event = trio.Event()

    async def wait(self) -> None:
        await self._event.wait()

    async def until(self, condition: Callable[[], object]) -> None:
        """Return once `condition` holds; it is checked now and after each `notify`."""
        while not condition():
            await self.wait()

    async def until_idle(
        self, seconds: float, busy: Callable[[], object], worth_waiting: Callable[[], object] = lambda: True
    ) -> None:
        """Return once nothing is `busy`, and either `seconds` have passed with no `notify` or waiting is pointless."""
        while True:
            notified = self._event
            with trio.move_on_after(seconds):
                await notified.wait()
            if not busy() and not (notified.is_set() and worth_waiting()):
                return
