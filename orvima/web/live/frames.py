"""Sends a viewer the pictures of the tabs that it watches."""

import attrs
import trio

from orvima.page.page import Page
from orvima.web.live.board import Board
from orvima.web.live.stream import Viewer
from orvima.web.live.views import active_tab

MAX_TABS = 16
# Shared between a viewer's tabs, so that a grid costs little more than one tab.
_FRAMES_A_SECOND = 40


async def send_frames(board: Board, session: str | None, wanted: str, viewer: Viewer) -> None:
    """Of one session or of all. `wanted` is "all", "active" or a tab's id."""
    following: dict[Page, trio.CancelScope] = {}

    async def follow(owner: str, page: Page, scope: trio.CancelScope) -> None:
        screencast, sent = page.screencast, None
        with scope, screencast.running("watching"):
            while True:
                await screencast.changed.until(lambda: screencast.picture not in (None, sent))  # noqa: B023
                sent, due = screencast.picture, trio.current_time() + min(len(following), 4) / _FRAMES_A_SECOND
                assert sent
                await viewer.send("frame", {"session": owner, "tab": page.tab_id} | attrs.asdict(sent))
                await trio.sleep_until(due)

    async with trio.open_nursery() as nursery:
        while True:
            pages = _pages(board, session, wanted)
            for page in following.keys() - pages.keys():
                following.pop(page).cancel()
            for page in pages.keys() - following.keys():
                following[page] = trio.CancelScope()
                nursery.start_soon(follow, pages[page], page, following[page])
            await board.looked.wait()


def _pages(board: Board, session: str | None, wanted: str) -> dict[Page, str]:
    found = []
    for name, dispatcher in board.host.runtime.sessions.items():
        if session in (None, name):
            tabs, active = dispatcher.session.glance()[0], active_tab(dispatcher.session)
            chosen = [tab for tab in tabs if wanted in ("all", tab.id) or (wanted == "active" and tab is active)]
            found += [(tab.page, name) for tab in chosen if tab.page]
    return dict(found[:MAX_TABS])
