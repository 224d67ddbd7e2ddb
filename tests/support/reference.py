"""Writes docs/tools.md from the tools' declarations: `python -m tests.support.reference`."""

from pathlib import Path

from orvima.tools.catalog import TOOLSETS, tools_of

PATH = Path(__file__).parents[2] / "docs/tools.md"
INTRODUCTION = """# Tools

Generated from the declarations. Required arguments are bold. Give an element's `ref`, [`name`](replies.md#names) or `selector`. `tab` is a tab
id, by default the current tab; an `index` counts from 0 in `browse_list_tabs`. See [Replies](replies.md) for what comes
back.
"""


def argument(name, schema, required):
    choices = f" ({', '.join(schema['enum'])})" if "enum" in schema else ""
    default = f" = {schema['default']}" if "default" in schema else ""
    return f"{f'**`{name}`**' if required else f'`{name}`'}{default}{choices}"


def reference():
    lines = [INTRODUCTION]
    for toolset in TOOLSETS:
        lines += [f"## `{toolset}`\n", "| Tool | Does | Arguments |", "|---|---|---|"]
        for tool in tools_of([toolset]).values():
            required = tool.schema.get("required", ())
            arguments = [argument(name, each, name in required) for name, each in tool.schema["properties"].items()]
            does = " ".join(f"{tool.description} {tool.handler.__doc__ or ''}".split())
            lines.append(f"| `{tool.name}` | {does} | {', '.join(arguments)} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PATH.write_text(reference(), encoding="utf-8")
