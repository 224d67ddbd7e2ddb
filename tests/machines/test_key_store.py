"""A profile opens with the key store that it was made with, or not at all."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from orvima import system
from orvima.cdp.key_store import KeyStore, key_stores_to_try
from orvima.cdp.stored_cookies import StoredCookies
from orvima.errors import OrvimaError
from orvima.settings import Launch
from tests.machines.conftest import Keyring, call_from_client
from tests.support.hub import ORVIMA, display
from tests.support.users_browser import eventually, xdotool

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a choice of key stores")
SIGN_IN = {"Set-Cookie": "who=ann; Max-Age=3600"}


def profile_in(home):
    (profile,) = (home.path / "profile").iterdir()
    return profile


def stored(home):
    """Each cookie on disk, with the tag of its key: v11 for a keyring's, and v10 for the browser's built-in one."""
    with closing(sqlite3.connect(next(profile_in(home).glob("Default/**/Cookies")))) as db:
        return dict(db.execute("SELECT name, CAST(substr(encrypted_value, 1, 3) AS TEXT) FROM cookies"))


def sign_in(home, site, desktop):
    assert home.call("browse_navigate", f"url={site.page('', headers=SIGN_IN)}", **desktop)["ok"]
    home.stop_hub()


def cookies_seen(home, site, desktop, *flags):
    """What a page sees after a start from a client that strips the environment, or why there was no start."""
    url = site.page("<body><script>document.body.append(document.cookie)</script>")
    reply = call_from_client(home, desktop, "browse_navigate", f"url={url}", *flags)
    home.stop_hub()
    return reply.get("page") or reply.get("error")


def test_sign_ins_survive_a_stripped_environment_and_a_keyring_that_is_gone_or_locked(home, site, keyring):
    with keyring.session() as desktop:
        sign_in(home, site, desktop)
        assert stored(home) == {"who": "v11"}
        # The client has no bus either, so only the profile knows where its keyring is.
        assert cookies_seen(home, site, {}, "--headless") == "who=ann"
    refusal = cookies_seen(home, site, {}, "--headless")
    assert "cannot be reached" in refusal and "They are kept" in refusal
    with keyring.session(unlocked=False) as desktop:
        assert "Unlock it" in cookies_seen(home, site, desktop, "--headless")
    (profile_in(home) / "orvima-key-store.json").unlink()  # As in a profile that an earlier Orvima made.
    with keyring.session() as desktop, display() as screen:
        assert cookies_seen(home, site, desktop | screen | {"XDG_CURRENT_DESKTOP": "KDE"}) == "who=ann"
    assert stored(home) == {"who": "v11"} and not any(profile_in(home).glob("**/*orvima-copy"))


@pytest.mark.slow
def test_a_sign_in_from_orvima_login_outlasts_each_wrong_way_to_open_its_profile(home, site, keyring, tmp_path):
    page = site.page("<script>fetch('/in')</script>", headers=SIGN_IN)
    with display() as screen:
        with (
            keyring.session() as desktop,
            subprocess.Popen([*ORVIMA, "login", page], env=home.env | screen | desktop) as login,
        ):
            site.wait_for("GET", "/in")
            assert "`orvima login`" in home.call("browse_snapshot", **desktop)["error"]
            eventually(lambda: xdotool(screen, "mousemove", 400, 400, "key", "ctrl+shift+w") or login.poll() == 0)
        home.stop_hub()
        assert stored(home) == {"who": "v11"}
        assert "cannot be reached" in home.run("login", **screen).stderr
        assert "FAIL  profile" in home.run("doctor", "--headless").stdout
        with Keyring(tmp_path / "another").session() as reset:
            assert "If it was reset" in home.run("login", **screen, **reset).stderr
            assert "If it was reset" in cookies_seen(home, site, reset, "--headless")
    with keyring.session() as desktop:
        basic = {"ORVIMA_BROWSER_ARGS": f"{home.env['ORVIMA_BROWSER_ARGS']} --password-store=basic"}
        assert "Take that flag out" in home.call("browse_snapshot", **desktop, **basic)["error"]
        home.stop_hub()
        # As a hub leaves them that is killed just after a browser has deleted what it could not read.
        file = next(profile_in(home).glob("Default/**/Cookies"))
        shutil.copy(file, file.with_name("Cookies.orvima-copy"))
        with closing(sqlite3.connect(file)) as db, db:
            db.execute("DELETE FROM cookies")
        assert cookies_seen(home, site, desktop, "--headless") == "who=ann"


@pytest.mark.slow
def test_a_profile_made_with_no_keyring_never_comes_to_need_one(home, site, keyring):
    sign_in(home, site, {})
    with keyring.session() as desktop:
        more = site.page("", headers={"Set-Cookie": "also=bo; Max-Age=3600"})
        assert home.call("browse_navigate", f"url={more}", **desktop)["ok"]
        home.stop_hub()
    assert stored(home) == {"who": "v10", "also": "v10"}
    assert cookies_seen(home, site, {}, "--headless") == "who=ann; also=bo"


KDE = {"XDG_CURRENT_DESKTOP": "KDE", "KDE_SESSION_VERSION": "5"}


@pytest.mark.parametrize(
    ("tag", "recorded", "desktop", "on_bus", "tried"),
    [
        (None, None, KDE, ["gnome-libsecret", "kwallet5"], ["kwallet5"]),
        (None, None, {}, ["kwallet5"], ["basic"]),
        (None, "basic", {}, ["gnome-libsecret"], ["gnome-libsecret"]),
        ("v10", None, KDE, ["kwallet5"], ["basic"]),
        ("v11", None, KDE, ["gnome-libsecret", "kwallet5"], ["kwallet5", "gnome-libsecret"]),
        ("v11", "kwallet5", {}, ["gnome-libsecret", "kwallet5"], ["kwallet5"]),
        ("v11", "kwallet5", {}, ["gnome-libsecret"], "KWallet, which cannot be reached"),
        ("v12", "basic", {}, [], "keyring, which cannot be reached"),
    ],
)
def test_the_choice_between_kwallet_and_the_others(tmp_path, monkeypatch, tag, recorded, desktop, on_bus, tried):
    monkeypatch.setattr(system, "keyrings_on", lambda bus: on_bus)
    KeyStore(recorded).record(tmp_path)
    cookies = StoredCookies(tmp_path / "Cookies", {tag: {("bank.test", "who")}} if tag else {})
    launch = Launch(desktop={system.BUS: "unix:path=bus", **desktop})
    if isinstance(tried, str):
        with pytest.raises(OrvimaError, match=tried):
            key_stores_to_try(tmp_path, launch, cookies)
    else:
        assert [each.name for each in key_stores_to_try(tmp_path, launch, cookies)] == tried


@pytest.mark.parametrize("text", ["", "[]", "null", '{"name": 7, "bus": []}', "\udcff"])
def test_a_damaged_record_counts_as_none(tmp_path, text):
    (tmp_path / "orvima-key-store.json").write_text(text, errors="surrogateescape")
    (tmp_path / "Local State").write_text(json.dumps({"profile": text}))
    assert KeyStore.recorded(tmp_path) == KeyStore() and not StoredCookies.read(tmp_path, Launch()).need_key
