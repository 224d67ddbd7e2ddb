"""The hub's end of a controller's connection: lines of text over a Trio stream."""

import json
from contextlib import suppress
from typing import Any, Self

import trio

from orvima.hub.protocol import MAX_LINE, encode


class Wire:
    def __init__(self, stream: trio.abc.Stream) -> None:
        self._stream = stream
        self._buffer = bytearray()

    async def line(self, limit: int = MAX_LINE) -> str | None:
        """None once the controller has gone, or has sent more than `limit` in one line."""
        searched = 0
        while (end := self._buffer.find(b"\n", searched)) < 0:
            searched, chunk = len(self._buffer), b""
            with suppress(trio.BrokenResourceError):
                chunk = bytes(await self._stream.receive_some())
            if not chunk or searched > limit:
                return None
            self._buffer += chunk
        line = self._buffer[:end].decode(errors="replace")
        del self._buffer[: end + 1]
        return line

    async def receive(self, limit: int = MAX_LINE) -> dict[str, Any]:
        """Empty if what came was no message."""
        try:
            message = json.loads(await self.line(limit) or "")
        except (ValueError, RecursionError):
            return {}
        return message if isinstance(message, dict) else {}

    async def send(self, message: dict[str, Any]) -> None:
        await self.write(encode(message).decode())

    async def write(self, text: str) -> None:
        with suppress(trio.BrokenResourceError):  # The reading side notices, and ends the session.
            await self._stream.send_all(text.encode())

    async def flush(self) -> None:
        """`write` keeps nothing back."""

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> str:
        if (line := await self.line()) is None:
            raise StopAsyncIteration
        return line
