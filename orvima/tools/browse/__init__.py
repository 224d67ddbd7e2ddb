"""The `browse` toolset."""

from orvima.tools.browse import acting, compound, extracting, inspecting, navigation, reading

TOOLS = (
    *navigation.TOOLS,
    *reading.TOOLS,
    *extracting.TOOLS,
    *acting.TOOLS,
    *navigation.TAB_TOOLS,
    *inspecting.TOOLS,
    *compound.TOOLS,
)
