"""Run one tool, in a named session that lasts between calls until idle."""

import argparse
import json

from orvima.cli.asking import messages
from orvima.errors import OrvimaError
from orvima.settings import Inputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tool", metavar="TOOL", help="such as browse_navigate")
    parser.add_argument("words", metavar="KEY=VALUE", nargs="*", default=[], help="its arguments; give a list as JSON")
    parser.add_argument("--session", metavar="NAME", default="default", help="the session to use (default: default)")
    parser.add_argument("--json", action="store_true", help="print the reply as one JSON object")


def run(options: argparse.Namespace, inputs: Inputs) -> int:
    words = {}
    for number, word in enumerate([*options.words, *options.extra], 1):
        key, equals, value = word.partition("=")
        if not equals or key in words:
            problem = f"gives {key} again" if equals else "is not KEY=VALUE (quote a value that has spaces)"
            raise OrvimaError("bad_argument", f"Argument {number} {problem}.")
        words[key] = value
    inputs = inputs._replace(flags={"tools": "all", **inputs.flags})
    answer = next(messages(inputs, kind="call", session=options.session, tool=options.tool, words=words))
    reply = answer["reply"]
    print(json.dumps(reply, ensure_ascii=False) if options.json else answer["text"])
    return 0 if reply["ok"] else 2 if reply["code"] == "bad_argument" else 1
