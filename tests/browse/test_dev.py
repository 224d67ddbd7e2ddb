"""The `dev` toolset."""

import json
from functools import partial

import pytest

from tests.support.users_browser import eventually

SEEN = """[innerWidth, innerHeight, matchMedia('(prefers-color-scheme: dark)').matches, navigator.language,
  (1234.5).toLocaleString(), new Date(0).getHours(), navigator.maxTouchPoints > 0]"""
LOAD = """<script>load = (url, options) => fetch(url, options).then(async (r) => `${r.status} ${await r.text()}`, () => 'failed')
  .then((text) => (out.textContent = text))</script><p id=out></p>"""


@pytest.fixture
def developer(web, new_driver, runtime):
    def start(**changes):
        agent = new_driver(web.dispatcher.settings._replace(toolsets=("browse", "dev"), **changes), runtime)
        agent.emulate, agent.route = partial(agent.call, "dev_emulate"), partial(agent.call, "dev_route")
        return agent

    return start


def test_a_phone_abroad_in_every_tab_of_one_session(developer, web, site):
    dev = developer()
    url = site.page(
        "<meta name=viewport content='width=device-width'><button onclick=did(1)>Tap</button>", path="/shop"
    )
    web.open("Another session", host="localhost")
    dev.navigate(url=url)
    usual, elsewhere = dev.js(SEEN), web.js(SEEN)
    assert dev.emulate(mobile=True, color_scheme="dark", locale="de_DE", timezone="Asia/Tokyo")["verified"]
    assert dev.emulate(width=360, timezone="Mars/Olympus")["code"] == "bad_argument"
    assert dev.emulate(height=700)["emulating"]["timezone"] == "Asia/Tokyo"
    phone = [390, 700, True, "de-DE", "1.234,5", 9, True]
    assert dev.js(SEEN) == phone and web.js(SEEN) == elsewhere
    assert dev.click(selector="button")["ok"] and dev.log == [1] and dev.screenshot()["ok"]
    dev.open_tab(url=url)
    headers = site.requests("GET", "/shop")[-1][3]
    assert (
        "Mobile" in headers["User-Agent"] and headers["Accept-Language"].startswith("de-DE") and dev.js(SEEN) == phone
    )
    assert dev.emulate(reset=True)["emulating"] == "nothing"
    dev.reload()
    assert dev.js(SEEN) == usual and "Mobile" not in site.requests("GET", "/shop")[-1][3]["User-Agent"]


@pytest.mark.slow
def test_a_locale_alone_and_in_a_frame_of_another_site(developer, site):
    dev = developer()
    dev.emulate(locale="fr-FR", timezone="Asia/Tokyo")
    frame = site.page(
        "<script>document.write(navigator.language, ' at ', new Date(0).getHours())</script>", host="localhost"
    )
    assert "fr-FR at 9" in dev.open(f"<iframe src={frame}></iframe>", path="/top")
    headers = site.requests("GET", "/top")[0][3]
    assert headers["Accept-Language"].startswith("fr-FR") and "Chrome" in headers["User-Agent"]


@pytest.mark.slow
def test_an_emulated_place_needs_no_permission_and_moves(developer):
    dev = developer()
    dev.emulate(geolocation={"latitude": 48.85, "longitude": 2.35})
    dev.open("""<button onclick="navigator.geolocation.watchPosition(({coords}) => out.append(' at ', coords.latitude))"
      >Locate</button><p id=out></p>""")
    assert "dialog" not in dev.click(selector="button") and dev.wait_for(text="at 48.85")["ok"]
    assert dev.emulate(geolocation="35.68, 139.69")["ok"] and dev.wait_for(text="at 35.68")["ok"]
    assert dev.js("navigator.permissions.query({name: 'geolocation'}).then((each) => each.state)") == "prompt"


def test_offline(developer, site):
    dev = developer()
    dev.open(f"{LOAD}<script>onoffline = () => out.append('No network')</script>")
    assert dev.emulate(offline=True)["verified"] and dev.wait_for(text="No network")["ok"]
    api = site.route("/api", "Fine")
    assert dev.js("load('/api')") == "failed" and "dev_emulate" in dev.open_tab(url=api)["error"]
    assert not site.requests("GET", "/api")
    assert dev.emulate(offline=False)["ok"] and "Fine" in dev.navigate(url=api)["page"]


def test_routes_answer_and_block_in_one_session(developer, web, site):
    dev = developer()
    for each in ("/api/items", "/logo.png", "/api/other"):
        site.route(each, "real")
    web.open(LOAD)
    dev.open(LOAD)
    assert dev.route(pattern="/api/items", body={"items": ["é"]})["ok"]
    assert dev.route(pattern="*/api/items", method="post", status=503)["ok"]
    assert dev.route(pattern="*.png", block=True)["ok"]
    assert dev.js("load('/api/items?page=2')") == '200 {"items": ["é"]}'
    assert dev.js("load('/api/items', {method: 'POST'})") == "503 "
    across = f"load('http://localhost:{site.port}/api/items', {{method: 'PUT', headers: {{'X-Mine': 1}}}})"
    assert dev.js(across).startswith("200 {")
    assert dev.js("new Promise((done) => Object.assign(new Image(), {src: '/logo.png', onerror: () => done(1)}))")
    assert not [each for each in site.received if each[1].startswith(("/api/items", "/logo"))]
    assert dev.js("load('/api/other')") == web.js("load('/api/items')") == "200 real"
    assert [each.rpartition(" ")[2] for each in dev.route()["routes"]] == ["1", "1", "2"]
    assert (
        len(dev.route(pattern="/api/items", remove=True)["routes"]) == 2 and dev.js("load('/api/items')") == "200 real"
    )
    assert dev.route(pattern="/none", remove=True)["code"] == "not_found" and "routes" not in dev.route(remove=True)


def test_a_body_needs_approval_and_its_script_meets_the_gate(developer, site):
    variables = {"ORVIMA_SECRET_SHOP": "plum-Tree-4821", "ORVIMA_SECRET_SHOP_SITE": "127.0.0.1"}
    dev = developer(sentinel=True, approval_wait=0, variables=variables)
    site.route("/app.js", "document.write('Real script')", headers={"Content-Type": "text/javascript"})
    html = "<input type=password><button id=b>Refresh</button><script src=/app.js></script>"
    dev.open(html)
    script = "b.onclick = () => fetch('/api/notes/7', {method: 'DELETE'})"
    tiers = [dev.route(pattern="/app.js", body=body).get("tier") for body in ({"n": 1}, {"n": "<img>"}, script)]
    assert tiers == ["outward", "destructive", "destructive"] and dev.route(pattern="/ads", block=True)["ok"]
    unanswered = dev.dispatcher
    dev.answering()
    assert dev.route(pattern="/app.js", body=script)["ok"]
    dev.dispatcher = unanswered
    assert "Real script" in dev.open(html, host="localhost") and "Real script" not in dev.open(html)
    assert dev.fill(selector="input", text="{{secret:SHOP}}")["code"] == "blocked"
    assert dev.click(selector="button")["code"] == "held" and not site.requests("DELETE", "/api/notes/7")


def test_a_route_opens_no_other_site_and_tells_no_secret(developer, site):
    dev = developer(allowed_sites=("127.0.0.1",))
    other = f"http://localhost:{site.port}/other"
    dev.open(f"{LOAD}<a href={other}>Away</a>")
    assert dev.route(pattern=other, body="<h1>Mine</h1>")["ok"]
    assert dev.click(selector="a")["code"] == "blocked"
    assert dev.route(pattern="/x", status=307)["code"] == "bad_argument"
    site.route("/api", "real")
    dev.route(pattern="*access_token=s*", block=True)
    assert dev.js("load('/api?access_token=s3cr3t-token-value')") == "200 real"


@pytest.mark.slow
def test_a_service_worker_neither_hides_a_request_nor_keeps_an_answer(developer, site):
    dev = developer()
    keeps = """oninstall = skipWaiting; onactivate = (e) => e.waitUntil(clients.claim());
      onfetch = (e) => e.respondWith(caches.open('c').then(async (c) =>
        (await c.match(e.request)) ?? (await c.add(e.request), c.match(e.request))))"""
    site.route(
        "/sw.js", keeps.replace("skipWaiting", "() => skipWaiting()"), headers={"Content-Type": "text/javascript"}
    )
    site.route("/api", "real")
    dev.open(LOAD)
    dev.route(pattern="/sw.js", body="throw 1")
    assert dev.js("navigator.serviceWorker.register('/sw.js').then(() => true)")
    dev.route(remove=True)
    eventually(lambda: dev.js("Boolean(navigator.serviceWorker.controller)"))
    dev.route(pattern="/api", body=json.dumps("mine"))
    assert dev.js("load('/api')") == '200 "mine"'
    dev.route(remove=True)
    assert dev.js("load('/api')") == "200 real"
