"""Which tools a model is shown. A small context gets short forms of the main ones, and can load the others. Pure."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from orvima.agent.model.context import Window
from orvima.agent.model.prompt import declaration
from orvima.errors import Reply
from orvima.tools.declaration import Tool

LOAD_TOOL = "load_tool"
_SHARE_OF_THE_PROMPT = 0.4
# No task gets far without these. Every tool of a research worker is among them.
_ALWAYS = (
    "finish", "note", "browse_navigate", "browse_click", "browse_fill", "browse_select", "browse_press", "browse_find",
    "browse_snapshot", "browse_extract", "cite", "hand_off", "search",
)  # fmt: skip
_NEXT = ("browse_dialog", "browse_scroll", "browse_go_back", "browse_type", "browse_wait_for", "browse_ask_human")
_RARE_ARGUMENT = re.compile(r"tab|selector|role|near|max_chars|expect_\w+|modifiers|button|count")


def shown_tools(tools: Mapping[str, Tool[Any]], loaded: Sequence[str], window: Window) -> list[Reply]:
    """`loaded` names the tools that the model has asked for, the latest first."""
    whole = [declaration(each) for each in tools.values()]
    share = window.room * _SHARE_OF_THE_PROMPT
    if not window.size or window.tool_tokens(whole) <= share:
        return whole
    forms = {name: declaration(each) if name in loaded else _short_form(each) for name, each in tools.items()}

    def listing(names: set[str]) -> list[Reply]:
        rest = [name for name in tools if name not in names]
        return [form for name, form in forms.items() if name in names] + ([_loader(rest)] if rest else [])

    chosen = tools.keys() & {*_ALWAYS, *loaded[:1]}
    # The user turned on any toolset but `browse` for a reason.
    others = sorted(tools, key=lambda name: name.startswith("browse_"))
    for name in (*loaded, *_NEXT, *others):
        if name in tools and name not in chosen:
            if window.tool_tokens(listing(chosen | {name})) > share:
                break
            chosen.add(name)
    return listing(chosen)


def _short_form(tool: Tool[Any]) -> Reply:
    """The declaration without the optional arguments that few calls need, and without the sentences about those."""
    needed = {*tool.schema.get("required", ()), *(["tab"] if tool.name.endswith("_tab") else [])}
    rare = {name for name in tool.schema["properties"] if _RARE_ARGUMENT.fullmatch(name)} - needed
    first, *rest = re.split(r"(?<=\.) ", tool.description)
    sentences = [first, *(each for each in rest if rare.isdisjoint(re.findall(r"\w+", each)))]
    properties = {name: each for name, each in tool.offered_schema["properties"].items() if name not in rare}
    return declaration(tool) | {
        "description": " ".join(sentences),
        "parameters": tool.schema | {"properties": properties},
    }


def _loader(names: Sequence[str]) -> Reply:
    return {
        "name": LOAD_TOOL,
        "description": f"Get one more tool for your next turn: {' '.join(names)}",
        "parameters": {"type": "object", "required": ["name"], "properties": {"name": {"type": "string"}}},
    }
