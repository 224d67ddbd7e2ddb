"""Dragging: by pointer events, or by HTML drag events once the page starts such a drag."""

import math
from collections.abc import Sequence

import attrs

from orvima.cdp.connection import Command
from orvima.errors import OrvimaError
from orvima.page.actions.action import Action
from orvima.page.actions.pointer import Point, aim, delivered, mouse
from orvima.page.effects.tracker import EffectTracker
from orvima.page.reading.targets import Element
from orvima.page.state.frames import in_window
from orvima.page.state.page import Page

_STEPS = 6
# Some lists look at what is under the pointer only a few times a second.
_DWELL_FRAMES = 6


@attrs.define
class _Hand:
    """The pointer with its button down."""

    page: Page
    at: Point
    entered: bool = False

    async def move(self, point: Point) -> None:
        page, self.at = self.page, point
        if page.drag is None:
            await delivered(page, mouse(page, "mouseMoved", point, button="left", buttons=1))
        else:
            await delivered(page, self._drag_event("dragOver" if self.entered else "dragEnter"))
            self.entered = True
        await (await page.ready()).call("nextFrame")

    async def drop(self) -> None:
        if self.entered:
            await delivered(self.page, self._drag_event("drop"))

    def _drag_event(self, kind: str) -> Command:
        x, y = self.at
        return self.page.session.post("Input.dispatchDragEvent", type=kind, x=x, y=y, data=self.page.drag)


def _past(travel: float) -> float:
    return 0 if abs(travel) < 4 else math.copysign(3, travel)


@attrs.frozen(kw_only=True)
class Drag(Action):
    one_input = False

    element: Element
    destination: Element
    # Points to pass on the way, for drawing.
    via: Sequence[Point] = ()

    async def perform(self, tracker: EffectTracker) -> None:
        page = tracker.page
        await aim(page, self.destination, enabled=False)
        start = await aim(page, self.element)
        end = await self._destination_in_view()
        await tracker.watch("pointer", self.element)
        await tracker.before_input()
        tracker.read_back(self.element, "hasMoved")
        page.drag = None
        page.session.post("Input.setInterceptDrags", enabled=True)
        tracker.cleanups.append(lambda: page.session.post("Input.setInterceptDrags", enabled=False))
        mouse(page, "mouseMoved", start)
        hand = _Hand(page, start)
        try:
            await delivered(page, mouse(page, "mousePressed", start, button="left", buttons=1, clickCount=1))
            if not (await tracker.landing_so_far(self.element))["landed"]:
                tracker.call.nothing_landed()
                raise OrvimaError("covered", "Something else came under the pointer, so nothing was dragged.")
            await self._carry(hand, end)
        except BaseException:
            # Let go far outside the page, which is neither a drop nor a click.
            page.session.post("Input.cancelDragging")
            mouse(page, "mouseReleased", (-1, -1), button="left", clickCount=1)
            raise
        await delivered(page, mouse(page, "mouseReleased", hand.at, button="left", clickCount=1))

    async def _destination_in_view(self) -> Point | None:
        if self.destination.point:
            return self.destination.point
        dragged = self.element.local if self.element.document is self.destination.document else None
        point = await self.destination.call("pointInView", dragged)
        point = point and await in_window(self.destination.document, point, check=False)
        return (point["x"], point["y"]) if point else None

    async def _carry(self, hand: _Hand, end: Point | None) -> None:
        if not end:  # A first short move starts the drag before the page has to scroll.
            await hand.move((hand.at[0] + 6, hand.at[1] + 6))
            end = await aim(hand.page, self.destination, enabled=False)
        x, y = hand.at
        across, down = end[0] - x, end[1] - y
        straight = [(x + across * step / _STEPS, y + down * step / _STEPS) for step in range(1, _STEPS)]
        if not self.destination.point:
            # Sortable lists tip at the very middle of an item, so go a little past it.
            end = (end[0] + _past(across), end[1] + _past(down))
        for point in [*(self.via or straight), *[end] * _DWELL_FRAMES]:
            await hand.move(point)
        await hand.drop()

    async def confirm(self, tracker: EffectTracker) -> None:
        if not tracker.evidence.changed and tracker.seen.answer:
            tracker.conclude(True, "It moved.")
        elif not tracker.evidence.changed and not tracker.evidence.navigated:
            tracker.conclude(False, "The drag was made, and the page did not take the drop.")
