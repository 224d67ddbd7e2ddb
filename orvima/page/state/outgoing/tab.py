"""Follows every way out of one tab: its frames, the workers that they start, and the shared workers that they use."""

from collections.abc import Callable
from functools import partial

import trio

from orvima.cdp.browser import Browser
from orvima.cdp.connection import CdpSession, Command, Json
from orvima.page.interception import Interception
from orvima.page.state.frames import FrameTree
from orvima.page.state.logs import Traffic
from orvima.page.state.outgoing.hook import HookedRequest, OutgoingHook, PermissionListener, failure_of
from orvima.page.state.outgoing.shared_workers import join_workers, workers_of
from orvima.urls import origin_of

# A busy worker must not hold up the action for long.
_WAKING_SECONDS = 2.0


class Outgoing:
    def __init__(
        self,
        browser: Browser,
        frames: FrameTree,
        interception: Interception,
        traffic: Traffic,
        expect_popup: Callable[[str], None],
        permissions: PermissionListener,
    ) -> None:
        self.interception = interception
        self._browser = browser
        self._frames = frames
        self._traffic = traffic
        self._expect_popup = expect_popup
        self._permissions = permissions
        self._frame_hooks: dict[CdpSession, OutgoingHook] = {}
        self._worker_hooks: dict[CdpSession, OutgoingHook] = {}
        self._waking: list[Command] = []
        # A page may be using a shared worker that has not been looked for.
        self._may_share = browser.borrowed
        self._joining = 0
        self._left = False
        interception.before_worker_script = self._join_shared_workers
        interception.on_hidden_redirect = self._hide_redirect

    def follow_frames(self, session: CdpSession) -> None:
        self._add_hook(self._frame_hooks, session).install_in_frames(extension=self._browser.by_extension)
        session.on("Target.attachedToTarget", partial(self._attached, session))

    def _attached(self, parent: CdpSession, event: Json) -> None:
        kind, session = event["targetInfo"]["type"], parent.connection.session(event["sessionId"])
        if kind == "iframe":
            return
        if kind == "service_worker":  # A dedicated worker's requests are paused with those of its frame.
            self.interception.follow(session)
        else:
            self._traffic.follow(session, is_worker=True)
            session.on("Target.attachedToTarget", partial(self._attached, session))
            session.post(
                "Target.setAutoAttach",
                autoAttach=True,
                waitForDebuggerOnStart=True,
                flatten=True,
                filter=[{"type": "worker"}],
            )
        self._add_hook(self._worker_hooks, session).install_in_worker(
            extension=self._browser.by_extension, starting=event["waitingForDebugger"]
        )
        # A worker is held at its start whether or not we ask for it.
        session.post("Runtime.runIfWaitingForDebugger")

    def _add_hook(self, hooks: dict[CdpSession, OutgoingHook], session: CdpSession) -> OutgoingHook:
        hooks[session] = hook = OutgoingHook(
            session,
            lambda: self.interception,
            self.note_released,
            self._expect_popup,
            self._shared_worker_made,
            self._permissions,
        )
        session.on("ended", lambda _: hooks.__delitem__(session))
        return hook

    def _order_frames(self, *order: object) -> None:
        for frame in self._frames.by_id.values():
            if frame.document and frame.page_world and (hook := self._frame_hooks.get(frame.document.session)):
                hook.order(frame.page_world, *order)

    def action_began(self) -> None:
        """Have the hooks ask again. Nothing is sent to a page that has no socket, except over the extension."""
        if self._may_share and self._frames.following.done:
            self._may_share = False
            self._join_shared_workers()
        shared = (each.hook for each in workers_of(self._browser, self) if each.hook)
        hooks = [*self._frame_hooks.values(), *self._worker_hooks.values(), *shared]
        self._waking = [order for hook in hooks for order in hook.action_began()]
        if self._browser.by_extension:
            self._order_frames("actionBegan")

    async def ready_for_input(self) -> None:
        """Wait for the hooks that had stopped asking, and for shared workers that are being attached to."""
        with trio.move_on_after(_WAKING_SECONDS):
            while self._joining or not all(each.done for each in self._waking):
                await self._browser.changed.wait()
        self._waking = []

    def _shared_worker_made(self) -> None:
        self._may_share = True  # The browser may not list it yet.
        self._join_shared_workers()

    def _join_shared_workers(self, then: Callable[[], None] = lambda: None) -> None:
        def joined() -> None:
            self._joining -= 1
            then()

        self._joining += 1
        join_workers(self._browser, self, joined)

    def has_origin_of(self, url: str) -> bool:
        origin = origin_of(url.removeprefix("blob:"))
        return not self._left and any(origin_of(frame.url) == origin for frame in self._frames.by_id.values())

    def note_released(self, request: HookedRequest, order: Command) -> None:
        end = self._traffic.add_message(request.id, request.url)
        order.on_done(lambda: end(failure_of(order)))

    def _hide_redirect(self, url: str, hidden: bool) -> None:
        self._order_frames("hideRedirect", url, hidden)
        for hook in self._worker_hooks.values():
            hook.order(None, "hideRedirect", url, hidden)

    def leave(self) -> None:
        """Detaching leaves a script that has run in its place."""
        self._left = True
        self._order_frames("leave")
        for hook in self._worker_hooks.values():
            hook.order(None, "leave")
        for worker in workers_of(self._browser, self):
            worker.leave(self)
