"""Waiting for a condition on state that plain callbacks change."""

from collections.abc import Awaitable, Callable, Sequence

import trio


class Signal:
    def __init__(self) -> None:
        self._event = trio.Event()

    def notify(self) -> None:
        self._event.set()
        self._event = trio.Event()

    async def wait(self) -> None:
        await self._event.wait()

    def next(self) -> Callable[[], Awaitable[None]]:
        """A wait for the first `notify` from now, which misses none however late or often it is called."""
        return self._event.wait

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


async def any_of(signals: Sequence[Signal]) -> None:
    """Wait until one of the signals is notified."""

    async def wait(notified: trio.Event) -> None:
        await notified.wait()
        nursery.cancel_scope.cancel()

    async with trio.open_nursery() as nursery:
        for signal in signals:
            nursery.start_soon(wait, signal._event)
