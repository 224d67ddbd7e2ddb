"""Finds, through CDP, what no script can: elements with click or key listeners, and closed shadow roots."""

from collections import defaultdict
from contextlib import suppress

from orvima.cdp.connection import CdpError
from orvima.page.state.frames import Document, DocumentGone, Unresponsive

_POINTER_EVENTS = {"click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup", "contextmenu"}
# Each node costs a CDP command. Any beyond this many are left for the next read.
_MOST_AT_ONCE = 600


async def find_listeners(document: Document) -> bool:
    """Tell the page script which nodes have click listeners. Returns True if any were new."""
    events = await _events_by_node(document)
    nodes = [node for node, types in events.items() if types & _POINTER_EVENTS]
    keyed = {node for node, types in events.items() if _may_keep_own_text(types)}
    await _pass_to_script(document, list(keyed - document.known_keyed)[:_MOST_AT_ONCE], "adoptKeyed")
    document.known_keyed = keyed
    new = [node for node in nodes if node not in document.known_listeners]
    foreign: set[int] = set()
    for frame in document.frame.tree.children(document.frame) if new else ():
        # The list includes the nodes of same-process frames, which must be resolved in their own frame's world.
        if frame.document and frame.document.session is document.session:
            with suppress(DocumentGone, Unresponsive):
                foreign.update(await _events_by_node(frame.document))
    own = [node for node in new if node not in foreign][:_MOST_AT_ONCE]
    await _pass_to_script(document, own)
    document.known_listeners = document.known_listeners.intersection(nodes).union(own, foreign)
    return bool(own)


def _may_keep_own_text(events: set[str]) -> bool:
    """Such a field may collect its keys, and write them over its value when it loses the focus."""
    return bool(events & {"keydown", "keypress"} and events & {"blur", "focusout"}) and "input" not in events


async def _events_by_node(document: Document) -> dict[int, set[str]]:
    # From the page's own world: asked from an isolated one, Chromium soon crashes the renderer.
    root = (await document.remote(document.ask_for_root()))["objectId"]
    found = await document.answer(
        document.session.post("DOMDebugger.getEventListeners", objectId=root, depth=-1, pierce=True)
    )
    events = defaultdict(set)
    for each in found["listeners"]:
        if "backendNodeId" in each:
            events[each["backendNodeId"]].add(each["type"])
    return events


async def find_closed_roots(document: Document) -> bool:
    """Check the possible hosts from the last walk for closed shadow roots. Returns True if any had one."""
    hosts = await document.remote(
        document.invoke("takePossibleHosts", [], serializationOptions={"serialization": "deep", "maxDepth": 1})
    )
    document.session.post("Runtime.releaseObject", objectId=hosts["objectId"])
    roots = [node.get("value", {}).get("shadowRoot") for node in hosts["deepSerializedValue"]["value"]]
    closed = [root["value"]["backendNodeId"] for root in roots if root and root["value"]["mode"] == "closed"]
    await _pass_to_script(document, closed)
    return bool(closed)


async def _pass_to_script(document: Document, nodes: list[int], to: str = "adopt") -> None:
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
        document.invoke(to, handles)  # The next call is answered after this one.
        session.post("Runtime.releaseObjectGroup", objectGroup="probe")
