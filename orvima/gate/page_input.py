"""Turns input to a page into proposed actions: what the approval card shows, and which judge gives the verdict."""

import hashlib
import json
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from orvima.gate.action import ProposedAction, Tier, Verdict, always
from orvima.gate.judge import ElementContext, judge_choice, judge_click, judge_dialog, judge_drag, judge_entry
from orvima.gate.judge.text import has_amount, read_text
from orvima.gate.judge.toggles import TOGGLES
from orvima.gate.judge.verdicts import riskiest
from orvima.gate.ledger import without_clocks
from orvima.page.keys import ALT, CONTROL, META, SHIFT, Chord
from orvima.page.reading.element_context import spelled
from orvima.redact import shorten, shown_url
from orvima.urls import origin_of

_MOVES = ("ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight", "Home", "End", "PageUp", "PageDown")
# What mail, chat and file apps commonly bind, with Control or Meta written Mod.
_SENDS = ("Alt+s", "Mod+Shift+D")
_DELETES = ("#", "Shift+#", "Mod+d")
_PRIVATE_FILE = re.compile(r"(^|/)(\.ssh|\.aws|\.gnupg|\.kube|\.env\b|\.netrc|id_(rsa|ed25519))|\.(pem|key|p12|kdbx)$")
_SHORT_TEXT = 200
_HARMLESS_KEY = always(Tier.LOW, "This key submits and deletes nothing.")
_UNDECLARED_KEY = Verdict(Tier.LOW, "The page does not say what this key does.")
# Keys that move, close, select, copy, paste, undo, find or save, wherever they are pressed.
_USUAL_KEYS = ("Tab", "Escape", "Shift", "Control", "Alt", "Meta", *_MOVES)
_USUAL_CHORDS = tuple(f"Mod+{letter}" for letter in "acfsvxyz")


def _quoted(text: str) -> str:
    return json.dumps(shorten(text, 120), ensure_ascii=False)


def _named(context: ElementContext) -> str:
    hidden = any(map(str.isalpha, context.shown)) and context.shown.casefold() not in context.name.casefold()
    return f"{context.role} {_quoted(context.name)}" + (f" (it shows {_quoted(context.shown)})" if hidden else "")


def _turning(context: ElementContext) -> str:
    return "" if context.checked is None else f", turning it {'off' if context.checked else 'on'}"


def _nearby_text(context: ElementContext) -> str:
    """The card's context. Text after a control is often the status of its last use, so only amounts count there."""
    own = context.around if context.in_row or context.in_dialog else context.around.removesuffix(context.trailing)
    lines = own.splitlines()
    further = f"{context.wider}\n{context.trailing}".splitlines()
    lines += [line for line in further if has_amount(line) or "@" in line or re.match(r"To\b", line)]
    if sum(map(len, lines)) > _SHORT_TEXT:  # The last amount is the total, and must not be cut off.
        lines.insert(0, next((line for line in reversed(lines) if has_amount(line)), ""))
    target = context.href or (context.action if context.action != context.url else "")
    return " | ".join(dict.fromkeys(filter(None, [*lines, target and f"Address: {shown_url(target)}"])))


def _sends(context: ElementContext) -> dict[str, str]:
    sends: dict[str, str] = {}
    for field in context.fields:
        if field.value:
            sends[field.label] = f"{sends[field.label]}, {field.value}" if field.label in sends else field.value
    return sends


def _action(context: ElementContext, what: str, judge: Callable[[], Verdict], **sends: str) -> ProposedAction:
    site = origin_of(context.origin if context.origin.startswith("http") else context.url)
    nearby_text = _nearby_text(context)
    whole = json.dumps([*map(without_clocks, (what, nearby_text, context.unmasked)), context.values])
    digest = hashlib.sha256(whole.encode()).hexdigest()
    return ProposedAction(
        site=site, what=what, nearby_text=nearby_text, sends=sends | _sends(context), digest=digest, judge=judge
    )


def clicking(context: ElementContext, manner: str = "") -> ProposedAction:
    return _action(context, f"click {_named(context)}{manner}{_turning(context)}", partial(judge_click, context))


def harmless(url: str, what: str, reason: str) -> ProposedAction:
    return ProposedAction(site=origin_of(url), what=what, judge=always(Tier.LOW, reason))


def pressing(context: ElementContext, chord: Chord, typed: str = "") -> ProposedAction:
    """A key press. `typed` is the text that goes into the field before the key."""
    key, keys = chord.key.key, spelled(chord)
    usual = keys.replace("Control", "Mod").replace("Meta", "Mod")
    commanding = bool(chord.modifiers & (CONTROL | META | ALT))
    is_field = context.takes_text or context.role in ("textbox", "combobox", "listbox", "spinbutton")
    what = f"press {keys} {'in' if is_field else 'on'} {_named(context)}"
    what += _turning(context) if key == " " else ""
    is_usual = key in _USUAL_KEYS or usual.lower() in map(str.lower, _USUAL_CHORDS) or (is_field and not commanding)
    judge = _HARMLESS_KEY if is_usual else lambda: _UNDECLARED_KEY
    if (key == "Enter" and commanding and context.role != "link") or usual in _SENDS:
        judge = partial(_worst, partial(judge_entry, context, forced=True), partial(judge_click, context))
    elif key == "Enter" and (is_field or context.role in (*TOGGLES, "slider")):
        if not (context.multiline and chord.modifiers & SHIFT):
            judge = partial(_worst, partial(judge_entry, context), partial(judge_click, context))
    elif context.takes_text:
        pass
    elif key in ("Enter", " "):
        judge = partial(
            judge_click, context.partner if context.partner and context.partner.role == "option" else context
        )
    elif (key in ("Delete", "Backspace") or usual in _DELETES) and not is_field:
        judge = always(Tier.DESTRUCTIVE, "Outside a text field, this key deletes what is selected.")
    elif context.role == "slider" and key in _MOVES:
        judge = partial(judge_drag, context, context)
    elif context.role == "radio" and key in _MOVES:
        judge = partial(judge_click, context)
    if context.partner and context.partner.name and key == "Enter" and (is_field or commanding):
        what += f", which stands for {_named(context.partner)}"
        context = context.partner if context.partner.method else context
    return _action(context, what, judge, **({"Typed": typed} if typed else {}))


def _worst(*judges: Callable[[], Verdict]) -> Verdict:
    return riskiest(*(judge() for judge in judges))


def choosing(context: ElementContext, option: str) -> ProposedAction:
    return _action(context, f"choose {_quoted(option)} in {_named(context)}", partial(judge_choice, context, option))


def dragging(source: ElementContext, destination: ElementContext) -> ProposedAction:
    what = f"drag {_named(source)}" + (f" to {_named(destination)}" if destination != source else "")
    return _action(source, what, partial(judge_drag, source, destination))


def asks_for_secret(prompt: str) -> bool:
    return read_text(prompt).has("key", "funds")


def accepting(url: str, title: str, kind: str, message: str, text: str = "") -> ProposedAction:
    return ProposedAction(
        site=origin_of(url),
        what=f"accept the {kind} dialog {_quoted(message)}",
        nearby_text=message,
        sends={"Answer": text} if text else {},
        judge=partial(judge_dialog, kind, message, title, url),
    )


def attaching(context: ElementContext, paths: Sequence[Path]) -> ProposedAction:
    """Attaching counts as sending, since a page can read a file as soon as it is attached."""
    judge = always(Tier.OUTWARD, "It hands a file from this computer to the site.")
    if any(_PRIVATE_FILE.search(path.as_posix().lower()) for path in paths):
        judge = always(Tier.DESTRUCTIVE, "It hands the site a file that looks like a key or a credential.")
    files = {f"File {number}": f"{path} ({path.stat().st_size} bytes)" for number, path in enumerate(paths, 1)}
    names = ", ".join(_quoted(path.name) for path in paths[:5])
    return ProposedAction(
        site=clicking(context).site, what=f"attach {names} to {_named(context)}", sends=files, judge=judge
    )
