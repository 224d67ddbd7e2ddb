"""The WhatsApp page, as one call sees it: asking its script, waiting on it, and giving it input."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, Generic, TypeVar

import attrs
import trio

from orvima.errors import OrvimaError, Reply
from orvima.gate.url_policy import origin_of
from orvima.page.actions.keyboard import Fill
from orvima.page.actions.pointer import Click
from orvima.page.effects.tracker import Turn
from orvima.page.reading.targets import BySelector, Element
from orvima.page.state.document import Document
from orvima.page.state.page import Page
from orvima.page.state.toolset_script import ToolsetScript
from orvima.page.tab import WhileDrawn

R = TypeVar("R")
TIMEOUT = 15.0
# A first start downloads the app and the chats.
LOAD_TIMEOUT = 40.0
_SCRIPT = ToolsetScript(Path(__file__).parent / "script/main.js")
_POLL_SECONDS = 0.1


def unrecognised(what: str) -> OrvimaError:
    return OrvimaError(
        "unavailable",
        f"Orvima does not recognise this WhatsApp page: {what}. It may be loading, show a notice, or have changed. "
        "Look with browse_snapshot.",
    )


@attrs.frozen
class Harmless:
    """The turn of input that sends nothing to anyone. A pause holds it, and a fault after it leaves no doubt."""

    turn: Turn

    @property
    def so_far(self) -> Reply:
        return self.turn.so_far

    @property
    def origin(self) -> Turn:
        return self.turn.origin

    async def pause_point(self) -> None:
        await self.turn.pause_point()

    async def before_input(self) -> None:
        await self.turn.pause_point()

    def nothing_landed(self) -> None:
        pass


@attrs.frozen
class _Checked(Harmless):
    """The turn of the click that sends. A person may have used the page while it was held, so it looks again."""

    check: Callable[[], Awaitable[None]]

    async def before_input(self) -> None:
        await self.turn.before_input()
        try:
            await self.check()
        except OrvimaError:
            self.turn.nothing_landed()
            raise

    def nothing_landed(self) -> None:
        self.turn.nothing_landed()


@attrs.frozen
class WhatsAppPage:
    page: Page
    turn: Turn
    origin: str

    @property
    def harmless(self) -> Turn:
        return Harmless(self.turn)

    async def ask(self, name: str, *args: object) -> Any:
        async def call(document: Document) -> Any:
            if origin_of(self.page.frames.main.url) != self.origin:
                raise OrvimaError("unavailable", f"The tab has left {self.origin} for {self.page.url}.")
            return await _SCRIPT.call(document, name, *args)

        return await self.page.retry_on_navigation(call)

    async def watch(
        self, question: tuple[Any, ...], test: Callable[[Any], object], steady: float = 0, seconds: float = 0
    ) -> Any:
        """The first answer of which `test` has been true, and the same, for `steady` seconds. None if none comes."""
        deadline = trio.current_time() + (seconds or TIMEOUT)
        last, since = None, 0.0
        while True:
            answer = await self.ask(*question)
            now, value = trio.current_time(), test(answer)
            if value != last:
                last, since = value, now
            if value and now - since >= steady:
                return answer
            if now > deadline:
                return None
            await trio.sleep(_POLL_SECONDS)

    async def screen(self) -> str:
        if screen := await self.watch(("screen",), bool, seconds=LOAD_TIMEOUT):
            return str(screen)
        raise unrecognised("it shows neither chats nor a code to scan")

    async def element(self, selector: str) -> Element:
        try:
            return await BySelector(selector).handle(self.page)
        except OrvimaError as error:
            if error.code != "not_found":
                raise
            raise OrvimaError("stale_ref", "WhatsApp redrew the page just then. Call again.") from None

    async def fill(self, selector: str, text: str) -> None:
        await Fill(turn=self.harmless, element=await self.element(selector), text=text).handle(self.page)

    async def click(self, selector: str) -> None:
        await Click(turn=self.harmless, element=await self.element(selector)).handle(self.page)

    async def commit(self, selector: str, check: Callable[[], Awaitable[None]]) -> None:
        """The one click that cannot be taken back. `check` may refuse it at the last moment."""
        await Click(turn=_Checked(self.turn, check), element=await self.element(selector)).handle(self.page)


@attrs.frozen
class Operation(WhileDrawn, Generic[R]):
    """A whole operation as one message, so that no other call's input comes between its steps."""

    turn: Turn
    origin: str
    operation: Callable[[WhatsAppPage], Awaitable[R]]

    async def handle(self, page: Page) -> R:
        return await self.operation(WhatsAppPage(page, self.turn, self.origin))
