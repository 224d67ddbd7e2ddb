"""A bounded queue of requests, each with its own reply slot and cancel scope."""

from collections.abc import Awaitable, Callable
from typing import Any, Generic, Protocol, TypeVar, cast

import attrs
import trio

from orvima.errors import OrvimaError, expected

S = TypeVar("S")
R = TypeVar("R")
S_contra = TypeVar("S_contra", contravariant=True)
R_co = TypeVar("R_co", covariant=True)


class Message(Protocol[S_contra, R_co]):
    """An attrs class that says what to do with an actor's state, and what comes back."""

    async def handle(self, state: S_contra, /) -> R_co: ...


class Broken(OrvimaError):
    """An expected failure that leaves the actor's state unusable. The caller gets the error, and the actor restarts."""


class Restart(Broken):
    """The actor must start afresh, but nothing has gone wrong, so this does not count towards its limit."""


@attrs.define
class _Request(Generic[S]):
    message: Message[S, Any]
    # The callee enters this scope and a departing caller cancels it.
    scope: trio.CancelScope = attrs.Factory(trio.CancelScope)
    answered: trio.Event = attrs.Factory(trio.Event)
    result: Any = None
    error: OrvimaError | None = None

    def fail(self, error: OrvimaError) -> None:
        self.error = OrvimaError(error.code, str(error), **error.facts)
        self.answered.set()


class Mailbox(Generic[S]):
    def __init__(self, capacity: int) -> None:
        self._send, self._receive = trio.open_memory_channel[_Request[S]](capacity)
        self._current: _Request[S] | None = None
        self._closed: OrvimaError | None = None
        self._down: OrvimaError | None = None

    @property
    def refusal(self) -> OrvimaError | None:
        """Why a request would fail at once: the actor has stopped, or keeps crashing and is not back yet."""
        return self._closed or self._down

    async def ask(self, message: Message[S, R]) -> R:
        """Wait for room, then for the reply. Cancelling the caller cancels the handler."""
        request = _Request(message)
        try:
            await trio.lowlevel.checkpoint_if_cancelled()
            if not self.refusal and not self._post(request):
                await self._send.send(request)
            # A wait for room yields first, so the mailbox may have closed before the request went in.
            if self.refusal and not request.answered.is_set():
                request.fail(self.refusal)
            await request.answered.wait()
        finally:
            request.scope.cancel()
        if request.error:
            raise request.error
        return cast(R, request.result)

    def tell(self, message: Message[S, Any]) -> bool:
        """Post a notice without waiting. False if the mailbox is full or closed."""
        return not self.refusal and self._post(_Request(message))

    def _post(self, request: _Request[S]) -> bool:
        try:
            self._send.send_nowait(request)
        except trio.WouldBlock:
            return False
        return True

    async def serve(self, handle: Callable[[Message[S, Any]], Awaitable[Any]]) -> None:
        """Handle requests one by one, until a handler breaks the state or has a bug."""
        self._down = None
        async for request in self._receive:
            if request.scope.cancel_called:
                continue
            self._current = request
            try:
                with request.scope:
                    request.result = await handle(request.message)
                request.answered.set()
            except Exception as error:
                failure = expected(error)
                if failure is None or isinstance(failure, Broken):
                    raise
                request.fail(failure)
            self._current = None

    def fail_all(self, error: OrvimaError) -> None:
        """Fail the request being handled and all that wait, those blocked on a full mailbox too."""
        if self._current:
            self._current.fail(error)
            self._current = None
        while True:
            try:
                self._receive.receive_nowait().fail(error)
            except trio.WouldBlock:
                return

    def refuse_until_served(self, error: OrvimaError) -> None:
        self._down = error
        self.fail_all(error)

    def close(self, error: OrvimaError) -> None:
        """Fail every request from now on. The first reason given stands."""
        self._closed = self._closed or error
        self.fail_all(self._closed)
