"""Measures whole errands on real apps, for Orvima with its gate on and for its peers."""

import argparse
import re
import signal
import sys

from bench.contenders import install_peers
from bench.errands.catalogue import ERRANDS
from bench.errands.drivers.agent_browser import AgentBrowser
from bench.errands.drivers.devtools import DevTools
from bench.errands.drivers.orvima import Orvima
from bench.errands.drivers.playwright import Playwright, PlaywrightTuned
from bench.errands.measure import measure
from bench.errands.report import OURS, print_report

DRIVERS = (Orvima, Playwright, PlaywrightTuned, DevTools, AgentBrowser)


def _arguments():
    parser = argparse.ArgumentParser(prog="python -m bench.errands", description=__doc__)
    parser.add_argument("apps", nargs="*", metavar="APP", help=f"of {', '.join(ERRANDS)} (default: all)")
    parser.add_argument("--all", action="store_true", help="the errands that are kept out too")
    parser.add_argument("--only", default="", metavar="PATTERN", help="the errands whose names have this regex")
    parser.add_argument("--who", default="", metavar="PATTERN", help="the contenders whose names have this regex")
    parser.add_argument("-v", action="store_true", help="print each call and its reply")
    arguments = parser.parse_args()
    if unknown := set(arguments.apps) - ERRANDS.keys():
        parser.error(f"no such app: {', '.join(sorted(unknown))}")
    return arguments


def main():
    arguments = _arguments()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the app is stopped too.

    def say(text):
        print(text, file=sys.stderr, flush=True)

    drivers = [each for each in DRIVERS if re.search(arguments.who, each.name, re.IGNORECASE)]
    if drivers != [Orvima]:
        install_peers()
    results = []
    for app in arguments.apps or ERRANDS:
        errands = [each for each in ERRANDS[app] if re.search(arguments.only, each.name)]
        if errands := [each for each in errands if arguments.all or not each.kept_out]:
            for result in measure(app, errands, drivers, say if arguments.v else lambda text: None):
                results.append(result)
                cost = f"{result.cost.calls} calls, {result.cost.characters:,} characters, {result.cost.seconds:.1f} s"
                say(f"{app}, {result.errand.name}; {result.contender}: {cost} {result.failure[:200]}")
    if not results:
        sys.exit("No errand and contender match.")
    print_report("All errands", results)
    if kept_out := [result for result in results if result.errand.kept_out]:
        print_report("The errands kept out", kept_out)
    if failed := sum(bool(result.failure) for result in results if result.contender == OURS):
        sys.exit(f"Orvima did not complete {failed} errands.")


if __name__ == "__main__":
    main()
