"""The check before every route: Host, Origin and token. Any path not listed here needs the human's token."""

import json
import re
from codecs import BOM_UTF8
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from typing import Any

import attrs
import trio

from orvima.errors import Code, OrvimaError
from orvima.jsonrpc import INVALID_REQUEST, failure
from orvima.settings import MAX_MESSAGE, TOO_LONG
from orvima.web.host import Role, Tokens

Scope = dict[str, Any]
Send = Callable[[Any], Awaitable[None]]
Asgi = Callable[[Any, Any, Any], Awaitable[None]]

_BODY_SECONDS = 10.0
_OPEN = re.compile(r"/|/static/.+|/api/health|/api/gate/stats")
_AGENT_ONLY = re.compile(r"/mcp/?")
_EITHER = re.compile(r"/api/tools|/api/sessions(/\w+(/(tools|goal|control|events|frame|result))?)?")
_HOW_TO_GET: Mapping[Role, str] = {
    "human": "the token in the URL that `orvima dashboard --print` gives",
    "agent": "the token in the file mcp.token, in ORVIMA_HOME",
}
_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; connect-src 'self'; "
        b"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
    ),
    (b"cross-origin-opener-policy", b"same-origin"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"referrer-policy", b"no-referrer"),
    (b"x-content-type-options", b"nosniff"),
    (b"x-frame-options", b"DENY"),
    (b"cache-control", b"no-store"),
]


@attrs.define
class _Refused(Exception):
    status: int
    reason: str
    code: Code = "denied"


@attrs.frozen
class Guard:
    """ASGI middleware. What it lets through has `scope["body"]`, and `scope["role"]` (None on an open route)."""

    tokens: Tokens
    app: Asgi
    mcp: Asgi

    async def __call__(self, scope: Scope, receive: Any, send: Send) -> None:
        if scope["type"] != "http":
            return await send({"type": "websocket.close"})

        async def send_hardened(message: dict[str, Any]) -> None:
            if message["type"] == "http.response.start":
                kept = [pair for pair in message.get("headers", ()) if pair[0].lower() != b"cache-control"]
                message = message | {"headers": kept + _HEADERS}
            await send(message)

        mcp = bool(_AGENT_ONLY.fullmatch(scope["path"]))
        try:
            try:
                role = self._admit(scope)
            except _Refused:
                with suppress(_Refused):
                    await _whole_body(receive, 0)
                raise
            unread = [await _whole_body(receive, MAX_MESSAGE if role else 0)]
        except _Refused as refusal:
            return await _refuse(refusal, mcp, send_hardened)

        async def replay() -> Any:
            return {"type": "http.request", "body": unread.pop()} if unread else await receive()

        return await (self.mcp if mcp else self.app)(scope | {"role": role, "body": unread[0]}, replay, send_hardened)

    def _admit(self, scope: Scope) -> Role | None:
        def header(name: bytes) -> bytes:
            return b",".join(value for key, value in scope["headers"] if key == name)

        port, path, host = scope["server"][1], scope["path"], header(b"host").lower()
        if host not in [name + (b":%d" % port if port != 80 else b"") for name in (b"127.0.0.1", b"localhost")]:
            raise _Refused(403, f"Orvima answers only as 127.0.0.1:{port} or localhost:{port}.")
        if header(b"origin").lower() not in (b"", b"http://" + host):
            raise _Refused(403, "Orvima answers no page but its own dashboard.")
        if scope["method"] in ("GET", "HEAD") and _OPEN.fullmatch(path):
            return None
        needed: Role = "agent" if _AGENT_ONLY.fullmatch(path) else "human"
        scheme, _, offered = header(b"authorization").partition(b" ")
        if scheme.lower() == b"bearer" and (role := self.tokens.role_of(offered.strip())):
            if role != needed and not _EITHER.fullmatch(path):
                raise _Refused(403, f"This token cannot do that. It takes {_HOW_TO_GET[needed]}.")
            return role
        raise _Refused(401, f"Send `Authorization: Bearer TOKEN`, with {_HOW_TO_GET[needed]}.")


async def _whole_body(receive: Any, most: int) -> bytes:
    """Read a body of up to `most` bytes. A longer one is drained, or Hypercorn would never close the connection."""
    body = bytearray()
    with trio.move_on_after(_BODY_SECONDS):
        while (message := await receive())["type"] == "http.request":
            if len(body) <= most:
                body += message["body"]
            if not message["more_body"]:
                if len(body) > most:
                    raise _Refused(413, TOO_LONG if most else "This route takes no body.", "bad_argument")
                return bytes(body).removeprefix(BOM_UTF8)
    raise _Refused(408, f"The body did not all arrive in {_BODY_SECONDS:g} s.", "timeout")


async def _refuse(refusal: _Refused, mcp: bool, send: Send) -> None:
    error = OrvimaError(refusal.code, refusal.reason)
    answer = error.reply()
    if mcp and refusal.code != "denied":  # An MCP client passes on the reason only in this form.
        answer = failure({}, error, INVALID_REQUEST)
    body = json.dumps(answer).encode()
    headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
    if refusal.status == 401:
        headers.append((b"www-authenticate", b"Bearer"))
    await send({"type": "http.response.start", "status": refusal.status, "headers": headers})
    await send({"type": "http.response.body", "body": body})
