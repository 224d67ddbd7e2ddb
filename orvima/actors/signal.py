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
        """Return once `condition` holds; it is looked at now and after each `notify`."""
        while not condition():
            await self.wait()
