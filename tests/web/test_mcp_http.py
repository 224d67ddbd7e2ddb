"""MCP over Streamable HTTP, with the SDK's client."""

from contextlib import asynccontextmanager

import httpx2
import mcp_types as types
import pytest
import trio
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from orvima.mcp.elicitation import READING_SECONDS
from tests.web.support import ERASE, serving

pytestmark = pytest.mark.usefixtures("tidy")


@asynccontextmanager
async def connected(served, mode, query="", **options):
    headers = {"Authorization": f"Bearer {served.mcp_token}"}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=60, trust_env=False) as http,
        Client(streamable_http_client(f"{served.origin}/mcp{query}", http_client=http), mode=mode, **options) as client,
    ):

        async def call(tool, /, **args):
            return (await client.call_tool(f"browse_{tool}", args)).meta["orvima/reply"]

        yield call


@pytest.mark.parametrize(
    ("mode", "queries"), [("legacy", ("", "")), ("auto", ("", "")), ("2026-07-28", ("", "?session=other"))]
)
async def test_each_client_has_tabs_of_its_own_that_last_between_calls(served, site, mode, queries):
    async with connected(served, mode, queries[0]) as first, connected(served, mode, queries[1]) as second:
        await first("navigate", url=site.page("<h1>First</h1>"))
        await second("navigate", url=site.page("<h1>Second</h1>"))
        assert "First" in (await first("snapshot"))["page"]
        assert len(served.agent.get("/sessions").json()["sessions"]) == 2


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_a_held_action_is_put_to_the_client(served, site, mode):
    site.route("/erase", status=204)
    asked = []

    async def decline(context, params):
        asked.append(params.message)
        await trio.sleep(READING_SECONDS)  # As a person would.
        return types.ElicitResult(action="decline")

    async with connected(served, mode, elicitation_callback=decline) as call:
        await call("navigate", url=site.page(ERASE))
        assert (await call("click", selector="button"))["code"] == "denied"
    assert "Delete account" in asked[0]
    assert not site.requests("POST", "/erase")


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_a_long_call_is_picked_up_by_a_later_request(home, mode):
    with serving(home, "--mode", "demo", ORVIMA_CALL_WAIT="0.1") as served:
        async with connected(served, mode) as call:
            codes = [(await call("wait", ms=600)).get("code")]
            while codes[-1] == "under_way":
                codes.append((await call("wait", ms=600)).get("code"))
    assert len(codes) > 1 and codes[-1] is None


def test_a_session_ends_with_its_client_and_a_bad_opening_leaves_none(served):
    http = served.agent.http
    url, accept = f"{served.origin}/mcp", {"Accept": "application/json, text/event-stream"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    with served.human.events("/events?frames=none") as events:
        assert http.post(url, headers=accept, json={"jsonrpc": "2.0", "id": 1, "method": "ping"}).status_code == 400
        opened = http.post(
            url, headers=accept, json={"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
        )
        events.next("overview", lambda overview: len(overview["sessions"]) == 1)
        mine = accept | {"Mcp-Session-Id": opened.headers["mcp-session-id"]}
        assert http.delete(url, headers=mine).status_code == 200
        events.next("overview", lambda overview: not overview["sessions"])
    assert http.post(url, headers=mine, json={"jsonrpc": "2.0", "id": 2, "method": "ping"}).status_code == 404
