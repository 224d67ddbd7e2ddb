"""Tools that navigate, scroll and wait, and that open, switch and close the session's tabs."""

from collections.abc import Sequence
from typing import Annotated, ClassVar, Self

from pydantic import Field, model_validator

from orvima.errors import OrvimaError, Reply
from orvima.page.actions.navigation import Direction, HistoryNavigation, Navigate, Scroll
from orvima.page.actions.waiting import Wait, WaitFor
from orvima.page.reading.by_name import Use
from orvima.page.reading.content import ShowPage
from orvima.tools.browse.arguments import (
    ElementArgs,
    ExpectArgs,
    MaybeTargetArgs,
    Milliseconds,
    SeldomShowingArgs,
    Short,
    ShowingArgs,
    ShowingPageArgs,
    Url,
)
from orvima.tools.browse.documents import with_first_page
from orvima.tools.call import Call
from orvima.tools.declaration import Args, Effect, PageArgs, tool


class NavigateArgs(ExpectArgs):
    url: Url

    def addresses(self) -> Sequence[str]:
        return [self.url]


@tool("browse_navigate", Effect.MOVES, "Open a URL; gives its outline.")
async def navigate(call: Call, args: NavigateArgs) -> Reply:
    return await with_first_page(call, await call.ask(Navigate(call=call, url=args.url, expect=args.expect())))


@tool("browse_go_back", Effect.MOVES, "Go back.")
async def go_back(call: Call, args: ShowingPageArgs) -> Reply:
    return await call.ask(HistoryNavigation(call=call, step=-1))


@tool("browse_go_forward", Effect.MOVES, "Go forward.")
async def go_forward(call: Call, args: ShowingPageArgs) -> Reply:
    return await call.ask(HistoryNavigation(call=call, step=1))


@tool("browse_reload", Effect.MOVES, "Reload.")
async def reload(call: Call, args: ShowingPageArgs) -> Reply:
    """It never sends a form again."""
    return await call.ask(HistoryNavigation(call=call, step=0))


class ScrollArgs(SeldomShowingArgs, MaybeTargetArgs):
    use: ClassVar[Use] = "read"
    direction: Direction = "down"
    pixels: Annotated[int, Field(gt=0, le=100_000_000)] | None = None


@tool("browse_scroll", Effect.MOVES, "Scroll the page or an element's pane.")
async def scroll(call: Call, args: ScrollArgs) -> Reply:
    """It goes by a screen, or by `pixels`."""
    return await call.ask(Scroll(call=call, element=call.element, direction=args.direction, pixels=args.pixels))


class WaitArgs(SeldomShowingArgs, PageArgs):
    ms: Milliseconds


@tool("browse_wait", Effect.READS, "Prefer browse_wait_for.")
async def wait(call: Call, args: WaitArgs) -> Reply:
    """This waits a fixed time, then reports what changed."""
    return await call.ask(Wait(args.ms / 1000, call))


class WaitForArgs(SeldomShowingArgs, ElementArgs):
    use: ClassVar[Use] = "read"
    text: Short | None = None
    gone: bool = False
    network_idle: bool = False
    timeout_ms: Milliseconds = 10_000

    @model_validator(mode="after")
    def _has_condition(self) -> Self:
        if not (self.names_element or self.text or self.network_idle):
            raise ValueError("say what to wait for")
        return self


@tool("browse_wait_for", Effect.READS, "Wait until an element or text shows, or is gone.")
async def wait_for(call: Call, args: WaitForArgs) -> Reply:
    """It can also wait until the network is idle."""
    seconds = args.timeout_ms / 1000
    what = args.ref, args.selector, args.text, args.gone, args.network_idle
    return await call.ask(WaitFor(*what, seconds, call, args.named))


class OpenArgs(ShowingArgs):
    url: Url | None = None

    def addresses(self) -> Sequence[str]:
        return [self.url] if self.url else []


@tool("browse_open_tab", Effect.MOVES, "Open a tab.")
async def open_tab(call: Call, args: OpenArgs) -> Reply:
    """It becomes the current one."""
    tab = await call.dispatcher.tabs.open_tab(call.dispatcher.settings, current=True)
    try:
        loaded = await tab.ask(Navigate(call=call, url=args.url)) if args.url else {"verified": True}
    except OrvimaError as error:
        error.facts["tab"] = tab.id
        raise
    return {"tab": tab.id} | loaded


@tool("browse_list_tabs", Effect.READS, "List tabs.")
async def list_tabs(call: Call, args: Args) -> Reply:
    """Page tools take a tab's id, and run in parallel on different tabs."""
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


class SwitchArgs(ShowingArgs, WhichArgs):
    pass


@tool("browse_switch_tab", Effect.MOVES, "Switch tabs.")
async def switch_tab(call: Call, args: SwitchArgs) -> Reply:
    """Give an id or an index. The reply has the tab's outline."""
    if args.which is None:
        raise OrvimaError("bad_argument", "Give tab or index; browse_list_tabs shows both.")
    tab = await call.dispatcher.tabs.switch_tab(args.which)
    try:
        seen = await tab.ask(ShowPage(call.showing))
    except OrvimaError as error:  # The switch itself has happened.
        seen = {"note": str(error), **error.facts}
    return {"verified": not tab.closed, "tab": tab.id} | seen


@tool("browse_close_tab", Effect.ACTS, "Close a tab.")
async def close_tab(call: Call, args: WhichArgs) -> Reply:
    """By default it is the current one."""
    return await call.dispatcher.tabs.close_tab(args.which, spare_unsaved_work=True)


TOOLS = (navigate, go_back, go_forward, reload, scroll, wait, wait_for)
TAB_TOOLS = (open_tab, list_tabs, switch_tab, close_tab)
