"""The browser's end of the CDP connection."""

import json
from collections.abc import Sequence

import trio

from orvima.actors import Signal
from orvima.cdp.browser import Browser, TargetOwner
from orvima.cdp.connection import CdpSession, Command, Connection, Json
from orvima.cdp.downloads import Download
from orvima.demo.simulator.forms import Load
from orvima.demo.simulator.script import call_all, not_simulated
from orvima.demo.simulator.target import Target
from orvima.demo.site.exchange import Server
from orvima.page.keys import CONTROL, META, SHIFT

# The search for closed shadow roots, of which a page with no scripts has none.
_SUSPECTS = [{"value": "takeSuspects"}]
_UNKNOWN = "demo mode does not simulate it"


class Refused(Exception):
    """What a command named has gone, or the command is not simulated, as with the settings that nobody awaits."""


class Simulation:
    """A transport that answers commands itself. Each runs as a task, and they start in the order sent."""

    def __init__(self, server: Server, nursery: trio.Nursery) -> None:
        self._server = server
        self._nursery = nursery
        self._targets: dict[str, Target] = {}
        self._outbox: list[str] = []
        self._posted = Signal()

    async def send(self, messages: Sequence[str]) -> None:
        for message in messages:
            await self._nursery.start(self._answer, json.loads(message))

    async def receive(self) -> Sequence[str]:
        await self._posted.until(lambda: self._outbox)
        batch, self._outbox = self._outbox, []
        return batch

    def _post(self, message: Json) -> None:
        self._outbox.append(json.dumps(message))
        self._posted.notify()

    def _emit(self, session: str | None, event: str, params: Json) -> None:
        if event != "Target.targetInfoChanged" or params["targetInfo"]["targetId"] in self._targets:
            self._post({"sessionId": session, "method": event, "params": params})

    async def _answer(self, command: Json, task_status: trio.TaskStatus[None]) -> None:
        task_status.started()
        method, params = command["method"], command["params"]
        try:
            if session := command.get("sessionId"):
                result = await self._for_tab(self._target(session), method, params)
            else:
                result = self._for_browser(method, params)
        except Refused as refusal:
            self._post({"id": command["id"], "error": {"message": str(refusal) or "it has gone"}})
        else:
            self._post({"id": command["id"], "result": result or {}})

    def _target(self, key: str) -> Target:
        """By its own id, or its session's."""
        target = self._targets.get(key.removesuffix(".session"))
        if not target:
            raise Refused
        return target

    def _open(self, **opener: str) -> Target:
        target = Target(self._server, self._emit)
        self._targets[target.id] = target
        self._emit(None, "Target.targetCreated", {"targetInfo": target.info | opener})
        return target

    def _for_browser(self, method: str, params: Json) -> Json | None:
        match method:
            case "Target.createTarget":
                return {"targetId": self._open().id}
            case "Target.getTargetInfo":
                return {"targetInfo": self._target(params["targetId"]).info}
            case "Target.attachToTarget":
                target = self._target(params["targetId"])
                target.session = f"{target.id}.session"
                return {"sessionId": target.session}
            case "Target.closeTarget":
                target = self._targets.pop(self._target(params["targetId"]).id)
                target.stop()
                if target.session:
                    self._emit(None, "Target.detachedFromTarget", {"sessionId": target.session})
                self._emit(None, "Target.targetDestroyed", {"targetId": target.id})
            case _:
                raise Refused(_UNKNOWN)
        return None

    async def _for_tab(self, target: Target, method: str, params: Json) -> Json | None:
        match method:
            case "Runtime.enable":
                target.announce_worlds()
            case "Runtime.callFunctionOn":
                return {"result": await _call(target, params)}
            case "Runtime.evaluate":
                return {"result": {"objectId": "document"}}
            case "DOMDebugger.getEventListeners":
                return {"listeners": []}
            case "Page.getFrameTree":
                return {"frameTree": {"frame": target.frame}}
            case "Page.getNavigationHistory":
                entries = [{"id": number, "url": url} for number, url in enumerate(target.history)]
                return {"currentIndex": target.at, "entries": entries}
            case "Page.navigate":
                return await target.load(Load(params["url"]))
            case "Page.reload" | "Page.navigateToHistoryEntry":
                entry = params.get("entryId", target.at)
                await target.load(Load(target.history[entry]), entry)
            case "Fetch.enable":
                target.pauses = True
            case "Fetch.continueRequest" | "Fetch.failRequest":
                target.release(params["requestId"], send=method == "Fetch.continueRequest")
            case "Page.stopLoading":
                target.stop()
            case "Input.insertText":
                target.insert(params["text"])
            case "Input.dispatchKeyEvent":
                await self._follow(target, target.key(params))
            case "Input.dispatchMouseEvent":
                load = target.mouse(params)
                apart = params.get("button") == "middle" or params.get("modifiers", 0) & (CONTROL | META | SHIFT)
                await self._follow(self._open(openerId=target.id) if load and apart else target, load)
            case _:
                raise Refused(_UNKNOWN)
        return None

    async def _follow(self, target: Target, load: Load | None) -> None:
        if load:
            await self._nursery.start(target.load, load)


async def _call(target: Target, params: Json) -> Json:
    if params["uniqueContextId"] != target.loader:
        raise Refused
    if params["arguments"] == _SUSPECTS:
        return {"objectId": "suspects", "deepSerializedValue": {"value": []}}
    return {"value": await call_all(target.page, [each["value"] for each in params["arguments"]])}


class SimulatedConnection(Connection):
    """Refuses at once, in words that a user can act on, what only a real browser can do."""

    def post(self, session: CdpSession, method: str, params: Json) -> Command:
        if _is_simulated(method, params):
            return super().post(session, method, params)
        command = Command(method, session)
        command.finish(not_simulated())
        return command


def _is_simulated(method: str, params: Json) -> bool:
    if method == "Runtime.callFunctionOn":
        return bool(params["functionDeclaration"] == "orvima.callAll" or params["arguments"] == _SUSPECTS)
    if method == "Runtime.evaluate":  # The search for click listeners starts from here.
        return params["expression"] == "document" and "uniqueContextId" in params
    return "screen" not in method.lower() and not method.startswith("DOM.")


class SimulatedBrowser(Browser):
    borrowed = False
    worth_keeping = False

    def __init__(self, server: Server, nursery: trio.Nursery) -> None:
        connection = SimulatedConnection(Simulation(server, nursery))
        nursery.start_soon(connection.run)
        super().__init__(connection, nursery, visible=False)

    def _opener_of(self, info: Json) -> TargetOwner | None:
        return self.owners.get(info.get("openerId", ""))

    def _download_for(self, event: Json, page: TargetOwner | None) -> None:
        """The site offers no files."""

    def _finish_download(self, download: Download, event: Json) -> None:
        """None ever begins."""
