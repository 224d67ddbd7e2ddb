"""The `browse` toolset."""

from typing import Any

from orvima.tools.browse import acting, compound, inspecting, moving, reading, tabs
from orvima.tools.declaration import Tool

TOOLS: tuple[Tool[Any], ...] = (
    *moving.TOOLS,
    *reading.TOOLS,
    *acting.TOOLS,
    *tabs.TOOLS,
    *inspecting.TOOLS,
    *compound.TOOLS,
)
