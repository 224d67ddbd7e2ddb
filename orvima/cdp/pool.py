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
from orvima.cdp.attachment import Attachment, endpoint, open_allowed, open_url, shown
from orvima.cdp.browser import Browser
from orvima.cdp.discovery import Installed, find_browser, profile_of
from orvima.cdp.launch import check_display, failure_to_start, launched
from orvima.cdp.own_browser import OwnBrowser
from orvima.errors import OrvimaError
from orvima.settings import Launch

if TYPE_CHECKING:
    from orvima.cdp.relay import Relay

log = logging.getLogger(__name__)
# A brand, and the name that --profile gives.
_ProfileKey = tuple[str, str | None]


@attrs.define
class _Running:
    browser: OwnBrowser
    scope: trio.CancelScope
    closed: trio.Event


@attrs.define
class _PoolState:
    home: Path
    nursery: trio.Nursery
    by_profile: dict[_ProfileKey, _Running]
    attachments: dict[object, Attachment]
    relay: "Relay | None" = None


@attrs.frozen
class _Attach:
    launch: Launch

    async def handle(self, pool: _PoolState) -> Attachment:
        key, attachment = self._planned(pool)
        for over in [each for each, earlier in pool.attachments.items() if earlier.over]:
            del pool.attachments[over]
        if pool.attachments.setdefault(key, attachment) is attachment:
            pool.nursery.start_soon(attachment.run)
        return pool.attachments[key]

    def _planned(self, pool: _PoolState) -> tuple[object, Attachment]:
        attach, brand = self.launch.attach, self.launch.brand
        if not attach:
            from orvima.cdp.relay import Relay

            pool.relay = pool.relay or Relay(pool.home, pool.nursery)
            return "extension", Attachment("the extension", pool.relay.open)
        if attach == "auto":
            return ("auto", brand), Attachment("the user's browser", partial(open_allowed, brand))
        url = endpoint(attach)
        return url, Attachment(shown(url), partial(open_url, url))


@attrs.frozen
class _Vacate:
    profile: _ProfileKey

    async def handle(self, pool: _PoolState) -> None:
        if running := pool.by_profile.get(self.profile):
            running.scope.cancel()
            await running.closed.wait()


@attrs.frozen
class _Acquire:
    launch: Launch
    user: str

    async def handle(self, pool: _PoolState) -> Browser:
        browser = await self._browser(pool)
        browser.users.add(self.user)
        return browser

    async def _browser(self, pool: _PoolState) -> Browser:
        installed = find_browser(self.launch)
        running = pool.by_profile.get((installed.brand, self.launch.profile))
        if running and running.browser.alive:
            conflict = _conflict(running.browser, installed, self.launch)
            if not conflict:
                return running.browser
            if running.browser.users - {self.user} or running.browser.worth_keeping:
                raise OrvimaError(
                    "unavailable",
                    f"{installed.brand} is running {conflict}, and one profile allows one browser. "
                    "Use the same options, close its clients and windows, or use another --profile.",
                )
            check_display(self.launch)
            running.scope.cancel()
        if running:
            await running.closed.wait()
        browser: Browser = await pool.nursery.start(_run, pool, installed, self.launch)
        return browser


def _conflict(browser: OwnBrowser, installed: Installed, launch: Launch) -> str | None:
    if browser.launch.headless != launch.headless:
        return "with --headless" if browser.launch.headless else "without --headless"
    if launch.path and browser.installed.path != installed.path:
        return f"from {browser.installed.path}"
    if browser.launch.proxy != launch.proxy:
        return f"with --proxy {browser.launch.proxy}" if browser.launch.proxy else "without --proxy"
    return "with other ORVIMA_BROWSER_ARGS" if browser.launch.args != launch.args else None


async def _run(pool: _PoolState, installed: Installed, launch: Launch, task_status: trio.TaskStatus[Browser]) -> None:
    closed, browser = trio.Event(), None
    try:
        with trio.CancelScope() as scope:
            async with (
                launched(installed.path, profile_of(pool.home, installed, launch), launch) as connection,
                trio.open_nursery() as nursery,
            ):
                browser = OwnBrowser(connection, installed, launch, pool.home, nursery)
                pool.by_profile[installed.brand, launch.profile] = _Running(browser, scope, closed)
                task_status.started(browser)
                await browser.run()
    except Exception as error:  # One browser's failure must not affect the others.
        if not browser:
            raise failure_to_start(installed.path, error) from None
        log.exception("The connection to %s failed", installed.brand)
    finally:
        closed.set()


class BrowserPool(Actor[_PoolState]):
    def __init__(self, home: Path) -> None:
        super().__init__("browser pool")
        self._home = home
        self._by_profile: dict[_ProfileKey, _Running] = {}
        self._attachments: dict[object, Attachment] = {}

    @asynccontextmanager
    async def open(self) -> AsyncIterator[_PoolState]:
        async with trio.open_nursery() as nursery:
            yield _PoolState(self._home, nursery, self._by_profile, self._attachments)

    async def acquire(self, launch: Launch, user: str) -> Browser:
        """The running browser that `launch` names, started if need be. It is `user`'s until released."""
        if launch.attach or launch.extension:
            return await (await self.ask(_Attach(launch))).join(user, launch.attach_timeout)
        return await self.ask(_Acquire(launch, user))

    async def vacate(self, brand: str, profile: str | None) -> None:
        """Close the browser that has this profile, whoever is using it."""
        await self.ask(_Vacate((brand, profile)))

    @property
    def asking_user(self) -> bool:
        return any(attachment.asking_user for attachment in self._attachments.values())

    def release(self, user: str) -> None:
        for running in self._by_profile.values():
            running.browser.release(user)
        for attachment in self._attachments.values():
            if attachment.browser and user in attachment.browser.users:
                attachment.browser.release(user)
                attachment.leave_if_unused()

    def with_window(self) -> Browser | None:
        """A browser that has a visible window, or that the user has allowed Orvima to attach to."""
        browsers: list[Browser | None] = [running.browser for running in self._by_profile.values()]
        browsers += [attachment.browser for attachment in self._attachments.values()]
        return next((browser for browser in browsers if browser and browser.worth_keeping), None)
