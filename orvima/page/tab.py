"""The tab actor. Messages for one tab run in turn; a crash or a hang costs that tab alone."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import TypeVar

import trio

from orvima.actors import Actor, Message
from orvima.cdp.browser import Browser
from orvima.errors import OrvimaError
from orvima.page.document import Unresponsive
from orvima.page.masking import shorten, shown_url
from orvima.page.page import Owner, Page

R = TypeVar("R")


class DespiteDialog:
    """Marks a message that does not need the page to answer."""


class Tab(Actor[Page]):
    def __init__(self, tab_id: str, browser: Browser, target_id: str, owner: Owner) -> None:
        super().__init__(f"tab {tab_id}")
        self.id = tab_id
        self.browser = browser
        self.target_id = target_id
        self.closure_told = False
        self._owner = owner
        self._lives = 0

    @property
    def closed(self) -> bool:
        return not self.browser.alive or self.target_id not in self.browser.targets

    @property
    def lost(self) -> bool:
        """Closed, or on its way to that."""
        return self.closed or self.mailbox.closed or self.closure_told

    @property
    def page(self) -> Page | None:
        """For watching and for a person's input, neither of which may wait for the running call."""
        page = self.browser.occupants.get(self.target_id)
        return page if isinstance(page, Page) and not page.session.ended else None

    @property
    def url(self) -> str:
        return shown_url(self.browser.targets.get(self.target_id, {}).get("url") or "about:blank")

    @property
    def title(self) -> str:
        title: str = self.browser.targets.get(self.target_id, {}).get("title", "")
        return shorten(shown_url(title), 100)

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Page]:
        browser = self.browser
        if self._lives and not self.closed:
            # A blank tab, never a reload: the last request may have been a POST.
            old, self.target_id = self.target_id, await browser.new_target()
            browser.close_target(old)
        self._lives += 1
        page = Page(browser, await browser.attach(self.target_id), self.id, self.target_id, self._owner)
        browser.occupants[self.target_id] = page
        try:
            yield page
        finally:
            browser.occupants.pop(self.target_id, None)
            browser.root.post("Target.detachFromTarget", sessionId=page.session.id)

    async def handle(self, page: Page, message: Message[Page, R]) -> R:
        try:
            page.check()
            if isinstance(message, DespiteDialog):
                return await message.handle(page)
            if not page.dialog:
                with page.unless_dialog():
                    return await message.handle(page)
            raise page.dialog_error()
        except Unresponsive as error:
            raise await _revive(page, error) from None
        except OrvimaError:
            page.check()
            raise
        finally:
            self.closure_told = page.session.ended is not None and not page.crashed


async def _revive(page: Page, error: Unresponsive) -> OrvimaError:
    """Stop the script that hogs the page, which keeps what was typed there. Failing that, rebuild the tab."""
    if error.document.frame is not page.frames.main:
        return error
    await page.ready(0)
    page.session.post("Runtime.terminateExecution")
    with trio.move_on_after(2), suppress(OrvimaError):
        await error.document.call("title")
        return OrvimaError(
            "timeout",
            "A script kept the page busy and was stopped, so the page may be broken. Take a snapshot.",
        )
    return page.broken("stopped responding")
