"""A hold: the held requests that share one question, what the question shows, and which later requests it covers."""

import attrs
import trio

from orvima.gate.action import ProposedAction, Tier, always
from orvima.gate.held import State
from orvima.gate.requests import Kind, proposed_action
from orvima.known_secrets import Place, Reader
from orvima.page.interception import PausedRequest
from orvima.session.approval import ApprovalFlow
from orvima.session.request_judge import HoldReason, JudgedRequest

_MOST_SHOWN = 5


@attrs.define(eq=False)
class Hold:
    members: list[JudgedRequest]
    approval: ApprovalFlow
    # The journal's ids of the call that the requests are put down to, and of all the calls that may be behind them.
    step: int | None
    steps: frozenset[int | None]
    # Tells the human which call that was.
    cause: str
    state: State = State.GATHERING
    # Cancelled when the hold reaches a final state, to stop its task.
    scope: trio.CancelScope = attrs.Factory(trio.CancelScope)

    @property
    def requests(self) -> list[PausedRequest]:
        return [each.paused for each in self.members]

    @property
    def tab(self) -> str:
        return self.members[0].paused.interception.tab_id

    @property
    def _riskiest(self) -> JudgedRequest:
        return max(self.members, key=lambda each: each.judgement.rank)

    @property
    def line(self) -> str:
        return self._riskiest.line

    @property
    def news(self) -> str:
        return f"{self.line} {self.state.value}"

    def covers(self, request: JudgedRequest, reason: HoldReason) -> bool:
        """Whether the answer to this hold's question is also the answer for `request`."""
        if not reason.steps <= self.steps or request.paused.interception.tab_id != self.tab:
            return False
        if self.approval.decision == "allowed by a rule":  # The rule may not allow this one.
            return False
        if self.state is State.GATHERING:
            return len(self.members) < _MOST_SHOWN or self._has_like(request)
        return self._has_like(request)

    def _has_like(self, request: JudgedRequest) -> bool:
        """A risky request is covered only by one that differs from it in ids and values alone."""
        if request.judgement.kind is not Kind.RISKY:
            return True
        return any(each.operation == request.operation for each in self.members)

    def action(self) -> ProposedAction:
        """The riskiest request, with the fields of the others under their numbers."""
        first = self._riskiest
        others = [each for each in self.members if each is not first]
        action = proposed_action(first.request, first.judgement)
        if not first.judgement.tier.held:
            reason = f"{first.judgement.verdict.reason} You asked to approve every write on this site."
            action = attrs.evolve(action, judge=always(Tier.OUTWARD, reason))
        sends, mask = dict(action.sends), self.approval.secrets.mask
        for number, other in enumerate(others[: _MOST_SHOWN - 1], 2):
            sends[f"Request {number}"] = other.line
            fields = proposed_action(other.request, other.judgement).sends
            sends |= {f"{name} ({number})": value for name, value in fields.items()}
        return attrs.evolve(
            action,
            what=action.what + (f", and {len(others)} more with it" if others else ""),
            nearby_text=f"{self.cause} Your answer also covers similar requests from that step.",
            sends={
                name: mask(value, Reader.MODEL, action.site, at_least=Place.SOURCE) for name, value in sends.items()
            },
        )
