"""One call that extracts rows: where it starts, when it stops, and what its reply says."""

import re

import attrs

from orvima.errors import OrvimaError, Reply
from orvima.page.reading.outline import WHOLE_PAGE_ADVICE
from orvima.page.reading.rows import NextControl, ReadRows
from orvima.tables import Table, TableFormat, file_content, written
from orvima.tools.browse import saving
from orvima.tools.browse.rows.collection import Collection
from orvima.tools.browse.rows.pager import LastPage, Pager
from orvima.tools.call import Call

MAX_ROWS = 100_000
_KEPT_EXTRACTIONS = 4
_CURSOR = re.compile(r"r(\d{1,9})\.(\d{1,9})")


def is_row_cursor(cursor: str | None) -> bool:
    return bool(cursor and _CURSOR.fullmatch(cursor))


@attrs.frozen
class RowRequest:
    form: TableFormat
    budget: int
    cursor: str | None
    next: str | None
    # None if no page is to be turned.
    pages: int | None
    save_as: str | None


@attrs.define
class Extraction:
    """It outlasts its call, so that a cursor can go on exactly where the call stopped."""

    number: int
    tab: str
    form: TableFormat
    collection: Collection
    control: NextControl | None
    asked_name: str | None
    # Why there are no further pages, once that is known.
    ending: str = ""


@attrs.define
class Extractions:
    """A session's latest extractions."""

    _count: int = 0
    _kept: list[Extraction] = attrs.Factory(list)

    def begin(self, tab: str, request: RowRequest, collection: Collection, control: NextControl | None) -> Extraction:
        self._count += 1
        extraction = Extraction(self._count, tab, request.form, collection, control, request.next)
        self._kept = [*self._kept, extraction][-_KEPT_EXTRACTIONS:]
        return extraction

    def resume(self, tab: str, request: RowRequest) -> tuple[Extraction, int]:
        """The extraction that the request's cursor belongs to, and the row to go on from."""
        cursor = _CURSOR.fullmatch(request.cursor or "")
        extraction = next((each for each in self._kept if cursor and each.number == int(cursor[1])), None)
        if not (cursor and extraction):
            raise OrvimaError("bad_argument", "That is not the cursor of any rows still held. Start again without it.")
        if request.form != extraction.form or (request.pages and tab != extraction.tab):
            raise OrvimaError("bad_argument", f"That cursor is for format {extraction.form}, in tab {extraction.tab}.")
        if request.pages and request.next != extraction.asked_name:
            extraction.control = NextControl(request.next) if request.next else None
            extraction.asked_name, extraction.ending = request.next, ""
        return extraction, int(cursor[2])


async def extract_rows(call: Call, request: RowRequest) -> Reply:
    assert call.tab
    extractions = call.dispatcher.kept(Extractions)
    if request.cursor:
        extraction, start = extractions.resume(call.tab.id, request)
    else:
        control = NextControl(request.next) if request.next else None
        listing = await call.ask(ReadRows(request.form, control, call.element))
        if listing is None:
            where = "in that element" if call.element else "on the page"
            raise OrvimaError("not_found", f"There is no table or repeated item {where}. Use format markdown.")
        extraction, start = extractions.begin(call.tab.id, request, Collection(listing), control), 0
    return await _RowCall(call, request, extraction, start).run()


@attrs.define
class _RowCall:
    call: Call
    request: RowRequest
    extraction: Extraction
    start: int
    pages_read: int = 0

    async def run(self) -> Reply:
        extraction = self.extraction
        pager = Pager(self.call, extraction.collection, self.request.form, extraction.control)
        try:
            if self.request.pages and not extraction.ending:
                await self._turn_pages(pager, self.request.pages)
        except LastPage as ending:
            extraction.ending = str(ending)
        except OrvimaError as error:
            if error.code == "denied":
                extraction.ending = "It stopped because the turn was denied."
            reply = await self._reply()
            message = f"{error} The rows read so far are {'saved' if 'path' in reply else 'here'}."
            raise OrvimaError(error.code, message, **error.facts | pager.news | reply) from None
        finally:
            extraction.control = pager.control
        return await self._reply() | pager.news

    async def _turn_pages(self, pager: Pager, most: int) -> None:
        if self._is_full():
            return
        if self.request.cursor:
            await pager.catch_up()
        else:
            self.pages_read = 1
            pager.collection = self.extraction.collection = Collection(await pager.from_top(pager.collection.last))
        while True:
            pager.check_for_more()
            is_new_page = not pager.is_within_page
            if self._is_full() or (is_new_page and self.pages_read >= most):
                return
            if len(pager.collection.rows) >= MAX_ROWS:
                raise LastPage(f"It stopped at the limit of {MAX_ROWS:,} rows.")
            self.call.so_far |= self._going_on(self.start, "The rows read so far are kept.")
            await self.call.progress(f"Read {len(pager.collection.rows)} rows")
            await pager.turn()
            self.pages_read += is_new_page

    def _is_full(self) -> bool:
        if self.request.save_as:
            return False
        table, _ = self._table(self.start)
        return written(table, self._form, self.request.budget)[1] < len(table.rows)

    @property
    def _form(self) -> TableFormat:
        return "text" if self.extraction.collection.last.is_prose else self.request.form

    def _table(self, start: int) -> tuple[Table, int]:
        # Page totals among the rows would be counted twice in any sum.
        return self.extraction.collection.table(start, with_footer=not self.request.pages)

    async def _reply(self) -> Reply:
        request, last = self.request, self.extraction.collection.last
        # A file has every row, those of earlier calls too.
        table, start = self._table(0 if request.save_as else self.start)
        text, count = written(table, self._form, None if request.save_as else request.budget)
        reply: Reply = {
            "url": last.url,
            "rows": None if last.is_prose else count,
            "pages_read": self.pages_read or None,
        }
        if request.save_as:
            content = (
                f"{text.strip()}\n".encode(errors="replace") if last.is_prose else file_content(table, request.form)
            )
            reply |= {"path": await saving.save(self.call, request.save_as, request.form, content)}
            reply["columns"] = ", ".join(table.header)[:1000]
        else:
            reply[request.form] = text.lstrip("\n")
        if left := len(table.rows) - count:
            reply |= self._going_on(start + count, f"{left} more rows did not fit; save_as takes any number.")
        elif request.pages and not self.extraction.ending:
            reply |= self._going_on(start + count, "It stopped before the last page.")
        return reply | {"note": " ".join(self._notes(is_last_reply=not left))}

    def _going_on(self, row: int, why: str) -> Reply:
        cursor = f"r{self.extraction.number}.{row}"
        return {"cursor": cursor, "more": f'{why} To go on, make the same call with cursor "{cursor}".'}

    def _notes(self, is_last_reply: bool) -> list[str]:
        last, pages = self.extraction.collection.last, self.request.pages
        pane = last.scrolling
        onward = not (pages or last.is_prose) and last.next and not last.next.disabled and last.next.name
        facts = {
            self.extraction.ending: is_last_reply,
            "The table has no rows.": not self.extraction.collection.rows,
            "The list draws only the rows in view. Give pages, to scroll through it.": (
                not pages and pane and (pane.undrawn_above or pane.undrawn_below)
            ),
            f"The list may have more pages; to read them, give “{onward}” as next.": onward,
            "The grid draws only the columns in view. Scroll it sideways for the others.": last.has_undrawn_columns,
            "What stands under the rows, such as totals, was left out. A call that turns no page gives it.": pages
            and last.footer,
            "These are the page's main repeated items; name another list by ref or selector.": (
                last.pattern["kind"] == "cards" and not last.pattern["root"] and not last.other_tables
            ),
            "The page has other tables; name one by ref or selector.": last.other_tables and not last.is_prose,
            f"Only the page's content is given. {WHOLE_PAGE_ADVICE}": last.is_prose and not last.pattern["root"],
        }
        return [sentence for sentence, holds in facts.items() if sentence and holds]
