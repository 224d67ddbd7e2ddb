"""Events about one frame come from several processes, in orders that a real browser shows only under load."""

import pytest

from orvima.cdp.connection import Connection
from orvima.page.state.frames import WORLD, FrameTree
from orvima.page.state.refs import Refs


@pytest.fixture
def tab(portal):
    """A tab's frames, and a function that gives them an event of the named session. No command is sent."""

    async def start():
        connection = Connection(None)
        frames = FrameTree(connection.session("tab"), "main", Refs())
        frames.start(lambda _: None)
        return connection, frames

    connection, frames = portal.call(start)
    return frames, lambda session, event, **params: portal.call(connection.session(session).emit, event, params)


def test_a_frame_keeps_its_document_when_its_first_blank_one_is_reported_late(tab):
    frames, emit = tab

    def create_document(session, name):
        context = {"id": 1, "uniqueId": name, "name": WORLD, "auxData": {"frameId": "inner"}}
        emit(session, "Runtime.executionContextCreated", context=context)

    emit("tab", "Page.frameAttached", frameId="inner", parentFrameId="main")
    emit("tab", "Target.attachedToTarget", sessionId="own", targetInfo={"type": "iframe", "targetId": "inner"})
    create_document("own", "real")
    create_document("tab", "blank")
    emit("tab", "Runtime.executionContextDestroyed", executionContextUniqueId="blank")
    assert frames.by_id["inner"].document.unique_id == "real"

    emit("tab", "Page.frameAttached", frameId="inner", parentFrameId="main")
    create_document("tab", "back in the parent's process")
    assert frames.by_id["inner"].document.unique_id == "back in the parent's process"


def test_a_late_error_page_does_not_end_the_next_navigation(tab):
    frames, emit = tab
    for loader in ("failed", "next"):
        how = {"loaderId": loader, "navigationType": "differentDocument"}
        emit("tab", "Page.frameStartedNavigating", frameId="main", url=loader, **how)
    for loader, destination in (("failed", "next"), ("next", None)):
        emit("tab", "Page.frameNavigated", type="Navigation", frame={"id": "main", "url": loader, "loaderId": loader})
        assert frames.main.destination == destination
