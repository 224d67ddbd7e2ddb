from contextlib import ExitStack

import pytest
from mcp import Client

from orvima.mcp.server import build_server

SHOP = """<form onsubmit="did('paid'); return false" method=post><p>Total <b>$20.00</b></p>
  <label>Note <input name=note oninput="did('typed')"></label><button>Place order</button></form>"""
FILL = {"tool": "browse_fill", "args": {"selector": "input", "text": "Ring twice"}}
PAY = {"tool": "browse_click", "args": {"selector": "button"}}


class Connected:
    """The SDK's client, on a server in this process."""

    def __init__(self, driver, client):
        self.driver, self.client = driver, client

    def set(self, **settings):
        self.driver.dispatcher.settings = self.driver.dispatcher.settings._replace(**settings)

    async def reply(self, tool, args):
        return (await self.client.call_tool(f"browse_{tool}", args)).meta["orvima/reply"]

    def call(self, tool, /, **args):
        return self.driver.portal.call(self.reply, tool, args)

    def start(self, tool, /, **args):
        return self.driver.portal.start_task_soon(self.reply, tool, args)


@pytest.fixture(params=["legacy", "auto"])
def mode(request):
    """The revisions with a handshake, and 2026-07-28."""
    return request.param


@pytest.fixture
def connect(gated, portal):
    with ExitStack() as stack:

        def connect(mode="auto", human=None, **settings):
            client = Client(build_server(gated.dispatcher), mode=mode, elicitation_callback=human)
            connected = Connected(gated, stack.enter_context(portal.wrap_async_context_manager(client)))
            connected.set(**settings)
            return connected

        yield connect
