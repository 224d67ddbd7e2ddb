"""The questions that wait for a human, and the answers that have not been used yet. Pure: the time is passed in."""

import re
import secrets
from collections.abc import Callable, Hashable
from typing import Literal

import attrs

from orvima.errors import OrvimaError, Reply
from orvima.gate.action import ProposedAction, Tier, Verdict

MAX_WAITING = 50
# A countdown beside a button does not make it another button.
_CLOCK = re.compile(
    r"""\s?(?<![\d.,:$€£¥₹])(?:
        \d+:\d\d(?::\d\d|(?!\d|\s*(?:[ap]\.?m|uhr|h)\b))  # But not the time of a train or a meeting.
      | \d+(?:[.,]\d+)?\s*(?:(?:s|se[ckg]s?|se[ckg][ou]nd(?:e[ns]?|os?|s)?|mins?|minut(?:e[ns]?|os?)
          |с|сек(?:унд\w?)?|мин(?:ут\w?)?)\b|秒|分钟|分(?=\d+秒)|सेकंड|मिनट)
      | (?<=\bin\s)\d{1,3}(?=\s*(?:$|[|…)"]|[.!](?!\d)))  # "Closing in 9."
    )""",
    re.IGNORECASE | re.VERBOSE,
)


def without_clocks(text: str) -> str:
    return _CLOCK.sub("", text)


@attrs.frozen
class Question:
    """A held action, with the call that proposed it."""

    session: str
    tool: str
    action: ProposedAction
    verdict: Verdict
    # The call's arguments, and the elements or the network request that it concerns.
    args: str = ""
    subject: Hashable = None
    tab: str | None = None
    # The human is asked to do something, such as a login, and "yes" means that it is done.
    asks_for_help: bool = False

    def _bound_to(self, read: Callable[[str], str]) -> Hashable:
        action = self.action
        shown = (action.site, read(action.what), read(action.nearby_text), tuple(action.sends.items()), action.digest)
        return (self.session, self.tool, self.args, shown, self.verdict.tier)

    @property
    def remember_key(self) -> Hashable:
        """Key of a remembered approval. It leaves out the elements, so that it still matches after a reload."""
        return self._bound_to(str)

    @property
    def key(self) -> Hashable:
        """Key of a single approval: the call, all that was shown, and the elements."""
        return (self._bound_to(without_clocks), self.subject)

    @property
    def rememberable(self) -> bool:
        return self.verdict.tier < Tier.DESTRUCTIVE and not self.verdict.degraded and not self.asks_for_help

    def facts(self) -> Reply:
        action, verdict = self.action, self.verdict
        return {
            "tool": self.tool,
            "tier": verdict.tier.word,
            "reason": verdict.reason,
            "site": action.site,
            "what": action.what,
            "setting": action.nearby_text,
            "sends": dict(action.sends),
            "errand": self.asks_for_help,
            "degraded": verdict.degraded,
            "rememberable": self.rememberable,
        }


@attrs.frozen
class Answer:
    approve: bool
    remember: bool = False


@attrs.frozen(eq=False)
class Approval:
    """A question in the ledger, with its answer once there is one."""

    question: Question
    expires: float
    id: str = attrs.Factory(lambda: secrets.token_hex(8))
    state: Literal["waiting", "approved", "denied"] = "waiting"
    # The call whose client or terminal is showing the question, if there is one.
    asker: Hashable = None
    # A screenshot, as `mime_type` and base64 `data`.
    picture: Reply | None = None


class Ledger:
    def __init__(self) -> None:
        # Oldest first. A change makes a new tuple, so a reader's copy never changes.
        self.approvals: tuple[Approval, ...] = ()
        # The session of each remember key.
        self._remembered: dict[Hashable, str] = {}

    def waiting(self) -> list[Approval]:
        return [each for each in self.approvals if each.state == "waiting"]

    def find(self, approval_id: str) -> Approval | None:
        return next((each for each in self.approvals if each.id == approval_id), None)

    def concerns(self, session: str) -> bool:
        return session in (*self._remembered.values(), *(each.question.session for each in self.approvals))

    def remembers(self, question: Question) -> bool:
        return question.rememberable and question.remember_key in self._remembered

    def present(self, question: Question, expires: float) -> Approval | None:
        """Find or add the approval for a question. An answer is handed out once. None means a remembered approval."""
        key = question.key
        approval = next((each for each in self.approvals if each.question.key == key), None)
        if approval and approval.state != "waiting":
            self.withdraw(approval.id)
        elif self.remembers(question):
            return None
        elif not approval:
            if sum(each.question.session == question.session for each in self.waiting()) >= MAX_WAITING:
                raise OrvimaError("held", f"{MAX_WAITING} actions already wait for approval. Ask your user.")
            self.approvals += (approval := Approval(question, expires),)
        return approval

    def answer(self, approval_id: str, answer: Answer) -> Approval:
        approval = self.find(approval_id)
        if not approval or approval.state != "waiting":
            raise OrvimaError("not_found", "That request has expired or has been answered.")
        if answer.approve and answer.remember and approval.question.rememberable:
            self._remembered[approval.question.remember_key] = approval.question.session
        return self._replace(attrs.evolve(approval, state="approved" if answer.approve else "denied"))

    def attach_picture(self, approval_id: str, picture: Reply | None) -> None:
        if approval := self.find(approval_id):
            self._replace(attrs.evolve(approval, picture=picture))

    def set_asking(self, approval_id: str, asker: Hashable, asking: bool) -> bool:
        """Note that `asker` has begun or ceased to show a question. False if another is showing it, or it is gone."""
        approval = self.find(approval_id)
        if not approval or approval.asker not in (None, asker):
            return False
        self._replace(attrs.evolve(approval, asker=asker if asking else None))
        return True

    def withdraw(self, approval_id: str) -> None:
        self.approvals = tuple(each for each in self.approvals if each.id != approval_id)

    def expire(self, now: float) -> None:
        self.approvals = tuple(each for each in self.approvals if each.expires > now)

    def forget(self, session: str) -> None:
        self.approvals = tuple(each for each in self.approvals if each.question.session != session)
        self._remembered = {key: owner for key, owner in self._remembered.items() if owner != session}

    def _replace(self, approval: Approval) -> Approval:
        self.approvals = tuple(approval if each.id == approval.id else each for each in self.approvals)
        return approval
