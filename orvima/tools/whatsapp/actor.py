"""The session's WhatsApp actor. It finds or opens the one tab, and remembers which chat each message came from."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager
from typing import TypeVar

import attrs

from orvima.actors import Actor
from orvima.cdp.connection import Json
from orvima.errors import OrvimaError
from orvima.page.actions.navigation import Navigate
from orvima.page.tab import Tab
from orvima.redact import shorten
from orvima.settings import Settings
from orvima.tools.call import Call
from orvima.tools.whatsapp.client import Harmless, Operation, WhatsAppPage
from orvima.urls import origin_of, web_url

R = TypeVar("R")
_MOST_REMEMBERED = 5000
_INTERRUPTED = "WhatsApp made a request that is held for your user's approval, and the call stopped there. Ask them."


@attrs.frozen
class Known:
    chat: str
    words: str


@attrs.define
class _Last:
    """The tab that was last opened for WhatsApp, which is used again if it did not load."""

    tab: Tab | None = None


@attrs.frozen
class _Find:
    call: Call
    url: str

    async def handle(self, last: _Last) -> Tab:
        tabs, settings = self.call.dispatcher.tabs, self.call.dispatcher.settings
        for listed in await tabs.list_tabs():
            if origin_of(listed["url"]) == origin_of(self.url) and not (last.tab and last.tab.id == listed["tab"]):
                return await tabs.pick_tab(settings, listed["tab"])
        if not last.tab or last.tab.lost:
            last.tab = await tabs.open_tab(settings, current=False)
        tab = last.tab
        await tab.ask(Navigate(call=Harmless(self.call), url=self.url))
        last.tab = None
        return tab


class WhatsApp(Actor[_Last]):
    def __init__(self, settings: Settings) -> None:
        super().__init__("whatsapp")
        self.url = web_url(settings.variables.get("ORVIMA_WHATSAPP_URL", "").strip() or "https://web.whatsapp.com/")
        self.known: dict[str, Known] = {}

    @asynccontextmanager
    async def open(self) -> AsyncIterator[_Last]:
        yield _Last()

    async def work(self, call: Call, operation: Callable[[WhatsAppPage], Awaitable[R]]) -> R:
        tab = None
        try:
            tab = await self.ask(_Find(call, self.url))
            return await tab.ask(Operation(call, origin_of(self.url), operation))
        except OrvimaError as error:
            # Releasing a held request finishes one input, and not the operation that it was part of.
            failure = OrvimaError("unavailable", _INTERRUPTED) if error.code == "held" else error
            failure.facts["tab"] = tab and tab.id
            raise failure from None

    def remember(self, chat: str, messages: Iterable[Json]) -> None:
        for each in messages:
            self.known[each["id"]] = Known(chat, shorten(f"{each['sender']}: {each['text'] or '(media)'}", 300))
        self.known = dict(list(self.known.items())[-_MOST_REMEMBERED:])
