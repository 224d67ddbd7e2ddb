"""The headers and bodies of a tab's latest requests, in memory and within a size limit.

Nothing is masked or parsed here, since most are never looked at. The browser keeps the responses' bodies.
"""

from collections.abc import Callable, Sequence
from functools import partial

import attrs

from orvima.cdp.connection import CdpSession, Json
from orvima.cdp.parking import RELEASE_HEADER
from orvima.known_secrets import SecretRule

MOST_BODY_BYTES = 5_000_000
MOST_BODIES_BYTES = 20_000_000
# A longer one stays with the browser, which has it for as long as its page is shown.
_MOST_SENT_BYTES = 64_000
_MOST_KEPT_CHARS = 4_000_000
_MOST_KEPT = 1000


@attrs.define(eq=False)
class Exchange:
    """One request and its response. Each redirect starts another."""

    # The one that has its bodies.
    session: CdpSession
    request: Json
    page_url: str
    # Those known when it was sent. A page may send each stage of a password while it is typed.
    secrets: Sequence[SecretRule]
    response: Json = attrs.Factory(dict)
    redirected: bool = False
    # Whether the browser reports its headers as they went over the network, which alone have the cookies.
    on_wire: bool = True


@attrs.define
class RedirectChain:
    """All that the browser reports under one request id, in any order."""

    exchanges: list[Exchange] = attrs.Factory(list)
    sent: list[Json] = attrs.Factory(list)
    received: list[Json] = attrs.Factory(list)
    size: int = 0

    def headers_of(self, exchange: Exchange) -> tuple[Json, Json]:
        sent, received = exchange.request.get("headers", {}), exchange.response.get("headers", {})
        if not exchange.on_wire:
            return sent, received
        at = [each for each in self.exchanges if each.on_wire].index(exchange)
        # After a 304 the page was given the cache's headers too.
        both = {name.lower(): value for each in (received, *self.received[at : at + 1]) for name, value in each.items()}
        return self.sent[at] if at < len(self.sent) else sent, both


class Exchanges:
    def __init__(self, main_id: str, secrets: Callable[[bool], Sequence[SecretRule]]) -> None:
        """`secrets` is told whether a request is for the tab's next page."""
        self._main_id = main_id
        self._secrets = secrets
        # By the browser's request id, oldest first.
        self.chains: dict[str, RedirectChain] = {}
        self._size = 0

    def follow(self, session: CdpSession) -> None:
        session.on("Network.requestWillBeSentExtraInfo", self._sent_on_wire)
        session.on("Network.responseReceivedExtraInfo", self._received_on_wire)
        session.on("Network.responseReceived", self._answered)
        session.on("Network.loadingFinished", partial(self._finished, session))
        limits = {"maxTotalBufferSize": MOST_BODIES_BYTES, "maxResourceBufferSize": MOST_BODY_BYTES}
        session.post("Network.enable", maxPostDataSize=_MOST_SENT_BYTES, **limits)
        # So that a body outlasts its page. An older browser refuses this.
        session.post("Network.configureDurableMessages", **limits)

    def add(self, session: CdpSession, event: Json) -> int:
        """Keep a request that is being sent. Returns its place in its chain."""
        request, redirect = event["request"], event.get("redirectResponse") or {}
        request = {name: request[name] for name in ("url", "headers", "postData", "hasPostData") if name in request}
        size = len(request["url"]) + len(request.get("postData", "")) + _size_of(request) + _size_of(redirect)
        chain = self._chain(event["requestId"], size)
        if chain.exchanges and redirect:
            last = chain.exchanges[-1]
            last.response, last.redirected, last.on_wire = redirect, True, event.get("redirectHasExtraInfo", False)
        secrets = self._secrets((event.get("type"), event.get("frameId")) == ("Document", self._main_id))
        chain.exchanges.append(Exchange(session, request, event.get("documentURL", ""), secrets))
        return len(chain.exchanges) - 1

    def _chain(self, request_id: str, more: int) -> RedirectChain:
        chain = self.chains.setdefault(request_id, RedirectChain())
        chain.size += more
        self._size += more
        while self._size > _MOST_KEPT_CHARS or len(self.chains) > _MOST_KEPT:
            self._size -= self.chains.pop(next(iter(self.chains))).size
        return chain

    def _sent_on_wire(self, event: Json) -> None:
        self._chain(event["requestId"], _size_of(event)).sent.append(event["headers"])

    def _received_on_wire(self, event: Json) -> None:
        if RELEASE_HEADER not in event["headers"]:
            self._chain(event["requestId"], _size_of(event)).received.append(event["headers"])

    def _last(self, event: Json) -> Exchange | None:
        chain = self.chains.get(event["requestId"])
        return chain.exchanges[-1] if chain and chain.exchanges else None

    def _answered(self, event: Json) -> None:
        if exchange := self._last(event):
            response = event["response"]
            exchange.response = {name: response[name] for name in ("headers", "charset") if name in response}
            exchange.on_wire = event.get("hasExtraInfo", False)
            self._chain(event["requestId"], _size_of(response))

    def _finished(self, session: CdpSession, event: Json) -> None:
        if exchange := self._last(event):  # A frame's page ends in the frame's own process.
            exchange.session = session


def _size_of(message: Json) -> int:
    headers = message.get("headers", {})
    return sum(map(len, headers)) + sum(map(len, headers.values()))
