"""A time limit on one part of the research, whose clock stops for a pause."""

import attrs
import trio

from orvima.session.control import Control

_TICK_SECONDS = 0.25


@attrs.define
class TimeLimit:
    seconds: float
    control: Control
    # The worker is waiting its turn.
    waiting_for_host: bool = False

    async def run_out(self) -> None:
        left = self.seconds
        while left > 0:
            await trio.sleep(_TICK_SECONDS)
            if not (self.waiting_for_host or self.control.paused):
                left -= _TICK_SECONDS
