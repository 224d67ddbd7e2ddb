"""A full disk, a damaged journal and a stale profile lock are each told by their real cause, and cost nothing stored."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orvima import system
from orvima.errors import OrvimaError
from orvima.journal.store import Intent, Store
from tests.machines.conftest import PRIVATE_MACHINE, needs_namespaces, running
from tests.support.hub import ORVIMA, Home
from tests.support.users_browser import browser_process, eventually

STEPS = 300
PAGE = 4096


@needs_namespaces
@pytest.mark.parametrize("full_from", ["the first start", pytest.param("a later start", marks=pytest.mark.slow)])
def test_a_full_disk_is_named_and_costs_no_sign_in(tmp_path, site, full_from):
    script = 'mount -t tmpfs -o size=80m x "$0" && echo && exec cat'
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with running(*PRIVATE_MACHINE, "sh", "-c", script, tmp_path, **pipes) as machine:
        assert machine.stdout.readline()
        disk = Path(f"/proc/{machine.pid}/root{tmp_path}")
        env, home = Home(tmp_path / "home").env, Home(disk / "home")

        def told(*words):
            there = [
                "nsenter",
                f"--target={machine.pid}",
                "--user",
                "--mount",
                "--preserve-credentials",
                f"--wd={Path.cwd()}",
            ]
            done = subprocess.run([*there, *ORVIMA, "--headless", *words], env=env, capture_output=True, text=True)
            home.stop_hub()
            return done.stdout + done.stderr

        def leave_free(size):
            with (disk / "filler").open("ab", buffering=0) as filler:
                with suppress(OSError):
                    while filler.write(bytes(1 << 20)):
                        pass
                filler.truncate(filler.tell() - size)

        if full_from == "a later start":
            told("call", "browse_navigate", f"url={site.page('', headers={'Set-Cookie': 'who=ann; Max-Age=999'})}")
        # With a little more room each time, it is the hub, then the journal, then the browser that cannot start.
        for size in (0, 2 * PAGE, 1_000_000) if full_from == "a later start" else (0,):
            leave_free(size)
            assert "is full" in (said := told("call", "browse_snapshot")) and "Traceback" not in said
        if full_from == "a later start":
            assert "is full" in told("doctor")
            (disk / "filler").unlink()
            assert "who=ann" in told(
                "call",
                "browse_navigate",
                f"url={site.page('<body><script>document.body.append(document.cookie)</script>')}",
            )
            assert not any(home.path.glob("journal-damaged-*"))


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    """The bytes of a journal with some history."""
    path = tmp_path_factory.mktemp("journal") / "journal.sqlite3"
    with closing(Store(path)) as store:
        for number in range(STEPS):
            store.finish(store.begin(Intent("s", "browse_fill", {"text": f"line {number}"})), {"ok": True}, None, 1.0)
    return path.read_bytes()


def history(path):
    with closing(Store(path)) as store:
        store.use(lambda store: store.begin(Intent("new", "browse_snapshot", {})))
        assert len(store.use(lambda store: store.latest("new", None, 5))) == 1
        return store.use(lambda store: store.latest("s", None, 2 * STEPS)), store.notice


def page_of(text, journal):
    return journal.index(text) // PAGE * PAGE


DAMAGE = {
    "a bad page": (lambda raw: raw[: (at := page_of(b"line 150", raw))] + bytes(PAGE) + raw[at + PAGE :], 220),
    "cut short": (lambda raw: raw[: page_of(b"line 250", raw)], 180),
    "a text that is not JSON": (lambda raw: raw.replace(b'"line 150"', b"'line 150'"), STEPS - 1),
    "a text that is not UTF-8": (lambda raw: raw.replace(b"line 150", b"line\xff150"), STEPS),
    "a wrong format number": (lambda raw: raw[:60] + bytes(4) + raw[64:], STEPS),
    "a renamed column": (lambda raw: raw.replace(b"elements TEXT", b"elemenXs TEXT"), STEPS),
    "no first page": (lambda raw: b"\xff" * PAGE + raw[PAGE:], STEPS),
    "an absurd format number": (lambda raw: raw[:60] + b"junk" + raw[64:], STEPS),
    "not a database": (lambda raw: b"junk" * 2000, 0),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_a_damaged_journal_is_kept_and_its_readable_steps_are_carried_over(tmp_path, sound, kind):
    damage, least = DAMAGE[kind]
    (path := tmp_path / "journal.sqlite3").write_bytes(damage(sound))
    steps, notice = history(path)
    (kept,) = tmp_path.glob("journal-damaged-*.sqlite3")
    assert least <= len(steps) and all(step.args["text"].endswith(str(step.id - 1)) for step in steps)
    assert "damaged" in notice and str(kept) in notice


@settings(max_examples=25)
@given(at=st.floats(0, 1), junk=st.binary(min_size=1, max_size=64))
def test_no_damage_stops_the_journal(tmp_path_factory, sound, at, junk):
    start = int(at**3 * (len(sound) - len(junk)))  # Most of the structure is at the front.
    path = tmp_path_factory.mktemp("damaged") / "journal.sqlite3"
    path.write_bytes(sound[:start] + junk + sound[start + len(junk) :])
    try:
        history(path)
    except OrvimaError as error:  # A higher format number cannot be told from a later Orvima's.
        assert start < 64 and "Upgrade" in str(error)


def test_a_fault_in_orvima_does_not_cost_a_sound_journal(tmp_path, sound):
    (path := tmp_path / "journal.sqlite3").write_bytes(sound)
    with closing(Store(path)) as store, pytest.raises(sqlite3.OperationalError):
        store.use(lambda store: store.db.execute("SELECT nothing_of_the_kind FROM steps"))
    assert not any(tmp_path.glob("journal-damaged-*"))


def test_the_next_reply_says_once_that_the_journal_was_damaged(home):
    home.path.mkdir()
    (home.path / "journal.sqlite3").write_bytes(b"junk" * 2000)
    assert "not a database" in home.call("browse_list_tabs")["warning"]
    assert "warning" not in home.call("browse_list_tabs")
    assert "journal-damaged-" in (home.path / "hub.log").read_text()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no lock file that outlives its browser")
@pytest.mark.parametrize("holder", [None, pytest.param("a live browser", marks=pytest.mark.slow)])
def test_a_profile_lock_from_another_host_name_counts_only_while_its_browser_runs(home, tmp_path, holder):
    profile = tmp_path / "profile"
    home.env["ORVIMA_BROWSER_ARGS"] += f" '--user-data-dir={profile}'"

    def as_if_from_another_host():
        system.private_folder(profile)
        system.clear_profile_lock(profile)
        (profile / "SingletonLock").symlink_to(f"old-laptop-{os.getpid()}")
        (profile / "SingletonSocket").symlink_to(tmp_path / "gone/SingletonSocket")

    if holder:
        with browser_process(profile, "--remote-debugging-port=0", "about:blank"):
            as_if_from_another_host()
            eventually(lambda: system.browser_has_profile(profile))
            assert "open in another browser" in home.call("browse_snapshot")["error"]
            assert (profile / "SingletonLock").is_symlink()
    else:
        as_if_from_another_host()
    assert home.call("browse_snapshot")["ok"]
