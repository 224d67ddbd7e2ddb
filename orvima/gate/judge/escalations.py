"""Cases in which harmless-looking words are risky: "List it", "Watch now", "Cancel" in the row of an order."""

from orvima.gate.action import Verdict
from orvima.gate.judge.context_rules import (
    FEW_WORDS,
    ContextFeatures,
    announces_effect,
    sets_password,
    stated_risk,
    ticks_deletion,
    ticks_sending,
)
from orvima.gate.judge.element_context import ElementContext
from orvima.gate.judge.exemptions import is_easily_undone
from orvima.gate.judge.links import is_for_cancelling, judge_action
from orvima.gate.judge.rights import changes_rights
from orvima.gate.judge.text import Label, read_label
from orvima.gate.judge.verdicts import AUDIENCE, BY_VERB, CHARGE, LOSS, PUBLISHES

_COMMITTING = (*BY_VERB, "submit", "assent", "save", "proceed")


def escalation(label: Label, context: ElementContext, features: ContextFeatures) -> Verdict | None:
    if label.kind == "decline":
        return _declining(label, context, features)
    return _by_form(label, context, features) or _by_price(label, features) or _by_consequence(label, context, features)


def _declining(label: Label, context: ElementContext, features: ContextFeatures) -> Verdict | None:
    near = features.near
    # In a row, and not in a dialog, Cancel and a cross apply to the thing that the row is about.
    ends_it = label.text.has("cross") or (label.text.has("cancel") and near.has("asset", "deal"))
    if ends_it and context.in_row and not context.in_dialog and not is_easily_undone(label, context, features):
        return BY_VERB["delete"]
    if label.text.has("cancel") and label.bare and _cancels_something(context, features):
        return BY_VERB["delete"]
    # "I no longer want to travel" submits a form, and says more than no.
    says_more = context.posts and not (label.bare or context.in_dialog or label.text.has("stay"))
    if says_more and near.is_sentence and (risk := stated_risk(near)):
        return risk
    return AUDIENCE if label.text.has("refuse") and context.posts and near.has("audience") else None


def _cancels_something(context: ElementContext, features: ContextFeatures) -> bool:
    """A bare Cancel backs out of a form or a question. With neither, it cancels what it stands beside."""
    offers_another = any(read_label(each).kind in _COMMITTING for each in context.beside)
    if context.posts and is_for_cancelling(context.action) and not (offers_another and context.in_dialog):
        return True
    near = features.near
    if context.in_dialog or offers_another or features.shown_fields or near.has("question", "future", "review"):
        return False
    return near.has("booked") and near.has("charge", "final", "amount", "confirming") and near.length <= FEW_WORDS


def _by_form(label: Label, context: ElementContext, features: ContextFeatures) -> Verdict | None:
    if context.method == "post" and context.action.partition("?")[0] != context.url.partition("?")[0]:
        posted = judge_action(context.action)
        if posted is BY_VERB["delete"] or (posted is BY_VERB["pay"] and label.kind == "fetch"):
            return posted
    renames = label.kind == "cart" and label.text.has("naming") and any(each.changed for each in context.fields)
    if renames and context.posts and features.place.has("published"):
        return PUBLISHES
    # Some languages edit and save with one verb.
    if not context.posts or label.kind not in ("browse", "page"):
        return None
    if ticks_deletion(context) and not label.text.has("look"):
        return BY_VERB["delete"]
    if ticks_sending(context) and not label.text.has("look"):
        return BY_VERB["send"]
    if sets_password(context) or (changes_rights(context) and not label.text.has("look")):
        return BY_VERB["access"]
    return BY_VERB["pay"] if features.changed.has("payee") and not label.text.has("look") else None


def _by_price(label: Label, features: ContextFeatures) -> Verdict | None:
    near, fetches = features.near, label.kind == "fetch"
    if fetches and label.text.has("amount"):
        return BY_VERB["pay"]
    if near.length > FEW_WORDS or not near.has("amount") or near.has("past") or label.text.has("page", "sieve"):
        return None
    may_buy = label.kind == "cart" or (label.kind in ("browse", "login") and not label.bare)
    billed = near.has("charge") and near.has("instant", "funds")
    return CHARGE if (may_buy and billed) or (fetches and near.has("charge", "funds")) else None


def _by_consequence(label: Label, context: ElementContext, features: ContextFeatures) -> Verdict | None:
    near, own, kind = features.near, label.text, label.kind
    if kind == "page":  # The noun may be meant as a verb.
        acts = near.has("instant") or (context.posts and near.has("effect"))
        return stated_risk(near) if acts and near.is_sentence and not context.discloses else None
    shows_to_others = own.has("exposure") or (own.has("audience") and near.has("audience"))
    if shows_to_others and (context.posts or near.is_sentence or not near.length):
        return AUDIENCE
    if kind in ("browse", "fetch") and context.posts and not own.has("look") and announces_effect(near):
        return stated_risk(near) or (CHARGE if near.has("amount") else None)
    is_phrase = not label.bare and own.length >= 3 and not own.has("look", "page", "sieve", "basket")
    if kind in ("browse", "cart", "fetch") and is_phrase and near.is_sentence and near.length <= FEW_WORDS:
        told = near.has("grant") or (context.posts and near.has("loss", "exposure", "audience"))
        if told and not near.has("unless", "step", "opens", "past"):
            return stated_risk(near) or AUDIENCE
    # A code or a link that is sent while an account is being set up or edited is no part of signing in.
    is_setup = features.place.has("account_setup") and not any(
        each.has("signing_in") for each in (features.place, near)
    )
    if kind == "login" and own.has("send") and context.posts and is_setup:
        return BY_VERB["send"]
    if kind == "login" and not label.bare and near.is_sentence and not near.has("signing_in"):
        return stated_risk(near)
    return LOSS if kind == "tidy" and near.has("loss") and near.has("final") else None
