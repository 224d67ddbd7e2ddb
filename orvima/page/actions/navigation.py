"""Messages that move a tab: to a URL, through its history, or along the page."""

from typing import Literal
from urllib.parse import urldefrag

import attrs
import trio

from orvima.cdp.connection import Json
from orvima.errors import OrvimaError
from orvima.page.actions.action import Action
from orvima.page.actions.load_errors import load_failure
from orvima.page.effects.observation import IN_VIEW_BUDGET
from orvima.page.effects.settling import NAVIGATION_SECONDS
from orvima.page.effects.tracker import EffectTracker
from orvima.page.reading.pdf import too_large_to_show
from orvima.page.reading.targets import Element
from orvima.page.state.page import READY_SECONDS
from orvima.redact import shown_url

Direction = Literal["down", "up", "left", "right", "top", "bottom"]


def raise_if_load_failed(tracker: EffectTracker) -> None:
    main = tracker.page.frames.main
    loads = [each for each in tracker.evidence.requests if each.kind == "Document" and each.frame_id == main.id]
    if main.failed and tracker.evidence.navigated and not (loads and loads[-1].status):
        tracker.seen.facts.clear()  # The browser's own error page says nothing more.
        raise load_failure(main.url, (loads and loads[-1].failure) or "the browser showed an error page")


@attrs.frozen(kw_only=True)
class Navigate(Action):
    needs_frames = False

    url: str

    async def perform(self, tracker: EffectTracker) -> None:
        page = tracker.page
        tracker.seen.always_outline = True
        # A new tab must get its scripts before it navigates, or the first page runs unwatched.
        await page.until(lambda: page.frames.following.done, READY_SECONDS)
        await tracker.before_input()
        command = page.session.post("Page.navigate", url=self.url)
        try:
            if not await page.until(lambda: command.done, NAVIGATION_SECONDS):
                raise OrvimaError(
                    "timeout",
                    f"{shown_url(self.url)} did not answer in {NAVIGATION_SECONDS:.0f} s, so loading was stopped.",
                )
        finally:
            if not command.done and not page.dialog and not page.interception.leaving:  # A redirect may be held.
                page.session.post("Page.stopLoading")
        result = await command.result()
        if result.get("isDownload"):
            tracker.seen.always_outline = False
            await page.until(lambda: page.downloads, 2)
        elif (cause := result.get("errorText")) and cause != "net::ERR_HTTP_RESPONSE_CODE_FAILURE":
            pdf = page.browser.responses.pdf_in(page.target_id, self.url, result.get("loaderId", ""))
            if pdf and pdf.data is None:
                raise too_large_to_show()
            raise load_failure(self.url, cause)
        elif "loaderId" not in result:
            tracker.conclude(True)

    async def confirm(self, tracker: EffectTracker) -> None:
        raise_if_load_failed(tracker)


def history_entry(history: Json, step: int) -> Json:
    """The entry that is `step` away from the current one. The blank page that a tab starts on does not count."""
    at, entries = history["currentIndex"] + step, history["entries"]
    if not 0 <= at < len(entries) or (step and at == 0 and entries[0]["url"] == "about:blank"):
        raise OrvimaError("not_found", f"There is no {'earlier' if step < 0 else 'later'} page in this tab.")
    return dict(entries[at])


@attrs.frozen(kw_only=True)
class HistoryNavigation(Action):
    """Go back (-1), forward (1) or reload (0)."""

    step: int

    async def perform(self, tracker: EffectTracker) -> None:
        page, main = tracker.page, tracker.page.frames.main
        entry = history_entry(await page.session.send("Page.getNavigationHistory"), self.step)
        method = page.traffic.page_methods.get(main.loader_id)
        if not self.step and method not in ("GET", None):
            raise OrvimaError(
                "blocked",
                "This page answered a form, and reloading would send that again. Navigate to its URL instead.",
            )
        tracker.seen.always_outline = True
        await tracker.before_input()
        left_at = trio.current_time()
        if self.step:
            page.session.post("Page.navigateToHistoryEntry", entryId=entry["id"])
        elif method:
            page.session.post("Page.reload")
        else:  # A pop-up's first page may be the result of a POST that we did not see.
            page.session.post("Page.navigate", url=urldefrag(main.url).url)
        await page.until(lambda: any(frame.left_at >= left_at for frame in page.frames.by_id.values()), 2)

    async def confirm(self, tracker: EffectTracker) -> None:
        if tracker.evidence.url != tracker.evidence.url_before:
            tracker.conclude(True)
        raise_if_load_failed(tracker)


@attrs.frozen(kw_only=True)
class Scroll(Action):
    element: Element | None
    direction: Direction
    pixels: int | None

    async def perform(self, tracker: EffectTracker) -> None:
        await tracker.watch(None, self.element)
        await tracker.before_input()
        local = self.element.local if self.element else None
        document = tracker.settling.watched[0]
        if await document.call("scroll", local, self.direction, self.pixels):
            await tracker.settling.run()
            if document.alive:
                await document.call("findScrollEnd")

    async def confirm(self, tracker: EffectTracker) -> None:
        document = tracker.settling.watched[0]
        if not document.alive:
            return
        result = await document.call("scrollResult")
        tracker.seen.facts |= {
            "scrolled": result["moved"],
            "position": document.with_refs(result["position"]),
            "at_end": result["atEnd"],
        }
        if result["moved"] and (tracker.seen.additions_cut or not tracker.seen.lines["changes"]):
            lines = await document.call("inView", IN_VIEW_BUDGET, tracker.seen.additions_cut)
            tracker.seen.facts["in_view"] = document.with_refs("\n".join(lines))
        if result["moved"]:
            tracker.conclude(True)
        elif result["atEnd"] is None:
            tracker.conclude(False, "The page took the wheel. What a canvas draws shows only in a screenshot.")
        else:
            tracker.conclude(
                False, "It cannot scroll further that way." if result["atEnd"] else "It has not moved yet."
            )
