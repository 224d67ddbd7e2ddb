"""What a client is told at the start: the instructions and the tools. Light to import, for the controller.

Loading the tools takes much of the second that a client may wait, so their list is kept in ORVIMA_HOME.
"""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zlib import crc32

from orvima import __version__, system
from orvima.jsonrpc import Message
from orvima.settings import Settings

if TYPE_CHECKING:
    from orvima.tools.declaration import Tool

SERVER_NAME = "orvima"
_DEMO_NOTE = "\nDemo mode: there is no browser, only a simulated shop at https://acme.test/.\n"


def instructions(settings: Settings) -> str:
    return Path(__file__).with_name("instructions.md").read_text(encoding="utf-8") + _DEMO_NOTE * settings.demo


def listed(tools: Iterable["Tool[Any]"]) -> list[Message]:
    from orvima.tools.declaration import Effect

    return [
        {
            "name": tool.name,
            "description": tool.description,
            "inputSchema": tool.offered_schema,
            "annotations": {
                "readOnlyHint": tool.effect is Effect.READS,
                "destructiveHint": tool.effect is Effect.ACTS,
                "openWorldHint": tool.effect is not Effect.STEERS,
            },
        }
        for tool in tools
    ]


def tool_list(settings: Settings) -> list[Message]:
    """The kept list, unless Orvima's source has changed since it was made."""
    made_from = [__version__, list(settings.toolsets), _source_stamp()]
    path = settings.home / "tool-lists" / f"{crc32(ascii(settings.toolsets).encode()):08x}.json"
    with suppress(OSError, ValueError, LookupError, TypeError):
        if (kept := json.loads(path.read_bytes()))["made_from"] == made_from:
            return list(kept["tools"])
    from orvima.tools.catalog import tools_of

    tools = listed(tools_of(settings.toolsets).values())
    with suppress(OSError):  # It only saves time, and a torn file does not parse.
        system.private_folder(settings.home)
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps({"made_from": made_from, "tools": tools}), encoding="utf-8")
    return tools


def _source_stamp() -> int:
    def stamps(folder: str) -> Iterator[tuple[str, int, int]]:
        for entry in os.scandir(folder):
            if entry.name.endswith(".py"):
                yield entry.name, entry.stat().st_mtime_ns, entry.stat().st_size
            elif entry.name != "__pycache__" and entry.is_dir():
                yield from stamps(entry.path)

    return crc32(ascii(sorted(stamps(str(Path(__file__).parents[1])))).encode())
