"""Takes a call's deeds to the gate and, if one is held, waits for the human."""

from collections.abc import Awaitable, Callable, Collection, Hashable, Sequence
from contextlib import suppress
from functools import partial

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
Picture = Callable[[], Awaitable[Reply | None]]


@attrs.define
class Clearance:
    """The gate's dealings with one call."""

    gate: Gate
    settings: Settings
    caller: Caller
    session: str
    tool: str
    passwords: Collection[str]
    # For the journal.
    record: Reply | None = None
    verdict: Verdict | None = None
    # A human, or their goal, let it through.
    approved: bool = False
    # A human looked at this very call, so its requests need no second look.
    vouched_for: bool = False
    awaited: Approval | None = None
    _deadline: float | None = None
    _floor: trio.Lock | None = None

    async def take_floor(self, floor: trio.Lock) -> None:
        """Keep other calls from acting on the tab between this one's verdict and its input."""
        await floor.acquire()
        self._floor = floor

    def leave_floor(self) -> None:
        if self._floor:
            self._floor.release()
            self._floor = None

    def afresh(self, caller: Caller | None = None) -> "Clearance":
        """For another question about the same call."""
        return Clearance(self.gate, self.settings, caller or self.caller, self.session, self.tool, self.passwords)

    async def passes(
        self,
        actions: Sequence[ProposedAction],
        *,
        subject: Hashable,
        tab: str | None,
        args: str = "",
        picture: Picture | None = None,
        covered: Tier = Tier.SAFE,
    ) -> bool:
        """False after a wait, since the page may have changed meanwhile: look again, and ask again.

        `covered` is the tier of an approval that this call only completes.
        """
        action, verdict = await self.gate.judge(actions)
        self._note(verdict, "allowed")
        if verdict.tier.held:
            action = _without(action, self.passwords)
        question = Question(self.session, self.tool, action, verdict, args, subject, tab)
        if self.awaited and self.awaited.question.key != question.key:
            self.withdraw()  # It was approved as something else.
        if covered.held and verdict.tier <= covered and not verdict.degraded and not action.sends:
            return self._let_through(attrs.evolve(verdict, tier=covered), "approved")
        if not verdict.tier.held:
            return True
        if self.caller.reads_only:
            raise self._refusal("denied", question, "This task may only read, so nothing was done.")
        if verdict.tier is Tier.OUTWARD and self.caller.preapproves and self.caller.preapproves(action, verdict):
            return self._let_through(verdict, "lifted by the goal")
        request = await self.gate.present(question, self.settings.approval_ttl)
        if request is None or request.state == "approved":
            return self._let_through(verdict, "approved" if request or self.awaited else "remembered")
        if request.state == "denied":
            raise self._refusal("denied", question, _DENIED)
        self._note(verdict, "held")
        self.awaited = request
        if picture and not request.picture:
            request.picture = await picture()
        self.gate.changed.notify()
        await self.await_answer(request)
        return False

    async def ask_for_help(self, action: ProposedAction, tab: str | None) -> None:
        """Ask the human to do something, and return once they say that they have."""
        verdict = Verdict(Tier.SAFE, "This needs a person.")
        question = Question(
            self.session, self.tool, _without(action, self.passwords), verdict, tab=tab, asks_for_help=True
        )
        while (request := await self.gate.present(question, self.settings.approval_ttl)) and request.state == "waiting":
            await self.await_answer(request, "They have not said that it is done. Tell them, then call this again.")
        if not request or request.state == "denied":
            raise self._refusal("denied", question, "Your user declined.")

    def withdraw(self) -> None:
        if self.awaited:
            self.gate.withdraw(self.awaited)

    def _note(self, verdict: Verdict, decision: str) -> None:
        self.verdict = verdict
        self.record = {"tier": verdict.tier.word, "reason": verdict.reason, "decision": decision}
        if verdict.degraded:
            self.record["degraded"] = True

    def _let_through(self, verdict: Verdict, decision: str) -> bool:
        self._note(verdict, decision)
        self.approved, self.vouched_for = True, decision == "approved"
        return True

    async def await_answer(self, request: Approval, advice: str = _CALL_AGAIN) -> None:
        """Raises `held` if none comes in time."""
        self.leave_floor()
        self.awaited = request
        if self.caller.suspends:
            with trio.move_on_at(request.expires):
                await self._ask(request)
        self._deadline = self._deadline or trio.current_time() + self.settings.approval_wait
        with trio.move_on_at(request.expires if self.caller.patient else self._deadline):
            async with trio.open_nursery() as nursery:
                if not self.caller.suspends:
                    nursery.start_soon(self._ask, request)
                await self.gate.changed.until(lambda: request.state != "waiting")
                nursery.cancel_scope.cancel()
        if request.state in ("waiting", "expired"):
            raise self._refusal("held", request.question, advice)

    async def _ask(self, request: Approval) -> None:
        if not self.caller.ask or request.asked:
            return
        request.asked = True
        try:
            if answer := await self.caller.ask(request.question):
                with suppress(OrvimaError):  # It was answered elsewhere first.
                    await self.gate.answer(request.id, answer)
        finally:
            request.asked = False
            self.gate.changed.notify()

    def _refusal(self, code: str, question: Question, advice: str) -> OrvimaError:
        verdict = question.verdict
        self._note(verdict, code)
        return OrvimaError(
            "denied" if code == "denied" else "held",
            f"{verdict.reason} {advice}",
            tier=verdict.tier.word,
            degraded=verdict.degraded or None,
        )


def _without(action: ProposedAction, passwords: Collection[str]) -> ProposedAction:
    """The question may pass through the client, which is never told a secret.

    What the agent itself typed as a password is left, or it could hide any value by typing that first.
    """
    mask = partial(mask_known, passwords=[each for each in passwords if isinstance(each, StoredSecret)])
    sends = {name: mask(value) for name, value in action.sends.items()}
    return attrs.evolve(action, what=mask(action.what), nearby_text=mask(action.nearby_text), sends=sends)
