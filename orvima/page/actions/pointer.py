"""Clicking, hovering and dragging, with trusted input at a point that was hit-tested."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Literal

import attrs

from orvima.cdp.connection import CdpSession, Command
from orvima.errors import OrvimaError
from orvima.page.actions.action import Action
from orvima.page.effects.tracker import EffectTracker
from orvima.page.reading.targets import Element
from orvima.page.state.frames import MAIN_TIMEOUT, ScriptCall, Unresponsive, in_window
from orvima.page.state.page import Page

Button = Literal["left", "right", "middle"]
Point = tuple[float, float]
_BUTTON_BITS = {"left": 1, "right": 2, "middle": 4}
_CHECKED: dict[str | None, bool] = {"true": True, "false": False}
_STEPS = 5
# Some lists look at what is under the pointer only a few times a second, and some not while they are animated.
_DWELL_MOVES, _MORE_DWELL_MOVES = 6, 8


def mouse(page: Page, kind: str, point: Point, **options: object) -> Command:
    page.interception.own_presses += kind == "mousePressed"
    return page.session.post("Input.dispatchMouseEvent", type=kind, x=point[0], y=point[1], **options)


async def delivered(page: Page, command: Command) -> None:
    """Wait until the page has handled an input event."""
    main = page.frames.main
    if not await page.until(lambda: command.done, MAIN_TIMEOUT) and main.document:
        raise Unresponsive(main.document)


async def aim(page: Page, element: Element, *checks: ScriptCall, enabled: bool = True, typing: bool = False) -> Point:
    """Where the pointer reaches `element`, after bringing it into view. `checks` may refuse first."""
    if element.point:
        return element.point
    needs = {"enabled": enabled, "typing": typing}
    *_, point = await element.document.call_all(*checks, ("aim", element.local, needs))
    if "hoverFirst" in point:
        # A control may show only while the pointer is over its row, or a menu be waiting for the pointer to move.
        holder = attrs.evolve(element, local=point["hoverFirst"])
        await delivered(page, mouse(page, "mouseMoved", await aim(page, holder, enabled=False)))
        point = await element.call("aim", needs | {"hovered": True})
    point = await in_window(element.document, point)
    if point["scrolled"] and element.document.frame is not page.frames.main:
        # Input is routed between frames by what was last drawn.
        await (await page.ready()).call("nextFrame")
        point = await in_window(element.document, await element.call("aim", needs | {"hovered": True}))
    return point["x"], point["y"]


def _intercept_chooser(tracker: EffectTracker, session: CdpSession) -> None:
    """Suppress the system's file chooser, which would block the tab with nobody there to close it."""
    intercept, page = partial(session.post, "Page.setInterceptFileChooserDialog"), tracker.page
    if session is not page.session or page.browser.visible or page.browser.borrowed:  # A person may want it after.
        intercept(enabled=True)
        tracker.cleanups.append(partial(intercept, enabled=False))
    elif not page.intercepts_chooser:
        intercept(enabled=True)
        page.intercepts_chooser = True


async def _aim_and_watch(tracker: EffectTracker, element: Element) -> Point:
    check = ("checkClickable", element.local)
    # With a single frame, aim and take the baseline in one round trip. Other frames must wait for the scroll.
    if not element.point and len(tracker.page.frames.by_id) == 1:
        aiming = ("aim", element.local, {"enabled": True, "typing": False})
        found = await tracker.watch("pointer", element, first=[check, aiming])
        if "hoverFirst" not in found:
            return found["x"], found["y"]
        element.document.post("inputDelivery")
    point = await aim(tracker.page, element, check)
    await tracker.watch("pointer", element)
    return point


async def click(
    tracker: EffectTracker,
    element: Element,
    button: Button = "left",
    count: int = 1,
    modifiers: int = 0,
    last: bool = False,
) -> None:
    """Click `element` and nothing else. A press that the page's guard stopped is safe to try again."""
    page = tracker.page
    _intercept_chooser(tracker, element.document.session)
    for _ in range(3):
        point = await _aim_and_watch(tracker, element)
        await tracker.before_input()
        sent = mouse(page, "mouseMoved", point, modifiers=modifiers)
        for number in range(1, count + 1):
            pressed = {"button": button, "clickCount": number, "modifiers": modifiers}
            mouse(page, "mousePressed", point, buttons=_BUTTON_BITS[button], **pressed)
            sent = mouse(page, "mouseReleased", point, **pressed)
        await delivered(page, sent)
        outcome = await tracker.landing(element, last)
        if outcome["landed"]:
            if outcome["stopped"]:
                tracker.conclude(
                    False, "The element moved or changed under the pointer, so the rest of the click was stopped."
                )
            elif outcome.get("becameField"):
                tracker.conclude(True, "A text field took its place, and has the keyboard focus.")
            return
        if not any(each["stopped"] for each in tracker.settling.inputs.values()):
            # Seen by no frame: a disabled control, a plug-in or the browser's own pop-up took it.
            tracker.conclude(False, "The click was sent, but the page never saw it. Look before you repeat it.")
            return
        tracker.call.nothing_landed()
        await element.document.call("nextFrame")
    raise OrvimaError("covered", "Something else came under the pointer each time, so nothing was clicked. Look again.")


@attrs.frozen(kw_only=True)
class Click(Action):
    element: Element
    button: Button = "left"
    count: int = 1
    modifiers: int = 0
    # The state in which to leave a checkbox.
    checked: bool | None = None

    @property
    def is_needless(self) -> bool:
        return self.checked is not None and _CHECKED.get(self.element.checked) == self.checked

    async def perform(self, tracker: EffectTracker) -> None:
        if self.is_needless:
            await tracker.watch(None, self.element)
            tracker.seen.facts["checked"] = self.checked
            return tracker.conclude(True, "It was so already, and was not clicked.")
        if self.element.point:
            tracker.seen.facts["clicked"] = self.element.label
        tracker.read_back(self.element, "afterClick")
        return await click(tracker, self.element, self.button, self.count, self.modifiers, last=True)

    async def confirm(self, tracker: EffectTracker) -> None:
        if self._only_slipped(tracker):
            await self.perform(tracker)
            await tracker.observe()
        state = tracker.seen.answer
        if state:
            tracker.seen.facts["checked"] = _CHECKED.get(state["checked"])
            if self.checked not in (None, tracker.seen.facts["checked"]):
                raise OrvimaError("value_mismatch", f"{self.element.label} was clicked, and is not in that state.")
        if tracker.page.chooser:
            tracker.conclude(False, "This opens a file chooser. Use browse_set_files on it.")
        elif not tracker.concluded and self.button == "left" and self.count == 1:
            if state and state["stuck"]:
                checked = "checked" if state["stuck"] == "true" else "unchecked"
                other = " The page changed in other ways." * tracker.evidence.changed
                tracker.conclude(False, f"It was {checked} before the click, and still is.{other}")
            elif self.element.role == "canvas" and not tracker.evidence.effect:
                tracker.conclude(False, "What a canvas draws shows only in a screenshot.")
            elif state and state["typing"] and not tracker.evidence.effect:
                tracker.conclude(True, "It has the keyboard focus.")

    def _only_slipped(self, tracker: EffectTracker) -> bool:
        """The press moved the element, as by scrolling, so that the release missed it, and nothing else came of it."""
        slipped = tracker.settling.inputs.get(self.element.document, {}).get("slipped")
        evidence = attrs.evolve(tracker.evidence, scrolled=False)
        is_idle = not (evidence.effect or evidence.navigated or evidence.requests or evidence.pending)
        return bool(slipped) and is_idle and not tracker.concluded and self.count == 1 and not self.element.point


@attrs.frozen(kw_only=True)
class Hover(Action):
    element: Element

    async def perform(self, tracker: EffectTracker) -> None:
        point = await aim(tracker.page, self.element, enabled=False)
        await tracker.watch(None, self.element)
        await tracker.before_input()
        await delivered(tracker.page, mouse(tracker.page, "mouseMoved", point))

    async def confirm(self, tracker: EffectTracker) -> None:
        if tracker.seen.lines["changes"]:  # A tooltip is just what hovering is for.
            tracker.conclude(True)


@attrs.define
class _PressedPointer:
    """The pointer during a drag. It sends HTML drag events once the page starts such a drag."""

    page: Page
    at: Point
    entered: bool = False

    async def move(self, point: Point) -> None:
        page, self.at = self.page, point
        if page.drag is None:  # The browser hands the page one move a frame.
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


def _overshoot(travel: float) -> float:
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
        pointer = _PressedPointer(page, start)
        try:
            await delivered(page, mouse(page, "mousePressed", start, button="left", buttons=1, clickCount=1))
            if not (await tracker.landing_so_far(self.element))["landed"]:
                tracker.call.nothing_landed()
                raise OrvimaError("covered", "Something else came under the pointer, so nothing was dragged.")
            await self._move_and_drop(pointer, end)
        except BaseException:
            # Let go far outside the page, which is neither a drop nor a click.
            page.session.post("Input.cancelDragging")
            mouse(page, "mouseReleased", (-1, -1), button="left", clickCount=1)
            raise
        await delivered(page, mouse(page, "mouseReleased", pointer.at, button="left", clickCount=1))

    async def _destination_in_view(self) -> Point | None:
        if self.destination.point:
            return self.destination.point
        dragged = self.element.local if self.element.document is self.destination.document else None
        point = await self.destination.call("pointInView", dragged)
        point = point and await in_window(self.destination.document, point, check=False)
        return (point["x"], point["y"]) if point else None

    async def _move_and_drop(self, pointer: _PressedPointer, end: Point | None) -> None:
        if not end:  # A first short move starts the drag before the page has to scroll.
            await pointer.move((pointer.at[0] + 6, pointer.at[1] + 6))
            end = await aim(pointer.page, self.destination, enabled=False)
        x, y = pointer.at
        across, down = end[0] - x, end[1] - y
        straight = [(x + across * step / _STEPS, y + down * step / _STEPS) for step in range(1, _STEPS)]
        if not self.destination.point:
            # Sortable lists reorder at the exact middle of an item, so go a little past it.
            end = (end[0] + _overshoot(across), end[1] + _overshoot(down))
        for point in [*(self.via or straight), *[end] * _DWELL_MOVES]:
            await pointer.move(point)
        for _ in range(_MORE_DWELL_MOVES):
            if pointer.entered or not await self._is_at_work():
                break
            await pointer.move(end)
        await pointer.drop()

    async def _is_at_work(self) -> bool:
        document = self.element.document
        return document.alive and bool(await document.call("hasPendingWork"))

    async def confirm(self, tracker: EffectTracker) -> None:
        if not tracker.evidence.changed and tracker.seen.answer:
            tracker.conclude(True, "It moved.")
        elif not tracker.evidence.changed and not tracker.evidence.navigated:
            tracker.conclude(False, "The drag was made, and the page shows no change. It may still have taken it.")
