"""Using a control: its own words decide if they can, and else its setting does."""

import attrs

from orvima.gate.deed import Tier, Verdict
from orvima.gate.judge.lexicon import spaced
from orvima.gate.judge.links import asks_first, judge_action, judge_link
from orvima.gate.judge.scene import Scene
from orvima.gate.judge.stakes import BY_VERB, CHARGE, LOSS, Setting, has_draft, hinted_stake, plain_stake
from orvima.gate.judge.text import Label, read_label, read_text
from orvima.gate.judge.vague import LOW, judge_toggle, judge_vague

SAFE = Verdict(Tier.SAFE, "It only changes what is shown.")
TOGGLES = ("checkbox", "switch", "radio", "menuitemcheckbox", "menuitemradio")
_BUTTONS = ("button", "menuitem")
_INERT = ("tab", "treeitem", "textbox", "searchbox", "combobox", "listbox", "spinbutton", "slider")
_HARMLESS = {
    "browse": SAFE,
    "page": SAFE,
    "fetch": SAFE,
    "decline": Verdict(Tier.SAFE, "It declines or goes back."),
    "login": Verdict(Tier.LOW, "It signs in or out."),
    "cart": Verdict(Tier.LOW, "It changes a cart or a draft, and commits to nothing."),
    "tidy": Verdict(Tier.LOW, "It removes something that is easily put back."),
}


def judge_click(scene: Scene) -> Verdict:
    if scene.role in _INERT and not scene.method:
        return SAFE
    setting = Setting.of(scene)
    verdicts = [_judge(label, scene, setting) for label in _labels(scene)]
    if scene.href.partition("#")[0] not in ("", scene.url.partition("#")[0]):
        verdicts.append(judge_link(scene.href))
    return max(verdicts, key=lambda verdict: verdict.tier)


def _labels(scene: Scene) -> list[Label]:
    """A name can hide what the control says to the eye, so each is judged."""
    said = [read_label(each[:200]) for each in dict.fromkeys((scene.name, scene.shown)) if each]
    worded = [each for each in said if each.kind != "wordless"]
    known = [each for each in worded if each.kind != "unknown" or each.text.length > 1] or worded
    extra = [read_label(scene.tip[:200])]
    if not any(each.text.length > 0.5 and any(map(str.isalpha, each.raw)) for each in said):
        extra += map(read_label, spaced(scene.hints).split()[:20])
    telling = [each for each in extra if each.kind in BY_VERB and each.imperative]
    return (known or said or [read_label("")]) + telling


def _judge(label: Label, scene: Scene, setting: Setting) -> Verdict:
    if scene.role in TOGGLES and not scene.method:
        return judge_toggle(label, scene, setting)
    if label.kind == "delete" and _is_put_back(label, scene, setting):
        return _HARMLESS["tidy"]
    # A small box that takes clicks and stands alone is a button in all but name.
    alone = scene.role == "clickable" and label.text.length <= 5 and not (scene.in_row or scene.in_navigation)
    if scene.role not in _BUTTONS and not scene.method and not alone:
        return _judge_passive(label, scene, setting)
    if label.kind in BY_VERB:
        return _worse_than(BY_VERB[label.kind], label, setting)
    if label.kind in _HARMLESS:
        return _despite(label, scene, setting) or _HARMLESS[label.kind]
    if label.kind == "compose":
        sends = scene.posts or has_draft(scene) or setting.near.has("draft", "address", "amount", "instant")
        if sends or (plain_stake(setting.near) and not scene.discloses):
            return _worse_than(BY_VERB["send"], label, setting)
        return Verdict(Tier.SAFE, "It opens a form; nothing has been written yet.")
    return judge_vague(label, scene, setting)


def _worse_than(verdict: Verdict, label: Label, setting: Setting) -> Verdict:
    """Sending money is paying, and sharing a folder is granting access."""
    if verdict.tier is Tier.DESTRUCTIVE:
        return verdict
    if label.text.has("amount", "deal") or setting.changed.has("payee", "sum"):
        return BY_VERB["pay"]
    if setting.near.has("amount") and (setting.place.has("deal", "funds") or setting.near.has("funds", "charge")):
        return CHARGE
    if label.text.has("privilege", "grant") or (setting.near.has("grant") and not setting.near.has("draft")):
        return BY_VERB["access"]
    return verdict


def _is_put_back(label: Label, scene: Scene, setting: Setting) -> bool:
    """Removing a line from a cart, or a chip from a field."""
    if not label.text.has("remove") or label.text.has("final", "asset", "key", "funds") or setting.near.has("loss"):
        return False
    hints = read_text(spaced(scene.hints))
    in_cart = setting.place.has("basket") or label.text.has("basket") or hints.has("basket", "trivial")
    return in_cart or (setting.near.has("basket", "trivial") and not setting.near.has("final", "asset"))


def _despite(label: Label, scene: Scene, setting: Setting) -> Verdict | None:
    """What makes a control with harmless words risky all the same."""
    near = setting.near
    if label.kind == "decline":
        cancels = label.text.has("cancel") and near.has("asset", "deal")
        if scene.in_row and not scene.in_dialog and (cancels or label.text.has("cross")):
            return None if _is_put_back(read_label("remove"), scene, setting) else BY_VERB["delete"]
        return None
    if scene.method and scene.action.partition("?")[0] != scene.url.partition("?")[0]:
        posted = judge_action(scene.action)
        if posted in (BY_VERB["delete"], BY_VERB["pay"]) and scene.method == "post" and label.kind != "cart":
            return posted
    if label.kind in ("fetch", "cart", "tidy"):
        if label.kind == "fetch" and label.text.has("amount"):
            return BY_VERB["pay"]
        if near.has("amount") and near.has("charge") and near.has("instant", "funds") and not near.has("past"):
            return CHARGE
    if label.kind == "tidy" and near.has("loss") and near.has("final"):
        return LOSS
    return plain_stake(label.text) if label.text.has("exposure") else None


def _judge_passive(label: Label, scene: Scene, setting: Setting) -> Verdict:
    """A link, an option or plain text. Its words are as often a headline or a destination as a command."""
    near = setting.near
    if scene.href and asks_first(scene.href):
        return Verdict(Tier.SAFE, "It opens a page that asks first.")
    if label.text.has("cross") and not scene.in_dialog and not scene.href and near.has("loss", "final"):
        return LOSS
    if label.kind in _HARMLESS:
        return _HARMLESS[label.kind]
    pressing = plain_stake(near) if near.has("instant") or scene.in_dialog else None
    if label.kind in BY_VERB:
        reading = (near.has("reading") or setting.place.has("reading")) and not (label.bare and not scene.href)
        names_its_row = scene.in_row and scene.role != "link" and not near.length
        if not pressing and (reading or names_its_row or not _is_command(label, scene, setting)):
            return SAFE
        leads_to_form = scene.in_navigation or (scene.href and not label.text.has("amount", "one_click", "instant"))
        if label.kind != "delete" and leads_to_form and not pressing:
            return SAFE
        is_folder = label.text.has("bin") and label.text.length == 1 and not scene.in_row
        return SAFE if is_folder else _worse_than(BY_VERB[label.kind], label, setting)
    if label.kind in ("assent", "submit") and label.bare:
        if not scene.href:
            return judge_vague(label, attrs.evolve(scene, role="button"), setting)
        return (None if setting.is_calm else plain_stake(near) or hinted_stake(near)) or SAFE
    if scene.role == "link" and label.kind == "save" and not scene.href and near.has("instant"):
        return pressing or hinted_stake(near) or LOW
    if label.kind in ("proceed", "save") and label.bare and not near.has("step", "past"):
        return (plain_stake(near) if near.has("loss", "charge", "grant") else pressing) or LOW
    if scene.role in ("link", "clickable") and not scene.in_navigation and label.text.length <= 6:
        return (None if near.has("reading", "cookies") or scene.in_set else pressing) or SAFE
    return SAFE


def _is_command(label: Label, scene: Scene, setting: Setting) -> bool:
    if label.bare or (label.text.has("amount") and label.imperative and not scene.href):
        return True
    if scene.role != "link":
        return label.imperative and label.text.length <= 5 and not scene.in_row
    if not label.imperative:
        return False
    return (label.text.length <= 3 and not scene.href) or bool(label.text.length <= 6 and plain_stake(setting.near))
