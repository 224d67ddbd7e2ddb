"""A person's input, passed straight to the browser: no mailbox, no gate, no journal and no log."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import Field

from orvima.errors import OrvimaError
from orvima.page.keys import modifier_bits, parse_chord
from orvima.page.live import LiveTab
from orvima.tools.declaration import Args

_KINDS = {"down": "mousePressed", "up": "mouseReleased", "move": "mouseMoved"}


class PointerEvent(Args):
    """`x` and `y` are CSS pixels of the tab's window; `buttons` is as in a DOM event."""

    type: Literal["down", "up", "move"]
    x: float
    y: float
    button: Literal["left", "middle", "right", "none"] = "left"
    buttons: Annotated[int, Field(ge=0, le=31)] = 0
    count: Annotated[int, Field(ge=1, le=3)] = 1
    modifiers: tuple[str, ...] = ()

    async def send(self, tab: LiveTab) -> bool:
        moving = self.type == "move"
        return await tab.mouse(
            _KINDS[self.type],
            (self.x, self.y),
            button="none" if moving and not self.buttons else self.button,
            buttons=self.buttons,
            clickCount=0 if moving else self.count,
            modifiers=modifier_bits(list(self.modifiers)),
        )


class WheelEvent(Args):
    type: Literal["wheel"]
    x: float
    y: float
    dx: float = 0
    dy: float = 0

    async def send(self, tab: LiveTab) -> bool:
        return await tab.mouse("mouseWheel", (self.x, self.y), deltaX=self.dx, deltaY=self.dy)


class KeyEvent(Args):
    type: Literal["key"]
    key: Annotated[str, Field(min_length=1, max_length=60)]

    async def send(self, tab: LiveTab) -> bool:
        return await tab.press(parse_chord(self.key))


class TextEvent(Args):
    """Pasted, or composed with an input method."""

    type: Literal["text"]
    text: str

    async def send(self, tab: LiveTab) -> bool:
        return await tab.insert(self.text)


class DialogAnswer(Args):
    type: Literal["dialog"]
    accept: bool
    text: str = ""

    async def send(self, tab: LiveTab) -> bool:
        return await tab.answer_dialog(self.accept, self.text)


Event = Annotated[PointerEvent | WheelEvent | KeyEvent | TextEvent | DialogAnswer, Field(discriminator="type")]


class Input(Args):
    tab: str | None = None
    events: Annotated[list[Event], Field(min_length=1, max_length=500)]


async def deliver(tab: LiveTab, events: Sequence[Event]) -> None:
    """One at a time, since the browser keeps no order between the pointer, keys and text."""
    for number, event in enumerate(events, 1):
        if not await event.send(tab):
            raise OrvimaError(
                "timeout", f"The page is not answering. Input {number} of {len(events)} waits, and no more was sent."
            )
