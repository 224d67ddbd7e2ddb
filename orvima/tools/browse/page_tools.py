"""The tool that lists and calls the tools that a page offers through WebMCP."""

import json
from collections.abc import Sequence
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, PrivateAttr, model_validator

from orvima.errors import OrvimaError, Reply
from orvima.gate import page_tools
from orvima.gate.action import ProposedAction
from orvima.gate.judge import ElementContext
from orvima.page.actions.page_tools import ReadToolForm, RunPageTool
from orvima.page.reading.outline import DEFAULT_BUDGET
from orvima.page.reading.page_tools import ListPageTools, PageTool, tools_line
from orvima.page.reading.targets import Element
from orvima.redact import PLACEHOLDER, shorten
from orvima.tools.browse.arguments import SeldomShowingArgs, Short
from orvima.tools.browse.credentials import names_a_secret
from orvima.tools.browse.payloads import PayloadMasker
from orvima.tools.call import Call
from orvima.tools.declaration import Effect, PageArgs, tool
from orvima.tools.decoding import object_or_its_text
from orvima.urls import origin_of

_NONE = "This page offers no tools. One that loaded before Orvima came may offer them after browse_reload."


class PageToolArgs(SeldomShowingArgs, PageArgs):
    tool: Short | None = None
    args: Annotated[dict[str, Any], BeforeValidator(object_or_its_text)] = Field(default_factory=dict)
    # The tool as the gate judged it, so that no other runs in its place.
    _judged: PageTool | None = PrivateAttr(None)

    @model_validator(mode="after")
    def _args_have_tool(self) -> Self:
        if self.args and not self.tool:
            raise ValueError("give the tool that args are for")
        if PLACEHOLDER.search(json.dumps(self.args)):
            raise ValueError("a stored secret goes only into a field, so use browse_fill for it")
        return self

    @property
    def room(self) -> int:
        return self.max_chars or DEFAULT_BUDGET

    def effect(self, declared: Effect) -> Effect:
        return declared if self.tool else Effect.READS

    def masked_args(self) -> Reply:
        return dict(json.loads(PayloadMasker().body(json.dumps(self.args), is_sent=True)))

    def secrets(self, elements: Sequence[Element]) -> Sequence[str]:
        return [value for name, value in self.args.items() if isinstance(value, str) and names_a_secret(name)]

    def recorded(self, elements: Sequence[Element]) -> Reply:
        return super().recorded(elements) | ({"args": self.masked_args()} if self.args else {})

    async def proposed_actions(self, call: Call) -> Sequence[ProposedAction]:
        if not self.tool:
            return ()
        assert call.tab
        found, form = await _checked(call, self)
        self._judged, labels = found, dict(form["labels"] if form else ())
        shown = {
            shorten(labels.get(name, name), 100): value
            if isinstance(value, str)
            else json.dumps(value, ensure_ascii=False)
            for name, value in self.masked_args().items()
        }
        site = origin_of(call.tab.url)
        if found.kind == "fills":
            return [page_tools.filling(site, found.name, shown)]
        button = ElementContext.of(form["button"]) if form else None
        return page_tools.calling(site, found.name, found.description, found.warns, shown, button)


async def _checked(call: Call, args: PageToolArgs) -> tuple[PageTool, Reply | None]:
    """The tool, if it can take the arguments, and what its form says."""
    offered = await call.ask(ListPageTools())
    if not (found := next((each for each in offered if each.name == args.tool), None)):
        if not offered:
            raise OrvimaError("not_found", _NONE)
        raise OrvimaError("not_found", "The page has no tool of that name.", tools=tools_line(offered))
    if missing := [name for name in found.required if args.args.get(name) is None]:
        message = f"The tool needs “{shorten(', '.join(missing), 200)}”. Give that in args."
        raise OrvimaError("bad_argument", message, text=_described([found], args.room))
    return found, await call.ask(ReadToolForm(found, args.args)) if found.kind != "script" else None


def _described(tools: Sequence[PageTool], room: int) -> str:
    """Each tool gets its share of the room, and one that needs less leaves the rest to the later ones."""
    lines = []
    for left, each in zip(range(len(tools), 0, -1), tools, strict=True):
        schema = json.dumps(each.parameters, ensure_ascii=False, separators=(",", ":")) if each.parameters else ""
        lines.append(shorten(" ".join(f"{each.signature}: {each.description} {schema}".split()), max(room // left, 40)))
        room -= len(lines[-1])
    return "\n".join(lines)


@tool("browse_page_tool", Effect.ACTS, "Call a page's own tool, or list them.")
async def page_tool(call: Call, args: PageToolArgs) -> Reply:
    """These are the tools that a page registers through [WebMCP](taking.md#a-pages-own-tools)."""
    if not args.tool:
        offered = await call.ask(ListPageTools())
        return {"count": len(offered), "text": _described(offered, args.room), "note": "" if offered else _NONE}
    found = args._judged or (await _checked(call, args))[0]
    return await call.ask(RunPageTool(call=call, tool=found, arguments=args.args, room=args.room))


TOOLS = (page_tool,)
