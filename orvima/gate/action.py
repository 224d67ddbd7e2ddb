"""What the gate is asked about (a proposed action), and what it answers (a verdict)."""

import enum
from collections.abc import Callable, Mapping

import attrs


class Tier(enum.IntEnum):
    SAFE = enum.auto()
    LOW = enum.auto()
    OUTWARD = enum.auto()
    DESTRUCTIVE = enum.auto()

    @property
    def word(self) -> str:
        return self.name.lower()

    @property
    def held(self) -> bool:
        return self >= Tier.OUTWARD


@attrs.frozen
class Verdict:
    tier: Tier
    # One sentence, for the human and the model.
    reason: str
    # The judge failed, so the action is held unjudged.
    degraded: bool = False
    # The control is recognised as harmless, as Search and Next page are, so a write that the gate does not recognise
    # may follow it unasked. After any other control that is allowed, such a write is held.
    known_harmless: bool = False
    # Names the kind of action, such as running code, where the user's rule for it should not depend on the control.
    kind: str = ""

    @property
    def rank(self) -> tuple[Tier, bool]:
        """Orders verdicts from the least risky to the most."""
        return self.tier, not self.known_harmless


@attrs.frozen(kw_only=True)
class ProposedAction:
    """One thing that a call would do, as a human is shown it. An approval is bound to all that is shown."""

    # The page's origin, or the name of a service or device.
    site: str
    # Such as `click button "Place order"`.
    what: str
    # The words around it that say what it concerns: a total, a recipient, a row.
    nearby_text: str = ""
    # What would leave, by field name. Passwords and card numbers are masked.
    sends: Mapping[str, str] = attrs.Factory(dict)
    # The labels of the page's fields to which it first gives the values in `sends`.
    overwrites: frozenset[str] = frozenset()
    # A hash of what the fields above mask or shorten, so that an approval is bound to that too.
    digest: str = ""
    # It presses a dialog's button or a Yes, with no field or amount beside it, or the button of a deletion's own page.
    only_confirms: bool = False
    judge: Callable[[], Verdict] = attrs.field(eq=False)


def always(tier: Tier, reason: str) -> Callable[[], Verdict]:
    """The judge of an action whose tier is known beforehand, such as sending mail."""
    return lambda: Verdict(tier, reason, known_harmless=not tier.held)
