"""Reads the whole tab, frames included, for the card of an action that is held."""

import json
from contextlib import suppress

import attrs

from orvima.cdp.connection import Json
from orvima.errors import OrvimaError
from orvima.page.message import TabMessage
from orvima.page.reading.targets import Element
from orvima.page.state.frames import DocumentGone, Unresponsive, in_window
from orvima.page.state.page import Page

_MOST_FRAMES = 20
# How long a page that is being left has to report what it shows.
_REPORT_SECONDS = 1.0


@attrs.frozen
class TabContents:
    # The answer of `script/context/transaction.js` for each visible frame, the top one first.
    frames: list[Json] = attrs.Factory(list)
    # Where the control is, as x, y, width and height in fractions of the window.
    mark: Json | None = None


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
            await page.until(lambda: page.interception.last_shown, _REPORT_SECONDS)
            return TabContents([json.loads(shown)] if (shown := page.interception.last_shown) else [])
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
        width, height = frames[main]["window"]
        mark = {
            "x": corner["x"] / width,
            "y": corner["y"] / height,
            "width": box["width"] / width,
            "height": box["height"] / height,
        }
        return TabContents(list(frames.values()), mark)
