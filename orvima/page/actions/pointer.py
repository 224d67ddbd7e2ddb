"""Clicking and hovering, with trusted input at a point that was hit-tested."""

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
    """The system's file chooser would block the tab, with nobody there to close it."""
    intercept, page = partial(session.post, "Page.setInterceptFileChooserDialog"), tracker.page
    if session is not page.session or page.browser.visible or page.browser.borrowed:  # A person may want it after.
        intercept(enabled=True)
        tracker.cleanups.append(partial(intercept, enabled=False))
    elif not page.intercepts_chooser:
        intercept(enabled=True)
        page.intercepts_chooser = True


async def _aim_and_watch(tracker: EffectTracker, element: Element) -> Point:
    check = ("checkClickable", element.local)
    # In one round trip, where no other frame takes its baseline before the scroll.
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
                    False,
                    "The element moved or changed under the pointer, so the rest of the click was stopped.",
                )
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

    async def perform(self, tracker: EffectTracker) -> None:
        if self.element.point:
            tracker.seen.facts["clicked"] = self.element.label
        tracker.read_back(self.element, "afterClick")
        await click(tracker, self.element, self.button, self.count, self.modifiers, last=True)

    async def confirm(self, tracker: EffectTracker) -> None:
        if tracker.page.chooser:
            tracker.conclude(False, "This opens a file chooser. Use browse_set_files on it.")
        elif not tracker.concluded and self.button == "left" and self.count == 1:
            state = tracker.seen.answer
            if state and state["stuck"]:
                checked = "checked" if state["stuck"] == "true" else "unchecked"
                tracker.conclude(False, f"It was {checked} before the click, and still is.")
            elif self.element.role == "canvas" and not tracker.evidence.effect:
                tracker.conclude(False, "What a canvas draws shows only in a screenshot.")
            elif state and state["typing"] and not tracker.evidence.effect:
                tracker.conclude(True, "It has the keyboard focus.")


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
