"""The verdicts that several rules give."""

from orvima.gate.action import Tier, Verdict

SAFE = Verdict(Tier.SAFE, "It only changes what is shown.")
LOW = Verdict(Tier.LOW, "Nothing in it or around it speaks of sending, paying, deleting or access.")
READ_ONLY = Verdict(Tier.LOW, "It belongs to a search, a sign-in or a choice of what is shown.")
DEFERRED = Verdict(Tier.LOW, "It changes a field, and nothing is submitted yet.")
# By the kind of a control's own label.
HARMLESS = {
    "browse": SAFE,
    "page": SAFE,
    "fetch": SAFE,
    "decline": Verdict(Tier.SAFE, "It declines or goes back."),
    "login": Verdict(Tier.LOW, "It signs in or out."),
    "cart": Verdict(Tier.LOW, "It changes a cart, a list or a draft, and commits to nothing."),
    "tidy": Verdict(Tier.LOW, "It removes something that is easily put back."),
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
UNKNOWN = Verdict(Tier.OUTWARD, "It commits to something that is not recognised as harmless.")
