"""The tool that reads several pages at once. Each inner call goes through the dispatcher, like any other."""

from contextlib import suppress
from typing import Annotated

import trio
from pydantic import Field

from orvima.errors import OrvimaError, Reply
from orvima.page.reading.outline import DEFAULT_BUDGET, WHOLE_PAGE_ADVICE
from orvima.page.state.permissions import blocking_dialog
from orvima.redact import shown_url
from orvima.tools.browse.arguments import MAX_CHARS, Url
from orvima.tools.browse.documents import saved_file
from orvima.tools.call import Call
from orvima.tools.declaration import Args, Effect, tool

MAX_URLS = 20
_TABS_AT_ONCE = 6
_READ_MANY_BUDGET = 3 * DEFAULT_BUDGET


class ReadManyArgs(Args):
    urls: Annotated[list[Url], Field(min_length=1, max_length=MAX_URLS)]
    max_chars: Annotated[int, Field(ge=0, le=MAX_CHARS)] | None = None


@tool("browse_read_many", Effect.MOVES, "Read URLs as Markdown, in parallel.")
async def read_many(call: Call, args: ReadManyArgs) -> Reply:
    """Their tabs are closed again."""
    budget = min(DEFAULT_BUDGET, _READ_MANY_BUDGET // len(args.urls)) if args.max_chars is None else args.max_chars
    pages: list[Reply] = [{} for _ in args.urls]
    limiter = trio.CapacityLimiter(_TABS_AT_ONCE)

    async def read(index: int, url: str) -> None:
        async with limiter:
            pages[index] = await _read_in_own_tab(call, url, budget)
        await call.progress(f"Read {sum(map(bool, pages))} of {len(pages)}")

    async with trio.open_nursery() as nursery:
        for index, url in enumerate(args.urls):
            nursery.start_soon(read, index, url)
    if not any(page["ok"] for page in pages):
        raise OrvimaError(
            pages[0]["code"], f"None of the pages could be read. The first: {pages[0]['error']}", pages=pages
        )
    return {"pages": pages}


async def _read_in_own_tab(call: Call, url: str, budget: int) -> Reply:
    dispatcher = call.dispatcher
    try:
        tab = await dispatcher.tabs.open_tab(dispatcher.settings, current=False)
    except OrvimaError as error:  # The other pages are still worth having.
        return {"url": shown_url(url)} | error.reply()
    try:
        opened = await dispatcher.call("browse_navigate", {"url": url, "tab": tab.id})
        if file := saved_file(opened):
            read = await dispatcher.call("browse_extract", {"path": file, "max_chars": budget})
            if "cursor" in read:
                read["more"] = "The rest was left out. Use browse_extract with this path and cursor."
            return {"url": shown_url(url), "path": file} | read
        if dialog := blocking_dialog(opened):  # Nobody could answer it here, since this tab is about to close.
            asks = OrvimaError(
                "dialog_open", "The page opens a dialog. Navigate to it, and answer that.", dialog=dialog
            )
            return {"url": shown_url(url)} | asks.reply()
        if not opened["ok"] or "page" not in opened:
            return {"url": shown_url(url)} | opened
        read = await dispatcher.call("browse_extract", {"tab": tab.id, "max_chars": budget})
        if read.pop("cursor", None) or not budget:
            read["more"] = "The rest was left out. Open this URL to read on."
        if WHOLE_PAGE_ADVICE in read.get("note", ""):
            read["note"] = read["note"].replace("page, use", "page, open its URL and use")
        return read | {key: opened[key] for key in ("status", "pending") if key in opened}
    finally:
        with trio.move_on_after(3, shield=True), suppress(OrvimaError):
            await dispatcher.tabs.close_tab(tab.id)


TOOLS = (read_many,)
