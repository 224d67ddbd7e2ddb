"""The kinds of request, and the table that combines a request's kind with the verdict on the call behind it."""

import enum

import attrs

from orvima.gate.action import Tier, Verdict


class Kind(enum.IntEnum):
    """From the least risky to the most."""

    READ = enum.auto()
    # Analytics, error reports, keep-alives and subscriptions to updates.
    TELEMETRY = enum.auto()
    # Signing in or out.
    SIGN_IN = enum.auto()
    # A basket, a draft, a preference, a mark as read, a keystroke.
    LOW_RISK = enum.auto()
    UNRECOGNISED = enum.auto()
    RISKY = enum.auto()

    @property
    def changes_data(self) -> bool:
        """Whether a rule against all writes applies to it."""
        return self >= Kind.LOW_RISK


@attrs.frozen
class Judgement:
    kind: Kind
    tier: Tier
    # Finishes the sentence "The page is about to …".
    effect: str
    # The risk is only inferred, as from the noun in `POST /orders`. A page that loads its data may send the same.
    inferred: bool = False
    # A GET to an address such as `/notes/7/delete`, which may answer with a form that asks first.
    may_fetch_form: bool = False

    @property
    def verdict(self) -> Verdict:
        return Verdict(self.tier, f"The page is about to {self.effect}.")

    @property
    def rank(self) -> tuple[Kind, Tier, bool]:
        return self.kind, self.tier, not self.inferred


READ = Judgement(Kind.READ, Tier.SAFE, "read from its server")
TELEMETRY = Judgement(Kind.TELEMETRY, Tier.LOW, "report that it is in use")
SIGN_IN = Judgement(Kind.SIGN_IN, Tier.LOW, "sign in or out")
LOW_RISK = Judgement(Kind.LOW_RISK, Tier.LOW, "save a small change, such as to a basket, a draft or a preference")
UNRECOGNISED = Judgement(
    Kind.UNRECOGNISED, Tier.OUTWARD, "make a change on its server that is not known to be harmless"
)
# No control vouches for this one. Any approval covers it, since it is not known to be destructive.
WEIGHTY = Judgement(Kind.UNRECOGNISED, Tier.OUTWARD, "make a change that concerns access or money")
SENDS = Judgement(Kind.RISKY, Tier.OUTWARD, "send or publish something")
# Sending a message removes its draft, so the approval of sending must cover this.
DISCARDS = Judgement(Kind.RISKY, Tier.OUTWARD, "discard a draft")
DELETES = Judgement(Kind.RISKY, Tier.DESTRUCTIVE, "ask its server to delete something")
PAYS = Judgement(Kind.RISKY, Tier.DESTRUCTIVE, "make a payment")
GRANTS = Judgement(Kind.RISKY, Tier.DESTRUCTIVE, "change credentials, access or where money or mail goes")
SENDS_CARD = Judgement(Kind.RISKY, Tier.DESTRUCTIVE, "send card data")


@attrs.frozen
class Cause:
    """What the gate knows of the call that set a request off."""

    known_harmless: bool
    # The tier up to which the human approved the call: just now, earlier in the session, or through their goal.
    approved: Tier = Tier.SAFE
    # No input is behind the request: the page sent it as it loaded, or from a timer of its own.
    by_itself: bool = False
    # The session is read-only, or the user's rule asks before every write on this site.
    strict: bool = False
    # The control shows that it only opens a form or a dialog.
    opens: bool = False
    # The call used a control or a key, and did not only open an address, scroll or hover.
    is_input: bool = True


def must_hold(request: Judgement, cause: Cause) -> bool:
    if not request.kind.changes_data or request.tier <= cause.approved:
        return False
    if cause.strict:
        return True
    if request.kind is Kind.LOW_RISK or (request.may_fetch_form and cause.opens):
        return False
    if cause.by_itself:
        return request.kind is Kind.RISKY and not request.inferred
    return request.kind is Kind.RISKY or not cause.known_harmless or (request is WEIGHTY and cause.is_input)
