"""Pausing and cancelling. Kept outside any mailbox, so that neither queues behind a slow call."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Literal

import attrs
import trio

from orvima.actors import Signal
from orvima.errors import OrvimaError, Reply
from orvima.page.reading.targets import Element

PAUSE_WAIT_SECONDS = 5.0
_HURRIED_SECONDS = 0.3
State = Literal["running", "pausing", "paused"]


@attrs.define(eq=False)
class Turn:
    """One call under way."""

    control: "Control"
    scope: trio.CancelScope = attrs.Factory(trio.CancelScope)
    inputs: int = 0
    so_far: Reply = attrs.Factory(dict)
    # What it works on, for a viewer to mark.
    tab: str | None = None
    elements: Sequence[Element] = ()
    # It stands at a pause point.
    parked: bool = False
    _touches: int | None = None

    @property
    def origin(self) -> "Turn":
        return self

    def aim_at(self, elements: Sequence[Element], tab: str) -> None:
        """Its target is settled from here on, and is void if a person uses the page."""
        control = self.control
        self.tab, self.elements, self._touches = tab, elements, control.touches
        control.last_tab = tab
        if len(in_use := {turn.tab for turn in control.turns if turn.tab}) > 1:
            control.side_by_side |= in_use
        control.changed.notify()

    async def pause_point(self) -> None:
        self.parked = True
        try:
            await self.control.pause_point(partly_done=self.inputs > 0)
        finally:
            self.parked = False
        if self._touches not in (None, self.control.touches):
            raise _stopped("Your user took over the page", self.inputs > 0, "Look again.")

    async def before_input(self) -> None:
        await self.pause_point()
        self.inputs += 1
        if self.inputs == 1:  # The element may have been scrolled to.
            self.control.acted_at.append(trio.current_time())
            self.control.changed.notify()

    def nothing_landed(self) -> None:
        self.inputs -= 1


class Control:
    def __init__(self) -> None:
        self.paused_by: Literal["agent", "human"] | None = None
        # How many times a person has sent input from the dashboard.
        self.touches = 0
        # Notified when the state may have changed, and when a call starts, aims or ends.
        self.changed = Signal()
        self.turns: set[Turn] = set()
        # The tab last worked on, and those that have been worked on at the same time as another.
        self.last_tab: str | None = None
        self.side_by_side: set[str] = set()
        self.acted_at = deque([float("-inf")] * 3, maxlen=3)

    @property
    def hurried(self) -> bool:
        """Actions are coming faster than an eye can follow, so viewers ease off and leave them the processor."""
        return trio.current_time() - self.acted_at[0] < _HURRIED_SECONDS

    @property
    def running(self) -> int:
        return len(self.turns)

    @property
    def paused(self) -> bool:
        return self.paused_by is not None

    @property
    def state(self) -> State:
        """No input leaves once paused, but until what has left has played out, the page is not yet at rest."""
        if not self.paused:
            return "running"
        return "pausing" if any(turn.inputs and not turn.parked for turn in self.turns) else "paused"

    @contextmanager
    def turn(self, cancellable: bool) -> Iterator[Turn]:
        turn = Turn(self)
        if cancellable:
            self.turns.add(turn)
            self.changed.notify()
        try:
            yield turn
        finally:
            self.turns.discard(turn)
            if cancellable and not turn.tab:  # It may have changed which tab is current.
                self.last_tab = None
            self.changed.notify()

    async def pause_point(self, partly_done: bool = False) -> None:
        await trio.lowlevel.checkpoint_if_cancelled()
        if self.paused:
            self.changed.notify()
            with trio.move_on_after(PAUSE_WAIT_SECONDS):
                await self.changed.until(lambda: not self.paused)
        if self.paused:
            who = "Your user has paused the session" if self.paused_by == "human" else "The session is paused"
            raise _stopped(who, partly_done, "Call again once it is resumed.")

    def set_paused(self, paused: bool, *, by_human: bool = False) -> None:
        if self.paused_by == "human" and not by_human:
            if paused:
                return
            raise OrvimaError("paused", "Your user has paused the session, and only they can resume it. Ask them.")
        self.paused_by = None if not paused else "human" if by_human else "agent"
        self.changed.notify()

    def cancel(self) -> int:
        """End every call under way. Returns how many there were."""
        for turn in self.turns:
            turn.scope.cancel()
        return len(self.turns)


def _stopped(cause: str, partly_done: bool, advice: str) -> OrvimaError:
    sent = "only part of the input was sent" if partly_done else "nothing was sent"
    return OrvimaError("paused", f"{cause}, and {sent}. {advice}", nothing_sent=not partly_done)
