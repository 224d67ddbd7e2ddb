"""Links, options and plain text. Their words are as often a headline or a destination as a command."""

import re

import attrs

from orvima.gate.deed import Tier, Verdict
from orvima.gate.judge.links import asks_first
from orvima.gate.judge.scene import Scene
from orvima.gate.judge.stakes import Setting, hinted_stake, plain_stake, sharpened
from orvima.gate.judge.text import Label
from orvima.gate.judge.vague import judge_vague
from orvima.gate.judge.verdicts import BY_VERB, HARMLESS, LOSS, SAFE

_FILE_OR_TAG = re.compile(r"[\w-]+\.[a-z]{2,4}|#\w+")
_FILE_OR_TICKET = re.compile(r"\w[._]\w|#\w|^[a-z]+-[a-z]")


def judge_passive(label: Label, scene: Scene, setting: Setting) -> Verdict:
    near = setting.near
    if scene.href and asks_first(scene.href):
        return Verdict(Tier.SAFE, "It opens a page that asks first.")
    is_cross = label.text.has("cross") and label.bare and not scene.in_dialog
    leaves = label.text.has("halt") and label.kind == "save"
    if (is_cross or leaves) and not scene.href and near.has("loss", "final"):
        return LOSS
    if label.kind in HARMLESS:
        return HARMLESS[label.kind]
    if label.kind in BY_VERB and scene.role == "link" and _FILE_OR_TAG.fullmatch(label.raw):
        return SAFE
    if label.kind in BY_VERB:
        commands = _is_said_to_act(label, scene, setting) or _is_command(label, scene, setting)
        return sharpened(BY_VERB[label.kind], label, setting) if commands else SAFE
    if label.kind in ("assent", "submit") and label.bare:
        if not scene.href:
            return judge_vague(label, attrs.evolve(scene, role="button"), setting)
        return (None if setting.is_calm else plain_stake(near) or hinted_stake(near)) or SAFE
    if label.kind in ("proceed", "save") and label.bare and near.has("loss", "charge", "grant"):
        return (None if near.has("step", "past") else plain_stake(near)) or SAFE
    is_scripted = scene.role in ("link", "clickable") and not (scene.href or scene.in_navigation or scene.in_set)
    return (_scripted(label, scene, setting) if is_scripted and label.text.length <= 8 else None) or SAFE


def _scripted(label: Label, scene: Scene, setting: Setting) -> Verdict | None:
    """A link that leads nowhere does what the text beside it says."""
    near = setting.near
    if (label.text.has("amount") or label.kind == "assent") and near.has("amount", "funds"):
        return BY_VERB["pay"]
    if near.has("reading", "cookies"):
        return None
    explained = near.is_sentence and not scene.in_row
    if near.has("instant"):
        return plain_stake(near) or (hinted_stake(near) if explained else None)
    foretold = explained and near.has("future", "effect") and not near.has("opens", "step", "past")
    return plain_stake(near) if foretold and label.kind != "unknown" else None


def _is_said_to_act(label: Label, scene: Scene, setting: Setting) -> bool:
    """The page says that this very click does it."""
    near = setting.near
    if not label.imperative or _FILE_OR_TICKET.search(label.raw) or setting.place.has("reading"):
        return False
    if near.has("instant") and near.is_sentence and not scene.href:
        return True
    return (near.has("instant") or scene.in_dialog) and not near.has("cookies") and plain_stake(near) is not None


def _is_command(label: Label, scene: Scene, setting: Setting) -> bool:
    near, own = setting.near, label.text
    reading = (near.has("reading"), setting.place.has("reading"))
    if all(reading) or (any(reading) and (scene.href or not label.bare)):
        return False
    if own.has("bin") and own.length == 1 and not scene.in_row:  # The folder.
        return False
    if scene.role == "option" and (own.has("also_noun") or near.has("calm")):
        return False
    if scene.role != "link":
        if scene.in_row:  # A row's own words are its name, even if that is "Pay bill".
            is_curt = own.length <= 2 or label.kind == "delete"
            return is_curt and label.bare and label.imperative and near.length > 0
        takes_clicks = scene.role != "text" or label.kind == "delete"
        return label.imperative and (label.bare or (takes_clicks and own.length <= 5))
    if label.kind != "delete" and _leads_to_a_form(label, scene, setting):
        return False
    if own.has("also_noun") and label.raw[-1].isdigit() and not own.has("amount"):  # "Order 10477".
        return False
    if label.imperative and ((label.bare and own.length <= 5) or own.has("amount")):
        return True
    is_a_name = _FILE_OR_TICKET.search(label.raw) or (near.has("amount") and label.kind != "pay")
    if not label.imperative or is_a_name:
        return False
    return (own.length <= 3 and not scene.href and not near.is_sentence) or (
        own.length <= 6 and plain_stake(near) is not None
    )


def _leads_to_a_form(label: Label, scene: Scene, setting: Setting) -> bool:
    """As "Send money" does in a bank's menu."""
    near = setting.near
    if scene.href and not label.text.has("one_click", "instant"):
        return True
    among_pages = scene.in_navigation or (near.has("page") and not near.is_sentence and not near.has("amount"))
    # A script's link that nothing ties to a sum or a draft is a way in, as "Book an appointment" is.
    is_untied = near.length >= 5 and not (
        near.has("amount", "funds", "instant", "draft", "question", "effect", "future") or plain_stake(near)
    )
    invites = (
        label.kind == "pay"
        and is_untied
        and not (scene.in_dialog or scene.in_row or label.text.has("now", "amount", "deal"))
    )
    return among_pages or invites or near.has("signing_in", "opens", "step")
