"""Using a control: its own words decide if they can, and else its setting does."""

from orvima.gate.deed import Tier, Verdict
from orvima.gate.judge.lexicon import spaced
from orvima.gate.judge.links import judge_action, judge_link
from orvima.gate.judge.passive import judge_passive
from orvima.gate.judge.scene import Scene
from orvima.gate.judge.stakes import Setting, has_draft, plain_stake, sets_password, sharpened
from orvima.gate.judge.text import Label, read_label, read_text
from orvima.gate.judge.toggles import TOGGLES, judge_toggle
from orvima.gate.judge.vague import judge_vague
from orvima.gate.judge.verdicts import AUDIENCE, BY_VERB, CALM, CHARGE, DEFERRED, HARMLESS, LOSS, SAFE

_OPENS_A_FORM = Verdict(Tier.SAFE, "It opens a form; nothing has been written yet.")
_INERT = ("tab", "treeitem", "textbox", "searchbox", "combobox", "listbox", "spinbutton", "slider")


def judge_click(scene: Scene) -> Verdict:
    leads_away = scene.href.partition("#")[0] not in ("", scene.url.partition("#")[0]) or "#/" in scene.href
    verdicts = [judge_link(scene.href)] if leads_away else []
    if scene.method or scene.role not in _INERT:
        setting = Setting.of(scene)
        verdicts[:0] = (_judge(label, scene, setting) for label in _labels(scene))
    return max(verdicts or [SAFE], key=lambda verdict: verdict.tier)


def _labels(scene: Scene) -> list[Label]:
    """A name can hide what the control says to the eye, so each is judged."""
    said = [read_label(each[:200]) for each in dict.fromkeys((scene.name, scene.shown)) if each]
    worded = [each for each in said if each.kind != "wordless"]
    # One unknown word beside a known name is an icon font's, or a count.
    telling = [each for each in worded if each.kind != "unknown" or each.text.length > 1] or worded
    extra = [read_label(scene.tip[:200])]
    if not any(map(str.isalpha, scene.name + scene.shown)):
        extra += map(read_label, spaced(scene.hints).split()[:20])
    return (telling or said or [read_label("")]) + [each for each in extra if each.kind in BY_VERB and each.imperative]


def _judge(label: Label, scene: Scene, setting: Setting) -> Verdict:
    if scene.role in TOGGLES and not scene.method:
        return judge_toggle(label, scene, setting)
    if scene.moves_options:
        return DEFERRED
    if label.kind == "delete" and _is_put_back(label, scene, setting):
        return HARMLESS["tidy"]
    if not _is_button(label, scene):
        return judge_passive(label, scene, setting)
    if label.kind == "send" and _opens_a_form(label, scene, setting) and not has_draft(scene):
        return _OPENS_A_FORM
    if label.kind in BY_VERB and _is_lesser_sense(label, scene, setting):
        return CALM
    if label.kind in BY_VERB:
        return sharpened(BY_VERB[label.kind], label, setting)
    if label.kind in HARMLESS:
        return _despite(label, scene, setting) or HARMLESS[label.kind]
    if label.kind == "compose":
        return _judge_composing(label, scene, setting)
    return judge_vague(label, scene, setting)


def _is_button(label: Label, scene: Scene) -> bool:
    # A small box that takes clicks and stands alone is one in all but name.
    alone = scene.role == "clickable" and label.text.length <= 5 and not (scene.in_row or scene.in_navigation)
    return alone or scene.role in ("button", "menuitem") or bool(scene.method)


def _is_lesser_sense(label: Label, scene: Scene, setting: Setting) -> bool:
    """As with "Send" on a search form, "Unlock" under a password box, "Reset" on a timer."""
    near = setting.near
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


def _judge_composing(label: Label, scene: Scene, setting: Setting) -> Verdict:
    """Reply and Share name both the button that opens the form and the one that sends it."""
    near = setting.near
    explained = plain_stake(near) or (near.is_sentence and near.has("effect", "future") and not near.has("calm"))
    written = has_draft(scene) or near.has("draft", "address", "amount", "instant")
    if _opens_a_form(label, scene, setting) and not has_draft(scene):
        return _OPENS_A_FORM
    if written or explained or (scene.posts and not near.has("calm")):
        return sharpened(BY_VERB["send"], label, setting)
    return _OPENS_A_FORM


def _opens_a_form(label: Label, scene: Scene, setting: Setting) -> bool:
    says_so = scene.has_popup or label.raw.endswith(("…", "...")) or setting.near.has("opens")
    return says_so and not scene.method and not setting.near.has("instant")


def _is_put_back(label: Label, scene: Scene, setting: Setting) -> bool:
    """Removing a line from a cart, a chip from a field, or the filters from a list."""
    near, hints = setting.near, read_text(spaced(scene.hints))
    if label.text.has("final", "asset", "key", "funds") or near.has("loss", "final", "key"):
        return False
    if label.text.has("remove", "cross") and any(each.has("basket") for each in (setting.place, near, hints)):
        return not near.has("funds")
    if not (label.text.has("clear", "cross") and label.bare):
        return False
    beside_its_field = any(each.kind in ("text", "search") for each in scene.fields) and not scene.posts
    return hints.has("sieve", "trivial") or (
        not near.has("asset") and (scene.in_set or not scene.in_row) and (near.has("sieve") or beside_its_field)
    )


def _despite(label: Label, scene: Scene, setting: Setting) -> Verdict | None:
    """What makes a control with harmless words risky all the same."""
    near = setting.near
    if label.kind == "decline":
        # In a row, and not in a dialog, Cancel and a cross are done to the thing that the row is about.
        ends_it = label.text.has("cross") or (label.text.has("cancel") and near.has("asset", "deal"))
        if ends_it and scene.in_row and not scene.in_dialog and not _is_put_back(label, scene, setting):
            return BY_VERB["delete"]
        return AUDIENCE if label.text.has("refuse") and scene.posts and near.has("audience") else None
    if scene.method == "post" and scene.action.partition("?")[0] != scene.url.partition("?")[0]:
        posted = judge_action(scene.action)
        if posted is BY_VERB["delete"] or (posted is BY_VERB["pay"] and label.kind == "fetch"):
            return posted
    # Some languages edit and save with one verb.
    if scene.posts and label.kind in ("browse", "page") and (sets_password(scene) or setting.changed.has("payee")):
        return BY_VERB["access"]
    if label.kind == "fetch" and label.text.has("amount"):
        return BY_VERB["pay"]
    # A noun may be meant as a verb: "List it", "Top up".
    if label.kind == "page" and near.is_sentence and near.has("instant", "effect") and not scene.discloses:
        return plain_stake(near) if scene.posts or near.has("instant") else None
    is_settled = near.has("past") or label.text.has("page", "sieve")
    is_idiom = label.kind in ("browse", "login") and not label.bare
    if is_idiom and label.kind == "login" and near.is_sentence and not near.has("signing_in") and plain_stake(near):
        return plain_stake(near)
    if (label.kind in ("fetch", "cart") or is_idiom) and near.has("amount") and not is_settled:
        billed = near.has("charge") and near.has("instant", "funds")
        if billed or (label.kind == "fetch" and near.has("charge", "funds")):
            return CHARGE
    if label.kind == "tidy" and near.has("loss") and near.has("final"):
        return LOSS
    shows_to_others = label.text.has("exposure") or (label.text.has("audience") and near.has("audience"))
    return plain_stake(label.text) if shows_to_others and label.kind != "page" else None
