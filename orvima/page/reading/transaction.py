"""Reads the whole tab, frames included, for the card of an action that is held."""

import json
from contextlib import suppress

import attrs
import trio

from orvima.cdp.connection import Json
from orvima.errors import OrvimaError
from orvima.known_secrets import Reader
from orvima.page.message import TabMessage
from orvima.page.reading.screenshot import uncovered_picture
from orvima.page.reading.targets import Element
from orvima.page.state.frames import DocumentGone, Unresponsive, in_window
from orvima.page.state.page import Page
from orvima.redact import mask_cards

_MOST_FRAMES = 20
# How long a page that is being left has to report what it shows.
_REPORT_SECONDS = 1.0
_FRAME_SECONDS = 0.2


@attrs.frozen
class TabContents:
    # The answer of `script/context/transaction.js` for each visible frame, the top one first.
    frames: list[Json] = attrs.Factory(list)
    # Where the control is, as x, y, width and height in fractions of the window.
    mark: Json | None = None
    # A page that is being left takes no `Screenshot`, so its picture comes with its contents.
    picture: Json | None = None


@attrs.frozen
class ReadTransaction(TabMessage):
    works_during_dialog = True

    control: Element | None
    # The control has had its input, so it is not scrolled to and may be gone.
    used: bool = False

    async def handle(self, page: Page) -> TabContents:
        if page.dialog:  # The page cannot answer, and cannot change either.
            return TabContents()
        if self.used and page.interception.leaving:
            return await _as_it_began_to_leave(page)
        with page.unless_dialog():
            if self.used:
                with suppress(OrvimaError):
                    return await self._read(page, self.control)
            return await self._read(page, None if self.used else self.control)
        raise page.dialog_error()

    async def _read(self, page: Page, control: Element | None) -> TabContents:
        main = await page.ready()
        documents = (await page.frames.visible(main))[:_MOST_FRAMES]
        frames = {}
        for document in dict.fromkeys([*documents, *([control.document] if control else [])]):
            if control and document is control.document:
                frames[document] = await control.call("transaction", self.used)
            elif document is main:
                frames[document] = await document.call("transaction", None, self.used and self.control is not None)
            else:
                with suppress(DocumentGone, Unresponsive):
                    frames[document] = await document.call("transaction", None)
        if not control or not (box := frames[control.document]["box"]):
            return TabContents(list(frames.values()))
        corner = await in_window(control.document, box, check=False)
        return TabContents(list(frames.values()), _mark(box | corner, frames[main]))


def _mark(box: Json, top_frame: Json) -> Json:
    width, height = top_frame["window"]
    return {
        "x": box["x"] / width,
        "y": box["y"] / height,
        "width": box["width"] / width,
        "height": box["height"] / height,
    }


async def _as_it_began_to_leave(page: Page) -> TabContents:
    main = page.frames.main.document
    if not main or not await page.until(lambda: main.context_id in page.interception.last_shown, _REPORT_SECONDS):
        return TabContents()
    documents = [each.document for each in page.frames.by_id.values() if each.document and each.document is not main]
    shown, reports = dict(page.interception.last_shown), []
    for document in [main, *documents[:_MOST_FRAMES]]:
        if document.session is main.session:
            reports.append(json.loads(shown.get(document.context_id, "null")))
        else:  # A frame in another process still answers.
            with trio.move_on_after(_FRAME_SECONDS), suppress(DocumentGone, Unresponsive):
                reports.append(await document.call("leavingReport"))
    frames = [each for each in reports if each]
    if not reports[0]:
        return TabContents()
    picture = await uncovered_picture(page) if _has_nothing_to_cover(page, frames) else None
    return TabContents(frames, _mark(box, frames[0]) if (box := frames[0]["box"]) else None, picture)


def _has_nothing_to_cover(page: Page, frames: list[Json]) -> bool:
    """Every frame that can be seen has reported its text, and none of that is secret."""
    texts = [each["text"] for each in frames]
    if None in texts or len(frames) <= sum(each["children"] for each in frames):
        return False
    return all(page.secrets.known.mask(each, Reader.JOURNAL) == each == mask_cards(each) for each in texts)
