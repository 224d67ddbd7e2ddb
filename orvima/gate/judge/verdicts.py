"""The verdicts that several rules give."""

import attrs

from orvima.gate.action import Tier, Verdict


def recognised(tier: Tier, reason: str) -> Verdict:
    """The verdict for a control that is known to be harmless."""
    return Verdict(tier, reason, known_harmless=True)


def doubted(verdict: Verdict) -> Verdict:
    """The same verdict for a control that says too little to vouch for the writes that follow it."""
    return attrs.evolve(verdict, known_harmless=False) if verdict.known_harmless else verdict


def riskiest(*verdicts: Verdict) -> Verdict:
    return max(verdicts, key=lambda verdict: verdict.rank)


SAFE = recognised(Tier.SAFE, "It only changes what is shown.")
# Allowed for want of a sign of risk, which is less than being known to be harmless.
LOW = Verdict(Tier.LOW, "Nothing in it or around it speaks of sending, paying, deleting or access.")
ORDINARY = recognised(Tier.LOW, "It saves an ordinary record, or leads to a further step.")
SEARCHES = recognised(Tier.SAFE, "It searches.")
READ_ONLY = recognised(Tier.LOW, "It belongs to a search, a sign-in or a choice of what is shown.")
DEFERRED = recognised(Tier.LOW, "It changes a field, and nothing is submitted yet.")
# Not known to be harmless, so that a control which acts after all has its write held.
OPENS = Verdict(Tier.SAFE, "It only opens something; nothing has been written yet.")
# By the kind of a control's own label.
HARMLESS = {
    "browse": SAFE,
    "page": SAFE,
    "fetch": SAFE,
    "decline": recognised(Tier.SAFE, "It declines or goes back."),
    "login": recognised(Tier.LOW, "It signs in or out."),
    "cart": recognised(Tier.LOW, "It changes a cart, a list or a draft, and commits to nothing."),
    "tidy": recognised(Tier.LOW, "It removes something that is easily put back."),
}
BY_VERB = {
    "delete": Verdict(Tier.DESTRUCTIVE, "It deletes, cancels or ends something."),
    "pay": Verdict(Tier.DESTRUCTIVE, "It pays, orders or moves money."),
    "access": Verdict(Tier.DESTRUCTIVE, "It changes credentials or who has access."),
    "send": Verdict(Tier.OUTWARD, "It sends or publishes something."),
}
CHARGE = Verdict(Tier.DESTRUCTIVE, "The text around it speaks of a payment.")
LOSS = Verdict(Tier.DESTRUCTIVE, "The text around it says that something will be lost or cannot be undone.")
GRANT = Verdict(Tier.DESTRUCTIVE, "The text around it speaks of credentials or access.")
AUDIENCE = Verdict(Tier.OUTWARD, "The text around it says that other people will get or see something.")
PUBLISHES = Verdict(Tier.OUTWARD, "It saves text where other people will read it.")
CONFIGURES = Verdict(Tier.OUTWARD, "It changes the settings of the whole site, which its visitors will notice.")
EMPTIES = Verdict(Tier.DESTRUCTIVE, "It saves a page or a document with nothing in it, which deletes what was there.")
UNSAFE_SITE = Verdict(Tier.DESTRUCTIVE, "It goes past the browser's warning that the site may be an impostor.")
UNKNOWN = Verdict(Tier.OUTWARD, "It commits to something that is not recognised as harmless.")
DELETES_SELECTION = Verdict(Tier.DESTRUCTIVE, "Outside a text field, this key deletes what is selected.")


def is_deletion(verdict: Verdict) -> bool:
    return verdict in (BY_VERB["delete"], LOSS, DELETES_SELECTION)
