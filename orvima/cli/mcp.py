"""Serve MCP on stdio, for Claude, Cursor and other clients."""

import argparse
import sys

from orvima.hub.pipe import Pipe
from orvima.settings import Inputs


def run(options: argparse.Namespace, inputs: Inputs) -> int:
    if sys.stdin.isatty():
        print(
            "orvima: waiting for an MCP client on stdin. Put this command in your client's settings.", file=sys.stderr
        )
    # Files of their own: Python aborts at exit if a daemon thread holds the lock of `sys.stdin` or `sys.stdout`.
    source = open(sys.stdin.fileno(), "rb", closefd=False)  # noqa: SIM115
    output = open(sys.stdout.fileno(), "wb", closefd=False)  # noqa: SIM115
    Pipe(inputs, output).run(source)
    return 0
