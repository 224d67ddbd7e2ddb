"""Tools that move a tab, or wait on it."""

from collections.abc import Sequence
from typing import Annotated, Self

from pydantic import Field, model_validator

from orvima.errors import Reply
from orvima.page.actions.navigation import Direction, HistoryNavigation, Navigate, Scroll
from orvima.page.actions.waiting import Wait, WaitFor
from orvima.tools.browse.arguments import ExpectArgs, MaybeTargetArgs, Milliseconds, Short, Url, target_of
from orvima.tools.call import Call
from orvima.tools.declaration import Effect, PageArgs, tool


class NavigateArgs(ExpectArgs):
    url: Url

    def addresses(self) -> Sequence[str]:
        return [self.url]


@tool("browse_navigate", Effect.MOVES, "Open a URL. Returns the page's outline, with refs to act on.")
async def navigate(call: Call, args: NavigateArgs) -> Reply:
    return await call.ask(Navigate(call=call, url=args.url, expect=args.expect()))


@tool("browse_go_back", Effect.MOVES, "Go back one page.")
async def go_back(call: Call, args: PageArgs) -> Reply:
    return await call.ask(HistoryNavigation(call=call, step=-1))


@tool("browse_go_forward", Effect.MOVES, "Go forward one page.")
async def go_forward(call: Call, args: PageArgs) -> Reply:
    return await call.ask(HistoryNavigation(call=call, step=1))


@tool("browse_reload", Effect.MOVES, "Reload the page. Never sends a form again.")
async def reload(call: Call, args: PageArgs) -> Reply:
    return await call.ask(HistoryNavigation(call=call, step=0))


class ScrollArgs(MaybeTargetArgs):
    direction: Direction = "down"
    pixels: Annotated[int, Field(gt=0, le=100_000_000)] | None = None


@tool("browse_scroll", Effect.MOVES, "Scroll the page, or the pane around an element, by a screen or by pixels.")
async def scroll(call: Call, args: ScrollArgs) -> Reply:
    return await call.ask(Scroll(call=call, element=call.element, direction=args.direction, pixels=args.pixels))


class WaitArgs(PageArgs):
    ms: Milliseconds


@tool("browse_wait", Effect.READS, "Wait a fixed time, then report what changed. Prefer browse_wait_for.")
async def wait(call: Call, args: WaitArgs) -> Reply:
    return await call.ask(Wait(args.ms / 1000, call))


class WaitForArgs(PageArgs):
    ref: Short | None = None
    selector: Short | None = None
    text: Short | None = None
    gone: bool = False
    network_idle: bool = False
    timeout_ms: Milliseconds = 10_000

    @model_validator(mode="after")
    def _has_condition(self) -> Self:
        if not (target_of(self.ref, self.selector) or self.text or self.network_idle):
            raise ValueError("say what to wait for")
        return self


@tool(
    "browse_wait_for",
    Effect.READS,
    "Wait until an element or text is visible (or, with gone, is not), or the network is idle.",
)
async def wait_for(call: Call, args: WaitForArgs) -> Reply:
    return await call.ask(
        WaitFor(
            args.ref,
            args.selector,
            args.text,
            args.gone,
            args.network_idle,
            args.timeout_ms / 1000,
            call,
        )
    )


TOOLS = (navigate, go_back, go_forward, reload, scroll, wait, wait_for)
