"""Input to a page as deeds: what a human is shown of it, and which judge rules on it."""

import hashlib
import json
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from orvima.gate.deed import Deed, Tier, Verdict, always
from orvima.gate.judge import Scene, judge_choice, judge_click, judge_dialog, judge_drag, judge_entry
from orvima.gate.judge.text import has_amount, read_text
from orvima.gate.judge.toggles import TOGGLES
from orvima.gate.ledger import without_clocks
from orvima.gate.sites import origin_of
from orvima.page.keys import ALT, CONTROL, META, SHIFT, Chord
from orvima.page.reading.element_context import spelled
from orvima.redact import shorten, shown_url

_MOVES = ("ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight", "Home", "End", "PageUp", "PageDown")
# What mail, chat and file apps commonly bind, with Control or Meta written Mod.
_SENDS = ("Alt+s", "Mod+Shift+D")
_DELETES = ("#", "Shift+#", "Mod+d")
_PRIVATE_FILE = re.compile(r"(^|/)(\.ssh|\.aws|\.gnupg|\.kube|\.env\b|\.netrc|id_(rsa|ed25519))|\.(pem|key|p12|kdbx)$")
_GLANCE = 200
_HARMLESS_KEY = always(Tier.LOW, "This key submits and deletes nothing.")


def _quoted(text: str) -> str:
    return json.dumps(shorten(text, 120), ensure_ascii=False)


def _named(scene: Scene) -> str:
    hidden = any(map(str.isalpha, scene.shown)) and scene.shown.casefold() not in scene.name.casefold()
    return f"{scene.role} {_quoted(scene.name)}" + (f" (it shows {_quoted(scene.shown)})" if hidden else "")


def _turning(scene: Scene) -> str:
    return "" if scene.checked is None else f", turning it {'off' if scene.checked else 'on'}"


def _setting(scene: Scene) -> str:
    """What follows a control is often the status of its last use, so only sums are taken from there."""
    own = scene.around if scene.in_row or scene.in_dialog else scene.around.removesuffix(scene.trailing)
    lines = own.splitlines()
    further = f"{scene.wider}\n{scene.trailing}".splitlines()
    lines += [line for line in further if has_amount(line) or "@" in line or re.match(r"To\b", line)]
    if sum(map(len, lines)) > _GLANCE:  # The last sum is the total, and must not be cut off.
        lines.insert(0, next((line for line in reversed(lines) if has_amount(line)), ""))
    target = scene.href or (scene.action if scene.action != scene.url else "")
    return " | ".join(dict.fromkeys(filter(None, [*lines, target and f"Address: {shown_url(target)}"])))


def _sends(scene: Scene) -> dict[str, str]:
    sends: dict[str, str] = {}
    for field in scene.fields:
        if field.value:
            sends[field.label] = f"{sends[field.label]}, {field.value}" if field.label in sends else field.value
    return sends


def _deed(scene: Scene, what: str, judge: Callable[[], Verdict], **sends: str) -> Deed:
    site = origin_of(scene.origin if scene.origin.startswith("http") else scene.url)
    setting = _setting(scene)
    whole = json.dumps([*map(without_clocks, (what, setting, scene.unmasked)), scene.values])
    seal = hashlib.sha256(whole.encode()).hexdigest()
    return Deed(site=site, what=what, setting=setting, sends=sends | _sends(scene), seal=seal, judge=judge)


def clicking(scene: Scene, manner: str = "") -> Deed:
    return _deed(scene, f"click {_named(scene)}{manner}{_turning(scene)}", partial(judge_click, scene))


def harmless(url: str, what: str, reason: str) -> Deed:
    return Deed(site=origin_of(url), what=what, judge=always(Tier.LOW, reason))


def pressing(scene: Scene, chord: Chord, typed: str = "") -> Deed:
    """`typed` is what goes into the field first."""
    key, keys = chord.key.key, spelled(chord)
    usual = keys.replace("Control", "Mod").replace("Meta", "Mod")
    commanding = bool(chord.modifiers & (CONTROL | META | ALT))
    is_field = scene.takes_text or scene.role in ("textbox", "combobox", "listbox", "spinbutton")
    what = f"press {keys} {'in' if is_field else 'on'} {_named(scene)}"
    what += _turning(scene) if key == " " else ""
    judge = _HARMLESS_KEY
    if (key == "Enter" and commanding and scene.role != "link") or usual in _SENDS:
        judge = partial(_worst, partial(judge_entry, scene, forced=True), partial(judge_click, scene))
    elif key == "Enter" and (is_field or scene.role in (*TOGGLES, "slider")):
        if not (scene.multiline and chord.modifiers & SHIFT):
            judge = partial(_worst, partial(judge_entry, scene), partial(judge_click, scene))
    elif scene.takes_text:
        pass
    elif key in ("Enter", " "):
        judge = partial(judge_click, scene.partner if scene.partner and scene.partner.role == "option" else scene)
    elif (key in ("Delete", "Backspace") or usual in _DELETES) and not is_field:
        judge = always(Tier.DESTRUCTIVE, "Outside a text field, this key deletes what is selected.")
    elif scene.role == "slider" and key in _MOVES:
        judge = partial(judge_drag, scene, scene)
    elif scene.role == "radio" and key in _MOVES:
        judge = partial(judge_click, scene)
    if scene.partner and scene.partner.name and key == "Enter" and (is_field or commanding):
        what += f", which stands for {_named(scene.partner)}"
        scene = scene.partner if scene.partner.method else scene
    return _deed(scene, what, judge, **({"Typed": typed} if typed else {}))


def _worst(*judges: Callable[[], Verdict]) -> Verdict:
    return max((judge() for judge in judges), key=lambda verdict: verdict.tier)


def choosing(scene: Scene, option: str) -> Deed:
    return _deed(scene, f"choose {_quoted(option)} in {_named(scene)}", partial(judge_choice, scene, option))


def dragging(source: Scene, destination: Scene) -> Deed:
    what = f"drag {_named(source)}" + (f" to {_named(destination)}" if destination != source else "")
    return _deed(source, what, partial(judge_drag, source, destination))


def asks_for_secret(prompt: str) -> bool:
    return read_text(prompt).has("key", "funds")


def accepting(url: str, title: str, kind: str, message: str, text: str = "") -> Deed:
    return Deed(
        site=origin_of(url),
        what=f"accept the {kind} dialog {_quoted(message)}",
        setting=message,
        sends={"Answer": text} if text else {},
        judge=partial(judge_dialog, kind, message, title, url),
    )


def attaching(scene: Scene, paths: Sequence[Path]) -> Deed:
    """A page can read a file as soon as it is attached."""
    judge = always(Tier.OUTWARD, "It hands a file from this computer to the site.")
    if any(_PRIVATE_FILE.search(path.as_posix().lower()) for path in paths):
        judge = always(Tier.DESTRUCTIVE, "It hands the site a file that looks like a key or a credential.")
    files = {f"File {number}": f"{path} ({path.stat().st_size} bytes)" for number, path in enumerate(paths, 1)}
    names = ", ".join(_quoted(path.name) for path in paths[:5])
    return Deed(site=clicking(scene).site, what=f"attach {names} to {_named(scene)}", sends=files, judge=judge)
