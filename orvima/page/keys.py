"""Key names and chords, as CDP key events on a US layout. Pure."""

import re
import string

import attrs

from orvima import system
from orvima.cdp.connection import Json
from orvima.errors import OrvimaError

ALT, CONTROL, META, SHIFT = 1, 2, 4, 8


@attrs.frozen
class Key:
    key: str
    code: str = ""
    number: int = 0
    text: str = ""
    shifted: bool = False


_MODIFIER_KEYS = {
    ALT: Key("Alt", "AltLeft", 18),
    CONTROL: Key("Control", "ControlLeft", 17),
    META: Key("Meta", "MetaLeft", 91),
    SHIFT: Key("Shift", "ShiftLeft", 16),
}
_NUMBERS = {
    "Backspace": 8, "Tab": 9, "CapsLock": 20, "Escape": 27, "PageUp": 33, "PageDown": 34, "End": 35, "Home": 36,
    "ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40, "Insert": 45, "Delete": 46, "ContextMenu": 93,
} | {f"F{n}": 111 + n for n in range(1, 13)}  # fmt: skip
_PUNCTUATION = {
    "Backquote": ("`~", 192), "Minus": ("-_", 189), "Equal": ("=+", 187), "BracketLeft": ("[{", 219),
    "BracketRight": ("]}", 221), "Backslash": ("\\|", 220), "Semicolon": (";:", 186), "Quote": ("'\"", 222),
    "Comma": (",<", 188), "Period": (".>", 190), "Slash": ("/?", 191),
}  # fmt: skip
_PAIRS = (
    _PUNCTUATION
    | {f"Digit{n}": (f"{n}{above}", 48 + n) for n, above in enumerate(")!@#$%^&*(")}
    | {f"Key{letter}": (letter.lower() + letter, ord(letter)) for letter in string.ascii_uppercase}
)
_CHARACTERS = {
    character: Key(character, code, number, character, shifted=bool(level))
    for code, (pair, number) in _PAIRS.items()
    for level, character in enumerate(pair)
} | {" ": Key(" ", "Space", 32, " "), "\n": Key("Enter", "Enter", 13, "\r")}
_NAMED = (
    {name.lower(): Key(name, name, number) for name, number in _NUMBERS.items()}
    | {code.lower(): _CHARACTERS[pair[0]] for code, (pair, _) in _PAIRS.items()}
    | {key.key.lower(): key for key in _MODIFIER_KEYS.values()}
    | {"enter": _CHARACTERS["\n"], "space": _CHARACTERS[" "], "plus": _CHARACTERS["+"]}
)
_ALIASES = {
    "ctrl": "control", "cmd": "meta", "command": "meta", "win": "meta", "option": "alt", "return": "enter",
    "esc": "escape", "del": "delete", "spacebar": "space", "up": "arrowup", "down": "arrowdown",
    "left": "arrowleft", "right": "arrowright", "pgup": "pageup", "pgdn": "pagedown",
}  # fmt: skip
# On macOS the system, not the browser, turns keys into editing commands, so synthetic keys must name them.
_MAC_COMMANDS = {
    (META, "KeyA"): "selectAll", (META, "KeyC"): "copy", (META, "KeyX"): "cut", (META, "KeyV"): "paste",
    (META, "KeyZ"): "undo", (META | SHIFT, "KeyZ"): "redo", (META, "Backspace"): "deleteToBeginningOfLine",
    (ALT, "Backspace"): "deleteWordBackward", (CONTROL, "KeyA"): "moveToBeginningOfParagraph",
    (CONTROL, "KeyE"): "moveToEndOfParagraph",
}  # fmt: skip
_MAC_MOVES = {
    (META, "ArrowLeft"): "moveToLeftEndOfLine", (META, "ArrowRight"): "moveToRightEndOfLine",
    (META, "ArrowUp"): "moveToBeginningOfDocument", (META, "ArrowDown"): "moveToEndOfDocument",
    (ALT, "ArrowLeft"): "moveWordLeft", (ALT, "ArrowRight"): "moveWordRight",
}  # fmt: skip
_MAC_COMMANDS |= _MAC_MOVES | {
    (modifier | SHIFT, code): f"{command}AndModifySelection" for (modifier, code), command in _MAC_MOVES.items()
}


@attrs.frozen
class Chord:
    key: Key
    modifiers: int = 0

    def events(self) -> list[Json]:
        """The parameters of each `Input.dispatchKeyEvent`, from the first key down to the last key up."""
        downs, ups = [], []
        pressed = 0
        for bit, modifier in _MODIFIER_KEYS.items():
            if self.modifiers & bit:
                ups.append(_event("keyUp", modifier, pressed))
                pressed |= bit
                downs.append(_event("rawKeyDown", modifier, pressed))
        pressed |= SHIFT if self.key.shifted else 0
        text = "" if pressed & ~SHIFT else self.key.text
        down = _event("keyDown" if text else "rawKeyDown", self.key, pressed) | {"text": text, "unmodifiedText": text}
        if system.MAC and (command := _MAC_COMMANDS.get((pressed, self.key.code))):
            down["commands"] = [command]
        return [*downs, down, _event("keyUp", self.key, pressed), *reversed(ups)]


def _event(kind: str, key: Key, modifiers: int) -> Json:
    return {"type": kind, "key": key.key, "code": key.code, "windowsVirtualKeyCode": key.number, "modifiers": modifiers}


def character_key(character: str) -> Key:
    return _CHARACTERS.get(character) or Key(character, text=character)


def _plain(name: str) -> str:
    name = re.sub(r"[\s_]", "", name).lower()
    if name in ("mod", "controlormeta", "cmdorctrl"):
        return "meta" if system.MAC else "control"
    return _ALIASES.get(name, name)


def modifier_bits(names: list[str]) -> int:
    known = {key.key.lower(): bit for bit, key in _MODIFIER_KEYS.items()}
    for name in names:
        if _plain(name) not in known:
            raise OrvimaError("bad_argument", f"{name!r} is not a modifier. Use Control, Shift, Alt, Meta or Mod.")
    return sum({known[_plain(name)] for name in names})


def parse_chord(chord: str) -> Chord:
    """Read "Enter", "a", "Control+Shift+K" or "Mod++"."""
    if len(chord) == 1:
        names, last = [], chord
    else:
        *names, last = re.split(r"\s*\+\s*(?=.)", chord.strip())
    modifiers = modifier_bits(names)
    if len(last) == 1 and (last.isprintable() or last == "\n"):
        # "Control+A" names the key; only Shift makes it a capital.
        if last.isascii() and last.isalpha() and modifiers:
            last = last.lower()
        key = character_key(last)
        if modifiers & SHIFT and key.code in _PAIRS:
            key = _CHARACTERS[_PAIRS[key.code][0][1]]
        return Chord(key, modifiers)
    if _plain(last) not in _NAMED:
        raise OrvimaError(
            "bad_argument",
            "That is not a key. Give one such as Enter, Tab, ArrowDown, a or Mod+A; browse_type sends text.",
        )
    return Chord(_NAMED[_plain(last)], modifiers)
