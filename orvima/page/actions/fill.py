"""Replacing a field's text, by whichever route the field takes, and putting the old text back if none does."""

import re

import attrs
import trio

from orvima.page.actions.action import Action
from orvima.page.actions.keyboard import type_keys
from orvima.page.actions.text_entry import (
    MOST_KEYS,
    EntryRoute,
    await_output,
    confirm_text,
    enter_in_boxes,
    insert_as_keys,
    is_long,
    open_field,
    paste,
    press,
    require_landing,
    send,
)
from orvima.page.effects.tracker import EffectTracker
from orvima.page.keys import parse_chord
from orvima.page.reading.targets import Element
from orvima.page.state.frames import DocumentGone

# For how long a cancel waits while a field is between its old text and its new.
_UNBROKEN_SECONDS = 5
_MOST_UNDOS = 3


async def replace_text(tracker: EffectTracker, element: Element, text: str) -> None:
    field = element.as_field()
    await _enter(tracker, field, text, await open_field(tracker, field, text, replace=True))


async def _enter(tracker: EffectTracker, field: Element, text: str, route: EntryRoute, last: bool = False) -> None:
    if route == "set":
        return None
    if route == "boxes":
        return await enter_in_boxes(tracker, field, text)
    if route == "terminal":
        await _erase(tracker, field)
        await type_keys(tracker, field, re.sub(r"\r\n?", "\n", text))
        return await await_output(tracker, field, entered=text.endswith(("\n", "\r")))
    if route == "presses":
        await _press_each(tracker, field, text)
    elif route == "code":
        await press(tracker.page, parse_chord("Mod+A"))
        require_landing(tracker, field, await tracker.landing_so_far(field, go_on=True))
        await (paste(tracker, field, text) if text else press(tracker.page, parse_chord("Backspace")))
        await tracker.settle()
        if field.document.alive and not tracker.page.frames.main.navigating:
            await field.call("copyWhole")  # So that the reply shows the text, and not the lines in view.
    elif route == "paste" or (route == "rich" and is_long(text)):
        await field.document.call("nextFrame")  # An editor learns of a selection a moment later.
        await (paste(tracker, field, text) if text else press(tracker.page, parse_chord("Backspace")))
    else:
        await (insert_as_keys(tracker.page, text) if text else press(tracker.page, parse_chord("Delete")))
    return require_landing(tracker, field, await tracker.landing(field, last))


async def _erase(tracker: EffectTracker, field: Element) -> None:
    count: int = await field.document.call("erasures", field.local)
    for _ in range(count):
        await press(tracker.page, parse_chord("Backspace"))


async def _press_each(tracker: EffectTracker, field: Element, text: str) -> None:
    with trio.move_on_after(_UNBROKEN_SECONDS + len(text) / 10, shield=True), tracker.page.unless_dialog():
        await field.call("selectAgain")
        await _erase(tracker, field)
        for character in text:
            await send(tracker.page, character)
            try:
                await field.call("awaitNextBox")
            except DocumentGone:  # The key has sent the form.
                return


@attrs.frozen(kw_only=True)
class Fill(Action):
    one_input = False

    element: Element
    text: str
    # The part of the value that `text` takes the place of, if not all of it.
    part: str | None = None

    async def perform(self, tracker: EffectTracker) -> None:
        field = self.element.as_field()
        plan = await field.call("planReplacement", self.part, self.text) if self.part else {"whole": self.text}
        whole = plan["whole"]
        tracker.read_back(field, "readBack", whole)
        part = self.part if plan.get("inPlace") else None
        route = await open_field(tracker, field, whole, replace=True, part=part)
        if part:
            await field.document.call("nextFrame")  # An editor learns of a selection a moment later.
        await _enter(tracker, field, self.text if part else whole, route, last=True)

    async def confirm(self, tracker: EffectTracker) -> None:
        if tracker.concluded:
            return
        field = self.element.as_field()
        if _was_refused(tracker) and (retry := tracker.seen.answer["retry"]) and not self.part:
            await self._try_again(tracker, field, retry)
        state, aftermath = tracker.seen.answer, ""
        if _was_refused(tracker) and state["lost"]:
            restored = await _put_back(tracker, field)
            aftermath = " Its old text was put back." if restored else " Its old text could not be put back."
            await tracker.observe()
            tracker.seen.answer = state
        confirm_text(tracker, self.element, may_leave=False, aftermath=aftermath)

    async def _try_again(self, tracker: EffectTracker, field: Element, route: EntryRoute) -> None:
        if route == "presses" and len(self.text) > MOST_KEYS:
            return
        tracker.keep_baseline = True
        await tracker.watch("keys", field, ("selectAgain", field.local))
        await tracker.before_input()
        await _enter(tracker, field, self.text, route)
        await tracker.observe()


def _was_refused(tracker: EffectTracker) -> bool:
    """The field does not hold the text, and nothing says that the page has used it."""
    state = tracker.seen.answer
    return bool(state) and state["match"] == "no" and not (state["holds"] == "nothing" and tracker.evidence.writes())


async def _put_back(tracker: EffectTracker, field: Element) -> bool:
    tracker.keep_baseline = True
    await tracker.before_input()
    if old := await field.document.call("putBack", field.local):
        if isinstance(old, str):
            await tracker.watch("keys", field)
            await _press_each(tracker, field, old)
        await tracker.settle()
        return bool(await field.call("holdsOldValue"))
    for _ in range(_MOST_UNDOS):
        await tracker.watch("keys", field, ("selectAgain", field.local))
        await tracker.before_input()
        await press(tracker.page, parse_chord("Mod+Z"))
        await tracker.settle()
        if await field.call("holdsOldValue"):
            return True
    return False
