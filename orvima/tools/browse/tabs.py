"""Tools for the session's own tabs."""

from collections.abc import Sequence
from typing import Annotated, Self

from pydantic import Field, model_validator

from orvima.errors import OrvimaError, Reply
from orvima.page.actions.navigation import Navigate
from orvima.page.reading.content import Read
from orvima.page.reading.outline import DEFAULT_BUDGET
from orvima.tools.browse.arguments import Url
from orvima.tools.call import Call
from orvima.tools.declaration import Args, Effect, tool


class OpenArgs(Args):
    url: Url | None = None

    def addresses(self) -> Sequence[str]:
        return [self.url] if self.url else []


@tool("browse_open_tab", Effect.MOVES, "Open a tab and make it the current one.")
async def open_tab(call: Call, args: OpenArgs) -> Reply:
    tab = await call.dispatcher.tabs.open_tab(call.dispatcher.settings, current=True)
    try:
        loaded = await tab.ask(Navigate(call=call, url=args.url)) if args.url else {"verified": True}
    except OrvimaError as error:
        error.facts["tab"] = tab.id
        raise
    return {"tab": tab.id} | loaded


@tool(
    "browse_list_tabs",
    Effect.READS,
    "List this session's tabs. Page tools take a tab id, and run in parallel on different tabs.",
)
async def list_tabs(call: Call, args: Args) -> Reply:
    tabs = await call.dispatcher.tabs.list_tabs()
    return {"tabs": tabs, "note": "" if tabs else "No tab is open. browse_navigate opens one."}


class WhichArgs(Args):
    tab: str | None = None
    index: Annotated[int, Field(ge=0)] | None = None

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if self.tab is not None and self.index is not None:
            raise ValueError("give tab or index, not both")
        return self

    @property
    def which(self) -> str | int | None:
        return self.index if self.tab is None else self.tab


@tool("browse_switch_tab", Effect.MOVES, "Make a tab the current one, by id or index. Returns its outline.")
async def switch_tab(call: Call, args: WhichArgs) -> Reply:
    if args.which is None:
        raise OrvimaError("bad_argument", "Give tab or index; browse_list_tabs shows both.")
    tab = await call.dispatcher.tabs.switch_tab(args.which)
    try:
        seen = await tab.ask(Read(None, None, DEFAULT_BUDGET, markdown=False))
    except OrvimaError as error:  # The switch itself has happened.
        seen = {"note": str(error), **error.facts}
    return {"verified": not tab.closed, "tab": tab.id} | seen


@tool("browse_close_tab", Effect.ACTS, "Close a tab, by default the current one.")
async def close_tab(call: Call, args: WhichArgs) -> Reply:
    return await call.dispatcher.tabs.close_tab(args.which)


TOOLS = (open_tab, list_tabs, switch_tab, close_tab)
