"""Server-sent events. Nothing is queued: a source waits for its viewer, and then sends what is newest."""

import json
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from typing import Any, cast

import trio
from quart import Response, current_app

from orvima.errors import Reply

_HEARTBEAT_SECONDS = 5.0


class Viewer:
    def __init__(self, channel: trio.MemorySendChannel[bytes]) -> None:
        self._channel = channel

    async def send(self, event: str, data: Reply, cursor: int | None = None) -> None:
        resume = "" if cursor is None else f"id: {cursor}\n"
        await self._channel.send(f"event: {event}\n{resume}data: {json.dumps(data)}\n\n".encode())


# Sends events for as long as it runs. The stream ends when any of its sources returns.
Source = Callable[[Viewer], Awaitable[None]]


def event_stream(sources: Sequence[Source]) -> Response:
    response = current_app.response_class("", mimetype="text/event-stream")
    response.response = cast(Any, _opened(sources))
    response.timeout = None
    del response.headers["Content-Length"]
    return response


@asynccontextmanager
async def _opened(sources: Sequence[Source]) -> AsyncIterator[trio.MemoryReceiveChannel[bytes]]:
    """Quart enters a response's body and then iterates over it, so no generator holds the nursery."""
    send, receive = trio.open_memory_channel[bytes](0)
    async with trio.open_nursery() as nursery:
        nursery.start_soon(_feed, sources, send)
        yield receive


async def _feed(sources: Sequence[Source], channel: trio.MemorySendChannel[bytes]) -> None:
    async def run(source: Source) -> None:
        await source(Viewer(channel))
        nursery.cancel_scope.cancel()

    async with channel, trio.open_nursery() as nursery:
        for source in sources:
            nursery.start_soon(run, source)
        while True:  # So that each side can tell a quiet stream from a dead one.
            await trio.sleep(_HEARTBEAT_SECONDS)
            await channel.send(b":\n\n")
