"""--isolated, --profile and --proxy, from each interface."""

import json
import os
import signal
from contextlib import closing

import psutil
import pytest

from bench.effects.apps import gitea
from bench.effects.apps.app import PASSWORD
from orvima.errors import OrvimaError
from orvima.hub.runtime import open_session
from orvima.settings import Inputs
from tests.conftest import environment, headless
from tests.support import locked_site
from tests.support.hub import ORVIMA, await_end, display
from tests.support.locked_site import LockedSite
from tests.support.users_browser import eventually
from tests.web.support import serving


def signing_in(site, name):
    return site.page("In", headers={"Set-Cookie": f"user={name}; Max-Age=3600"})


def last_cookie(site):
    return site.requests("GET", "/who")[-1][3]["Cookie"]


@pytest.fixture
def who(site):
    return site.route("/who", "Seen")


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ({"isolated": True, "extension": True}, "extension cannot"),
        ({"isolated": True, "attach": "9222", "attach_tab": "bank"}, "--attach-tab"),
        ({"isolated": True, "profile": "work"}, "either --isolated"),
        ({"isolated": True, "mode": "demo"}, "Demo mode"),
        ({"profile": "work", "attach": "auto"}, "--profile is for a browser that Orvima starts"),
        ({"proxy": "127.0.0.1:3128", "extension": True}, "--proxy is for a browser that Orvima starts"),
        *(({"profile": name}, "cannot name a profile") for name in ("", "../up", "a b", "work\n", "x" * 41)),
        *(({"proxy": url}, "--proxy takes an http") for url in ("", "ftp://a:1", "a:99999", "a:1;b:2", "http://a/b")),
        ({"proxy": "http://ann:hunter2@a:1"}, "^(?!.*hunter2).*takes no password"),
    ],
)
def test_what_cannot_be_done_is_refused(flags, words):
    with pytest.raises(OrvimaError, match=words):
        Inputs(flags, {}, ".").settings()


def test_a_named_session_keeps_its_cookies_when_a_command_leaves_out_the_flag(home, site, who):
    home.call("browse_navigate", f"url={signing_in(site, 'shared')}")
    home.call("browse_list_tabs", "--session=ann", "--isolated")
    home.call("browse_navigate", f"url={who}", "--session=ann")
    assert last_cookie(site) is None
    refused = home.call("browse_navigate", f"url={who}", "--isolated")
    assert "began without --isolated" in refused["error"] and len(site.requests("GET", "/who")) == 1
    home.stop_hub()
    ended = home.call("browse_navigate", f"url={who}", "--session=ann")
    assert "had --isolated, and has ended" in ended["error"] and len(site.requests("GET", "/who")) == 1


@pytest.mark.slow
def test_install_writes_the_flags_and_login_refuses_isolated(home):
    entry = json.loads(home.run("install", "cursor", "--print", "--profile", "work", "--proxy", "127.0.0.1:1").stdout)
    assert entry["mcpServers"]["orvima-work"]["args"][-4:] == ["--profile", "work", "--proxy", "127.0.0.1:1"]
    assert "--profile NAME" in home.run("login", "--isolated").stderr


@pytest.mark.slow
async def test_nested_python_sessions_and_a_profile_that_lasts(tmp_path, monkeypatch, site, who):
    for name, value in environment(tmp_path).items():
        monkeypatch.setitem(os.environ, name, value)
    async with open_session(headless=True, profile="Work") as work, open_session(headless=True) as usual:
        await work.call("browse_navigate", {"url": signing_in(site, "work")})
        assert (await usual.call("browse_navigate", {"url": who}))["ok"]
        assert last_cookie(site) is None
    async with open_session(headless=True, profile="work") as work:
        await work.call("browse_navigate", {"url": who})
        assert last_cookie(site) == "user=work"


@pytest.mark.slow
async def test_two_mcp_clients_and_a_browser_crash(home, site, who):
    async with home.client("--headless") as usual, home.client("--headless", "--isolated") as ann:
        await usual.call_tool("browse_navigate", {"url": signing_in(site, "shared")})
        await ann.call_tool("browse_navigate", {"url": signing_in(site, "ann")})
        await ann.call_tool("browse_navigate", {"url": who})
        assert last_cookie(site) == "user=ann"
        [browser] = [each for each in home.hub.children() if "--headless" in each.cmdline()]
        browser.kill()
        await_end([browser])
        assert "crashed" in (await ann.call_tool("browse_snapshot", {})).content[0].text
        await usual.call_tool("browse_navigate", {"url": signing_in(site, "shared")})
        assert not (await ann.call_tool("browse_navigate", {"url": who})).is_error
        assert last_cookie(site) is None


@pytest.mark.slow
def test_over_http_an_agent_cannot_leave_the_cookies_that_it_was_given(home, site, who):
    with serving(home, "--profile", "work") as served:
        api = served.agent
        with api.session() as work, api.session(isolated=True) as ann:
            api.call(work, "navigate", url=signing_in(site, "work"))
            assert api.call(ann, "navigate", url=who)["ok"] and last_cookie(site) is None
            listed = [(each["isolated"], each["profile"]) for each in api.get("/sessions").json()["sessions"]]
            assert listed == [(False, "work"), (True, None)]
        assert api.post("/sessions", profile="bank").json()["code"] == "blocked"
        assert served.human.post("/sessions", profile="bank").json()["profile"] == "bank"
        assert served.human.post("/sessions", profile="../up").status_code == 400


@pytest.mark.slow
def test_login_opens_the_named_profile_and_closes_no_other(home, site, who):
    home.call("browse_navigate", f"url={who}")
    home.call("browse_navigate", f"url={who}", "--session=work", "--profile=work")
    url = site.page("<script>document.cookie = 'user=work; Max-Age=3600'; fetch('/done')</script>")
    with display() as screen, psutil.Popen([*ORVIMA, "login", "--profile=work", url], env=home.env | screen) as login:
        site.wait_for("GET", "/done")
        login.send_signal(signal.SIGINT)
    assert home.call("browse_snapshot")["ok"]
    eventually(lambda: home.call("browse_navigate", f"url={who}", "--session=work")["ok"])
    assert last_cookie(site) == "user=work"


@pytest.mark.slow
def test_two_sessions_are_signed_in_to_one_gitea_as_different_users(new_driver, runtime, shared_home):
    with gitea.running() as app:
        users = {name: new_driver(headless(shared_home).with_cookies(True, None), runtime) for name in ("alice", "bob")}
        for name, web in users.items():
            web.navigate(url=f"{app.url}user/login")
            web.fill(selector="#user_name", text=name)
            web.fill(selector="#password", text=PASSWORD)
            assert web.click(selector="form .primary.button")["verified"]
        for name, web in users.items():
            assert web.navigate(url=f"{app.url}user/settings")["ok"]
            assert web.js("document.querySelector('#username').value") == name
        assert "status" not in users["alice"].navigate(url=f"{app.url}alice/notes")
        assert users["bob"].navigate(url=f"{app.url}alice/notes")["status"] == 404
        assert (
            "/user/login" in new_driver(headless(shared_home), runtime).navigate(url=f"{app.url}user/settings")["url"]
        )


def test_a_proxy_carries_the_traffic_once_its_sign_in_is_answered(new_driver, tmp_path, site):
    with closing(LockedSite(proxy=True)) as proxy:
        address = f"127.0.0.1:{proxy.port}"
        stored = {
            "PROXY": locked_site.PASSWORD,
            "PROXY_SITE": address,
            "SHOP": "shop-Pass-1",
            "SHOP_SITE": "http://shop.test",
        }
        variables = environment(tmp_path, **{f"ORVIMA_SECRET_{name}": value for name, value in stored.items()})
        web = new_driver(Inputs({"headless": True, "proxy": address}, variables, ".").settings())
        local = site.page("Direct")
        for url in ("http://shop.test/", local):
            proxy.route(url, "By the proxy")
        assert web.navigate(url="http://shop.test/")["dialog"]["message"].startswith(f"The proxy http://{address} asks")
        assert web.dialog(username=locked_site.USER, text="{{secret:SHOP}}")["code"] == "blocked"
        assert "By the proxy" in web.dialog(username=locked_site.USER, text="{{secret:PROXY}}")["page"]
        assert "By the proxy" in web.navigate(url=local)["page"] and not site.received
