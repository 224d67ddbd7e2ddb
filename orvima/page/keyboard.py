"""Filling, typing and pressing keys, each read back from the page."""

import re

import attrs
import trio

from orvima.errors import OrvimaError
from orvima.page.action import Act, Action
from orvima.page.keys import Chord, character_key, parse_chord
from orvima.page.page import Page
from orvima.page.pointer import aim, delivered
from orvima.page.targets import Element

# Longer text goes in at once, as a paste would, apart from its line breaks.
_MOST_KEYS = 300


async def press(page: Page, chord: Chord) -> None:
    commands = [page.session.post("Input.dispatchKeyEvent", **event) for event in chord.events()]
    await delivered(page, commands[-1])


async def insert(page: Page, text: str) -> None:
    await delivered(page, page.session.post("Input.insertText", text=text))


async def open_field(action: Action, element: Element, text: str, replace: bool) -> tuple[Element, str]:
    """Check the field, start watching and focus it. Returns the field, and how its text is to go in."""
    field = Element.of(element.document, await element.call("checkField", text, replace))
    await aim(action.page, field, typing=True)
    await action.watch("keys", field)
    await action.turn.before_input()
    return field, str(await field.call("prepareField", text, replace))


async def require_landing(action: Action, element: Element) -> None:
    outcome = await action.input_verdict(element)
    if outcome["stopped"] and not outcome["landed"]:
        action.turn.nothing_landed()
        raise OrvimaError(
            "covered",
            f"{element.label} did not keep the keyboard focus, so nothing was typed. Click it and look again.",
        )


async def replace_text(action: Action, element: Element, text: str) -> None:
    field, how = await open_field(action, element, text, replace=True)
    if how != "set":
        await (insert(action.page, text) if text else press(action.page, parse_chord("Delete")))
        await require_landing(action, field)


async def _read_back(action: Action, element: Element, text: str, may_leave: bool) -> None:
    """`may_leave` is for keys that can send the text on, or move to the next field."""
    held = await element.ask_if_there("readBack", text)
    if held is None or (held["match"] == "no" and may_leave and action.evidence.effect):
        return None
    label = element.document.with_refs(held["label"])
    if held["match"] == "no":
        if not held["hasFocus"] and await element.ask_if_there("spreadOver", text):
            return action.rule(True, "The page spread it over several boxes.")
        raise OrvimaError("value_mismatch", f"{label} did not keep the text: it holds {held['holds']}.")
    return action.rule(True, f"The page reformatted it to {held['holds']}." if held["match"] == "reformatted" else "")


@attrs.frozen(kw_only=True)
class Fill(Act):
    element: Element
    text: str

    async def perform(self, action: Action) -> None:
        await replace_text(action, self.element, self.text)

    async def confirm(self, action: Action) -> None:
        await _read_back(action, self.element, self.text, may_leave=False)


@attrs.frozen(kw_only=True)
class Type(Act):
    element: Element
    text: str
    delay_ms: int = 0

    async def perform(self, action: Action) -> None:
        page, document = action.page, action.page.frames.main.document
        field, how = await open_field(action, self.element, self.text, replace=False)
        if how == "end":
            await press(page, parse_chord("End"))
        text = re.sub(r"\r\n?", "\n", self.text)
        pieces = list(text) if len(text) <= _MOST_KEYS or self.delay_ms else re.findall(r"\n|[^\n]+", text)
        if how == "lines" and len(pieces) != len(text):
            pieces = [text]
        for sent, piece in enumerate(pieces):
            if sent:
                await trio.sleep(self.delay_ms / 1000)
                await action.turn.before_input()
                if page.frames.main.navigating or page.frames.main.document is not document:
                    action.rule(
                        False,
                        f"The page left after {len(''.join(pieces[:sent]))} characters; the rest was not typed.",
                    )
                    return
            # A key event carries one UTF-16 unit, and a tab character would move the focus.
            if len(piece) > 1 or ord(piece) > 0xFFFF or (piece != "\n" and not piece.isprintable()):
                await insert(page, piece)
            else:
                await press(page, Chord(character_key(piece)))
            if not sent:
                await require_landing(action, field)

    async def confirm(self, action: Action) -> None:
        if not action.ruled:
            await _read_back(action, self.element, self.text, may_leave="\n" in self.text)


@attrs.frozen(kw_only=True)
class Press(Act):
    element: Element
    chord: Chord
    focus_first: bool

    async def perform(self, action: Action) -> None:
        if self.focus_first:
            await aim(action.page, self.element, typing=True)
        await action.watch("keys", self.element)
        await action.turn.before_input()
        await self.element.call("noteCaret", self.focus_first)
        await press(action.page, self.chord)
        await require_landing(action, self.element)

    async def confirm(self, action: Action) -> None:
        caret = await self.element.ask_if_there("caretSince")
        if caret and caret["focused"]:
            action.facts["focused"] = self.element.document.with_refs(caret["focused"])
        if caret and caret["moved"] and not action.evidence.effect:
            action.rule(True, "" if caret["focused"] else "The caret or the selection moved.")
