"""The CDP connection, which every session in a browser shares."""

import gc
import json
import weakref

import pytest
import trio

from orvima.cdp.connection import Connection
from orvima.errors import OrvimaError


class Browser:
    """Answers every command but `Never.answered`."""

    def __init__(self):
        self._answers, self._inbox = trio.open_memory_channel(100)

    async def send(self, messages):
        for message in map(json.loads, messages):
            if message["method"] != "Never.answered":
                await self._answers.send(json.dumps({"id": message["id"], "result": {"echo": message["method"]}}))

    async def receive(self):
        return [await self._inbox.receive()]


async def test_a_failing_callback_does_not_end_the_connection(nursery, caplog):
    connection = Connection(Browser())
    nursery.start_soon(connection.run)
    connection.root.post("First.command").on_done(lambda: 1 / 0)
    gc.collect()
    assert await connection.root.send("Second.command") == {"echo": "Second.command"}
    assert "ZeroDivisionError" in caplog.text


async def test_commands_that_timed_out_are_forgotten(nursery, autojump_clock, monkeypatch):
    connection, commands = Connection(Browser()), weakref.WeakSet()
    nursery.start_soon(connection.run)
    post = connection.post
    monkeypatch.setattr(connection, "post", lambda *args: commands.add(command := post(*args)) or command)
    for _ in range(20):
        with pytest.raises(OrvimaError, match="did not answer"):
            await connection.root.send("Never.answered")
    await connection.root.send("Later.command")
    gc.collect()
    assert "Never.answered" not in [each.method for each in commands]
