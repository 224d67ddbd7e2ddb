"""Research a question in parallel tabs, and print a report whose quotations were checked."""

import argparse

from orvima.cli.terminal import follow
from orvima.settings import Inputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("question", metavar="QUESTION", nargs="+", help="what to find out")
    add("--tabs", metavar="N", type=int, default=4, help="how many workers read at once (default: 4)")
    add("--url", action="append", default=[], help="a page to start from; repeatable")
    add("--search", metavar="URL", help="a search page, with {query} in it (default: ORVIMA_SEARCH_URL, or DuckDuckGo)")
    add("--patience", metavar="SECONDS", type=float, default=120, help="how long one part may take (default: 120)")
    add("--json", action="store_true", help="print one JSON object, with the report as its answer")


def run(options: argparse.Namespace, inputs: Inputs) -> int:
    brief = {"tabs": options.tabs, "urls": options.url, "search": options.search, "time_limit": options.patience}
    return follow(inputs, options.json, command="research", goal=" ".join(options.question), brief=brief)
