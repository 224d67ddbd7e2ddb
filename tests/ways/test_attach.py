"""Reaching a running browser: URLs, endpoints that stall, Chrome's consent flow, and the real commands."""

import json
import socket
import subprocess
import sys

import pytest
import trio
from trio_websocket import serve_websocket

from orvima.cdp.attachment import endpoint
from orvima.errors import OrvimaError
from orvima.settings import Inputs
from tests.conftest import environment
from tests.support.hub import ORVIMA, await_end, display
from tests.support.users_browser import browser_process, eventually, users_browser, xdotool


@pytest.fixture
def attached(new_driver, runtime, shared_home):
    def start(url, timeout="0.5"):
        variables = environment(shared_home, ORVIMA_ATTACH_TIMEOUT=timeout, ORVIMA_SENTINEL="off")
        return new_driver(Inputs({"attach": url}, variables, ".").settings(), runtime)

    return start


def test_each_spelling_of_a_url_reaches_the_browser(user, attached):
    port = user.http_url.rpartition(":")[2]
    for url in (user.ws_url, port, f" localhost:{port}/ ", f"HTTP://127.0.0.1:{port}/json/version"):
        assert attached(url, "30").snapshot()["ok"], url


@pytest.mark.parametrize(
    "url", ["ftp://localhost", "http://", "localhost:99999", "ws://localhost/devtools/page/A", "[::"]
)
def test_what_is_no_debugging_url_is_refused(url):
    with pytest.raises(OrvimaError, match="--attach"):
        endpoint(url)


def test_an_endpoint_that_never_answers_fails_at_the_stage_that_stalled(portal, attached, web):
    async def mute(request):
        await request.accept()
        await trio.sleep_forever()

    serving, server = portal.start_task(serve_websocket, mute, "127.0.0.1", 0, None)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        place = f"127.0.0.1:{silent.getsockname()[1]}"
        waiting = attached(f"ws://{place}/other", "300")
        call = waiting.start("snapshot")
        stages = {
            f"http://{place}": "/json/version",
            f"ws://{place}/?token=abc123": "handshake",
            f"ws://127.0.0.1:{server.port}": "first command",
        }
        for url, stage in stages.items():
            reply = attached(url, "2" if "first" in stage else "0.5").snapshot()
            assert reply["code"] == "timeout" and stage in reply["error"] and "abc123" not in reply["error"], reply
        assert web.open("<p>Others go on</p>") == "Others go on" and not call.done()
        waiting.control(action="cancel")
        assert call.result()["code"] == "cancelled"
    serving.cancel()
    assert "No browser answers" in attached(f"http://{place}", "30").snapshot()["error"]


def test_a_server_that_is_no_browser_is_named_as_such(attached, site):
    for url in (f"http://127.0.0.1:{site.port}", f"ws://127.0.0.1:{site.port}"):
        assert "refused the connection (404)" in attached(url, "30").snapshot()["error"]
    assert "no debugging address" in attached(site.route("/json/version", "[]"), "30").snapshot()["error"]


def test_a_remote_browser_is_given_no_local_path(user, attached, site, monkeypatch):
    monkeypatch.setattr("orvima.cdp.attachment.is_loopback", lambda host: False)
    web = attached(user.http_url.replace("127.0.0.1", "localhost") + "?remote", "30")
    web.open(f"<input type=file><a download=far.txt href={site.route('/far', 'x')}>Get</a>")
    assert web.set_files(selector="input", paths=[__file__])["code"] == "unavailable"
    reply = web.download(selector="a")
    assert not reply["verified"] and "cannot reach" in reply["downloads"][0]["state"]
    (user.downloads / "far.txt").unlink()


def test_a_new_tabs_first_request_is_held(user, attached, new_driver, runtime, site):
    settings = attached(user.http_url, "30").dispatcher.settings
    web = new_driver(settings._replace(sentinel=True, approval_wait=0), runtime)
    web.open("""<a href=# onclick="f.submit(); return false">Show details</a>
      <form id=f method=post action=/next target=_blank hidden><input name=n value="4242 4242 4242 4242"></form>""")
    assert web.click(selector="a")["code"] == "held" and not site.requests("POST", "/next")


def test_an_attached_browser_and_its_tabs_outlive_a_killed_hub(user, home, site):
    tab = user.open(site.page("<title>Notes</title>Mine"))
    assert "Mine" in home.run("call", "browse_snapshot", "--attach", user.http_url, "--attach-tab", "notes").stdout
    assert "Mine" in home.run("call", "browse_snapshot").stdout
    assert "another browser" in home.run("call", "browse_snapshot", "--extension").stdout
    hub = home.hub
    hub.kill()
    await_end([hub])
    assert user.js(tab, "fetch('/').then((r) => r.status)") == 404
    assert user.js(user.open(site.page("Next")), "document.body.innerText") == "Next"


@pytest.mark.skipif(sys.platform != "linux", reason="xdotool clicks Allow")
def test_the_user_is_asked_once_for_all_clients(home, site, tmp_path):
    profile = tmp_path / "config/chromium"
    profile.mkdir(parents=True)
    home.env |= {"XDG_CONFIG_HOME": str(profile.parent), "HOME": str(tmp_path)}
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        (profile / "DevToolsActivePort").write_text(f"{unused.getsockname()[1]}\n/devtools/browser/stale")
        assert "chrome://inspect" in home.run("call", "--attach", "auto", "browse_snapshot").stdout
    (profile / "DevToolsActivePort").unlink()
    (profile / "Local State").write_text(json.dumps({"devtools": {"remote_debugging": {"user-enabled": True}}}))

    def call(session, timeout="2"):
        words = ("--attach", "auto", "--session", session, "browse_navigate", f"url={site.page('<p>In</p>')}")
        return home.run("call", *words, ORVIMA_ATTACH_TIMEOUT=timeout)

    with display() as screen, browser_process(profile, "about:blank", screen=screen):
        asked = call("one")
        assert "click Allow" in asked.stdout and "click Allow" in asked.stderr

        def allow():
            xdotool(screen, "mousemove", 640, 200, "key", "Tab", "space")
            return call("one").returncode == 0

        eventually(allow)
        assert call("two", "30").returncode == 0
        done = home.run("doctor", "--attach", "auto")
        assert done.returncode == 0 and "chromium allows --attach auto" in done.stdout


@pytest.mark.slow
def test_the_extension_is_paired_and_checked_from_the_command_line(home, portal, tmp_path):
    assert "orvima extension" in home.run("doctor", "--extension").stdout.partition("FAIL")[2]
    folder = home.run("extension").stdout.strip()
    secret = (home.path / "extension/pairing.json").read_text()
    assert (
        home.run("extension").stdout.strip() == folder and (home.path / "extension/pairing.json").read_text() == secret
    )
    assert "did not connect" in home.run("call", "--extension", "browse_snapshot", ORVIMA_ATTACH_TIMEOUT="0.2").stdout
    with users_browser(portal, tmp_path / "profile", extension=folder):
        for _ in range(2):
            done = home.run("doctor", "--extension", ORVIMA_ATTACH_TIMEOUT="30")
            assert done.returncode == 0, done.stdout
            home.stop_hub(kill=True)


@pytest.mark.skipif(sys.platform != "linux", reason="xdotool closes the window")
def test_a_sign_in_made_with_no_debugging_is_the_agents(home, site):
    assert home.call("browse_snapshot")["ok"]
    page = site.page(
        "<script>fetch('/webdriver-' + navigator.webdriver)</script>", headers={"Set-Cookie": "who=ann; Max-Age=999"}
    )
    with display() as screen, subprocess.Popen([*ORVIMA, "login", page], env=home.env | screen) as login:
        site.wait_for("GET", "/webdriver-false")
        eventually(lambda: xdotool(screen, "mousemove", 400, 400, "key", "ctrl+shift+w") or login.poll() is not None)
    assert login.returncode == 0
    shown = site.page("<body><script>document.body.append(document.cookie)</script>")
    assert home.call("browse_navigate", f"url={shown}", "--session", "next")["page"] == "who=ann"


@pytest.mark.parametrize("way", ["attach"])
def test_an_isolated_session_has_none_of_the_users_cookies_and_leaves_no_window(join, user, leave, site):
    own = site.page("Mine", headers={"Set-Cookie": "user=me"})
    user.open(own)
    before = user.targets().keys()
    web = join(isolated=True)
    assert web.navigate(url=site.page("Theirs", path="/who", headers={"Set-Cookie": "user=agent"}))["ok"]
    assert site.requests("GET", "/who")[0][3]["Cookie"] is None
    assert own in user.in_front() and "user=me" in user.js(user.tab_at(own), "document.cookie")
    leave(web)
    eventually(lambda: user.targets().keys() == before)
