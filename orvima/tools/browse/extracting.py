"""The tool that gives a page's content as text or as data."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from orvima.documents.model import DocumentSource
from orvima.errors import OrvimaError, Reply
from orvima.page.reading.content import Read
from orvima.page.reading.outline import DEFAULT_BUDGET
from orvima.page.reading.pdf import ShownSource
from orvima.page.reading.targets import Target
from orvima.tables import TableFormat
from orvima.tools.browse import documents, saving
from orvima.tools.browse.arguments import Short
from orvima.tools.browse.reading import ReadArgs
from orvima.tools.browse.rows.extraction import RowRequest, extract_rows, is_row_cursor
from orvima.tools.call import Call
from orvima.tools.declaration import Effect, tool

DEFAULT_PAGES = 50
MAX_PAGES = 1000
# About as much as a client takes in one reply.
_PAGES_BUDGET = 5 * DEFAULT_BUDGET
_SAVED_BUDGET = 20_000_000


class ExtractArgs(ReadArgs, documents.FileArgs):
    format: TableFormat | None = None
    next: Short | None = None
    pages: Annotated[int, Field(ge=1, le=MAX_PAGES)] | None = None
    save_as: Annotated[Short, AfterValidator(saving.file_name)] | None = None

    @property
    def form(self) -> TableFormat:
        return self.format or saving.format_of(self.save_as or "")

    @property
    def turns_pages(self) -> bool:
        return bool(self.next or (self.pages or 1) > 1)

    @property
    def wants_rows(self) -> bool:
        return self.form in ("csv", "json") or self.turns_pages or is_row_cursor(self.cursor)

    @model_validator(mode="after")
    def _turns_only_a_tab(self) -> Self:
        if self.path and self.turns_pages:
            raise ValueError("a file has no pages to turn: read on in it with cursor")
        if self.next and not self.next.strip():
            raise ValueError("next is the name of the control that turns the page")
        return self

    def targets(self) -> Sequence[Target]:
        # The cursor knows its list, whose element may have been on an earlier page.
        return () if is_row_cursor(self.cursor) else super().targets()

    def effect(self, declared: Effect) -> Effect:
        # A turn's click is a call of its own, which takes the tab's lock and goes to the gate.
        return Effect.MOVES if self.turns_pages or self.save_as else Effect.READS

    def row_request(self) -> RowRequest:
        budget = _PAGES_BUDGET if self.turns_pages and "max_chars" not in self.model_fields_set else self.budget
        pages = (self.pages or DEFAULT_PAGES) if self.turns_pages else None
        control = None if (self.next or "").lower() == "scroll" else self.next
        return RowRequest(self.form, budget, self.cursor, control, pages, self.save_as)


@tool(
    "browse_extract",
    Effect.ACTS,
    "Content as Markdown; a table or list as csv or json. next names the next-page control; pages alone scrolls. "
    "path reads a download, save_as writes one.",
)
async def extract(call: Call, args: ExtractArgs) -> Reply:
    """A download can be a PDF, a spreadsheet, or a CSV, Word or text file."""
    if args.path:
        return await _from_document(call, args, documents.file_source(call, args.path))
    wants_pdf = (args.wants_rows or args.save_as) and not is_row_cursor(args.cursor)
    # A page's own rows have cursors of another kind, so a plain one is for the PDF in its frame.
    if wants_pdf and (
        pdf := await call.ask(ShownSource(call.element, in_frames=args.wants_rows and bool(args.cursor)))
    ):
        return {"url": pdf[1]} | await _from_document(call, args, pdf[0])
    if args.wants_rows:
        try:
            return await extract_rows(call, args.row_request())
        except OrvimaError as error:
            has_no_rows = wants_pdf and error.code == "not_found" and not error.facts
            if not (has_no_rows and (pdf := await call.ask(ShownSource(call.element, in_frames=True)))):
                raise
        return {"url": pdf[1]} | await _from_document(call, args, pdf[0])
    form: Literal["markdown", "text"] = "text" if args.form == "text" else "markdown"
    reply = await call.ask(Read(call.element, args.cursor, _SAVED_BUDGET if args.save_as else args.budget, form))
    if args.save_as and (text := reply.pop(form, "")):
        # A reply's title stands for an article's heading, and a file has none.
        if not (args.cursor or call.element or text.startswith("# ")) and (title := reply.get("title")):
            text = f"{'# ' * (form == 'markdown')}{title}\n\n{text}"
        reply["path"] = await saving.save(call, args.save_as, form, f"{text}\n".encode(errors="replace"))
    return reply


async def _from_document(call: Call, args: ExtractArgs, source: DocumentSource) -> Reply:
    budget = _SAVED_BUDGET if args.save_as else args.budget
    return await documents.DocumentExtraction(call, source, args.form, args.cursor, budget, args.save_as).run()


TOOLS = (extract,)
