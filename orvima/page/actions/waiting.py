"""Messages that wait, and then say what changed meanwhile."""

from contextlib import suppress

import attrs
import trio

from orvima.errors import OrvimaError, Reply
from orvima.page.effects.expectations import across_frames, wait_until_met
from orvima.page.effects.tracker import EffectTracker
from orvima.page.message import PausableCall
from orvima.page.reading.by_name import ByName
from orvima.page.reading.targets import locate
from orvima.page.state.frames import Document
from orvima.page.state.page import Page

# The network is idle once it has been quiet for this long.
_QUIET_SECONDS = 0.25


async def _what_changed(tracker: EffectTracker) -> Reply:
    reported = False
    try:
        with tracker.page.unless_dialog():
            if not tracker.page.dialog:
                await tracker.seen.look()
        reported = True
        return tracker.seen.reply()
    finally:
        tracker.close(reported)


@attrs.frozen
class Wait:
    seconds: float
    call: PausableCall

    async def handle(self, page: Page) -> Reply:
        tracker = EffectTracker(page, self.call)
        with page.unless_dialog():
            await page.until(lambda: False, self.seconds)
        return await _what_changed(tracker)


@attrs.frozen
class WaitFor:
    ref: str | None
    selector: str | None
    text: str | None
    gone: bool
    network_idle: bool
    seconds: float
    call: PausableCall
    named: ByName | None = None

    async def handle(self, page: Page) -> Reply:
        tracker = EffectTracker(page, self.call)
        deadline = trio.current_time() + self.seconds
        problems = await wait_until_met(page, lambda main: self._unmet(page, main), self.seconds)
        if self.network_idle and not problems and not await _idle(page, deadline):
            problems = ["the network is still busy"]
        facts = await _what_changed(tracker)
        if problems:
            raise OrvimaError("timeout", f"After {self.seconds:g} s, {'; and '.join(problems)}.", **facts)
        return {"verified": True} | facts

    async def _unmet(self, page: Page, main: Document) -> list[str]:
        present: dict[str, object] = {}
        if self.text:
            present[f"the text {self.text!r}"] = await across_frames(page, main, "hasText", self.text)
        if self.selector:
            present[repr(self.selector)] = await across_frames(page, main, "count", self.selector)
        if self.named:
            present[f"the {self.named.words}"] = (await self.named.search(page, main)).fits
        if self.ref:
            try:
                document, local = locate(page, self.ref)
                present[self.ref] = await document.call("isShown", local)
            except OrvimaError as error:
                if error.code != "stale_ref" or not self.gone:
                    raise
        state = "is still there" if self.gone else "has not appeared"
        problems = [f"{what} {state}" for what, there in present.items() if bool(there) == self.gone]
        unsure = self.gone and (self.text or self.selector or self.named) and page.frames.stalled
        return problems or ["a frame is not responding, and it may still be there"] * bool(unsure)


async def _idle(page: Page, deadline: float) -> bool:
    traffic = page.traffic

    def busy() -> bool:
        # An unread body or a stream never finishes, so a fetch counts only until its response begins.
        return any(not each.status or each.kind in ("Script", "Image") for each in page.open_requests())

    with suppress(trio.TooSlowError), trio.fail_at(deadline):
        while True:
            await page.until(lambda: not busy(), float("inf"))
            count = traffic.count
            if not await page.until(lambda: traffic.count != count, _QUIET_SECONDS):  # noqa: B023
                return True
    return False
