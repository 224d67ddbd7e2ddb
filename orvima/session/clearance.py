"""Takes a call's deeds to the gate and, if one is held, waits for the human."""

from collections.abc import Awaitable, Callable, Hashable, Sequence
from contextlib import suppress

import attrs
import trio

from orvima.errors import OrvimaError, Reply
from orvima.gate.actor import Gate
from orvima.gate.deed import Deed, Tier, Verdict
from orvima.gate.ledger import Question, Request
from orvima.session.caller import Caller
from orvima.settings import Settings

_CALL_AGAIN = "Nothing was done. Ask your user to approve it, then make the same call again."
DENIED = "Your user said no, and it was not done. Do not try it another way."
Picture = Callable[[], Awaitable[Reply | None]]


@attrs.define
class Clearance:
    """The gate's dealings with one call."""

    gate: Gate
    settings: Settings
    caller: Caller
    session: str
    tool: str
    # For the journal.
    record: Reply | None = None
    # A human, or their goal, let it through.
    approved: bool = False
    _deadline: float | None = None
    _awaited: Request | None = None

    async def passes(
        self, deeds: Sequence[Deed], args: str, subject: Hashable, tab: str | None, picture: Picture
    ) -> bool:
        """False after a wait, since the page may have changed meanwhile: look again, and ask again."""
        deed, verdict = await self.gate.judge(deeds)
        self._note(verdict, "allowed")
        question = Question(self.session, self.tool, deed, verdict, args, subject, tab)
        if self._awaited and self._awaited.question.key != question.key:
            self.gate.withdraw(self._awaited)  # It was approved as something else.
        if not verdict.tier.held:
            return True
        if self.caller.reads_only:
            raise self._refusal("denied", question, "This task may only read, so nothing was done.")
        if verdict.tier is Tier.OUTWARD and self.caller.lifts and self.caller.lifts(deed, verdict):
            return self._let_through(verdict, "lifted by the goal")
        request = await self.gate.present(question, self.settings.approval_ttl)
        if request is None or request.state == "approved":
            return self._let_through(verdict, "approved" if request else "remembered")
        if request.state == "denied":
            raise self._refusal("denied", question, DENIED)
        self._note(verdict, "held")
        request.picture = request.picture or await picture()
        self.gate.changed.notify()
        await self.await_answer(request)
        return False

    def _note(self, verdict: Verdict, decision: str) -> None:
        self.record = {"tier": verdict.tier.word, "reason": verdict.reason, "decision": decision}
        if verdict.degraded:
            self.record["degraded"] = True

    def _let_through(self, verdict: Verdict, decision: str) -> bool:
        self._note(verdict, decision)
        self.approved = True
        return True

    async def await_answer(self, request: Request, advice: str = _CALL_AGAIN) -> None:
        """Raises `held` if none comes in time."""
        self._awaited = request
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

    async def _ask(self, request: Request) -> None:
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
