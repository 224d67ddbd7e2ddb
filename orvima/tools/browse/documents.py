"""Reading and searching a document in the downloads folder."""

from typing import Self

from pydantic import model_validator

from orvima.documents.model import Source
from orvima.documents.paging import Form, cursor_of, listed, paged, position_of, wanted_text
from orvima.errors import Reply
from orvima.page.reading.content import MOST_MATCHES, matches_reply
from orvima.page.reading.outline import parse_cursor
from orvima.tools.browse.arguments import Short
from orvima.tools.call import Call
from orvima.tools.declaration import PageArgs
from orvima.tools.document_reader import DocumentReader, DocumentWorker
from orvima.tools.paths import downloaded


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
    return DocumentReader(lambda: call.dispatcher.helper(DocumentWorker))


def _source(call: Call, path: str) -> Source:
    file = downloaded(path, call.dispatcher.settings)
    status = file.stat()
    return Source(f"{file} {status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}", file.name, file)


async def read_file(call: Call, path: str, cursor: str | None, max_chars: int, form: Form = "markdown") -> Reply:
    source = _source(call, path)
    excerpt = await _reader(call).read(source, position_of(parse_cursor(cursor)), max_chars)
    lines, rest = paged(excerpt, form, max_chars, call.dispatcher.mask)
    reply: Reply = {
        "path": str(source.content),
        "title": call.dispatcher.mask(excerpt.title)[:200],
        form: "\n".join(lines),
    }
    if rest:
        reply["cursor"] = onward = ".".join(map(str, cursor_of(rest)))
        reply["more"] = f'The rest was left out. Use browse_extract with cursor "{onward}", or browse_find.'
    elif not lines:
        reply["note"] = "The cursor is past the end." if cursor else "The document holds no text."
    return reply


async def find_in_file(call: Call, path: str, text: str) -> Reply:
    wanted_text(text)
    matches = await _reader(call).find(_source(call, path), text, MOST_MATCHES)
    lines, count = listed(matches, text, call.dispatcher.mask, cursors=True)
    return matches_reply(lines, count, 0, matches.gaps, "Nothing in the document matches.")


def saved_file(opened: Reply) -> str | None:
    """The path of the file that a navigation gave in place of a page."""
    return next((str(each["path"]) for each in opened.get("downloads", ()) if "path" in each), None)
