"""The hub's end of a controller's connection: lines over a Trio stream."""

import json
from contextlib import suppress
from typing import Any

import trio

from orvima.hub.protocol import encode
from orvima.settings import MAX_MESSAGE


class ControllerConnection:
    def __init__(self, stream: trio.abc.Stream) -> None:
        self._stream = stream
        self._buffer = bytearray()
        self._writing = trio.Lock()

    async def line(self, limit: int = MAX_MESSAGE) -> bytes | None:
        """None once the controller has gone, or has sent more than `limit` in one line."""
        searched = 0
        while (end := self._buffer.find(b"\n", searched)) < 0:
            searched, chunk = len(self._buffer), b""
            with suppress(trio.BrokenResourceError):
                chunk = bytes(await self._stream.receive_some())
            if not chunk or searched > limit:
                return None
            self._buffer += chunk
        line = bytes(self._buffer[:end])
        del self._buffer[: end + 1]
        return line

    async def receive(self, limit: int = MAX_MESSAGE) -> dict[str, Any]:
        """Empty if what came was no message."""
        try:
            message = json.loads(await self.line(limit) or b"")
        except (ValueError, RecursionError):
            return {}
        return message if isinstance(message, dict) else {}

    async def send(self, message: dict[str, Any]) -> None:
        await self.write(encode(message))

    async def write(self, data: bytes) -> None:
        async with self._writing:
            with suppress(trio.BrokenResourceError):  # The reading side notices, and ends the session.
                await self._stream.send_all(data)
