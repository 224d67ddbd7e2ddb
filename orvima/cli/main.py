"""The `orvima` command: its flags, and its exit statuses."""

import argparse
import io
import os
import sys
from collections.abc import Sequence

from orvima import __version__
from orvima.cli import (
    bench,
    call,
    dashboard,
    demo,
    doctor,
    extension,
    install,
    login,
    mcp,
    recipe,
    research,
    run,
    secret,
    serve,
)
from orvima.cli.terminal import count_up_to
from orvima.errors import OrvimaError
from orvima.settings import BRANDS, Inputs

_MODULES = (mcp, serve, dashboard, call, run, research, recipe, demo, bench, login, install, extension, doctor, secret)
COMMANDS = {module.__name__.rpartition(".")[2]: module for module in _MODULES}
_FLAGS = (
    "browser", "attach", "attach_tab", "extension", "headless", "mode", "max_steps", "tools", "allow_site", "read_only",
    "isolated", "profile", "proxy",
)  # fmt: skip


def _parser() -> argparse.ArgumentParser:
    # With no defaults, a flag before the command is not overwritten by its absence after it.
    shared = argparse.ArgumentParser(add_help=False, argument_default=argparse.SUPPRESS)
    shared.add_argument("--browser", choices=BRANDS, help="which browser to use (default: the first one found)")
    shared.add_argument("--attach", metavar="URL|auto", help="use a browser that is already running")
    shared.add_argument("--attach-tab", metavar="TEXT", help="work in the one tab whose URL or title holds TEXT")
    shared.add_argument("--extension", action="store_true", help="work through Orvima's extension")
    shared.add_argument("--isolated", action="store_true", help="use cookies and storage that end with the session")
    shared.add_argument("--profile", metavar="NAME", help="use another lasting profile, for another account")
    shared.add_argument("--proxy", metavar="URL", help="the proxy of a browser that Orvima starts")
    shared.add_argument("--mode", choices=("real", "demo"), help="demo simulates the Acme site, with no browser")
    shared.add_argument(
        "--max-steps", metavar="N", type=count_up_to(1_000_000), help="the most steps that a goal may take"
    )
    shared.add_argument("--allow-site", metavar="HOST", action="append", help="open only these sites; repeatable")
    shared.add_argument("--read-only", action="store_true", help="refuse whatever writes, and ask nobody")
    shared.add_argument("--headless", action="store_true", help="run the browser with no window")
    shared.add_argument("--tools", metavar="LIST", help="toolsets, comma-separated, or all (default: browse)")
    parser = argparse.ArgumentParser("orvima", description="Gives any AI hands in your own browser.", parents=[shared])
    parser.add_argument("--version", action="version", version=f"orvima {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, module in COMMANDS.items():
        command = commands.add_parser(name, parents=[shared], help=module.__doc__, description=module.__doc__)
        if hasattr(module, "add_arguments"):
            module.add_arguments(command)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    parser = _parser()
    options, extra = parser.parse_known_args(argv)
    # argparse leaves over the words that follow a flag in the middle of a list.
    if extra and (options.command not in ("call", "recipe") or any(word.startswith("-") for word in extra)):
        parser.error(f"unrecognized arguments: {' '.join(extra)}")
    options.extra = extra
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    inputs = Inputs.here(**{name: getattr(options, name) for name in _FLAGS if name in options})
    os.environ.update(inputs.env)  # The keyring and the user's browser need the desktop that was found.
    if inputs.flags.get("attach") == "auto" and options.command != "install":
        print("orvima: if the browser asks whether to allow remote debugging, click Allow.", file=sys.stderr)
    try:
        return int(COMMANDS[options.command].run(options, inputs))
    except OrvimaError as error:
        print(f"orvima: {error}", file=sys.stderr)
        return 2 if error.code == "bad_argument" else 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        return 1
