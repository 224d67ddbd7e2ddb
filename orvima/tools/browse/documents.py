"""Reading and searching a document: a file in the downloads folder, or the tables of a tab's PDF."""

from functools import partial
from typing import Literal, Self

import attrs
import trio
from pydantic import model_validator

from orvima.documents.model import DocumentSource, Excerpt, Position
from orvima.documents.paging import cursor_of, listed, masked, paged, position_of, wanted_text
from orvima.documents.rows import main_table, tables_in
from orvima.errors import OrvimaError, Reply
from orvima.page.reading.content import MOST_MATCHES, matches_reply
from orvima.page.reading.outline import DEFAULT_BUDGET, parse_cursor
from orvima.tables import Table, TableFormat, file_content, written
from orvima.tools.browse import saving
from orvima.tools.browse.arguments import Short
from orvima.tools.call import Call
from orvima.tools.declaration import PageArgs
from orvima.tools.document_reader import DocumentReader, DocumentWorker
from orvima.tools.paths import downloaded

_MOST_TABLES_NAMED = 8
# Enough to see a page's tables, and so to choose among them, whatever the budget.
_LOOK_AHEAD_CHARS = 10_000


class FileArgs(PageArgs):
    """Arguments of a tool that reads a downloaded file in place of the tab, if it is given one."""

    path: Short | None = None

    def needs_tab(self) -> bool:
        return not self.path

    @model_validator(mode="after")
    def _file_or_element(self) -> Self:
        if self.path and (self.targets() or getattr(self, "selector", None)):
            raise ValueError("a file has no elements: give path or an element, not both")
        return self


def _reader(call: Call) -> DocumentReader:
    return DocumentReader(partial(call.dispatcher.helper, DocumentWorker))


def file_source(call: Call, path: str) -> DocumentSource:
    file = downloaded(path, call.dispatcher.settings)
    status = file.stat()
    version = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return DocumentSource(f"{file} {version}", file.name, file)


def _cursor(position: Position) -> str:
    return ".".join(map(str, cursor_of(position)))


@attrs.frozen
class DocumentExtraction:
    call: Call
    source: DocumentSource
    form: TableFormat
    cursor: str | None
    budget: int
    save_as: str | None

    async def run(self) -> Reply:
        if self.form == "csv" or self.form == "json":
            return await self._table()
        return await self._prose(self.form)

    async def _excerpt(self, chars: int, tables_only: bool) -> Excerpt:
        """The worker answers within seconds, with what it has. For a file to save, it is asked until it has all."""
        read = partial(_reader(self.call).read, self.source, tables_only=tables_only)
        whole = latest = await read(position_of(parse_cursor(self.cursor)), chars)
        while self.save_as and latest.rest:
            if (chars := chars - sum(len(cell) + 1 for _, line in latest.lines for cell in line.cells)) <= 0:
                break
            await self.call.progress(f"Read up to page {latest.rest[0]}")
            latest = await read(latest.rest, chars)
            whole.lines.extend(latest.lines)
        return whole._replace(rest=latest.rest)

    async def _prose(self, form: Literal["markdown", "text"]) -> Reply:
        excerpt, mask = await self._excerpt(self.budget, tables_only=False), self.call.dispatcher.mask
        lines, rest = await trio.to_thread.run_sync(paged, excerpt, form, self.budget, mask)
        reply: Reply = {"title": mask(excerpt.title)[:200]}
        if not lines and not rest:
            return reply | {"note": "The cursor is past the end." if self.cursor else "The document holds no text."}
        text = "\n".join(lines)
        if self.save_as:
            reply["path"] = await saving.save(self.call, self.save_as, form, f"{text}\n".encode(errors="replace"))
        return reply | ({} if self.save_as else {form: text}) | _going_on(rest, "The rest was left out.")

    async def _table(self) -> Reply:
        excerpt = await self._excerpt(self.budget + _LOOK_AHEAD_CHARS, tables_only=True)
        notes = list(dict.fromkeys(line.cells[0] for _, line in excerpt.lines if line.kind == "note"))[:3]
        if not (tables := tables_in(excerpt)):
            if excerpt.rest:
                return _going_on(excerpt.rest, "No table has come so far.")
            where = "from that cursor on" if self.cursor else "in the document"
            raise OrvimaError("not_found", " ".join([f"There is no table {where}. Use format markdown.", *notes]))
        found, mask = tables[0] if self.cursor else main_table(tables), self.call.dispatcher.mask

        def write() -> tuple[Table, str, int]:
            header = list(map(mask, found.header)) if any(found.header) else []
            table = Table(header, [masked(line, mask).cells for _, line in found.rows])
            return table, *written(table, self.form, None if self.save_as else self.budget)

        table, text, count = await trio.to_thread.run_sync(write)
        reply: Reply = {"rows": count}
        if self.save_as:
            content = await trio.to_thread.run_sync(file_content, table, self.form)
            reply["path"] = await saving.save(self.call, self.save_as, self.form, content)
        else:
            reply[self.form] = text
        if others := [_cursor(each.start) for each in tables if each is not found][:_MOST_TABLES_NAMED]:
            notes.append(f"Other tables start at these cursors: {', '.join(others)}.")
        if count < len(found.rows):
            reply |= _going_on(found.rows[count][0], "More rows did not fit; save_as takes them all.")
        elif found is tables[-1]:
            reply |= _going_on(excerpt.rest, "The rest of the document was left out.")
        return reply | {"note": " ".join(notes)}


def _going_on(rest: Position | None, why: str) -> Reply:
    if not rest:
        return {}
    return {"cursor": _cursor(rest), "more": f'{why} To go on, make the same call with cursor "{_cursor(rest)}".'}


async def find_in_file(call: Call, path: str, text: str) -> Reply:
    wanted_text(text)
    matches = await _reader(call).find(file_source(call, path), text, MOST_MATCHES)
    lines, count = listed(matches, text, call.dispatcher.mask, cursors=True)
    return matches_reply(lines, count, 0, matches.gaps, "Nothing in the document matches.")


def saved_file(opened: Reply) -> str | None:
    """The path of the file that a navigation gave in place of a page."""
    if opened.get("page"):
        return None
    return next((str(each["path"]) for each in opened.get("downloads", ()) if "path" in each), None)


async def with_first_page(call: Call, opened: Reply) -> Reply:
    """A site may send a PDF as a file to save. The reply to a navigation then starts it, as if it were shown."""
    if not (path := saved_file(opened)) or not path.lower().endswith(".pdf"):
        return opened
    try:
        read = await DocumentExtraction(call, file_source(call, path), "markdown", None, DEFAULT_BUDGET, None).run()
    except OrvimaError as error:  # The navigation itself has worked.
        return opened | {"warning": str(error)}
    if cursor := read.get("cursor"):
        read["more"] = f'The rest was left out. Use browse_extract with that path and cursor "{cursor}".'
    return read | opened
