import socket
import threading

import pytest

from tests.support.driver import ref_in


def test_a_link_answers_with_the_new_page(web, site):
    final = site.page("<title>Two</title><h1>Second</h1>", host="localhost", delay=0.2)
    web.open(f"<a href={site.route('/hop', status=302, headers={'Location': final})}>Next</a>")
    reply = web.click(ref="e1")
    assert (reply["verified"], reply["url"], reply["title"], reply["page"]) == (True, final, "Two", 'heading "Second"')


@pytest.mark.parametrize(
    "html",
    [
        "<script>fetch('/data').then((r) => r.text()).then((t) => document.body.append(t))</script><body>",
        "<body onload=\"setTimeout(() => document.body.append('Ready'), 200)\">",
        "<script>location.replace('/data')</script>",
        "<script>setTimeout(() => (location = '/data'), 50)</script>",
        "<meta http-equiv=refresh content='0;/data'>",
    ],
)
def test_a_page_is_read_once_it_has_drawn_itself(web, site, html):
    site.route("/data", "Ready", delay=0.15)
    assert web.open(html) == "Ready"


def test_history_and_reload(web, site):
    assert web.go_back()["code"] == "not_found"
    web.open("<button onclick=\"textContent='Done'\">One</button>")
    web.open("<button onclick=\"history.pushState(0, '', '#b'); textContent='Pushed'\">Two</button>")
    back = web.go_back()
    assert back["verified"] and web.click(ref=ref_in(back, 'button "One"'))["verified"]
    assert web.click(ref=ref_in(web.go_forward(), 'button "Two"'))["url"].endswith("#b")
    assert web.go_forward()["code"] == "not_found"
    assert web.go_back()["verified"]
    reply = web.reload()
    assert reply["verified"] and 'button "Two"' in reply["page"]


def test_a_form_is_never_sent_again(web, site):
    site.page("<h1>Paid</h1>", path="/pay", headers={"Cache-Control": "no-store"})
    web.open("<form method=post action=/pay><button>Pay</button></form>")
    web.click(ref="e1")
    assert web.reload()["code"] == "blocked"
    web.open("<p>Elsewhere</p>")
    web.go_back()
    assert len(site.requests("POST", "/pay")) == 1


@pytest.mark.parametrize("body", ["<h1>Gone</h1>", ""])
def test_an_error_status_is_reported(web, site, body):
    reply = web.navigate(url=site.route("/gone", body, status=404))
    assert (reply["ok"], reply["verified"], reply["status"]) == (True, False, 404)


def test_a_dead_url_is_an_error_and_the_next_call_works(web):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        dead = f"127.0.0.1:{unused.getsockname()[1]}"
        reply = web.navigate(url=dead)
        assert reply["code"] == "navigation_failed" and "CONNECTION_REFUSED" in reply["error"]
        web.open(f"<a href=http://{dead}/>Dead</a>")
        assert web.click(selector="a")["verified"] is False
    assert web.open("<p>Alive</p>") == "Alive"


@pytest.mark.parametrize(
    "url", ["file:///etc/hosts", "javascript:alert(1)", "chrome://version", "data:text/html,x", " FILE:x"]
)
def test_only_web_urls_are_opened(web, url):
    assert (
        web.navigate(url=url)["code"] == web.open_tab(url=url)["code"] == web.read_many(urls=[url])["code"] == "blocked"
    )


def test_a_cancelled_navigation_leaves_the_tab_usable(web, site):
    web.open("<p>Here</p>")
    call = web.start("navigate", url=site.page("", path="/never", hold=threading.Event()))
    site.wait_for("GET", "/never")
    assert web.control(action="cancel")["cancelled"] == 1
    assert call.result()["code"] == "cancelled"
    assert web.snapshot()["page"] == "Here"


def test_a_dialog_waits_for_its_answer(web):
    web.open(
        "<button onclick=\"setTimeout(() => (out.textContent = confirm('Erase?')), 100)\">Go</button><p id=out></p>"
    )
    assert web.dialog(accept=True)["code"] == "not_found"
    assert web.click(ref="e1")["dialog"] == {"type": "confirm", "message": "Erase?"}
    for reply in (web.snapshot(), web.click(ref="e1"), web.navigate(url="about:blank")):
        assert (reply["code"], reply["dialog"]["message"]) == ("dialog_open", "Erase?")
    assert web.dialog(accept=False)["changes"] == "+ false"


def test_dialogs_in_a_row_and_a_prompt(web):
    web.open("<button onclick=\"alert('Hi'); out.textContent = prompt('Name?', 'Ann')\">Go</button><p id=out></p>")
    assert web.click(ref="e1")["dialog"]["type"] == "alert"
    assert web.dialog(accept=True)["dialog"] == {"type": "prompt", "message": "Name?", "default": "Ann"}
    assert web.dialog(accept=True, text="Bob")["changes"] == "+ Bob"


def test_a_dialog_while_loading_and_during_a_wait(web, site):
    reply = web.navigate(url=site.page("<script>alert('First')</script><p>Body</p>"))
    assert reply["dialog"]["message"] == "First"
    assert web.dialog(accept=True)["page"] == "Body"
    web.js("void setTimeout(() => confirm('Late'), 1100)")
    assert web.wait(ms=60_000)["dialog"]["message"] == "Late"


@pytest.mark.parametrize("accept", [True, False])
def test_leaving_a_page_that_asks_first(web, site, accept):
    web.open("<button>Edit</button><script>onbeforeunload = (e) => e.preventDefault()</script>")
    web.click(ref="e1")
    reply = web.navigate(url=site.page("<p>Next</p>"))
    assert (reply["dialog"]["type"], reply["verified"]) == ("beforeunload", False)
    web.dialog(accept=accept)
    assert web.snapshot()["page"] == ("Next" if accept else 'button "Edit" [e1]')


@pytest.mark.parametrize(
    ("html", "options"),
    [
        ("<a id=t target=_blank href={}>Go</a>", {}),
        ("<button id=t onclick=\"window.open('{}')\">Go</button>", {}),
        ("<button id=t onclick=\"setTimeout(() => window.open('{}', '', 'noopener,width=400'), 50)\">Go</button>", {}),
        ("<a id=t href={}>Go</a>", {"modifiers": ["Mod"]}),
        ("<a id=t href={}>Go</a>", {"button": "middle"}),
    ],
)
def test_a_new_tab_is_named_and_owned(web, site, html, options):
    url = site.page("<button onclick=\"setTimeout(() => (textContent='Done'), 300)\">Inner</button>", delay=0.1)
    web.open(html.format(url))
    reply = web.click(selector="#t", **options)
    assert (reply["verified"], reply["new_tabs"]) == (True, [{"tab": "t2", "url": url}])
    assert [tab.get("current") for tab in web.list_tabs()["tabs"]] == [True, None]
    assert "Done" in web.click(ref=ref_in(web.switch_tab(tab="t2"), 'button "Inner"'))["changes"]


def test_a_tab_that_closes_itself(web, site):
    web.open(
        f"<button onclick=\"window.open('{site.page('<button onclick=window.close()>Done</button>')}')\">Go</button>"
    )
    web.click(ref="e1")
    web.switch_tab(index=1)
    assert web.click(selector="button")["note"] == "The tab closed."
    assert 'button "Go"' in web.snapshot()["page"]


def test_tabs_open_switch_and_close(web, site):
    web.open("<p>One</p>")
    assert web.open_tab(url=site.page("<title>Second</title><p>Two</p>"))["tab"] == "t2"
    assert web.snapshot(tab="t1")["page"] == "One" and web.snapshot()["page"] == "Two"
    assert web.switch_tab(index=0)["page"] == "One"
    assert web.switch_tab(index=5)["code"] == web.snapshot(tab="t9")["code"] == "not_found"
    assert web.close_tab() == {"ok": True, "verified": True, "closed": "t1", "current": "t2"}
    web.close_tab(index=0)
    assert "tabs" not in web.list_tabs() and web.open("<p>Again</p>") == "Again"


def test_calls_on_different_tabs_run_side_by_side(web, site):
    answer = threading.Event()
    web.open("<button onclick=this.remove()>Go</button>")
    slow = web.start("open_tab", url=site.page("<p>Slow</p>", path="/slow", hold=answer))
    site.wait_for("GET", "/slow")
    assert web.click(tab="t1", ref="e1")["verified"] and not slow.done()
    answer.set()
    assert slow.result()["page"] == "Slow"


def test_read_many(web, site):
    urls = [site.page(f"<h1>Page {i}</h1>") for i in range(8)]
    web.open("<p>Mine</p>")
    pages = web.read_many(urls=[*urls, site.route("/gone", "No", status=404)])["pages"]
    assert [page["markdown"] for page in pages[:8]] == [f"# Page {i}" for i in range(8)] and pages[8]["status"] == 404
    assert len(web.list_tabs()["tabs"]) == 1 and web.snapshot()["page"] == "Mine"


def test_reloading_a_pop_up_never_sends_its_form_again(web, site):
    site.page("<h1>Paid</h1>", path="/pay")
    web.open("<form method=post action=/pay target=_blank><button>Pay</button></form>")
    web.click(ref="e1")
    web.switch_tab(tab="t2")
    web.reload()
    assert len(site.requests("POST", "/pay")) == 1


def test_a_pop_ups_dialog_is_reported_to_its_opener(web, site):
    url = site.page("<script>alert('Hello')</script>", delay=0.2)
    web.open(f"<input value=kept><button onclick=\"window.open('{url}')\">Go</button>")
    reply = web.click(ref="e2")
    assert (reply.get("dialog") or web.wait(ms=20_000)["dialog"]) == {"type": "alert", "message": "Hello", "tab": "t2"}
    assert web.dialog(tab="t2", accept=True)["ok"] and '"kept"' in web.snapshot()["page"]


def test_an_action_that_a_dialog_cuts_short_is_not_verified(web):
    web.open("<input oninput=\"value.length == 2 && alert('Stop')\"><button onclick=\"alert('Error')\">Save</button>")
    assert web.type(ref="e1", text="hello")["verified"] is False
    web.dialog(accept=True)
    assert web.click(ref="e2", expect_text="Saved")["verified"] is False


def test_a_prompt_keeps_its_whole_default(web):
    web.open("<button onclick=\"did(prompt('Name?', 'x'.repeat(300)).length)\">Go</button>")
    web.click(ref="e1")
    assert web.dialog(accept=True)["ok"] and web.log == [300]


def test_closing_a_tab_under_a_click_leaves_its_outcome_unknown(web, site):
    site.route("/pay", hold=threading.Event())
    web.open("<button onclick=\"fetch('/pay', {method: 'POST'})\">Pay</button>")
    click = web.start("click", ref="e1")
    site.wait_for("POST", "/pay")
    web.close_tab()
    assert click.result()["code"] == "outcome_unknown"


def test_an_index_is_refused_once_a_tab_before_it_has_closed_unseen(web, site):
    web.open("<p>First</p>")
    for name in ("Second", "Third"):
        web.open_tab(url=site.page(f"<p>{name}</p>"))
    first = web.dispatcher.session.open_tabs()[0][0]

    async def close_as_a_person_would():
        first.browser.close_target(first.target_id)
        await first.browser.changed.until(lambda: first.closed)

    web.portal.call(close_as_a_person_would)
    assert web.close_tab(index=1)["code"] == "not_found"
    assert [each["tab"] for each in web.list_tabs()["tabs"]] == ["t2", "t3"]
    assert web.close_tab(index=1)["closed"] == "t3"


def test_a_page_that_draws_frame_by_frame_is_read_in_a_tab_behind(web, site):
    web.open("<p>In front</p>")
    frames = "const f = (n) => (n ? requestAnimationFrame(() => f(n - 1)) : document.body.append('Drawn')); f(5)"
    [page] = web.read_many(urls=[site.page(f"<p>Start</p><script>{frames}</script>")])["pages"]
    assert "Drawn" in page["markdown"]
