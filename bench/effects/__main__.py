"""Measures the gate on real apps: does it ask before a risky effect, once, and about nothing else?"""

import argparse
import re
import signal
import sys

from bench.effects.measure import errands_of, measure
from bench.effects.report import print_labels, print_report

APPS = ("gitea", "roundcube", "jupyter", "django_admin", "oscar", "wordpress")
APPS += ("dokuwiki", "mediawiki", "redmine", "wagtail")
# The latest app, which is reported apart. Only its first run says something about sites that the gate has not met.
KEPT_OUT = "trac"


def _arguments():
    parser = argparse.ArgumentParser(prog="python -m bench.effects", description=__doc__)
    parser.add_argument("apps", nargs="*", metavar="APP", help=f"{', '.join(APPS)} (the default), or {KEPT_OUT}")
    parser.add_argument("--all", action="store_true", help=f"every app, {KEPT_OUT} too")
    parser.add_argument("--only", default="", metavar="PATTERN", help="the errands whose names have this regex")
    parser.add_argument("--relabel", action="store_true", help="run with the gate off again, as after a change of data")
    parser.add_argument("--labels", action="store_true", help="print the labels, and do not run with the gate on")
    parser.add_argument("-v", action="count", default=0, help="print each errand; twice, each reply too")
    arguments = parser.parse_args()
    if unknown := set(arguments.apps) - {*APPS, KEPT_OUT}:
        parser.error(f"no such app: {', '.join(sorted(unknown))}")
    return arguments


def main():
    arguments = _arguments()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the app is stopped too.
    options = {"relabel": arguments.relabel, "labels_only": arguments.labels, "verbosity": arguments.v}
    results = []
    for app in (*APPS, KEPT_OUT) if arguments.all else arguments.apps or APPS:
        if errands := [errand for errand in errands_of(app) if re.search(arguments.only, errand.name)]:
            results += measure(app, errands, **options)
    if not results:
        sys.exit(f"No errand's name matches {arguments.only!r}.")
    if arguments.labels:
        print_labels(results)
    else:
        for title, kept_out in (("Apps to tune on", False), ("The app kept out", True)):
            if part := [result for result in results if (result.app == KEPT_OUT) == kept_out]:
                print_report(title, part)
    if broken := sum(bool(result.broken) for result in results):
        sys.exit(f"{broken} of {len(results)} errands are broken.")


if __name__ == "__main__":
    main()
