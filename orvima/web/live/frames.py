"""Sends a viewer the pictures of the tabs that it watches."""

import attrs
import trio

from orvima.page.live import LiveTab
from orvima.session.session import Session
from orvima.web.live.overview import Overview
from orvima.web.live.stream import Viewer
from orvima.web.live.views import active_tab

MAX_TABS = 16
_FRAME_SECONDS = 1 / 32
# For each tab of a large grid, and for a session in a hurry.
_SLOWEST_SECONDS = 1 / 8


async def send_frames(overview: Overview, session: str | None, wanted: str, viewer: Viewer) -> None:
    """Of one session or of all. `wanted` is "all", "active" or a tab's id."""
    following: dict[LiveTab, trio.CancelScope] = {}

    async def follow(owner: Session, live: LiveTab, scope: trio.CancelScope) -> None:
        with scope:
            while True:
                with live.screencast.running("watching"):
                    await relay(owner, live)
                # Recording costs about as much as a quick step does. Starting again brings the newest picture.
                await trio.sleep(_SLOWEST_SECONDS)

    async def relay(owner: Session, live: LiveTab) -> None:
        """Until the session is in a hurry."""
        screencast, sent = live.screencast, None
        while True:
            await screencast.changed.until(lambda: screencast.picture not in (None, sent))  # noqa: B023
            sent, began = screencast.picture, trio.current_time()
            assert sent
            screencast.want_next()
            await viewer.send("frame", {"session": owner.id, "tab": live.tab_id} | attrs.asdict(sent))
            if owner.control.acting_rapidly:
                return
            await trio.sleep_until(began + min(len(following) * _FRAME_SECONDS, _SLOWEST_SECONDS))

    async with trio.open_nursery() as nursery:
        while True:
            watched = _watched_tabs(overview, session, wanted)
            for live in following.keys() - watched.keys():
                following.pop(live).cancel()
            for live in watched.keys() - following.keys():
                following[live] = trio.CancelScope()
                nursery.start_soon(follow, watched[live], live, following[live])
            await overview.looked.wait()


def _watched_tabs(overview: Overview, session: str | None, wanted: str) -> dict[LiveTab, Session]:
    found = []
    for owner in (each.session for each in overview.host.runtime.sessions.values()):
        if session in (None, owner.id):
            tabs, active = owner.open_tabs()[0], active_tab(owner)
            chosen = [tab for tab in tabs if wanted in ("all", tab.id) or (wanted == "active" and tab is active)]
            found += [(tab.live, owner) for tab in chosen if tab.live]
    return dict(found[:MAX_TABS])
