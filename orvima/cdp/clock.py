"""A clock that stands still while the browser or Orvima is stopped, as when the machine sleeps."""

from collections.abc import Awaitable, Callable

import trio

from orvima.errors import OrvimaError

# After this much silence the browser is asked whether it runs.
_SILENT_SECONDS = 1.0
# A delay of more than this is not mere load.
_STOPPED_SECONDS = 1.0
LONGEST_STOP_SECONDS = 90


class BrowserClock:
    def __init__(self, ping: Callable[[], Awaitable[object]]) -> None:
        """`ping` returns once the browser itself has answered, which it does whatever its pages are doing."""
        self._ping = ping
        # How long it has stood still in all, and when it last started again.
        self.stopped = 0.0
        self._resumed_at = float("-inf")

    def now(self) -> float:
        return trio.current_time() - self.stopped

    async def wait(self, event: Callable[[], Awaitable[object]], deadline: float) -> bool:
        """Whether `event` came by `deadline`, which is a time on this clock. It may be called more than once."""
        while (left := deadline - self.now()) > 0:
            began, seconds = trio.current_time(), min(left, _SILENT_SECONDS)
            with trio.move_on_after(seconds) as silence:
                await event()
            if trio.current_time() > began + seconds + _STOPPED_SECONDS:
                self._leave_out(began)
            if not silence.cancelled_caught:
                return True
            if seconds == _SILENT_SECONDS:
                await self._await_browser()
        return False

    async def _await_browser(self) -> None:
        asked = trio.current_time()
        # Counted second by second, since Orvima may be stopped too.
        for _ in range(LONGEST_STOP_SECONDS):
            with trio.move_on_after(1) as silence:
                await self._ping()
            if trio.current_time() >= asked + _STOPPED_SECONDS:
                self._leave_out(asked - _SILENT_SECONDS)
            if not silence.cancelled_caught:
                return
        raise OrvimaError(
            "timeout",
            f"The whole browser has not answered for {LONGEST_STOP_SECONDS} s, so it is stopped or asleep. "
            "Its tabs were left as they are. Try again, or ask your user to look at it.",
        )

    def _leave_out(self, since: float) -> None:
        """Several waits may notice the same stop."""
        now = trio.current_time()
        self.stopped += now - max(since, self._resumed_at)
        self._resumed_at = now
