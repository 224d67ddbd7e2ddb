"""A session's state: the browser that it works in, and its tabs there."""

import math
from collections.abc import Callable

import attrs
import trio

from orvima.actors import Supervisor
from orvima.cdp.attachment import stalled
from orvima.cdp.browser import Browser
from orvima.cdp.pool import BrowserPool
from orvima.errors import OrvimaError
from orvima.page.state.page import SessionServices
from orvima.page.tab import AwaitPage, Tab
from orvima.session.users_tabs import candidates, choose
from orvima.settings import Launch

MAX_TABS = 100
_OPEN_SECONDS = 30


@attrs.define
class Tabs:
    session_id: str
    pool: BrowserPool
    services: SessionServices
    next_tab_id: Callable[[], str]
    supervisor: Supervisor
    launch: Launch
    browser: Browser | None = None
    # Why the last browser went.
    browser_loss: OrvimaError | None = None
    by_id: dict[str, Tab] = attrs.Factory(dict)
    # The current tab is last. A tab that a tool opens for itself is not here.
    recent: list[Tab] = attrs.Factory(list)
    # The loss of the current tab. The next call is told of it, so that the call does not act on another tab.
    unreported_loss: OrvimaError | None = None
    # What `recent` was when the connection to the user's browser broke. Its tabs may well be there still.
    _stranded: list[Tab] = attrs.Factory(list)
    # From this index on, tabs have moved up since they were last listed, and the caller has not been told.
    shifted_from: float = math.inf
    _taken_by_name: str | None = None
    # How many seconds of the attach time-out this call has spent on connecting.
    _spent: float = 0.0

    def use_browser(self, launch: Launch) -> None:
        """Each `orvima call` brings its own flags. A call that names no browser goes on with the session's."""
        self._spent = 0.0
        way, known = _way_in(launch), _way_in(self.launch)
        if way and way != known and self.by_id:
            raise OrvimaError(
                "bad_argument", "This session has tabs in another browser. Use another --session for this one."
            )
        if way and way != known:
            self.release()
            self.browser, self._stranded, self._taken_by_name = None, [], None
        if way or not known:
            self.launch = launch

    async def connect(self) -> Browser:
        if self.browser:
            return self.browser
        began = trio.current_time()
        browser = self.browser = await self.pool.acquire(self.launch, self.session_id)
        self._spent = trio.current_time() - began
        stranded, self._stranded = self._stranded, []
        for tab in stranded:
            if tab.target_id in browser.targets and tab.target_id not in browser.claimed:
                self.make_current(self.add(tab.id, tab.target_id, users_own=tab.users_own))
        if stranded and stranded[-1].id not in self.by_id:
            raise _current_closed(stranded[-1])
        return browser

    async def rejoin(self) -> None:
        if self._stranded:
            await self.connect()

    def add(self, tab_id: str, target_id: str, *, users_own: bool = False) -> Tab:
        assert self.browser
        tab = Tab(tab_id, self.browser, target_id, self.services, users_own=users_own)
        self.by_id[tab_id] = self.supervisor.start(tab)
        self.recent.insert(0, tab)
        return tab

    async def open(self, current: bool) -> Tab:
        if len(self.by_id) >= MAX_TABS:
            raise OrvimaError("unavailable", f"A session can have {MAX_TABS} tabs. Close some first.")
        browser = await self.connect()
        attaching = browser.borrowed and not self.by_id
        # Shielded: a target once made must not be left with no owner.
        with trio.move_on_after(self._attach_seconds_left if attaching else _OPEN_SECONDS, shield=True):
            context = await browser.isolated.of(self.session_id) if self.launch.isolated else None
            target_id = await browser.new_target(context, in_front=current)
            tab = self.add(self.next_tab_id(), target_id)
            if current:
                self.make_current(tab)
            else:
                self.recent.remove(tab)
            return tab
        if attaching:
            raise stalled("to the browser", self.launch.attach_timeout, "it did not open a tab")
        raise OrvimaError("timeout", "The browser did not open a tab.")

    @property
    def _attach_seconds_left(self) -> float:
        return max(self.launch.attach_timeout - self._spent, 0.5)

    async def take_named(self, *, if_there: bool = False) -> None:
        """Make the tab that `--attach-tab` names the current one, once."""
        text = self.launch.attach_tab
        if not text or not _way_in(self.launch) or text == self._taken_by_name:
            return
        browser = await self.connect()
        await browser.refresh()
        try:
            info = choose(candidates(browser, self.services.request_filter), text, extension=self.launch.extension)
            self.make_current(await self._take(info["targetId"]))
        except OrvimaError:
            if not if_there:
                raise
        self._taken_by_name = text

    def _tab_of(self, target_id: str) -> Tab | None:
        return next((tab for tab in self.by_id.values() if tab.target_id == target_id), None)

    async def _take(self, target_id: str) -> Tab:
        tab = self._tab_of(target_id) or self.add(self.next_tab_id(), target_id, users_own=True)
        try:
            with trio.move_on_after(self._attach_seconds_left):
                await tab.ask(AwaitPage())
                return tab
            stage = "its page did not answer. It may be hung, asleep or showing a dialog; ask the user to look at it"
            raise stalled("to the tab", self.launch.attach_timeout, stage)
        except BaseException:
            if tab.users_own:
                with trio.CancelScope(shield=True):
                    await self.drop(tab)
            raise

    async def add_shared_tabs(self) -> None:
        """Add the tabs that the user has named or shared. A shared tab is not attached to until it is used."""
        await self.rejoin()
        await self.take_named()
        if self.launch.extension:
            for info in candidates(browser := await self.connect(), self.services.request_filter):
                if (
                    info.get("shared")
                    and info["targetId"] not in browser.claimed
                    and not self._tab_of(info["targetId"])
                ):
                    self.recent.remove(self.add(self.next_tab_id(), info["targetId"], users_own=True))
        if self.browser:
            await self.browser.refresh()

    def make_current(self, tab: Tab) -> None:
        self.recent = [*(other for other in self.recent if other is not tab), tab]
        self.unreported_loss = None

    def find(self, which: str | int) -> Tab:
        tabs = list(self.by_id.values())
        if isinstance(which, int) and self.shifted_from <= which < len(tabs):
            raise OrvimaError("not_found", "A tab has closed, so the indexes have moved. See browse_list_tabs.")
        tab = self.by_id.get(which) if isinstance(which, str) else tabs[which] if which < len(tabs) else None
        if not tab:
            have = f"Its tabs are {', '.join(self.by_id)}" if tabs else "It has none"
            raise OrvimaError("not_found", f"This session has no tab {str(which)[:40]!r}. {have}.")
        return tab

    async def drop(self, tab: Tab) -> None:
        del self.by_id[tab.id]
        self.recent = [other for other in self.recent if other is not tab]
        tab.closing = True
        with trio.CancelScope(shield=True):
            await self.supervisor.stop(tab, OrvimaError("not_found", f"Tab {tab.id} was closed."))
        if not tab.closed and tab.closes_when_stopped:  # It may never have been attached to.
            tab.browser.close_target(tab.target_id)

    async def prune(self) -> None:
        """Forget the tabs that the page, the person or a crash has closed."""
        gone = [tab for tab in self.by_id.values() if tab.lost]
        current = self.recent[-1] if self.recent else None
        lost = self.browser.root.ended if self.browser else None
        if current in gone and current and not any(tab.closure_reported for tab in (gone if lost else [current])):
            self.unreported_loss = OrvimaError(lost.code, str(lost)) if lost else _current_closed(current)
        elif current in gone and current and not current.closed_itself and len(gone) < len(self.by_id):
            self.unreported_loss = _current_closed(current)  # Else a repeated call would land in another tab.
        if lost:
            self._stranded = list(self.recent) if _way_in(self.launch) and not self.launch.isolated else []
            self.browser, self.browser_loss = None, lost
        unheard = (index for index, tab in enumerate(self.by_id.values()) if tab in gone and not tab.closure_reported)
        self.shifted_from = min([self.shifted_from, *unheard]) if len(gone) < len(self.by_id) else math.inf
        with trio.CancelScope(shield=True):
            for tab in gone:
                await self.drop(tab)

    def raise_unreported_loss(self) -> None:
        unreported_loss, self.unreported_loss = self.unreported_loss, None
        if unreported_loss:
            raise unreported_loss

    def release(self) -> None:
        self.pool.release(self.session_id)  # First, so that no blank tab is opened in place of the last.
        for tab in self.by_id.values():
            if tab.closes_when_stopped:
                tab.browser.close_target(tab.target_id)


def _way_in(launch: Launch) -> str | None:
    """How the user's own browser is reached, if it is."""
    return "extension" if launch.extension else launch.attach


def _current_closed(tab: Tab) -> OrvimaError:
    return OrvimaError("not_found", f"The current tab, {tab.id}, was closed. See browse_list_tabs, or navigate.")
