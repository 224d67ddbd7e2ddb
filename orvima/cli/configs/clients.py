"""Where each client keeps a user's MCP servers and skills, and in what shape."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from orvima import system
from orvima.cli.configs import variables
from orvima.cli.configs.variables import Passing

# In place of a client's name, it asks for the skill alone.
SKILL = "skill"


class Client(NamedTuple):
    title: str
    file: Callable[[], Path]
    servers: str = "mcpServers"
    # Whether an entry names its transport.
    typed: bool = False
    toml: bool = False
    variables: Callable[[Mapping[str, str]], Passing] = variables.inherited
    # The folder of a user's skills, if its agent has a shell.
    skills: Callable[[], Path] | None = None
    # `{name}` in it stands for the entry's name.
    advice: str = ""


def _folder(variable: str, usual: str = "") -> Path:
    return Path(os.environ.get(variable) or Path.home() / usual).expanduser()


def _claude_desktop() -> Path:
    folders = [*system.packaged_config_folders("Claude"), system.config_folder()]
    files = [folder / "Claude/claude_desktop_config.json" for folder in folders]
    return next((file for file in files if file.exists()), files[0])


CLIENTS = {
    "claude-desktop": Client("Claude Desktop", _claude_desktop, variables=variables.from_no_shell),
    "claude-code": Client(
        "Claude Code",
        lambda: _folder("CLAUDE_CONFIG_DIR") / ".claude.json",
        typed=True,
        skills=lambda: _folder("CLAUDE_CONFIG_DIR", ".claude") / "skills",
    ),
    "cursor": Client(
        "Cursor", lambda: Path.home() / ".cursor/mcp.json", typed=True, skills=lambda: Path.home() / ".cursor/skills"
    ),
    "vscode": Client(
        "VS Code",
        lambda: system.config_folder() / "Code/User/mcp.json",
        "servers",
        typed=True,
        skills=lambda: Path.home() / ".copilot/skills",
    ),
    "codex": Client(
        "Codex",
        lambda: _folder("CODEX_HOME", ".codex") / "config.toml",
        "mcp_servers",
        toml=True,
        variables=variables.by_name,
        skills=lambda: _folder("CODEX_HOME", ".codex") / "skills",
        advice="Codex asks before each step that acts, and `codex exec` refuses it. To leave the asking to Orvima's "
        'gate, add default_tools_approval_mode = "approve" under [mcp_servers.{name}].',
    ),
    "gemini": Client(
        "Gemini CLI",
        lambda: _folder("GEMINI_CLI_HOME") / ".gemini/settings.json",
        variables=variables.by_reference,
        skills=lambda: _folder("GEMINI_CLI_HOME") / ".gemini/skills",
    ),
}


def shared_skills() -> Path:
    """The folder that many agents read."""
    return Path.home() / ".agents/skills"


def entry_name(profile: str | None) -> str:
    """Each profile has an entry and a skill of its own. A skill's name may have no underscore."""
    return f"orvima-{profile.replace('_', '-')}" if profile else "orvima"


def skill_in(skills: Path, name: str) -> Path:
    return skills / name / "SKILL.md"


def client_name(text: str) -> str:
    """The client's key for a name as a person may spell it, such as "VS Code" or "gemini-cli"."""

    def letters(name: str) -> str:
        return "".join(filter(str.isalnum, name.lower())).removesuffix("cli")

    return next((name for name in (*CLIENTS, SKILL) if letters(name) == letters(text)), text)
