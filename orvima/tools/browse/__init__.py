"""The `browse` toolset."""

from orvima.tools.browse import acting, compound, downloading, extracting, inspecting, navigation, reading

TOOLS = (
    *navigation.TOOLS,
    *reading.TOOLS,
    *extracting.TOOLS,
    *acting.TOOLS,
    *downloading.TOOLS,
    *navigation.TAB_TOOLS,
    *inspecting.TOOLS,
    *compound.TOOLS,
)
