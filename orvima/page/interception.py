"""Pauses each of a tab's requests before it leaves, and tracks which call may have set it off.

This is the only owner of paused requests. The session's request filter decides what happens to each.
"""

import base64
from collections.abc import Callable
from functools import cached_property
from typing import Protocol

import attrs
import trio

from orvima.cdp.connection import CdpSession, Json
from orvima.errors import OrvimaError
from orvima.page.attribution import Attribution, Trace
from orvima.page.message import PausableCall
from orvima.redact import shown_url

_PATTERNS = [{"resourceType": kind} for kind in ("Document", "XHR", "Fetch", "Ping")]
_MOST_BODY = 256 * 1024
_TOUCH_BINDING = "orvimaTouched"
_TRACE_BINDING = "orvimaTraced"


@attrs.define(eq=False)
class PausedRequest:
    interception: "Interception"
    session: CdpSession
    event: Json
    # What the page's hook says is behind it. This may come a moment after the request, or never.
    trace: Trace | None = attrs.field(default=None, init=False)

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

    @cached_property
    def body(self) -> str:
        """The start of the body, without attached files."""
        parts = (each.get("bytes", "")[: 2 * _MOST_BODY] for each in self.event["request"].get("postDataEntries", ()))
        return b"".join(map(base64.b64decode, parts))[:_MOST_BODY].decode(errors="replace")

    @property
    def navigates(self) -> bool:
        return bool(self.event["resourceType"] == "Document")

    @property
    def is_beacon(self) -> bool:
        return bool(self.event["resourceType"] == "Ping")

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

    def holds(self, request: PausedRequest) -> bool:
        """True if the decider takes charge of the request, and will send or drop it."""

    def traced(self) -> None:
        """The page's hook has reported, so a request in the decider's charge may now have its trace."""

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
        # The action under way leaves this scope when one of its requests is held.
        self.interruptible: trio.CancelScope | None = None
        # Presses that were sent and that the page has yet to report. Any other is a person's.
        self.own_presses = 0
        self._filter = request_filter
        # Until an action works here, this tab's refused navigations are reported to the page that opened it.
        self._opener = opener
        self.attribution: Attribution = Attribution(opener.attribution if opener else None)
        # Paused requests that the filter has yet to send or hold, as it waits for their traces.
        self.undecided: list[PausedRequest] = []

    def action_began(self, call: PausableCall) -> None:
        self.own_presses, self.refused, self._opener = 0, [], None
        self.attribution.action_began(call)

    def interrupt(self) -> None:
        if self.interruptible:
            self.interruptible.cancel()

    def follow(self, session: CdpSession) -> None:
        session.on("Fetch.requestPaused", lambda event: self.on_paused(session, event))
        session.on("Network.loadingFailed", lambda event: self.abandon_all(lambda each: each.id == event["requestId"]))
        session.on("ended", lambda _: self.abandon_all(lambda each: each.session is session))
        session.post("Fetch.enable", patterns=_PATTERNS)

    def listen_for_causes(self, session: CdpSession, world: str) -> None:
        session.on("Runtime.bindingCalled", lambda event: self._binding_called(session, event))
        session.on("Page.frameNavigated", self._navigated)
        for name in (_TOUCH_BINDING, _TRACE_BINDING):
            session.post("Runtime.addBinding", name=name, executionContextName=world)

    def on_paused(self, session: CdpSession, event: Json) -> None:
        request, taken = PausedRequest(self, session, event), False
        self.paused.append(request)
        try:
            self.attribution.expect_trace(request, request.id)
            if refusal := self._filter.refusal(request.url, request.navigates):
                if request.navigates:
                    owner = self._opener or self
                    owner.refused = [*owner.refused[-9:], (refusal, request.leaves_page and owner is self)]
            elif not (taken := self._filter.holds(request)):
                request.send()
        finally:  # Also after a bug, since no request may leave unjudged.
            if not taken:
                request.drop()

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

    def _navigated(self, event: Json) -> None:
        if event["frame"]["id"] == self.main_id:
            self.attribution.page_left()

    def _binding_called(self, session: CdpSession, event: Json) -> None:
        if event["name"] == _TRACE_BINDING:
            self.attribution.hook_reported((session.id, event["executionContextId"]), event["payload"])
            self._filter.traced()
        elif event["name"] == _TOUCH_BINDING and self.own_presses:
            self.own_presses -= 1
        elif event["name"] == _TOUCH_BINDING:
            self.attribution.person_acted()
            self._filter.person_acted()

    def abandon_all(self, which: Callable[[PausedRequest], bool] = lambda _: True) -> None:
        for request in list(filter(which, self.paused)):
            request.drop()
            self._filter.abandoned(request)
