"""Run one tool, in a named session that lasts between calls until idle."""

import argparse
import json

from orvima.cli.terminal import assignments, messages, printable
from orvima.settings import Inputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tool", metavar="TOOL", nargs="?", help="such as browse_navigate; leave it out for a list")
    parser.add_argument(
        "words", metavar="KEY=VALUE", nargs="*", default=[], help="its arguments; a list or an object is JSON"
    )
    parser.add_argument("--session", metavar="NAME", default="default", help="the session to use (default: default)")
    parser.add_argument("--json", action="store_true", help="print the reply as one JSON object")


def run(options: argparse.Namespace, inputs: Inputs) -> int:
    inputs = inputs._replace(flags={"tools": "all", **inputs.flags})
    if not options.tool:
        return _list_tools(inputs)
    words = assignments([*options.words, *options.extra])
    answer = next(messages(inputs, kind="call", session=options.session, tool=options.tool, words=words))
    reply = answer["reply"]
    print(json.dumps(reply, ensure_ascii=False) if options.json else printable(answer["text"]))
    return 0 if reply["ok"] else 2 if reply["code"] == "bad_argument" else 1


def _list_tools(inputs: Inputs) -> int:
    from orvima.tools.catalog import tools_of

    for tool in tools_of(inputs.settings().toolsets).values():
        required = tool.schema.get("required", ())
        words = (f"{name}=" if name in required else f"[{name}=]" for name in tool.schema["properties"])
        print(tool.name, *words, f"\n    {tool.description}")
    return 2
