"""Ways to carry whole CDP messages to and from a browser."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Protocol

import trio

from orvima.errors import leaves

if TYPE_CHECKING:
    from trio_websocket import WebSocketConnection

_CHUNK = 256 * 1024
SOCKET_LIMITS: dict[str, Any] = {"max_message_size": 256 * 1024 * 1024, "receive_buffer_size": _CHUNK}


class Transport(Protocol):
    """Both methods raise `trio.BrokenResourceError` once the browser is gone."""

    async def send(self, messages: Sequence[str]) -> None: ...

    async def receive(self) -> Sequence[str | bytes]: ...


class PipeTransport:
    """`--remote-debugging-pipe`: JSON messages, each ended by a NUL."""

    def __init__(self, send: trio.abc.SendStream, receive: trio.abc.ReceiveStream) -> None:
        self._send = send
        self._receive = receive
        self._partial: list[bytes] = []

    async def send(self, messages: Sequence[str]) -> None:
        await self._send.send_all(("\0".join(messages) + "\0").encode())

    async def receive(self) -> Sequence[bytes]:
        while chunk := bytes(await self._receive.receive_some(_CHUNK)):
            self._partial.append(chunk)
            if b"\0" in chunk:
                *whole, rest = b"".join(self._partial).split(b"\0")
                self._partial = [rest]
                return whole
        raise trio.BrokenResourceError


class WebSocketTransport:
    def __init__(self, socket: "WebSocketConnection") -> None:
        from trio_websocket import ConnectionClosed

        self._socket = socket
        self._closed = ConnectionClosed

    @classmethod
    async def connect(cls, nursery: trio.Nursery, url: str) -> "WebSocketTransport":
        from trio_websocket import connect_websocket_url

        async def hold(task_status: "trio.TaskStatus[WebSocketConnection]") -> None:
            # The socket's reader is what raises a refusal, which this nursery brings back to the caller.
            async with trio.open_nursery() as reader:
                task_status.started(await connect_websocket_url(reader, url, **SOCKET_LIMITS))

        try:
            return cls(await nursery.start(hold))
        except ExceptionGroup as group:
            raise leaves(group)[0] from None

    async def close(self) -> None:
        with trio.move_on_after(0.5, shield=True):
            await self._socket.aclose()

    async def send(self, messages: Sequence[str]) -> None:
        try:
            for message in messages:
                await self._socket.send_message(message)
        except self._closed as error:
            raise trio.BrokenResourceError from error

    async def receive(self) -> Sequence[str | bytes]:
        try:
            return [await self._socket.get_message()]
        except self._closed as error:
            raise trio.BrokenResourceError from error
