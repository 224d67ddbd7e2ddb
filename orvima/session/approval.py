"""The approval flow of one call: it gets the gate's verdict and, if the call is held, waits for the human."""

from collections.abc import Collection, Hashable, Sequence
from contextlib import suppress
from functools import partial
from typing import Literal

import attrs
import trio

from orvima.errors import OrvimaError, Reply
from orvima.gate.action import ProposedAction, Tier, Verdict
from orvima.gate.actor import Gate
from orvima.gate.ledger import Approval, Question
from orvima.redact import StoredSecret, mask_known
from orvima.session.caller import Caller
from orvima.settings import Settings

_CALL_AGAIN = "Nothing was done. Ask your user to approve it, then make the same call again."
_DENIED = "Your user said no, and it was not done. Do not try it another way."
# As the journal stores it.
Decision = Literal["allowed", "held", "denied", "approved", "remembered", "lifted by the goal"]


@attrs.define(eq=False)
class ApprovalFlow:
    gate: Gate
    settings: Settings
    caller: Caller
    session: str
    tool: str
    passwords: Collection[str]
    # The latest verdict, and what came of it.
    verdict: Verdict | None = attrs.field(default=None, init=False)
    decision: Decision | None = attrs.field(default=None, init=False)
    # The question that was last put to the human.
    pending: Approval | None = attrs.field(default=None, init=False)
    _deadline: float | None = attrs.field(default=None, init=False)

    @property
    def granted(self) -> bool:
        """The human approved the call: just now, earlier in the session, or through their goal."""
        return self.decision in ("approved", "remembered", "lifted by the goal")

    @property
    def approved_tier(self) -> Tier | None:
        """The tier at which a human approved this very call, if one did."""
        return self.verdict.tier if self.verdict and self.decision == "approved" else None

    def record(self) -> Reply | None:
        """The verdict and the decision, for the journal."""
        if not (verdict := self.verdict):
            return None
        degraded = {"degraded": True} if verdict.degraded else {}
        return {"tier": verdict.tier.word, "reason": verdict.reason, "decision": self.decision, **degraded}

    async def check(
        self,
        actions: Sequence[ProposedAction],
        *,
        subject: Hashable,
        tab: str | None,
        args: str = "",
        covered: Tier = Tier.SAFE,
    ) -> Approval | None:
        """None if the call may go on. Otherwise `wait` for the approval returned, and then check again.

        `covered` is the tier of an earlier approval that this call only completes, as accepting its dialog does.
        """
        action, verdict = await self.gate.judge(actions)
        if verdict.tier.held:
            action = _without_secrets(action, self.passwords)
        question = Question(self.session, self.tool, action, verdict, args, subject, tab)
        if self.pending and self.pending.question.key != question.key:
            self.withdraw()  # The page has changed, so the answer was to another question.
        if covered.held and verdict.tier <= covered and not verdict.degraded and not action.sends:
            self._decide(attrs.evolve(verdict, tier=covered), "approved")
        elif not verdict.tier.held:
            self._decide(verdict, "allowed")
        elif self.caller.reads_only:
            raise self._refusal("denied", verdict, "This task may only read, so nothing was done.")
        elif verdict.tier is Tier.OUTWARD and self.caller.preapproves and self.caller.preapproves(action, verdict):
            self._decide(verdict, "lifted by the goal")
        elif not (approval := await self.gate.present(question, self.settings.approval_ttl)):
            self._decide(verdict, "remembered")
        elif approval.state == "approved":
            self._decide(verdict, "approved")
        elif approval.state == "denied":
            raise self._refusal("denied", verdict, _DENIED)
        else:
            self._decide(verdict, "held")
            self.pending = approval
            return approval
        return None

    async def ask_for_help(self, action: ProposedAction, tab: str | None) -> None:
        """Ask the human to do something, and return once they say that they have."""
        verdict, ttl = Verdict(Tier.SAFE, "This needs a person."), self.settings.approval_ttl
        action = _without_secrets(action, self.passwords)
        question = Question(self.session, self.tool, action, verdict, tab=tab, asks_for_help=True)
        while (approval := await self.gate.present(question, ttl)) and approval.state == "waiting":
            await self.wait(approval, "They have not said that it is done. Tell them, then call this again.")
        if not approval or approval.state == "denied":
            raise self._refusal("denied", verdict, "Your user declined.")

    def withdraw(self) -> None:
        if self.pending:
            self.gate.withdraw(self.pending.id)

    async def wait(self, approval: Approval, advice: str = _CALL_AGAIN) -> None:
        """Ask the caller's human, and return once there is an answer. Raises `held` if none comes in time."""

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


def _without_secrets(action: ProposedAction, passwords: Collection[str]) -> ProposedAction:
    """Mask stored secrets, since the question may pass through the client.

    A password that the agent typed itself stays, or the agent could hide any value by first typing it as a password.
    """
    mask = partial(mask_known, passwords=[each for each in passwords if isinstance(each, StoredSecret)])
    sends = {name: mask(value) for name, value in action.sends.items()}
    return attrs.evolve(action, what=mask(action.what), nearby_text=mask(action.nearby_text), sends=sends)
