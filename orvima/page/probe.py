"""Finds, through CDP, what no script can: elements with click listeners, and closed shadow roots."""

from contextlib import suppress

from orvima.cdp.connection import CdpError
from orvima.page.document import Document

_POINTER_EVENTS = {"click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup", "contextmenu"}
# Each costs a round trip's work. Any beyond these are taken in by the next look.
_MOST_AT_ONCE = 600


async def find_listeners(document: Document) -> None:
    document.root_object = document.root_object or await document.handle_of("root")
    found = await document.answer(
        document.session.post("DOMDebugger.getEventListeners", objectId=document.root_object, depth=-1, pierce=True)
    )
    nodes = dict.fromkeys(
        listener["backendNodeId"]
        for listener in found["listeners"]
        if listener["type"] in _POINTER_EVENTS and "backendNodeId" in listener
    )
    new = [node for node in nodes if node not in document.known_listeners][:_MOST_AT_ONCE]
    await _hand_over(document, new)
    document.known_listeners = {node for node in nodes if node in document.known_listeners}.union(new)


async def find_closed_roots(document: Document) -> bool:
    """Look into the elements that the last walk could not explain. True if any hid a root."""
    suspects = await document.remote(
        document.invoke("takeSuspects", [], serializationOptions={"serialization": "deep", "maxDepth": 1})
    )
    document.session.post("Runtime.releaseObject", objectId=suspects["objectId"])
    roots = [node.get("value", {}).get("shadowRoot") for node in suspects["deepSerializedValue"]["value"]]
    closed = [root["value"]["backendNodeId"] for root in roots if root and root["value"]["mode"] == "closed"]
    await _hand_over(document, closed)
    return bool(closed)


async def _hand_over(document: Document, nodes: list[int]) -> None:
    session = document.session
    commands = [
        session.post("DOM.resolveNode", backendNodeId=node, executionContextId=document.context_id, objectGroup="probe")
        for node in nodes
    ]
    handles = []
    for command in commands:
        with suppress(CdpError):  # The node has gone meanwhile.
            if handle := (await command.result())["object"].get("objectId"):
                handles.append({"objectId": handle})
    if handles:
        await document.remote(document.invoke("adopt", handles))
        session.post("Runtime.releaseObjectGroup", objectGroup="probe")
