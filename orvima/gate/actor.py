"""The gate actor. It judges proposed actions, and owns the ledger and the user's rules."""

import logging
from collections import Counter
from collections.abc import AsyncIterator, Callable, Hashable, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Literal, Protocol, TypeVar

import attrs
import trio

from orvima.actors import Actor, Message, Signal
from orvima.errors import OrvimaError, Reply
from orvima.gate.action import ProposedAction, Tier, Verdict
from orvima.gate.ledger import Answer, Approval, Ledger, Question, Readings, SiteInput
from orvima.gate.rules import Rule, Rules

log = logging.getLogger(__name__)
R = TypeVar("R")
_UNJUDGED = Verdict(Tier.DESTRUCTIVE, "The gate could not judge this action.", degraded=True)
# Large, because a notice such as a withdrawal is lost if the mailbox is full.
_CAPACITY = 10_000


class QuestionRecorder(Protocol):
    def record(self, news: Sequence[Approval]) -> None:
        """These have been asked, answered or ended. It must neither wait nor fail."""


@attrs.define
class _State:
    # How many verdicts of each tier, and answers of each kind, there have been.
    counts: Counter[str]
    rules_path: Path
    rules: Rules = attrs.Factory(Rules)
    ledger: Ledger = attrs.Factory(Ledger)
    judge_failed: bool = False

    async def change_rules(self, change: Callable[[Rules], Rules]) -> None:
        """It starts from the file, which the user may have edited."""
        rules = change(await trio.to_thread.run_sync(Rules.read, self.rules_path))
        with trio.CancelScope(shield=True):  # The file and the state must agree.
            await trio.to_thread.run_sync(rules.write, self.rules_path)
            self.rules = rules


@attrs.frozen
class _Judge:
    actions: Sequence[ProposedAction]

    async def handle(self, state: _State) -> tuple[ProposedAction, Verdict]:
        action, verdict = max(((each, _verdict(each)) for each in self.actions), key=lambda pair: pair[1].rank)
        state.judge_failed = verdict.degraded
        state.counts[verdict.tier.word] += 1
        return action, verdict


def _verdict(action: ProposedAction) -> Verdict:
    try:
        return action.judge()
    except Exception:
        log.exception("The judge failed")
        return _UNJUDGED


@attrs.frozen
class _Present:
    question: Question
    seconds: float
    recent: Readings

    async def handle(self, state: _State) -> Approval | None:
        return state.ledger.present(self.question, trio.current_time(), self.seconds, self.recent)


@attrs.frozen
class _Answer:
    approval_id: str
    answer: Answer

    async def handle(self, state: _State) -> None:
        answer = self.answer
        if (before := state.ledger.find(self.approval_id)) and before.question.rememberable:
            asked = before.question
            if before.state == "waiting" and answer.approve and answer.always:
                await state.change_rules(lambda rules: rules.adding(Rule.allowing(asked.action, asked.verdict)))
            elif before.state == "approved" and before.made_rule and not answer.approve:
                rule = Rule.allowing(asked.action, asked.verdict)
                await state.change_rules(lambda rules: rules.without(rule.id) if rule in rules.all else rules)
        after = state.ledger.answer(self.approval_id, answer, trio.current_time())
        state.counts[after.state] += 1
        if after.answer == "revoked":
            state.counts["approved"] -= 1


@attrs.frozen
class _Take:
    approval_id: str

    async def handle(self, state: _State) -> Approval | None:
        return state.ledger.remove(self.approval_id, "used")


@attrs.frozen
class _AttachPicture:
    approval_id: str
    picture: Reply | None

    async def handle(self, state: _State) -> None:
        state.ledger.attach_picture(self.approval_id, self.picture)


@attrs.frozen
class _SetAsking:
    approval_id: str
    asker: Hashable
    asking: bool

    async def handle(self, state: _State) -> bool:
        return state.ledger.set_asking(self.approval_id, self.asker, self.asking)


@attrs.frozen
class _Withdraw:
    approval_id: str

    async def handle(self, state: _State) -> None:
        state.ledger.remove(self.approval_id, "withdrawn")


@attrs.frozen
class _WithdrawAll:
    session: str
    tab: str | None

    async def handle(self, state: _State) -> None:
        state.ledger.withdraw_all(self.session, self.tab)


@attrs.frozen
class _NoteInput:
    sent: SiteInput

    async def handle(self, state: _State) -> None:
        state.ledger.note_input(self.sent)


@attrs.frozen
class _AddRule:
    rule: Rule

    async def handle(self, state: _State) -> None:
        await state.change_rules(lambda rules: rules.adding(self.rule))


@attrs.frozen
class _RemoveRule:
    rule_id: str

    async def handle(self, state: _State) -> None:
        await state.change_rules(lambda rules: rules.without(self.rule_id))


@attrs.frozen
class _ForgetSession:
    session: str

    async def handle(self, state: _State) -> None:
        state.ledger.forget(self.session)


class _Expire:
    async def handle(self, state: _State) -> None:
        """There is nothing left to do, since the gate expires approvals before it handles any message."""


class Gate(Actor[_State]):
    def __init__(self, home: Path, recorder: QuestionRecorder) -> None:
        super().__init__("gate", _CAPACITY)
        self._recorder = recorder
        # Notified when the approvals change, and when the gate starts or stops.
        self.changed = Signal()
        self._state = _State(Counter(), home / "rules.json")

    @asynccontextmanager
    async def open(self) -> AsyncIterator[_State]:
        self._state.rules = await trio.to_thread.run_sync(Rules.read, self._state.rules_path)
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._expire_in_time)
                self.changed.notify()
                yield self._state
        finally:  # No approval survives a crash.
            for approval in self._state.ledger.approvals:
                self._state.ledger.remove(approval.id, "withdrawn")
            self._record_news()
            self._state = _State(self._state.counts, self._state.rules_path, self._state.rules)
            self.changed.notify()

    async def handle(self, state: _State, message: Message[_State, R]) -> R:
        before = state.ledger.approvals
        try:
            state.ledger.expire(trio.current_time())
            return await message.handle(state)
        finally:
            self._record_news()
            if state.ledger.approvals != before:
                self.changed.notify()

    def _record_news(self) -> None:
        if news := self._state.ledger.take_news():
            self._recorder.record(news)

    async def _expire_in_time(self) -> None:
        while True:
            with trio.move_on_at(min((each.expires for each in self._state.ledger.approvals), default=float("inf"))):
                await self.changed.wait()
                continue
            await self.ask(_Expire())

    # Reading needs no message, since the records are immutable.

    @property
    def available(self) -> bool:
        return self.mailbox.refusal is None

    @property
    def state(self) -> Literal["on", "degraded"]:
        return "on" if self.available and not self._state.judge_failed else "degraded"

    @property
    def counts(self) -> dict[str, int]:
        return dict(self._state.counts)

    @property
    def rules(self) -> Rules:
        return self._state.rules

    def earlier(self, question: Question) -> Approval | None:
        return self._state.ledger.earlier(question)

    def waiting(self) -> list[Approval]:
        """The approvals queue, oldest first."""
        return self._state.ledger.waiting()

    def approved(self) -> list[Approval]:
        """The approvals that wait for the agent, and can still be revoked."""
        unused = (each for each in self._state.ledger.approvals if each.state == "approved")
        return [each for each in unused if not each.question.asks_for_help]

    def find(self, approval_id: str) -> Approval | None:
        """None once the approval has been used or withdrawn, or has expired."""
        return self._state.ledger.find(approval_id)

    def concerns(self, session: str) -> bool:
        """Whether this session has a question or an approval in the ledger."""
        return self._state.ledger.concerns(session)

    async def judge(self, actions: Sequence[ProposedAction]) -> tuple[ProposedAction, Verdict]:
        """The riskiest of a call's proposed actions, with its verdict."""
        return await self._ask_or_hold(_Judge(actions))

    async def present(self, question: Question, seconds: float, recent: Readings = ()) -> Approval | None:
        """See `Ledger.present`."""
        return await self._ask_or_hold(_Present(question, seconds, recent))

    async def answer(self, approval_id: str, answer: Answer) -> None:
        """Only an answer that came from a human may be passed here."""
        await self._ask_or_hold(_Answer(approval_id, answer))

    async def take(self, approval_id: str) -> Approval | None:
        """Use up an answer. None if it is no longer in the ledger."""
        return await self._ask_or_hold(_Take(approval_id))

    async def attach_picture(self, approval_id: str, picture: Reply | None) -> None:
        await self._ask_or_hold(_AttachPicture(approval_id, picture))

    async def start_asking(self, approval_id: str, asker: Hashable) -> bool:
        """False if another client or terminal is already showing the question."""
        return await self._ask_or_hold(_SetAsking(approval_id, asker, True))

    def stop_asking(self, approval_id: str, asker: Hashable) -> None:
        self.mailbox.tell(_SetAsking(approval_id, asker, False))

    def withdraw(self, approval_id: str) -> None:
        self.mailbox.tell(_Withdraw(approval_id))

    def withdraw_all(self, session: str, tab: str | None = None) -> None:
        self.mailbox.tell(_WithdrawAll(session, tab))

    def note_input(self, sent: SiteInput) -> None:
        if self.concerns(sent.session):
            self.mailbox.tell(_NoteInput(sent))

    async def add_rule(self, rule: Rule) -> None:
        """Only a rule that came from a human may be passed here."""
        await self.ask(_AddRule(rule))

    async def remove_rule(self, rule_id: str) -> None:
        await self.ask(_RemoveRule(rule_id))

    def forget(self, session: str) -> None:
        self.mailbox.tell(_ForgetSession(session))

    async def _ask_or_hold(self, message: Message[_State, R]) -> R:
        try:
            return await self.ask(message)
        except OrvimaError as error:
            if error.code not in ("crashed", "unavailable"):
                raise
            advice = f"The safety gate is not running, so nothing was done. Tell your user: {error}"
            raise OrvimaError("held", advice, degraded=True) from None
