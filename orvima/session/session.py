"""The session actor. It owns which tabs a controller has and which is current, and does no page work."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

import attrs
import trio

from orvima.actors import Actor, Supervisor, open_supervisor
from orvima.cdp.browser import Browser
from orvima.cdp.connection import browser_gone
from orvima.cdp.keeper import BrowserKeeper
from orvima.errors import OrvimaError, Reply
from orvima.page.page import Owner
from orvima.page.refs import Refs
from orvima.page.tab import Tab
from orvima.session.control import Control
from orvima.settings import Settings
from orvima.tools.call import A

MAX_TABS = 100


@attrs.define
class _Tabs:
    session: "Session"
    supervisor: Supervisor
    browser: Browser | None = None
    by_id: dict[str, Tab] = attrs.Factory(dict)
    # The current tab is last. A tab that a tool opens for itself is not here.
    recent: list[Tab] = attrs.Factory(list)
    # A loss that the next call must hear of, lest it act on a tab that it did not mean.
    untold: OrvimaError | None = None

    def add(self, tab_id: str, target_id: str) -> Tab:
        assert self.browser
        tab = self.supervisor.start(Tab(tab_id, self.browser, target_id, self.session.owner))
        self.by_id[tab_id] = tab
        self.recent.insert(0, tab)
        return tab

    async def open(self, settings: Settings, current: bool) -> Tab:
        if len(self.by_id) >= MAX_TABS:
            raise OrvimaError("unavailable", f"A session can have {MAX_TABS} tabs. Close some first.")
        if not self.browser:
            self.browser = await self.session.keeper.acquire(settings.launch, self.session.id)
        with trio.move_on_after(30, shield=True):  # A target once made must not be left with no owner.
            tab = self.add(self.session.next_tab_id(), await self.browser.new_target())
            if current:
                self.make_current(tab)
            else:
                self.recent.remove(tab)
            return tab
        raise OrvimaError("timeout", "The browser did not open a tab.")

    def make_current(self, tab: Tab) -> None:
        self.recent = [*(other for other in self.recent if other is not tab), tab]
        self.untold = None

    def find(self, which: str | int) -> Tab:
        tabs = list(self.by_id.values())
        tab = self.by_id.get(which) if isinstance(which, str) else tabs[which] if which < len(tabs) else None
        if not tab:
            have = f"Its tabs are {', '.join(self.by_id)}" if tabs else "It has none"
            raise OrvimaError("not_found", f"This session has no tab {str(which)[:40]!r}. {have}.")
        return tab

    async def drop(self, tab: Tab) -> None:
        del self.by_id[tab.id]
        self.recent = [other for other in self.recent if other is not tab]
        if not tab.closed:
            tab.browser.close_target(tab.target_id)
        await self.supervisor.stop(tab, OrvimaError("not_found", f"Tab {tab.id} was closed."))

    async def prune(self) -> None:
        """Forget what was closed by the page, the person or a crash."""
        gone = [tab for tab in self.by_id.values() if tab.closed or not self.supervisor.running(tab)]
        current = self.recent[-1] if self.recent else None
        lost_browser = self.browser is not None and not self.browser.alive
        if current in gone and current and not any(tab.closure_told for tab in (gone if lost_browser else [current])):
            closed = OrvimaError(
                "not_found", f"The current tab, {current.id}, was closed. See browse_list_tabs, or navigate."
            )
            self.untold = browser_gone() if lost_browser else closed
        if lost_browser:
            self.browser = None
        with trio.CancelScope(shield=True):
            for tab in gone:
                await self.drop(tab)

    def tell_loss(self) -> None:
        untold, self.untold = self.untold, None
        if untold:
            raise untold

    def release(self) -> None:
        """A visible browser keeps its pages, which the person may be using."""
        self.session.keeper.release(self.session.id)
        if self.browser:
            for tab in self.by_id.values():
                if self.browser.launch.headless or tab.url == "about:blank":
                    self.browser.close_target(tab.target_id)


@attrs.frozen
class _Pick:
    settings: Settings
    tab_id: str | None

    async def handle(self, tabs: _Tabs) -> Tab:
        await tabs.prune()
        if self.tab_id in tabs.by_id:
            return tabs.by_id[self.tab_id]
        tabs.tell_loss()
        if self.tab_id is not None:
            return tabs.find(self.tab_id)
        return tabs.recent[-1] if tabs.recent else await tabs.open(self.settings, current=True)


@attrs.frozen
class _Open:
    settings: Settings
    current: bool

    async def handle(self, tabs: _Tabs) -> Tab:
        await tabs.prune()
        return await tabs.open(self.settings, self.current)


@attrs.frozen
class _Adopt:
    tab_id: str
    target_id: str

    async def handle(self, tabs: _Tabs) -> None:
        if tabs.browser and len(tabs.by_id) < MAX_TABS:
            tabs.add(self.tab_id, self.target_id)


@attrs.frozen
class _List:
    async def handle(self, tabs: _Tabs) -> list[Reply]:
        await tabs.prune()
        if tabs.untold and tabs.untold.code == "crashed":
            tabs.tell_loss()
        tabs.untold = None
        return [
            {"tab": tab.id, "url": tab.url, "title": tab.title}
            | ({"current": True} if [tab] == tabs.recent[-1:] else {})
            for tab in tabs.by_id.values()
        ]


@attrs.frozen
class _Switch:
    which: str | int

    async def handle(self, tabs: _Tabs) -> Tab:
        await tabs.prune()
        tab = tabs.find(self.which)
        tabs.make_current(tab)
        tab.browser.bring_to_front(tab.target_id)
        return tab


@attrs.frozen
class _Close:
    which: str | int | None

    async def handle(self, tabs: _Tabs) -> tuple[Tab, str | None]:
        await tabs.prune()
        if self.which is None:
            tabs.tell_loss()
            if not tabs.recent:
                raise OrvimaError("not_found", "No tab is open.")
        tab = tabs.recent[-1] if self.which is None else tabs.find(self.which)
        await tabs.drop(tab)
        return tab, tabs.recent[-1].id if tabs.recent else None


class Session(Actor[_Tabs]):
    def __init__(self, session_id: str, keeper: BrowserKeeper, settings: Settings) -> None:
        super().__init__(f"session {session_id}")
        self.id = session_id
        self.keeper = keeper
        self.control = Control()
        self.download_dir = settings.download_dir
        self.owner = Owner(Refs(), set(), self._adopt, lambda: self.download_dir)
        # What the dashboard calls it. Its front door sets this.
        self.label = ""
        self._tabs: _Tabs | None = None
        self._tabs_made = 0
        self._supervisor: Supervisor | None = None
        self._helpers: dict[object, Any] = {}

    @asynccontextmanager
    async def open(self) -> AsyncIterator[_Tabs]:
        async with open_supervisor() as supervisor:
            self._supervisor, self._helpers = supervisor, {}
            tabs = self._tabs = _Tabs(self, supervisor)
            try:
                yield tabs
            finally:
                tabs.release()

    def helper(self, kind: Callable[[Settings], A], settings: Settings) -> A:
        assert self._supervisor
        helper: A | None = self._helpers.get(kind)
        if helper is None or not self._supervisor.running(helper):
            helper = self._helpers[kind] = self._supervisor.start(kind(settings))
        return helper

    def glance(self) -> tuple[list[Tab], Tab | None]:
        """The open tabs and the current one, for a viewer: it does not wait, and changes nothing."""
        if not self._tabs:
            return [], None
        return [tab for tab in self._tabs.by_id.values() if not tab.closed], next(reversed(self._tabs.recent), None)

    def next_tab_id(self) -> str:
        self._tabs_made += 1
        return f"t{self._tabs_made}"

    @property
    def worth_keeping(self) -> bool:
        return self._tabs_made > 0 or bool(self._helpers) or self.control.paused

    def _adopt(self, target_id: str) -> str:
        tab_id = self.next_tab_id()
        self.mailbox.tell(_Adopt(tab_id, target_id))
        return tab_id

    async def pick_tab(self, settings: Settings, tab_id: str | None) -> Tab:
        """The named tab, or the current one, which is opened if there is none."""
        return await self.ask(_Pick(settings, tab_id))

    async def open_tab(self, settings: Settings, *, current: bool) -> Tab:
        return await self.ask(_Open(settings, current))

    async def list_tabs(self) -> list[Reply]:
        return await self.ask(_List())

    async def switch_tab(self, which: str | int) -> Tab:
        return await self.ask(_Switch(which))

    async def close_tab(self, which: str | int | None) -> Reply:
        tab, current = await self.ask(_Close(which))
        with trio.move_on_after(5):
            await tab.browser.changed.until(lambda: tab.closed)
        return {"verified": tab.closed, "closed": tab.id, "current": current}
