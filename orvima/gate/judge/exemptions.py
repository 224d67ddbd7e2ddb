"""Cases in which risky-looking words are harmless. They matter because a gate that asks too often gets turned off."""

from orvima.gate.action import Tier, Verdict
from orvima.gate.judge.context_rules import ContextFeatures, has_draft, is_among_others, keeps_a_note, stated_risk
from orvima.gate.judge.element_context import ElementContext
from orvima.gate.judge.lexicon import spaced
from orvima.gate.judge.text import Label, read_label, read_text
from orvima.gate.judge.verdicts import BY_VERB, HARMLESS, LOW, ORDINARY, READ_ONLY, recognised

# Words that tie a consequence to this very click.
_TIES_TO_THIS_CLICK = ("instant", "final", "loss", "grant", "funds")


def exemption(label: Label, context: ElementContext, features: ContextFeatures) -> Verdict | None:
    """A harmless verdict for a button with vague words, if its context earns one."""
    near = features.near
    is_listed = label.kind != "assent" and not context.posts and is_among_others(label, context)
    if is_listed and not near.has("amount", "loss", "final"):
        return LOW
    about_cookies = any(each.has("cookies") for each in (near, label.text)) or (
        features.place.has("cookies") and label.kind == "save"
    )
    if about_cookies and not near.has("loss", "amount", "final"):
        return recognised(Tier.LOW, "It answers a cookie notice.")
    is_over = near.has("past") and not near.has("question", "future", "final", "instant")
    if is_over and label.text.has("acknowledge") and label.bare and not (context.posts and near.has("effect")):
        return recognised(Tier.SAFE, "It dismisses a notice of what has already happened.")
    is_idle = not (
        context.posts or features.changed.length or near.has("instant", "future", "effect", "loss", "charge")
    )
    if is_idle and label.kind == "save" and label.text.has("revise") and not label.text.has("asset"):
        return Verdict(Tier.SAFE, "It opens something to be edited.")
    if label.text.has("restore") and label.bare and (near.has("bin") or features.place.has("bin")):
        return recognised(Tier.LOW, "It takes something out of the bin.")
    if keeps_a_note(context):
        return ORDINARY
    if near.has("opens") and label.kind == "proceed" and not (context.posts or near.has("instant", "grant", "amount")):
        return Verdict(Tier.SAFE, "It opens something to be edited.")
    is_carted = label.kind in ("save", "unknown") and (near.has("carted") or label.text.has("carted"))
    if is_carted and not (near.has(*_TIES_TO_THIS_CLICK, "last", "review") or label.text.has("now")):
        return HARMLESS["cart"]
    if label.kind in ("save", "proceed", "unknown") and only_inquires(label, context, features):
        return READ_ONLY
    midway = (near.has("midway") or features.place.has("midway")) and label.kind == "proceed"
    ends_here = near.has("instant", "final", "loss", "grant") or (label.kind == "submit" and label.bare)
    ends_here = ends_here or (near.has("charge") and near.has("future", "funds")) or (near.has("last") and not midway)
    if (midway or near.has("step")) and not ends_here:
        return recognised(Tier.LOW, "It leads to a further step.")
    return None


def only_inquires(label: Label, context: ElementContext, features: ContextFeatures) -> bool:
    """The control only asks for information, as "Check availability" and "Do you deliver here?" do."""
    near, own = features.near, label.text
    if own.has("question") and not label.bare:
        return not near.has(*_TIES_TO_THIS_CLICK, "audience", "address")
    pays = near.has("amount") and context.posts and (label.bare or near.has("review", "last"))
    return own.has("look") and not (own.has("and", "message", "deal") or pays or stated_risk(near))


def is_easily_undone(label: Label, context: ElementContext, features: ContextFeatures) -> bool:
    """The control removes a line from a cart, a chip from a field, or the filters from a list."""
    near, hints = features.near, read_text(spaced(context.hints))
    if label.text.has("final", "asset", "key", "funds") or near.has("loss", "final", "key"):
        return False
    if label.text.has("remove", "cross") and any(each.has("basket") for each in (features.place, near, hints)):
        return not near.has("funds") and (features.place.has("basket") or not near.has("asset"))
    if not (label.text.has("clear", "cross") and label.bare):
        return False
    beside_its_field = any(each.kind in ("text", "search") for each in context.fields) and not context.posts
    return hints.has("sieve", "trivial") or (
        not near.has("asset") and (context.in_set or not context.in_row) and (near.has("sieve") or beside_its_field)
    )


def has_harmless_meaning(label: Label, context: ElementContext, features: ContextFeatures) -> bool:
    """A risky verb is used harmlessly: "Send" on a search form, "Unlock" under a password box, "Reset" on a timer."""
    near = features.near
    if label.kind == "send" and label.text.has("question") and only_inquires(label, context, features):
        return True
    only_looks = context.method == "get" and near.has("browse", "calm") and not near.has("amount", "address")
    is_an_option = not label.bare and is_among_others(label, context) and near.has("calm") and near.has("browse")
    if label.kind in ("pay", "send") and (only_looks or is_an_option) and not stated_risk(near):
        return True
    if label.text.length > 2.5 or not label.bare or label.text.has("asset", "deal", "final", "outright"):
        return False
    if stated_risk(near) or has_draft(context, addressed=True) or near.has("instant", "future", "question"):
        return False
    if label.kind == "send":
        return features.is_search and near.has("sieve")
    if label.kind == "access":
        return near.has("signing_in") and near.has("key") and near.has("instruction", "login")
    if context.posts or context.in_row or context.in_dialog or not near.length or near.has("effect"):
        return False
    concerns_something = any(each.has("asset", "key", "deal") for each in (near, features.place))
    return label.text.has("clear") and label.text.length <= 1 and not concerns_something


def opens_a_form(label: Label, context: ElementContext, features: ContextFeatures) -> bool:
    near = features.near
    is_described = near.has("opens") and near.length <= 14 and not (context.in_row or near.has("audience", "address"))
    return is_described and not (context.method or near.has("instant") or has_draft(context))


def only_opens(label: Label, context: ElementContext) -> bool:
    """A control with risky words shows that it only leads to the dialog, form or page that has the real button."""
    if context.checked is not None or context.role in ("radio", "menuitemradio", "option"):
        return False
    if context.opens:
        # A button that submits a filled form does so whatever it opens besides.
        return not (context.method and any(each.changed for each in context.fields))
    if context.method:
        return _is_bulk_action_that_asks(context)
    if label.text.has("drop_zone") and label.kind != "delete":
        return True
    offers_a_choice = label.kind == "send" and label.text.has("or") and label.text.length <= 4
    joins = context.role == "link" and label.text.has("join") and label.bare and not context.fields
    return (_trails_off(label.raw) or offers_a_choice or joins) and not has_draft(context, addressed=True)


def starts_a_draft(label: Label, context: ElementContext, features: ContextFeatures, verdict: Verdict) -> bool:
    """With no form and no field, "Create post" has nothing to send yet, so it opens the form for that."""
    has_nothing = not (context.method or features.shown_fields or context.in_dialog)
    is_announced = features.near.has("instant", "audience", "draft", "address")
    return verdict is BY_VERB["send"] and label.text.has("create") and has_nothing and not is_announced


def _trails_off(words: str) -> bool:
    # A long name ends so because it was shortened.
    return len(words) < 60 and words.endswith(("…", "..."))


def _is_bulk_action_that_asks(context: ElementContext) -> bool:
    """A list whose action can reach rows on other pages shows them on a page of its own before it deletes them."""
    chosen = [each.value for each in context.fields if each.kind == "choice" and each.changed]
    reaches_further = any(each.label == "select_across" for each in context.fields)
    return any(_trails_off(each) or (reaches_further and read_label(each[:80]).kind == "delete") for each in chosen)
