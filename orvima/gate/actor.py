"""The gate actor. It judges deeds and keeps the ledger; whoever waits for an answer does so in their own task."""

import logging
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from typing import Generic, Literal, TypeVar

import attrs
import trio

from orvima.actors import Actor, Signal
from orvima.errors import OrvimaError
from orvima.gate.action import ProposedAction, Tier, Verdict
from orvima.gate.ledger import Answer, Approval, Ledger, Question

log = logging.getLogger(__name__)
R = TypeVar("R")
_UNJUDGED = Verdict(Tier.DESTRUCTIVE, "The gate could not judge this action.", degraded=True)


@attrs.frozen
class _Judge:
    actions: Sequence[ProposedAction]

    async def handle(self, ledger: Ledger) -> tuple[ProposedAction, Verdict]:
        return max(((action, _verdict(action)) for action in self.actions), key=lambda pair: pair[1].tier)


def _verdict(action: ProposedAction) -> Verdict:
    try:
        return action.judge()
    except Exception:
        log.exception("The judge failed")
        return _UNJUDGED


@attrs.frozen
class _Enter(Generic[R]):
    """A change to the ledger, made at the present time."""

    change: Callable[[Ledger], R]
    changed: Signal

    async def handle(self, ledger: Ledger) -> R:
        ledger.expire(trio.current_time())
        self.changed.notify()
        return self.change(ledger)


class Gate(Actor[Ledger]):
    def __init__(self) -> None:
        super().__init__("gate")
        # Notified whenever a request comes, is answered or lapses.
        self.changed = Signal()
        self.counts: Counter[str] = Counter()
        self._ledger: Ledger | None = None
        self._nursery: trio.Nursery | None = None
        self._judge_failed = False

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Ledger]:
        ledger = self._ledger = Ledger()
        try:
            async with trio.open_nursery() as self._nursery:
                self._nursery.start_soon(self._expire, ledger)
                yield ledger
        finally:  # No approval outlives the life in which it was asked for.
            self._ledger = self._nursery = None
            ledger.expire(float("inf"))
            self.changed.notify()

    async def _expire(self, ledger: Ledger) -> None:
        while True:
            with trio.move_on_at(ledger.expire(trio.current_time())):
                await self.changed.wait()
                continue
            ledger.expire(trio.current_time())
            self.changed.notify()

    @property
    def available(self) -> bool:
        return not self.mailbox.closed

    @property
    def state(self) -> Literal["on", "degraded"]:
        return "on" if self.available and not self._judge_failed else "degraded"

    def waiting(self) -> list[Approval]:
        """The approvals queue, oldest first."""
        return self._ledger.waiting() if self._ledger else []

    def concerns(self, session: str) -> bool:
        """Whether a request or an approval of this session's stands."""
        return self._ledger is not None and self._ledger.concerns(session)

    async def judge(self, actions: Sequence[ProposedAction]) -> tuple[ProposedAction, Verdict]:
        """The riskiest of a call's deeds."""
        try:
            action, verdict = await self.ask(_Judge(actions))
        except OrvimaError:
            raise gate_down() from None
        self._judge_failed = verdict.degraded
        self.counts[verdict.tier.word] += 1
        return action, verdict

    async def present(self, question: Question, seconds: float) -> Approval | None:
        """The request that stands for `question`, or None if its approval is remembered."""
        expires = trio.current_time() + seconds
        return await self._enter(
            lambda ledger: None if ledger.remembers(question) else ledger.present(question, expires)
        )

    async def answer(self, request_id: str, answer: Answer) -> None:
        """Only what has come from a human may be passed here."""
        request = await self._enter(lambda ledger: ledger.answer(request_id, answer))
        self.counts[request.state] += 1

    def attend(self, task: Callable[[], Awaitable[None]]) -> bool:
        """Run `task` for as long as the gate lives. False if it is down."""
        if self._nursery:
            self._nursery.start_soon(task)
        return self._nursery is not None

    def withdraw(self, request: Approval) -> None:
        self.mailbox.tell(_Enter(lambda ledger: ledger.withdraw(request), self.changed))

    def forget(self, session: str) -> None:
        self.mailbox.tell(_Enter(lambda ledger: ledger.forget(session), self.changed))

    async def _enter(self, change: Callable[[Ledger], R]) -> R:
        try:
            return await self.ask(_Enter(change, self.changed))
        except OrvimaError as error:
            raise (gate_down() if error.code in ("crashed", "unavailable") else error) from None


def gate_down() -> OrvimaError:
    return OrvimaError("held", "The safety gate is not running, so nothing was done. Tell your user.", degraded=True)
