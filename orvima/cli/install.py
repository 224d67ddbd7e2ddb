"""Add Orvima to an MCP client's configuration, with the global flags given here."""

import argparse
import sys
from pathlib import Path
from typing import Any

from orvima.cli.configs.clients import CLIENTS, Client, client_name
from orvima.settings import Inputs, Settings

_SCREEN = ("DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("client", metavar="CLIENT", type=client_name, choices=CLIENTS, help=", ".join(CLIENTS))
    parser.add_argument("--print", action="store_true", help="print the entry, and write nothing")
    parser.add_argument("--config", metavar="FILE", type=Path, help="edit this file, such as a project's")


def run(options: argparse.Namespace, inputs: Inputs) -> int:
    from orvima.cli.configs.editing import install, with_entry
    from orvima.tools.catalog import tools_of

    client, settings = CLIENTS[options.client], inputs.settings()
    if "tools" in inputs.flags:
        tools_of(settings.toolsets)  # Validate now, since a client would hide the error.
    entry = _entry(client, inputs, settings)
    file = options.config.expanduser() if options.config else client.file()
    if options.print:
        print(f"For {file}:", file=sys.stderr)
        print(with_entry(client, "", entry)[0].strip())
        return 0
    old = install(client, file, entry)
    print(f"Orvima is in {file}. Restart {client.title} to use it.")
    if old.get("args", entry["args"]) != entry["args"]:
        print(f"Its arguments were {old['args']}, and are now {entry['args']}.")
    return 0


def _entry(client: Client, inputs: Inputs, settings: Settings) -> dict[str, Any]:
    # Absolute, since a desktop app does not have the shell's PATH. Not resolved: a link outlives upgrades.
    script = Path(sys.argv[0]).absolute()
    script = next((each for each in (script.with_suffix(".exe"), script) if each.is_file()), None) or Path()
    command, *args = [str(script)] if script.stem == "orvima" else [sys.executable, "-m", "orvima"]
    entry: dict[str, Any] = {"type": "stdio"} if client.typed else {}
    entry |= {"command": command, "args": [*args, "mcp", *inputs.words()]}
    # Where the profile, the pairing and the browser are. Keys are never written.
    places = {"ORVIMA_HOME": str(settings.home), "ORVIMA_BROWSER_PATH": settings.launch.path}
    entry["env"] = {name: value for name, value in places.items() if value and name in inputs.env}
    if client.toml and (screen := [name for name in _SCREEN if name in inputs.env]):
        entry["env_vars"] = screen  # Codex passes on only the variables that it is told to.
    return entry
