"""Tells a viewer where the element being acted on is. The mark is drawn in the dashboard, never in the page."""

from contextlib import suppress

import trio

from orvima.errors import OrvimaError, Reply
from orvima.page.reading.targets import Element
from orvima.page.state.frames import in_window
from orvima.session.session import Session
from orvima.web.live.stream import Viewer

_AGAIN_SECONDS = 0.25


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
            first = await in_window(element.document, {"x": box["left"], "y": box["top"]}, check=False)
            last = await in_window(element.document, {"x": box["right"], "y": box["bottom"]}, check=False)
            return {"x": first["x"], "y": first["y"], "width": last["x"] - first["x"], "height": last["y"] - first["y"]}
    return None
