"""The `browse` toolset."""

from orvima.tools.browse import (
    acting,
    batch,
    clipboard,
    dialogs,
    downloading,
    extracting,
    inspecting,
    navigation,
    network,
    page_tools,
    printing,
    read_many,
    reading,
)

TOOLS = (
    *navigation.TOOLS,
    *reading.TOOLS,
    *extracting.TOOLS,
    *acting.TOOLS,
    *dialogs.TOOLS,
    *clipboard.TOOLS,
    *page_tools.TOOLS,
    *downloading.TOOLS,
    *printing.TOOLS,
    *navigation.TAB_TOOLS,
    *network.TOOLS,
    *inspecting.TOOLS,
    *batch.TOOLS,
    *read_many.TOOLS,
)
