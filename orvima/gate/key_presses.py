"""Judges a key press as the click or command that it stands for."""

from orvima.gate.action import Tier, Verdict
from orvima.gate.judge import ElementContext, judge_click, judge_drag, judge_entry, judge_fill
from orvima.gate.judge.context_rules import ContextFeatures, saving_risk
from orvima.gate.judge.fields import may_matter
from orvima.gate.judge.toggles import TOGGLES
from orvima.gate.judge.verdicts import DELETES_SELECTION, ORDINARY, UNSAFE_SITE, recognised, riskiest
from orvima.page.keys import ALT, CONTROL, META, SHIFT, Chord
from orvima.page.reading.element_context import spelled

_MOVES = ("ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight", "Home", "End", "PageUp", "PageDown")
# What mail, chat and file apps commonly bind, with Control or Meta written Mod.
_SENDS = ("alt+s", "mod+shift+d")
_DELETES = ("#", "shift+#", "mod+d")
# Keys that move, close, rename, select, copy, paste, undo, find or format, wherever they are pressed.
_USUAL_KEYS = ("Tab", "Escape", "F2", "Shift", "Control", "Alt", "Meta", *_MOVES)
_USUAL_CHORDS = tuple(f"mod+{letter}" for letter in "abcfiuvxyz")
# A shell takes these for Enter, and what is pasted may end in one.
_ENTERS_IN_A_TERMINAL = ("mod+j", "mod+m", "mod+o", "mod+v", "mod+shift+v", "shift+insert")
_HARMLESS = recognised(Tier.LOW, "This key submits and deletes nothing.")
_UNDECLARED = Verdict(Tier.LOW, "The page does not say what this key does.")


def is_field(context: ElementContext) -> bool:
    return context.takes_text or context.role in ("textbox", "combobox", "listbox", "spinbutton")


def is_command(chord: Chord) -> bool:
    return bool(chord.modifiers & (CONTROL | META | ALT))


def _portable(chord: Chord) -> str:
    return spelled(chord).replace("Control", "Mod").replace("Meta", "Mod").lower()


def runs_code(context: ElementContext, chord: Chord) -> bool:
    if context.runs == "terminal":
        return chord.key.key == "Enter" or _portable(chord) in _ENTERS_IN_A_TERMINAL
    return context.runs == "cell" and chord.key.key == "Enter" and bool(chord.modifiers)


def judge_key(context: ElementContext, chord: Chord) -> Verdict:
    key, keys = chord.key.key, _portable(chord)
    if context.is_browser_warning and key.isalpha() and len(key) == 1:  # A typed phrase skips the warning.
        return UNSAFE_SITE
    if (key == "Enter" and is_command(chord) and context.role != "link") or keys in _SENDS:
        return riskiest(judge_entry(context, forced=True), judge_click(context))
    if keys == "mod+s":
        return saving_risk(context, ContextFeatures.of(context)) or ORDINARY
    if key == "Enter" and (is_field(context) or context.role in (*TOGGLES, "slider")):
        if context.multiline and (chord.modifiers & SHIFT or context.runs):
            return _HARMLESS if context.runs else _UNDECLARED  # Shift+Enter starts a line, or runs a query.
        return riskiest(judge_entry(context), judge_click(context))
    if context.takes_text:
        return _in_text(context, chord)
    if key in ("Enter", " "):
        return judge_click(context.partner if context.partner and context.partner.role == "option" else context)
    if (key in ("Delete", "Backspace") or keys in _DELETES) and not is_field(context):
        return DELETES_SELECTION
    if context.role == "slider" and key in _MOVES:
        return judge_drag(context, context)
    if context.role == "radio" and key in _MOVES:
        return judge_click(context)
    is_usual = key in _USUAL_KEYS or keys in _USUAL_CHORDS or (is_field(context) and not is_command(chord))
    return _HARMLESS if is_usual else _UNDECLARED


def _in_text(field: ElementContext, chord: Chord) -> Verdict:
    key = chord.key.key
    if is_command(chord) and len(key) == 1 and _portable(chord) not in _USUAL_CHORDS:
        return _UNDECLARED
    if not may_matter(field.name, "", chord.key.text):
        return _HARMLESS
    verdict = judge_fill(field)
    # A field that is held for its text was asked about when that went in.
    return _HARMLESS if verdict.tier.held and key in _USUAL_KEYS else verdict
