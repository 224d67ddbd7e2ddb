"""Add Orvima and its skill to a client's configuration, with the global flags given here."""

import argparse
import sys
from pathlib import Path
from typing import Any

from orvima.cli.configs.clients import CLIENTS, SKILL, Client, client_name, entry_name, shared_skills, skill_in
from orvima.errors import OrvimaError
from orvima.mcp.listing import tool_list
from orvima.settings import Inputs, Settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    names = f"{', '.join(CLIENTS)}; or {SKILL}, for the skill file alone"
    parser.add_argument("client", metavar="CLIENT", type=client_name, choices=[*CLIENTS, SKILL], help=names)
    parser.add_argument("--print", action="store_true", help="print the entry, and write nothing")
    parser.add_argument("--config", metavar="FILE", type=Path, help="write this file alone, such as a project's")
    parser.add_argument("--no-skill", action="store_true", help="leave out the skill that teaches `orvima call`")


def run(options: argparse.Namespace, inputs: Inputs) -> int:
    from orvima.cli.configs.skill import install_skill, skill_text
    from orvima.gate.url_policy import sites_of
    from orvima.tools.catalog import tools_of

    settings, chosen = inputs.settings(), options.config and options.config.expanduser()
    # Validate now, since a client would hide the error.
    tools_of(settings.toolsets)
    sites_of(settings.allowed_sites)
    skill = skill_text(_command(), inputs.words(), _places(inputs, settings), settings.launch.profile)
    name = entry_name(settings.launch.profile)
    if options.client == SKILL:
        file = chosen or skill_in(shared_skills(), name)
        if options.print:
            print(skill, end="")
        else:
            install_skill(file, skill)
            print(f"The skill is in {file}.")
        return 0
    client = CLIENTS[options.client]
    _add_entry(client, name, chosen or client.file(), inputs, settings, only_print=options.print)
    if chosen or options.print:
        return 0
    tool_list(settings)  # So that even the client's first start finds it ready.
    if client.skills and not options.no_skill:
        try:
            install_skill(file := skill_in(client.skills(), name), skill)
            print(f"The skill, for using Orvima from the agent's shell, is in {file}.")
        except OrvimaError as error:  # The entry works without it.
            print(error, file=sys.stderr)
    return 0


def _add_entry(client: Client, name: str, file: Path, inputs: Inputs, settings: Settings, *, only_print: bool) -> None:
    from orvima.cli.configs.editing import install, with_entry

    command, *args = _command()
    places = _places(inputs, settings)
    entry: dict[str, Any] = {"type": "stdio"} if client.typed else {}
    entry |= {"command": command, "args": [*args, "mcp", *inputs.words()], "env": places}
    passing = client.variables({key: value for key, value in inputs.env.items() if key not in places})
    if only_print:
        print(f"For {file}:", file=sys.stderr)
        print(with_entry(client, name, "", entry, passing.fields)[0].strip())
    else:
        old = install(client, name, file, entry, passing.fields)
        print(
            f"Orvima is in {file}{f', as {name}' if settings.launch.profile else ''}. Restart {client.title} to use it."
        )
        if old.get("args", entry["args"]) != entry["args"]:
            print(f"Its arguments were {old['args']}, and are now {entry['args']}.")
    for note in filter(None, (passing.note, client.advice.format(name=name))):
        print(note, file=sys.stderr)


def _command() -> list[str]:
    # Absolute, since a desktop app does not have the shell's PATH. Not resolved: a link outlives upgrades.
    script = Path(sys.argv[0]).absolute()
    script = next((each for each in (script.with_suffix(".exe"), script) if each.is_file()), None) or Path()
    return [str(script)] if script.stem == "orvima" else [sys.executable, "-m", "orvima"]


def _places(inputs: Inputs, settings: Settings) -> dict[str, str]:
    """Where the profile, the pairing and the browser are. No other variable's value is ever written."""
    places = {"ORVIMA_HOME": str(settings.home), "ORVIMA_BROWSER_PATH": settings.launch.path}
    return {name: value for name, value in places.items() if value and name in inputs.env}
