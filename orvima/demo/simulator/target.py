"""One simulated tab: its page, its history, and the CDP events of a load."""

import itertools
from collections.abc import Callable
from functools import partial
from urllib.parse import urljoin

import trio

from orvima.cdp.connection import Json
from orvima.demo.simulator import gestures
from orvima.demo.simulator.forms import Load
from orvima.demo.simulator.network import BLANK, UNREACHABLE, fetch
from orvima.demo.simulator.page import SimulatedPage
from orvima.demo.site.exchange import Server
from orvima.page.state.frames import WORLD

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

    def mouse(self, event: Json) -> Load | None:
        gesture = self.page.gesture
        if event["type"] != "mouseReleased" or not gesture.target:
            return None
        gesture.landed = True
        again = event["clickCount"] > 1 and gesture.target.name in ("a", "button")
        opens = event["button"] == "left" or (event["button"] == "middle" and gesture.target.name == "a")
        return gestures.click(self.page, gesture.target) if opens and not again else None

    def key(self, event: Json) -> Load | None:
        self.page.gesture.landed = True
        if event["type"] == "keyUp":
            return None
        return gestures.press(self.page, event["key"], event.get("text", ""), event["modifiers"])

    def insert(self, text: str) -> None:
        self.page.gesture.landed = True
        gestures.insert(self.page, text)

    def stop(self) -> None:
        self._loading.cancel()

    def release(self, request_id: str, send: bool) -> None:
        """Let a paused request go, or drop it."""
        if paused := self._paused.pop(request_id, None):
            sent, loading = paused
            (sent.set if send else loading.cancel)()

    async def load(
        self, load: Load, entry: int | None = None, task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED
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

    async def _get(self, load: Load, loader: str) -> SimulatedPage | None:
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
            load, redirect = Load(urljoin(load.url, response.location)), {"status": response.status}

    async def _pause(self, load: Load, loader: str) -> None:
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
