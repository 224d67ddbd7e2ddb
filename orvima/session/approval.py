"""The approval flow of one call: it gets the gate's verdict and, if the call is held, waits for the human."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from functools import partial
from typing import Literal

import attrs
import trio

from orvima.errors import OrvimaError, Reply
from orvima.gate.action import ProposedAction, Tier, Verdict
from orvima.gate.actor import Gate
from orvima.gate.ledger import Approval, Question, Readings
from orvima.gate.transaction import Transaction
from orvima.known_secrets import KnownSecrets, Place, Reader
from orvima.session.caller import Caller
from orvima.settings import Settings

_CALL_AGAIN = "Nothing was done. Ask your user to approve it, then make the same call again, with no other input first."
_DENIED = "Your user said no, and it was not done. Do not try it another way."
# As the journal stores it.
Decision = Literal["allowed", "held", "denied", "approved", "remembered", "allowed by a rule", "lifted by the goal"]


@attrs.define(eq=False)
class ApprovalFlow:
    gate: Gate
    settings: Settings
    caller: Caller
    session: str
    tool: str
    secrets: KnownSecrets
    # The user's rule asks before every write of the page, though its request may go to another host.
    strict: bool = False
    # The latest verdict, and what came of it.
    verdict: Verdict | None = attrs.field(default=None, init=False)
    decision: Decision | None = attrs.field(default=None, init=False)
    # The words beside the control, which say what a request that follows is about.
    nearby_text: str = attrs.field(default="", init=False)
    # The question that was last put to the human.
    pending: Approval | None = attrs.field(default=None, init=False)
    _deadline: float | None = attrs.field(default=None, init=False)

    @property
    def granted(self) -> bool:
        """The human approved the call: just now, earlier in the session, by a rule, or through their goal."""
        return self.decision in ("approved", "remembered", "allowed by a rule", "lifted by the goal")

    @property
    def approved_tier(self) -> Tier | None:
        """The tier at which a human approved this very call, if one did."""
        return self.verdict.tier if self.verdict and self.decision == "approved" else None

    @property
    def pending_state(self) -> str | None:
        """The present state of the last question. None if there is none, or it has left the ledger."""
        return now.state if self.pending and (now := self.gate.find(self.pending.id)) else None

    def record(self) -> Reply | None:
        """The verdict and the decision, for the journal."""
        if not (verdict := self.verdict):
            return None
        degraded = {"degraded": True} if verdict.degraded else {}
        return {"tier": verdict.tier.word, "reason": verdict.reason, "decision": self.decision, **degraded}

    @property
    def reads_only(self) -> bool:
        return self.settings.read_only or self.caller.reads_only

    async def check(self, actions: Sequence[ProposedAction], *, subject: Hashable, tab: str | None) -> Approval | None:
        """`judge` and then `present`, for actions that do not depend on what a page shows."""
        question = await self.judge(actions, subject=subject, tab=tab)
        return await self.present(question) if question else None

    async def judge(
        self,
        actions: Sequence[ProposedAction],
        *,
        subject: Hashable,
        tab: str | None,
        args: str = "",
        covered: Tier = Tier.SAFE,
    ) -> Question | None:
        """The question for the human, or None if the call may go on without one.

        `covered` is the tier of an earlier approval that this call only completes, as accepting its dialog does.
        """
        action, verdict = await self.gate.judge(actions)
        self.nearby_text = action.nearby_text
        strict = self.strict or self.gate.rules.asks_before_writes(action.site)
        action = self._without_secrets(action) if verdict.tier.held else action
        question = Question(
            self.session, self.tool, action, verdict, args, subject, tab, strict=strict, run=self.caller.run
        )
        if covered.held and verdict.tier <= covered and not verdict.degraded:
            self._decide(attrs.evolve(verdict, tier=covered), "approved")
        elif not verdict.tier.held:
            self._decide(verdict, "allowed")
        elif self.reads_only:
            raise self._refusal("denied", verdict, "This session may only read, so nothing was done.")
        elif not strict and self.gate.rules.allows(action, verdict):
            self._decide(verdict, "allowed by a rule")
            if (earlier := self.gate.earlier(question)) and earlier.made_rule:
                await self.gate.take(earlier.id)
        elif verdict.tier is Tier.OUTWARD and self.caller.preapproves and self.caller.preapproves(action, verdict):
            self._decide(verdict, "lifted by the goal")
        else:
            return question
        self.withdraw()
        return None

    def showing(self, question: Question, transaction: Transaction) -> Question:
        return attrs.evolve(question, transaction=transaction.masked(partial(self._mask, question.action)))

    async def present(self, question: Question, recent: Readings = ()) -> Approval | None:
        """None if the call may go on. Otherwise `wait` for the approval that is returned, and then judge again."""
        if self.pending and self.pending.question.key != question.key:
            self.withdraw()  # The call now comes to another element.
        approval = await self.gate.present(question, self.settings.approval_ttl, recent)
        if not approval or approval.state == "approved":
            self._decide(question.verdict, "approved" if approval else "remembered")
            return None
        if approval.state == "denied":
            raise self._refusal("denied", question.verdict, _DENIED)
        self._decide(question.verdict, "held")
        self.pending = approval
        return approval

    async def ask_for_help(self, action: ProposedAction, tab: str | None) -> None:
        """Ask the human to do something, and return once they say that they have."""
        verdict, ttl = Verdict(Tier.SAFE, "This needs a person."), self.settings.approval_ttl
        action = self._without_secrets(action)
        question = Question(
            self.session, self.tool, action, verdict, action.what, tab=tab, asks_for_help=True, run=self.caller.run
        )
        while (approval := await self.gate.present(question, ttl)) and approval.state == "waiting":
            await self.wait(approval, "They have not said that it is done. Tell them, then call this again.")
        if not approval or approval.state == "denied":
            raise self._refusal("denied", verdict, "Your user declined.")

    async def take_answer(self) -> None:
        """Use up the answer to the last question, without asking it again. Raises unless it is an approval."""
        if not (pending := self.pending):
            return
        taken, verdict = await self.gate.take(pending.id), pending.question.verdict
        self.pending = None
        if taken and taken.state == "denied":
            raise self._refusal("denied", verdict, _DENIED)
        if not taken or taken.state != "approved":
            raise self._refusal("held", verdict, _CALL_AGAIN)
        self._decide(verdict, "approved")

    def withdraw(self) -> None:
        if self.pending:
            self.gate.withdraw(self.pending.id)

    async def wait(self, approval: Approval, advice: str = _CALL_AGAIN) -> None:
        """Ask the caller's human, and return once the question is answered or ended. Raises `held` otherwise."""

        def state() -> str | None:
            return now.state if (now := self.gate.find(approval.id)) else None

        if self.caller.suspends:
            with trio.move_on_at(approval.expires):
                await self._ask(approval)
        self._deadline = self._deadline or trio.current_time() + self.settings.approval_wait
        with trio.move_on_at(approval.expires if self.caller.patient else self._deadline):
            async with trio.open_nursery() as nursery:
                if not self.caller.suspends:
                    nursery.start_soon(self._ask, approval)
                await self.gate.changed.until(lambda: state() != "waiting")
                nursery.cancel_scope.cancel()
        if state() in ("waiting", None):
            raise self._refusal("held", approval.question.verdict, advice)

    async def _ask(self, approval: Approval) -> None:
        if not self.caller.ask:
            return
        try:
            with suppress(OrvimaError):  # The question was answered elsewhere first, or the gate has stopped.
                if not await self.gate.start_asking(approval.id, self):
                    return
                if answer := await self.caller.ask(approval.question):
                    await self.gate.answer(approval.id, answer)
        finally:
            self.gate.stop_asking(approval.id, self)

    def _decide(self, verdict: Verdict, decision: Decision) -> None:
        self.verdict, self.decision = verdict, decision

    def _refusal(self, code: Literal["held", "denied"], verdict: Verdict, advice: str) -> OrvimaError:
        self._decide(verdict, code)
        return OrvimaError(
            code, f"{verdict.reason} {advice}", tier=verdict.tier.word, degraded=verdict.degraded or None
        )

    def _mask(self, action: ProposedAction, text: str) -> str:
        return self.secrets.mask(text, Reader.CARD, action.site, at_least=Place.SOURCE)

    def _without_secrets(self, action: ProposedAction) -> ProposedAction:
        mask = partial(self._mask, action)
        sends = {name: mask(value) for name, value in action.sends.items()}
        return attrs.evolve(action, what=mask(action.what), nearby_text=mask(action.nearby_text), sends=sends)
