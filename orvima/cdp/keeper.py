"""The actor that starts or attaches to browsers on demand, and shares each among the sessions that name it."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import attrs
import trio

from orvima.actors import Actor
from orvima.cdp.attach import endpoint, open_allowed, open_url, shown
from orvima.cdp.browser import Browser
from orvima.cdp.discovery import Installed, find_browser, profile_of
from orvima.cdp.launch import check_display, launched
from orvima.cdp.own import OwnBrowser
from orvima.cdp.visit import Visit
from orvima.errors import OrvimaError, expected, leaves
from orvima.settings import Launch

if TYPE_CHECKING:
    from orvima.cdp.relay import Relay

log = logging.getLogger(__name__)


@attrs.define
class _Running:
    browser: OwnBrowser
    scope: trio.CancelScope
    closed: trio.Event


@attrs.define
class _Kept:
    home: Path
    nursery: trio.Nursery
    by_brand: dict[str, _Running]
    visits: dict[object, Visit]
    relay: "Relay | None" = None


@attrs.frozen
class _Visit:
    launch: Launch

    async def handle(self, kept: _Kept) -> Visit:
        key, visit = self._planned(kept)
        for over in [each for each, earlier in kept.visits.items() if earlier.over]:
            del kept.visits[over]
        if kept.visits.setdefault(key, visit) is visit:
            kept.nursery.start_soon(visit.run)
        return kept.visits[key]

    def _planned(self, kept: _Kept) -> tuple[object, Visit]:
        attach, brand = self.launch.attach, self.launch.brand
        if not attach:
            from orvima.cdp.relay import Relay

            kept.relay = kept.relay or Relay(kept.home, kept.nursery)
            return "extension", Visit("the extension", kept.relay.open)
        if attach == "auto":
            return ("auto", brand), Visit("the user's browser", partial(open_allowed, brand))
        url = endpoint(attach)
        return url, Visit(shown(url), partial(open_url, url))


@attrs.frozen
class _Vacate:
    brand: str

    async def handle(self, kept: _Kept) -> None:
        if running := kept.by_brand.get(self.brand):
            running.scope.cancel()
            await running.closed.wait()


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
            if running.browser.users - {self.user} or running.browser.worth_keeping:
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


def _conflict(browser: OwnBrowser, installed: Installed, launch: Launch) -> str | None:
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
                launched(installed.path, profile_of(kept.home, installed), launch) as connection,
                trio.open_nursery() as nursery,
            ):
                browser = OwnBrowser(connection, installed, launch, kept.home, nursery)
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
        self._visits: dict[object, Visit] = {}

    @asynccontextmanager
    async def open(self) -> AsyncIterator[_Kept]:
        async with trio.open_nursery() as nursery:
            yield _Kept(self._home, nursery, self._by_brand, self._visits)

    async def acquire(self, launch: Launch, user: str) -> Browser:
        """The running browser that `launch` names, started if need be. It is `user`'s until released."""
        if launch.attach or launch.extension:
            return await (await self.ask(_Visit(launch))).join(user, launch.attach_timeout)
        return await self.ask(_Acquire(launch, user))

    async def vacate(self, brand: str) -> None:
        """Close the browser that has this brand's profile, whoever is using it."""
        await self.ask(_Vacate(brand))

    @property
    def asking_user(self) -> bool:
        return any(visit.asking_user for visit in self._visits.values())

    def release(self, user: str) -> None:
        for running in self._by_brand.values():
            running.browser.users.discard(user)
        for visit in self._visits.values():
            if visit.browser and user in visit.browser.users:
                visit.browser.users.discard(user)
                visit.leave_if_unused()

    def with_window(self) -> Browser | None:
        """A browser that a person may be looking at, or has allowed Orvima into."""
        browsers: list[Browser | None] = [running.browser for running in self._by_brand.values()]
        browsers += [visit.browser for visit in self._visits.values()]
        return next((browser for browser in browsers if browser and browser.worth_keeping), None)
