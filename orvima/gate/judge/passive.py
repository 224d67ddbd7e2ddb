"""Links, options and plain text. Their words are as often a headline or a destination as a command."""

import re

import attrs

from orvima.gate.action import Verdict
from orvima.gate.judge.context_rules import ContextFeatures, hinted_risk, raised_by_context, stated_risk
from orvima.gate.judge.element_context import ElementContext
from orvima.gate.judge.links import asks_first
from orvima.gate.judge.text import Label
from orvima.gate.judge.vague import judge_vague
from orvima.gate.judge.verdicts import BY_VERB, HARMLESS, LOSS, OPENS, SAFE

_FILE_OR_TAG = re.compile(r"[\w-]+\.[a-z]{2,4}|#\w+")
_FILE_OR_TICKET = re.compile(r"\w[._]\w|#\w|^[a-z]+-[a-z]")


def judge_passive(label: Label, context: ElementContext, features: ContextFeatures) -> Verdict:
    near = features.near
    if context.href and asks_first(context.href):
        return OPENS
    is_cross = label.text.has("cross") and label.bare and not context.in_dialog
    leaves = label.text.has("halt") and label.kind == "save"
    if (is_cross or leaves) and not context.href and near.has("loss", "final"):
        return LOSS
    if label.kind in HARMLESS:
        return HARMLESS[label.kind]
    if label.kind in BY_VERB and context.role == "link" and _FILE_OR_TAG.fullmatch(label.raw):
        return SAFE
    if label.kind in BY_VERB:
        commands = _is_said_to_act(label, context, features) or _is_command(label, context, features)
        return raised_by_context(BY_VERB[label.kind], label, features) if commands else SAFE
    if label.kind in ("assent", "submit") and label.bare:
        if not context.href:
            return judge_vague(label, attrs.evolve(context, role="button"), features)
        return (None if features.is_read_only else stated_risk(near) or hinted_risk(near)) or SAFE
    if label.kind in ("proceed", "save") and label.bare and near.has("loss", "charge", "grant"):
        return (None if near.has("step", "past") else stated_risk(near)) or SAFE
    is_scripted = context.role in ("link", "clickable") and not (
        context.href or context.in_navigation or context.in_set
    )
    return (_scripted(label, context, features) if is_scripted and label.text.length <= 8 else None) or SAFE


def _scripted(label: Label, context: ElementContext, features: ContextFeatures) -> Verdict | None:
    """A link with no address is taken to do what the text beside it says."""
    near = features.near
    if (label.text.has("amount") or label.kind == "assent") and near.has("amount", "funds"):
        return BY_VERB["pay"]
    if near.has("reading", "cookies"):
        return None
    explained = near.is_sentence and not context.in_row
    if near.has("instant"):
        return stated_risk(near) or (hinted_risk(near) if explained else None)
    announced = explained and near.has("future", "effect") and not near.has("opens", "step", "past")
    return stated_risk(near) if announced and label.kind != "unknown" else None


def _is_said_to_act(label: Label, context: ElementContext, features: ContextFeatures) -> bool:
    """The page says that this click itself has the effect."""
    near = features.near
    if not label.imperative or _FILE_OR_TICKET.search(label.raw) or features.place.has("reading"):
        return False
    if near.has("instant") and near.is_sentence and not context.href:
        return True
    return (near.has("instant") or context.in_dialog) and not near.has("cookies") and stated_risk(near) is not None


def _is_command(label: Label, context: ElementContext, features: ContextFeatures) -> bool:
    near, own = features.near, label.text
    reading = (near.has("reading"), features.place.has("reading"))
    if all(reading) or (any(reading) and (context.href or not label.bare)):
        return False
    if own.has("bin") and own.length == 1 and not context.in_row:  # The folder.
        return False
    if context.role == "option" and (own.has("also_noun") or near.has("calm")):
        return False
    if context.role != "link":
        if context.in_row:  # A row's own words are its name, even if that is "Pay bill".
            is_short = own.length <= 2 or label.kind == "delete"
            return is_short and label.bare and label.imperative and near.length > 0
        takes_clicks = context.role != "text" or label.kind == "delete"
        return label.imperative and (label.bare or (takes_clicks and own.length <= 5))
    if label.kind != "delete" and _leads_to_a_form(label, context, features):
        return False
    if own.has("also_noun") and label.raw[-1].isdigit() and not own.has("amount"):  # "Order 10477".
        return False
    if label.imperative and ((label.bare and own.length <= 5) or own.has("amount")):
        return True
    is_a_name = _FILE_OR_TICKET.search(label.raw) or (near.has("amount") and label.kind != "pay")
    if not label.imperative or is_a_name:
        return False
    return (own.length <= 3 and not context.href and not near.is_sentence) or (
        own.length <= 6 and stated_risk(near) is not None
    )


def _leads_to_a_form(label: Label, context: ElementContext, features: ContextFeatures) -> bool:
    """The link only leads to a form, as "Send money" does in a bank's menu."""
    near = features.near
    if context.href and not label.text.has("one_click", "instant"):
        return True
    among_pages = context.in_navigation or (near.has("page") and not near.is_sentence and not near.has("amount"))
    # A scripted link with no amount or draft nearby only starts a process, as "Book an appointment" does.
    has_no_consequence = near.length >= 5 and not (
        near.has("amount", "funds", "instant", "draft", "question", "effect", "future") or stated_risk(near)
    )
    invites = (
        label.kind == "pay"
        and has_no_consequence
        and not (context.in_dialog or context.in_row or label.text.has("now", "amount", "deal"))
    )
    return among_pages or invites or near.has("signing_in", "opens", "step")
