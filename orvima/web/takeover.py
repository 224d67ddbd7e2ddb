"""A person's input, passed straight to the browser: no mailbox, no gate, no journal and no log."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Annotated, Literal

import trio
from pydantic import Field

from orvima.cdp.connection import Command
from orvima.errors import OrvimaError, Reply
from orvima.page.actions.pointer import mouse
from orvima.page.keys import modifier_bits, parse_chord
from orvima.page.state.page import Page
from orvima.tools.declaration import Args

_DELIVERY_SECONDS = 10.0
_NOTING_SECONDS = 2.0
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

    def send(self, page: Page) -> Command:
        moving = self.type == "move"
        return mouse(
            page,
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

    def send(self, page: Page) -> Command:
        return mouse(page, "mouseWheel", (self.x, self.y), deltaX=self.dx, deltaY=self.dy)


class KeyEvent(Args):
    type: Literal["key"]
    key: Annotated[str, Field(min_length=1, max_length=60)]

    def send(self, page: Page) -> Command:
        *_, last = [page.session.post("Input.dispatchKeyEvent", **each) for each in parse_chord(self.key).events()]
        return last


class TextEvent(Args):
    """Pasted, or composed with an input method."""

    type: Literal["text"]
    text: str

    def send(self, page: Page) -> Command:
        return page.session.post("Input.insertText", text=self.text)


class DialogAnswer(Args):
    type: Literal["dialog"]
    accept: bool
    text: str = ""

    def send(self, page: Page) -> Command:
        return page.session.post("Page.handleJavaScriptDialog", accept=self.accept, promptText=self.text)


Event = Annotated[PointerEvent | WheelEvent | KeyEvent | TextEvent | DialogAnswer, Field(discriminator="type")]


class Input(Args):
    tab: str | None = None
    events: Annotated[list[Event], Field(min_length=1, max_length=500)]


async def deliver(page: Page, events: Sequence[Event]) -> None:
    """One at a time, since the browser keeps no order between the pointer, keys and text."""
    for number, event in enumerate(events, 1):
        if event.type == "down" or (isinstance(event, KeyEvent) and event.key.lower().endswith("enter")):
            await _note_passwords(page)
        answered = page.own_dialog if event.type == "dialog" else None
        command = event.send(page)
        if not await page.until(partial(_taken, page, command, answered), _DELIVERY_SECONDS):
            raise OrvimaError(
                "timeout", f"The page is not answering. Input {number} of {len(events)} waits, and no more was sent."
            )
        if command.done and not page.session.ended:  # A click may close its tab.
            await command.result()


def _taken(page: Page, command: Command, answered: Reply | None) -> bool:
    """Input that opens a dialog is not acknowledged until that closes."""
    return page.own_dialog is not answered if answered else command.done or bool(page.own_dialog)


async def _note_passwords(page: Page) -> None:
    """Before a form may be sent: the next page or its address could repeat a password, and must be masked too."""
    if page.dialog or not (main := page.frames.main.document):
        return
    with trio.move_on_after(_NOTING_SECONDS), suppress(OrvimaError):
        for document in await page.frames.visible(main):
            page.services.passwords.update(
                each for each in (await document.call("passwordsInPage"))["values"] if len(each) > 3
            )
