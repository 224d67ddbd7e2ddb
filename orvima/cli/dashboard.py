"""Open the dashboard, signed in."""

import argparse
import sys
from contextlib import closing

from orvima import system
from orvima.cli.serve import web_address
from orvima.hub.controller import connect
from orvima.settings import Inputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--print", action="store_true", help="print its URL instead; whoever has that can approve")


def run(options: argparse.Namespace, inputs: Inputs) -> int:
    import webbrowser

    with closing(connect(inputs, kind="dashboard")) as link:
        where = web_address(link)
    url = where["url"]
    if options.print:
        print(url)
    elif not (system.has_display(inputs.env) and webbrowser.open(where["url_to_open"])):
        print("orvima: no browser could be opened. Open this yourself:", file=sys.stderr)
        print(url)
    return 0
