"""The hub's end of a controller's connection: JSON lines over a Trio stream, and questions for a terminal's user.

hub        → {"question": N, "text", "rememberable"}, and {"question": N} alone once it is no longer open
controller → {"question": N, "approve", "remember"}
"""

import itertools
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any

import trio

from orvima.actors import Signal
from orvima.gate.ledger import Answer, Question
from orvima.gate.wording import question_text
from orvima.hub.protocol import decode, encode
from orvima.session.caller import Asker
from orvima.settings import MAX_MESSAGE


class ControllerConnection:
    def __init__(self, stream: trio.abc.Stream) -> None:
        self._stream = stream
        self._buffer = bytearray()
        self._writing = trio.Lock()

    async def line(self, limit: int = MAX_MESSAGE) -> bytes | None:
        """The next line, or None once the controller has gone or has sent more than `limit` in one line."""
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

    def put_back(self, lines: Sequence[bytes]) -> None:
        self._buffer[:0] = b"".join(line + b"\n" for line in lines)

    async def receive(self, limit: int = MAX_MESSAGE) -> dict[str, Any]:
        """The next message, or an empty one if it is malformed or the controller has gone."""
        return decode(await self.line(limit) or b"")

    async def send(self, message: dict[str, Any]) -> None:
        await self.write(encode(message))

    async def write(self, data: bytes) -> None:
        async with self._writing:
            with suppress(trio.BrokenResourceError):  # The reading side notices, and ends the session.
                await self._stream.send_all(data)


class Terminal:
    def __init__(self, connection: ControllerConnection, interactive: bool) -> None:
        self.asker: Asker | None = self._ask if interactive else None
        self._connection = connection
        self._numbers = itertools.count(1)
        self._latest: dict[str, Any] = {}
        self._heard = Signal()
        self._asking = trio.Lock()
        self._sending = trio.Lock()

    async def send(self, message: dict[str, Any]) -> None:
        async with self._sending:
            with trio.move_on_after(10, shield=True):  # Half a line would garble the next.
                await self._connection.send(message)

    async def listen(self, scope: trio.CancelScope) -> None:
        """Read answers until the controller disconnects, and then cancel `scope`."""
        while message := await self._connection.receive():
            self._latest = message
            self._heard.notify()
        scope.cancel()

    async def _ask(self, question: Question) -> Answer | None:
        async with self._asking:
            number = next(self._numbers)
            prompt = "Done?" if question.asks_for_help else "Allow?"
            asked = {"text": question_text(question), "prompt": prompt, "rememberable": question.rememberable}
            try:
                await self.send({"question": number} | asked)
                await self._heard.until(lambda: self._latest.get("question") == number)
            finally:
                with trio.move_on_after(1, shield=True):
                    await self.send({"question": number})
        approve = self._latest.get("approve")
        return None if approve is None else Answer(approve is True, self._latest.get("remember") is True)


@asynccontextmanager
async def open_terminal(connection: ControllerConnection, hello: dict[str, Any]) -> AsyncIterator[Terminal]:
    """Open a `Terminal`. The block is cancelled if the controller disconnects, as at Ctrl-C."""
    terminal = Terminal(connection, interactive=hello.get("terminal") is True)
    async with trio.open_nursery() as nursery:
        nursery.start_soon(terminal.listen, nursery.cancel_scope)
        yield terminal
        nursery.cancel_scope.cancel()
