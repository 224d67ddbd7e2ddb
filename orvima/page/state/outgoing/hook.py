"""The driver's end of `script/outgoing/`, which holds things inside a frame or a worker until they are judged."""

import base64
import json
import secrets
from collections.abc import Callable, Collection
from functools import partial
from typing import Protocol

import attrs

from orvima.cdp.connection import CdpSession, Command, Json
from orvima.page.interception import Interception, PausedRequest
from orvima.page.state.bundle import outgoing_script, page_function
from orvima.page.state.outgoing.keep_alive import is_keep_alive

_RESOURCE_TYPES = {"message": "WebSocket", "request": "Fetch", "tab": "Document"}


@attrs.define(eq=False)
class HookedRequest(PausedRequest):
    """A socket's message, a request or a new tab that waits in the page. It never leaves if the debugger goes."""

    hook: "OutgoingHook"
    context: int
    held: bool = False

    @property
    def fails_closed(self) -> bool:
        return True

    def keep(self) -> None:
        self.held = True
        order = self._decide("hold")
        order.on_done(
            lambda: None if _outcome(order) == "" else self.interception.abandon_all(lambda each: each is self)
        )

    def send(self) -> None:
        if self._unpause():
            order = self._decide("send")
            if self.method != "WS":
                self.interception.expect_again(self)
            if self.navigates:
                self.hook.on_opening(self.url)
            elif self.held and self.method == "WS":
                self.hook.on_released(self, order)

    def drop(self) -> None:
        if self._unpause():
            self._decide("drop")

    def _decide(self, verdict: str) -> Command:
        # The click that allowed a pop-up has lapsed by the time that the human answers.
        gesture = self.navigates and self.held and verdict == "send"
        order = self.hook.order(self.context, "decide", self.id, verdict, userGesture=gesture)
        if verdict != "send":
            self.interception.stay_for(self, order)
        return order


def _outcome(order: Command) -> str:
    """Why the page could not obey, or nothing if it did."""
    answer = order.peek()
    return str(answer["result"].get("value") or "")[:100] if answer else "its page had gone"


def failure_of(order: Command) -> str | None:
    return _outcome(order) or None


class PermissionListener(Protocol):
    def asked(self, hook: "OutgoingHook", context: int, message: Json) -> None: ...

    def documents_gone(self, hook: "OutgoingHook", contexts: Collection[int]) -> None: ...


@attrs.define(eq=False)
class OutgoingHook:
    """The hook in every frame of one CDP session, or in one worker."""

    session: CdpSession
    # The tab that answers for what leaves here. A shared worker has several, or for a moment none.
    owner: Callable[[], Interception | None]
    # Called as a held message is sent, with the order that the page answers once the reply has come.
    on_released: Callable[[HookedRequest, Command], None]
    on_opening: Callable[[str], None] = lambda _: None
    on_shared_worker: Callable[[], None] = lambda: None
    permissions: PermissionListener | None = None
    # Its own for each hook, since two tabs may each have one in the same service worker.
    _binding: str = attrs.Factory(lambda: f"orvima{secrets.token_hex(4)}")
    # The contexts that have had something to send, and whether each still asks first.
    _asking: dict[int, bool] = attrs.Factory(dict)
    _held: list[HookedRequest] = attrs.Factory(list)

    def install_in_frames(self, *, extension: bool) -> None:
        source = self._listen({"extension": extension})
        self.session.post("Page.addScriptToEvaluateOnNewDocument", source=source, runImmediately=True)

    def install_in_worker(self, *, extension: bool, starting: bool, requests: bool = False) -> None:
        source = self._listen({"extension": extension, "requests": requests})

        def install(_: Json) -> None:
            self.session.post("Runtime.addBinding", name=self._binding)
            self.session.post("Runtime.evaluate", expression=source, silent=True)

        self.session.on("Inspector.workerScriptLoaded", install)
        if not starting:
            install({})
            return

        def at_first_line(_: Json) -> None:
            install({})
            self.session.post("Debugger.disable")

        # A worker that waits at its start has no sockets or timers to wrap yet, so it is stopped again when it has.
        self.session.on("Debugger.paused", at_first_line)
        self.session.post("Debugger.enable")
        self.session.post("Debugger.setInstrumentationBreakpoint", instrumentation="beforeScriptExecution")

    def _listen(self, options: dict[str, bool]) -> str:
        """Start listening, and return the script that installs the hook."""
        self.session.on("Runtime.bindingCalled", self._called)
        self.session.on("Runtime.executionContextDestroyed", lambda event: self._forget(event["executionContextId"]))
        for event in ("Runtime.executionContextsCleared", "ended"):
            self.session.on(event, lambda _: self._forget(*self._asking))
        self.session.post("Runtime.addBinding", name=self._binding)
        return outgoing_script(self._binding, options)

    def order(self, context: int | str | None, *order: object, **options: object) -> Command:
        """`context` is an id, a unique id, or None in a worker."""
        where = {} if context is None else {"contextId" if isinstance(context, int) else "uniqueContextId": context}
        expression = f"({page_function('outgoing_order')})(...{json.dumps([self._binding, *order])})"
        post = partial(self.session.post, "Runtime.evaluate", awaitPromise=True, returnByValue=True, silent=True)
        return post(expression=expression, **where, **options)

    def action_began(self) -> list[Command]:
        """Returns the orders that must arrive before the input does. A page with no socket is sent none."""
        orders = {context: self.order(context, "actionBegan") for context in self._asking}
        urgent = [orders[context] for context, asks in self._asking.items() if not asks]
        self._asking = dict.fromkeys(self._asking, True)
        return urgent

    def _called(self, event: Json) -> None:
        if event["name"] != self._binding:
            return
        message, context = json.loads(event["payload"]), event["executionContextId"]
        self._asking.setdefault(context, True)
        match message["type"]:
            case "ask":
                self._asked(context, message)
            case "withdraw":
                self._abandon(lambda each: each.id == message["id"])
            case "ping":
                self.order(context, "pong")
            case "shared worker":
                self.on_shared_worker()
            case "permission" if self.permissions:
                self.permissions.asked(self, context, message)

    def _asked(self, context: int, message: Json) -> None:
        interception, url, body = self.owner(), message["url"], message.get("body", "")
        if message["kind"] == "message" and is_keep_alive(url, body):
            self.order(context, "decide", message["id"], "keep-alive")
        elif not interception:
            self.order(context, "decide", message["id"], "send")
        else:
            entries = [{"bytes": base64.b64encode(body.encode(errors="replace")).decode()}]
            sent = {"method": message["method"], "url": url, "headers": message.get("headers", {})}
            event = {
                "requestId": message["id"],
                "resourceType": _RESOURCE_TYPES[message["kind"]],
                "frameId": "",
                "request": sent | {"postDataEntries": entries},
            }
            request = HookedRequest(interception, self.session, event, self, context)
            interception.decide(request)
            if request.navigates and request in interception.undecided:
                self.on_opening(url)
            self._held = [each for each in (*self._held, request) if each.paused]
        if not (interception and interception.is_watching):
            self._asking[context] = False
            self.order(context, "stopAsking")

    def _forget(self, *contexts: int) -> None:
        for context in contexts:
            self._asking.pop(context, None)
        self._abandon(lambda each: each.context in contexts)
        if self.permissions:
            self.permissions.documents_gone(self, contexts)

    def _abandon(self, which: Callable[[HookedRequest], bool]) -> None:
        for request in list(filter(which, self._held)):
            request.interception.abandon_all(lambda each: each is request)  # noqa: B023
