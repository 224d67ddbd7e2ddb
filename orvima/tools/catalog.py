"""The toolsets, by name."""

from collections.abc import Sequence
from typing import Any

from orvima.errors import OrvimaError
from orvima.tools import browse, gate, router
from orvima.tools.compute import declarations as compute
from orvima.tools.declaration import Tool
from orvima.tools.mail import declarations as mail
from orvima.tools.media import declarations as media
from orvima.tools.vision import declarations as vision
from orvima.tools.voice import declarations as voice
from orvima.tools.whatsapp import declarations as whatsapp

TOOLSETS: dict[str, Sequence[Tool[Any]]] = {
    "browse": browse.TOOLS,
    "gate": gate.TOOLS,
    "router": router.TOOLS,
    "vision": vision.TOOLS,
    "compute": compute.TOOLS,
    "voice": voice.TOOLS,
    "media": media.TOOLS,
    "mail": mail.TOOLS,
    "whatsapp": whatsapp.TOOLS,
}


def tools_of(toolsets: Sequence[str]) -> dict[str, Tool[Any]]:
    names = list(TOOLSETS) if "all" in toolsets else toolsets
    for name in names:
        if name not in TOOLSETS:
            raise OrvimaError("bad_argument", f"There is no toolset {name!r}. Choose from: {', '.join(TOOLSETS)}, all.")
    return {each.name: each for name in names for each in TOOLSETS[name]}
