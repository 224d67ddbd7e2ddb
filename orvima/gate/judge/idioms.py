"""Where harmless words are risky: "List it", "Watch now", "Cancel" in the row of an order."""

from orvima.gate.deed import Verdict
from orvima.gate.judge.excuses import is_put_back
from orvima.gate.judge.links import judge_action
from orvima.gate.judge.scene import Scene
from orvima.gate.judge.stakes import FEW_WORDS, Setting, is_foretold, plain_stake, sets_password
from orvima.gate.judge.text import Label
from orvima.gate.judge.verdicts import AUDIENCE, BY_VERB, CHARGE, LOSS


def despite(label: Label, scene: Scene, setting: Setting) -> Verdict | None:
    if label.kind == "decline":
        return _declining(label, scene, setting)
    return _by_form(label, scene, setting) or _by_price(label, setting) or _by_consequence(label, scene, setting)


def _declining(label: Label, scene: Scene, setting: Setting) -> Verdict | None:
    near = setting.near
    # In a row, and not in a dialog, Cancel and a cross are done to the thing that the row is about.
    ends_it = label.text.has("cross") or (label.text.has("cancel") and near.has("asset", "deal"))
    if ends_it and scene.in_row and not scene.in_dialog and not is_put_back(label, scene, setting):
        return BY_VERB["delete"]
    # "I no longer want to travel" submits a form, and says more than no.
    says_more = scene.posts and not (label.bare or scene.in_dialog or label.text.has("stay"))
    if says_more and near.is_sentence and (stake := plain_stake(near)):
        return stake
    return AUDIENCE if label.text.has("refuse") and scene.posts and near.has("audience") else None


def _by_form(label: Label, scene: Scene, setting: Setting) -> Verdict | None:
    if scene.method == "post" and scene.action.partition("?")[0] != scene.url.partition("?")[0]:
        posted = judge_action(scene.action)
        if posted is BY_VERB["delete"] or (posted is BY_VERB["pay"] and label.kind == "fetch"):
            return posted
    # Some languages edit and save with one verb.
    if not scene.posts or label.kind not in ("browse", "page"):
        return None
    if sets_password(scene):
        return BY_VERB["access"]
    return BY_VERB["pay"] if setting.changed.has("payee") and not label.text.has("look") else None


def _by_price(label: Label, setting: Setting) -> Verdict | None:
    near, fetches = setting.near, label.kind == "fetch"
    if fetches and label.text.has("amount"):
        return BY_VERB["pay"]
    if near.length > FEW_WORDS or not near.has("amount") or near.has("past") or label.text.has("page", "sieve"):
        return None
    may_buy = label.kind == "cart" or (label.kind in ("browse", "login") and not label.bare)
    billed = near.has("charge") and near.has("instant", "funds")
    return CHARGE if (may_buy and billed) or (fetches and near.has("charge", "funds")) else None


def _by_consequence(label: Label, scene: Scene, setting: Setting) -> Verdict | None:
    near, own, kind = setting.near, label.text, label.kind
    if kind == "page":  # The noun may be meant as a verb.
        acts = near.has("instant") or (scene.posts and near.has("effect"))
        return plain_stake(near) if acts and near.is_sentence and not scene.discloses else None
    shows_to_others = own.has("exposure") or (own.has("audience") and near.has("audience"))
    if shows_to_others and (scene.posts or near.is_sentence or not near.length):
        return AUDIENCE
    if kind in ("browse", "fetch") and scene.posts and not own.has("look") and is_foretold(near):
        return plain_stake(near) or (CHARGE if near.has("amount") else None)
    is_phrase = not label.bare and own.length >= 3 and not own.has("look", "page", "sieve", "basket")
    if kind in ("browse", "cart", "fetch") and is_phrase and near.is_sentence and near.length <= FEW_WORDS:
        told = near.has("grant") or (scene.posts and near.has("loss", "exposure", "audience"))
        if told and not near.has("unless", "step", "opens", "past"):
            return plain_stake(near) or AUDIENCE
    if kind == "login" and not label.bare and near.is_sentence and not near.has("signing_in"):
        return plain_stake(near)
    return LOSS if kind == "tidy" and near.has("loss") and near.has("final") else None
