"""The dispatcher: validation, pausing, cancelling, batches, the journal and faults."""

import sqlite3
import threading
from contextlib import closing, suppress

import psutil
import pytest

from orvima import system
from orvima.cdp.discovery import find_browser
from orvima.journal import store
from tests.conftest import headless
from tests.support.site import LOOPBACK_ARGS

FORM = """<input aria-label=Name><input type=password aria-label=Password>
    <button onclick="did('sent'); this.textContent = 'Sent'">Submit</button>"""


@pytest.mark.parametrize(
    ("tool", "args", "named"),
    [
        ("click", {}, "ref or selector"),
        ("click", {"ref": "e1", "selector": "a"}, "one way"),
        ("click", {"reff": "e1"}, "reff"),
        ("click", {"ref": "e1", "expect_count": 2}, "expect_for"),
        ("wait", {"ms": "soon"}, "ms"),
        ("scroll", {"direction": "sideways"}, "'down'"),
        ("navigate", {"url": "not a url"}, "not a URL"),
        ("snapshot", {"cursor": "abc"}, "cursor"),
        ("clik", {}, "browse_click"),
    ],
)
def test_a_bad_argument_is_named(web, tool, args, named):
    reply = getattr(web, tool)(**args)
    assert reply["code"] == "bad_argument" and named in reply["error"]


def test_a_pause_holds_input_until_it_is_lifted(web):
    web.open(FORM)
    assert web.control(action="pause")["state"] == "paused"
    assert web.click(ref="e3")["code"] == "paused"
    click = web.start("click", ref="e3")
    assert "Submit" in web.snapshot()["page"] and not click.done()
    web.control(action="resume")
    assert click.result()["verified"] and web.log == ["sent"]


def test_a_cancelled_call_sends_no_further_input(new_driver, runtime, shared_home, site):
    web = new_driver(headless(shared_home, ORVIMA_TYPE_DELAY_MS="40"), runtime)
    web.open("<input id=f oninput=\"fetch('/key')\" onkeydown=did('down') onkeyup=did('up')>")
    typing = web.start("type", ref="e1", text="x" * 200)
    site.wait_for("GET", "/key")
    web.control(action="cancel")
    assert typing.result()["code"] == "cancelled" and typing.result()["outcome_unknown"]
    typed = web.js("f.value")
    web.wait(ms=200)
    assert web.js("f.value") == typed and 0 < len(typed) < 200 and web.log == ["down", "up"] * len(typed)


def test_a_batch_stops_at_its_first_failure(web):
    web.open(FORM)
    fill = {"tool": "browse_fill", "args": {"ref": "e1", "text": "Ann"}}
    submit = {"tool": "browse_click", "args": {"ref": "e3"}}
    assert "Step 2" in web.batch(steps=[submit, {"tool": "browse_fill"}])["error"]
    reply = web.batch(steps=[fill, {"tool": "browse_click", "args": {"selector": "#gone"}}, submit])
    assert (reply["code"], [step["ok"] for step in reply["steps"]], web.log) == ("not_found", [True, False], [])
    assert web.batch(steps=[fill, submit])["verified"] and web.log == ["sent"]


def test_a_cancelled_batch_lists_what_ran(web, site):
    web.open(FORM + "<a href=/never>Next</a>")
    site.route("/never", hold=threading.Event())
    batch = web.start("batch", steps=[{"tool": "browse_click", "args": {"ref": ref}} for ref in ("e3", "e4", "e3")])
    site.wait_for("GET", "/never")
    web.control(action="cancel")
    reply = batch.result()
    assert (reply["code"], len(reply["steps"]), reply["note"][:6]) == ("cancelled", 1, "Step 2")


def test_eval_says_whether_it_mutated_and_is_audited(web):
    web.open("<p id=p>Old</p>")
    assert web.eval(expression="({n: p.textContent})", reason="look") == {
        "ok": True, "mutating": False, "untrusted": True, "result": {"n": "Old"},
    }  # fmt: skip
    reply = web.eval(expression="did(1), p.textContent = 'New'", reason="edit")
    assert (reply["mutating"], reply["changes"]) == (True, "~ New")
    assert web.eval(expression="nope()")["code"] == "script_error"
    entries = web.eval_audit()["entries"]
    assert [(each["reason"], each.get("mutating")) for each in entries] == [("look", False), ("edit", True), ("", None)]
    assert web.log == [1] and web.js("(async () => await 4)()") == 4
    assert "cut" in web.eval(expression="'x'.repeat(50000)")["more"]


def test_console_and_network_are_read_by_cursor(web, site):
    web.open(
        "<script>for (let i = 0; i < 600; i++) console.log('line', i); fetch('/a?token=s3cret&x=1'); nope()</script>"
    )
    first = web.console(since=0, limit=2)
    assert first["messages"] == "log: line 101\nlog: line 102" and "101 older" in first["more"]
    assert web.console(since=first["next"], limit=1)["messages"] == "log: line 103"
    assert "nope is not defined" in web.console()["messages"]
    assert "/a?token=••••&x=1 404" in web.network()["requests"]


def test_no_password_reaches_the_journal(new_driver, site, tmp_path):
    web = new_driver(headless(tmp_path))
    site.page("<script>document.write('Wrong: ' + location.search)</script>", path="/in")
    web.open("<form action=/in><input name=who><input name=x type=password><button>Go</button></form>")
    web.fill(ref="e1", text="visible-name")
    web.fill(ref="e99", text="hunter0")
    web.batch(steps=[{"tool": "browse_type", "args": {"ref": "e2", "text": "hunter1"}}])
    web.press(ref="e2", key="ß")
    web.press(ref="e2", key="hunter4")
    web.fill(ref="e2", text="hunter2 &é")
    web.eval(expression="'hunter2 &é'.length")
    web.click(ref="e3")
    web.navigate(url=f"http://ann:hunter3@127.0.0.1:{site.port}/in?password=hunter3")
    stored = b"".join(path.read_bytes() for path in tmp_path.glob("journal*"))
    assert b"visible-name" in stored and b"hunter" not in stored and "ß".encode() not in stored


def test_the_journal_is_bounded_and_versioned(new_driver, tmp_path, monkeypatch):
    monkeypatch.setattr(store, "MAX_STEPS", 5)
    web = new_driver(headless(tmp_path))
    for _ in range(12):
        web.control(action="status")
    with closing(sqlite3.connect(tmp_path / "journal.sqlite3")) as db:
        assert db.execute("SELECT min(id), count(outcome) FROM steps").fetchone() == (8, 5)
        assert db.execute("PRAGMA user_version").fetchone() == (2,)


def test_a_journal_from_a_later_release_is_left_alone(new_driver, tmp_path):
    with closing(sqlite3.connect(tmp_path / "journal.sqlite3")) as db:
        db.execute("PRAGMA user_version = 99")
    before = (tmp_path / "journal.sqlite3").read_bytes()
    assert "Upgrade" in new_driver(headless(tmp_path)).list_tabs()["error"]
    assert (tmp_path / "journal.sqlite3").read_bytes() == before


def test_a_damaged_journal_is_kept_and_replaced(new_driver, tmp_path):
    (tmp_path / "journal.sqlite3").write_bytes(b"not a database" * 100)
    assert new_driver(headless(tmp_path)).list_tabs()["ok"]
    assert [path.stat().st_size for path in tmp_path.glob("journal-damaged-*")] == [1400]


def command_of(process):
    """Empty for one that has ended, as a browser's helpers do at any time."""
    with suppress(psutil.NoSuchProcess):
        return " ".join(process.cmdline())
    return ""


def browser_processes(home):
    """Those that this test started, the browser itself first."""
    children = psutil.Process().children()
    [browser] = [each for each in children if str(home) in command_of(each)]
    return [browser, *browser.children(recursive=True)]


@pytest.mark.parametrize("pipe", [True, False], ids=["pipe", "port"])
def test_a_closed_browser_is_an_error_and_the_next_call_works(new_driver, tmp_path, monkeypatch, pipe):
    monkeypatch.setattr(system, "DEBUG_PIPE", pipe and system.DEBUG_PIPE)
    web = new_driver(headless(tmp_path))
    web.open(FORM)
    browser_processes(tmp_path)[0].kill()
    assert web.snapshot()["code"] == "crashed"
    assert web.open("<p>Back</p>") == "Back"
    assert web.click(ref="e3")["code"] == "stale_ref"


def test_a_crashed_tab_fails_its_own_call_and_sends_nothing_again(new_driver, site, tmp_path):
    web = new_driver(headless(tmp_path))
    site.route("/pay", hold=threading.Event())
    web.answering()
    web.open("<button onclick=\"fetch('/pay', {method: 'POST'})\">Pay</button>")
    click = web.start("click", ref="e1")
    site.wait_for("POST", "/pay")
    for process in browser_processes(tmp_path):
        if "--type=renderer" in command_of(process):
            with suppress(psutil.NoSuchProcess):
                process.kill()
    assert click.result()["code"] == "outcome_unknown"
    assert web.open("<p>Back</p>") == "Back" and len(site.requests("POST", "/pay")) == 1
    assert [tab["tab"] for tab in web.list_tabs()["tabs"]] == ["t1"]


def test_a_page_that_spins_is_stopped_while_other_tabs_go_on(web, site):
    web.open("<input value=kept><button onclick='for (;;);'>Spin</button>")
    web.open_tab(url=site.page("<p>Other</p>", host="localhost"))
    click = web.start("click", tab="t1", ref="e2")
    assert web.snapshot()["page"] == "Other"
    assert click.result()["code"] == "outcome_unknown"
    assert '"kept"' in web.snapshot(tab="t1")["page"]


def test_sessions_share_a_browser_and_not_their_tabs(new_driver, runtime, shared_home):
    one, two = (new_driver(headless(shared_home), runtime) for _ in range(2))
    one.open("<script>document.cookie = 'shared=yes'</script><button>One</button>")
    assert "tabs" not in two.list_tabs() and two.snapshot(tab="t1")["code"] == "not_found"
    two.open("<script>document.write(document.cookie)</script>")
    assert "shared=yes" in two.opened["page"] and len(one.list_tabs()["tabs"]) == 1
    other = new_driver(headless(shared_home, ORVIMA_BROWSER_ARGS=f"{LOOPBACK_ARGS} --lang=de"), runtime)
    assert "other ORVIMA_BROWSER_ARGS" in other.snapshot()["error"]


def test_a_typed_password_is_in_no_later_reply(web, site):
    site.page("<script>document.write(new URLSearchParams(location.search).get('p'))</script>", path="/in")
    web.open("<form action=/in><input id=i name=p type=password><button>Go</button></form>")
    replies = [
        web.fill(ref="e1", text='hun"ter ~22'),
        web.eval(expression="i.value"),
        web.eval(expression="throw i.value"),
    ]
    replies += [web.click(ref="e2"), web.list_tabs(), web.network()]
    assert "hun" not in str(replies) + str(web.portal.call(web.dispatcher.history))


def test_a_cancelled_drag_is_neither_a_drop_nor_a_click(web, site):
    web.open("<button onpointerdown=\"fetch('/down')\" onclick=did('click')>Handle</button>")
    drag = web.start("drag", ref="e1", via=[[20, 15]] * 200, to_x=300, to_y=300)
    site.wait_for("GET", "/down")
    web.control(action="cancel")
    assert drag.result()["code"] == "cancelled" and web.wait(ms=100)["ok"] and web.log == []


def test_a_launch_that_fails_costs_no_other_session_its_browser(new_driver, runtime, shared_home, web):
    web.open("<p>Mine</p>")
    (shared_home / "profile/brave").touch()
    settings = headless(shared_home)
    launch = settings.launch._replace(brand="brave", path=find_browser(settings.launch).path)
    assert new_driver(settings._replace(launch=launch), runtime).snapshot()["code"] == "unavailable"
    assert web.snapshot()["page"] == "Mine"
