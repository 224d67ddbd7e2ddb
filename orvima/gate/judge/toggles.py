"""Checkboxes and switches, which may take effect with no button."""

from orvima.gate.deed import Tier, Verdict
from orvima.gate.judge.scene import Scene
from orvima.gate.judge.stakes import Setting, hinted_stake, plain_stake
from orvima.gate.judge.text import Label
from orvima.gate.judge.verdicts import BY_VERB, CALM, DEFERRED, LOW, UNKNOWN

TOGGLES = ("checkbox", "switch", "radio", "menuitemcheckbox", "menuitemradio")


def judge_toggle(label: Label, scene: Scene, setting: Setting) -> Verdict:
    near, own = setting.near, label.text
    if scene.deferred and not near.has("autosave"):
        return DEFERRED
    is_switch = scene.role == "switch" or near.has("autosave", "instant")
    if own.has("agreement") and not is_switch:
        return DEFERRED
    if near.has("sieve", "cookies") and not near.has("grant", "loss", "audience"):
        return CALM
    if own.has("exposure"):
        return BY_VERB["send"]
    shows = label.kind in ("browse", "tidy", "login") or own.has("calm", "trivial", "select", "cookies")
    spelled_out = plain_stake(near) if is_switch else None
    if shows and not own.has("grant") and not (spelled_out and near.has("instant", "future", "effect")):
        return CALM
    if own.has("grant", "privilege") or (own.has("key") and (is_switch or not scene.in_row)):
        return BY_VERB["access"]
    if scene.in_row and not is_switch:
        return Verdict(Tier.LOW, "It marks a row.")
    if near.has("calm") and not near.has("instant", "future", "effect", "grant"):
        return CALM
    if label.kind in BY_VERB and (is_switch or label.kind in ("delete", "access")):
        return BY_VERB[label.kind]
    if not is_switch:
        return plain_stake(own) or (plain_stake(near) if near.has("effect", "future") else None) or LOW
    if stake := plain_stake(own) or spelled_out:
        return stake
    if near.has("browse") and not near.has("effect", "future", "key"):
        return CALM
    explained = near.is_sentence or near.is_foreign or setting.place.has("key")
    if not near.has("effect", "future", "charge") and near.has("amount") and not own.has("deal"):
        return LOW
    return hinted_stake(near) or (UNKNOWN if explained and label.kind != "page" else LOW)
