"""Tools that read a page."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from orvima.errors import Reply
from orvima.page.reading.by_name import Use
from orvima.page.reading.content import Find, Read
from orvima.page.reading.outline import DEFAULT_BUDGET
from orvima.page.reading.screenshot import Screenshot
from orvima.tools.browse import documents
from orvima.tools.browse.arguments import MAX_CHARS, MaybeTargetArgs, Short
from orvima.tools.call import Call
from orvima.tools.declaration import Effect, tool

_LEAST_CHARS = 100
Budget = Annotated[int, Field(ge=_LEAST_CHARS, le=MAX_CHARS)]


class ReadArgs(MaybeTargetArgs):
    use: ClassVar[Use] = "read"
    cursor: Short | None = None
    max_chars: Annotated[int, Field(ge=0, le=MAX_CHARS)] = DEFAULT_BUDGET

    @property
    def budget(self) -> int:
        return max(self.max_chars, _LEAST_CHARS)

    def most_chars(self) -> int | None:
        return None if self.max_chars else 0


@tool("browse_snapshot", Effect.READS, "The whole outline, or an element's.")
async def snapshot(call: Call, args: ReadArgs) -> Reply:
    """Pass a reply's `cursor` to read on."""
    return await call.ask(Read(call.element, args.cursor, args.budget, showing=call.showing))


class FindArgs(documents.FileArgs):
    text: Short | None = None
    selector: Short | None = None

    @model_validator(mode="after")
    def _has_one_query(self) -> Self:
        if bool(self.text and self.text.strip()) == bool(self.selector):
            raise ValueError("give either text or selector")
        return self


@tool("browse_find", Effect.READS, "Search the page; gives refs.")
async def find(call: Call, args: FindArgs) -> Reply:
    """It takes text or a CSS selector, and gives matches in context, with refs for plain text too."""
    if args.path and args.text:
        return await documents.find_in_file(call, args.path, args.text)
    return await call.ask(Find(args.text, args.selector))


class ScreenshotArgs(MaybeTargetArgs):
    use: ClassVar[Use] = "read"
    full_page: bool = False
    format: Literal["jpeg", "png"] = "jpeg"


@tool("browse_screenshot", Effect.READS, "Take a picture.")
async def screenshot(call: Call, args: ScreenshotArgs) -> Reply:
    """It shows the window, the full page, or one element with its position."""
    return await call.ask(Screenshot(call.element, args.full_page, args.format))


TOOLS = (snapshot, find, screenshot)
