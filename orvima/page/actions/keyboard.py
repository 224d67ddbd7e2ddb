"""Typing and pressing keys, each read back from the page, and preparing a field for a secret."""

import re

import attrs
import trio

from orvima.known_secrets import Reader
from orvima.page.actions.action import Action
from orvima.page.actions.pointer import aim
from orvima.page.actions.text_entry import (
    FIELD_ROLES,
    MOST_KEYS,
    await_output,
    confirm_text,
    enter_in_boxes,
    move_to_end,
    open_field,
    paste,
    press,
    require_landing,
    send,
    was_stopped,
)
from orvima.page.effects.tracker import EffectTracker
from orvima.page.keys import Chord
from orvima.page.reading.targets import Element, Focused
from orvima.page.state.page import Page


async def type_keys(tracker: EffectTracker, field: Element, text: str, delay_ms: int = 0, whole: bool = False) -> None:
    """Type into an open field, and stop if the focus strays. `whole` lets long text go in with its line breaks."""
    page, document = tracker.page, tracker.page.frames.main.document
    pieces = list(text) if len(text) <= MOST_KEYS or delay_ms or field.terminal else re.findall(r"\n|[^\n]+", text)
    if whole and len(pieces) != len(text):
        pieces = [text]
    for sent, piece in enumerate(pieces):
        if sent:
            await trio.sleep(delay_ms / 1000)
            # Let the page handle the last key before Enter, as it would for a person. The gate judged the keys where
            # they were aimed, and not on a button that has taken the focus since.
            waits = "\n" in (piece, pieces[sent - 1]) or (piece == " " and field.role not in FIELD_ROLES)
            if waits:
                await tracker.settle()
            left = page.frames.main.navigating or page.frames.main.document is not document
            if left or (waits and (was_stopped(tracker) or not await _guard_again(tracker, field))):
                cause = "left" if left else "took the focus away"
                return tracker.conclude(False, f"The page {cause}, so the rest was not typed.")
            await tracker.before_input()
        tracker.more_to_send = sent + 1 < len(pieces)
        await send(page, piece)
        if not sent:
            require_landing(tracker, field, await tracker.landing_so_far(field, go_on=True))
    return None


async def _guard_again(tracker: EffectTracker, field: Element) -> bool:
    """Settling ends the check of each key, so this starts it anew. False if the focus has strayed from `field`."""
    if not field.document.alive or not await field.call("keysStay"):
        return False
    focus = await Focused().handle(tracker.page)
    if focus.document is field.document:
        tracker.keep_baseline = True
        await tracker.watch("keys", focus)
    return focus.document is field.document


@attrs.frozen(kw_only=True)
class Type(Action):
    one_input = False

    element: Element
    text: str
    named: bool
    delay_ms: int

    async def perform(self, tracker: EffectTracker) -> None:
        field = self.element.as_field() if self.named else self.element
        tracker.read_back(field, "readTyped", self.text)
        route = await open_field(tracker, field, self.text, replace=False, named=self.named)
        text = re.sub(r"\r\n?", "\n", self.text)
        if route == "set":
            return None
        if route == "boxes":
            code, enter, rest = text.partition("\n")
            await enter_in_boxes(tracker, field, code)
            if not enter or not await _guard_again(tracker, field):
                return None
            await tracker.before_input()
            text = enter + rest
        await move_to_end(tracker.page, route)
        if route in ("code", "code end") and "\n" in text.strip("\n"):
            return await paste(tracker, field, text)  # Enter would indent each line, or take a suggestion.
        await type_keys(tracker, field, text, self.delay_ms, whole=route == "lines")
        if route == "terminal":
            await await_output(tracker, field, entered=text.endswith("\n"))
        return None

    async def confirm(self, tracker: EffectTracker) -> None:
        state = tracker.seen.answer
        if was_stopped(tracker) and (not state or state["match"] in ("no", "adjusted")):
            tracker.conclude(False, "The page took the focus away, so the rest was not typed.")
        elif not tracker.concluded and state and state["match"] == "no field":
            took_effect = attrs.evolve(tracker.evidence, scrolled=False).effect
            tracker.conclude(
                took_effect, "No text field had the focus, so the page got keys and may have kept no text."
            )
        elif not tracker.concluded:
            confirm_text(tracker, self.element, may_leave="\n" in self.text)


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
        require_landing(tracker, self.element, await tracker.landing(self.element, not self.element.terminal))
        if self.element.terminal:
            await await_output(tracker, self.element.as_field(), entered=self.chord.key.key == "Enter")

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
