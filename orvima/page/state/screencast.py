"""A tab's live picture. It goes straight to the browser, so it never waits for the tab's running call."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

import attrs

from orvima.actors import Signal
from orvima.cdp.connection import CdpError, CdpSession, Command, Json

Purpose = Literal["watching", "drawing"]
# The first purpose in use sets the options. A background tab draws nothing unless it is being recorded.
_OPTIONS: dict[Purpose, Json] = {
    "watching": {"quality": 70, "maxWidth": 1440, "maxHeight": 1440, "maxFramesInFlight": 1, "sendLastFrame": True},
    "drawing": {"quality": 1, "everyNthFrame": 10_000},
}
_MOST_STARTS = 20


@attrs.frozen(eq=False)
class Picture:
    # A JPEG, in base64.
    data: str
    # The window that it shows, in CSS pixels.
    width: float
    height: float


class Screencast:
    def __init__(self, session: CdpSession) -> None:
        # Only the newest is kept, and only while somebody watches.
        self.picture: Picture | None = None
        self.changed = Signal()
        self.purpose: Purpose | None = None
        self._session = session
        self._users: Counter[Purpose] = Counter()
        self._unanswered: list[int] = []
        self._paced = True
        self._starting: Command | None = None
        session.on("Page.screencastFrame", self._arrived)

    @contextmanager
    def running(self, purpose: Purpose) -> Iterator[None]:
        self._users[purpose] += 1
        # An unacknowledged picture may be out of date.
        self._adjust(afresh=purpose == "watching" and bool(self._unanswered))
        try:
            yield
        finally:
            self._users[purpose] -= 1
            self._adjust()

    def want_next(self) -> None:
        """Acknowledge the pictures. Only then does the browser encode and send its newest."""
        while self._unanswered:
            self._session.post("Page.screencastFrameAck", sessionId=self._unanswered.pop())

    def _adjust(self, afresh: bool = False) -> None:
        purpose = next((each for each in _OPTIONS if self._users[each]), None)
        if purpose == self.purpose and not afresh:
            return
        self.want_next()
        if self.purpose:
            self._session.post("Page.stopScreencast")
        self.purpose, self.picture, self._starting = purpose, None, None
        if purpose:
            self._start(purpose, _MOST_STARTS)

    def _start(self, purpose: Purpose, tries: int) -> None:
        """A recording goes on from page to page, but the browser refuses to start one between two pages."""
        start = self._starting = self._session.post("Page.startScreencast", format="jpeg", **_OPTIONS[purpose])

        def answered() -> None:
            if isinstance(start.error, CdpError) and start.error.between_pages and tries > 1:
                self._session.page_arrived().on_done(again)

        def again() -> None:
            if self._starting is start:
                self._start(purpose, tries - 1)

        start.on_done(answered)

    def _arrived(self, event: Json) -> None:
        # An older browser does not wait to be asked, and would drop frames if left unanswered, the last one included.
        self._paced &= event["sessionId"] not in self._unanswered
        self._unanswered.append(event["sessionId"])
        if not self._paced or self.purpose != "watching":
            self.want_next()
        if self.purpose == "watching":
            window = event["metadata"]
            self.picture = Picture(event["data"], window["deviceWidth"], window["deviceHeight"])
            self.changed.notify()
