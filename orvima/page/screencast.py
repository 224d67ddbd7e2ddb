"""A tab's live picture. It goes straight to the browser, so it never waits for the tab's running call."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

import attrs

from orvima.actors import Signal
from orvima.cdp.connection import Json, Session

Purpose = Literal["watching", "drawing"]
# The first purpose that anybody has decides. A tab behind another draws nothing unless it is being recorded.
_OPTIONS: dict[Purpose, Json] = {
    "watching": {"quality": 70, "maxWidth": 1440, "maxHeight": 1440},
    "drawing": {"quality": 1, "everyNthFrame": 10_000},
}


@attrs.frozen(eq=False)
class Picture:
    # A JPEG, in base64.
    data: str
    # The window that it shows, in CSS pixels.
    width: float
    height: float


class Screencast:
    def __init__(self, session: Session) -> None:
        # Only the newest is kept, and only while somebody watches.
        self.picture: Picture | None = None
        self.changed = Signal()
        self.purpose: Purpose | None = None
        self._session = session
        self._users: Counter[Purpose] = Counter()
        session.on("Page.screencastFrame", self._arrived)

    @contextmanager
    def running(self, purpose: Purpose) -> Iterator[None]:
        self._users[purpose] += 1
        self._adjust()
        try:
            yield
        finally:
            self._users[purpose] -= 1
            self._adjust()

    def _adjust(self) -> None:
        purpose = next((each for each in _OPTIONS if self._users[each]), None)
        if purpose == self.purpose:
            return
        if self.purpose:
            self._session.post("Page.stopScreencast")
        self.purpose, self.picture = purpose, None
        if purpose:
            self._session.post("Page.startScreencast", format="jpeg", **_OPTIONS[purpose])

    def _arrived(self, event: Json) -> None:
        # At once, whatever the viewers do: the browser drops frames while too many wait, the last one included.
        self._session.post("Page.screencastFrameAck", sessionId=event["sessionId"])
        if self.purpose == "watching":
            window = event["metadata"]
            self.picture = Picture(event["data"], window["deviceWidth"], window["deviceHeight"])
            self.changed.notify()
