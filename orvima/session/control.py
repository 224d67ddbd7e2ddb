"""Pausing and cancelling. Kept outside any mailbox, so that neither queues behind a slow call."""

from collections.abc import Iterator
from contextlib import contextmanager

import attrs
import trio

from orvima.actors import Signal
from orvima.errors import OrvimaError, Reply

PAUSE_WAIT_SECONDS = 5.0


@attrs.define(eq=False)
class Turn:
    """One call under way."""

    control: "Control"
    scope: trio.CancelScope = attrs.Factory(trio.CancelScope)
    inputs: int = 0
    so_far: Reply = attrs.Factory(dict)

    async def pause_point(self) -> None:
        await self.control.pause_point(partly_done=self.inputs > 0)

    async def before_input(self) -> None:
        await self.pause_point()
        self.inputs += 1

    def nothing_landed(self) -> None:
        self.inputs -= 1


class Control:
    def __init__(self) -> None:
        self.paused = False
        self._turns: set[Turn] = set()
        self._resumed = Signal()

    @property
    def running(self) -> int:
        return len(self._turns)

    @contextmanager
    def turn(self, cancellable: bool) -> Iterator[Turn]:
        turn = Turn(self)
        if cancellable:
            self._turns.add(turn)
        try:
            yield turn
        finally:
            self._turns.discard(turn)

    async def pause_point(self, partly_done: bool = False) -> None:
        await trio.lowlevel.checkpoint_if_cancelled()
        if self.paused:
            with trio.move_on_after(PAUSE_WAIT_SECONDS):
                await self._resumed.until(lambda: not self.paused)
        if self.paused:
            sent = "only part of the input was" if partly_done else "nothing was"
            raise OrvimaError("paused", f"The session is paused, and {sent} sent. Call again once it is resumed.")

    def set_paused(self, paused: bool) -> None:
        self.paused = paused
        self._resumed.notify()

    def cancel(self) -> int:
        """End every call under way. Returns how many there were."""
        for turn in self._turns:
            turn.scope.cancel()
        return len(self._turns)
