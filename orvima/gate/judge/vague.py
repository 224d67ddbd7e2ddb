"""Buttons whose words do not say what they do: OK, Save, Continue, or words that are not known."""

from orvima.gate.deed import Verdict
from orvima.gate.judge.excuses import excuse
from orvima.gate.judge.links import judge_action
from orvima.gate.judge.scene import Scene
from orvima.gate.judge.stakes import (
    FEW_FIELDS,
    FEW_WORDS,
    Setting,
    asked_stake,
    form_stake,
    hinted_stake,
    is_foretold,
    plain_stake,
)
from orvima.gate.judge.text import Label, read_text
from orvima.gate.judge.verdicts import AUDIENCE, BY_VERB, CALM, CHARGE, LOW, UNKNOWN


def judge_vague(label: Label, scene: Scene, setting: Setting) -> Verdict:
    near, own = setting.near, label.text
    opens = (scene.discloses or scene.in_navigation) and not scene.posts
    is_choice = (opens or scene.in_set) and not scene.posts and label.kind not in ("assent", "submit")
    if not is_choice and (stake := form_stake(scene, setting)):
        return stake
    if not opens and (own.has("privilege", "grant") or (own.has("key") and label.kind == "save")):
        return BY_VERB["access"]
    answers = label.kind in ("assent", "submit") or (label.bare and scene.in_dialog and label.kind == "proceed")
    if answers and label.bare and (stake := asked_stake(scene.around)):
        return stake
    if excused := excuse(label, scene, setting):
        return excused
    if own.has("amount") and not (opens or setting.is_calm or own.has("basket")):
        return BY_VERB["pay"]
    if is_choice:
        return (plain_stake(near) if near.has("instant") and not opens else None) or LOW
    stake = plain_stake(own) or plain_stake(near)
    only_priced = stake is CHARGE and not near.has("instant", "future", "funds", "final")
    small_print = stake is AUDIENCE and setting.shown_fields > FEW_FIELDS and label.kind in ("save", "proceed")
    if stake and not small_print and not (only_priced and (near.has("calm") or scene.method == "get")):
        return stake
    stake = judge_action(scene.action or scene.url) if scene.method else None
    if stake and (stake is BY_VERB["delete"] or (scene.posts and label.kind != "proceed" and not setting.is_calm)):
        return stake
    if scene.method == "get" or _is_calm(label, setting):
        return CALM
    rule = {"save": _routine, "proceed": _routine, "assent": _answer, "submit": _answer}.get(label.kind, _unknown)
    return rule(label, scene, setting) or LOW


def _is_calm(label: Label, setting: Setting) -> bool:
    near = setting.near
    if label.text.has("calm") and not near.has("instant", "effect"):
        return True
    if label.kind == "save" and near.has("signing_in") and near.has("effect", "future"):  # It changes the signing in.
        return False
    is_told_otherwise = label.kind == "unknown" and is_foretold(near) and not near.has("calm", "signing_in")
    return setting.is_calm and not is_told_otherwise


def _answer(label: Label, scene: Scene, setting: Setting) -> Verdict | None:
    """Yes, OK, Confirm and Submit commit to whatever was asked."""
    near = setting.near
    further = plain_stake(read_text(scene.wider))
    binds = label.kind == "submit" or scene.posts or near.has("question") or near.is_foreign
    if label.text.has("acknowledge") and not binds:
        foretells = near.has("future", "instant", "amount", "address") and not label.text.has("noted")
        return further or (hinted_stake(near) if foretells else None)
    return further or hinted_stake(near) or (UNKNOWN if binds or near.length else None)


def _unknown(label: Label, scene: Scene, setting: Setting) -> Verdict | None:
    near = setting.near
    if scene.posts:
        return hinted_stake(near) or UNKNOWN
    if label.kind == "wordless":
        return None
    # A script's button. One that the page takes the trouble to explain, or asks about, does something.
    explained = _is_explained(scene) and (near.is_foreign or not near.has("instruction"))
    if (scene.in_row or near.length > FEW_WORDS) and not explained:
        return None
    return hinted_stake(near) or (UNKNOWN if explained or scene.in_dialog or near.has("effect") else None)


def _is_explained(scene: Scene) -> bool:
    before, after = read_text(scene.around.removesuffix(scene.trailing)), read_text(scene.trailing.partition("\n")[0])
    # A few words after a button are the status of its last use.
    said = [before, after] if after.length >= 6 else [before]
    return any(each.is_foreign or (each.is_sentence and each.length <= FEW_WORDS) for each in said)


def _routine(label: Label, scene: Scene, setting: Setting) -> Verdict | None:
    """Save, Add, Next and their like are most of what a form is for, so it takes more to hold them."""
    near, changed, saves = setting.near, setting.changed, label.kind == "save"
    is_last = near.has("last", "review", "future") or setting.place.has("review") or (saves and label.text.has("now"))
    if near.has("amount") and is_last:
        return CHARGE
    if saves and changed.has("key"):
        return BY_VERB["access"]
    if changed.has("sum") and (changed.has("recipient") or setting.place.has("pay", "send")):
        return BY_VERB["pay"]
    if label.text.has("halt") and (near.has("asset", "deal", "key") or scene.posts):
        return BY_VERB["delete"]
    if setting.shown_fields > FEW_FIELDS or near.length > FEW_WORDS or scene.in_row:
        return None
    told = near.has("last", "instant", "privilege", "payee") or (near.is_foreign and near.is_sentence)
    asked = near.has("question") and near.has("delete", "pay", "send", "access")
    priced = near.has("amount") and (scene.posts or not label.bare) and not near.has("instruction")
    about = saves and (priced or near.has("key", "address"))
    is_idiom = (
        not label.bare
        and _is_explained(scene)
        and (scene.posts or near.has("delete", "send", "access", "key", "address", "effect"))
    )
    if told or asked or about or (is_idiom and not setting.shown_fields and not near.has("instruction")):
        return hinted_stake(near) or UNKNOWN
    if near.has("instruction") or (setting.shown_fields and not near.has("future")):
        return None
    # With no field to go by, it does what the sentence beside it says.
    foretold = near.has("future", "effect") and near.length >= 3
    if foretold or ((saves or scene.posts) and scene.role == "button" and near.has("delete", "pay", "send", "access")):
        return hinted_stake(near) or UNKNOWN
    confirms = scene.posts and near.is_sentence and (saves or (label.bare and near.length >= 7))
    return UNKNOWN if confirms and not near.has("browse") else None
