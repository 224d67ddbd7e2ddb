"""The tab messages that find and control audio and video players."""

from contextlib import suppress
from pathlib import Path
from typing import Literal

import attrs
import trio

from orvima.cdp.connection import CdpError, Json
from orvima.errors import OrvimaError, Reply
from orvima.page.message import PausableCall
from orvima.page.state.frames import MAIN_TIMEOUT, Document, DocumentGone, Unresponsive
from orvima.page.state.page import Page
from orvima.page.state.toolset_script import ToolsetScript
from orvima.tools.media.captions import clock

Command = Literal["play", "pause", "seek", "forward", "back", "volume", "mute", "unmute", "status"]
Player = tuple[Document, Json]
_SCRIPT = ToolsetScript(Path(__file__).parent / "script/player.js")
_GROUP = "orvima-media"


@attrs.frozen
class Playback:
    call: PausableCall
    command: Command
    value: float = 0
    # Which of several players, counted from 1.
    number: int | None = None
    # How long to wait for a newly opened page to create its player.
    seconds: float = 0

    async def handle(self, page: Page) -> Reply:
        players = await _players(page)
        with trio.move_on_after(self.seconds):
            while not players:
                await trio.sleep(0.2)
                players = await _players(page)
        if not any(state["connected"] or state["playing"] for _, state in players):
            await _find_detached_players(await page.ready())
            players = await _players(page)
        document, state = self._chosen(players)
        if self.command == "status":
            return _facts(state) | {"matches": _listed(players) if len(players) > 1 else ""}
        if self.command == "seek" and self.value > (state["length"] or self.value):
            raise OrvimaError("bad_argument", f"That is past the end, which is at {clock(state['length'])}.")
        await self.call.before_input()
        await _SCRIPT.call(document, "begin", state["key"], self.command, self.value, gesture=True)
        # Poll, because each script call to a frame has a short time limit.
        while not (after := await _SCRIPT.call(document, "outcome")):
            pass
        others = sum(each["playing"] and not each["muted"] for _, each in players if each is not state)
        return {"verified": after["verified"], "note": self._note(after, others)} | _facts(after)

    def _chosen(self, players: list[Player]) -> Player:
        if not players:
            raise OrvimaError("not_found", "The tab has no audio or video. If it has a Play button, click that first.")
        if self.number:
            if self.number > len(players):
                raise OrvimaError("not_found", f"There is no player {self.number}.", matches=_listed(players))
            return players[self.number - 1]
        best = max(players, key=lambda each: list(each[1]["rank"]))
        if sum(state["rank"] == best[1]["rank"] for _, state in players) > 1:
            raise OrvimaError("ambiguous", "The tab has several players. Pass one's number.", matches=_listed(players))
        return best

    def _note(self, after: Json, others: int) -> str:
        if after["broken"] and not after["verified"]:
            return "The browser cannot load or decode it."
        if not after["verified"]:
            return "It did not take effect: the page undid it, is still loading, or does not allow it."
        if self.command in ("play", "volume") and after["muted"]:
            return "It is muted."
        return f"Other players are playing ({others}); status lists them." if others else ""


@attrs.frozen
class Relevance:
    """Scores how likely this tab is to be the target of a command that names no tab."""

    command: Command

    async def handle(self, page: Page) -> int:
        real = [state for _, state in await _players(page) if not state["decorative"]]
        return bool(real) + (self.command != "play" and any(state["playing"] for state in real))


async def _players(page: Page) -> list[Player]:
    """The players in every frame, including hidden frames, where players often are."""
    await page.ready()
    found: list[Player] = []
    for frame in list(page.frames.by_id.values()):
        if document := frame.document:
            with suppress(DocumentGone, *([Unresponsive] if frame.parent_id else [])):
                found += [(document, state) for state in await _SCRIPT.call(document, "players")]
    return found


async def _find_detached_players(document: Document) -> None:
    """Search the heap for players made by `new Audio()`, which are in no document."""
    send = document.session.send
    with trio.move_on_after(MAIN_TIMEOUT), suppress(CdpError, KeyError):
        kind = await send("Runtime.evaluate", expression="HTMLMediaElement.prototype", objectGroup=_GROUP)
        found = await send("Runtime.queryObjects", prototypeObjectId=kind["result"]["objectId"], objectGroup=_GROUP)
        items = await send("Runtime.getProperties", objectId=found["objects"]["objectId"], ownProperties=True)
        nodes = []
        for value in [each["value"] for each in items["result"] if each["value"].get("subtype") == "node"][:50]:
            node = (await send("DOM.describeNode", objectId=value["objectId"]))["node"]["backendNodeId"]
            ours = await send(
                "DOM.resolveNode", backendNodeId=node, executionContextId=document.context_id, objectGroup=_GROUP
            )
            nodes.append({"objectId": ours["object"]["objectId"]})
        await _SCRIPT.invoke(document, "adoptDetached", nodes)
    document.session.post("Runtime.releaseObjectGroup", objectGroup=_GROUP)


def _facts(state: Json) -> Reply:
    return {
        "state": "playing" if state["playing"] else "paused",
        "position": round(state["position"], 1),
        "length": state["length"] and round(state["length"], 1),
        "volume": state["volume"],
        "muted": state["muted"] or None,
    }


def _listed(players: list[Player]) -> str:
    return "\n".join(
        f"{number}: {state['kind']} {state['name']!r}, {_facts(state)['state']} at {clock(state['position'])}"
        for number, (_, state) in enumerate(players[:30], 1)
    )
