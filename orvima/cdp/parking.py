"""Keeps a paused request in such a way that it fails if the debugger goes. The browser would otherwise send it.

The request is sent on to an address that leads nowhere, and is paused again on its way there:

- by the browser's own Fetch domain, which lies behind each tab's. Releasing it puts its URL back;
- failing that, as over the extension, when the error comes back. Releasing it redirects it to its own URL.
"""

import secrets
from collections.abc import Callable
from weakref import WeakKeyDictionary

from orvima.cdp.connection import CdpSession, Connection, Json

_NOWHERE = "orvima-held:"
PARKED_PATTERN = {"urlPattern": f"{_NOWHERE}*"}
# Marks the redirect that releases a request, so that the log of traffic can leave it out.
RELEASE_HEADER = "Orvima-Released"


class ParkedRequest:
    """`on_hidden_redirect` is told True when Orvima redirects the request, and False if its server then does so too."""

    def __init__(self, session: CdpSession, event: Json, on_hidden_redirect: Callable[[bool], None]) -> None:
        self.session = session
        self.event = event
        self.address = _NOWHERE + secrets.token_hex(8)
        self.on_hidden_redirect = on_hidden_redirect
        # Where it is paused now, once the browser has said so.
        self.place: tuple[CdpSession, Json] | None = None
        self.redirected = False
        self._wanted: Callable[[CdpSession, Json], None] | None = None
        _parked.setdefault(session.connection, []).append(self)
        session.post("Fetch.continueRequest", requestId=event["requestId"], url=self.address, interceptResponse=True)

    def send(self) -> None:
        self._once_parked(self._send)

    def drop(self, reason: str) -> None:
        def fail(session: CdpSession, event: Json) -> None:
            self.forget()
            session.post("Fetch.failRequest", requestId=event["requestId"], errorReason=reason)

        self._once_parked(fail)

    def check_gone(self, tell: Callable[[bool], None]) -> None:
        session, event = self.place or (self.session, self.event)
        check_gone(session, event["requestId"], tell)

    def forget(self) -> None:
        _parked[self.session.connection] = [
            each for each in _parked[self.session.connection] if each is not self and not each.session.ended
        ]

    def arrived(self, session: CdpSession, event: Json) -> None:
        self.place = (session, event)
        if self._wanted:
            self._wanted(session, event)

    def _once_parked(self, action: Callable[[CdpSession, Json], None]) -> None:
        self._wanted = action
        if self.place:
            action(*self.place)

    def _send(self, session: CdpSession, event: Json) -> None:
        request = self.event["request"]
        url = request["url"] + request.get("urlFragment", "")
        if not _is_response(event):
            self.forget()
            # A change of URL costs a request its referrer, unless the headers are given again.
            session.post(
                "Fetch.continueRequest", requestId=event["requestId"], url=url, headers=_entries(request["headers"])
            )
            return
        self.redirected = True
        if event["resourceType"] != "Document":
            self.on_hidden_redirect(True)
        origin = next((value for name, value in request["headers"].items() if name.lower() == "origin"), "*")
        headers = {
            "Location": url,
            "Access-Control-Allow-Origin": origin,
            "Access-Control-Allow-Credentials": "true",
            "Cross-Origin-Resource-Policy": "cross-origin",
            RELEASE_HEADER: "1",
        }
        session.post(
            "Fetch.fulfillRequest",
            requestId=event["requestId"],
            responseCode=307,
            body="",
            responseHeaders=_entries(headers),
        )

    def is_back(self, session: CdpSession, event: Json) -> bool:
        """Whether this is the request again, after the redirect that released it."""
        if not self.redirected or session is not self.session:
            return False
        if "redirectedRequestId" in event:
            return bool(event["redirectedRequestId"] == self.event["requestId"])
        # The browser starts a request to another origin afresh.
        return all(event["request"].get(key) == self.event["request"].get(key) for key in ("method", "url", "postData"))


_parked: WeakKeyDictionary[Connection, list[ParkedRequest]] = WeakKeyDictionary()


def check_gone(session: CdpSession, request_id: str, tell: Callable[[bool], None]) -> None:
    """Find out whether the browser still has a paused request, by asking for a body that it cannot have yet."""
    if session.ended:
        tell(True)
        return
    probe = session.post("Fetch.getResponseBody", requestId=request_id)
    probe.on_done(lambda: tell("InterceptionId" in str(probe.error)))


def take_if_parked(session: CdpSession, event: Json) -> bool:
    """Handle a pause that parking has brought about. False for any other, which is a request to be judged."""
    known, request_id = _parked.get(session.connection, ()), event["requestId"]
    if parked := next((each for each in known if each.address == event["request"]["url"]), None):
        parked.arrived(session, event)
    elif _is_response(event):
        if parked := next((each for each in known if each.event["requestId"] == request_id), None):
            parked.forget()
            if 300 <= event.get("responseStatusCode", 0) < 400:
                parked.on_hidden_redirect(False)
        session.connection.on_response(session, event)
    elif parked := next((each for each in known if each.is_back(session, event)), None):
        # A redirect from nowhere counts as one between sites, which costs a request some of its headers.
        headers = _entries(parked.event["request"]["headers"])
        parked.event, parked.redirected = event, False
        session.post("Fetch.continueRequest", requestId=request_id, headers=headers, interceptResponse=True)
    else:
        return False
    return True


def _is_response(event: Json) -> bool:
    return "responseErrorReason" in event or "responseStatusCode" in event


def _entries(headers: dict[str, str]) -> list[Json]:
    return [{"name": name, "value": value} for name, value in headers.items()]
