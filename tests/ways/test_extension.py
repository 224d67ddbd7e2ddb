import json
import time
from contextlib import closing

import pytest
import trio
from trio_websocket import ConnectionClosed, ConnectionRejected, connect_websocket_url, serve_websocket

from orvima.cdp.pairing import Pairing
from orvima.hub.runtime import open_runtime
from tests.support.site import Site
from tests.support.users_browser import eventually, xdotool

pytestmark = pytest.mark.parametrize("way", ["extension"])


def test_its_tabs_are_in_a_named_group_and_the_users_are_out_of_reach(user, join, site):
    private = user.open(site.page("<title>Private</title>"))
    web = join()
    web.open("<title>One</title>")
    web.open_tab()
    groups = "chrome.tabs.query({}).then((tabs) => Promise.all(tabs.map((t) => t.groupId < 0 ? '' : chrome.tabGroups.get(t.groupId).then((g) => g.title + g.id))))"
    grouped = [name for name in user.js(user.worker, groups) if name]
    assert len(grouped) == 2 and grouped[0] == grouped[1] and grouped[0].startswith("Orvima")
    assert "Private" not in str(join(attach_tab="priv").snapshot()["candidates"])
    root = web.dispatcher.session.open_tabs()[1].browser.root
    for method in ("Target.attachToTarget", "Target.closeTarget"):
        with pytest.raises(Exception, match="not shared"):
            user.send(method, root, targetId=private)


def test_a_shared_tab_is_listed_used_and_taken_back(user, join, offer, site):
    tab = offer(site.page("<title>Mail</title>Inbox"))
    web = join()
    assert web.open("<p>Own</p>") == "Own"
    assert web.list_tabs()["tabs"][1] | {"url": ""} == {"tab": "t2", "url": "", "title": "Mail", "users_own": True}
    assert not user.targets()[tab]["attached"] and web.switch_tab(tab="t2")["page"] == "Inbox"
    user.press("Stop sharing", then="This tab")
    assert not web.snapshot()["ok"] and not user.targets()[tab]["attached"]
    assert web.snapshot()["page"] == "Own"


def test_a_shared_tab_that_has_gone_to_the_dashboard_is_neither_shown_nor_scripted(user, join, offer, hub, site):
    tab = offer(site.page("<title>Mail</title>"))
    web = join()
    assert web.list_tabs()["tabs"][0]["title"] == "Mail"
    with closing(Site()) as dashboard:
        hub.own_ports.add(dashboard.port)
        user.js(tab, f"location = '{(url := dashboard.page('') + '#token=abc123')}'")
        eventually(lambda: user.js(user.tab_at(url), "document.readyState == 'complete' && location.hash"))
        assert "abc123" not in str(web.list_tabs())
        assert web.eval(tab="t1", expression="did('ran')")["code"] == "blocked" and user.js(tab, "log") == []


def test_the_stop_button_holds_until_the_user_resumes(user, join, holding, outcome):
    web = holding()
    user.press("Stop Orvima", then="Stopped")
    try:
        for reply in (web.snapshot(), web.snapshot(), join().open_tab()):
            assert reply["code"] == "unavailable" and "user has stopped" in reply["error"], reply
        assert not any(info["attached"] for info in user.targets().values())
        assert outcome(web) == ["failed"]
    finally:
        user.press("Resume", then="Connected")
    assert "Refresh" in web.snapshot()["page"]


def dismiss_bar(user, screen, web):
    tab = user.tab_at(web.opened["url"])
    eventually(lambda: xdotool(screen, "mousemove", 1260, 125, "click", 1) or not user.targets()[tab]["attached"])


def test_dismissing_the_bar_does_not_send_a_held_request(user, holding, outcome, screen, site):
    user.open(site.page("Mine"))
    dismiss_bar(user, screen, web := holding())
    assert outcome(web) == ["failed"] and "never left" in web.snapshot()["held_requests"][0]
    assert not site.requests("DELETE", "/api/notes/7")


def test_a_dismissed_debugging_bar_gives_an_error_and_then_it_attaches_again(user, join, screen, site):
    user.open(site.page("Mine"))
    web = join()
    web.open("<input value=kept><button onclick=\"setTimeout(() => (textContent = 'Done'), 200)\">Go</button>")
    dismiss_bar(user, screen, web)
    reply = web.snapshot()
    assert reply["code"] == "unavailable" and "dismissed" in reply["error"]
    assert '"kept"' in web.snapshot()["page"] and "Done" in web.click(selector="button")["changes"]


def test_it_keeps_its_tabs_when_its_worker_is_ended(user, holding, outcome):
    web = holding()
    eventually(lambda: user.js(user.worker, "chrome.storage.session.get('paused').then((kept) => kept.paused?.length)"))
    browser = web.dispatcher.session.open_tabs()[1].browser
    user.send("Target.closeTarget", targetId=user.worker)
    eventually(lambda: not browser.alive)
    assert web.snapshot()["code"] == "crashed"
    assert "Refresh" in web.snapshot(tab="t1")["page"] and outcome(web) == ["failed"]


@pytest.mark.slow
def test_it_keeps_its_tabs_through_an_idle_minute(join):
    web = join()
    web.open("<button onclick=this.remove()>Go</button>")
    time.sleep(65)  # The browser's own clock for suspending a worker cannot be wound on.
    assert web.click(ref="e1")["verified"]


def test_it_finds_the_next_hub(portal, join, paired_home):
    for text in ("First", "Second"):
        with portal.wrap_async_context_manager(open_runtime(paired_home)) as runtime:
            assert join(runtime).open(f"<p>{text}</p>") == text


def test_only_the_paired_extension_can_connect(portal, user, join, paired_home, site):
    web = join()
    web.open("<p>Here</p>")
    pairing = Pairing(paired_home)
    relay = json.loads((pairing.folder / "relay.json").read_text())
    port, address = str(relay["port"]), f"ws://127.0.0.1:{relay['port']}"
    good = f"{address}/n/{pairing.proof('extension', port, relay['challenge'], 'n')}"

    async def status(url, origin="chrome-extension://abc"):
        try:
            async with trio.open_nursery() as nursery:
                socket = await connect_websocket_url(nursery, url, extra_headers=[(b"Origin", origin.encode())])
                await socket.get_message()
                await socket.get_message()
        except ExceptionGroup as group:
            [error] = group.exceptions
            return error.status_code if isinstance(error, ConnectionRejected) else error.reason.code

    page = user.open(site.page(""))
    knock = f"new Promise((done) => Object.assign(new WebSocket('{good}'), {{onopen: () => done('in'), onerror: () => done('out')}}))"
    assert user.js(page, knock) == "out"
    stale = f"{address}/n/{pairing.proof('extension', port, 'earlier', 'n')}"
    assert [portal.call(status, url) for url in (f"{address}/", f"{address}/n/{'0' * 64}", stale)] == [403] * 3
    # A second browser with the secret is told that the first has the hub, and its proof serves once.
    assert [portal.call(status, good) for _ in range(2)] == [4409, 403]
    assert web.snapshot()["page"] == "Here"


def test_it_obeys_no_listener_that_lacks_the_secret(portal, user, paired_home, way):
    pairing, heard = Pairing(paired_home), []

    async def pretend():
        async def serve(request):
            socket = await request.accept()
            heard.append(request.path)
            try:
                await socket.send_message("0" * 64)
                await socket.send_message(json.dumps({"id": 1, "method": "Target.createTarget", "params": {}}))
                heard.append(await socket.get_message())
            except ConnectionClosed:
                pass
            nursery.cancel_scope.cancel()

        with trio.fail_after(30):
            async with trio.open_nursery() as nursery:
                server = await nursery.start(serve_websocket, serve, "127.0.0.1", 0, None)
                pairing.announce({"port": server.port, "challenge": "mock"})

    before = user.targets().keys()
    portal.call(pretend)
    pairing.announce({})
    assert len(heard) == 1 and pairing.secret() not in heard[0] and user.targets().keys() == before
