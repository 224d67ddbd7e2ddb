"""Pausing and cancelling. They bypass every mailbox, so that neither waits behind a slow call."""

import enum
import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Literal

import attrs
import trio

from orvima.actors import Signal
from orvima.errors import OrvimaError
from orvima.page.reading.targets import Element
from orvima.page.tab import Tab

PAUSE_WAIT_SECONDS = 5.0
_RAPID_SECONDS = 0.3
_SIDE_BY_SIDE_SECONDS = 3.0
State = Literal["running", "pausing", "paused"]


class Sent(enum.IntEnum):
    """How much of a cancelled call had been sent."""

    NOTHING = enum.auto()
    # The input reached the page, but the requests that it set off were held and dropped.
    INPUT_ONLY = enum.auto()
    UNKNOWN = enum.auto()

    @property
    def sentence(self) -> str:
        return {
            Sent.NOTHING: "Nothing was sent for the step that was under way.",
            Sent.INPUT_ONLY: "The last input had been sent, but its request was held and never left.",
            Sent.UNKNOWN: "Input had been sent and may have taken effect: check before you repeat it.",
        }[self]


@attrs.define(eq=False, kw_only=True)
class Activity:
    """A tool call or a run that is under way, as pause, cancel and the dashboard see it."""

    scope: trio.CancelScope = attrs.Factory(trio.CancelScope)
    tab: Tab | None = None
    elements: Sequence[Element] = ()
    # How many inputs it has sent.
    inputs: int = 0
    # It waits for the human, and the page is not reacting to its input.
    is_waiting: bool = False
    # The most that was sent by the calls that were cancelled while it ran, such as its own steps.
    sent_when_cancelled: Sent | None = None

    @property
    def tab_id(self) -> str | None:
        return self.tab.id if self.tab else None


class Control:
    def __init__(self, on_human_pause: Callable[[bool], None] = lambda paused: None) -> None:
        self._on_human_pause = on_human_pause
        self.paused_by: Literal["agent", "human"] | None = None
        # How many times a person has sent input during a pause.
        # How many calls have sent input.
        self.inputs_sent = 0
        self.touches = self._touches_at_reply = 0
        # Called when a person uses a page, once between one call and the next.
        self.on_touch: Callable[[], None] = lambda: None
        self._touch_told = False
        # Notified when the state may have changed, and when a call starts, finds its target or ends.
        self.changed = Signal()
        self.activities: set[Activity] = set()
        # The tab last worked on.
        self.last_tab: str | None = None
        # The tabs that were worked on at the same time as another, each with when it stops counting as such.
        self.side_by_side: dict[str, float] = {}
        self._acted_at = deque([float("-inf")] * 3, maxlen=3)

    @property
    def acting_rapidly(self) -> bool:
        """Actions are coming faster than a person can follow, so viewers slow down to spare the processor."""
        return trio.current_time() - self._acted_at[0] < _RAPID_SECONDS

    @property
    def running(self) -> int:
        return len(self.activities)

    @property
    def paused(self) -> bool:
        return self.paused_by is not None

    @property
    def taken_over(self) -> bool:
        """The human has paused the session and has used a page since the agent's last reply.

        A pause alone is not a takeover: the human may have paused in order to stop what the page is about to send.
        """
        return self.paused_by == "human" and self.touches != self._touches_at_reply

    @property
    def state(self) -> State:
        """`pausing` means that no more input is sent, but the page is still reacting to input that was."""
        if not self.paused:
            return "running"
        return "pausing" if any(each.inputs and not each.is_waiting for each in self.activities) else "paused"

    @contextmanager
    def tracking(self, activity: Activity) -> Iterator[None]:
        """Within this block, `cancel` ends the activity and the dashboard shows it."""
        self.activities.add(activity)
        self.changed.notify()
        try:
            yield
        finally:
            self.activities.discard(activity)
            self._touches_at_reply, self._touch_told = self.touches, False
            if not activity.tab:  # It may have changed which tab is current.
                self.last_tab = None
            elif self.side_by_side.get(activity.tab.id) == math.inf:
                self.side_by_side[activity.tab.id] = trio.current_time() + _SIDE_BY_SIDE_SECONDS
            self.changed.notify()

    def note_target(self, activity: Activity) -> None:
        self.last_tab = activity.tab_id
        in_use = {each.tab.id for each in self.activities if each.tab}
        for tab in in_use:
            if len(in_use) > 1 or self.side_by_side.get(tab, 0) > trio.current_time():
                self.side_by_side[tab] = math.inf
        self.changed.notify()

    def note_first_input(self) -> None:
        self.inputs_sent += 1
        self._acted_at.append(trio.current_time())
        self.changed.notify()  # The element may have been scrolled to, so viewers measure it again.

    async def pause_point(self, partly_done: bool = False) -> None:
        await trio.lowlevel.checkpoint_if_cancelled()
        if self.paused:
            with trio.move_on_after(PAUSE_WAIT_SECONDS):
                await self.changed.until(lambda: not self.paused)
        if self.paused:
            if self.paused_by == "agent":
                raise paused_error("The session is paused", partly_done, "Call again once it is resumed.")
            advice = "Call again once they have resumed it in `orvima dashboard`."
            raise paused_error("Your user has paused the session", partly_done, advice)

    def set_paused(self, paused: bool, *, by_human: bool = False) -> None:
        if self.paused_by == "human" and not by_human:
            if paused:
                return
            raise OrvimaError("paused", "Your user has paused the session, and only they can resume it. Ask them.")
        self.paused_by = None if not paused else "human" if by_human else "agent"
        if by_human:
            self._on_human_pause(paused)
        self.changed.notify()

    def forget_pause(self) -> None:
        """The human is ending the session. It stays paused, and its client's next session will not be."""
        self._on_human_pause(False)

    def note_touch(self) -> None:
        """A person has used one of the session's tabs."""
        self.touches += self.paused
        if not self._touch_told and (self.paused or not any(each.tab for each in self.activities)):
            self._touch_told = True
            self.on_touch()

    def cancel(self) -> int:
        """End every call and run that is under way. Returns how many there were."""
        for activity in self.activities:
            activity.scope.cancel()
        return len(self.activities)

    def note_cancelled(self, sent: Sent) -> None:
        """A run or a batch that is cancelled gets no reply from its step, and still has to say what that step did."""
        for activity in self.activities:
            activity.sent_when_cancelled = max(sent, activity.sent_when_cancelled or sent)


def paused_error(cause: str, partly_done: bool, advice: str) -> OrvimaError:
    sent = "only part of the input was sent" if partly_done else "nothing was sent"
    return OrvimaError("paused", f"{cause}, and {sent}. {advice}", nothing_sent=not partly_done)
