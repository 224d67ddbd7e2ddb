"""Pasting text without the system's clipboard, and keeping a key from pasting what the user has there."""

import re
from contextlib import suppress

import attrs

from orvima.page.actions.action import Action
from orvima.page.actions.keyboard import type_keys
from orvima.page.actions.text_entry import await_output, confirm_text, insert, move_to_end, open_field, require_landing
from orvima.page.effects.tracker import EffectTracker
from orvima.page.keys import CONTROL, META, SHIFT, Chord
from orvima.page.message import TabMessage
from orvima.page.reading.targets import Element
from orvima.page.state.frames import DocumentGone, Unresponsive
from orvima.page.state.page import Page


@attrs.frozen(kw_only=True)
class Paste(Action):
    one_input = False

    element: Element
    text: str
    named: bool

    async def perform(self, tracker: EffectTracker) -> None:
        page, field = tracker.page, self.element.as_field() if self.named else self.element
        tracker.read_back(field, "readBack", self.text)
        # The page is offered the text before anything is set.
        how = await open_field(tracker, field, self.text, replace=False, named=self.named, sets_long=False)
        if how == "set":
            return
        if how == "terminal":  # It would not say whether it took a paste, and the command must not run twice.
            await type_keys(tracker, field, re.sub(r"\r\n?", "\n", self.text))
            await await_output(tracker, field, entered=self.text.endswith(("\n", "\r")))
            return
        await move_to_end(page, how)
        offer = await field.document.call("offerPaste", field.local, self.text)
        if offer["strayed"]:
            require_landing(tracker, field, {"stopped": True, "landed": False})
        if offer["taken"]:
            tracker.read_back(field, "readTakenPaste", self.text)
            return
        # As the browser does, for a field of one line.
        text = re.sub(r"\r\n?|\n", " ", self.text.rstrip("\r\n")) if offer["oneLine"] else self.text
        tracker.read_back(field, "readBack", text)
        await insert(page, text)
        require_landing(tracker, field, await tracker.landing(field, last=True))

    async def confirm(self, tracker: EffectTracker) -> None:
        if not (field := tracker.seen.answer):
            return
        if field["match"] == "rewritten":
            tracker.conclude(True, f"The page dealt with the paste itself, and the field holds {field['holds']}.")
        elif field["match"] == "kept out" and tracker.evidence.effect:
            tracker.conclude(False, "The page kept the text out of the field, and may have used it. See what changed.")
        else:
            confirm_text(tracker, self.element, may_leave=False)


def may_paste(chord: Chord) -> bool:
    code, modifiers = chord.key.code, chord.modifiers
    return bool((code == "KeyV" and modifiers & (CONTROL | META)) or (code == "Insert" and modifiers & SHIFT))


@attrs.frozen
class GuardPaste:
    """Let the tab's pages be pasted nothing but what the session last copied."""

    async def handle(self, page: Page) -> None:
        last = page.services.clipboard.last
        for document in await page.frames.visible(await page.ready()):
            await document.call("guardPaste", last.text if last and not last.by_person else None)


@attrs.frozen
class EndPasteGuard(TabMessage):
    """Answers whether a paste was refused."""

    works_during_dialog = True

    async def handle(self, page: Page) -> bool:
        commands = {
            each.document: each.document.post("endPasteGuard") for each in page.frames.by_id.values() if each.document
        }
        refused = False
        for document, command in commands.items() if not page.dialog and not page.frames.main.navigating else ():
            with suppress(DocumentGone, Unresponsive):
                refused |= (await document.values(command))[0]
        return refused
