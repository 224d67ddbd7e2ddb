"""The `browse` toolset."""

from orvima.tools.browse import acting, compound, inspecting, navigation, reading

TOOLS = (*navigation.TOOLS, *reading.TOOLS, *acting.TOOLS, *navigation.TAB_TOOLS, *inspecting.TOOLS, *compound.TOOLS)
