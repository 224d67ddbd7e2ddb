"""A reply's verdict rests on evidence about that action, and its errors name the real cause."""

import socket
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import trustme

from orvima.page.effects.confirmation import Evidence
from orvima.page.state.logs import LoggedRequest
from orvima.urls import same_domain
from tests.support.site import free_port

SAVE = "fetch('/save', {method: 'POST'})"


def test_a_tab_that_the_user_closes_during_a_click_confirms_nothing_and_no_retry_strays(web, site):
    web.open("<input>")
    site.route("/save", hold=threading.Event())
    web.open_tab(url=site.page(f'<input><button onclick="{SAVE}">Save</button>'))
    clicking = web.start("click", selector="button")
    site.wait_for("POST", "/save")
    tab = web.dispatcher.session.open_tabs()[1]
    web.portal.call(tab.browser.close_target, tab.target_id)
    reply = clicking.result()
    assert reply["code"] == "outcome_unknown" and "t2" in reply["error"]
    assert "t2, was closed" in web.fill(selector="input", text="Ann")["error"]
    assert web.js("document.querySelector('input').value") == ""


def test_a_tab_that_the_user_closes_during_a_navigation_confirms_nothing(web, site):
    web.open("<p>Start</p>")
    going = web.start("navigate", url=site.page("<p>Next</p>", path="/next", hold=threading.Event()))
    site.wait_for("GET", "/next")
    tab = web.dispatcher.session.open_tabs()[1]
    web.portal.call(tab.browser.close_target, tab.target_id)
    reply = going.result()
    assert reply["code"] == "outcome_unknown" and "t1" in reply["error"]


def test_a_failed_write_is_not_lost_among_many_later_requests(web, site):
    site.route("/save", status=500)
    site.route("/poll", "{}")
    reads = "Promise.all(Array.from({length: 520}, (_, n) => fetch('/poll?' + n).then((r) => r.text())))"
    web.open(f"""<button onclick="{SAVE}.then(() => {reads}).then(() => (this.textContent = 'Saved'))">Save</button>""")
    reply = web.click(selector="button", expect_text="Saved", expect_timeout_ms=60_000)
    assert not reply["verified"] and "POST /save 500" in reply["requests"]


def test_a_workers_requests_are_evidence_and_its_script_is_seen_to_load(web, site):
    site.route("/save", status=500)
    site.route(
        "/w.js", f"onmessage = () => {SAVE}.then(() => postMessage(1))", headers={"Content-Type": "text/javascript"}
    )
    web.open("""<button onclick="worker.postMessage(1)">Save</button><script>worker = new Worker('/w.js');
      worker.onmessage = () => (document.querySelector('button').textContent = 'Saved')</script>""")
    reply = web.click(selector="button", expect_text="Saved")
    assert not reply["verified"] and reply["requests"] == ["POST /save 500"]
    assert "/w.js 200" in web.network()["requests"]


def test_sites_are_told_apart_by_the_public_suffix_list():
    same = [("shop.co.uk", "api.shop.co.uk"), ("a.example.com", "b.example.com"), ("localhost:1", "localhost:2")]
    apart = [("shop.co.uk", "tracker.co.uk"), ("ann.github.io", "bob.github.io"), ("10.0.0.1", "127.0.0.1")]
    assert [pair for pair in same + apart if same_domain(*(f"http://{host}/" for host in pair))] == same


def test_a_button_that_joins_a_line_is_not_said_to_go(web):
    web.open("""<p><button onclick="this.after(' Saved. ')">Save</button><button>Delete account</button></p>""")
    reply = web.click(ref=web.ref('button "Save"'))
    assert (
        reply["changes"] == '~ button "Save" [e1] | Saved. | button "Delete account" [e2]' and "meanwhile" not in reply
    )


def test_a_menu_that_calls_itself_a_tooltip_confirms_the_click(web):
    menu = "<div role=tooltip><ul role=menu><li role=menuitem>Compact</ul></div>"
    web.open(f"""<button onclick="document.body.insertAdjacentHTML('beforeend', '{menu}')">Actions</button>""")
    assert web.click(selector="button")["verified"]


@pytest.mark.parametrize("tool", ["fill", "type"])
def test_text_goes_into_an_editable_frame_though_the_parent_has_the_focus(web, tool):
    web.open("""<input id=subject><iframe id=f></iframe><script>const inner = f.contentDocument; inner.open();
      inner.write('<!doctype html><body id=editor contenteditable><p><br></p></body>'); inner.close()</script>""")
    web.fill(selector="#subject", text="Lunch")
    assert getattr(web, tool)(selector="#editor", text="Hi Carol,\nsee you")["verified"]
    assert web.js("[subject.value, f.contentDocument.body.innerText.split(/\\n+/)]") == [
        "Lunch",
        ["Hi Carol,", "see you"],
    ]


def test_a_drop_that_redraws_nothing_is_not_said_to_be_refused(web):
    web.open("""<p id=a draggable=true>Card</p><p id=b ondragover='return false' ondrop="did('dropped')">Bin</p>""")
    reply = web.drag(selector="#a", to_selector="#b")
    assert web.log == ["dropped"] and not reply["verified"] and "may still have taken it" in reply["note"]


def test_a_failed_load_names_its_cause(web, site):
    causes = {
        f"https://127.0.0.1:{site.port}/": "No secure connection",
        f"http://127.0.0.1:{free_port()}/": "Nothing answers",
    }
    for url, cause in causes.items():
        assert cause in web.navigate(url=url)["error"]


def test_a_certificate_that_is_not_trusted_is_named(web):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    with ThreadingHTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        server.handle_error = lambda *args: None
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        reply = web.navigate(url=f"https://127.0.0.1:{server.server_port}/")
        server.shutdown()
    assert "does not trust its certificate. Tell your user" in reply["error"]


def test_a_form_whose_connection_is_dropped_may_have_arrived_twice(web):
    def drop_one(server):
        with server.accept()[0] as connection:
            connection.recv(65536)
        server.close()

    server = socket.create_server(("127.0.0.1", 0))
    web.open(
        f"""<button onclick="fetch('http://127.0.0.1:{server.getsockname()[1]}/pay', {{method: 'POST'}})">Pay</button>"""
    )
    threading.Thread(target=drop_one, args=(server,), daemon=True).start()
    assert "even twice" in web.click(selector="button")["note"]


def test_closing_a_tab_with_unsaved_work_asks_first(web):
    web.open("<textarea></textarea><script>onbeforeunload = (event) => event.preventDefault()</script>")
    web.click(selector="textarea")
    web.fill(selector="textarea", text="Draft")
    for accept in (False, True):
        reply = web.close_tab()
        assert (reply["verified"], reply["dialog"]["type"]) == (False, "beforeunload")
        assert web.dialog(accept=accept)["ok"]
        assert accept or web.js("document.querySelector('textarea').value") == "Draft"
    reply = web.close_tab()
    assert reply["verified"], reply


@pytest.mark.parametrize(("saved", "fails"), [("/copy?2", False), ("/other", True)])
def test_finding_that_a_name_is_free_is_no_failure(saved, fails):
    calls = [("GET", "/copy?1", 404), ("PUT", saved, 201)]
    requests = [
        LoggedRequest("", verb, f"http://a.test{path}", "Fetch", "", "", status) for verb, path, status in calls
    ]
    assert bool(Evidence("http://a.test/", requests=requests).failure()) == fails
