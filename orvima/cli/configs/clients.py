"""Where each client keeps a user's MCP servers, and in what shape."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from orvima import system


class Client(NamedTuple):
    title: str
    file: Callable[[], Path]
    servers: str = "mcpServers"
    # Whether an entry names its transport.
    typed: bool = False
    toml: bool = False


def _folder(variable: str, usual: str = "") -> Path:
    return Path(os.environ.get(variable) or Path.home() / usual).expanduser()


def _claude_desktop() -> Path:
    folders = [*system.packaged_config_folders("Claude"), system.config_folder()]
    files = [folder / "Claude/claude_desktop_config.json" for folder in folders]
    return next((file for file in files if file.exists()), files[0])


CLIENTS = {
    "claude-desktop": Client("Claude Desktop", _claude_desktop),
    "claude-code": Client("Claude Code", lambda: _folder("CLAUDE_CONFIG_DIR") / ".claude.json", typed=True),
    "cursor": Client("Cursor", lambda: Path.home() / ".cursor/mcp.json", typed=True),
    "vscode": Client("VS Code", lambda: system.config_folder() / "Code/User/mcp.json", "servers", typed=True),
    "codex": Client("Codex", lambda: _folder("CODEX_HOME", ".codex") / "config.toml", "mcp_servers", toml=True),
    "gemini": Client("Gemini CLI", lambda: _folder("GEMINI_CLI_HOME") / ".gemini/settings.json"),
}


def client_name(text: str) -> str:
    """The client's key for a name as a person may spell it, such as "VS Code" or "gemini-cli"."""

    def letters(name: str) -> str:
        return "".join(filter(str.isalnum, name.lower())).removesuffix("cli")

    return next((name for name in CLIENTS if letters(name) == letters(text)), text)
