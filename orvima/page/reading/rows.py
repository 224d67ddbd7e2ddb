"""Reads the rows of a page's main table or list, and waits for its next ones."""

from collections.abc import Callable
from contextlib import suppress

import attrs
import trio

from orvima.cdp.connection import Json
from orvima.page.message import TabMessage
from orvima.page.reading.outline import call_with_closed_roots
from orvima.page.reading.probe import find_listeners
from orvima.page.reading.targets import Element
from orvima.page.state.frames import Document, DocumentGone, Unresponsive
from orvima.page.state.page import Page
from orvima.tables import Row, TableFormat
from orvima.urls import same_domain

_DATA_REQUESTS = ("Fetch", "XHR")
_RECHECK_MS = 300
# How long rows are awaited while a request has no answer.
_LOADING_SECONDS = 15


@attrs.frozen
class NextControl:
    """The control that turns the page. Until it has been found, only its name is known."""

    name: str
    ref: str = ""
    # The depth of the innermost element that holds both it and the list.
    depth: int | None = None
    disabled: bool = False


@attrs.frozen
class Scrolling:
    ref: str
    # Each row's offset in the pane.
    places: list[int]
    # How far the pane can scroll with the last row still in view.
    step: int
    at_end: bool
    undrawn_above: bool
    undrawn_below: bool


@attrs.frozen
class Listing:
    """What a list shows at one moment."""

    url: str
    # The page script's own description of the list, by which it finds the list again.
    pattern: Json
    rows: list[Row]
    # They name the rows' elements.
    ids: list[int]
    footer: list[Row]
    other_tables: int
    is_busy: bool
    has_undrawn_columns: bool
    next: NextControl | None
    scrolling: Scrolling | None
    # The number of the latest request to the page's own site that failed, or 0.
    last_failure: int = 0

    @property
    def header(self) -> Row:
        return list(self.pattern["names"])

    @property
    def is_prose(self) -> bool:
        """Its rows are the lines of the page's content, written already."""
        return bool(self.pattern["kind"] == "prose")


@attrs.frozen
class ReadRows(TabMessage):
    """Answers None if the page has no such list."""

    needs_frames = True

    form: TableFormat
    next: NextControl | None
    element: Element | None = None
    pattern: Json | None = None
    # The read is repeated until this holds, or for `seconds`.
    is_ready: Callable[[Listing], object] = bool
    seconds: float = 0

    async def handle(self, page: Page) -> Listing | None:
        started = trio.current_time()
        quiet_until = started + self.seconds
        while True:
            was_loading = _is_loading(page)
            listing = await page.retry_on_navigation(lambda main: self._read(page, main))
            if listing and not (listing.is_busy and self.seconds) and self.is_ready(listing):
                return listing
            now = trio.current_time()
            if self.seconds and (was_loading or _is_loading(page) or (listing and listing.is_busy)):
                quiet_until = max(quiet_until, now + 0.5)
            if now >= min(quiet_until, started + _LOADING_SECONDS):
                return listing
            await page.retry_on_navigation(lambda main: main.call("changed", _RECHECK_MS))

    async def _read(self, page: Page, main: Document) -> Listing | None:
        found: list[tuple[Document, Json]] = []
        for document in [self.element.document] if self.element else await page.frames.visible(main):
            with suppress(*() if document is main or self.element else (DocumentGone, Unresponsive)):
                if answer := await self._ask(document):
                    found.append((document, answer))
        if not found:
            return None
        return _listing(page, *max(found, key=lambda each: each[1]["score"]))

    async def _ask(self, document: Document) -> Json | None:
        wanted = None
        if self.next:
            await find_listeners(document)
            wanted = {"name": self.next.name, "depth": self.next.depth, "isExact": bool(self.next.ref)}
        root = self.element.local if self.element else None
        [answer] = await call_with_closed_roots(document, ("rows", root, self.pattern, self.form, wanted))
        found: Json | None = answer["list"]
        return found


def _listing(page: Page, document: Document, found: Json) -> Listing:
    control, pane = found["next"], found["scrolling"]
    return Listing(
        page.url,
        found["pattern"],
        found["rows"],
        found["ids"],
        found["footer"],
        found["otherTables"],
        found["isBusy"],
        found["hasUndrawnColumns"],
        control and NextControl(control["name"], document.ref(control["ref"]), control["depth"], control["disabled"]),
        pane
        and Scrolling(
            document.ref(pane["ref"]),
            pane["places"],
            pane["step"],
            pane["atEnd"],
            pane["undrawnAbove"],
            pane["undrawnBelow"],
        ),
        _last_failure(page),
    )


def _last_failure(page: Page) -> int:
    requests = page.traffic.since(0)
    numbered = enumerate(requests, page.traffic.count - len(requests) + 1)
    failures = (
        number
        for number, each in numbered
        if each.failed and each.kind in _DATA_REQUESTS and same_domain(each.url, page.url)
    )
    return max(failures, default=0)


def _is_loading(page: Page) -> bool:
    loader = page.frames.main.loader_id
    return any(
        not each.status
        and each.kind in _DATA_REQUESTS
        and (each.loader_id == loader or each.frame_id != page.target_id)
        for each in page.traffic.open.values()
    )
