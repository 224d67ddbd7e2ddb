"""`orvima mcp` and the hub, as real processes behind a real MCP client."""

import json
import socket
import stat
import subprocess
import threading

import pytest
import trio

from orvima.hub.protocol import HOST, Address, encode
from tests.support.hub import ORVIMA, await_end, display


async def call(client, tool, **args):
    result = await client.call_tool(f"browse_{tool}", args)
    assert result.is_error == (not result.meta["orvima/reply"]["ok"])
    assert result.structured_content is None
    return result.meta["orvima/reply"]


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_what_a_client_is_offered_and_told(home, site, mode):
    async with home.client("--headless", mode=mode) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        listed = [[tool.name, tool.description, tool.input_schema] for tool in tools.values()]
        assert len(json.dumps(listed)) + 40 * len(tools) <= 12_000 and "untrusted" in client.instructions
        assert tools["browse_find"].annotations.read_only_hint and tools["browse_click"].annotations.destructive_hint

        assert (await call(client, "click", ref=[]))["code"] == (await call(client, "nope"))["code"] == "bad_argument"
        assert not home.hub.children(), "a browser started before a call needed it"
        await call(client, "navigate", url=site.page("<button onclick=\"textContent='Done \\ud83d'\">Go</button>"))
        result = await client.call_tool("browse_click", {"ref": "e1"})
        assert (
            result.content[0].text == f"ok, verified\nchanges (untrusted):\n {result.meta['orvima/reply']['changes']}"
        )
        result = await client.call_tool("browse_screenshot")
        assert result.content[1].mime_type == "image/jpeg" and "image" not in result.meta["orvima/reply"]


async def test_two_clients_share_one_browser_and_never_a_tab(home, site):
    async with home.client("--headless") as one, home.client("--headless") as two:
        async with trio.open_nursery() as nursery:
            for client, name in ((one, "one"), (two, "two")):
                url = site.page(f"<a href={site.page('', path=f'/{name}-popup')} target=_blank>Go</a>", path=f"/{name}")
                nursery.start_soon(lambda client=client, url=url: call(client, "navigate", url=url))
        await call(one, "click", selector="a")
        paths = [[tab["url"].split("/")[-1] for tab in (await call(each, "list_tabs"))["tabs"]] for each in (one, two)]
        assert paths == [["one", "one-popup"], ["two"]] and len(home.hub.children()) == 1
        assert (await call(two, "close_tab", tab="t2"))["code"] == "not_found"
        async with home.client(DISPLAY=":1") as visible:
            assert "with --headless" in (await call(visible, "snapshot"))["error"]


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_a_cancelled_call_stops_its_wait_and_its_input(home, site, mode):
    steps = [{"tool": "browse_wait", "args": {"ms": 300_000}}, {"tool": "browse_click", "args": {"ref": "e1"}}]
    async with home.client("--headless", mode=mode) as client:
        await call(client, "navigate", url=site.page("<button onclick=did(1)>Go</button>"))
        messages = []
        with trio.CancelScope() as scope:

            async def progress(done, total, message):
                messages.append(message)
                if "running" in message:
                    scope.cancel()

            await client.call_tool("browse_batch", {"steps": steps}, progress_callback=progress)
        assert messages[0] == "Step 1 of 2: browse_wait"
        with trio.fail_after(30):  # The tab would be busy for five minutes.
            assert (await call(client, "eval", expression="log"))["result"] == []


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_a_client_outlives_its_hub(home, site, mode):
    site.route("/cart", hold=threading.Event())
    async with home.client("--headless", mode=mode) as client, trio.open_nursery() as nursery:
        await call(
            client, "navigate", url=site.page("<form method=post action=/cart><button>Add to cart</button></form>")
        )
        family = home.hub.children(recursive=True)

        async def kill():
            await trio.to_thread.run_sync(site.wait_for, "POST", "/cart")
            home.hub.kill()

        nursery.start_soon(kill)
        assert (await call(client, "click", ref="e1"))["code"] == "outcome_unknown"
        assert (await call(client, "navigate", url=site.page("<p>Back</p>")))["page"] == "Back"
        await trio.to_thread.run_sync(await_end, family)
    assert len(site.requests("POST", "/cart")) == 1


async def test_a_headless_hub_leaves_by_itself_and_its_cookies_are_saved(home, site):
    login = site.page("<p>In</p>", headers={"Set-Cookie": "login=ann; Max-Age=3600"})
    async with home.client("--headless") as client:
        await call(client, "navigate", url=login)
        processes = [home.hub, *home.hub.children(recursive=True)]
    await trio.to_thread.run_sync(await_end, processes)
    async with home.client("--headless") as client:
        await call(client, "navigate", url=site.page("", path="/account"))
    assert site.requests("GET", "/account")[0][3]["Cookie"] == "login=ann"
    assert not (home.path / "hub.log").read_text()


@pytest.mark.slow
async def test_a_visible_browser_keeps_a_session_cookie_across_clients(home, site):
    with display() as screen:
        async with home.client(**screen) as client:
            await call(client, "navigate", url=site.page("<p>In</p>", headers={"Set-Cookie": "session=ann"}))
            hub = home.hub
        with pytest.raises(AssertionError):  # A hub with no window would have left by now.
            await trio.to_thread.run_sync(await_end, [hub], 8)
        async with home.client(**screen) as client:
            assert "tabs" not in await call(client, "list_tabs")
            await call(client, "navigate", url=site.page("<button onclick=this.remove()>Go</button>", path="/account"))
            await call(client, "open_tab")
            assert (await call(client, "screenshot", tab="t1"))["ok"]
            assert (await call(client, "click", tab="t1", ref="e1"))["verified"]
        assert site.requests("GET", "/account")[0][3]["Cookie"] == "session=ann"
        home.stop_hub()


def test_controllers_that_start_together_get_one_hub(home):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    controllers = [subprocess.Popen([*ORVIMA, "mcp"], env=home.env, **pipes) for _ in range(6)]
    for each in controllers:
        each.stdin.write(encode({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}))
        each.stdin.write(encode({"jsonrpc": "2.0", "id": 2, "method": "ping"}))
        each.stdin.flush()
    assert all("result" in json.loads(each.stdout.readline()) for each in controllers * 2)
    assert sum(each.status == "ESTABLISHED" for each in home.hub.net_connections()) == 6
    assert [each.communicate() and each.returncode for each in controllers] == [0] * 6
    assert [stat.S_IMODE(path.stat().st_mode) for path in (home.path, home.path / "hub.json")] == [0o700, 0o600]


def test_the_hub_serves_nobody_without_the_token(home):
    home.call("browse_control")
    with socket.create_connection((HOST, Address.read(home.path).port)) as stranger, stranger.makefile("rb") as lines:
        stranger.sendall(encode({"nonce": "n"}))
        challenge = json.loads(lines.readline())
        stranger.sendall(encode({"proof": challenge["proof"], "kind": "call"}))
        assert lines.readline() == b""


def test_a_controller_tells_nothing_to_a_listener_that_is_not_its_hub(home):
    heard = []

    def pretend(listener):
        with listener.accept()[0] as peer, peer.makefile("rb") as lines:
            first = lines.readline()
            peer.sendall(encode({"nonce": "n", "proof": "0" * 64}))
            heard.append(first + lines.read())

    with socket.create_server((HOST, 0)) as listener:
        home.path.mkdir()
        Address(listener.getsockname()[1], "old-token", 1 << 22).write(home.path)
        thread = threading.Thread(target=pretend, args=(listener,))
        thread.start()
        assert home.call("browse_control", ORVIMA_LLM_KEY="s3cret")["ok"]
        thread.join()
    assert [list(json.loads(each)) for each in heard] == [["nonce"]]


def test_another_version_takes_over_only_an_idle_hub(home, site):
    def as_other_version():
        script = "import orvima; orvima.__version__ = '9'; from orvima.cli.main import main; raise SystemExit(main())"
        return subprocess.run([ORVIMA[0], "-c", script, "call", "browse_control"], env=home.env, capture_output=True)

    home.call("browse_control")
    idle = home.hub
    as_other_version()
    await_end([idle], 4)
    home.call("browse_navigate", f"url={site.page('<p>Busy</p>')}")
    assert b"serving other clients" in as_other_version().stderr
    assert home.call("browse_snapshot")["page"] == "Busy"
