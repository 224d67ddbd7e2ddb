"""Filling, typing and pressing keys, each read back from the page, and preparing a field for a secret."""

import re

import attrs
import trio

from orvima.cdp.connection import Json
from orvima.errors import OrvimaError
from orvima.known_secrets import Reader
from orvima.page.actions.action import Action
from orvima.page.actions.pointer import aim, delivered
from orvima.page.effects.tracker import EffectTracker
from orvima.page.keys import Chord, character_key, parse_chord
from orvima.page.reading.targets import Element
from orvima.page.state.page import Page

# Longer text goes in at once, as a paste would, apart from its line breaks.
_MOST_KEYS = 300
_MOST_LINES = 200
_HUNDRED_LINES = re.compile(r"(?:[^\n]*\n){1,100}|[^\n]+")
_FIELD_ROLES = ("textbox", "searchbox", "spinbutton")
# Asks whether a field is visible and uncovered already, so that there is no need to aim.
IN_REACH = ("inReach",)


async def press(page: Page, chord: Chord) -> None:
    events = chord.events()
    page.interception.own_presses += sum(event["type"] != "keyUp" for event in events)
    commands = [page.session.post("Input.dispatchKeyEvent", **event) for event in events]
    await delivered(page, commands[-1])


def _is_long(text: str) -> bool:
    return text.count("\n") >= _MOST_LINES


async def insert(page: Page, text: str) -> None:
    """Insert text, in pieces if long: Chromium lays the page out for each line, and the tab would seem hung."""
    for piece in _HUNDRED_LINES.findall(text) if _is_long(text) else [text]:
        await delivered(page, page.session.post("Input.insertText", text=piece))


async def open_field(tracker: EffectTracker, field: Element, text: str, replace: bool, named: bool = True) -> str:
    """Check the field, start watching and focus it. Returns how to enter the text: set, keys, end or lines."""
    check = ("checkField", field.local, text, replace)
    # What has the focus already, such as an editor's hidden input, need not be in sight.
    if named and not (field.asked == IN_REACH and field.answer):
        await aim(tracker.page, field, check, typing=True)
    await tracker.before_input()
    prepare = ("prepareField", field.local, text, replace, _is_long(text))
    return str(await tracker.watch("text" if replace else "keys", field, prepare, first=[check]))


def require_landing(tracker: EffectTracker, element: Element, outcome: Json) -> None:
    if outcome["stopped"] and not outcome["landed"]:
        tracker.call.nothing_landed()
        raise OrvimaError(
            "covered",
            f"{element.label} did not keep the keyboard focus, so nothing was typed. Click it and look again.",
        )


async def replace_text(tracker: EffectTracker, element: Element, text: str, last: bool = False) -> None:
    field = element.as_field()
    if await open_field(tracker, field, text, replace=True) != "set":
        await (insert(tracker.page, text) if text else press(tracker.page, parse_chord("Delete")))
        require_landing(tracker, field, await tracker.landing(field, last))


def _confirm_text(tracker: EffectTracker, element: Element, may_leave: bool) -> None:
    """Confirm from the field's value. `may_leave` is for keys that can submit the text or move the focus."""
    field_state = tracker.seen.answer
    if field_state is None and not may_leave and element.role in _FIELD_ROLES and not tracker.evidence.navigated:
        return tracker.conclude(False, "The field went away before it could be read back. See what changed.")
    if field_state is None or (field_state["match"] == "no" and may_leave and tracker.evidence.effect):
        return None
    label = element.document.with_refs(field_state["label"])
    if field_state["match"] == "no":
        if field_state["spread"]:
            return tracker.conclude(True, "The page spread it over several boxes.")
        raise OrvimaError("value_mismatch", f"{label} did not keep the text: it holds {field_state['holds']}.")
    note = f"The page reformatted it to {field_state['holds']}." if field_state["match"] == "reformatted" else ""
    return tracker.conclude(True, note)


@attrs.frozen(kw_only=True)
class Fill(Action):
    one_input = False

    element: Element
    text: str

    async def perform(self, tracker: EffectTracker) -> None:
        tracker.read_back(self.element.as_field(), "readBack", self.text)
        await replace_text(tracker, self.element, self.text, last=True)

    async def confirm(self, tracker: EffectTracker) -> None:
        _confirm_text(tracker, self.element, may_leave=False)


@attrs.frozen(kw_only=True)
class Type(Action):
    one_input = False

    element: Element
    text: str
    named: bool
    delay_ms: int

    async def perform(self, tracker: EffectTracker) -> None:
        page, document = tracker.page, tracker.page.frames.main.document
        field = self.element.as_field() if self.named else self.element
        tracker.read_back(field, "readBack", self.text)
        how = await open_field(tracker, field, self.text, replace=False, named=self.named)
        if how == "set":
            return
        if how == "end":
            await press(page, parse_chord("End"))
        text = re.sub(r"\r\n?", "\n", self.text)
        pieces = list(text) if len(text) <= _MOST_KEYS or self.delay_ms else re.findall(r"\n|[^\n]+", text)
        if how == "lines" and len(pieces) != len(text):
            pieces = [text]
        for sent, piece in enumerate(pieces):
            if sent:
                await trio.sleep(self.delay_ms / 1000)
                # Let the page handle the last key before Enter, as it would for a person.
                strayed = piece == "\n" and (await tracker.landing(field))["stopped"]
                # The gate judged the keys where they were aimed, and not on a button that has taken the focus since.
                if "\n" in (piece, pieces[sent - 1]) or (piece == " " and field.role not in _FIELD_ROLES):
                    await tracker.settle()
                    strayed = strayed or (field.document.alive and not await field.call("keysStay"))
                if strayed or page.frames.main.navigating or page.frames.main.document is not document:
                    cause = "took the focus away" if strayed else "left"
                    tracker.conclude(False, f"The page {cause}, so the rest was not typed.")
                    return
                await tracker.before_input()
            tracker.more_to_send = sent + 1 < len(pieces)
            # A key event carries one UTF-16 unit, and a tab character would move the focus.
            if len(piece) > 1 or ord(piece) > 0xFFFF or (piece != "\n" and not piece.isprintable()):
                await insert(page, piece)
            else:
                await press(page, Chord(character_key(piece)))
            if not sent:
                require_landing(tracker, field, await tracker.landing_so_far(field, go_on=True))

    async def confirm(self, tracker: EffectTracker) -> None:
        if not tracker.concluded:
            _confirm_text(tracker, self.element, may_leave="\n" in self.text)


@attrs.frozen(kw_only=True)
class Press(Action):
    element: Element
    chord: Chord
    focus_first: bool

    async def perform(self, tracker: EffectTracker) -> None:
        if self.focus_first:
            await aim(tracker.page, self.element, typing=True)
        await tracker.before_input()
        await tracker.watch("keys", self.element, ("noteCaret", self.element.local, self.focus_first))
        tracker.read_back(self.element, "caretSince")
        await press(tracker.page, self.chord)
        require_landing(tracker, self.element, await tracker.landing(self.element, last=True))

    async def confirm(self, tracker: EffectTracker) -> None:
        caret = tracker.seen.answer
        if caret and caret["focused"]:
            tracker.seen.facts["focused"] = self.element.document.with_refs(caret["focused"])
        if caret and caret["moved"] and not tracker.evidence.effect:
            tracker.conclude(True, "" if caret["focused"] else "The caret or the selection moved.")


@attrs.frozen
class OriginOf:
    """The origin of the element's own frame, which a blank frame inherits and a sandboxed one lacks."""

    element: Element

    async def handle(self, page: Page) -> str:
        return str(await self.element.document.call("origin"))


@attrs.frozen
class ExpectSecrets:
    """Make stored secrets known before they are typed, and have their field draw dots."""

    element: Element
    values: list[str] = attrs.field(repr=False)

    async def handle(self, page: Page) -> None:
        document = self.element.document
        surroundings = await document.call("expectStoredSecrets", self.element.local, self.values)
        for value, around in zip(self.values, surroundings, strict=True):
            page.secrets.add(document, value, Reader.CARD, around)
