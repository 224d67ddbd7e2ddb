"""The journal actor: it takes the store's blocking calls off the event loop, one at a time."""

import sqlite3
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing
from pathlib import Path
from typing import Generic, TypeVar

import attrs
import trio

from orvima.actors import Actor, Signal
from orvima.errors import OrvimaError, Reply
from orvima.journal.store import Intent, Step, Store

T = TypeVar("T")


async def _off_loop(work: Callable[..., T], *args: object) -> T:
    try:
        return await trio.to_thread.run_sync(work, *args)
    except (sqlite3.Error, OSError) as error:
        raise OrvimaError(
            "unavailable",
            f"The journal cannot be used ({error}), and no step runs unrecorded. Check the disk.",
        ) from None


@attrs.frozen
class _Use(Generic[T]):
    work: Callable[[Store], T]

    async def handle(self, store: Store) -> T:
        return await _off_loop(store.use, self.work)


class Journal(Actor[Store]):
    def __init__(self, home: Path) -> None:
        super().__init__("journal")
        self.path = home / "journal.sqlite3"
        # Notified after each write.
        self.changed = Signal()
        self.writes = 0

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Store]:
        with closing(await _off_loop(Store, self.path)) as store:
            yield store

    async def read(self, work: Callable[[Store], T]) -> T:
        return await self.ask(_Use(work))

    async def write(self, work: Callable[[Store], T]) -> T:
        try:
            return await self.ask(_Use(work))
        finally:  # A caller that was cancelled may have written all the same.
            self.writes += 1
            self.changed.notify()

    async def begin(self, intent: Intent) -> int:
        """Returns the step's id."""
        return await self.write(lambda store: store.begin(intent))

    async def finish(self, step: int, outcome: Reply, verdict: Reply | None, ms: float) -> None:
        await self.write(lambda store: store.finish(step, outcome, verdict, ms))

    async def latest(self, session: str, tool: str | None = None, most: int = 100) -> list[Step]:
        """A session's last steps, oldest first."""
        return await self.read(lambda store: store.latest(session, tool, most))
