"""Using a control: its own words decide if they can, and else its setting does."""

from orvima.gate.deed import Tier, Verdict
from orvima.gate.judge.excuses import is_lesser_sense, is_put_back, opens_a_form
from orvima.gate.judge.idioms import despite
from orvima.gate.judge.lexicon import spaced
from orvima.gate.judge.links import judge_link
from orvima.gate.judge.passive import judge_passive
from orvima.gate.judge.scene import Scene
from orvima.gate.judge.stakes import (
    FEW_WORDS,
    Setting,
    has_draft,
    plain_stake,
    sharpened,
)
from orvima.gate.judge.text import Label, read_label
from orvima.gate.judge.toggles import TOGGLES, judge_toggle
from orvima.gate.judge.vague import judge_vague
from orvima.gate.judge.verdicts import BY_VERB, CALM, DEFERRED, HARMLESS, SAFE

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
    if label.kind == "delete" and is_put_back(label, scene, setting):
        return HARMLESS["tidy"]
    if not _is_button(label, scene):
        return judge_passive(label, scene, setting)
    if label.kind in ("send", "compose") and opens_a_form(label, scene, setting):
        return _OPENS_A_FORM
    if label.kind in BY_VERB and is_lesser_sense(label, scene, setting):
        return CALM
    if label.kind in BY_VERB:
        return sharpened(BY_VERB[label.kind], label, setting)
    if scene.method in ("get", "script") and setting.typed == ["search"] and setting.shown_fields == 1:
        return Verdict(Tier.SAFE, "It searches.")
    if label.kind in HARMLESS:
        return despite(label, scene, setting) or HARMLESS[label.kind]
    if label.kind == "compose":
        return _judge_composing(label, scene, setting)
    return judge_vague(label, scene, setting)


def _is_button(label: Label, scene: Scene) -> bool:
    # A small box that takes clicks and stands alone is one in all but name.
    alone = scene.role == "clickable" and label.text.length <= 5 and not (scene.in_row or scene.in_navigation)
    return alone or scene.role in ("button", "menuitem") or bool(scene.method)


def _judge_composing(label: Label, scene: Scene, setting: Setting) -> Verdict:
    """Reply and Share name both the button that opens the form and the one that sends it."""
    near = setting.near
    if label.text.has("reply") and label.bare and not (scene.posts or has_draft(scene)):
        # The text around it is then the message that would be answered, and may say anything.
        is_written = near.has("draft") and near.length <= FEW_WORDS / 2
        return BY_VERB["send"] if is_written else _OPENS_A_FORM
    names_more = not label.bare and near.length >= 6 and not near.has("question")
    explained = near.is_sentence and (names_more or near.has("effect", "future"))
    written = has_draft(scene) or near.has("draft", "address", "amount", "instant")
    if written or plain_stake(near) or ((explained or scene.posts) and not near.has("calm")):
        return sharpened(BY_VERB["send"], label, setting)
    return _OPENS_A_FORM
