"""Cookies outlast each ordinary way in which the browser or its last tab ends."""

import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing, suppress

import psutil
import pytest

from orvima.settings import Inputs
from tests.conftest import environment
from tests.support.hub import ORVIMA, await_end, display
from tests.support.users_browser import eventually

SHOW = "<body><script>document.body.append(document.cookie || 'none')</script>"
slow = lambda *values: pytest.param(*values, marks=pytest.mark.slow)  # noqa: E731


def on_disk(home):
    for file in home.path.glob("profile/*/Default/**/Cookies"):
        with suppress(sqlite3.Error), closing(sqlite3.connect(f"{file.as_uri()}?immutable=1", uri=True)) as db:
            return db.execute("SELECT name FROM cookies").fetchall()
    return None


@pytest.mark.parametrize("ending", ["shutdown", slow("browser killed"), slow("hub killed"), slow("display gone")])
def test_a_lasting_cookie_is_saved_however_the_browser_ends(home, site, ending):
    url = site.page("", headers={"Set-Cookie": "who=ann; Max-Age=3600"})
    with ExitStack() as desktop:
        screen = desktop.enter_context(display()) if ending == "display gone" else {}
        assert (
            home.run("call", *["--headless"] * (not screen), "browse_navigate", f"url={url}", **screen).returncode == 0
        )
        hub = home.hub
        family = hub.children(recursive=True)
        if ending != "hub killed":
            eventually(lambda: on_disk(home), 20)  # By itself the browser would wait for 30 s.
    if ending == "shutdown":
        for process in (family[0], hub):
            process.terminate()
        await_end([hub])
    elif ending != "display gone":
        (hub if ending == "hub killed" else family[0]).kill()
    if ending != "hub killed":  # There, the next start itself must wait for the old browser.
        await_end(family)
    assert home.call("browse_navigate", "--session=next", f"url={site.page(SHOW)}")["page"] == "who=ann"


@pytest.mark.parametrize("visible", [False, slow(True)], ids=["headless", "visible"])
def test_closing_the_last_tab_signs_nobody_out(new_driver, tmp_path, visible):
    with ExitStack() as desktop:
        screen = desktop.enter_context(display()) if visible else {}
        web = new_driver(Inputs({"headless": not visible}, environment(tmp_path, **screen), str(tmp_path)).settings())
        web.open("", headers={"Set-Cookie": "session=ann"})
        browser = web.portal.call(web.dispatcher.session.pick_tab, web.dispatcher.settings, None).browser
        for _ in range(2):
            assert web.js("navigator.webdriver") is False
            (closed,) = browser.owners
            assert web.close_tab()["ok"] and "tabs" not in web.list_tabs()
            eventually(lambda closed=closed: closed not in browser.targets)
            assert web.open(SHOW) == "session=ann"
            eventually(lambda: len(browser.targets) == 1)
        assert visible or "Headless" in web.js("navigator.userAgent"), "the browser is disguised"


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="signals a process group")
@pytest.mark.parametrize("name", ["SIGINT", "SIGHUP"])
def test_a_sign_in_is_saved_when_login_is_interrupted_or_its_terminal_closes(home, site, name):
    page = site.page("<script>fetch('/in')</script>", headers={"Set-Cookie": "who=ann; Max-Age=3600"})
    with display() as screen:
        with subprocess.Popen([*ORVIMA, "login", page], env=home.env | screen, process_group=0) as login:
            site.wait_for("GET", "/in")
            (browser,) = psutil.Process(login.pid).children()
            os.killpg(login.pid, getattr(signal, name))
        if name == "SIGHUP":  # The window stays, for the person to close.
            assert "open in another browser" in home.call("browse_snapshot")["error"]
            browser.send_signal(signal.SIGINT)
        assert home.call("browse_navigate", f"url={site.page(SHOW)}")["page"] == "who=ann"


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="names a display")
def test_login_can_be_interrupted_while_it_checks_the_profile(home, tmp_path):
    (browser := tmp_path / "browser").write_text(f"#!/bin/sh\ntouch {tmp_path}/started\nexec cat <&3\n")
    browser.chmod(0o755)
    env = home.env | {"ORVIMA_BROWSER_PATH": str(browser), "DISPLAY": "unused"}
    with subprocess.Popen([*ORVIMA, "login"], env=env, stderr=subprocess.PIPE) as login:
        eventually((tmp_path / "started").exists)
        login.send_signal(signal.SIGINT)
        assert (login.stderr.read(), login.wait()) == (b"", 130)
