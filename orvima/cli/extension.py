"""Pair Orvima's extension, and print the folder to load it from."""

import argparse
import sys

from orvima.errors import OrvimaError
from orvima.settings import Inputs

_STEPS = """
The extension in that folder is paired with this Orvima. Once, in the browser that you use:
  1. Open chrome://extensions and turn on Developer mode.
  2. Click "Load unpacked" and choose the folder. It may be hidden: paste its path (on macOS, after Cmd+Shift+G).
  3. Give your client the flag, as in: orvima install claude-desktop --extension
`orvima doctor --extension` checks the connection."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--new-secret", action="store_true", help="replace the secret, so that old copies stop working")


def run(options: argparse.Namespace, inputs: Inputs) -> int:
    from orvima.cdp.pairing import Pairing

    pairing = Pairing(inputs.settings().home)
    try:
        pairing.pair(anew=options.new_secret)
    except OSError as error:
        raise OrvimaError("unavailable", f"{error}. Set ORVIMA_HOME to a folder that you can write to.") from None
    print(pairing.folder, flush=True)
    print(_STEPS, file=sys.stderr)
    return 0
