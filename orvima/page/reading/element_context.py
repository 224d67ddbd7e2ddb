"""The questions that the gate asks of an element. They change nothing."""

from orvima.page.keys import ALT, CONTROL, META, SHIFT, Chord
from orvima.page.state.frames import ScriptCall

_MODIFIER_NAMES = {ALT: "Alt", CONTROL: "Control", META: "Meta", SHIFT: "Shift"}
CLICK_CONTEXT: ScriptCall = ("context",)


def modifier_names(modifiers: int) -> list[str]:
    return [name for bit, name in _MODIFIER_NAMES.items() if modifiers & bit]


def spelled(chord: Chord) -> str:
    """The chord as `aria-keyshortcuts` spells it."""
    return "+".join([*modifier_names(chord.modifiers), "Space" if chord.key.key == " " else chord.key.key])


def key_context(chord: Chord) -> ScriptCall:
    """Asks for the receiver's `context`, the controls that have `claimed` the key, and the `labels` it may choose."""
    return ("keyContext", chord.key.key, spelled(chord))


def choice_context(values: list[str]) -> ScriptCall:
    """Asks for a list's `context`, and the `labels` of the options that `values` name."""
    return ("choiceContext", values)


def code_context(several: bool) -> ScriptCall:
    """The code that a button would run: that of the selected cell, or of `several`. None if the page has no code."""
    return ("codeContext", several)
