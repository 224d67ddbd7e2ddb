"""The base of every actor: a name, a mailbox, and a way to build its state."""

from abc import ABC, abstractmethod
from contextlib import AbstractAsyncContextManager
from typing import Generic, TypeVar

from orvima.actors.mailbox import Mailbox, Message

S = TypeVar("S")
R = TypeVar("R")


class Actor(ABC, Generic[S]):
    """Owns a state of type `S`, which only its messages touch, one at a time."""

    def __init__(self, name: str, capacity: int = 64) -> None:
        self.name = name
        self.mailbox = Mailbox[S](capacity)

    @abstractmethod
    def open(self) -> AbstractAsyncContextManager[S]:
        """Build the state, at the start and after each crash, and release it on the way out."""

    async def handle(self, state: S, message: Message[S, R]) -> R:
        """Override this to run code before or after every message."""
        return await message.handle(state)

    async def ask(self, message: Message[S, R]) -> R:
        return await self.mailbox.ask(message)
