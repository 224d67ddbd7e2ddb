"""Conditions on a page that a caller waits for."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from fnmatch import fnmatchcase

import attrs
import trio

from orvima.errors import OrvimaError
from orvima.known_secrets import Reader
from orvima.page.reading.pdf import find_in_pdf
from orvima.page.state.frames import Document, DocumentGone, Unresponsive
from orvima.page.state.page import Page

# A condition can come true with no mutation in the main frame, so it is looked at this often at least.
_RECHECK_MS = 100


async def across_frames(page: Page, main: Document, question: str, argument: str) -> int:
    """The sum of every visible frame's answer."""

    async def answer(document: Document) -> int:
        if question == "hasText" and document.frame.is_pdf:
            with suppress(OrvimaError):  # One that cannot be read shows no text.
                return (await find_in_pdf(page, document, argument, 1))[1]
        return int(await document.call(question, argument))

    total = await answer(main)
    for document in (await page.frames.visible(main))[1:]:
        with suppress(DocumentGone, Unresponsive):
            total += await answer(document)
    return total


async def wait_until_met(page: Page, unmet: Callable[[Document], Awaitable[list[str]]], seconds: float) -> list[str]:
    """Wait until `unmet` returns no problems. Returns those that are left at the time limit."""
    deadline = trio.current_time() + seconds
    main = page.frames.main
    while True:
        if not await page.until(lambda: main.document and not main.navigating, deadline - trio.current_time()):
            return ["the tab is still loading"]
        problems = await page.retry_on_navigation(unmet)
        left = deadline - trio.current_time()
        if not problems or left <= 0:
            return problems
        if main.document:
            command = main.document.post("changed", min(_RECHECK_MS, left * 1000))
            await page.until(lambda: command.done, left)  # noqa: B023


@attrs.frozen
class Expect:
    url: str | None = None
    text: str | None = None
    selector: str | None = None
    count: int | None = None
    seconds: float = 5.0

    def __bool__(self) -> bool:
        return bool(self.url or self.text or self.selector)

    async def unmet(self, page: Page, main: Document) -> list[str]:
        problems = []
        url = page.secrets.mask(page.frames.main.url, Reader.CARD) if self.url else ""  # Or it could be spelled out.
        if self.url and self.url not in url and not ("*" in self.url and fnmatchcase(url, self.url)):
            problems.append(f"the URL is {page.url}, which does not contain {self.url!r}")
        if self.text and not await across_frames(page, main, "hasText", self.text):
            problems.append(f"the text {self.text!r} is not on the page")
        if self.selector:
            count = await across_frames(page, main, "count", self.selector)
            if (count != self.count) if self.count is not None else not count:
                wanted = "" if self.count is None else f", not {self.count}"
                problems.append(f"{self.selector!r} matches {count} visible elements{wanted}")
            elif self.count is not None and page.frames.stalled:
                problems.append(f"a frame is not responding, and {self.selector!r} was not counted there")
        return problems
