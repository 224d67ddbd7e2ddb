"""Where alarming words are harmless. A gate that nags gets switched off."""

from orvima.gate.deed import Tier, Verdict
from orvima.gate.judge.lexicon import spaced
from orvima.gate.judge.scene import Scene
from orvima.gate.judge.stakes import Setting, has_draft, is_among_others, plain_stake
from orvima.gate.judge.text import Label, read_text
from orvima.gate.judge.verdicts import CALM, HARMLESS, LOW

# Words that tie a consequence to this very click.
_FIRM = ("instant", "final", "loss", "grant", "funds")


def excuse(label: Label, scene: Scene, setting: Setting) -> Verdict | None:
    """For a button whose own words are vague."""
    near = setting.near
    is_listed = label.kind != "assent" and not scene.posts and is_among_others(label, scene)
    if is_listed and not near.has("amount", "loss", "final"):
        return LOW
    about_cookies = any(each.has("cookies") for each in (near, label.text)) or (
        setting.place.has("cookies") and label.kind == "save"
    )
    if about_cookies and not near.has("loss", "amount", "final"):
        return Verdict(Tier.LOW, "It answers a cookie notice.")
    is_over = near.has("past") and not near.has("question", "future", "final", "instant")
    if is_over and label.text.has("acknowledge") and label.bare and not (scene.posts and near.has("effect")):
        return Verdict(Tier.SAFE, "It dismisses a notice of what has already happened.")
    is_idle = not (scene.posts or setting.changed.length or near.has("instant", "future", "effect", "loss", "charge"))
    if is_idle and label.kind == "save" and label.text.has("revise") and not label.text.has("asset"):
        return Verdict(Tier.SAFE, "It opens something to be edited.")
    if label.text.has("restore") and label.bare and (near.has("bin") or setting.place.has("bin")):
        return Verdict(Tier.LOW, "It takes something out of the bin.")
    if near.has("opens") and label.kind == "proceed" and not (scene.posts or near.has("instant", "grant", "amount")):
        return Verdict(Tier.SAFE, "It opens something to be edited.")
    is_carted = label.kind in ("save", "unknown") and (near.has("carted") or label.text.has("carted"))
    if is_carted and not (near.has(*_FIRM, "last", "review") or label.text.has("now")):
        return HARMLESS["cart"]
    if label.kind in ("save", "proceed", "unknown") and only_inquires(label, scene, setting):
        return CALM
    midway = (near.has("midway") or setting.place.has("midway")) and label.kind == "proceed"
    ends_here = near.has("instant", "final", "loss", "grant") or (label.kind == "submit" and label.bare)
    ends_here = ends_here or (near.has("charge") and near.has("future", "funds")) or (near.has("last") and not midway)
    if (midway or near.has("step")) and not ends_here:
        return Verdict(Tier.LOW, "It leads to a further step.")
    return None


def only_inquires(label: Label, scene: Scene, setting: Setting) -> bool:
    """As "Check availability" and "Do you deliver here?" do, whatever the page is about."""
    near, own = setting.near, label.text
    if own.has("question") and not label.bare:
        return not near.has(*_FIRM, "audience", "address")
    pays = near.has("amount") and scene.posts and (label.bare or near.has("review", "last"))
    return own.has("look") and not (own.has("and", "message", "deal") or pays or plain_stake(near))


def is_put_back(label: Label, scene: Scene, setting: Setting) -> bool:
    """Removing a line from a cart, a chip from a field, or the filters from a list."""
    near, hints = setting.near, read_text(spaced(scene.hints))
    if label.text.has("final", "asset", "key", "funds") or near.has("loss", "final", "key"):
        return False
    if label.text.has("remove", "cross") and any(each.has("basket") for each in (setting.place, near, hints)):
        return not near.has("funds") and (setting.place.has("basket") or not near.has("asset"))
    if not (label.text.has("clear", "cross") and label.bare):
        return False
    beside_its_field = any(each.kind in ("text", "search") for each in scene.fields) and not scene.posts
    return hints.has("sieve", "trivial") or (
        not near.has("asset") and (scene.in_set or not scene.in_row) and (near.has("sieve") or beside_its_field)
    )


def is_lesser_sense(label: Label, scene: Scene, setting: Setting) -> bool:
    """As with "Send" on a search form, "Unlock" under a password box, "Reset" on a timer."""
    near = setting.near
    if label.kind == "send" and label.text.has("question") and only_inquires(label, scene, setting):
        return True
    only_looks = scene.method == "get" and near.has("browse", "calm") and not near.has("amount", "address")
    is_an_option = not label.bare and is_among_others(label, scene) and near.has("calm") and near.has("browse")
    if label.kind in ("pay", "send") and (only_looks or is_an_option) and not plain_stake(near):
        return True
    if label.text.length > 2.5 or not label.bare or label.text.has("asset", "deal", "final", "outright"):
        return False
    if plain_stake(near) or has_draft(scene, addressed=True) or near.has("instant", "future", "question"):
        return False
    if label.kind == "send":
        return setting.is_search and near.has("sieve")
    if label.kind == "access":
        return near.has("signing_in") and near.has("key") and near.has("instruction", "login")
    if scene.posts or scene.in_row or scene.in_dialog or not near.length or near.has("effect"):
        return False
    concerns_something = any(each.has("asset", "key", "deal") for each in (near, setting.place))
    return label.text.has("clear") and label.text.length <= 1 and not concerns_something


def opens_a_form(label: Label, scene: Scene, setting: Setting) -> bool:
    near = setting.near
    is_described = near.has("opens") and near.length <= 14 and not (scene.in_row or near.has("audience", "address"))
    says_so = scene.has_popup or label.raw.endswith(("…", "...")) or is_described
    return says_so and not (scene.method or near.has("instant") or has_draft(scene))
