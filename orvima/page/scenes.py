"""Messages that read what the gate needs to know of an element or a dialog. They change nothing."""

import attrs

from orvima.cdp.connection import Json
from orvima.page.keys import ALT, CONTROL, META, SHIFT, Chord
from orvima.page.page import Page
from orvima.page.targets import Element

_MODIFIER_NAMES = {ALT: "Alt", CONTROL: "Control", META: "Meta", SHIFT: "Shift"}


def modifier_names(modifiers: int) -> list[str]:
    return [name for bit, name in _MODIFIER_NAMES.items() if modifiers & bit]


def spelled(chord: Chord) -> str:
    """As `aria-keyshortcuts` has it."""
    return "+".join([*modifier_names(chord.modifiers), "Space" if chord.key.key == " " else chord.key.key])


@attrs.frozen
class ClickScene:
    element: Element

    async def handle(self, page: Page) -> Json:
        return await self.element.call("scene")


@attrs.frozen
class KeyScene:
    """The `scene` of what takes the key, those of controls that have `claimed` it, and the `labels` it may choose."""

    element: Element
    chord: Chord

    async def handle(self, page: Page) -> Json:
        return await self.element.call("keyScene", self.chord.key.key, spelled(self.chord))


@attrs.frozen
class ChoiceScene:
    """The `scene` of a list, and the `labels` of the options that `values` name."""

    element: Element
    values: list[str]

    async def handle(self, page: Page) -> Json:
        return await self.element.call("choiceScene", self.values)
