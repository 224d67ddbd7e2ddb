"""Checkboxes and switches, which may take effect with no button."""

from orvima.gate.action import Tier, Verdict
from orvima.gate.judge.context_rules import ContextFeatures, hinted_risk, stated_risk
from orvima.gate.judge.element_context import ElementContext
from orvima.gate.judge.fields import saves_itself
from orvima.gate.judge.text import Label
from orvima.gate.judge.verdicts import BY_VERB, DEFERRED, LOW, READ_ONLY, UNKNOWN, recognised

TOGGLES = ("checkbox", "switch", "radio", "menuitemcheckbox", "menuitemradio")


def judge_toggle(label: Label, context: ElementContext, features: ContextFeatures) -> Verdict:
    near, own = features.near, label.text
    is_sent = saves_itself(context, features)
    if not is_sent and (context.deferred or (own.has("agreement") and context.role != "switch")):
        return DEFERRED
    if is_sent and own.has("amount") and own.has("recurring"):
        return BY_VERB["pay"]
    # A checkbox whose consequence is spelled out beside it is a switch, whatever it looks like.
    announced = near.is_sentence and near.has("effect", "future", "privilege", "access") and not context.in_row
    is_switch = context.role == "switch" or is_sent or near.has("instant") or (announced and context.role != "radio")
    if near.has("sieve", "cookies") and not near.has("grant", "loss", "audience", "exposure"):
        return READ_ONLY
    if own.has("exposure") or (own.has("audience") and is_switch):
        return BY_VERB["send"]
    if _changes_the_view(label, features, is_switch):
        return READ_ONLY
    guards = (own.has("key") and (is_switch or not context.in_row)) or (label.kind == "login" and near.has("key"))
    if guards or own.has("grant", "privilege"):
        return BY_VERB["access"]
    if context.in_row and not is_switch:
        return recognised(Tier.LOW, "It marks a row.")
    if near.has("calm") and not near.has("instant", "future", "effect", "grant"):
        return READ_ONLY
    if label.kind in BY_VERB and (
        is_switch or (label.kind in ("delete", "access") and (label.bare or not near.length))
    ):
        return BY_VERB[label.kind]
    if is_switch:
        return stated_risk(own) or _switch(label, features) or LOW
    return stated_risk(own) or (stated_risk(near) if near.has("effect", "future") else None) or LOW


def _changes_the_view(label: Label, features: ContextFeatures, is_switch: bool) -> bool:
    near, own = features.near, label.text
    if own.has("grant") or (is_switch and stated_risk(near) and near.has("instant", "future", "effect")):
        return False
    if label.kind in ("browse", "tidy") or own.has("select", "cookies") or (label.kind == "login" and not is_switch):
        return True
    return own.has("calm", "trivial") and not own.has("key") and not near.has("autosave", "privilege")


def _switch(label: Label, features: ContextFeatures) -> Verdict | None:
    near = features.near
    if risk := stated_risk(near):
        return risk
    is_inert = not near.has("effect", "future", "key", "charge")
    if is_inert and ((near.has("browse") and not near.has("amount")) or (near.has("amount") and near.length <= 5)):
        return None
    explained = near.is_sentence or near.is_foreign or features.place.has("key")
    return hinted_risk(near) or (UNKNOWN if explained and label.kind != "page" else None)
