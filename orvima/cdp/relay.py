"""The hub's end of the extension link: a loopback listener that admits only the extension, then carries CDP.

    relay.json → port, challenge
    extension  → GET /NONCE/PROOF     the proof covers the port, the challenge and the nonce
    hub        → its own proof of the same, as the first message

Neither side sends the secret, and a proof is worthless at another port or to a later hub.
"""

import hmac
import logging
import secrets
import socket
from contextlib import suppress
from pathlib import Path

import trio
from trio_websocket import WebSocketConnection, WebSocketRequest, wrap_server_stream

from orvima.actors import Signal
from orvima.cdp.attachment import OpenedTransport, ReportStage
from orvima.cdp.pairing import Pairing
from orvima.cdp.transport import SOCKET_LIMITS, WebSocketTransport
from orvima.errors import OrvimaError

log = logging.getLogger(__name__)
_HOST = "127.0.0.1"
_GREETING_SECONDS = 5
_ANOTHER_BROWSER = 4409


class Relay:
    def __init__(self, home: Path, nursery: trio.Nursery) -> None:
        self._pairing = Pairing(home)
        self._nursery = nursery
        self._port = 0
        self._challenge = self._answered = ""
        self._nonces: set[str] = set()
        self._wanted = 0
        self._socket: WebSocketConnection | None = None
        self._changed = Signal()

    async def open(self, _: trio.Nursery, stage: ReportStage) -> OpenedTransport:
        """Announce the hub in `relay.json`, and wait for the extension to connect."""
        self._pairing.secret()
        stage(
            "it did not connect. Check that the browser is open with the extension turned on; "
            "`orvima extension` prints the folder to load"
        )
        self._wanted += 1
        try:
            self._call()
            await self._changed.until(lambda: self._answered == self._challenge)
        finally:
            self._wanted -= 1
        assert self._socket
        return OpenedTransport(WebSocketTransport(self._socket), by_extension=True)

    def _call(self) -> None:
        try:
            if not self._port:
                self._pairing.update()
                listener = socket.create_server((_HOST, 0))
                self._port = listener.getsockname()[1]
                self._nursery.start_soon(self._listen, trio.SocketListener(trio.socket.from_stdlib_socket(listener)))
            self._challenge, self._nonces = secrets.token_hex(16), set()
            self._pairing.announce({"port": self._port, "challenge": self._challenge})
        except OSError as error:
            raise OrvimaError("unavailable", f"The extension's folder cannot be written: {error}.") from None

    async def _listen(self, listener: trio.SocketListener) -> None:
        try:
            await trio.serve_listeners(self._serve, [listener])
        finally:
            with suppress(OSError):
                self._pairing.announce({})

    async def _serve(self, stream: trio.SocketStream) -> None:
        try:
            with trio.move_on_after(_GREETING_SECONDS) as greeting:
                async with trio.open_nursery() as nursery:  # It lasts as long as the socket's reader.
                    if await self._admit(await wrap_server_stream(nursery, stream, **SOCKET_LIMITS)):
                        greeting.deadline = float("inf")
        except Exception as error:  # Anything on this machine can connect, and send anything.
            log.debug("A connection to the relay failed: %r", error)

    async def _admit(self, request: WebSocketRequest) -> bool:
        headers = dict(request.headers)
        nonce, _, offered = request.path[1:].partition("/")
        words = (str(self._port), self._challenge, nonce)
        if not (
            headers.get(b"origin", b"").startswith(b"chrome-extension://")
            and hmac.compare_digest(offered.encode(), self._pairing.proof("extension", *words).encode())
            and nonce not in self._nonces
        ):
            await request.reject(403, body=b"Forbidden")
            return False
        self._nonces.add(nonce)
        connection = await request.accept()
        await connection.send_message(self._pairing.proof("hub", *words))
        if not self._wanted or self._answered == self._challenge:
            taken = self._socket and not self._socket.closed
            await connection.aclose(_ANOTHER_BROWSER if taken else 1000)
            return False
        self._socket, self._answered = connection, self._challenge
        self._changed.notify()
        return True
