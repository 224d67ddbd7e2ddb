"""A tab's frames and the document in each, in whichever process it runs, kept current from CDP's events."""

import itertools
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import attrs
import trio

from orvima.cdp.connection import CdpError, CdpSession, Command, Json
from orvima.cdp.responses import PDF_TYPES
from orvima.errors import OrvimaError
from orvima.page.state.bundle import hook_script, isolated_script
from orvima.page.state.refs import Refs

WORLD = "orvima"
# A world for scripts that must not see the page's variables.
BARE_WORLD = "orvima-bare"
MAX_DEPTH = 8
# A navigation that the page asked for and the browser has not begun by then was dropped.
_REQUEST_SECONDS = 0.5
MAIN_TIMEOUT = 15.0
FRAME_TIMEOUT = 2.0
# The name of a function in `script/main.js`, then its arguments.
ScriptCall = tuple[Any, ...]
_MARK = re.compile("\x01(\\d+)\x02")


class DocumentGone(OrvimaError):
    def __init__(self) -> None:
        super().__init__("stale_ref", "The page was replaced during the call. Take a new snapshot.")


class Unresponsive(OrvimaError):
    def __init__(self, document: "Document") -> None:
        where = "A frame of the page" if document.frame.parent_id else "The page"
        super().__init__("timeout", f"{where} is not responding.")
        self.document = document


class Document:
    """One document in one frame, reached through Orvima's script in its isolated world."""

    def __init__(self, frame: "Frame", session: CdpSession, context: Json, refs: "Refs[Document]") -> None:
        self.frame = frame
        self.session = session
        self.context_id: int = context["id"]
        self.unique_id: str = context["uniqueId"]
        self.alive = True
        self.shown = False
        # When Orvima attached, if the document was running already. It may then hold unhooked functions.
        self.found_at: float | None = None
        self.child_ids: dict[int, str] = {}
        self.known_listeners: set[int] = set()
        self.known_keyed: set[int] = set()
        self.root_request: Command | None = None
        # Whether a password was typed into it, and whether that is one which the agent does not know.
        self.took_secret = self.took_users_secret = False
        # What its script was last told to mask.
        self.secret_rules: list[Json] = []
        self._refs = refs
        self._overdue: Command | None = None

    def end(self) -> None:
        self.alive = False
        self._refs.forget(self)

    @property
    def stalled(self) -> bool:
        return self._overdue is not None and not self._overdue.done

    def give_up_on(self, command: Command) -> None:
        """Until `command` is answered, nothing waits for this frame again."""
        self._overdue = command

    def ask_for_root(self) -> Command:
        """Ask once for the `document` object of the page's own world."""
        if not self.root_request or self.root_request.error:
            world = self.frame.page_world
            self.root_request = self.session.post("Runtime.evaluate", expression="document", uniqueContextId=world)
        return self.root_request

    def post(self, name: str, *args: Any) -> Command:
        return self.post_all((name, *args))

    def post_all(self, *calls: ScriptCall) -> Command:
        """Several calls in one round trip. A refusal stops those after it."""
        return self._run("orvima.callAll", [{"value": calls}], returnByValue=True)

    def invoke(self, name: str, arguments: list[Json], **options: Any) -> Command:
        """A call that takes or returns nodes."""
        return self._run("orvima.callOne", [{"value": name}, *arguments], **options)

    def _run(self, function: str, arguments: list[Json], **options: Any) -> Command:
        self.frame.tree.before_call(self)
        return self.session.post(
            "Runtime.callFunctionOn",
            functionDeclaration=function,
            uniqueContextId=self.unique_id,
            arguments=arguments,
            awaitPromise=True,
            **options,
        )

    async def call(self, name: str, *args: Any) -> Any:
        return (await self.call_all((name, *args)))[0]

    async def call_all(self, *calls: ScriptCall) -> list[Any]:
        await trio.lowlevel.checkpoint_if_cancelled()
        return await self.values(self.post_all(*calls))

    async def handle_of(self, name: str, *args: Any) -> str:
        """The CDP object id of the node that a call returns."""
        remote = await self.remote(self.invoke(name, [{"value": arg} for arg in args]))
        if remote.get("subtype") != "node":
            raise DocumentGone
        return str(remote["objectId"])

    async def values(self, command: Command) -> list[Any]:
        value = (await self.remote(command))["value"]
        if isinstance(value, dict):
            raise OrvimaError(value["refused"], self.with_refs(value["message"]))
        return list(value)

    async def remote(self, command: Command) -> Json:
        answer = await self.answer(command)
        if details := answer.get("exceptionDetails"):
            cause = details.get("exception", {}).get("description", details["text"])
            raise OrvimaError("internal", f"Orvima's script failed in this page: “{cause[:600]}”.")
        return dict(answer["result"])

    async def answer(self, command: Command) -> Json:
        child = self.frame.parent_id is not None
        if child and self.stalled:
            raise Unresponsive(self)
        if await command.done_within(FRAME_TIMEOUT if child else MAIN_TIMEOUT):
            try:
                return await command.result()
            except CdpError:
                raise DocumentGone from None
        self.give_up_on(command)
        raise Unresponsive(self)

    def ref(self, local: int) -> str:
        return f"{self.frame.prefix}e{self._refs.number(self, local, self.alive)}"

    def with_refs(self, text: str) -> str:
        return _MARK.sub(lambda mark: f"[{self.ref(int(mark[1]))}]", text)


@attrs.define(eq=False)
class Frame:
    id: str
    tree: "FrameTree"
    parent_id: str | None = None
    url: str = "about:blank"
    document: Document | None = None
    # The parent's document and its key for the element that holds this frame, once known.
    holder: tuple[Document, int] | None = None
    # The session of the process that it has moved to, if that is not its parent's.
    own_session: CdpSession | None = None
    page_world: str = ""
    bare_world: str = ""
    failed: bool = False
    media_type: str = ""
    destination: str | None = None
    loader_id: str = ""
    awaited_loader: str = ""
    # The one that was still awaited when a later navigation began.
    overtaken_loader: str = ""
    left_at: float = 0.0
    expires_at: float = 0.0
    _number: int | None = None

    @property
    def prefix(self) -> str:
        if self is self.tree.main:
            return ""
        self._number = self._number or next(self.tree.numbers)
        return f"f{self._number}:"

    @property
    def navigating(self) -> bool:
        return self.destination is not None and trio.current_time() < self.expires_at

    @property
    def is_pdf(self) -> bool:
        return self.media_type in PDF_TYPES

    @property
    def in_pdf_viewer(self) -> bool:
        """The browser's own frames that draw a PDF. Nothing reads them, or waits for them."""
        parent = self.tree.by_id.get(self.parent_id or "")
        return parent is not None and (parent.is_pdf or parent.in_pdf_viewer)

    def set_document(self, document: Document | None) -> None:
        if self.document:
            self.document.end()
        self.document, self.bare_world = document, ""


class FrameTree:
    def __init__(self, session: CdpSession, target_id: str, refs: "Refs[Document]") -> None:
        self.main = Frame(target_id, self)
        self.by_id = {target_id: self.main}
        self.numbers = itertools.count(1)
        self.before_call: Callable[[Document], None] = lambda _: None
        self._session = session
        self._refs = refs
        self._also: Callable[[CdpSession], None] = lambda _: None

    def start(self, also: Callable[[CdpSession], None]) -> None:
        """Follow the tab. `also` is called for its session and for that of each out-of-process frame."""
        self._also = also
        self._follow(self._session, self.main.id)
        self.following = self._session.post("Runtime.runIfWaitingForDebugger")

    def _follow(self, session: CdpSession, top_id: str) -> None:
        """`top_id` is the outermost frame of those that the session reports."""
        handlers: dict[str, Callable[[Json], None]] = {
            "Page.frameAttached": self._attached,
            "Page.frameDetached": self._detached,
            "Page.frameRequestedNavigation": self._requested,
            "Page.frameStartedNavigating": self._started,
            "Page.frameNavigated": self._navigated,
            "Page.navigatedWithinDocument": self._moved_within,
            "Page.frameStoppedLoading": self._stopped,
            "Runtime.executionContextCreated": partial(self._context_created, session, top_id),
            "Runtime.executionContextDestroyed": self._context_destroyed,
            "Runtime.executionContextsCleared": lambda _: self._drop_documents(session),
            "Target.attachedToTarget": self._frame_attached_elsewhere,
            "ended": lambda _: self._drop_documents(session),
        }
        for event, handler in handlers.items():
            session.on(event, handler)
        session.post("Page.enable")
        tree = session.post("Page.getFrameTree")
        tree.on_done(lambda: self._take_tree(session, top_id, tree.peek().get("frameTree")))
        add_script = partial(session.post, "Page.addScriptToEvaluateOnNewDocument", runImmediately=True)
        add_script(source=isolated_script(), worldName=WORLD)
        session.post("Runtime.enable")
        # Else the page records a stack for each error and console call, which nothing here reads.
        session.post("Runtime.setMaxCallStackSizeToCapture", size=0)
        self._also(session)
        add_script(source=hook_script())  # Last, so that it wraps the hook that holds sockets.
        session.post(
            "Target.setAutoAttach",
            autoAttach=True,
            waitForDebuggerOnStart=True,
            flatten=True,
            filter=[{"type": "iframe"}, {"type": "worker"}, {"type": "service_worker"}],
        )

    def _frame(self, frame_id: str) -> Frame:
        return self.by_id.setdefault(frame_id, Frame(frame_id, self))

    def _has_frame(self, session: CdpSession, top_id: str, frame_id: str) -> bool:
        """Whether a session's report of a frame counts. The parent's process may tell of the frame's first, blank
        document after the frame's own process has told of the real one."""
        frame = self._frame(frame_id)
        if frame_id == top_id:
            frame.own_session = session
        return not frame.own_session or frame.own_session is session or bool(frame.own_session.ended)

    def _take_tree(self, session: CdpSession, top_id: str, tree: Json | None) -> None:
        if tree and self._has_frame(session, top_id, tree["frame"]["id"]):
            self._describe(tree["frame"])
            for child in tree.get("childFrames", ()):
                self._take_tree(session, top_id, child)

    def _describe(self, info: Json) -> Frame:
        frame = self._frame(info["id"])
        frame.parent_id = info.get("parentId", frame.parent_id)
        if info["loaderId"] == frame.awaited_loader:  # It may have arrived before its process was attached.
            frame.destination = None
        frame.loader_id = info["loaderId"]
        frame.media_type = info.get("mimeType", "")
        frame.failed = "unreachableUrl" in info
        frame.url = info.get("unreachableUrl") or (info["url"] + info.get("urlFragment", ""))
        return frame

    def _frame_attached_elsewhere(self, event: Json) -> None:
        if event["targetInfo"]["type"] == "iframe":  # `outgoing/tab.py` sees to workers.
            session = self._session.connection.session(event["sessionId"])
            self._follow(session, event["targetInfo"]["targetId"])
            session.post("Runtime.runIfWaitingForDebugger")

    def _drop_documents(self, session: CdpSession) -> None:
        for frame in self.by_id.values():
            if frame.document and frame.document.session is session:
                frame.set_document(None)

    def _attached(self, event: Json) -> None:
        frame = self._frame(event["frameId"])  # It is new, or has come back to its parent's process.
        frame.parent_id, frame.own_session = event["parentFrameId"], None

    def _detached(self, event: Json) -> None:
        if event.get("reason") != "swap" and (frame := self.by_id.get(event["frameId"])):
            self._remove(frame)

    def _remove(self, frame: Frame) -> None:
        for child in self.children(frame):
            self._remove(child)
        frame.set_document(None)
        frame.destination = None
        del self.by_id[frame.id]

    def _requested(self, event: Json) -> None:
        frame = self._frame(event["frameId"])
        if event["disposition"] == "currentTab" and not frame.navigating:
            frame.destination, frame.left_at = event["url"], trio.current_time()
            frame.expires_at = frame.left_at + _REQUEST_SECONDS

    def _started(self, event: Json) -> None:
        frame = self._frame(event["frameId"])
        is_overtaken = frame.awaited_loader not in (frame.loader_id, event["loaderId"])
        frame.overtaken_loader = frame.awaited_loader if is_overtaken else ""
        frame.awaited_loader = event["loaderId"] if event["navigationType"] == "differentDocument" else ""
        frame.destination, frame.left_at, frame.expires_at = event["url"], trio.current_time(), float("inf")

    def _navigated(self, event: Json) -> None:
        frame = self._describe(event["frame"])
        if frame.loader_id != frame.overtaken_loader:  # An error page can arrive after the next navigation has begun.
            frame.destination = None
        if frame.document:  # A pop-up keeps its worlds for its first real document.
            frame.document.root_request, frame.document.shown = None, False
        if event["type"] != "BackForwardCacheRestore":
            for child in self.children(frame):
                self._remove(child)

    def _moved_within(self, event: Json) -> None:
        frame = self._frame(event["frameId"])
        frame.url = event["url"]
        if frame.destination == frame.url:
            frame.destination = None

    def _stopped(self, event: Json) -> None:
        frame = self.by_id.get(event["frameId"])
        if frame and frame.expires_at == float("inf"):
            frame.destination = None

    def _context_created(self, session: CdpSession, top_id: str, event: Json) -> None:
        context, details = event["context"], event["context"].get("auxData", {})
        if "frameId" not in details or not self._has_frame(session, top_id, details["frameId"]):
            return
        frame = self._frame(details["frameId"])
        if details.get("isDefault"):
            frame.page_world = context["uniqueId"]
        elif context["name"] == BARE_WORLD:
            frame.bare_world = context["uniqueId"]
        elif context["name"] == WORLD:
            frame.set_document(document := Document(frame, session, context, self._refs))
            if frame is self.main:  # Its first outline needs this, which can be on its way while the page loads.
                document.ask_for_root()
            if not self.following.done and frame.url.startswith("http"):
                document.found_at = trio.current_time()

    def _context_destroyed(self, event: Json) -> None:
        for frame in self.by_id.values():
            if frame.document and frame.document.unique_id == event["executionContextUniqueId"]:
                frame.set_document(None)

    @property
    def stalled(self) -> bool:
        """Whether an unresponsive frame is being skipped, so that a failed search proves nothing."""
        return any(frame.document and frame.document.stalled for frame in self.by_id.values())

    def children(self, frame: Frame) -> list[Frame]:
        return [child for child in self.by_id.values() if child.parent_id == frame.id]

    async def child(self, document: Document, key: int) -> Frame | None:
        """The frame inside the element that a document's script calls `key`."""
        if document.child_ids.get(key) not in self.by_id:
            handle = await document.handle_of("frameElement", key)
            described = await document.answer(document.session.post("DOM.describeNode", objectId=handle))
            document.child_ids[key] = described["node"].get("frameId", "")
        if frame := self.by_id.get(document.child_ids[key]):
            frame.holder = (document, key)
        return frame

    async def visible(self, document: Document, depth: int = 0) -> list[Document]:
        """`document` and those of the frames that can be seen in it, outermost first."""
        found = [document]
        if depth < MAX_DEPTH and not document.frame.is_pdf and self.children(document.frame):
            for key in await document.call("frameKeys"):
                frame = await self.child(document, key)
                if frame and frame.document and not frame.failed and not frame.document.stalled:
                    with suppress(DocumentGone, Unresponsive):
                        found += await self.visible(frame.document, depth + 1)
        return found


async def in_window(document: Document, point: Json, check: bool = True) -> Json:
    """Convert a point in a frame to the coordinates of the tab's window."""
    while document.frame is not document.frame.tree.main:
        if not document.frame.holder:
            raise DocumentGone
        document, key = document.frame.holder
        outer = await document.call("outOfFrame", key, point["x"], point["y"], check)
        point = outer | {"scrolled": outer["scrolled"] or point.get("scrolled")}
    return point


async def box_in_window(document: Document, box: Json) -> Json:
    """Convert a DOM rectangle in a frame to `x`, `y`, `width` and `height` in the tab's window."""
    first = await in_window(document, {"x": box["left"], "y": box["top"]}, check=False)
    last = await in_window(document, {"x": box["right"], "y": box["bottom"]}, check=False)
    return {"x": first["x"], "y": first["y"], "width": last["x"] - first["x"], "height": last["y"] - first["y"]}
