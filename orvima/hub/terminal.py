"""The hub's side of a command that runs in a terminal: it can put questions, and it stops when the command does.

hub        → {"question": N, "text", "rememberable"}, and {"question": N} alone once it is no longer open
controller → {"question": N, "approve", "remember"}
"""

import itertools
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import trio

from orvima.actors import Signal
from orvima.gate.ledger import Answer, Question
from orvima.gate.wording import question_text
from orvima.hub.connection import ControllerConnection
from orvima.session.caller import Asker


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

    async def listen(self) -> None:
        """Until the controller hangs up."""
        while message := await self._connection.receive():
            self._latest = message
            self._heard.notify()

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
    """The block is cancelled if the controller goes, as at Ctrl-C."""
    terminal = Terminal(connection, interactive=hello.get("terminal") is True)

    async def until_hangup() -> None:
        await terminal.listen()
        nursery.cancel_scope.cancel()

    async with trio.open_nursery() as nursery:
        nursery.start_soon(until_hangup)
        yield terminal
        nursery.cancel_scope.cancel()
