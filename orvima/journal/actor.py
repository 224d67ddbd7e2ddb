"""The journal actor: it takes the store's blocking calls off the event loop, one at a time."""

import sqlite3
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing
from pathlib import Path
from typing import TypeVar

import attrs
import trio

from orvima.actors import Actor
from orvima.errors import OrvimaError, Reply
from orvima.journal.store import Step, Store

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
class _Begin:
    session: str
    tool: str
    args: Reply
    target: str | None

    async def handle(self, store: Store) -> int:
        return await _off_loop(store.begin, self.session, self.tool, self.args, self.target)


@attrs.frozen
class _Finish:
    step: int
    outcome: Reply
    ms: float

    async def handle(self, store: Store) -> None:
        await _off_loop(store.finish, self.step, self.outcome, self.ms)


@attrs.frozen
class _Latest:
    session: str
    tool: str | None
    most: int

    async def handle(self, store: Store) -> list[Step]:
        return await _off_loop(store.latest, self.session, self.tool, self.most)


class Journal(Actor[Store]):
    def __init__(self, home: Path) -> None:
        super().__init__("journal")
        self.path = home / "journal.sqlite3"

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Store]:
        with closing(await _off_loop(Store, self.path)) as store:
            yield store

    async def begin(self, session: str, tool: str, args: Reply, target: str | None) -> int:
        """Record what is about to be done. Returns the step's id."""
        return await self.ask(_Begin(session, tool, args, target))

    async def finish(self, step: int, outcome: Reply, ms: float) -> None:
        await self.ask(_Finish(step, outcome, ms))

    async def latest(self, session: str, tool: str | None = None, most: int = 100) -> list[Step]:
        """A session's last steps, oldest first."""
        return await self.ask(_Latest(session, tool, most))
