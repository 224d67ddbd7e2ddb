"""What the setting says would happen. It decides for controls whose own words do not."""

import re
from urllib.parse import unquote

import attrs

from orvima.gate.deed import Tier, Verdict
from orvima.gate.judge.lexicon import spaced
from orvima.gate.judge.scene import Scene
from orvima.gate.judge.text import Text, read_label, read_text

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
_HOST = re.compile(r"^\w+://[^/]*")


@attrs.frozen
class Setting:
    near: Text
    # The page's title and path.
    place: Text
    # The labels of the fields that were changed.
    changed: Text
    kinds: frozenset[str]

    @classmethod
    def of(cls, scene: Scene) -> "Setting":
        path = spaced(unquote(_HOST.sub("", scene.url[:400]).partition("?")[0]))
        changed = [each for each in scene.fields if each.changed]
        said = [f"{each.label} {each.value[:60] if each.kind == 'choice' else ''}" for each in changed[:12]]
        return cls(
            read_text(scene.around),
            read_text(f"{scene.title[:100]}\n{path}"),
            read_text("\n".join(said)),
            frozenset(each.kind for each in scene.fields),
        )

    @property
    def is_calm(self) -> bool:
        """Searching, signing in, or changing what is shown."""
        if self.near.has("amount") and self.near.has("pay", "send", "deal") and not self.near.has("calm", "unless"):
            return False
        typed = self.kinds - {"hidden", "toggle", "choice"}
        signing_in = self.near.has("signing_in") or self.place.has("signing_in") or self.changed.has("signing_in")
        return (
            self.near.has("calm", "unless")
            or self.changed.has("calm", "trivial")
            or typed == {"search"}
            or signing_in
            or ("password" in typed and len(typed) > 1 and not self.changed.has("key", "amount", "deal"))
        )


def plain_stake(text: Text) -> Verdict | None:
    """A consequence that is spelled out."""
    if text.has("loss"):
        return LOSS
    if text.has("amount") and text.has("charge", "funds", "instant", "final"):
        return CHARGE
    if text.has("charge") and text.has("funds", "future", "instant"):
        return CHARGE
    if text.has("grant"):
        return GRANT
    if text.has("final"):
        return LOSS
    return AUDIENCE if text.has("audience") else None


def hinted_stake(text: Text) -> Verdict | None:
    """Words that go with a consequence."""
    for cues, verdict in (
        (("amount", "charge", "pay"), CHARGE),
        (("delete",), LOSS),
        (("access", "key"), GRANT),
        (("send", "address"), AUDIENCE),
        (("future", "instant"), UNKNOWN),
    ):
        if text.has(*cues):
            return verdict
    return None


def form_stake(scene: Scene, setting: Setting) -> Verdict | None:
    """What the fields say, in any language."""
    filled = [each for each in scene.fields if each.value]
    passwords = [each.kind for each in filled if each.kind.endswith("password")]
    if len(passwords) > 1 or "new-password" in passwords:
        return Verdict(Tier.DESTRUCTIVE, "It sets a password.")
    if any(each.kind.startswith("card") for each in filled):
        return Verdict(Tier.DESTRUCTIVE, "It submits card details.")
    for field in filled[:20]:
        # A list of bulk actions, or a hidden field, can hold the real verb.
        if field.kind == "choice" or (field.kind == "hidden" and re.search("action|method|^op$|^do$", field.label)):
            chosen = read_label(spaced(field.value[:80]))
            if chosen.kind in ("delete", "access") and chosen.imperative:
                return BY_VERB[chosen.kind]
    if setting.changed.has("grant", "privilege"):
        return BY_VERB["access"]
    if setting.changed.has("payee"):
        return BY_VERB["pay"]
    return BY_VERB["send"] if setting.changed.has("audience") or has_draft(scene, addressed=True) else None


def has_draft(scene: Scene, *, addressed: bool = False) -> bool:
    """Whether something is written beside it; if `addressed`, in a box that is for messages."""
    written = (each for each in scene.fields if each.value and each.kind in ("lines", "text"))
    return any(not addressed or (each.changed and read_text(each.label).has("message")) for each in written)
