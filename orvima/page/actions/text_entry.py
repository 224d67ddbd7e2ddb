"""The ways in which text gets into a field, and the verdict on what the field then holds."""

import re
from typing import Literal

from orvima import system
from orvima.cdp.connection import Json
from orvima.errors import OrvimaError
from orvima.page.actions.pointer import aim, delivered
from orvima.page.effects.tracker import EffectTracker
from orvima.page.keys import Chord, character_key, parse_chord
from orvima.page.reading.targets import Element
from orvima.page.state.page import Page

# Longer text goes in at once, as a paste would, apart from its line breaks.
MOST_KEYS = 300
_MOST_LINES = 200
_HUNDRED_LINES = re.compile(r"(?:[^\n]*\n){1,100}|[^\n]+")
FIELD_ROLES = ("textbox", "searchbox", "spinbutton")
# Asks whether a field is visible and uncovered already, so that there is no need to aim.
IN_REACH = ("inReach",)
EntryRoute = Literal[
    "set",  # The page script has set the value.
    "keys",  # An input, or whatever else has the focus.
    "end",  # The same, once End has moved the caret.
    "lines",  # A textarea.
    "rich",  # A rich text editor.
    "paste",  # The same, when it takes text only as a paste.
    "presses",  # An input that hears only keys.
    "boxes",  # The first of a row of one-character boxes.
    "code",  # A code editor.
    "code end",  # The same, once the caret has been moved to its end.
    "terminal",
]
_UNNAMED_KEY = {"key": "Unidentified", "windowsVirtualKeyCode": 229}
_NOTES = {
    "exact": "",
    "reformatted": "The page reformatted it to {holds}.",
    "spread": "The page spread it over several boxes.",
    "blocks": "The editor made new blocks of it, each with its own ref.",
    "no empty lines": "The editor kept the lines, but not the empty ones between them.",
    "partly taken": "The page took the start out of the field, and shows it elsewhere. The field holds {holds}.",
    "taken": "The page took it out of the field, and shows it elsewhere.",
}
_DOUBTS = {
    "adjusted": "The text went in, but the editor changed its spacing or brackets. Read it.",
    "spread before others": "The text went into the first boxes, and later ones still hold what they held.",
    "unread": "The lines in view agree with the text, but the editor gives no others to check.",
    "mentioned": "The field is empty, but the page may have used the text. Check before you repeat it.",
}


async def press(page: Page, chord: Chord) -> None:
    events = chord.events()
    page.interception.own_presses += sum(event["type"] != "keyUp" for event in events)
    commands = [page.session.post("Input.dispatchKeyEvent", **event) for event in events]
    await delivered(page, commands[-1])


def is_long(text: str) -> bool:
    return text.count("\n") >= _MOST_LINES


async def insert(page: Page, text: str) -> None:
    """Insert text, in pieces if long: Chromium lays the page out for each line, and the tab would seem hung."""
    for piece in _HUNDRED_LINES.findall(text) if is_long(text) else [text]:
        await delivered(page, page.session.post("Input.insertText", text=piece))


async def insert_as_keys(page: Page, text: str) -> None:
    """Many pages look at a field only when a key is let go. This key is the one that an on-screen keyboard reports."""
    if is_long(text):
        await insert(page, text)
    else:
        page.session.post("Input.insertText", text=text)
    await delivered(page, page.session.post("Input.dispatchKeyEvent", type="keyUp", **_UNNAMED_KEY))


async def send(page: Page, piece: str) -> None:
    """Press the key for a character, or else insert the text."""
    # A key event carries one UTF-16 unit, and a tab character would move the focus.
    if len(piece) > 1 or ord(piece) > 0xFFFF or (piece != "\n" and not piece.isprintable()):
        await insert(page, piece)
    else:
        await press(page, Chord(character_key(piece)))


async def paste(tracker: EffectTracker, field: Element, text: str) -> None:
    """An editor takes a paste in one step, and as it is. One that leaves pasting to the browser gets it inserted."""
    if not await field.call("paste", text):
        await insert(tracker.page, text)


async def open_field(
    tracker: EffectTracker,
    field: Element,
    text: str,
    replace: bool,
    named: bool = True,
    part: str | None = None,
    sets_long: bool = True,
) -> EntryRoute:
    """Check the field, start watching and focus it.

    `part` is selected in place of all of a rich text. With `sets_long`, a textarea is given a long text at once.
    """
    check = ("checkField", field.local, text, replace)
    # What has the focus already need not be in sight.
    if named and not (field.asked == IN_REACH and field.answer):
        await aim(tracker.page, field, check, typing=True)
    await tracker.before_input()
    prepare = ("prepareField", field.local, text, replace, sets_long and is_long(text), part)
    route: EntryRoute = await tracker.watch("text" if replace else "keys", field, prepare, first=[check])
    return route


async def move_to_end(page: Page, route: EntryRoute) -> None:
    """Move the caret where only a key can."""
    if route == "end":
        await press(page, parse_chord("End"))
    elif route == "code end":
        await press(page, parse_chord("Meta+ArrowDown" if system.MAC else "Control+End"))


def was_stopped(tracker: EffectTracker) -> bool:
    """Whether any frame stopped a key that had gone astray, by the last settling."""
    return any(each["stopped"] for each in tracker.settling.inputs.values())


def require_landing(tracker: EffectTracker, element: Element, outcome: Json) -> None:
    if (outcome["stopped"] or was_stopped(tracker)) and not outcome["landed"]:
        tracker.call.nothing_landed()
        raise OrvimaError(
            "covered",
            f"{element.label} did not keep the keyboard focus, so nothing was typed. Click it and look again.",
        )


async def enter_in_boxes(tracker: EffectTracker, first: Element, text: str) -> None:
    """Put each character in its own box, once the page has done with the last one."""
    characters = re.sub(r"[\s-]", "", text)
    tracker.keep_baseline = True
    for index, character in enumerate(characters):
        if not (found := await first.call("openBox", index)):
            # The first of some narrow fields holds one character now, and has the focus for the rest.
            if index == 1:
                await tracker.watch("keys", first)
                await tracker.before_input()
                await insert(tracker.page, text[1:])
            break
        box = Element.of(first.document, found)
        await tracker.watch("keys", box)
        await tracker.before_input()
        tracker.more_to_send = index + 1 < len(characters)
        await send(tracker.page, character)
        if (await tracker.landing(box))["stopped"] or not first.document.alive:
            break
    tracker.more_to_send = False


async def await_output(tracker: EffectTracker, terminal: Element, entered: bool) -> None:
    """A terminal's field keeps no text, so the keys' arrival is the proof, and its screen the answer."""
    await tracker.settle()
    if tracker.concluded or not terminal.document.alive:
        return
    if was_stopped(tracker):
        tracker.conclude(False, "The page took the focus away, so the rest was not typed.")
    elif not (screen := await terminal.document.call("awaitOutput", entered)):
        return
    elif not screen["read"]:
        tracker.conclude(True, "The terminal took the keys. Its screen gives no text: see browse_screenshot.")
    elif not screen["idle"]:
        tracker.conclude(True, "No prompt has come back, so it may still be running. browse_wait_for can wait for it.")
    else:
        tracker.conclude(True)


def confirm_text(tracker: EffectTracker, element: Element, may_leave: bool, aftermath: str = "") -> None:
    """Confirm from the field's value. `may_leave` is for keys that can submit the text or move the focus."""
    state, evidence = tracker.seen.answer, tracker.evidence
    if state is None and not may_leave and element.role in FIELD_ROLES and not evidence.navigated:
        return tracker.conclude(False, "The field went away before it could be read back. See what changed.")
    if state is None or (state["match"] == "no" and may_leave and evidence.effect):
        return None
    label = element.document.with_refs(state["label"])
    if state["match"] in _NOTES:
        return tracker.conclude(True, _NOTES[state["match"]].format(holds=state["holds"]))
    is_emptied = state["holds"] == "nothing" and (may_leave or evidence.writes())
    if doubt := _DOUBTS.get("mentioned" if is_emptied else state["match"]):
        return tracker.conclude(False, doubt)
    holds = "held" if aftermath else "holds"
    raise OrvimaError("value_mismatch", f"{label} did not keep the text: it {holds} {state['holds']}.{aftermath}")
