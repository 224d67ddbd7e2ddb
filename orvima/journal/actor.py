"""The journal actor: it runs the store's calls one at a time, and those that can wait for the disk in a thread."""

import sqlite3
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, closing, contextmanager
from pathlib import Path
from typing import Generic, TypeVar

import attrs
import trio

from orvima.actors import Actor, Signal
from orvima.errors import OrvimaError, Reply
from orvima.journal.store import Intent, Step, Store

T = TypeVar("T")
_WRITES_A_CHECKPOINT = 400


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        raise OrvimaError(
            "unavailable",
            f"The journal cannot be used ({error}), and no step runs unrecorded. Check the disk.",
        ) from None


async def _off_loop(work: Callable[..., T], *args: object) -> T:
    with _explained():
        return await trio.to_thread.run_sync(work, *args)


@attrs.frozen
class _Use(Generic[T]):
    work: Callable[[Store], T]
    # One row, appended to the log with no wait for the disk. That is quicker than the way to a thread and back.
    brief: bool = False

    async def handle(self, store: Store) -> T:
        if not self.brief:
            return await _off_loop(store.use, self.work)
        with _explained():
            return store.use(self.work)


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

    async def write(self, work: Callable[[Store], T], brief: bool = False) -> T:
        try:
            return await self.ask(_Use(work, brief))
        finally:  # A caller that was cancelled may have written all the same.
            self.writes += 1
            if not self.writes % _WRITES_A_CHECKPOINT:
                self.mailbox.tell(_Use(Store.checkpoint))
            self.changed.notify()

    async def begin(self, intent: Intent) -> int:
        """Returns the step's id."""
        return await self.write(lambda store: store.begin(intent), brief=True)

    async def finish(self, step: int, outcome: Reply, verdict: Reply | None, ms: float) -> None:
        await self.write(lambda store: store.finish(step, outcome, verdict, ms), brief=True)

    async def latest(self, session: str, tool: str | None = None, most: int = 100) -> list[Step]:
        """A session's last steps, oldest first."""
        return await self.read(lambda store: store.latest(session, tool, most))
