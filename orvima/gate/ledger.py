"""The questions that wait for a human, and the answers that have not been used yet. Pure: the time is passed in."""

import secrets
from collections.abc import Hashable, Sequence
from typing import Literal

import attrs

from orvima.errors import OrvimaError, Reply
from orvima.gate.action import ProposedAction, Tier, Verdict
from orvima.gate.changes import Change, changes_between
from orvima.gate.transaction import Row, Transaction, as_background, field_row, in_card_order
from orvima.redact import MASK
from orvima.urls import same_domain

MAX_WAITING = 50
# The rows of the readings that were taken just before a question. They show which text changes by itself.
Readings = Sequence[Sequence[Row]]
# Why a question is over. "used" means that the agent got the answer, and "input" that it sent the site other input.
Ending = Literal["used", "expired", "replaced", "input", "withdrawn"]
_UNSHOWN_CHANGE = Change("Other details", "", "A value that is masked, shortened or not shown here has changed.")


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
    # What the tab showed. None if the action's effect does not depend on a page, as with a mail or a held request.
    transaction: Transaction | None = None
    # What the tab showed when a request was held. The request cannot change, so the approval is not bound to these.
    page_rows: tuple[Row, ...] = ()
    # Set if this question replaces an earlier one, with what has changed since that.
    changes: tuple[Change, ...] | None = None
    # The user's rule asks before every write here, so no answer holds for later ones.
    strict: bool = False
    # The journal's id of the run that the call belongs to.
    run: int | None = None

    @property
    def key(self) -> Hashable:
        """The same for a repeat of the same call on the same elements."""
        return self.session, self.tool, self.args, self.subject, self.tab, self.action.site

    @property
    def rows(self) -> list[Row]:
        """What the human is shown, apart from the action itself."""
        sent = set(self.action.sends.values())
        others = (each for each in self.page_rows if not (each.entered and each.value in sent))
        rows = [*self._own_rows, *map(as_background, others)]
        return sorted(rows, key=lambda row: row.kind not in ("total", "recipient"))

    @property
    def _own_rows(self) -> list[Row]:
        action, on_page = self.action, self.transaction.rows if self.transaction else ()
        stale = {field_row(label, "").label for label in action.overwrites}
        on_page = tuple(each for each in on_page if not (each.entered and each.label in stale))
        listed = {each.value for each in on_page if each.entered}
        codes = self.transaction.code_labels if self.transaction else ()
        sent = [field_row(name, value, name in codes) for name, value in action.sends.items() if value not in listed]
        context = [Row("text", "Context", action.nearby_text)] if action.nearby_text and not on_page else []
        return in_card_order([*on_page, *sent, *context])

    @property
    def bound_rows(self) -> list[Row]:
        return [
            Row("text", "Action", self.action.what),
            *self._own_rows,
            *(self.transaction.rest if self.transaction else ()),
        ]

    @property
    def _digest(self) -> Hashable:
        return self.action.digest, self.transaction and self.transaction.digest, self.verdict.tier

    def changes_since(self, earlier: "Question", recent: Readings = ()) -> tuple[Change, ...]:
        """Empty if an answer to `earlier` is also an answer to this question."""
        changes = changes_between(earlier.bound_rows, self.bound_rows, recent)
        return tuple(changes or ([] if self._digest == earlier._digest else [_UNSHOWN_CHANGE]))

    def same_values_as(self, earlier: "Question") -> bool:
        """Whether the fields and the tier are as they were, so that only the page's own text can differ."""
        return self._digest == earlier._digest and self.action.sends == earlier.action.sends

    @property
    def remember_key(self) -> Hashable:
        """Key of a remembered approval. It leaves out the elements and the page's prose, so it survives a reload."""
        action, rows = self.action, tuple(each for each in self._own_rows if each.kind != "text")
        return self.session, self.tool, self.args, action.site, action.what, action.nearby_text, action.digest, rows

    @property
    def rememberable(self) -> bool:
        return self.verdict.tier < Tier.DESTRUCTIVE and not (self.verdict.degraded or self.asks_for_help or self.strict)

    def facts(self, *, mask_codes: bool = False) -> Reply:
        def shown(text: str, code: bool) -> str:
            return MASK if text and code and mask_codes else text

        action, verdict = self.action, self.verdict
        rows = [{"kind": each.kind, "label": each.label, "value": shown(each.value, each.code)} for each in self.rows]
        changes = [
            {"label": each.label, "before": shown(each.before, each.code), "after": shown(each.after, each.code)}
            for each in self.changes or ()
        ]
        return {
            "tool": self.tool,
            "tier": verdict.tier.word,
            "reason": verdict.reason,
            "site": action.site,
            "what": action.what,
            "setting": action.nearby_text,
            "sends": dict(action.sends),
            "rows": rows,
            "changes": None if self.changes is None else changes,
            "errand": self.asks_for_help,
            "degraded": verdict.degraded,
            "rememberable": self.rememberable,
        }


@attrs.frozen
class Answer:
    approve: bool
    remember: bool = False
    # Also stop asking about this kind of action on this site, until the user removes the rule.
    always: bool = False


@attrs.frozen(eq=False)
class Approval:
    """A question in the ledger, with its answer once there is one."""

    question: Question
    # How many seconds the question waits for its answer, and then the answer for the agent.
    lifetime: float
    expires: float
    id: str = attrs.Factory(lambda: secrets.token_hex(8))
    answer: Literal["approved", "denied", "revoked"] | None = None
    # The approval also holds for later calls, because it is remembered or has made a rule.
    remembered: bool = False
    made_rule: bool = False
    # One that other input has ended covers nothing, and is kept so that the next question can say what has changed.
    ending: Ending | None = None
    # The call whose client or terminal is showing the question, if there is one.
    asker: Hashable = None
    # A screenshot, as `mime_type` and base64 `data`, with the control's place in it as `mark`.
    picture: Reply | None = None

    @property
    def state(self) -> Literal["waiting", "approved", "denied", "ended"]:
        if self.ending:
            return "ended"
        return "waiting" if not self.answer else "approved" if self.answer == "approved" else "denied"


@attrs.frozen
class SiteInput:
    """A call has sent input to a site, or has navigated there."""

    session: str
    tab: str | None
    urls: Sequence[str]
    # The human approved this very call.
    approved: bool


class Ledger:
    def __init__(self) -> None:
        # Oldest first. A change makes a new tuple, so a reader's copy never changes.
        self.approvals: tuple[Approval, ...] = ()
        # The session of each remember key.
        self._remembered: dict[Hashable, str] = {}
        self._news: list[Approval] = []

    def take_news(self) -> list[Approval]:
        """Each approval as it was when it was asked, got its picture, was answered or ended, since the last call."""
        news, self._news = self._news, []
        return news

    def waiting(self) -> list[Approval]:
        return [each for each in self.approvals if each.state == "waiting"]

    def find(self, approval_id: str) -> Approval | None:
        return next((each for each in self.approvals if each.id == approval_id), None)

    def concerns(self, session: str) -> bool:
        return session in (*self._remembered.values(), *(each.question.session for each in self.approvals))

    def remembers(self, question: Question) -> bool:
        return question.rememberable and question.remember_key in self._remembered

    def earlier(self, question: Question) -> Approval | None:
        """The approval that `question` repeats or replaces. After a reload, only the action's words can tell."""

        def wording(each: Question) -> Hashable:
            return each.session, each.tab, each.tool, each.action.what

        same = (each for each in self.approvals if each.question.key == question.key)
        ended = (each for each in self.approvals if each.state == "ended")
        return next(same, None) or next((each for each in ended if wording(each.question) == wording(question)), None)

    def present(self, question: Question, now: float, lifetime: float, recent: Readings = ()) -> Approval | None:
        """Find or add the approval for a question. An answer is handed out once. None means a remembered approval."""
        if earlier := self.earlier(question):
            changes = question.changes_since(earlier.question, recent)
            stands = not changes and earlier.state != "ended"
            if stands and earlier.state == "waiting":
                return earlier
            self.remove(earlier.id, "used" if stands else "replaced")
            if stands:
                return earlier
            question = attrs.evolve(question, changes=changes)
        if self.remembers(question):
            return None
        if sum(each.question.session == question.session for each in self.waiting()) >= MAX_WAITING:
            raise OrvimaError("held", f"{MAX_WAITING} actions already wait for approval. Ask your user.")
        self.approvals += (approval := Approval(question, lifetime, now + lifetime),)
        self._news.append(approval)
        return approval

    def note_input(self, sent: SiteInput) -> None:
        """Input can change what a site would do in ways that its page does not show, so it ends approvals there.

        Input that the human approved leaves the other questions open, since the human knows of it.
        """
        for approval in self.approvals:
            asked = approval.question
            there = (sent.tab and asked.tab == sent.tab) or any(
                same_domain(asked.action.site, url) for url in sent.urls
            )
            ends = approval.state == "approved" or (approval.state == "waiting" and not sent.approved)
            if asked.session == sent.session and asked.transaction is not None and there and ends:
                self._news.append(self._replace(attrs.evolve(approval, ending="input", picture=None)))

    def answer(self, approval_id: str, answer: Answer, now: float) -> Approval:
        """Answer a question. To deny what has been approved, and not yet used, revokes the approval."""
        approval = self.find(approval_id)
        if approval and approval.state == "approved" and not answer.approve:
            self._remembered.pop(approval.question.remember_key, None)
            approval = attrs.evolve(approval, answer="revoked")
        elif approval and approval.state == "waiting":
            lasts = answer.approve and approval.question.rememberable
            approval = attrs.evolve(
                approval,
                answer="approved" if answer.approve else "denied",
                remembered=lasts and answer.remember,
                made_rule=lasts and answer.always,
            )
            if approval.remembered:
                self._remembered[approval.question.remember_key] = approval.question.session
        else:
            raise OrvimaError("not_found", "That request has been answered, used or withdrawn, or has expired.")
        self._news.append(approval := self._replace(attrs.evolve(approval, expires=now + approval.lifetime)))
        return approval

    def attach_picture(self, approval_id: str, picture: Reply | None) -> None:
        if (approval := self.find(approval_id)) and approval.state == "waiting":  # Else nobody would see it.
            self._news.append(self._replace(attrs.evolve(approval, picture=picture)))

    def set_asking(self, approval_id: str, asker: Hashable, asking: bool) -> bool:
        """Note that `asker` has begun or ceased to show a question. False if another is showing it, or it is gone."""
        approval = self.find(approval_id)
        if not approval or approval.asker not in (None, asker):
            return False
        self._replace(attrs.evolve(approval, asker=asker if asking else None))
        return True

    def remove(self, approval_id: str, ending: Ending) -> Approval | None:
        """Returns the approval as it stood, if it was still there."""
        if approval := self.find(approval_id):
            self.approvals = tuple(each for each in self.approvals if each is not approval)
            if not approval.ending:
                self._news.append(attrs.evolve(approval, ending=ending))
        return approval

    def expire(self, now: float) -> None:
        for approval in self.approvals:
            if approval.expires <= now:
                self.remove(approval.id, "expired")

    def withdraw_all(self, session: str, tab: str | None = None) -> None:
        """Withdraw a session's approvals, or those for one of its tabs. A request for help outlives its tab."""
        for approval in self.approvals:
            asked = approval.question
            if asked.session == session and (tab is None or (asked.tab == tab and not asked.asks_for_help)):
                if approval.remembered:
                    self._remembered.pop(asked.remember_key, None)
                self.remove(approval.id, "withdrawn")

    def forget(self, session: str) -> None:
        self.withdraw_all(session)
        self._remembered = {key: owner for key, owner in self._remembered.items() if owner != session}

    def _replace(self, approval: Approval) -> Approval:
        self.approvals = tuple(approval if each.id == approval.id else each for each in self.approvals)
        return approval
