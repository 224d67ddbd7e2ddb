"""The `dev` toolset, for people who test their own sites."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, Any, Self

import trio
from pydantic import BeforeValidator, Field, PrivateAttr, model_validator

from orvima.errors import OrvimaError, Reply
from orvima.gate.action import ProposedAction, Tier, always
from orvima.page.actions.emulate import Emulate
from orvima.page.state.emulation import ColorScheme
from orvima.page.state.routes import JSON_TYPE, RouteRule, is_json
from orvima.tools.browse.arguments import SeldomShowingArgs
from orvima.tools.call import Call
from orvima.tools.declaration import Args, Effect, PageArgs, tool
from orvima.urls import origin_of

_MOST_ROUTES = 100
_APPLYING_SECONDS = 5
_GIVES_CODE = "It may run a script in the site's pages, which can do all that you can there and read what you type."
_GIVES_DATA = (
    "The site's pages will show this in place of their own data, also when you are asked to approve something."
)
_Side = Annotated[int, Field(ge=100, le=8000)]


def _require_browser(call: Call) -> None:
    if call.dispatcher.settings.demo:
        raise OrvimaError("unavailable", "The dev toolset needs a real browser. Leave out --mode demo.")


class Position(Args):
    latitude: Annotated[float, Field(ge=-90, le=90)]
    longitude: Annotated[float, Field(ge=-180, le=180)]
    accuracy: Annotated[float, Field(ge=0)] = 10

    @model_validator(mode="before")
    @classmethod
    def _from_pair(cls, given: Any) -> Any:
        given = given.split(",") if isinstance(given, str) else given
        return dict(zip(cls.model_fields, given, strict=False)) if isinstance(given, list) else given


class EmulateArgs(SeldomShowingArgs, PageArgs):
    width: _Side | None = None
    height: _Side | None = None
    mobile: bool | None = None
    color_scheme: ColorScheme | None = None
    locale: Annotated[str, Field(pattern=r"^[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8}){0,4}$")] | None = None
    timezone: Annotated[str, Field(pattern=r"^[\w/+:-]{1,60}$")] | None = None
    geolocation: Position | None = None
    offline: bool | None = None
    reset: bool = False


@tool(
    "dev_emulate",
    Effect.MOVES,
    "Emulate a device in this session's tabs. What is left out stays as it is; reset undoes all.",
)
async def emulate(call: Call, args: EmulateArgs) -> Reply:
    _require_browser(call)
    changes = args.model_dump(exclude_none=True, exclude={"tab", "reset", "max_chars"})
    if args.locale:
        changes["locale"] = args.locale.replace("_", "-")
    return await call.ask(Emulate(call=call, changes=changes, reset=args.reset))


def _as_text(given: Any) -> Any:
    return json.dumps(given, ensure_ascii=False) if isinstance(given, dict | list) else given


class RouteArgs(PageArgs):
    pattern: Annotated[str, Field(min_length=1, max_length=2000)] | None = None
    method: Annotated[str, Field(pattern=r"^[A-Za-z]{1,20}$")] | None = None
    block: bool = False
    status: Annotated[int, Field(ge=200, le=599)] | None = None
    body: Annotated[str, Field(max_length=1_000_000), BeforeValidator(_as_text)] | None = None
    content_type: Annotated[str, Field(pattern=r"^[\w.+-]+/[\w.+-]+(; ?[\w-]+=[\w-]+)*$", max_length=200)] | None = None
    remove: bool = False
    # What the gate judged, since the tab may move to another site afterwards.
    _judged: RouteRule | None = PrivateAttr(None)

    @property
    def _answers(self) -> bool:
        return self.status is not None or self.body is not None

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        wishes = self.block + self._answers + self.remove
        if wishes > 1 or (self.pattern and not wishes):
            raise ValueError("give one of block, remove, or an answer with status or body")
        if wishes and not (self.pattern or self.remove):
            raise ValueError("give the pattern of the requests, such as */api/items*")
        if self.status and 300 <= self.status < 400:
            raise ValueError("a route cannot redirect")
        return self

    def needs_tab(self) -> bool:
        return bool(self.body)

    def effect(self, declared: Effect) -> Effect:
        return Effect.MOVES if self.pattern or self.remove else Effect.READS

    def route(self, call: Call) -> RouteRule:
        assert self.pattern
        body, status = self.body or "", None if self.block else self.status or 200
        guessed = JSON_TYPE if is_json(body) else _type_of(self.pattern, body)
        route = RouteRule(self.pattern, self.method and self.method.upper(), status, body, self.content_type or guessed)
        if body:
            shown = origin_of(call.tab.url) if call.tab and call.tab.url.startswith("http") else None
            route.sites = tuple(dict.fromkeys(filter(None, (shown, route.own_site))))
            if not route.sites:
                raise OrvimaError(
                    "bad_argument",
                    "A body is for one site's pages. Open the site first, or start the pattern with its address.",
                )
        return route

    async def proposed_actions(self, call: Call) -> Sequence[ProposedAction]:
        if not self.body:  # A request that fails does no more than a broken network could.
            return ()
        route = self._judged = self.route(call)
        judge = always(Tier.DESTRUCTIVE, _GIVES_CODE) if route.may_run_code else always(Tier.OUTWARD, _GIVES_DATA)
        what = f"answer requests for “{route.pattern}” in place of their server"
        sends = {"On pages of": ", ".join(route.sites), "Type": route.content_type, "Answer": route.body}
        return [ProposedAction(site=site, what=what, sends=sends, judge=judge) for site in route.sites]


def _type_of(pattern: str, body: str) -> str:
    if ending := re.search(r"\.(m?js|css|svg)\**$", pattern):
        return {"css": "text/css", "svg": "image/svg+xml"}.get(ending[1], "text/javascript")
    return "text/html" if body.lstrip().startswith("<") else "text/plain"


@tool(
    "dev_route",
    Effect.ACTS,
    "Block this session's requests that match pattern (a URL or path; * is anything), or answer them with status and "
    "body. remove ends that route, or all. With no arguments, lists the routes.",
)
async def route(call: Call, args: RouteArgs) -> Reply:
    _require_browser(call)
    overrides = call.dispatcher.tabs.services.overrides
    method = args.method and args.method.upper()
    routes = overrides.routes
    if args.remove:
        routes = [
            each for each in routes if args.pattern not in (None, each.pattern) or method not in (None, each.method)
        ]
        if args.pattern and len(routes) == len(overrides.routes):
            raise OrvimaError("not_found", "No route has that pattern.", routes=[each.summary for each in routes])
    elif args.pattern:
        others = [each for each in routes if (each.pattern, each.method) != (args.pattern, method)]
        if len(routes := [args._judged or args.route(call), *others]) > _MOST_ROUTES:
            raise OrvimaError("unavailable", f"A session can have {_MOST_ROUTES} routes. Remove some first.")
    with trio.move_on_after(_APPLYING_SECONDS):
        for command in overrides.set_routes(routes):
            with suppress(OrvimaError):  # Its tab or frame has just closed.
                await command.result()
    return {"routes": [each.summary for each in routes], "note": "" if routes else "There are no routes."}


TOOLS = (emulate, route)
