"""Blocking work, in a child process that stays warm between calls and can be killed.

Heavy libraries are imported only there, so the hub stays small and its event loop free.
"""

import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any, ClassVar, Generic, TypeVar, cast

import attrs
import trio

from orvima import system
from orvima.actors import Actor, Signal
from orvima.errors import OrvimaError
from orvima.settings import DESKTOP, Settings
from orvima.tools.child import LENGTH, framed
from orvima.tools.extras import Extra

R = TypeVar("R")


class Worker(Actor["_WorkerState"]):
    """A toolset subclasses this, and gets the session's instance from `call.dispatcher.helper`."""

    extra: ClassVar[Extra]
    idle_seconds: ClassVar[float] = 300
    # In bytes, or 0 for no limit.
    memory_limit: ClassVar[int] = 0

    def __init__(self, settings: Settings) -> None:
        super().__init__(f"{self.extra.name} worker")
        self.settings = settings

    async def run(self, job: Callable[[], R], seconds: float, advice: str = "") -> R:
        """Run `job` after those before it. Its process is killed if it takes over `seconds`, or is cancelled.

        The job is pickled: make it a `partial` of a function that imports its libraries itself, or of one in a
        `Remote` module, and have it return plain data. An OrvimaError that it raises is raised here.
        """
        return await self.ask(_Job(job, seconds, advice))

    @asynccontextmanager
    async def open(self) -> AsyncIterator["_WorkerState"]:
        state = _WorkerState(self)
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._watch_idleness, state)
                yield state
                nursery.cancel_scope.cancel()
        finally:
            await state.clear()

    async def _watch_idleness(self, state: "_WorkerState") -> None:
        while True:
            await state.used.until_idle(self.idle_seconds, lambda: state.busy or not state.process)
            self.mailbox.tell(_StopProcess())


@attrs.define
class _WorkerState:
    worker: Worker
    process: trio.Process | None = None
    busy: bool = False
    used: Signal = attrs.Factory(Signal)
    _stack: AsyncExitStack = attrs.Factory(AsyncExitStack)

    async def ready(self) -> trio.Process:
        if self.process is None or self.process.poll() is not None:
            await self.clear()
            self.process = await self._stack.enter_async_context(_started(self.worker))
        return self.process

    async def clear(self) -> None:
        self.process = None
        with trio.CancelScope(shield=True):
            await self._stack.aclose()


@attrs.frozen
class _Job(Generic[R]):
    job: Callable[[], R]
    seconds: float
    advice: str

    async def handle(self, state: _WorkerState) -> R:
        state.busy, outcome = True, None
        try:
            with trio.move_on_after(self.seconds):
                outcome = await _exchange(await state.ready(), self.job)
        except (trio.BrokenResourceError, EOFError):
            raise OrvimaError(
                "crashed",
                f"The {state.worker.name} ended unexpectedly; hub.log may say why. The next call restarts it.",
            ) from None
        finally:
            state.busy = False
            state.used.notify()
            if outcome is None:
                await state.clear()
        match outcome:
            case ("done", result):
                return cast(R, result)
            case ("failed", code, message, facts):
                raise OrvimaError(code, message, **facts)
            case ("unimportable", cause):
                await state.clear()  # A new process will see what gets installed.
                raise OrvimaError("unavailable", f"A library did not load ({cause}). Run: {state.worker.extra.command}")
        raise OrvimaError("timeout", f"That took over {self.seconds:g} s and was stopped. {self.advice}".strip())


class _StopProcess:
    async def handle(self, state: _WorkerState) -> None:
        await state.clear()


@asynccontextmanager
async def _started(worker: Worker) -> AsyncIterator[trio.Process]:
    env = {k: v for k, v in os.environ.items() if not k.startswith("ORVIMA_") and (k == "PATH" or k not in DESKTOP)}
    # A killed process cannot tidy up, so its temporary files go in a folder that we remove.
    with tempfile.TemporaryDirectory(prefix="orvima-", ignore_cleanup_errors=True) as scratch:
        family, process = system.ProcessGroup(), None
        try:
            process = await trio.lowlevel.open_process(
                [sys.executable, "-P", "-m", "orvima.tools.child", str(worker.memory_limit)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env={**env, **worker.settings.launch.desktop, "TMPDIR": scratch, "PYTHONUTF8": "1"},
                **family.options,
            )
            family.adopt(process.pid)
            yield process
        finally:
            family.end()
            if process:
                assert process.stdio
                process.kill()
                await process.wait()
                await process.stdio.aclose()


async def _exchange(process: trio.Process, job: object) -> tuple[Any, ...]:
    assert process.stdio
    await process.stdio.send_all(framed(job))
    data = bytearray()
    while len(data) < LENGTH.size or len(data) < LENGTH.size + LENGTH.unpack_from(data)[0]:
        if not (chunk := await process.stdio.receive_some()):
            raise EOFError
        data += chunk
    return cast(tuple[Any, ...], pickle.loads(data[LENGTH.size :]))
