"""The state of the whole hub, worked out once for all viewers, and not at all while there are none."""

from collections.abc import Iterator
from contextlib import contextmanager

import trio

from orvima.actors import Signal
from orvima.errors import Reply
from orvima.web.host import Host
from orvima.web.live.stream import Viewer, any_of
from orvima.web.live.views import approval_view, refresh_titles, session_view, with_time_left

# Titles, addresses and dialogs change with no signal of their own.
_LOOK_SECONDS = 0.25
_REST_SECONDS = 0.05


class Overview:
    def __init__(self, host: Host) -> None:
        self.host = host
        # Notified after each look, whether or not it found a change.
        self.looked = Signal()
        self._view: Reply = {}
        self._readers = 0
        self._wanted = Signal()

    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._keep_looking)
            while True:
                await self._wanted.until(lambda: self._readers)
                await refresh_titles(self.host.runtime.sessions.values())
                await trio.sleep(2 * _LOOK_SECONDS)

    async def _keep_looking(self) -> None:
        runtime = self.host.runtime
        while True:
            await self._wanted.until(lambda: self._readers)
            self._look()
            await trio.sleep(_REST_SECONDS)
            self._look()
            controls = [each.session.control.changed for each in runtime.sessions.values()]
            await any_of([runtime.changed, runtime.gate.changed, *controls], _LOOK_SECONDS)

    def _look(self) -> None:
        host = self.host
        view = {
            "gate": host.gate_state,
            "sessions": [session_view(each, host) for each in host.runtime.sessions.values()],
            "approvals": [approval_view(each) for each in host.runtime.gate.waiting()],
        }
        if view != self._view:
            self._view = view
        self.looked.notify()

    @contextmanager
    def _reading(self) -> Iterator[None]:
        self._readers += 1
        self._wanted.notify()
        self._look()
        try:
            yield
        finally:
            self._readers -= 1

    async def _next_view(self, after: Reply) -> Reply:
        await self.looked.until(lambda: self._view is not after)
        return self._view

    async def send_overview(self, viewer: Viewer) -> None:
        view: Reply = {}
        with self._reading(), self.host.viewer():
            while True:
                view = await self._next_view(view)
                await viewer.send("overview", view | {"approvals": list(map(with_time_left, view["approvals"]))})

    async def send_state(self, session: str, viewer: Viewer) -> None:
        """Until the session ends."""
        view: Reply = {}
        sent = None
        with self._reading():
            while True:
                view = await self._next_view(view)
                state = next((each for each in view["sessions"] if each["id"] == session), None)
                if state is None:
                    await trio.sleep(_LOOK_SECONDS)  # Its last steps are still on their way from the journal.
                    return await viewer.send("end", {})
                if state != sent:
                    await viewer.send("state", sent := state)
