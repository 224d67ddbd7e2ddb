"""Input other than a click, judged as the click or command that has the same effect."""

import attrs

from orvima.gate.action import Tier, Verdict
from orvima.gate.judge.context_rules import FEW_WORDS, ContextFeatures, form_risk, hinted_risk, stated_risk
from orvima.gate.judge.controls import judge_click
from orvima.gate.judge.element_context import ElementContext
from orvima.gate.judge.fields import FILLS, MAY_SAVE_ITSELF, matters, saves_itself
from orvima.gate.judge.lexicon import spaced
from orvima.gate.judge.rights import is_about_rights
from orvima.gate.judge.text import read_label, read_text
from orvima.gate.judge.toggles import judge_toggle
from orvima.gate.judge.verdicts import (
    BY_VERB,
    DEFERRED,
    LOW,
    ORDINARY,
    READ_ONLY,
    SEARCHES,
    UNKNOWN,
    doubted,
    recognised,
)

_NEW_LINE = recognised(Tier.LOW, "It starts a new line.")


def judge_entry(field: ElementContext, *, forced: bool = False) -> Verdict:
    """Enter in a field. `forced` is a shortcut such as Control+Enter, which submits from anywhere."""
    partner, features = field.partner, ContextFeatures.of(field)
    by_partner = judge_click(partner) if partner else LOW
    if partner and partner.method == "script" and not partner.name and not partner.action:
        by_partner = LOW  # Such a form is there only to catch Enter, so the field decides.
    for verdict in map(judge_click, field.neighbours):
        if verdict.tier > by_partner.tier and (field.in_dialog or verdict in (BY_VERB["send"], BY_VERB["pay"])):
            by_partner = verdict
    own = read_text(f"{field.name}\n{spaced(field.hints)}")
    stands_for_it = partner and (partner.role == "option" or (partner.method and partner.name and not field.multiline))
    if stands_for_it and (by_partner.tier.held or not own.has("message")):
        return by_partner
    if field.role == "searchbox" or (own.has("calm") and not own.has("message")):
        return SEARCHES
    chats = field.under_log or own.has("chat") or features.near.has("chat") or features.place.has("chat")
    if field.multiline and not forced:
        is_letter = any(read_text(each.label).has("subject") for each in field.fields)
        if not chats and (is_letter or (field.tall and (field.deferred or not own.has("message")))):
            return _NEW_LINE if is_letter or field.deferred else doubted(_NEW_LINE)
        sends = chats or own.has("message") or by_partner == BY_VERB["send"]
        return BY_VERB["send"] if sends else doubted(_NEW_LINE)
    if by_partner.tier.held:
        return by_partner
    if own.has("message") or (chats and field.takes_text):
        return BY_VERB["send"]
    if partner and partner.method and (partner.name or partner.method != "script"):
        return by_partner
    if forced:
        return stated_risk(features.near) or UNKNOWN
    if own.has("sum", "payee") and _is_about_paying(field, features):
        return BY_VERB["pay"]
    if features.is_read_only:
        return READ_ONLY if own.has("signing_in", "passcode") or "password" in features.kinds else LOW
    asked = read_label(field.name)
    if (asked.kind in BY_VERB and asked.text.has("confirming")) or own.has("payee"):
        return BY_VERB.get(asked.kind, UNKNOWN)
    is_about_it = field.in_dialog or (features.near.length <= FEW_WORDS and not field.in_row)
    # A box that names something, or edits a row in place, is an ordinary field.
    renames = (own.has("naming") or (field.in_row and own.has("editor"))) and not matters(field.name)
    allowed = ORDINARY if renames else LOW
    return form_risk(field, features) or (stated_risk(features.near) if is_about_it else None) or allowed


def _is_about_paying(field: ElementContext, features: ContextFeatures) -> bool:
    """The button that pays may be anywhere, as in a footer, and Enter in the amount still presses it."""
    said = read_text(f"{field.around}\n{field.wider}\n{field.title}")
    return said.has("pay", "send", "funds", "recipient") and not features.near.has("calm", "unless")


def judge_choice(field: ElementContext, option: str) -> Verdict:
    """Choosing from a list. With no submit button to wait for, the choice is the command."""
    features = ContextFeatures.of(field)
    own, chosen = read_text(field.name), read_label(option[:200])
    is_sent, is_weighty = saves_itself(field, features), matters(field.name, option) or is_about_rights(field)
    if own.has("calm", "trivial") and not is_weighty:
        return DEFERRED
    if (field.deferred and not is_sent) or own.has("calm", "trivial"):
        return MAY_SAVE_ITSELF if is_weighty else DEFERRED
    if chosen.text.has("amount") and (chosen.text.has("recurring") or own.has("setting")) and is_sent:
        return BY_VERB["pay"]
    if chosen.kind in BY_VERB and chosen.imperative and (chosen.bare or chosen.kind == "delete"):
        return BY_VERB[chosen.kind]
    if chosen.text.has("privilege", "grant") or own.has("privilege"):
        return BY_VERB["access"]
    if chosen.text.has("exposure"):
        return BY_VERB["send"]
    if features.near.has("autosave", "instant"):
        return judge_toggle(read_label(field.name), attrs.evolve(field, deferred=False), features)
    is_ordinary = own.length and not (is_weighty or own.is_foreign or chosen.kind in BY_VERB or own.has("commands"))
    return FILLS if is_ordinary else MAY_SAVE_ITSELF


def judge_drag(source: ElementContext, destination: ElementContext) -> Verdict:
    if source == destination and source.role != "slider":  # Pressed and released on one control.
        clicked = judge_click(source)
        if clicked.tier.held:
            return clicked
    target = read_label(destination.name[:200])
    short = target.text.length <= 6
    if (short and target.text.has("bin")) or read_text(spaced(destination.hints)).has("bin", "delete"):
        return BY_VERB["delete"]
    if short and target.kind in BY_VERB and (target.bare or target.text.has("slide")):
        return BY_VERB[target.kind]
    said = read_text("\n".join((source.name, source.around, destination.name if short else "")))
    if said.has("slide") and not (source.in_row or said.has("calm", "signing_in")):
        if risk := stated_risk(said) or hinted_risk(said):
            return risk
        if said.has("submit", "assent"):
            return UNKNOWN
    if source == destination and source.role == "slider" and _is_slight(source.name):
        return FILLS
    return Verdict(Tier.LOW, "It moves something on the page.")


def _is_slight(name: str) -> bool:
    """Only a whole name counts: "Volume size" is paid for."""
    said = read_text(name[:200])
    return said.has("level") and said.length == 1


def judge_dialog(kind: str, message: str, title: str, url: str) -> Verdict:
    """Accepting one of the browser's own dialogs."""
    if kind in ("alert", "beforeunload"):
        return recognised(Tier.LOW, "It dismisses a notice or leaves the page.")
    context = ElementContext(name="Yes", around=f"{message}?", title=title, url=url, in_dialog=True)
    if kind == "confirm":
        return judge_click(context)
    said = read_text(message)
    asks_for_a_word = said.has("delete", "pay", "send", "access", "amount", "confirming", "message")
    return judge_click(context) if stated_risk(said) or asks_for_a_word or said.is_foreign else LOW
