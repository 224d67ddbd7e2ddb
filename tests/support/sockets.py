"""A loopback WebSocket server that records what really reached it, and answers each message."""

from contextlib import contextmanager, suppress

import trio
from trio_websocket import ConnectionClosed, serve_websocket

from orvima.actors import Signal

CLOSED = "(closed)"


class SocketServer:
    def __init__(self, portal):
        self.received = []
        self.url = ""
        self._portal = portal
        self._changed = Signal()

    async def serve(self, request):
        socket = await request.accept()
        with suppress(ConnectionClosed):
            while True:
                self._note(await socket.get_message())
                await socket.send_message(f"Got {len(self.received)}")
        self._note(CLOSED)

    def _note(self, message):
        self.received.append(message)
        self._changed.notify()

    def wait_for(self, message):
        async def wait():
            with trio.fail_after(20):
                await self._changed.until(lambda: message in self.received)

        self._portal.call(wait)


@contextmanager
def socket_server(portal):
    server = SocketServer(portal)
    task, listening = portal.start_task(
        lambda task_status: serve_websocket(server.serve, "127.0.0.1", 0, None, task_status=task_status)
    )
    server.url = f"ws://127.0.0.1:{listening.port}/live"
    try:
        yield server
    finally:
        task.cancel()
