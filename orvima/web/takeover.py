"""A person's input, passed straight to the browser: no mailbox, no gate, no journal and no log."""

import base64
from collections.abc import Sequence
from functools import partial
from typing import Annotated, Literal

import trio
from pydantic import AfterValidator, Field

from orvima.errors import OrvimaError, Reply
from orvima.page.keys import modifier_bits, parse_chord
from orvima.page.live import LiveTab
from orvima.session.control import Control
from orvima.tools.declaration import Args

_KINDS = {"down": "mousePressed", "up": "mouseReleased", "move": "mouseMoved"}
# For this long after input, the browser lets a page open a pop-up or a file chooser.
_ACTIVATION_SECONDS = 5.0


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
    # None keeps a prompt's default.
    text: str | None = None

    async def send(self, tab: LiveTab) -> bool:
        return await tab.answer_dialog(self.accept, self.text)


class SignInAnswer(Args):
    type: Literal["sign-in"]
    id: int
    accept: bool
    username: str = ""
    password: str = Field("", repr=False)

    async def send(self, tab: LiveTab) -> bool:
        tab.answer_sign_in(self.id, self.accept, self.username, self.password)
        return True


class PermissionAnswer(Args):
    type: Literal["permission"]
    id: int
    accept: bool

    async def send(self, tab: LiveTab) -> bool:
        await tab.answer_permission(self.id, self.accept)
        return True


class Navigation(Args):
    type: Literal["navigate"]
    url: Annotated[str, Field(min_length=1, max_length=100_000)]

    async def send(self, tab: LiveTab) -> bool:
        await tab.toolbar.open(self.url)
        return True


class ToolbarButton(Args):
    type: Literal["back", "forward", "reload", "stop", "close"]
    # Reload even if that sends a form again.
    resend: bool = False

    async def send(self, tab: LiveTab) -> bool:
        match self.type:
            case "back" | "forward":
                await tab.toolbar.go(-1 if self.type == "back" else 1)
            case "reload":
                await tab.toolbar.reload(self.resend)
            case "stop":
                await tab.toolbar.stop()
            case "close":
                tab.toolbar.close()
        return True


class Choice(Args):
    """`choice` is an option's place in the picker's list, or the value of a date or a colour."""

    type: Literal["choose"]
    picker: str
    choice: Annotated[int, Field(ge=0)] | str

    async def send(self, tab: LiveTab) -> bool:
        await tab.pickers.choose(self.picker, self.choice)
        return True


def _base64(text: str) -> str:
    base64.b64decode(text, validate=True)
    return text


class File(Args):
    name: Annotated[str, Field(min_length=1, max_length=1000)]
    type: Annotated[str, Field(max_length=200)] = ""
    data: Annotated[str, AfterValidator(_base64)]


class Files(Args):
    """The answer to a file chooser. An empty list cancels it."""

    type: Literal["files"]
    files: list[File]

    async def send(self, tab: LiveTab) -> bool:
        await tab.pickers.give_files([each.model_dump() for each in self.files])
        return True


Event = Annotated[
    PointerEvent
    | WheelEvent
    | KeyEvent
    | TextEvent
    | DialogAnswer
    | SignInAnswer
    | PermissionAnswer
    | Navigation
    | ToolbarButton
    | Choice
    | Files,
    Field(discriminator="type"),
]


class Input(Args):
    tab: str | None = None
    events: Annotated[list[Event], Field(min_length=1, max_length=500)]


async def deliver(tab: LiveTab, events: Sequence[Event], control: Control, nursery: trio.Nursery) -> Reply:
    """Send the events, and return the reply's field for the picker that they opened, if they did."""
    kinds = {each.type for each in events}
    if kinds != {"move"}:
        control.note_touch()
    if kinds - {"move", "wheel"}:
        await nursery.start(_keep_in_use, tab, control)
    send = partial(_send_in_order, tab, events)
    if kinds.isdisjoint({"down", "up", "key", "text"}):
        await send()
    elif picker := await tab.pickers.opened_by(send):
        return {"picker": picker}
    return {}


async def _keep_in_use(tab: LiveTab, control: Control, task_status: trio.TaskStatus[None]) -> None:
    with tab.in_use(), trio.move_on_after(_ACTIVATION_SECONDS):
        task_status.started()
        await control.changed.until(lambda: not control.paused)


async def _send_in_order(tab: LiveTab, events: Sequence[Event]) -> None:
    """One at a time, since the browser keeps no order between the pointer, keys and text."""
    for number, event in enumerate(events, 1):
        if not await event.send(tab):
            raise OrvimaError(
                "timeout", f"The page is not answering. Input {number} of {len(events)} waits, and no more was sent."
            )
