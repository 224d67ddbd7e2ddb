"""Controls whose words do not say what they do: OK, Save, Continue, a switch, or words that are not known."""

from orvima.gate.deed import Tier, Verdict
from orvima.gate.judge.links import judge_action
from orvima.gate.judge.scene import Scene
from orvima.gate.judge.stakes import (
    BY_VERB,
    CHARGE,
    UNKNOWN,
    Setting,
    form_stake,
    hinted_stake,
    plain_stake,
)
from orvima.gate.judge.text import Label, read_text

LOW = Verdict(Tier.LOW, "Nothing in it or around it speaks of sending, paying, deleting or access.")
_CALM = Verdict(Tier.LOW, "It belongs to a search, a sign-in or a choice of what is shown.")
# With more fields than this a form edits a record, and its small print is about the fields.
_FEW_FIELDS = 2


def judge_vague(label: Label, scene: Scene, setting: Setting) -> Verdict:
    near = setting.near
    is_choice = (scene.discloses or scene.in_navigation or scene.in_set) and not scene.posts
    if not is_choice and (stake := form_stake(scene, setting)):
        return stake
    names_access = label.text.has("privilege", "grant") or (label.text.has("key") and label.kind == "save")
    if names_access and not (scene.discloses or scene.in_navigation):
        return BY_VERB["access"]
    if excuse := _excuse(label, setting):
        return excuse
    if label.text.has("amount") and not (scene.discloses or setting.is_calm or label.text.has("basket")):
        return BY_VERB["pay"]
    if is_choice and label.kind not in ("assent", "submit"):
        return (plain_stake(near) if near.has("instant", "future") and not scene.discloses else None) or LOW
    if stake := plain_stake(label.text) or plain_stake(near):
        only_priced = stake is CHARGE and not near.has("instant", "future", "funds", "final")
        if not (only_priced and (near.has("calm") or scene.method == "get")):
            return stake
    stake = judge_action(scene.action or scene.url) if scene.method else None
    if stake and (stake is BY_VERB["delete"] or (scene.posts and label.kind != "proceed" and not setting.is_calm)):
        return stake
    if setting.is_calm or scene.method == "get":
        return _CALM
    return _by_kind(label, scene, setting) or LOW


def _excuse(label: Label, setting: Setting) -> Verdict | None:
    """Settings that are full of alarming words, and harmless."""
    near = setting.near
    if (near.has("cookies") or label.text.has("cookies")) and not near.has("loss", "amount", "final"):
        return Verdict(Tier.LOW, "It answers a cookie notice.")
    is_over = near.has("past") and not near.has("question", "future", "final")
    if is_over and label.text.has("acknowledge") and label.bare:
        return Verdict(Tier.SAFE, "It dismisses a notice of what has already happened.")
    ends_here = near.has("last", "instant", "final", "loss", "grant") or (label.kind == "submit" and label.bare)
    if near.has("step") and not ends_here and not (near.has("charge") and near.has("future", "funds")):
        return Verdict(Tier.LOW, "It leads to a further step.")
    return None


def _by_kind(label: Label, scene: Scene, setting: Setting) -> Verdict | None:
    near, kind = setting.near, label.kind
    if kind in ("save", "proceed"):
        return _judge_routine(label, scene, setting)
    hinted = hinted_stake(near)
    if kind in ("assent", "submit"):
        further = plain_stake(read_text(scene.wider)) if scene.wider else None
        binds = kind == "submit" or scene.posts or near.has("question") or near.is_foreign
        if label.text.has("acknowledge") and not binds:
            return further or (hinted if near.has("future", "instant", "amount", "address") else None)
        return further or hinted or (UNKNOWN if binds or near.length else None)
    if scene.posts:
        return None if setting.place.has("basket") and not near.has("last") else hinted or UNKNOWN
    if kind == "wordless":
        return None
    # A script's button. One that the page takes the trouble to explain, or asks about, does something.
    explained = near.is_foreign or (near.is_sentence and near.length <= 45)
    if scene.in_row and not explained:
        return None
    return hinted or (UNKNOWN if explained or scene.in_dialog else None)


def _judge_routine(label: Label, scene: Scene, setting: Setting) -> Verdict | None:
    """Save, Add, Next and their like are most of what a form is for, so it takes more to hold them."""
    near = setting.near
    now = label.text.has("now") and label.kind == "save"
    if near.has("amount") and (now or near.has("last", "future") or setting.place.has("last")):
        return CHARGE
    if setting.changed.has("key") and label.kind == "save":
        return BY_VERB["access"]
    if setting.changed.has("sum") and (setting.changed.has("recipient") or setting.place.has("pay", "send")):
        return BY_VERB["pay"]
    if sum(each.kind != "hidden" for each in scene.fields) > _FEW_FIELDS or near.length > 45 or scene.in_row:
        return None
    if near.has("future", "instant", "last", "privilege", "payee") or (near.is_foreign and near.is_sentence):
        return hinted_stake(near) or UNKNOWN
    asks = near.has("question") and near.has("delete", "pay", "send", "access")
    about = label.kind == "save" and (near.has("key", "address") or (near.has("amount") and not label.bare))
    return hinted_stake(near) if asks or about else None


def judge_toggle(label: Label, scene: Scene, setting: Setting) -> Verdict:
    """A checkbox, a switch or a list, which may take effect with no button."""
    near, own = setting.near, label.text
    at_once = near.has("autosave")
    if scene.deferred and not at_once:
        return Verdict(Tier.LOW, "It changes a field, and nothing is submitted yet.")
    if own.has("exposure"):
        return BY_VERB["send"]
    shows = label.kind in ("browse", "page", "tidy", "login") or own.has("calm", "trivial", "select", "cookies")
    if (shows and not own.has("grant", "privilege")) or (near.has("calm", "cookies") and not near.has("grant", "loss")):
        return _CALM
    is_switch = scene.role == "switch" or at_once
    if scene.in_row and not is_switch and not own.has("grant", "privilege"):
        return Verdict(Tier.LOW, "It marks a row.")
    if own.has("grant", "privilege", "key"):
        return BY_VERB["access"]
    if own.has("agreement") and not is_switch:
        return LOW
    if label.kind in BY_VERB and (is_switch or label.kind in ("delete", "access")):
        return BY_VERB[label.kind]
    if stake := plain_stake(own) or (plain_stake(near) if is_switch or scene.role != "radio" else None):
        return stake
    if not is_switch:
        return LOW
    unexplained = not near.is_sentence and not near.is_foreign and not setting.place.has("key")
    return hinted_stake(near) or (LOW if unexplained else UNKNOWN)
