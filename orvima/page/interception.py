"""Pauses each of a tab's requests before it leaves, and tracks which call may have set it off.

This is the only owner of paused requests. The session's request filter decides what happens to each.
"""

import base64
import math
from collections.abc import Callable, Sequence
from typing import Protocol

import attrs
import trio

from orvima.cdp.connection import CdpSession, Json
from orvima.errors import OrvimaError
from orvima.page.message import PausableCall
from orvima.redact import shown_url

# A page that offers "Undo" sends its request a while after the click.
ATTRIBUTION_SECONDS = 30.0
# A request that leaves this soon after a timer's time may be caused by that timer, whose time is known only roughly.
_TIMER_SECONDS = (-0.5, 1.5)
_PATTERNS = [{"resourceType": kind} for kind in ("Document", "XHR", "Fetch", "Ping")]
_MOST_REMEMBERED = 100
_MOST_BODY = 256 * 1024
_TOUCH_BINDING = "orvimaTouched"


@attrs.define(eq=False)
class PausedRequest:
    interception: "Interception"
    session: CdpSession
    event: Json

    @property
    def paused(self) -> bool:
        return self in self.interception.paused

    @property
    def id(self) -> str:
        """The same through redirects, and wherever it is paused."""
        return str(self.event.get("networkId") or self.event["requestId"])

    @property
    def method(self) -> str:
        return str(self.event["request"]["method"]).upper()

    @property
    def url(self) -> str:
        return str(self.event["request"]["url"])

    @property
    def headers(self) -> dict[str, str]:
        return {name.lower(): value for name, value in self.event["request"]["headers"].items()}

    @property
    def body(self) -> str:
        """The start of the body, without attached files."""
        parts = (each.get("bytes", "")[: 2 * _MOST_BODY] for each in self.event["request"].get("postDataEntries", ()))
        return b"".join(map(base64.b64decode, parts))[:_MOST_BODY].decode(errors="replace")

    @property
    def navigates(self) -> bool:
        return bool(self.event["resourceType"] == "Document")

    @property
    def leaves_page(self) -> bool:
        return self.navigates and self.event["frameId"] == self.interception.main_id

    def send(self) -> None:
        self._release("Fetch.continueRequest")

    def drop(self) -> None:
        # An aborted navigation leaves the page as it is, where any other failure shows an error page.
        self._release("Fetch.failRequest", errorReason="Aborted" if self.navigates else "BlockedByClient")

    def _release(self, method: str, **params: str) -> None:
        if self.paused:
            self.interception.paused.remove(self)
            self.session.post(method, requestId=self.event["requestId"], **params)
            self.session.connection.changed.notify()


class RequestDecider(Protocol):
    """Decides on the requests of a session's tabs. It is called from the CDP reader, so it cannot wait."""

    def refusal(self, url: str, navigates: bool) -> OrvimaError | None: ...

    def holds(self, request: PausedRequest, cause: PausableCall) -> bool:
        """True if the decider takes charge of the request, and will send or drop it."""

    def abandoned(self, request: PausedRequest) -> None:
        """A request in the decider's charge was dropped, because its page gave up or its tab went."""

    def person_acted(self) -> None: ...


class Interception:
    def __init__(
        self, tab_id: str, main_id: str, request_filter: RequestDecider, opener: "Interception | None"
    ) -> None:
        self.tab_id = tab_id
        self.main_id = main_id
        self.paused: list[PausedRequest] = []
        # The refused navigations since the last action began, each with whether it was the tab's own.
        self.refused: list[tuple[OrvimaError, bool]] = []
        # The action under way leaves this scope when a request is held.
        self.interruptible: trio.CancelScope | None = None
        # Presses that were sent and that the page has yet to report. Any other is a person's.
        self.own_presses = 0
        self._filter = request_filter
        # Until an action works here, this tab's refused navigations are reported to the page that opened it.
        self._opener = opener
        self._cause: PausableCall | None = opener.cause if opener else None
        self._cause_ends = trio.current_time() + ATTRIBUTION_SECONDS
        # The calls whose input is recent, each with when it was sent, and when the timers that they left are due.
        self._recent: dict[PausableCall, float] = {}
        self._timers: list[tuple[PausableCall, float]] = []

    @property
    def cause(self) -> PausableCall | None:
        """The call that last sent input, unless that was long ago or a person has used the page since."""
        return self._cause if trio.current_time() < self._cause_ends else None

    @property
    def acting(self) -> bool:
        return self._cause_ends == math.inf

    @property
    def timers_due(self) -> list[PausableCall]:
        """The calls that left a timer for about now."""
        early, late = _TIMER_SECONDS
        return [call for call, due in self._timers if early <= trio.current_time() - due <= late]

    @property
    def possible_causes(self) -> list[PausableCall]:
        """The calls that may have set off a request that leaves now."""
        if (due := self.timers_due) or self.acting:
            return due
        return [call for call, sent in self._recent.items() if trio.current_time() < sent + ATTRIBUTION_SECONDS]

    def action_began(self) -> None:
        self.own_presses, self.refused, self._opener = 0, [], None

    def input_sent(self, call: PausableCall) -> None:
        self._cause, self._cause_ends = call, math.inf
        self._recent = dict([*self._recent.items(), (call, trio.current_time())][-_MOST_REMEMBERED:])

    def action_ended(self, timers: Sequence[float]) -> None:
        """`timers` says in how many seconds each timer that the action left is due."""
        now = trio.current_time()
        self._cause_ends = min(self._cause_ends, now + ATTRIBUTION_SECONDS)
        if self._cause and timers:
            self._timers = [*self._timers, *((self._cause, now + each) for each in timers)][-_MOST_REMEMBERED:]

    def page_left(self) -> None:
        self._recent, self._timers = {}, []

    def follow(self, session: CdpSession) -> None:
        session.on("Fetch.requestPaused", lambda event: self.on_paused(session, event))
        session.on("Network.loadingFailed", lambda event: self.abandon_all(lambda each: each.id == event["requestId"]))
        session.on("ended", lambda _: self.abandon_all(lambda each: each.session is session))
        session.post("Fetch.enable", patterns=_PATTERNS)

    def listen_for_people(self, session: CdpSession, world: str) -> None:
        session.on("Runtime.bindingCalled", self._pressed)
        session.post("Runtime.addBinding", name=_TOUCH_BINDING, executionContextName=world)

    def on_paused(self, session: CdpSession, event: Json) -> None:
        request, taken = PausedRequest(self, session, event), False
        self.paused.append(request)
        try:
            if refusal := self._filter.refusal(request.url, request.navigates):
                if request.navigates:
                    owner = self._opener or self
                    owner.refused = [*owner.refused[-9:], (refusal, request.leaves_page and owner is self)]
            elif not (cause := self.cause) or not (taken := self._filter.holds(request, cause)):
                request.send()
        finally:  # Also after a bug, since no request may leave unjudged.
            if not taken:
                request.drop()
        if request.paused and self.interruptible:
            self.interruptible.cancel()

    @property
    def own_refusal(self) -> OrvimaError | None:
        """Why the tab's own navigation was refused, if one was since the last action began."""
        return next((error for error, own in self.refused if own), None)

    @property
    def leaving(self) -> PausedRequest | None:
        return next((each for each in self.paused if each.leaves_page), None)

    def check_not_leaving(self) -> None:
        """Refuse while a navigation is held, since the browser answers nothing about a page that is being left."""
        if leaving := self.leaving:
            raise OrvimaError(
                "held",
                f"The tab is waiting for your user to approve its request to {shown_url(leaving.url)}. Ask them, then "
                "repeat the call that set it off, which will not send it twice. Navigating away drops it.",
            )

    def _pressed(self, event: Json) -> None:
        if event["name"] != _TOUCH_BINDING:
            return
        if self.own_presses:
            self.own_presses -= 1
        else:
            self._cause = None
            self._filter.person_acted()

    def abandon_all(self, which: Callable[[PausedRequest], bool] = lambda _: True) -> None:
        for request in list(filter(which, self.paused)):
            request.drop()
            self._filter.abandoned(request)
