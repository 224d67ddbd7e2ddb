"""Reads one request of a tab's log in full, and the credentials that it may repeat. What it returns is not masked."""

import base64
from collections.abc import Sequence
from contextlib import suppress

import attrs
import trio

from orvima.cdp.connection import CdpSession, Json
from orvima.errors import OrvimaError
from orvima.known_secrets import Place, Reader, SecretRule
from orvima.page.message import TabMessage
from orvima.page.state.exchanges import MOST_BODY_BYTES, Exchange
from orvima.page.state.logs import LoggedRequest
from orvima.page.state.page import Page
from orvima.redact import mask_credentials

_BODY_SECONDS = 5.0
_MOST_SIGN_INS = 5
_LIMIT = f"{MOST_BODY_BYTES // 1_000_000} MB"


@attrs.frozen
class HttpMessage:
    headers: Json = attrs.Factory(dict)
    body: str = ""
    # What is amiss with `body`, to follow the words "The request's body".
    gap: str = ""


@attrs.frozen
class WholeRequest:
    logged: LoggedRequest
    url: str
    sent: HttpMessage
    received: HttpMessage
    secrets: Sequence[SecretRule]


@attrs.frozen
class HeldCredentials:
    """Where a tab's credentials can be told for what they are. Any request may repeat one under another name."""

    sent: Sequence[Json]
    received: Sequence[Json]
    cookies: Sequence[Json]
    # The answers to sign-ins, and web storage. A value from there is a credential once it is sent as a header.
    issued: Sequence[str]


@attrs.frozen
class ReadCredentials(TabMessage):
    works_during_dialog = True

    async def handle(self, page: Page) -> HeldCredentials:
        chains = dict(page.traffic.exchanges.chains)
        exchanges = [exchange for chain in chains.values() for exchange in chain.exchanges]
        urls = [page.frames.main.url, *dict.fromkeys(each.request["url"].partition("?")[0] for each in exchanges)]
        jar = await _ask_browser(page, page.session, "Network.getCookies", urls=urls) or {}
        issued = []
        sign_ins = [key for key, chain in chains.items() if chain.exchanges and _signs_in(chain.exchanges[0])]
        for key in sign_ins[-_MOST_SIGN_INS:]:
            body = await _ask_browser(page, chains[key].exchanges[-1].session, "Network.getResponseBody", requestId=key)
            issued += [_as_text(body["body"], body["base64Encoded"])[0]] if body else []
            issued += [value for headers in chains[key].received for value in headers.values()]
        if (document := page.frames.main.document) and not page.dialog and not page.interception.leaving:
            with trio.move_on_after(_BODY_SECONDS), suppress(OrvimaError):
                issued += await document.call("storedValues")
        return HeldCredentials(
            [
                *(each.request.get("headers", {}) for each in exchanges),
                *(each for chain in chains.values() for each in chain.sent),
            ],
            [each for chain in chains.values() for each in chain.received],
            jar.get("cookies", ()),
            issued,
        )


def _signs_in(exchange: Exchange) -> bool:
    """Whether it sends a password, or a token that may be traded for another."""
    body = exchange.request.get("postData", "")[:4000]
    return mask_credentials(body) != body or any(each.mask(body) != body for each in exchange.secrets)


@attrs.frozen
class ReadRequest(TabMessage):
    works_during_dialog = True

    # As in its id, from 1.
    number: int

    async def handle(self, page: Page) -> WholeRequest:
        traffic, name = page.traffic, f"r{self.number}"
        if self.number > traffic.count:
            raise OrvimaError("not_found", f"This tab has made no request {name}. Leave out id to list its requests.")
        logged = next((each for each in traffic.since(0) if each.number + 1 == self.number), None)
        if logged and logged.method == "WS":
            raise OrvimaError("unavailable", f"{name} is a message on a socket, and those are not kept.")
        chain = traffic.exchanges.chains.get(logged.id) if logged else None
        if not logged or not chain or logged.hop >= len(chain.exchanges):
            raise OrvimaError("not_found", f"{name} is no longer held. Have the page make the request again.")
        exchange = chain.exchanges[logged.hop]
        url, (sent, received) = exchange.request["url"], chain.headers_of(exchange)
        places = (url, exchange.page_url, page.frames.main.url)
        known = [
            each.rule(Place.SOURCE) for place in places for each in page.secrets.known.hidden_on(place, Reader.JOURNAL)
        ]
        return WholeRequest(
            logged,
            url,
            HttpMessage(sent, *await _sent_body(page, logged, exchange)),
            HttpMessage(received, *await _received_body(page, logged, exchange)),
            sorted({*known, *exchange.secrets}, key=lambda each: -each.length),
        )


async def _sent_body(page: Page, logged: LoggedRequest, exchange: Exchange) -> tuple[str, str]:
    request = exchange.request
    if "postData" in request or not request.get("hasPostData"):
        return _as_text(request.get("postData", ""), encoded=False)
    if answer := await _ask_browser(page, exchange.session, "Network.getRequestPostData", requestId=logged.id):
        return _as_text(answer["postData"], answer.get("base64Encoded", False))
    return "", "is not held: it is a file or a stream, or it is long and its page has been left"


async def _received_body(page: Page, logged: LoggedRequest, exchange: Exchange) -> tuple[str, str]:
    if exchange.redirected or logged.method == "HEAD" or logged.status == 204 or (logged.failure and not logged.status):
        return "", ""
    if not logged.status:
        return "", "has not come yet"
    if answer := await _ask_browser(page, exchange.session, "Network.getResponseBody", requestId=logged.id):
        text, gap = _as_text(answer["body"], answer["base64Encoded"], exchange.response.get("charset") or "utf-8")
        is_whole = (logged.finished and not logged.failure) or _declared_length(exchange) == len(
            text.encode(errors="replace")
        )
        return text, gap or ("" if is_whole else "may be incomplete, as the page has not read it to its end")
    if page.dialog:
        return "", "cannot be read while a dialog is open"
    if not logged.finished:
        return "", "is still arriving, or the page has not read it"
    return "", f"is not held: it is over {_LIMIT}, newer ones took its place, or its page has been left"


async def _ask_browser(page: Page, session: CdpSession, method: str, **params: object) -> Json | None:
    if not page.dialog and not page.interception.leaving:  # Else the page answers nothing.
        with trio.move_on_after(_BODY_SECONDS), suppress(OrvimaError):
            return await session.send(method, **params)
    return None


def _declared_length(exchange: Exchange) -> int | None:
    lengths = (
        value for name, value in exchange.response.get("headers", {}).items() if name.lower() == "content-length"
    )
    return next((int(each) for each in lengths if each.isdecimal()), None)


def _as_text(body: str, encoded: bool, charset: str = "utf-8") -> tuple[str, str]:
    data = base64.b64decode(body) if encoded else None
    if len(data or body) > MOST_BODY_BYTES:
        return "", f"is over {_LIMIT}"
    for encoding in ("utf-8", charset):
        with suppress(ValueError, LookupError):
            if "\0" not in (text := body if data is None else data.decode(encoding)):
                return text, ""
    return "", f"is {len(data or body):,} bytes that are not text"
