"""Reading documents: a file in the downloads folder."""

from typing import Self

import trio
from pydantic import model_validator

from orvima.errors import Reply
from orvima.page.reading.outline import parse_cursor
from orvima.tools.browse.arguments import Short
from orvima.tools.call import Call
from orvima.tools.declaration import PageArgs
from orvima.tools.paths import downloaded


class FileArgs(PageArgs):
    """Arguments of a tool that reads a downloaded file in place of the tab, if it is given one."""

    path: Short | None = None

    def needs_tab(self) -> bool:
        return not self.path

    @model_validator(mode="after")
    def _file_or_element(self) -> Self:
        if self.path and self.targets():
            raise ValueError("a file has no elements: give path or an element, not both")
        return self


async def read_file(call: Call, path: str, cursor: str | None, max_chars: int) -> Reply:
    file = downloaded(path, call.dispatcher.settings)
    start = next(iter(parse_cursor(cursor)), 0)
    text = await trio.Path(file).read_text("utf-8-sig", "replace")
    end = start + max_chars
    return {"path": str(file), "markdown": text[start:end], "cursor": str(end) if end < len(text) else None}
