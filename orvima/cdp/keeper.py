"""The actor that starts browsers on demand and shares each among the sessions that name it."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import attrs
import trio

from orvima.actors import Actor
from orvima.cdp.browser import Browser
from orvima.cdp.discovery import Installed, find_browser
from orvima.cdp.launch import check_display, launched
from orvima.errors import OrvimaError, expected, leaves
from orvima.settings import Launch

log = logging.getLogger(__name__)


@attrs.define
class _Running:
    browser: Browser
    scope: trio.CancelScope
    closed: trio.Event


@attrs.define
class _Kept:
    home: Path
    nursery: trio.Nursery
    by_brand: dict[str, _Running]


@attrs.frozen
class _Acquire:
    launch: Launch
    user: str

    async def handle(self, kept: _Kept) -> Browser:
        browser = await self._browser(kept)
        browser.users.add(self.user)
        return browser

    async def _browser(self, kept: _Kept) -> Browser:
        installed = find_browser(self.launch)
        running = kept.by_brand.get(installed.brand)
        if running and running.browser.alive:
            conflict = _conflict(running.browser, installed, self.launch)
            if not conflict:
                return running.browser
            if running.browser.users - {self.user} or running.browser.has_window:
                raise OrvimaError(
                    "unavailable",
                    f"{installed.brand} is running {conflict}, and one profile allows one browser. "
                    "Use the same options, close its clients and windows, or set another ORVIMA_HOME.",
                )
            check_display(self.launch)
            running.scope.cancel()
        if running:
            await running.closed.wait()
        browser: Browser = await kept.nursery.start(_run, kept, installed, self.launch)
        return browser


def _conflict(browser: Browser, installed: Installed, launch: Launch) -> str | None:
    if browser.launch.headless != launch.headless:
        return "with --headless" if browser.launch.headless else "without --headless"
    if launch.path and browser.installed.path != installed.path:
        return f"from {browser.installed.path}"
    return "with other ORVIMA_BROWSER_ARGS" if browser.launch.args != launch.args else None


async def _run(kept: _Kept, installed: Installed, launch: Launch, task_status: trio.TaskStatus[Browser]) -> None:
    closed, browser = trio.Event(), None
    try:
        with trio.CancelScope() as scope:
            async with (
                launched(installed.path, kept.home / "profile" / installed.brand, launch) as connection,
                trio.open_nursery() as nursery,
            ):
                browser = Browser(connection, installed, launch, kept.home, nursery)
                kept.by_brand[installed.brand] = _Running(browser, scope, closed)
                task_status.started(browser)
                await browser.changed.until(lambda: connection.root.ended)
    except Exception as error:  # One browser's trouble is not another's.
        if not browser:
            cause = leaves(error)[0]
            raise expected(error) or OrvimaError(
                "unavailable", f"{installed.path} could not be started: {cause}."
            ) from None
        log.exception("The connection to %s failed", installed.brand)
    finally:
        closed.set()


class BrowserKeeper(Actor[_Kept]):
    def __init__(self, home: Path) -> None:
        super().__init__("browser keeper")
        self._home = home
        self._by_brand: dict[str, _Running] = {}

    @asynccontextmanager
    async def open(self) -> AsyncIterator[_Kept]:
        async with trio.open_nursery() as nursery:
            yield _Kept(self._home, nursery, self._by_brand)

    async def acquire(self, launch: Launch, user: str) -> Browser:
        """The running browser that `launch` names, started if need be. It is `user`'s until released."""
        return await self.ask(_Acquire(launch, user))

    def release(self, user: str) -> None:
        for running in self._by_brand.values():
            running.browser.users.discard(user)

    def with_window(self) -> Browser | None:
        """A browser that a person may be looking at."""
        browsers = (running.browser for running in self._by_brand.values())
        return next((browser for browser in browsers if browser.has_window), None)
