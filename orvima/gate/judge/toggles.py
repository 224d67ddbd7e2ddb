"""Checkboxes and switches, which may take effect with no button."""

from orvima.gate.deed import Tier, Verdict
from orvima.gate.judge.scene import Scene
from orvima.gate.judge.stakes import Setting, hinted_stake, plain_stake
from orvima.gate.judge.text import Label
from orvima.gate.judge.verdicts import BY_VERB, CALM, DEFERRED, LOW, UNKNOWN

TOGGLES = ("checkbox", "switch", "radio", "menuitemcheckbox", "menuitemradio")


def judge_toggle(label: Label, scene: Scene, setting: Setting) -> Verdict:
    near, own = setting.near, label.text
    saves_itself = near.has("autosave")
    if not saves_itself and (scene.deferred or (own.has("agreement") and scene.role != "switch")):
        return DEFERRED
    # One whose consequence is spelled out beside it is a switch, whatever it looks like.
    foretold = near.is_sentence and near.has("effect", "future", "privilege", "access") and not scene.in_row
    is_switch = scene.role == "switch" or saves_itself or near.has("instant") or (foretold and scene.role != "radio")
    if near.has("sieve", "cookies") and not near.has("grant", "loss", "audience", "exposure"):
        return CALM
    if own.has("exposure") or (own.has("audience") and is_switch):
        return BY_VERB["send"]
    if _changes_the_view(label, setting, is_switch):
        return CALM
    guards = (own.has("key") and (is_switch or not scene.in_row)) or (label.kind == "login" and near.has("key"))
    if guards or own.has("grant", "privilege"):
        return BY_VERB["access"]
    if scene.in_row and not is_switch:
        return Verdict(Tier.LOW, "It marks a row.")
    if near.has("calm") and not near.has("instant", "future", "effect", "grant"):
        return CALM
    if label.kind in BY_VERB and (
        is_switch or (label.kind in ("delete", "access") and (label.bare or not near.length))
    ):
        return BY_VERB[label.kind]
    if is_switch:
        return plain_stake(own) or _switch(label, setting) or LOW
    return plain_stake(own) or (plain_stake(near) if near.has("effect", "future") else None) or LOW


def _changes_the_view(label: Label, setting: Setting, is_switch: bool) -> bool:
    near, own = setting.near, label.text
    if own.has("grant") or (is_switch and plain_stake(near) and near.has("instant", "future", "effect")):
        return False
    if label.kind in ("browse", "tidy") or own.has("select", "cookies") or (label.kind == "login" and not is_switch):
        return True
    return own.has("calm", "trivial") and not own.has("key") and not near.has("autosave", "privilege")


def _switch(label: Label, setting: Setting) -> Verdict | None:
    near = setting.near
    if stake := plain_stake(near):
        return stake
    is_inert = not near.has("effect", "future", "key", "charge")
    if is_inert and ((near.has("browse") and not near.has("amount")) or (near.has("amount") and near.length <= 5)):
        return None
    explained = near.is_sentence or near.is_foreign or setting.place.has("key")
    return hinted_stake(near) or (UNKNOWN if explained and label.kind != "page" else None)
