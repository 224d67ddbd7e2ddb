"""Runs actors, restarts them up to a limit, and stops them in reverse order of starting."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Any, Literal, TypeVar

import attrs
import trio

from orvima.actors.actor import Actor
from orvima.actors.mailbox import Restart
from orvima.errors import OrvimaError, expected

log = logging.getLogger(__name__)
A = TypeVar("A", bound=Actor[Any])


@attrs.frozen
class RestartLimit:
    restarts: int = 3
    seconds: float = 30.0
    # The pause before a restart doubles with each recent crash.
    backoff: float = 0.05
    longest_backoff: float = 3.0


# What happens past the limit: the actor stops alone, takes its supervisor down, or is restarted all the same.
WhenExhausted = Literal["stop", "escalate", "retry"]


class GaveUp(Exception):
    """An actor that its supervisor cannot do without crashed more often than its limit allows."""


@attrs.define
class _Child:
    when_exhausted: WhenExhausted
    scope: trio.CancelScope = attrs.Factory(trio.CancelScope)
    ended: trio.Event = attrs.Factory(trio.Event)


class Supervisor:
    def __init__(self, nursery: trio.Nursery, limit: RestartLimit) -> None:
        self._nursery = nursery
        self._limit = limit
        self._children: dict[Actor[Any], _Child] = {}

    def start(self, actor: A, when_exhausted: WhenExhausted = "stop") -> A:
        """Run `actor`; requests queue until its state is built."""
        # The shield keeps an outer cancellation from stopping all children at once.
        child = self._children[actor] = _Child(when_exhausted, trio.CancelScope(shield=True))
        self._nursery.start_soon(self._supervise, actor, child, name=actor.name)
        return actor

    def running(self, actor: Actor[Any]) -> bool:
        return actor in self._children

    async def stop(self, actor: Actor[Any], reason: OrvimaError | None = None) -> None:
        """Fail the actor's requests with `reason`, and wait until it has released its state."""
        if child := self._children.get(actor):
            actor.mailbox.close(reason or OrvimaError("unavailable", f"The {actor.name} has stopped."))
            child.scope.cancel()
            await child.ended.wait()

    async def stop_all(self) -> None:
        while self._children:
            await self.stop(next(reversed(self._children)))

    async def _supervise(self, actor: Actor[Any], child: _Child) -> None:
        crashes: list[float] = []
        try:
            with child.scope:
                while True:
                    failure = await _run_once(actor)
                    if isinstance(failure, Restart):
                        actor.mailbox.fail_all(failure)
                        continue
                    now = trio.current_time()
                    crashes = [at for at in crashes if now - at < self._limit.seconds] + [now]
                    if len(crashes) <= self._limit.restarts:
                        actor.mailbox.fail_all(failure)
                    elif child.when_exhausted == "retry":
                        actor.mailbox.refuse_until_served(failure)
                    else:
                        actor.mailbox.close(failure)
                        if child.when_exhausted == "escalate":
                            raise GaveUp(f"The {actor.name} keeps crashing: {failure}")
                        return
                    await trio.sleep(min(self._limit.backoff * 2 ** (len(crashes) - 1), self._limit.longest_backoff))
        finally:
            del self._children[actor]
            child.ended.set()


async def _run_once(actor: Actor[Any]) -> OrvimaError:
    """Run an actor until it crashes. Returns the error for the callers that were waiting."""
    try:
        async with actor.open() as state:
            await actor.mailbox.serve(partial(actor.handle, state))
    except Exception as error:
        if failure := expected(error):
            return failure
        log.exception("The %s crashed", actor.name)
    return OrvimaError("crashed", f"The {actor.name} hit a fault in Orvima; hub.log has the details.")


@asynccontextmanager
async def open_supervisor(limit: RestartLimit | None = None) -> AsyncIterator[Supervisor]:
    """A supervisor whose children stop, last first, however the block is left."""
    async with trio.open_nursery() as nursery:
        supervisor = Supervisor(nursery, limit or RestartLimit())
        try:
            yield supervisor
        finally:
            with trio.CancelScope(shield=True):
                await supervisor.stop_all()
