"""The live view follows the work, names what it shows, and says what has gone wrong."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from orvima.session.labels import Labels
from tests.support.site import free_port
from tests.web.support import serving
from tests.web.takeover import Helper
from tests.web.test_dashboard import Person


def test_a_label_is_unique_and_stays_with_its_session():
    labels = Labels()
    assert [labels.give(each, "Cursor") for each in "abc"] == ["Cursor", "Cursor (2)", "Cursor (3)"]
    labels.release("a")
    assert labels.give("b", "Cursor") == "Cursor (2)"
    assert labels.give("d", "Cursor (2)") == "Cursor (2) (2)"
    assert labels.give("d", "Cursor") == "Cursor"


def test_a_grid_can_be_taken_over_ends_with_the_overlap_and_its_steps_name_their_tabs(served, api, session, web, site):
    for _ in range(2):
        api.call(session, "open_tab", url=site.page("<title>Same</title>"))
    person = Helper(web, served, session, site)
    with ThreadPoolExecutor() as pool:
        for tab in ("t1", "t2"):
            pool.submit(api.call, session, "wait_for", tab=tab, text="never", timeout_ms=60_000)
        person.until("document.querySelectorAll('.grid .viewport').length === 2")
        names = web.js("[...document.querySelectorAll('.grid .tab-id')].map((each) => each.innerText)")
        assert names == ["t1", "t2"]
        person.takes_over()
        api.steer(session, "resume")
        person.until("document.querySelector('.grid .viewport')")
        api.steer(session, "cancel")
    person.until("document.querySelector('.single .viewport')")
    api.call(session, "snapshot", tab="t1")
    person.sees("Snapshot")
    assert web.js("document.querySelector('.single .tab-id').innerText") == "t1"
    steps = web.js(
        "[...document.querySelectorAll('.step .in-tab')].map((each) => each.checkVisibility() && each.innerText)"
    )
    assert sorted(steps[:4]) == ["tab t1", "tab t1", "tab t2", "tab t2"] and steps[4:] == ["tab t1"]


def test_six_tiles_show_whole_names_that_differ(served, api, web):
    names = [f"orvima call: quarterly-invoices-{each}" for each in ("north", "south")] + ["Claude Code"] * 4
    sessions = [api.post("/sessions", label=name).json()["id"] for name in names]
    try:
        person = Person(web, served.url)
        person.until("document.querySelectorAll('.grid .name').length >= 6")
        for selector in (".grid .name b", ".sidebar li b"):
            shown = web.js(f"[...document.querySelectorAll('{selector}')].slice(-6).map((each) => each.innerText)")
            assert shown == [*names[:3], "Claude Code (2)", "Claude Code (3)", "Claude Code (4)"]
        whole = "[...document.querySelectorAll('.name, .sidebar b')].every((el) => el.scrollWidth <= el.clientWidth)"
        assert web.js(whole)
    finally:
        for each in sessions:
            api.http.delete(f"/sessions/{each}")


@pytest.mark.slow
def test_two_clients_of_one_kind_have_different_labels(served, portal):
    connect = lambda: portal.wrap_async_context_manager(served.home.client("--headless"))  # noqa: E731
    with connect() as first, connect() as second:
        for client in (first, second, first):
            portal.call(client.call_tool, "browse_list_tabs", {})
        one, other = [each["label"] for each in served.human.get("/sessions").json()["sessions"][-2:]]
    assert other.startswith(one.partition(" (")[0]) and other != one


def test_the_dashboard_says_that_a_tab_or_the_browser_crashed_and_that_the_hub_has_moved(home, web, site):
    with serving(home) as served:
        api, session = served.human, served.human.post("/sessions").json()["id"]
        api.call(session, "navigate", url=(url := site.page("<title>Shop</title>")))
        person = Person(web, served.url)
        person.until("document.querySelector('.drawn')")
        for flag, words in (("--type=renderer", "This tab has crashed"), ("--user-data-dir", "was closed or crashed")):
            for each in home.hub.children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    if flag in " ".join(each.cmdline()):
                        each.kill()
            person.sees(words)
        assert api.call(session, "snapshot")["code"] == "crashed"
        person.sees("The browser has gone")
        assert api.call(session, "navigate", url=url)["ok"]
        person.sees("The browser has gone", gone=True)
        home.stop_hub()
    person.sees("has restarted on another port. Run orvima dashboard")


@pytest.mark.slow
def test_the_dashboard_says_that_the_hub_has_restarted_on_its_port(home, web):
    home.env["ORVIMA_PORT"] = str(free_port())
    with serving(home) as served:
        person = Person(web, served.url)
        person.sees("No session is running")
        home.stop_hub()
    with serving(home):
        person.sees("Run orvima dashboard to open this page signed in")
        assert web.js("document.querySelector('#connection h2').innerText") == "Orvima has restarted"
