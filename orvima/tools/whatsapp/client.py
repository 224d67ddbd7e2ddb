"""Finds or opens the session's WhatsApp tab, and drives its page: queries, waits and input."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, Generic, TypeVar

import attrs
import trio

from orvima.actors import Actor
from orvima.errors import OrvimaError
from orvima.page.actions.fill import Fill
from orvima.page.actions.navigation import Navigate
from orvima.page.actions.pointer import Click
from orvima.page.message import PausableCall, Showing, TabMessage, Write
from orvima.page.reading.targets import BySelector, Element
from orvima.page.state.frames import Document
from orvima.page.state.page import Page
from orvima.page.state.toolset_script import ToolsetScript
from orvima.page.tab import Tab
from orvima.settings import Settings
from orvima.tools.call import Call
from orvima.urls import origin_of, web_url

R = TypeVar("R")
TIMEOUT = 15.0
# A first start downloads the app and the chats.
LOAD_TIMEOUT = 40.0
_SCRIPT = ToolsetScript(Path(__file__).parent / "script/main.js")
_POLL_SECONDS = 0.1
_INTERRUPTED = "WhatsApp made a request that is held for your user's approval, and the call stopped there. Ask them."


def unrecognised(what: str) -> OrvimaError:
    return OrvimaError(
        "unavailable",
        f"Orvima does not recognise this WhatsApp page: {what}. It may be loading, show a notice, or have changed. "
        "Look with browse_snapshot.",
    )


@attrs.frozen
class _PreparatoryCall:
    """Wraps a call for input that sends nothing to anyone. A pause stops it, but it does not count as input sent."""

    call: PausableCall

    @property
    def writes(self) -> list[Write]:
        return self.call.writes

    @property
    def showing(self) -> Showing:
        return self.call.showing

    @property
    def origin(self) -> PausableCall:
        return self.call.origin

    async def pause_point(self) -> None:
        await self.call.pause_point()

    async def before_input(self) -> None:
        await self.call.pause_point()

    def nothing_landed(self) -> None:
        pass


@attrs.frozen
class _CheckedCall(_PreparatoryCall):
    """Wraps a call for the click that sends. It checks the page again, since a person may have used it meanwhile."""

    check: Callable[[], Awaitable[None]]

    async def before_input(self) -> None:
        await self.call.before_input()
        try:
            await self.check()
        except OrvimaError:
            self.call.nothing_landed()
            raise

    def nothing_landed(self) -> None:
        self.call.nothing_landed()


@attrs.frozen
class WhatsAppPage:
    page: Page
    call: PausableCall
    origin: str

    @property
    def preparatory(self) -> PausableCall:
        return _PreparatoryCall(self.call)

    async def ask(self, name: str, *args: object) -> Any:
        async def ask_document(document: Document) -> Any:
            if origin_of(self.page.frames.main.url) != self.origin:
                raise OrvimaError("unavailable", f"The tab has left {self.origin} for {self.page.url}.")
            return await _SCRIPT.call(document, name, *args)

        return await self.page.retry_on_navigation(ask_document)

    async def poll(
        self, query: tuple[Any, ...], test: Callable[[Any], object], steady: float = 0, seconds: float = 0
    ) -> Any:
        """Repeat `query` until `test` has given the same truthy value for `steady` seconds. None on timeout."""
        deadline = trio.current_time() + (seconds or TIMEOUT)
        last, since = None, 0.0
        while True:
            answer = await self.ask(*query)
            now, value = trio.current_time(), test(answer)
            if value != last:
                last, since = value, now
            if value and now - since >= steady:
                return answer
            if now > deadline:
                return None
            await trio.sleep(_POLL_SECONDS)

    async def screen(self) -> str:
        if screen := await self.poll(("screen",), bool, seconds=LOAD_TIMEOUT):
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
        await Fill(call=self.preparatory, element=await self.element(selector), text=text).handle(self.page)

    async def click(self, selector: str) -> None:
        await Click(call=self.preparatory, element=await self.element(selector)).handle(self.page)

    async def commit(self, selector: str, check: Callable[[], Awaitable[None]]) -> None:
        """Make the one click that cannot be undone. `check` may refuse it at the last moment."""
        await Click(call=_CheckedCall(self.call, check), element=await self.element(selector)).handle(self.page)


@attrs.frozen
class _Operation(TabMessage, Generic[R]):
    """A whole operation as one message, so that no other call's input comes between its steps."""

    needs_frames = True

    call: PausableCall
    origin: str
    operation: Callable[[WhatsAppPage], Awaitable[R]]

    async def handle(self, page: Page) -> R:
        return await self.operation(WhatsAppPage(page, self.call, self.origin))


@attrs.define
class _PendingTab:
    """The tab that was last opened for WhatsApp, which is used again if it did not load."""

    tab: Tab | None = None


@attrs.frozen
class _FindTab:
    call: Call
    url: str

    async def handle(self, pending: _PendingTab) -> Tab:
        tabs, settings = self.call.dispatcher.tabs, self.call.dispatcher.settings
        for listed in await tabs.list_tabs():
            if origin_of(listed["url"]) == origin_of(self.url) and not (
                pending.tab and pending.tab.id == listed["tab"]
            ):
                return await tabs.pick_tab(settings, listed["tab"])
        if not pending.tab or pending.tab.lost:
            pending.tab = await tabs.open_tab(settings, current=False)
        tab = pending.tab
        await tab.ask(Navigate(call=_PreparatoryCall(self.call), url=self.url))
        pending.tab = None
        return tab


class WhatsApp(Actor[_PendingTab]):
    def __init__(self, settings: Settings) -> None:
        super().__init__("whatsapp")
        self.url = web_url(settings.variables.get("ORVIMA_WHATSAPP_URL", "").strip() or "https://web.whatsapp.com/")

    @asynccontextmanager
    async def open(self) -> AsyncIterator[_PendingTab]:
        yield _PendingTab()

    async def run(self, call: Call, operation: Callable[[WhatsAppPage], Awaitable[R]]) -> R:
        tab = None
        try:
            tab = await self.ask(_FindTab(call, self.url))
            return await tab.ask(_Operation(call, origin_of(self.url), operation))
        except OrvimaError as error:
            # Releasing a held request finishes one input, and not the operation that it was part of.
            failure = OrvimaError("unavailable", _INTERRUPTED) if error.code == "held" else error
            failure.facts["tab"] = tab and tab.id
            raise failure from None
