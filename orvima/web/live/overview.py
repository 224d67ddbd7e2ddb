"""The hub's sessions and approval requests as JSON, computed once for all viewers and only while there are any."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

import trio

from orvima.actors import Signal, any_of
from orvima.errors import OrvimaError, Reply
from orvima.gate.ledger import Approval
from orvima.page.tab import Tab
from orvima.session.dispatcher import Dispatcher
from orvima.session.secrets import masked
from orvima.session.session import Session
from orvima.web.host import Host
from orvima.web.live.stream import Viewer

# Titles, addresses and dialogs change with no signal of their own.
_POLL_SECONDS = 0.25
_REST_SECONDS = 0.05
_TIMED = ("approvals", "approved")


class Overview:
    def __init__(self, host: Host) -> None:
        self.host = host
        # Notified after each refresh, whether or not anything changed.
        self.refreshed = Signal()
        self._view: Reply = {}
        self._readers = 0
        self._wanted = Signal()

    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._keep_refreshing)
            while True:
                await self._wanted.until(lambda: self._readers)
                await refresh_titles(self.host.runtime.sessions.values())
                await trio.sleep(2 * _POLL_SECONDS)

    async def _keep_refreshing(self) -> None:
        runtime = self.host.runtime
        while True:
            await self._wanted.until(lambda: self._readers)
            self._refresh()
            await trio.sleep(_REST_SECONDS)
            self._refresh()
            controls = [each.session.control.changed for each in runtime.sessions.values()]
            with trio.move_on_after(_POLL_SECONDS):
                await any_of([runtime.changed, runtime.gate.changed, *controls])

    def _refresh(self) -> None:
        host = self.host
        view = {
            "gate": host.gate_state,
            "sessions": [session_view(each, host) for each in host.runtime.sessions.values()],
            "approvals": [approval_view(each) for each in host.runtime.gate.waiting()],
            "approved": [approval_view(each) for each in host.runtime.gate.approved()],
        }
        if view != self._view:
            self._view = view
        self.refreshed.notify()

    @contextmanager
    def _reading(self) -> Iterator[None]:
        self._readers += 1
        self._wanted.notify()
        self._refresh()
        try:
            yield
        finally:
            self._readers -= 1

    async def _next_view(self, after: Reply) -> Reply:
        await self.refreshed.until(lambda: self._view is not after)
        return self._view

    async def send_overview(self, viewer: Viewer) -> None:
        view: Reply = {}
        with self._reading(), self.host.viewer():
            while True:
                view = await self._next_view(view)
                await viewer.send("overview", view | {key: list(map(with_time_left, view[key])) for key in _TIMED})

    async def send_state(self, session: str, viewer: Viewer) -> None:
        """Send the session's state at each change, until the session ends."""
        view: Reply = {}
        sent = None
        with self._reading():
            while True:
                view = await self._next_view(view)
                state = next((each for each in view["sessions"] if each["id"] == session), None)
                if state is None:
                    await trio.sleep(_POLL_SECONDS)  # Its last steps are still on their way from the journal.
                    return await viewer.send("end", {})
                if state != sent:
                    await viewer.send("state", sent := state)


def session_view(dispatcher: Dispatcher, host: Host) -> Reply:
    session, settings, services = dispatcher.session, dispatcher.settings, dispatcher.session.services
    tabs, current = session.open_tabs()
    return {
        "id": session.id,
        "label": session.label,
        "folder": settings.cwd.name,
        "state": session.control.state,
        "paused_by": session.control.paused_by,
        "busy": session.control.running > 0,
        "gate": host.runtime.gate.state if settings.sentinel else "off",
        "demo": settings.demo,
        "isolated": settings.launch.isolated,
        "profile": settings.launch.profile,
        "read_only": settings.read_only,
        "deletable": session.id in host.opened,
        "active_tab": active.id if (active := active_tab(session)) else None,
        "parallel": session.parallel,
        "browser_loss": str(loss) if (loss := session.browser_loss) else None,
        "tabs": [masked(_tab_view(tab, tab is current, settings.demo), services.secrets) for tab in tabs],
    }


def active_tab(session: Session) -> Tab | None:
    """The tab being worked on: the one that the last call used, or else the current tab."""
    tabs, current = session.open_tabs()
    return next((tab for tab in tabs if tab.id == session.control.last_tab), current if current in tabs else None)


async def refresh_titles(dispatchers: Iterable[Dispatcher]) -> None:
    tabs = [tab for each in dispatchers if not each.settings.demo for tab in each.session.open_tabs()[0]]
    for browser in {tab.browser for tab in tabs}:
        with trio.move_on_after(1), suppress(OrvimaError):
            await browser.refresh()


def _tab_view(tab: Tab, current: bool, demo: bool) -> Reply:
    live = tab.live
    return {
        "tab": tab.id,
        "url": tab.url,
        "title": tab.title,
        "current": current,
        "live": live is not None and not demo,
        "crashed": tab.crashed,
        "opener": tab.opener,
        "dialog": live.dialog if live else None,
        "file_chooser": live.pickers.file_chooser if live else None,
        "loading": live is not None and live.toolbar.loading,
        "form_answer": live is not None and live.toolbar.shows_form_answer,
        "refusal": str(live.refusal) if live and live.refusal else None,
    }


def approval_view(request: Approval) -> Reply:
    question = request.question
    return {
        "id": request.id,
        "session": question.session,
        "tab": question.tab,
        **question.facts(),
        "picture": f"/api/approvals/{request.id}/picture" if request.picture else None,
        "mark": request.picture.get("mark") if request.picture else None,
        "expires": request.expires,
    }


def with_time_left(approval: Reply) -> Reply:
    """Replace `expires` with `seconds_left`, since clients do not share the hub's clock."""
    left = max(round(approval["expires"] - trio.current_time(), 1), 0)
    return {key: value for key, value in approval.items() if key != "expires"} | {"seconds_left": left}
