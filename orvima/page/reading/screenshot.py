"""A picture of the window, an element or the whole page, within size limits."""

import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Literal

import attrs
import trio

from orvima.cdp.connection import Command, Json
from orvima.errors import OrvimaError, Reply
from orvima.page.reading.targets import Element
from orvima.page.state.frames import Document, DocumentGone, Unresponsive, in_window
from orvima.page.state.page import Page

MAX_SIDE = 2000
MAX_BYTES = 1_000_000
# In CSS pixels. Any more would have to be shrunk until its text could not be read.
_LONGEST_AREA = 3200
_QUALITY = 70
_CAPTURE_SECONDS = 20.0
_MOMENT_SECONDS = 0.7


@attrs.frozen
class Screenshot:
    element: Element | None
    full_page: bool
    format: Literal["jpeg", "png"]
    most_bytes: int = MAX_BYTES
    # It will be kept, so it also covers what the model may see and the journal may not.
    for_journal: bool = False

    async def handle(self, page: Page) -> Reply:
        return await page.retry_on_navigation(lambda main: self._without_secrets(page, main))

    async def _without_secrets(self, page: Page, main: Document) -> Reply:
        async with _secrets_covered(page, main, self.for_journal):
            reply = await self._take(page, main)
        if not main.alive and page.secrets.known:  # The picture may be of the next page, in which nothing was covered.
            raise DocumentGone
        return reply

    async def _take(self, page: Page, main: Document) -> Reply:
        plain = not self.element and not self.full_page
        # The usual picture needs no measuring first, so both are asked for together.
        early = self._start_capture(page, quality=_QUALITY) if plain and page.window_fits else None
        corners = await self._corners()
        window = await main.call("window")
        whole = self._area(window, corners)
        area = whole if plain else _readable_part(whole, window)
        ratio = window["ratio"]
        scale = min(ratio, MAX_SIDE / max(area["width"], area["height"]))
        page.window_fits = ratio * max(window["width"], window["height"]) <= MAX_SIDE
        quality = _QUALITY
        while True:
            if plain and scale == ratio:
                data = await _picture(page, early or self._start_capture(page, quality=quality))
            else:
                beyond = area["width"] > window["width"] or area["height"] > window["height"]
                clip = area | {"scale": scale / ratio}
                data = await _picture(
                    page, self._start_capture(page, quality=quality, clip=clip, captureBeyondViewport=beyond)
                )
            if len(data) <= self.most_bytes:
                break
            early, quality, scale = None, 50, scale * (0.75 if quality == 50 else 1)
        return {
            "width": round(area["width"] * scale),
            "height": round(area["height"] * scale),
            # Where an element's picture starts in the window, for browse_click_at.
            **({axis: round(area[axis] - window[axis], 1) for axis in "xy"} if corners else {}),
            "scale": round(scale, 4),
            "note": "Divide by scale to get browse_click_at's coordinates." if plain and scale != 1 else "",
            "more": "" if area == whole else _what_is_shown(area, whole),
            "image": {"mime_type": f"image/{self.format}", "data": data},
        }

    def _start_capture(self, page: Page, **options: object) -> Command:
        return page.session.post("Page.captureScreenshot", format=self.format, optimizeForSpeed=True, **options)

    async def _corners(self) -> list[Json]:
        if not self.element:
            return []
        box = await self.element.call("box")
        points = ({"x": box["left"], "y": box["top"]}, {"x": box["right"], "y": box["bottom"]})
        return [await in_window(self.element.document, point, check=False) for point in points]

    def _area(self, window: Json, corners: list[Json]) -> Json:
        """In CSS pixels from the top of the document."""
        if corners:
            first, last = corners
            width, height = (max(math.ceil(last[axis] - first[axis]), 1) for axis in "xy")
            return {"x": window["x"] + first["x"], "y": window["y"] + first["y"], "width": width, "height": height}
        if self.full_page:
            return {"x": 0, "y": 0, "width": window["pageWidth"], "height": window["pageHeight"]}
        return {name: window[name] for name in ("x", "y", "width", "height")}


async def uncovered_picture(page: Page) -> Json | None:
    """The window of a page that is known to show no secret. It asks the page nothing, and waits only a moment."""
    command = page.session.post("Page.captureScreenshot", format="jpeg", optimizeForSpeed=True, quality=_QUALITY)
    with trio.move_on_after(_MOMENT_SECONDS), suppress(OrvimaError):
        data = await _picture(page, command)
        return {"mime_type": "image/jpeg", "data": data} if len(data) <= MAX_BYTES else None
    return None


def _readable_part(whole: Json, window: Json) -> Json:
    """As much of the area as stays readable, from where the window is scrolled to."""
    part = dict(whole)
    for axis, side in (("x", "width"), ("y", "height")):
        part[side] = min(whole[side], _LONGEST_AREA)
        part[axis] += min(max(window[axis] - whole[axis], 0), whole[side] - part[side])
    return part


def _what_is_shown(part: Json, whole: Json) -> str:
    spans = [
        f"{round(start := part[axis] - whole[axis])} to {round(start + part[side])} of {round(whole[side])} px {way}"
        for axis, side, way in (("y", "height", "down"), ("x", "width", "across"))
        if part[side] < whole[side]
    ]
    return f"This is only {' and '.join(spans)}, so that it can be read. Scroll, and take another for more."


@asynccontextmanager
async def _secrets_covered(page: Page, main: Document, for_journal: bool) -> AsyncIterator[None]:
    documents = [each.document for each in page.frames.by_id.values() if each.document]
    for document in documents:
        await page.secrets.look_for_others(document, in_source=False)
    commands = {
        each: each.post("coverSecrets", page.secrets.patterns_for_journal(each) if for_journal else None)
        for each in documents
    }
    try:
        for document, command in commands.items():
            try:
                await document.values(command)
            except (DocumentGone, Unresponsive):
                # A frame that does not answer still shows what it last drew.
                if document is main or (document.alive and document.secret_rules):
                    raise
        yield
    finally:
        for document in commands:
            document.post("uncoverSecrets")


async def _picture(page: Page, command: Command) -> str:
    grace = 0.3 if page.browser.front == page.target_id else 0
    if not await page.until_drawn(lambda: command.done, grace, _CAPTURE_SECONDS):
        raise OrvimaError("timeout", "The tab drew no picture. Its window may be minimised.")
    return str((await command.result())["data"])
