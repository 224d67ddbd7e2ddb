"""Turns a list's pages, by a control or by scrolling. Each turn is a call of its own through the dispatcher."""

from collections.abc import Callable, Sequence

import attrs

from orvima.errors import OrvimaError, Reply
from orvima.page.reading.rows import Listing, NextControl, ReadRows
from orvima.tables import Row, TableFormat
from orvima.tools.browse.rows.collection import Collection
from orvima.tools.call import Call

# A turn has waited for its own effects. These are for rows that come by some other way.
_TURN_SECONDS = 3.0
_SCROLL_SECONDS = 1.5
_PENDING_SECONDS = 8.0
_LEAST_STEP = 20
# What a turn's reply says only once.
_NEWS = ("held_requests", "downloads", "new_tabs", "dialog")


class LastPage(Exception):
    """There is no further page. The message says how that is known."""


@attrs.define
class Pager:
    call: Call
    collection: Collection
    form: TableFormat
    # None if the list is scrolled.
    control: NextControl | None
    news: Reply = attrs.Factory(dict)
    # The page may have turned between two calls, when a held request was approved.
    _may_repeat_turn: bool = False

    async def catch_up(self) -> None:
        """Take in what has changed since an earlier call stopped."""
        listing = await self.call.ask(self._read())
        if listing is None:
            raise OrvimaError("not_found", "The tab no longer shows that list. Go back to the page where it stopped.")
        pane = self.collection.last.scrolling
        turns = self.control and not (pane and pane.undrawn_below)
        new = self.collection.new_after_turn(listing) if turns else self.collection.new_after_scroll(listing)
        self.collection.add(listing, new)
        self._may_repeat_turn = bool(new)
        if new and turns and self.control and self.control.name.isdecimal():
            self.control = _following(self.control)
            again = await self.call.ask(self._read())
            self.collection.add(again or listing, [])

    async def from_top(self, listing: Listing) -> Listing:
        """A virtual list that was left scrolled does not show its first rows."""
        if not (listing.scrolling and listing.scrolling.undrawn_above):
            return listing
        await self._send("browse_scroll", ref=listing.scrolling.ref, direction="top")
        read = self._read(lambda top: top.scrolling and not top.scrolling.undrawn_above, _TURN_SECONDS)
        return await self.call.ask(read) or listing

    @property
    def is_within_page(self) -> bool:
        """The page that the control turned to has rows that only scrolling draws."""
        pane = self.collection.last.scrolling
        return bool(self.control and pane and pane.undrawn_below)

    def check_for_more(self) -> NextControl | None:
        """The control to click, unless the way on is to scroll. Raises `LastPage` if there is no way on."""
        if not self.control or self.is_within_page:
            return None
        found = self.collection.last.next
        if not found and self.control.ref:
            raise LastPage("It stopped at the last page, which has no control for a next one.")
        if not found:
            raise LastPage(
                "No page was turned: no link or button has the name given as next. Either this is the only page, "
                "or the control has another name."
            )
        if found.disabled:
            raise LastPage("It stopped at the last page, where the control for the next one is disabled.")
        return found

    async def turn(self) -> None:
        """Add the next rows to the collection, or raise."""
        if found := self.check_for_more():
            try:
                await self._click(found)
            except BaseException:
                self.control = found  # That page is still to be read.
                raise
        elif not await self._scroll() and not self.control:
            raise LastPage("It stopped at the end: scrolling brought no more rows. If there is a control, pass next.")

    async def _click(self, control: NextControl) -> None:
        reply = await self._send("browse_click", ref=control.ref)
        self.control = _following(control)
        may_repeat, self._may_repeat_turn = self._may_repeat_turn, False
        if "status" in reply:
            raise OrvimaError(
                "navigation_failed", f"The next page answered with status {reply['status']}. Reload it, or go back."
            )
        listing = await self._await_rows(self.collection.new_after_turn, reply, _TURN_SECONDS)
        if listing and self.collection.new_after_turn(listing):
            listing = await self.from_top(listing)
        if new := listing and self.collection.new_after_turn(listing):
            assert listing
            self.collection.add(listing, new)
        elif listing and may_repeat:
            self.collection.add(listing, [])
        else:
            self._check_for_failure(reply, self.collection.last, listing)
            raise LastPage(
                "It stopped because the control brought no new rows, as on a last page."
                if listing and listing.rows
                else "It stopped because the next page has no rows of this list."
            )

    async def _scroll(self) -> bool:
        """To the last row, and if that brings nothing, to the very end. Returns whether there were new rows."""
        before = self.collection.last
        for to_end in (False, True):
            if not (pane := self.collection.last.scrolling) or (to_end and pane.at_end):
                break
            way = {"direction": "bottom"} if to_end else {"pixels": pane.step if pane.step > _LEAST_STEP else None}
            reply = await self._send("browse_scroll", ref=pane.ref, **way)
            seconds = _TURN_SECONDS if pane.undrawn_below else _SCROLL_SECONDS
            listing = await self._await_rows(self.collection.new_after_scroll, reply, seconds)
            if listing is None:
                raise OrvimaError("not_found", "The list went from the page while it was being scrolled.")
            self.collection.add(listing, new := self.collection.new_after_scroll(listing))
            if new:
                return True
            self._check_for_failure(reply, before, listing)
        if self.is_within_page:
            raise LastPage("It stopped because the list leaves room for more rows, and did not draw them.")
        return False

    def _check_for_failure(self, reply: Reply, before: Listing, listing: Listing | None) -> None:
        """A turn that brought nothing is not the end of the list if something went wrong."""
        if "A request failed" in reply.get("note", "") or (listing and listing.last_failure > before.last_failure):
            raise OrvimaError(
                "navigation_failed", "A request for the next rows failed.", requests=reply.get("requests")
            )
        if listing and listing.is_busy:
            raise OrvimaError("timeout", "The next rows are still loading.")

    async def _await_rows(
        self, new_in: Callable[[Listing], Sequence[Row]], reply: Reply, seconds: float
    ) -> Listing | None:
        return await self.call.ask(self._read(new_in, _PENDING_SECONDS if "pending" in reply else seconds))

    def _read(self, is_ready: Callable[[Listing], object] = bool, seconds: float = 0) -> ReadRows:
        return ReadRows(self.form, self.control, None, self.collection.last.pattern, is_ready, seconds)

    async def _send(self, tool: str, **args: object) -> Reply:
        assert self.call.tab
        reply = await self.call.dispatcher.call(tool, args | {"tab": self.call.tab.id})
        for key in _NEWS:
            if key in reply:
                self.news[key] = self.news.get(key, []) + reply[key] if isinstance(reply[key], list) else reply[key]
        if not reply["ok"]:
            facts = {key: reply[key] for key in ("tier", "degraded") if key in reply}
            raise OrvimaError(reply["code"], reply["error"], **facts)
        return reply


def _following(control: NextControl) -> NextControl:
    """Where pages have only numbers, the next control is the next number."""
    return attrs.evolve(control, name=str(int(control.name) + 1)) if control.name.isdecimal() else control
