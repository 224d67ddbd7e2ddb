"""Pauses each of a tab's requests before it leaves, and tracks which call may have set it off.

This is the only owner of paused requests. The session's request filter decides what happens to each.
"""

import base64
from collections.abc import Callable
from functools import cached_property, partial
from typing import Protocol
from urllib.parse import urldefrag

import attrs
import trio

from orvima.cdp.connection import CdpSession, Command, Json
from orvima.cdp.parking import ParkedRequest
from orvima.cdp.pausing import is_static_file, may_start_worker, pause_requests
from orvima.errors import OrvimaError
from orvima.page.attribution import Attribution, Trace
from orvima.page.message import PausableCall
from orvima.redact import shown_url

_MOST_BODY = 256 * 1024
_REMAKING_SECONDS = 5.0
_TOUCH_BINDING = "orvimaTouched"
_TRACE_BINDING = "orvimaTraced"
_LEAVING_BINDING = "orvimaLeaving"


@attrs.define(eq=False)
class PausedRequest:
    interception: "Interception"
    session: CdpSession
    event: Json
    # What the page's hook says is behind it. This may come a moment after the request, or never.
    trace: Trace | None = attrs.field(default=None, init=False)
    parked: ParkedRequest | None = attrs.field(default=None, init=False)

    @property
    def fails_closed(self) -> bool:
        """Whether it is sure never to leave if the debugger goes."""
        return self.parked is not None and self.parked.place is not None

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

    def keep(self) -> None:
        """It is going to wait for the human."""
        if self.session.connection.can_park and not self.parked:
            self.parked = ParkedRequest(
                self.session, self.event, partial(self.interception.on_hidden_redirect, self.url)
            )

    def send(self) -> None:
        if not self._unpause():
            return
        if self.parked:
            self.parked.send()
        else:
            self.session.post("Fetch.continueRequest", requestId=self.event["requestId"])

    def drop(self) -> None:
        if not self._unpause():
            return
        if self.leaves_page:
            self.interception.last_shown = {}
        # An aborted navigation leaves the page as it is, where any other failure shows an error page.
        reason = "Aborted" if self.navigates else "BlockedByClient"
        if self.parked:
            self.parked.drop(reason)
        else:
            self.session.post("Fetch.failRequest", requestId=self.event["requestId"], errorReason=reason)

    def _unpause(self) -> bool:
        """False if it has been sent or dropped already."""
        if not self.paused:
            return False
        self.interception.paused.remove(self)
        self.session.connection.changed.notify()
        return True


class RequestDecider(Protocol):
    """Decides on the requests of a session's tabs. It is called from the CDP reader, so it cannot wait."""

    def refusal(self, url: str, navigates: bool) -> OrvimaError | None: ...

    def watches(self, cause: PausableCall) -> bool:
        """False if nothing that this call sets off could be held or refused."""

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
        # Why each frame or pop-up was last kept from navigating, for a person who has taken over.
        self.refused_in: dict[str, OrvimaError] = {}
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
        # Runs its argument once any shared worker that the script may be for is followed.
        self.before_worker_script: Callable[[Callable[[], None]], None] = lambda then: then()
        self.on_hidden_redirect: Callable[[str, bool], None] = lambda *_: None
        # What each frame showed as the page began to leave, as JSON from `script/context/leaving.js`.
        self.last_shown: dict[int, str] = {}
        # Whether the dev toolset has answered or failed a request, which then needs no judging.
        self.answered_here: Callable[[PausedRequest], bool] = lambda _: False
        self.on_challenge: Callable[[CdpSession, Json], None] = lambda *_: None
        # A navigation has begun since the last action did.
        self._leaving_page = False
        # The requests that the page was told to make after all, each with how long it has for that.
        self._allowed: dict[PausedRequest, float] = {}
        # What the page's hook was told not to send, each with that order and the call that was the cause.
        self._objections: list[tuple[PausedRequest, Command, PausableCall | None]] = []

    @property
    def is_watching(self) -> bool:
        """Whether something that leaves now, or with the next input, could be held or refused."""
        calls = (self.attribution.acting, *reversed(self.attribution.remembered))
        return any(call and self._filter.watches(call) for call in calls)

    def action_began(self, call: PausableCall) -> None:
        self.own_presses, self.refused, self._opener = 0, [], None
        self._leaving_page, self.refused_in, self.last_shown = False, {}, {}
        self.attribution.action_began(call)

    def interrupt(self) -> None:
        if self.interruptible:
            self.interruptible.cancel()

    def follow(self, session: CdpSession, responses: bool = False) -> None:
        session.on("Network.loadingFailed", lambda event: self._given_up(event["requestId"]))
        session.on("ended", lambda _: self.abandon_all(lambda each: each.session is session))
        session.on("Fetch.authRequired", lambda event: self.on_challenge(session, event))
        pause_requests(session, partial(self.on_paused, session), responses, challenges=True)

    def _given_up(self, request_id: str) -> None:
        def abandon_if_gone(request: PausedRequest, gone: bool) -> None:
            self.abandon_all(lambda each: gone and each is request)

        for request in [each for each in self.paused if each.id == request_id]:
            # A page that is left gives up all its requests, but the browser keeps its beacons and keepalive fetches.
            if self._leaving_page and request.parked and not request.navigates:
                request.parked.check_gone(partial(abandon_if_gone, request))
            else:
                abandon_if_gone(request, True)

    def listen_for_causes(self, session: CdpSession, world: str) -> None:
        session.on("Runtime.bindingCalled", lambda event: self._binding_called(session, event))
        session.on("Page.frameNavigated", self._navigated)
        for name in (_TOUCH_BINDING, _TRACE_BINDING, _LEAVING_BINDING):
            session.post("Runtime.addBinding", name=name, executionContextName=world)

    def on_paused(self, session: CdpSession, event: Json) -> None:
        request = PausedRequest(self, session, event)
        self._leaving_page |= request.leaves_page
        if self.answered_here(request):
            return
        if may_start_worker(event):
            self.before_worker_script(partial(self.decide, request))
        elif self._was_allowed(request) or (self._opener and self._opener._was_allowed(request)):
            session.post("Fetch.continueRequest", requestId=event["requestId"])
        elif request.leaves_page and self._must_stay():
            session.post("Fetch.failRequest", requestId=event["requestId"], errorReason="Aborted")
        else:
            self.decide(request)

    def expect_again(self, request: PausedRequest) -> None:
        """A request that was judged while it waited in the page is now being made, and may be paused once more."""
        now = trio.current_time()
        self._allowed = {each: until for each, until in self._allowed.items() if until > now}
        self._allowed[request] = now + _REMAKING_SECONDS

    def _was_allowed(self, request: PausedRequest) -> bool:
        for earlier, until in self._allowed.items():
            # A new tab's request is made in that tab, and any other where it waited.
            in_place = (
                request.leaves_page and request.interception is not self
                if earlier.navigates
                else request.session is earlier.session
            )
            same = (earlier.method, urldefrag(earlier.url).url) == (request.method, request.url)
            if in_place and same and trio.current_time() < until:
                del self._allowed[earlier]
                return True
        return False

    def stay_for(self, request: PausedRequest, order: Command) -> None:
        """The page's hook has been ordered to keep or drop `request`."""
        waiting = [each for each in self._objections if each[0].paused or not each[1].done]
        self._objections = [*waiting, (request, order, self.attribution.latest)]

    def _must_stay(self) -> bool:
        """A page that left now would take a held message with it, or send it before our objection had arrived."""
        return any(
            not order.done or (request.paused and cause and cause is self.attribution.latest)
            for request, order, cause in self._objections
        )

    def decide(self, request: PausedRequest) -> None:
        taken = False
        self.paused.append(request)
        try:
            self.attribution.expect_trace(request, request.id)
            if refusal := self._filter.refusal(request.url, request.navigates):
                if request.navigates:
                    self.refused_in[request.event["frameId"]] = refusal
                    owner = self._opener or self
                    owner.refused = [*owner.refused[-9:], (refusal, request.leaves_page and owner is self)]
            elif is_static_file(request.event) or not (taken := self._filter.holds(request)):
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
            self.last_shown = {}
            self.attribution.page_left()

    def _binding_called(self, session: CdpSession, event: Json) -> None:
        if event["name"] == _TRACE_BINDING:
            self.attribution.hook_reported((session.id, event["executionContextId"]), event["payload"])
            self._filter.traced()
        elif event["name"] == _LEAVING_BINDING:
            self.last_shown[event["executionContextId"]] = event["payload"]
        elif event["name"] == _TOUCH_BINDING and self.own_presses:
            self.own_presses -= 1
        elif event["name"] == _TOUCH_BINDING:
            self.attribution.person_acted()
            self._filter.person_acted()

    def abandon_all(self, which: Callable[[PausedRequest], bool] = lambda _: True) -> None:
        for request in list(filter(which, self.paused)):
            request.drop()
            self._filter.abandoned(request)
