"""A tab's console and network traffic, as bounded rings read by cursor."""

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Generic, TypeVar
from weakref import WeakSet

import attrs

from orvima.cdp.connection import CdpSession, Json
from orvima.cdp.parking import RELEASE_HEADER
from orvima.page.state.exchanges import Exchanges
from orvima.redact import shorten

RING_SIZE = 500
_MOST_OPEN = 5000
_MOST_UNCAUGHT = 3
T = TypeVar("T")


class Ring(Generic[T]):
    """Text is masked as it is logged, since a page may log each stage of a password while it is typed."""

    def __init__(self, mask: Callable[[str], str]) -> None:
        self._mask = mask
        self.count = 0
        self._items: deque[T] = deque(maxlen=RING_SIZE)

    def add(self, item: T) -> None:
        self.count += 1
        self._items.append(item)

    def since(self, cursor: int) -> list[T]:
        """The items after the first `cursor`, as far as the ring still has them."""
        fresh = min(self.count - cursor, len(self._items))
        return list(self._items)[-fresh:] if fresh > 0 else []


@attrs.define(eq=False)
class LoggedRequest:
    id: str
    method: str
    url: str
    kind: str
    frame_id: str
    loader_id: str
    status: int | None = None
    failure: str | None = None
    finished: bool = False
    # Its place in the tab's traffic, from 0.
    number: int = 0
    by_worker: bool = False
    # How many redirects led to it.
    hop: int = 0

    @property
    def outcome(self) -> str:
        return str(self.status or self.failure or ("sent" if self.finished else "pending"))

    @property
    def was_uneventful(self) -> bool:
        return self.finished and not self.failed and self.method == "GET" and self.kind != "Document"

    @property
    def aborted(self) -> bool:
        return self.failure == "net::ERR_ABORTED"

    @property
    def failed(self) -> bool:
        return self.status >= 400 if self.status else bool(self.failure) and not self.aborted


class RequestRecord:
    """The requests since some moment. Unlike the ring, it never drops a write, a failure or a page to make room."""

    def __init__(self) -> None:
        self.requests: list[LoggedRequest] = []
        self._room = RING_SIZE

    def add(self, request: LoggedRequest) -> None:
        if len(self.requests) >= self._room:
            self.requests = [each for each in self.requests if not each.was_uneventful][:_MOST_OPEN]
            self._room = len(self.requests) + RING_SIZE
        self.requests.append(request)


class Traffic(Ring[LoggedRequest]):
    def __init__(self, main_id: str, mask: Callable[[str], str], exchanges: Exchanges) -> None:
        super().__init__(mask)
        self.exchanges = exchanges
        self.open: dict[str, LoggedRequest] = {}
        self._main_id = main_id
        # The HTTP method that loaded each of the tab's pages, by loader id.
        self.page_methods: dict[str, str] = {}
        self._records: WeakSet[RequestRecord] = WeakSet()

    def record(self) -> RequestRecord:
        """It gets each request from now on, for as long as the caller keeps it."""
        self._records.add(record := RequestRecord())
        return record

    def add(self, item: LoggedRequest) -> None:
        item.number = self.count
        super().add(item)
        for record in self._records:
            record.add(item)

    def follow(self, session: CdpSession, *, is_worker: bool = False) -> None:
        session.on("Network.requestWillBeSent", partial(self._sent, session, is_worker))
        session.on("Network.responseReceived", self._answered)
        session.on("Network.loadingFinished", self._ended)
        session.on("Network.loadingFailed", self._ended)
        self.exchanges.follow(session)

    def _sent(self, session: CdpSession, by_worker: bool, event: Json) -> None:
        if (redirect := event.get("redirectResponse")) and (earlier := self.open.get(event["requestId"])):
            if RELEASE_HEADER in redirect.get("headers", ()):
                return
            earlier.status, earlier.finished = redirect["status"], True
        sent = event["request"]
        if not sent["url"].startswith("http"):
            return
        request = LoggedRequest(
            event["requestId"],
            sent["method"],
            self._masked_url(sent["url"]),
            event.get("type", ""),
            event.get("frameId", ""),
            event["loaderId"],
            by_worker=by_worker,
            hop=self.exchanges.add(session, event),
        )
        self.open[event["requestId"]] = request
        self.add(request)
        if request.kind == "Document" and request.frame_id == self._main_id:
            self.page_methods[request.loader_id] = request.method
        for bounded in (self.open, self.page_methods):
            if len(bounded) > _MOST_OPEN:
                del bounded[next(iter(bounded))]

    def _masked_url(self, url: str) -> str:
        """The host stays, since requests are told apart by their site."""
        path_at = max(url.find("/", len("https://")), 0)
        return url[:path_at] + self._mask(url[path_at:4000])[:2000]

    def add_message(self, message_id: str, url: str) -> Callable[[str | None], None]:
        """Log a socket's message that was held. Returns the function that ends it, with any failure."""
        self.open[message_id] = message = LoggedRequest(message_id, "WS", self._masked_url(url), "WebSocket", "", "")
        self.add(message)
        return lambda failure: self._ended({"requestId": message_id} | ({"errorText": failure} if failure else {}))

    def _answered(self, event: Json) -> None:
        if request := self.open.get(event["requestId"]):
            request.status = event["response"]["status"]

    def _ended(self, event: Json) -> None:
        if request := self.open.pop(event["requestId"], None):
            request.finished = True
            if "errorText" in event:
                request.failure = event["errorText"] or event.get("blockedReason", "failed")


class Console(Ring[str]):
    def __init__(self, main_id: str, mask: Callable[[str], str]) -> None:
        super().__init__(mask)
        self._main_id = main_id
        # The first exceptions that the tab's present page did not catch.
        self.uncaught: list[str] = []

    def follow(self, session: CdpSession) -> None:
        session.on("Page.frameNavigated", self._navigated)
        session.on("Runtime.consoleAPICalled", self._called)
        session.on("Runtime.exceptionThrown", self._thrown)

    def _navigated(self, event: Json) -> None:
        if event["frame"]["id"] == self._main_id:
            self.uncaught = []

    def _called(self, event: Json) -> None:
        self._note(event["type"], " ".join(describe(arg) for arg in event["args"]))

    def _thrown(self, event: Json) -> None:
        details = event["exceptionDetails"]
        self._note("error", f"{details['text']} {describe(details.get('exception', {}))}")
        self.uncaught = [*self.uncaught, self._items[-1]][:_MOST_UNCAUGHT]

    def _note(self, level: str, text: str) -> None:
        self.add(f"{level}: {shorten(' '.join(self._mask(text[:2000]).split()), 500)}")


def describe(remote: Json) -> str:
    """A CDP remote object in words."""
    preview = remote.get("preview")
    if preview and remote.get("subtype") in (None, "array"):
        fields = ", ".join(f"{each['name']}: {each.get('value')}" for each in preview["properties"])
        return f"{{{fields}}}"
    if isinstance(remote.get("value"), bool):
        return str(remote["value"]).lower()
    fallback = "null" if remote.get("subtype") == "null" else remote.get("value", "undefined")
    return str(remote.get("description", fallback))
