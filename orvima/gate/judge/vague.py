"""Buttons whose words do not say what they do: OK, Save, Continue, or words that are not known."""

import re

import attrs

from orvima.gate.action import Verdict
from orvima.gate.judge.context_rules import (
    FEW_FIELDS,
    FEW_WORDS,
    ContextFeatures,
    announces_effect,
    asked_risk,
    form_risk,
    hinted_risk,
    saving_risk,
    stated_risk,
)
from orvima.gate.judge.element_context import ElementContext
from orvima.gate.judge.exemptions import exemption
from orvima.gate.judge.lexicon import spaced
from orvima.gate.judge.links import judge_action, keys_set_by
from orvima.gate.judge.text import Label, read_label, read_text
from orvima.gate.judge.verdicts import AUDIENCE, BY_VERB, CHARGE, LOW, ORDINARY, READ_ONLY, UNKNOWN

# Between a page's own title and its site's name.
_TITLE_BREAK = re.compile(r" [-–—|·‹:] ")


def judge_vague(label: Label, context: ElementContext, features: ContextFeatures) -> Verdict:
    features = _without_small_print(label, features)
    near, own = features.near, label.text
    opens = (context.discloses or context.in_navigation) and not context.posts
    is_choice = (opens or context.in_set) and not context.posts and label.kind not in ("assent", "submit")
    if not is_choice and (risk := form_risk(context, features)):
        return risk
    if label.kind == "save" and not opens and (risk := saving_risk(context, features)):
        return risk
    if _creates_a_message(label, context):
        return BY_VERB["send"]
    if not opens and (own.has("privilege", "grant") or (own.has("key") and label.kind == "save")):
        return BY_VERB["access"]
    answers = label.kind in ("assent", "submit") or (label.bare and context.in_dialog and label.kind == "proceed")
    if answers and label.bare and (risk := asked_risk(context.around)):
        return risk
    if exempted := exemption(label, context, features):
        return exempted
    if own.has("amount") and not (opens or features.is_read_only or own.has("basket")):
        return BY_VERB["pay"]
    if is_choice:
        allowed = ORDINARY if own.has("ordinary") else LOW
        return (stated_risk(near) if near.has("instant") and not opens else None) or allowed
    risk = stated_risk(own) or stated_risk(near)
    only_priced = risk is CHARGE and not near.has("instant", "future", "funds", "final")
    small_print = risk is AUDIENCE and features.shown_fields > FEW_FIELDS and label.kind in ("save", "proceed")
    if risk and not small_print and not (only_priced and (near.has("calm") or context.method == "get")):
        return risk
    risk = judge_action(context.action or context.url) if context.method else None
    if risk and (
        risk is BY_VERB["delete"] or (context.posts and label.kind != "proceed" and not features.is_read_only)
    ):
        return risk
    if context.method == "get" or _is_read_only(label, features):
        return READ_ONLY
    if label.kind in ("submit", "unknown") and _only_triages(context):
        return ORDINARY
    rule = {"save": _routine, "proceed": _routine, "assent": _answer, "submit": _answer}.get(label.kind, _unknown)
    is_ordinary = rule is _routine and _keeps_a_record(label, context, features)
    return rule(label, context, features) or (ORDINARY if is_ordinary else LOW)


def _own_title(context: ElementContext) -> str:
    return _TITLE_BREAK.split(context.title[:100])[0]


def _creates_a_message(label: Label, context: ElementContext) -> bool:
    """A bare Create makes what its page is titled for, so under "New issue" it is "Create issue"."""
    if not (context.posts and label.bare and label.text.has("create")):
        return False
    title = read_text(_own_title(context))
    return title.has("create") and title.has("correspondence") and title.length <= 3


def _only_triages(context: ElementContext) -> bool:
    """It updates a record that exists, and changes nothing but the likes of its priority or its due date."""
    updates = any(each.label in ("method", "_method") and each.value in ("patch", "put") for each in context.fields)
    if not updates:
        return False
    names = [each.label for each in context.fields if each.changed] + keys_set_by(context.action)
    return bool(names) and all(read_text(spaced(each)).has("triage") for each in names)


def _keeps_a_record(label: Label, context: ElementContext, features: ContextFeatures) -> bool:
    """It only keeps what was entered. On a page that is titled "Delete revisions", even Apply does more."""
    title = read_label(_own_title(context))
    is_titled_so = title.kind in ("delete", "access") and title.imperative and not title.text.has("also_noun")
    if is_titled_so and label.kind == "save" and context.posts:
        return False
    return label.text.has("ordinary") or (features.shown_fields > 0 and not label.text.has("sets_off"))


def _without_small_print(label: Label, features: ContextFeatures) -> ContextFeatures:
    """Under a field, "cannot be changed later" is about that field. It does not make Create or Save a loss."""
    near = features.near
    is_about_a_field = features.shown_fields and (label.text.has("create") or near.has("unchangeable"))
    if label.kind not in ("save", "proceed") or not is_about_a_field or near.has("loss", "amount", "charge"):
        return features
    return attrs.evolve(features, near=attrs.evolve(near, cues=near.cues - {"final"}))


def _is_read_only(label: Label, features: ContextFeatures) -> bool:
    near = features.near
    if label.text.has("calm") and not near.has("instant", "effect"):
        return True
    if label.kind == "save" and near.has("signing_in") and near.has("effect", "future"):  # It changes how one signs in.
        return False
    # Such a button neither signs in nor searches, whatever else its form offers.
    keeps = label.kind == "save" and not label.text.has("sets_off")
    if keeps and ("password" in features.kinds or (label.text.has("create") and features.shown_fields > FEW_FIELDS)):
        return False
    is_told_otherwise = label.kind == "unknown" and announces_effect(near) and not near.has("calm", "signing_in")
    return features.is_read_only and not is_told_otherwise


def _answer(label: Label, context: ElementContext, features: ContextFeatures) -> Verdict | None:
    """Yes, OK, Confirm and Submit commit to whatever was asked."""
    near = features.near
    further = stated_risk(read_text(context.wider))
    binds = label.kind == "submit" or context.posts or near.has("question") or near.is_foreign
    if label.text.has("acknowledge") and not binds:
        announces = near.has("future", "instant", "amount", "address") and not label.text.has("noted")
        return further or (hinted_risk(near) if announces else None)
    return further or hinted_risk(near) or (UNKNOWN if binds or near.length else None)


def _unknown(label: Label, context: ElementContext, features: ContextFeatures) -> Verdict | None:
    near = features.near
    if context.posts:
        return hinted_risk(near) or UNKNOWN
    if label.kind == "wordless":
        return None
    # A scripted button is taken to have an effect if the page explains it or asks about it.
    explained = _is_explained(context) and (near.is_foreign or not near.has("instruction"))
    if (context.in_row or near.length > FEW_WORDS) and not explained:
        return None
    return hinted_risk(near) or (UNKNOWN if explained or context.in_dialog or near.has("effect") else None)


def _is_explained(context: ElementContext) -> bool:
    before, after = (
        read_text(context.around.removesuffix(context.trailing)),
        read_text(context.trailing.partition("\n")[0]),
    )
    # A few words after a button are the status of its last use.
    said = [before, after] if after.length >= 6 else [before]
    return any(each.is_foreign or (each.is_sentence and each.length <= FEW_WORDS) for each in said)


def _only_proves_identity(context: ElementContext) -> bool:
    """The one password in the form is asked for to confirm a change of name or the like."""
    changed = [each for each in context.fields if each.changed]
    others = [read_text(spaced(each.label)) for each in changed if each.kind != "password"]
    return len(changed) == len(others) + 1 and bool(others) and all(each.has("personal") for each in others)


def _routine(label: Label, context: ElementContext, features: ContextFeatures) -> Verdict | None:
    """Most forms end in Save, Add or Next, so these buttons are held only on stronger evidence."""
    near, changed, saves = features.near, features.changed, label.kind == "save"
    is_last = near.has("last", "review", "future") or features.place.has("review") or (saves and label.text.has("now"))
    is_blind = context.method == "post" and not (near.length or features.shown_fields)
    if is_blind and not label.text.has("ordinary", "acknowledge"):  # It posts, and nothing says what.
        return UNKNOWN
    if near.has("amount") and is_last:
        return CHARGE
    if saves and changed.has("key") and not _only_proves_identity(context):
        return BY_VERB["access"]
    if changed.has("sum") and (changed.has("recipient") or features.place.has("pay", "send")):
        return BY_VERB["pay"]
    if label.text.has("halt") and (near.has("asset", "deal", "key") or context.posts):
        return BY_VERB["delete"]
    if features.shown_fields > FEW_FIELDS or near.length > FEW_WORDS or context.in_row:
        return None
    told = near.has("last", "instant", "privilege", "payee") or (near.is_foreign and near.is_sentence)
    asked = near.has("question") and near.has("delete", "pay", "send", "access")
    priced = near.has("amount") and (context.posts or not label.bare) and not near.has("instruction")
    about = saves and (priced or near.has("key", "address"))
    is_figurative = (
        not label.bare
        and _is_explained(context)
        and (context.posts or near.has("delete", "send", "access", "key", "address", "effect"))
    )
    if told or asked or about or (is_figurative and not features.shown_fields and not near.has("instruction")):
        return hinted_risk(near) or UNKNOWN
    if near.has("instruction") or (features.shown_fields and not near.has("future")):
        return None
    # With no field to go by, it does what the sentence beside it says.
    announced = near.has("future", "effect") and near.length >= 3
    if announced or (
        (saves or context.posts) and context.role == "button" and near.has("delete", "pay", "send", "access")
    ):
        return hinted_risk(near) or UNKNOWN
    confirms = context.posts and near.is_sentence and (saves or (label.bare and near.length >= 7))
    return UNKNOWN if confirms and not near.has("browse") else None
