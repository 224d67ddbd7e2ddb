"""The `browse` toolset."""

from orvima.tools.browse import acting, batch, downloading, extracting, inspecting, navigation, read_many, reading

TOOLS = (
    *navigation.TOOLS,
    *reading.TOOLS,
    *extracting.TOOLS,
    *acting.TOOLS,
    *downloading.TOOLS,
    *navigation.TAB_TOOLS,
    *inspecting.TOOLS,
    *batch.TOOLS,
    *read_many.TOOLS,
)
