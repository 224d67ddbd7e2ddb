"""Take a short tour on the Acme shop, with no network, model or key."""

import argparse
import sys
from contextlib import closing

from orvima import system
from orvima.cli import dashboard
from orvima.cli.serve import web_address
from orvima.cli.terminal import messages
from orvima.errors import OrvimaError
from orvima.hub.controller import connect
from orvima.settings import Inputs

_NEXT = """
Next:
  orvima run "send a message to Acme support" --mode demo   run a goal, with no browser or model
  orvima demo --site                                        look round the shop yourself
  orvima install CLIENT                                     add Orvima to your AI client"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--site", action="store_true", help="serve the shop that --mode demo uses, until interrupted")


def run(options: argparse.Namespace, inputs: Inputs) -> int:
    from rich.console import Console

    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    if not system.has_display(inputs.env):
        inputs = inputs._replace(flags={**inputs.flags, "headless": True})
    watched = not inputs.flags.get("headless") and sys.stdout.isatty()
    for message in messages(inputs, kind="demo", site=options.site, watched=watched):
        match message:
            case {"site": origin}:
                console.print(f"Acme is at {origin}/ and support's inbox at {origin}/messages\nPress Ctrl-C to stop.")
            case {"simulated": True}:
                console.print("A tour of Orvima on the Acme shop, simulated with no browser.")
            case {"simulated": False}:
                console.print("A tour of Orvima on the Acme shop, in a real browser.")
                _show_dashboard(inputs, watched)
            case {"chapter": title}:
                console.print(f"\n{title}", style="bold")
            case {"call": call}:
                console.print(f"  > {call}", style="cyan")
            case {"reply": reply, "good": good}:
                first, *rest = reply.splitlines()
                console.print(f"    {first}", style="green" if good else "yellow")
                for line in rest:
                    console.print(f"    {line}", style="dim")
            case {"say": words}:
                console.print(f"  {words}")
            case {"ok": False}:
                raise OrvimaError(message["code"], message["error"])
            case _:
                break
    console.print(_NEXT)
    return 0


def _show_dashboard(inputs: Inputs, watched: bool) -> None:
    if watched:
        print("The dashboard opens in your browser: watch, pause and approve there.", flush=True)
        dashboard.run(argparse.Namespace(print=False), inputs)
        return
    with closing(connect(inputs, kind="dashboard")) as link:
        print(f"Dashboard: {web_address(link)['url'].partition('#')[0]} (sign in with `orvima dashboard`)", flush=True)
