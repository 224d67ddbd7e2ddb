"""Sends a viewer the pictures of the tabs that it watches, and marks for the elements being acted on."""

from contextlib import suppress

import attrs
import trio

from orvima.errors import OrvimaError, Reply
from orvima.page.live import LiveTab
from orvima.page.reading.targets import Element
from orvima.page.state.frames import box_in_window
from orvima.session.session import Session
from orvima.web.host import Role
from orvima.web.live.overview import Overview, active_tab
from orvima.web.live.stream import Viewer

MAX_TABS = 16
_FRAME_SECONDS = 1 / 32
# The frame interval for each tab of a large grid, and for a session that is acting rapidly.
_SLOWEST_SECONDS = 1 / 8
_AGAIN_SECONDS = 0.25


def may_see(role: Role, session: Session, live: LiveTab) -> bool:
    """Nothing is masked in the live picture, so an agent gets none while a password could be in it."""
    return role == "human" or not (session.control.paused_by == "human" or live.may_show_secret)


async def send_frames(overview: Overview, role: Role, session: str | None, wanted: str, viewer: Viewer) -> None:
    """Send the frames of one session, or of all. `wanted` is "all", "active" or a tab's id."""
    following: dict[LiveTab, trio.CancelScope] = {}

    async def follow(owner: Session, live: LiveTab, scope: trio.CancelScope) -> None:
        with scope:
            while True:
                with live.screencast.running("watching"):
                    await relay(owner, live)
                # Recording costs about as much as a quick step does. Starting again brings the newest picture.
                await trio.sleep(_SLOWEST_SECONDS)

    async def relay(owner: Session, live: LiveTab) -> None:
        """Send frames until the session starts acting rapidly."""
        screencast, sent = live.screencast, None
        while True:
            await screencast.changed.until(lambda: screencast.picture not in (None, sent))  # noqa: B023
            sent, began = screencast.picture, trio.current_time()
            assert sent
            screencast.want_next()
            if may_see(role, owner, live):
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
            await overview.refreshed.wait()


def _watched_tabs(overview: Overview, session: str | None, wanted: str) -> dict[LiveTab, Session]:
    found = []
    for owner in (each.session for each in overview.host.runtime.sessions.values()):
        if session in (None, owner.id):
            tabs, active = owner.open_tabs()[0], active_tab(owner)
            chosen = [tab for tab in tabs if wanted in ("all", tab.id) or (wanted == "active" and tab is active)]
            found += [(tab.live, owner) for tab in chosen if tab.live]
    return dict(found[:MAX_TABS])


async def send_marks(session: Session, viewer: Viewer) -> None:
    control = session.control
    sent: list[Reply] = []
    measured: object = None

    def aims() -> list[tuple[Element, str | None, bool]]:
        return [(element, each.tab_id, each.inputs > 0) for each in control.activities for element in each.elements]

    while True:
        # A held call's element moves as the page scrolls.
        with trio.move_on_after(_AGAIN_SECONDS if sent else float("inf")):
            await control.changed.until(lambda: aims() != measured)  # noqa: B023
        measured = aimed = aims()
        marks = [{"tab": tab} | box for element, tab, _ in aimed if (box := await _box(element))]
        if marks != sent:
            await viewer.send("marks", {"marks": (sent := marks)})
        if control.acting_rapidly:
            await trio.sleep(_AGAIN_SECONDS)


async def _box(element: Element) -> Reply | None:
    with trio.move_on_after(1), suppress(OrvimaError):
        if box := await element.call("bounds"):
            return await box_in_window(element.document, box)
    return None
