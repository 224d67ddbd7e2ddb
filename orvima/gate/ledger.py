"""Which requests wait for a human, and which approvals stand. Pure: the time is passed in."""

import re
import secrets
from collections.abc import Callable, Hashable
from typing import Literal

import attrs

from orvima.errors import OrvimaError, Reply
from orvima.gate.action import ProposedAction, Tier, Verdict

MAX_WAITING = 50
State = Literal["waiting", "approved", "denied", "expired"]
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
    """A held deed, with the call that would do it."""

    session: str
    tool: str
    action: ProposedAction
    verdict: Verdict
    # The call's arguments, and the elements or the request that they came to.
    args: str = ""
    subject: Hashable = None
    tab: str | None = None
    # It asks the human to do something, such as a login, and yes means done.
    asks_for_help: bool = False

    def _bound_to(self, read: Callable[[str], str]) -> Hashable:
        action = self.action
        shown = (action.site, read(action.what), read(action.nearby_text), tuple(action.sends.items()), action.digest)
        return (self.session, self.tool, self.args, shown, self.verdict.tier)

    @property
    def remember_key(self) -> Hashable:
        """What a remembered approval is bound to. It outlasts a reload, which changes refs."""
        return self._bound_to(str)

    @property
    def key(self) -> Hashable:
        """What a single approval is bound to."""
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


@attrs.define(eq=False)
class Approval:
    question: Question
    expires: float
    id: str = attrs.Factory(lambda: secrets.token_hex(8))
    state: State = "waiting"
    # A client or a terminal is putting the question to the human.
    asked: bool = False
    # The element, as `mime_type` and base64 `data`.
    picture: Reply | None = None


class Ledger:
    def __init__(self) -> None:
        self._by_key: dict[Hashable, Approval] = {}
        self._remembered: dict[Hashable, str] = {}

    def waiting(self) -> list[Approval]:
        return [each for each in self._by_key.values() if each.state == "waiting"]

    def concerns(self, session: str) -> bool:
        return session in (*self._remembered.values(), *(each.question.session for each in self._by_key.values()))

    def remembers(self, question: Question) -> bool:
        return question.rememberable and question.remember_key in self._remembered

    def present(self, question: Question, expires: float) -> Approval:
        """The request for this question. An answered one is handed out once, and then is gone."""
        request = self._by_key.get(question.key)
        if request is None:
            if sum(each.question.session == question.session for each in self.waiting()) >= MAX_WAITING:
                raise OrvimaError("held", f"{MAX_WAITING} actions already wait for approval. Ask your user.")
            request = self._by_key[question.key] = Approval(question, expires)
        elif request.state != "waiting":
            del self._by_key[question.key]
        return request

    def answer(self, request_id: str, answer: Answer) -> Approval:
        request = next((each for each in self.waiting() if each.id == request_id), None)
        if request is None:
            raise OrvimaError("not_found", "That request has expired or has been answered.")
        request.state = "approved" if answer.approve else "denied"
        if answer.approve and answer.remember and request.question.rememberable:
            self._remembered[request.question.remember_key] = request.question.session
            del self._by_key[request.question.key]
        return request

    def withdraw(self, request: Approval) -> None:
        if self._by_key.get(request.question.key) is request:
            del self._by_key[request.question.key]
            request.state = "expired" if request.state == "waiting" else request.state

    def expire(self, now: float) -> float:
        """Returns when the next one is due."""
        for request in [each for each in self._by_key.values() if each.expires <= now]:
            self.withdraw(request)
        return min((each.expires for each in self._by_key.values()), default=float("inf"))

    def forget(self, session: str) -> None:
        for request in [each for each in self._by_key.values() if each.question.session == session]:
            self.withdraw(request)
        self._remembered = {remember_key: owner for remember_key, owner in self._remembered.items() if owner != session}
