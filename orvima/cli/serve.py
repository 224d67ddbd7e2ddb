"""Serve the dashboard, the HTTP API and MCP over HTTP, until interrupted."""

import argparse
import json
import sys
from contextlib import closing
from typing import Any

from orvima.demo import ORIGIN
from orvima.errors import OrvimaError
from orvima.hub.controller import Link, connect
from orvima.settings import Inputs


def run(options: argparse.Namespace, inputs: Inputs) -> int:
    with closing(connect(inputs, kind="serve")) as link:
        where, wanted = web_address(link), inputs.settings().port
        origin = where["url"].partition("/#")[0]
        if wanted not in (0, where["port"]):
            print(f"Port {wanted} is taken, so Orvima is on {where['port']}.")
        # The human's token goes to a terminal, but not into a log.
        dashboard = where["url"] if sys.stdout.isatty() else f"{origin}/ (sign in with `orvima dashboard`)"
        print(f"Dashboard      {dashboard}")
        print(f"MCP over HTTP  {origin}/mcp (its bearer token is in {where['mcp_token']})")
        if inputs.settings().demo:
            print(f"Demo mode      sessions browse a simulated shop at {ORIGIN}/, with no browser")
        print("Press Ctrl-C to stop.", flush=True)
        link.receive()
    raise OrvimaError("unavailable", "The hub has stopped. hub.log, in ORVIMA_HOME, may say why.")


def web_address(link: Link) -> dict[str, Any]:
    """The hub's answer to `serve` or `dashboard`."""
    answer: dict[str, Any] = json.loads(link.receive() or "{}")
    if not answer.get("ok"):
        raise OrvimaError("unavailable", answer.get("error", "The hub stopped before it answered."))
    return answer
