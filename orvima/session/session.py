"""The session actor. It owns which tabs a controller has and which is current, and does no page work."""

import math
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Any, cast

import attrs
import trio

from orvima.actors import Actor, open_supervisor
from orvima.cdp.browser import CLOSE_SECONDS
from orvima.cdp.pool import BrowserPool
from orvima.errors import OrvimaError, Reply
from orvima.gate.actor import Gate
from orvima.gate.leaks import Leaks
from orvima.gate.url_policy import Site, UrlPolicy, sites_of
from orvima.journal import Journal, runs
from orvima.known_secrets import KnownSecrets
from orvima.page.state.page import SessionServices
from orvima.page.tab import Tab
from orvima.session.control import Control
from orvima.session.held_requests import HeldRequests
from orvima.session.labels import Labels
from orvima.session.request_filter import RequestFilter
from orvima.session.tabs import MAX_TABS, Tabs
from orvima.settings import Settings
from orvima.tools.call import A, R
from orvima.tools.document_reader import DocumentReader, DocumentWorker


@attrs.frozen
class _Pick:
    settings: Settings
    tab_id: str | None

    async def handle(self, tabs: Tabs) -> Tab:
        tabs.use_browser(self.settings.launch)
        await tabs.prune()
        if self.tab_id in tabs.by_id:
            return tabs.by_id[self.tab_id]
        tabs.raise_unreported_loss()
        await tabs.rejoin()
        if self.tab_id is not None:
            return tabs.find(self.tab_id)
        await tabs.take_named()
        return tabs.recent[-1] if tabs.recent else await tabs.open(current=True)


@attrs.frozen
class _Open:
    settings: Settings
    current: bool

    async def handle(self, tabs: Tabs) -> Tab:
        tabs.use_browser(self.settings.launch)
        await tabs.prune()
        await tabs.connect()
        if self.current:
            await tabs.take_named(if_there=True)
        return await tabs.open(self.current)


@attrs.frozen
class _Adopt:
    tab_id: str
    target_id: str

    async def handle(self, tabs: Tabs) -> None:
        # A reply has already named the pop-up, so pop-ups may exceed the usual limit.
        if tabs.browser and len(tabs.by_id) < 2 * MAX_TABS:
            tabs.add(self.tab_id, self.target_id)


@attrs.frozen
class _List:
    async def handle(self, tabs: Tabs) -> list[Reply]:
        await tabs.prune()
        if tabs.unreported_loss and tabs.unreported_loss.code == "crashed":
            tabs.raise_unreported_loss()
        await tabs.add_shared_tabs()
        tabs.unreported_loss, tabs.shifted_from = None, math.inf
        return [
            {"tab": tab.id, "url": tab.url, "title": tab.title}
            | ({"current": True} if [tab] == tabs.recent[-1:] else {})
            | ({"users_own": True} if tab.users_own else {})
            for tab in tabs.by_id.values()
        ]


@attrs.frozen
class _Switch:
    which: str | int

    async def handle(self, tabs: Tabs) -> Tab:
        await tabs.prune()
        await tabs.rejoin()
        tab = tabs.find(self.which)
        tabs.make_current(tab)
        if not tab.browser.borrowed:
            tab.browser.bring_to_front(tab.target_id)
        return tab


@attrs.frozen
class _FindToClose:
    which: str | int | None

    async def handle(self, tabs: Tabs) -> Tab:
        await tabs.prune()
        if self.which is None:
            tabs.raise_unreported_loss()
        await tabs.rejoin()
        if self.which is None and not tabs.recent:
            raise OrvimaError("not_found", "No tab is open.")
        return tabs.recent[-1] if self.which is None else tabs.find(self.which)


@attrs.frozen
class _Close:
    tab: Tab

    async def handle(self, tabs: Tabs) -> str | None:
        if self.tab.id in tabs.by_id:
            await tabs.drop(self.tab)
        return tabs.recent[-1].id if tabs.recent else None


@attrs.frozen
class _Configure:
    download_dir: Path
    request_filter: RequestFilter
    allowed: tuple[Site, ...]

    async def handle(self, tabs: Tabs) -> None:
        tabs.services.download_dir = self.download_dir
        self.request_filter.url_policy = attrs.evolve(self.request_filter.url_policy, allowed=self.allowed)


class Session(Actor[Tabs]):
    def __init__(
        self,
        session_id: str,
        name: str,
        labels: Labels,
        settings: Settings,
        pool: BrowserPool,
        journal: Journal,
        gate: Gate,
        own_ports: set[int],
        control: Control,
        secrets: KnownSecrets,
    ) -> None:
        super().__init__(f"session {session_id}")
        self.id = session_id
        self.control = control
        control.on_touch = partial(journal.note, partial(runs.note_person_acted, session_id))
        self.held = HeldRequests(journal, self.control)
        self.leaks = Leaks()
        self._filter = RequestFilter(UrlPolicy(own_ports, sites_of(settings.allowed_sites)), self.control, self.held)
        self.services = SessionServices(
            session_id,
            self._filter,
            settings.download_dir,
            self._adopt,
            partial(gate.withdraw_all, session_id),
            DocumentReader(partial(self.helper, DocumentWorker, settings)),
            secrets=secrets,
        )
        self._labels = labels
        self._label = labels.give(session_id, name)
        self._pool = pool
        self._tabs: Tabs | None = None
        self._launch = settings.launch
        self._tabs_made = 0
        self._helpers: dict[object, Any] = {}
        self._kept: dict[type, Any] = {}

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Tabs]:
        try:
            async with open_supervisor() as supervisor, self.held.running():
                self._helpers = {}
                self._tabs = Tabs(self.id, self._pool, self.services, self._next_tab_id, supervisor, self._launch)
                yield self._tabs
        finally:
            if self._tabs:  # Last, since each tab needs the connection to put its page back as it was.
                self._tabs.release()

    @property
    def label(self) -> str:
        """What the dashboard calls the session."""
        return self._label

    def name_client(self, name: str) -> None:
        """An MCP client says who it is only after its session has started."""
        self._label = self._labels.give(self.id, name[:80])

    @property
    def url_policy(self) -> UrlPolicy:
        return self._filter.url_policy

    async def configure(self, settings: Settings) -> None:
        """Take on the flags of a later command. The session stays confined if that command leaves out --allow-site."""
        allowed = sites_of(settings.allowed_sites) or self.url_policy.allowed
        if (settings.download_dir, allowed) != (self.services.download_dir, self.url_policy.allowed):
            await self.ask(_Configure(settings.download_dir, self._filter, allowed))

    def helper(self, kind: Callable[[Settings], A], settings: Settings) -> A:
        assert self._tabs
        helper: A | None = self._helpers.get(kind)
        if helper is None or not self._tabs.supervisor.running(helper):
            helper = self._helpers[kind] = self._tabs.supervisor.start(kind(settings))
        return helper

    def kept(self, kind: type[R]) -> R:
        return cast(R, self._kept.setdefault(kind, kind()))

    def open_tabs(self) -> tuple[list[Tab], Tab | None]:
        """The open tabs and the current one. This reads without a message, so that a viewer never waits for a call."""
        if not self._tabs:
            return [], None
        return [tab for tab in self._tabs.by_id.values() if not tab.closed], next(reversed(self._tabs.recent), None)

    @property
    def parallel(self) -> bool:
        """Whether several tabs are being worked on. A running tool's own tabs count while it waits for a model too."""
        if not (tabs := self._tabs):
            return False
        now, until = trio.current_time(), self.control.side_by_side
        overlapped = [tab for tab in self.open_tabs()[0] if tab.id in until]
        return (
            sum(until[tab.id] > now or (self.control.running > 0 and tab not in tabs.recent) for tab in overlapped) > 1
        )

    @property
    def browser_loss(self) -> OrvimaError | None:
        """Why the session's browser has gone, until it has one again."""
        if not (tabs := self._tabs):
            return None
        return tabs.browser.root.ended if tabs.browser else tabs.browser_loss

    def may_ask_to_attach(self, settings: Settings) -> bool:
        return settings.launch.attach == "auto" and not (self._tabs and self._tabs.browser)

    def _next_tab_id(self) -> str:
        self._tabs_made += 1
        return f"t{self._tabs_made}"

    @property
    def worth_keeping(self) -> bool:
        return (
            self._tabs_made > 0
            or bool(self._helpers)
            or any(self._kept.values())
            or self.control.paused
            or self._launch.isolated
            or self._launch.profile is not None
            or self._pool.asking_user
        )

    def _adopt(self, target_id: str) -> str:
        tab_id = self._next_tab_id()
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

    async def close_tab(self, which: str | int | None, *, spare_unsaved_work: bool = False) -> Reply:
        tab = await self.ask(_FindToClose(which))
        if spare_unsaved_work and (dialog := await tab.objection_to_closing()):
            note = f"{tab.id} is still open, with unsaved work. To lose that, accept the dialog and close again."
            return {"verified": False, "note": note, "tab": tab.id, "dialog": dialog}
        current = await self.ask(_Close(tab))
        if tab.users_own:
            note = f"{tab.id} is the user's own tab, so it was left open. This session has let go of it."
            return {"verified": False, "note": note, "current": current}
        with trio.move_on_after(CLOSE_SECONDS):
            await tab.browser.changed.until(lambda: tab.closed)
        return {"verified": tab.closed, "closed": tab.id, "current": current}
