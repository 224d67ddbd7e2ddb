"""The toolsets, by name. Each is imported when a session first asks for it, to keep the hub's start short."""

import importlib
from collections.abc import Sequence
from typing import Any

from orvima.errors import OrvimaError
from orvima.tools.declaration import Tool

# The module that defines each toolset's `TOOLS`.
TOOLSETS = {
    "browse": "orvima.tools.browse",
    "gate": "orvima.tools.gate",
    "router": "orvima.tools.router",
    "dev": "orvima.tools.dev",
    "vision": "orvima.tools.vision.declarations",
    "compute": "orvima.tools.compute.declarations",
    "voice": "orvima.tools.voice.declarations",
    "media": "orvima.tools.media.declarations",
    "mail": "orvima.tools.mail.declarations",
    "whatsapp": "orvima.tools.whatsapp.declarations",
}


def tools_of(toolsets: Sequence[str]) -> dict[str, Tool[Any]]:
    names = list(TOOLSETS) if "all" in toolsets else toolsets
    for name in names:
        if name not in TOOLSETS:
            raise OrvimaError("bad_argument", f"There is no toolset {name!r}. Choose from: {', '.join(TOOLSETS)}, all.")
    return {each.name: each for name in names for each in importlib.import_module(TOOLSETS[name]).TOOLS}
