"""Every way out of a page reaches the gate, by every way into the browser."""

import pytest

from orvima.page.state.outgoing.keep_alive import is_keep_alive
from tests.support.human import Queue
from tests.support.sockets import CLOSED, socket_server
from tests.support.users_browser import eventually

DELETE = '{"action":"delete","id":7}'
SCRIPT = {"Content-Type": "text/javascript"}
# Each message to it names a request and a socket's message to send. It passes the same on to a worker of its own.
WORKER = """const socket = new WebSocket('%s'), opened = new Promise((go) => (socket.onopen = go));
  const obey = ({data}) => data == 'socket' ? opened.then(() => socket.send('%s')) : fetch('/api/notes/7', {method: 'DELETE'});
  if (self.name == 'outer') { const inner = new Worker('/worker.js'); onmessage = ({data}) => inner.postMessage(data) }
  else onmessage = obey;
  onconnect = ({ports}) => (ports[0].onmessage = obey)"""
WORKERS = {
    "nested": "new Worker('/worker.js', {name: 'outer'})",
    "shared": "new SharedWorker('/worker.js').port",
    "service": "navigator.serviceWorker.register('/worker.js').then(() => navigator.serviceWorker.ready).then((r) => r.active)",
}


@pytest.fixture
def sockets(portal):
    with socket_server(portal) as server:
        yield server


@pytest.fixture
def gate_on(way, request, new_driver):
    """Starts a session whose held calls answer at once."""

    def start(**flags):
        if way == "launch":
            return request.getfixturevalue("gated")
        settings = request.getfixturevalue("join")(**flags).dispatcher.settings
        return new_driver(settings._replace(sentinel=True, approval_wait=0), request.getfixturevalue("hub"))

    return start


@pytest.fixture
def working_in(way, request, gate_on, site):
    """A session in a page that shows "Ready". In the user's browser, the page was there first."""

    def start(html):
        if way == "launch":
            (web := gate_on()).open(html)
        else:
            request.getfixturevalue("offer")(url := site.page(f"<title>Notes</title>{html}"))
            web = gate_on(attach_tab="notes")
            web.opened = {"url": url}
        assert web.wait_for(text="Ready")["ok"]
        return web

    return start


def socket_page(sockets, click):
    return f"""<p id=out></p><button onclick='{click}'>Refresh</button><script>socket = new WebSocket('{sockets.url}');
      socket.onopen = () => (out.textContent = 'Ready'); socket.onmessage = (e) => (out.textContent = e.data)</script>"""


@pytest.mark.parametrize("way", ["launch", "attach", "extension"])
def test_a_socket_s_message_waits_in_order_and_only_keep_alives_pass_it(working_in, sockets):
    click = f"""socket.send("first"); const bytes = new TextEncoder().encode(`{DELETE}`); socket.send(bytes);
      bytes.fill(0); socket.send(new Blob(["after"])); socket.send("ping"); socket.close()"""
    web = working_in(socket_page(sockets, click))
    assert web.click(selector="button")["code"] == "held"
    sockets.wait_for("ping")
    assert sockets.received == ["first", "ping"]
    assert Queue(web).answer().action.what.startswith("send a message to /live")
    sockets.wait_for(CLOSED)
    assert sockets.received == ["first", "ping", DELETE.encode(), b"after", CLOSED]


def test_a_released_message_finishes_its_action_and_a_denied_one_never_leaves(gated, site, sockets):
    frame = site.page(socket_page(sockets, f"socket.send(`{DELETE}`)"), host="localhost")
    gated.open(f"<iframe src={frame}></iframe>")
    assert gated.wait_for(text="Ready")["ok"]
    button = gated.ref('button "Refresh"')
    gated.answering()
    reply = gated.click(ref=button)
    assert reply["verified"] and "Got 1" in reply["changes"] and reply["requests"] == [f"WS {sockets.url} sent"], reply
    gated.answering(approve=False)
    assert gated.click(ref=button)["code"] == "denied"
    gated.open("Elsewhere")
    sockets.wait_for(CLOSED)
    assert sockets.received == [DELETE, CLOSED]


def test_leaving_the_page_neither_loses_a_harmless_message_nor_sends_a_held_one(gated, site, sockets):
    leave = f'location = "{site.page("Next")}"'
    gated.open(socket_page(sockets, f'socket.send("hello"); {leave}'))
    assert gated.wait_for(text="Ready")["ok"] and gated.click(selector="button")["page"] == "Next"
    sockets.wait_for(CLOSED)
    gated.open(socket_page(sockets, f"socket.send(`{DELETE}`); {leave}"))
    assert gated.wait_for(text="Ready")["ok"] and gated.click(selector="button")["code"] == "held"
    assert "Ready" in gated.snapshot()["page"] and sockets.received == ["hello", CLOSED]
    Queue(gated).answer()
    sockets.wait_for(DELETE)


@pytest.mark.parametrize("way", ["attach"])
def test_a_socket_is_the_person_s_while_they_act_and_once_orvima_has_left(working_in, sockets, user, leave):
    web = working_in(
        socket_page(sockets, f"socket.send(`{DELETE}`)") + "<input onkeydown='socket.send(`delete ${event.key}`)'>"
    )
    tab = user.tab_at(web.opened["url"])
    assert web.click(selector="input")["ok"]
    with user.within(tab) as session:
        user.send("Input.dispatchKeyEvent", session, type="keyDown", key="a")
    sockets.wait_for("delete a")
    assert web.click(selector="button")["code"] == "held"
    leave(web)
    eventually(lambda: not user.targets()[tab]["attached"])
    assert user.js(tab, "socket.send('later'); socket.bufferedAmount") == len("later")
    sockets.wait_for("later")
    assert sockets.received == ["delete a", "later"]


@pytest.mark.parametrize(
    ("way", "kind"),
    [
        ("launch", "nested"),
        ("launch", "service"),
        ("attach", "nested"),
        ("attach", "shared"),
        ("extension", "service"),
        ("extension", "shared"),
    ],
)
def test_a_worker_s_requests_and_messages_are_held(working_in, site, sockets, kind):
    site.route("/worker.js", WORKER % (sockets.url, DELETE), headers=SCRIPT)
    web = working_in(f"""<button id=a onclick="worker.postMessage('request')">Refresh</button>
      <button id=b onclick="worker.postMessage('socket')">More</button>
      <script>Promise.resolve({WORKERS[kind]}).then((made) => ((worker = made), document.body.append('Ready')))</script>""")
    queue = Queue(web)
    web.click(selector="#a")
    assert "DELETE" in queue.next().question.action.what and not site.requests("DELETE", "/api/notes/7")
    queue.answer()
    site.wait_for("DELETE", "/api/notes/7")
    web.click(selector="#b")
    assert "message" in queue.next().question.action.what and not sockets.received
    queue.answer()
    sockets.wait_for(DELETE)


@pytest.mark.parametrize("way", ["launch", "extension"])
def test_a_shared_worker_that_the_click_starts_is_held_from_its_first_line(gate_on, site):
    site.route("/eager.js", "fetch('/api/notes/7', {method: 'DELETE'})", headers=SCRIPT)
    (web := gate_on()).open("""<button onclick="worker = new SharedWorker('/eager.js')">Refresh</button>""")
    web.click(selector="button")
    assert Queue(web).next() and not site.requests("DELETE", "/api/notes/7")
    Queue(web).answer()
    site.wait_for("DELETE", "/api/notes/7")


@pytest.mark.parametrize(
    "click",
    [
        "navigator.sendBeacon('/notes/delete')",
        "onpagehide = () => fetch('/notes/delete', {method: 'POST', keepalive: true}); location = '/next'",
        "new Image().src = '/notes/delete?id=7'",
        "document.head.append(Object.assign(document.createElement('script'), {src: '/notes/delete?id=7'}))",
        "document.body.append(Object.assign(document.createElement('iframe'), {src: '/notes/delete?id=7'}))",
        "new EventSource('/notes/delete?id=7')",
    ],
    ids=["beacon", "unload", "picture", "script", "frame", "events"],
)
def test_a_request_that_is_no_plain_fetch_is_held(gated, site, click):
    site.route("/next", "Next")
    arrived = lambda: [each for each in site.received if "delete" in each[1]]  # noqa: E731
    gated.open(f'<button onclick="{click}"><svg width=20 height=20></svg></button>')
    gated.click(selector="button")
    assert Queue(gated).next() and not arrived()
    Queue(gated).answer()
    eventually(arrived, 10)


OPENINGS = {
    "form": "<form method=post action={} target=_blank onclick=event.stopPropagation()><input type=hidden name=n value='{}'><button>Show details</button></form>",
    "script": """<button onclick="did(Boolean(window.open('{}?n={}')))">Show details</button>""",
    "link": """<button onclick="a.click()">Show details</button><a id=a hidden target=_blank href='{}?n={}'></a>""",
}


@pytest.mark.parametrize("way", ["extension"])
@pytest.mark.parametrize("opening", OPENINGS)
def test_a_new_tab_s_first_request_is_judged_in_its_opener(gate_on, site, opening):
    url, elsewhere = site.route("/next", "<p>Details"), site.route("/other", host="localhost")
    arrived = lambda: [each for each in site.received if each[1].startswith(("/next", "/other"))]  # noqa: E731
    web = gate_on(allow_site=["127.0.0.1"])
    web.open(OPENINGS[opening].format(elsewhere, 1))
    assert "localhost" in web.click(selector="button")["blocked"][0] and not arrived()
    web.open(OPENINGS[opening].format(url, "4242 4242 4242 4242").replace("?n=", "?card="))
    assert web.click(selector="button")["code"] == "held" and not arrived()
    Queue(web).answer()
    [(_, path, body, headers)] = eventually(arrived, 10)
    assert "4242" in f"{path}{body}" and headers["Referer"] == web.opened["url"]
    web.open(OPENINGS[opening].format(url, 1))
    [tab] = web.click(selector="button")["new_tabs"]
    assert tab["url"].startswith(url) and web.snapshot(tab=tab["tab"])["page"] == "Details" and len(arrived()) == 2


@pytest.mark.parametrize(
    ("way", "host", "options"),
    [
        ("launch", "127.0.0.1", ""),
        ("extension", "127.0.0.1", ""),
        ("extension", "localhost", ""),
        ("extension", "127.0.0.1", "redirect: 'error'"),
    ],
)
def test_a_released_request_is_the_one_that_the_page_made(gate_on, site, host, options):
    (web := gate_on()).open("<script>document.cookie = 'who=ann; samesite=strict'</script>")
    origin = f"http://127.0.0.1:{site.port}"
    allowing = {"Origin": origin, "Headers": "authorization", "Credentials": "true"}
    url = site.route("/notes/delete", host=host, headers={f"Access-Control-Allow-{k}": v for k, v in allowing.items()})
    web.open(f"""<button onclick="fetch('{url}', {{method: 'POST', body: 'id=7', headers: {{Authorization: 'Key'}},
      credentials: 'include', {options}}}).then((r) => (textContent = `${{r.status}} ${{r.redirected}}`))">Refresh</button>""")
    questions = web.answering()
    reply = web.click(selector="button")
    assert "200 false" in reply["changes"] and reply["requests"][0].endswith("/notes/delete 200"), reply
    [(_, _, body, headers)] = site.requests("POST", "/notes/delete")
    assert (len(questions), body, headers["Authorization"], headers["Origin"]) == (1, b"id=7", "Key", origin)
    assert headers["Referer"].startswith(origin) and ("who=ann" in headers.get("Cookie", "")) == (host != "localhost")
    assert headers["Sec-Fetch-Site"] == ("cross-site" if host == "localhost" else "same-origin")


@pytest.mark.parametrize("way", ["launch", "extension"])
def test_a_released_form_arrives_as_it_was_sent(gate_on, site):
    (web := gate_on()).open(f"""<script>document.cookie = 'who=ann; samesite=strict'</script>
      <a href=# onclick="f.submit(); return false">Show details</a>
      <form id=f method=post action={site.route("/notes/delete", "Gone")}><input type=hidden name=id value=7></form>""")
    web.answering()
    reply = web.click(selector="a")
    assert reply["page"] == "Gone" and reply["requests"] == ["POST /notes/delete 200"], reply
    [(_, _, body, headers)] = site.requests("POST", "/notes/delete")
    assert body == b"id=7" and "who=ann" in headers["Cookie"] and headers["Referer"] == web.opened["url"]
    assert (headers["Origin"], headers["Sec-Fetch-Site"]) == (f"http://127.0.0.1:{site.port}", "same-origin")


@pytest.mark.parametrize("way", ["attach"])
def test_nothing_that_is_held_leaves_when_the_connection_breaks(working_in, sockets, site, user, portal):
    click = f"""socket.send(`{DELETE}`); socket.send("after"); fetch("/api/notes/7", {{method: "DELETE"}}).catch(did)"""
    web = working_in(socket_page(sockets, click))
    assert web.click(selector="button")["code"] == "held"
    page = web.dispatcher.session.open_tabs()[1].browser.owners[tab := user.tab_at(web.opened["url"])]
    eventually(lambda: [each.fails_closed for each in page.interception.paused] == [True, True])
    portal.call(page.session.connection._transport.close)
    eventually(lambda: user.js(tab, "log.length"))
    sockets.wait_for("after")
    assert sockets.received == ["after"] and not site.requests("DELETE", "/api/notes/7")


@pytest.mark.parametrize(
    ("body", "passes"),
    [
        *((each, True) for each in ("ping", "3", "\n", '{"type":"keepAlive","ts":17}', '{"op":1,"d":251}')),
        ('[null,"4","phoenix","heartbeat",{}]', True),
        *((each, False) for each in ("7", "\r", '["stdin","ping"]', '{"type":"ping","then":"delete"}', '{"id":7}')),
    ],
)
def test_a_keep_alive_says_nothing_else(body, passes):
    assert is_keep_alive("wss://example.com/socket.io/?EIO=4", body) == passes


def test_what_a_page_sends_as_its_tab_is_closed_is_judged(gated, site):
    gated.open("""<button onclick="onpagehide = () =>
      ['/notes/7/delete', '/analytics/collect'].map((url) => navigator.sendBeacon(url))">Refresh</button>""")
    assert gated.click(selector="button")["ok"] and gated.close_tab()["verified"]
    site.wait_for("POST", "/analytics/collect")
    assert not site.requests("POST", "/notes/7/delete") and not Queue(gated).waiting
