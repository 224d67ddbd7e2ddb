"""Sessions and approval requests as JSON."""

from collections.abc import Iterable
from contextlib import suppress

import trio

from orvima.errors import OrvimaError, Reply
from orvima.gate.ledger import Approval
from orvima.page.tab import Tab
from orvima.session.dispatcher import Dispatcher
from orvima.session.secrets import masked
from orvima.session.session import Session
from orvima.web.host import Host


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
        "deletable": session.id in host.opened,
        "active_tab": active.id if (active := active_tab(session)) else None,
        "parallel": sum(tab.id in session.control.side_by_side for tab in tabs) > 1,
        "tabs": [masked(_tab_view(tab, tab is current, settings.demo), services.passwords) for tab in tabs],
    }


def active_tab(session: Session) -> Tab | None:
    """Where the work is: not the current tab, if calls name another."""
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
        "dialog": live.dialog if live else None,
    }


def approval_view(request: Approval) -> Reply:
    question = request.question
    return {
        "id": request.id,
        "session": question.session,
        "tab": question.tab,
        **question.facts(),
        "picture": f"/api/approvals/{request.id}/picture" if request.picture else None,
        "expires": request.expires,
    }


def with_time_left(approval: Reply) -> Reply:
    """The hub's clock means nothing elsewhere."""
    left = max(round(approval["expires"] - trio.current_time(), 1), 0)
    return {key: value for key, value in approval.items() if key != "expires"} | {"seconds_left": left}
