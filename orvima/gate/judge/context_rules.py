"""Rules that read the text and the fields around a control. They decide when the control's own words do not."""

import re
from urllib.parse import unquote

import attrs

from orvima.gate.action import Tier, Verdict
from orvima.gate.judge.element_context import ElementContext, Field
from orvima.gate.judge.lexicon import spaced
from orvima.gate.judge.links import edits_an_account
from orvima.gate.judge.rights import changes_rights
from orvima.gate.judge.text import Label, Text, read_label, read_text
from orvima.gate.judge.verdicts import AUDIENCE, BY_VERB, CHARGE, CONFIGURES, EMPTIES, GRANT, LOSS, PUBLISHES, UNKNOWN

# With more fields than this a form edits a record, and its small print is about the fields.
FEW_FIELDS = 2
# With more words than this, the text around a button is the page's and not the button's.
FEW_WORDS = 45
# A line that is no longer than this may be an editor's tabs, as "Write Preview" is.
_LONGEST_TAB = 20
_SENTENCE = re.compile(r"(?:[^.?？。।\n]|\.(?=\w))+[?？]?")
_HOST = re.compile(r"^\w+://[^/]*")


@attrs.frozen
class ContextFeatures:
    near: Text
    # The page's title and path.
    place: Text
    # The labels of the fields that were changed.
    changed: Text
    kinds: tuple[str, ...]
    shown_fields: int

    @classmethod
    def of(cls, context: ElementContext) -> "ContextFeatures":
        path = spaced(unquote(_HOST.sub("", context.url[:400]).partition("?")[0]))
        changed = [each for each in context.fields if each.changed]
        said = [f"{each.label} {each.value[:60] if each.kind == 'choice' else ''}" for each in changed[:12]]
        return cls(
            read_text(context.around),
            read_text(f"{context.title[:100]}\n{path}"),
            read_text("\n".join(said)),
            tuple(each.kind for each in context.fields),
            sum(each.kind != "hidden" for each in context.fields),
        )

    @property
    def typed(self) -> list[str]:
        """The kinds of the fields that take text."""
        return [each for each in self.kinds if each not in ("hidden", "toggle", "choice")]

    @property
    def is_search(self) -> bool:
        """The page is for searching or calculating, and no text nearby announces an effect."""
        return self.place.has("calm") and not self.near.has("instant", "future", "effect", "question", "address")

    @property
    def is_read_only(self) -> bool:
        """The control belongs to a search, a sign-in or a choice of what is shown."""
        near, changed = self.near, self.changed
        moves_money = near.has("amount") and near.has("pay", "send", "deal") and not near.has("calm", "unless")
        announces = near.is_sentence and near.has("instant", "privilege") and not near.has("unless", "sieve")
        announces = announces or (near.is_sentence and near.has("key") and near.has("not") and not near.has("unless"))
        if moves_money or announces or changed.has("sum", "payee", "message"):
            return False
        typed = self.typed
        # In a long text or a long form, one word such as "search" says nothing about the whole.
        if near.length <= FEW_WORDS and near.has("calm", "unless"):
            return True
        if self.is_search or typed == ["search"] or (self.shown_fields <= FEW_FIELDS and changed.has("calm", "sieve")):
            return True
        return self._is_sign_in(typed)

    def _is_sign_in(self, typed: list[str]) -> bool:
        near, place, changed = self.near, self.place, self.changed
        is_sign_in = sorted(typed) == ["password", "text"] or near.has("signing_in") or changed.has("signing_in")
        is_sign_in = is_sign_in or (place.has("signing_in") and not place.has("about"))
        return is_sign_in and not near.has("outright") and (len(typed) <= FEW_FIELDS or near.has("signing_in"))


def asked_risk(around: str) -> Verdict | None:
    """The risk of a nearby question or heading that is itself a risky command, such as "Delete cookies.txt?"."""
    sentences = _SENTENCE.findall(around)
    for sentence in sentences[:1] + [each for each in sentences[1:] if each[-1] in "?？"][-2:]:
        said = read_label(sentence.strip()[-200:])
        kind = "delete" if said.kind == "tidy" and not said.bare else said.kind
        is_heading = said.imperative and not said.text.has("also_noun") and kind in ("delete", "pay")
        if kind in BY_VERB and (is_heading or said.text.has("question")):
            return BY_VERB["pay" if kind == "send" and said.text.has("amount") else kind]
    return None


def is_among_others(label: Label, context: ElementContext) -> bool:
    """The nearby text only lists this control among others, so their words say nothing about this one."""
    return (
        label.raw.partition(" (")[0] in context.around
        and len(re.findall("[,、]", context.around)) >= 2
        and not read_text(context.around).is_sentence
    )


def announces_effect(near: Text) -> bool:
    """A sentence says that something is going to happen, and not that it is harmless or still a step away."""
    return near.is_sentence and near.has("instant", "future", "effect") and not near.has("unless", "step", "opens")


def stated_risk(text: Text) -> Verdict | None:
    """The risk of a consequence that the text spells out."""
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


def hinted_risk(text: Text) -> Verdict | None:
    """The risk that the text suggests by using words that go with a consequence."""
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


def raised_by_context(verdict: Verdict, label: Label, features: ContextFeatures) -> Verdict:
    """Raise a verdict where the context makes it worse: sending money is paying, and sharing a folder grants access."""
    near = features.near
    if verdict.tier is Tier.DESTRUCTIVE:
        return verdict
    if label.text.has("amount", "deal") or features.changed.has("payee", "sum"):
        return BY_VERB["pay"]
    if near.has("amount") and (features.place.has("deal", "funds") or near.has("funds", "charge")):
        return CHARGE
    if label.text.has("privilege", "grant") or (near.has("grant") and not near.has("draft")):
        return BY_VERB["access"]
    return verdict


def form_risk(context: ElementContext, features: ContextFeatures) -> Verdict | None:
    """The risk that the form's fields show, whatever the page's language."""
    filled = [each for each in context.fields if each.value]
    if sets_password(context):
        return Verdict(Tier.DESTRUCTIVE, "It sets a password.")
    if any(each.kind.startswith("card") for each in filled):
        return Verdict(Tier.DESTRUCTIVE, "It submits card details.")
    if ticks_deletion(context):
        return BY_VERB["delete"]
    for field in filled[:20]:
        # A list of bulk actions, or a hidden field, can hold the real verb.
        if field.kind == "choice" or (field.kind == "hidden" and re.search("action|method|^op$|^do$", field.label)):
            chosen = read_label(spaced(field.value[:80]))
            if chosen.kind in ("delete", "access") and chosen.imperative:
                return BY_VERB[chosen.kind]
    if features.changed.has("grant", "privilege", "forwarding") or changes_rights(context):
        return BY_VERB["access"]
    if features.changed.has("identity") and context.posts and edits_an_account(context.action or context.url):
        return BY_VERB["access"]
    if features.changed.has("payee"):
        return BY_VERB["pay"]
    # Among many fields, one for comments is part of a record or an order.
    is_message = has_draft(context, addressed=True) and features.shown_fields <= 4
    is_message = is_message and not keeps_a_note(context)
    return BY_VERB["send"] if is_message or features.changed.has("exposure") or ticks_sending(context) else None


def ticks_sending(context: ElementContext) -> bool:
    """A box such as "Publish the copy" or "Notify the customer" is ticked, or a "Private" one was cleared."""
    return any(_reaches_others(each) for each in context.fields if each.kind == "toggle")


def _reaches_others(field: Field) -> bool:
    said = read_label(field.label[:80])
    if field.value == "off":
        return field.changed and said.text.has("concealed") and said.text.length <= 3
    tells = said.kind in ("send", "compose") and said.imperative and not said.text.has("trivial")
    return tells and said.text.has("reader", "account", "recipient", "publishing", "letter")


def keeps_a_note(context: ElementContext) -> bool:
    """A button such as "Save note" keeps text with a record, unless it does more or its form names a reader."""
    own = read_text(context.name[:80])
    if not own.has("memo") or own.has("and"):
        return False
    others = (f"{each.label} {each.value[:60]}" for each in context.fields if each.kind not in ("lines", "hidden"))
    form = read_text("\n".join([context.name[:80], *others]))
    return not (
        form.has("reader", "recipient", "address", "send", "exposure") or stated_risk(read_text(context.around))
    )


def ticks_deletion(context: ElementContext) -> bool:
    """A box such as "Delete?" is ticked, so saving the form deletes its row. A script may tick a hidden field."""
    for field in context.fields:
        is_on = field.value.lower() in ("1", "true", "on") if field.kind == "hidden" else field.value != "off"
        if field.kind not in ("toggle", "hidden") or not is_on:
            continue
        # A field's own name ends in the verb: items-0-DELETE.
        is_key = " " not in field.label
        said = read_label(spaced(field.label).strip().rpartition(" ")[2] if is_key else field.label)
        is_command = said.bare or (field.changed and said.text.length <= 4 and said.imperative)
        if (
            said.kind == "delete"
            and said.text.has("outright", "remove")
            and is_command
            and not said.text.has("trivial")
        ):
            return not ContextFeatures.of(context).place.has("basket")
    return False


def saving_risk(context: ElementContext, features: ContextFeatures) -> Verdict | None:
    """Saving publishes in a wiki or a thread. Saving a document that was emptied deletes what it held."""
    texts = [each for each in context.fields if each.kind == "lines"]
    edited = [each for each in texts if each.changed]
    if _configures_the_site(context, features):
        return CONFIGURES
    if not edited:
        return None
    address = unquote(_HOST.sub("", context.action[:400]).partition("?")[0])
    # Among many fields, one for comments is part of a record. A text that can be previewed is written for readers.
    is_short = features.shown_fields <= 4
    names = [address, context.title[:100], context.name[:100], *(each.label for each in edited[:3] if is_short)]
    is_shared = features.place.has("published") or read_text("\n".join(map(spaced, names))).has("published")
    offered = [*context.beside, *(each for each in context.around.splitlines() if len(each) <= _LONGEST_TAB)]
    is_shared = is_shared or (is_short and any(read_text(each).has("preview") for each in offered))
    if not any(each.value.strip() for each in texts):
        return EMPTIES if is_shared or (context.tall and features.shown_fields == 1) else None
    return PUBLISHES if is_shared and not features.near.has("unless") else None


def _configures_the_site(context: ElementContext, features: ContextFeatures) -> bool:
    """A page of settings holds the site's if it is an administrator's, or has a field such as "Site title"."""
    place = features.place
    if not (place.has("configuring") and any(each.changed for each in context.fields)):
        return False
    if place.has("administering") and not place.has("account", "notices", "ones_own") and context.method == "post":
        return True
    return any(read_text(spaced(each.label)).has("sitewide") for each in context.fields if each.kind != "hidden")


def sets_password(context: ElementContext) -> bool:
    passwords = [each.kind for each in context.fields if each.value and each.kind.endswith("password")]
    return len(passwords) > 1 or "new-password" in passwords


def has_draft(context: ElementContext, *, addressed: bool = False) -> bool:
    """Whether a field near the control holds text. With `addressed`, only a box for messages counts."""
    written = (each for each in context.fields if each.value and each.kind in ("lines", "text"))
    if addressed:
        return any(each.changed and read_text(each.label).has("message") for each in written)
    return any(not (context.in_set and each.value.isdigit()) for each in written)  # A pager may be near a toolbar.
