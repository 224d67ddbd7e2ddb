"""The browser's end of the CDP connection: its tabs, their page loads from the Acme site, and its commands."""

import itertools
import json
from collections.abc import Callable, Sequence
from functools import partial
from urllib.parse import unquote, urljoin, urlsplit

import trio

from orvima.actors import Signal
from orvima.cdp.browser import Browser, TargetOwner
from orvima.cdp.connection import CdpSession, Command, Connection, Json
from orvima.cdp.downloads import Download
from orvima.demo import ORIGIN
from orvima.demo.simulator.controls import PageLoad
from orvima.demo.simulator.page import SimulatedPage, click, insert, press
from orvima.demo.simulator.script import call_all, not_simulated
from orvima.demo.site.exchange import Request, Response, Server, see_other
from orvima.page.keys import CONTROL, META, SHIFT
from orvima.page.state.frames import WORLD

UNREACHABLE = f"demo mode reaches only the Acme site, at {ORIGIN}/"
# A new tab is where a newcomer first looks.
BLANK = f'<body><p>This is demo mode, with no browser. The Acme site is at <a href="{ORIGIN}/">{ORIGIN}/</a></p></body>'


async def fetch(server: Server, load: PageLoad) -> Response | None:
    parts = urlsplit(load.url)
    if f"{parts.scheme}://{parts.netloc}" == ORIGIN and parts.path:
        return await server(Request.of(load.method, unquote(parts.path), parts.query, load.body))
    if "acme" not in (parts.hostname or "").split("."):
        return None
    # A guess at the shop's address leads to it.
    return see_other(ORIGIN + parts._replace(scheme="", netloc="", path=parts.path or "/").geturl())


# A session's id or None, an event's name, and its parameters.
Emit = Callable[[str | None, str, Json], None]
_serials = itertools.count(1)


class Target:
    def __init__(self, server: Server, emit: Emit) -> None:
        self.id = f"target{next(_serials)}"
        self.session: str | None = None
        self.page = SimulatedPage("about:blank", BLANK)
        self.loader = f"loader{next(_serials)}"
        self.history = [self.page.url]
        self.at = 0
        # Whether the driver has asked to see each request before it leaves.
        self.pauses = False
        self._paused: dict[str, tuple[trio.Event, trio.CancelScope]] = {}
        self._server = server
        self._emit = emit
        self._loading = trio.CancelScope()

    @property
    def info(self) -> Json:
        return {"targetId": self.id, "type": "page", "url": self.page.url, "title": self.page.title or self.page.url}

    @property
    def frame(self) -> Json:
        return {"id": self.id, "loaderId": self.loader, "url": self.page.url}

    def tell(self, event: str, **params: object) -> None:
        if self.session:
            self._emit(self.session, event, params)

    def announce_worlds(self) -> None:
        """The page's own world, then the isolated one, which goes by the id of the load."""
        for name, unique in (("", f"{self.loader}.page"), (WORLD, self.loader)):
            where = {"frameId": self.id, "isDefault": not name}
            self.tell(
                "Runtime.executionContextCreated", context={"id": 1, "uniqueId": unique, "name": name, "auxData": where}
            )

    def mouse(self, event: Json) -> PageLoad | None:
        armed = self.page.armed
        if event["type"] != "mouseReleased" or not armed.target:
            return None
        armed.landed = True
        again = event["clickCount"] > 1 and armed.target.name in ("a", "button")
        opens = event["button"] == "left" or (event["button"] == "middle" and armed.target.name == "a")
        return click(self.page, armed.target) if opens and not again else None

    def key(self, event: Json) -> PageLoad | None:
        self.page.armed.landed = True
        if event["type"] == "keyUp":
            return None
        return press(self.page, event["key"], event.get("text", ""), event["modifiers"])

    def insert(self, text: str) -> None:
        self.page.armed.landed = True
        insert(self.page, text)

    def stop(self) -> None:
        self._loading.cancel()

    def release(self, request_id: str, send: bool) -> None:
        """Let a paused request go, or drop it."""
        if paused := self._paused.pop(request_id, None):
            sent, loading = paused
            (sent.set if send else loading.cancel)()

    async def load(
        self, load: PageLoad, entry: int | None = None, task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED
    ) -> Json:
        """Go to a new page, or to an entry of the history. Returns what `Page.navigate` answers."""
        self.stop()
        loader, failure = f"loader{next(_serials)}", "net::ERR_ABORTED"
        tell = partial(self.tell, frameId=self.id, loaderId=loader, requestId=loader)
        tell("Page.frameStartedNavigating", url=load.url, navigationType="differentDocument")
        scope = self._loading = trio.CancelScope()
        task_status.started()
        with scope:
            page = SimulatedPage(load.url, BLANK) if load.url == "about:blank" else await self._get(load, loader)
            failure = "" if page else UNREACHABLE
            if page:
                self._show(page, loader, entry)
        if failure:
            tell("Network.loadingFailed", errorText=failure)
        else:
            tell("Network.loadingFinished")
        if self._loading is scope:
            tell("Page.frameStoppedLoading")
        return {"loaderId": loader, "errorText": failure}

    async def _get(self, load: PageLoad, loader: str) -> SimulatedPage | None:
        tell = partial(self.tell, frameId=self.id, loaderId=loader, requestId=loader, type="Document")
        redirect = None
        while True:
            tell("Network.requestWillBeSent", request=load.as_request(), redirectResponse=redirect)
            await self._pause(load, loader)
            if not (response := await fetch(self._server, load)):
                return None
            if not response.location:
                tell("Network.responseReceived", response={"status": response.status})
                return SimulatedPage(load.url, response.html)
            load, redirect = PageLoad(urljoin(load.url, response.location)), {"status": response.status}

    async def _pause(self, load: PageLoad, loader: str) -> None:
        if self.pauses:
            key, sent = f"request{next(_serials)}", trio.Event()
            self._paused[key] = (sent, self._loading)
            what = {"request": load.as_request(), "resourceType": "Document", "frameId": self.id}
            self.tell("Fetch.requestPaused", requestId=key, networkId=loader, **what)
            await sent.wait()

    def _show(self, page: SimulatedPage, loader: str, entry: int | None) -> None:
        if entry is None and page.url != self.page.url:
            self.at += 1
            self.history[self.at :] = [page.url]
        elif entry is not None:
            self.at = entry
        self.page, self.loader = page, loader
        self.tell("Runtime.executionContextsCleared")
        self.tell("Page.frameNavigated", frame=self.frame, type="Navigation")
        self.announce_worlds()
        self._emit(None, "Target.targetInfoChanged", {"targetInfo": self.info})


# The search for closed shadow roots, of which a page with no scripts has none.
_POSSIBLE_HOSTS = [{"value": "takePossibleHosts"}]
_UNKNOWN = "demo mode does not simulate it"


class Refused(Exception):
    """The command's target has gone, or the command is not simulated."""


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
        """Look up a target by its id or its session's id."""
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
                return await target.load(PageLoad(params["url"]))
            case "Page.reload" | "Page.navigateToHistoryEntry":
                entry = params.get("entryId", target.at)
                await target.load(PageLoad(target.history[entry]), entry)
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

    async def _follow(self, target: Target, load: PageLoad | None) -> None:
        if load:
            await self._nursery.start(target.load, load)


async def _call(target: Target, params: Json) -> Json:
    if params["uniqueContextId"] != target.loader:
        raise Refused
    if params["arguments"] == _POSSIBLE_HOSTS:
        return {"objectId": "possibleHosts", "deepSerializedValue": {"value": []}}
    return {"value": await call_all(target.page, params["arguments"][0]["value"])}


class SimulatedConnection(Connection):
    """Fails commands that need a real browser at once, with an error that the user can act on."""

    can_park = False

    def post(self, session: CdpSession, method: str, params: Json) -> Command:
        if _is_simulated(method, params):
            return super().post(session, method, params)
        command = Command(method, session)
        command.finish(not_simulated())
        return command


def _is_simulated(method: str, params: Json) -> bool:
    if method == "Runtime.callFunctionOn":
        return bool(params["functionDeclaration"] == "orvima.callAll" or params["arguments"] == _POSSIBLE_HOSTS)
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
        """No download ever begins."""
