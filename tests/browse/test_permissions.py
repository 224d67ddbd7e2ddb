"""A page's requests for location, notifications, camera and microphone."""

import pytest

from tests.support.users_browser import eventually

ASKS = {
    "location": "new Promise((yes, no) => navigator.geolocation.getCurrentPosition(yes, no, {timeout: 50}))",
    "notifications": "Notification.requestPermission().then((state) => state == 'granted' || Promise.reject({code: 1}))",
    "camera and microphone": "navigator.mediaDevices.getUserMedia({video: true, audio: true})",
}
# A machine with no position or no camera fails in other ways, once it is allowed to try.
TELL = """<script>tell = (asking) => asking.then(() => 'allowed', (e) => e.code == 1 || e.name == 'NotAllowedError' ? 'refused' : 'allowed')
  .then((word) => fetch(`/${word}`))</script>"""
STATE = "navigator.permissions.query({name: 'notifications'}).then((each) => each.state)"


def asking(wanted):
    return f"""{TELL}<button onclick="tell({ASKS[wanted]})">Start</button>"""


@pytest.fixture(autouse=True)
def listening(site):
    for word in ("allowed", "refused"):
        site.route(f"/{word}")


@pytest.fixture
def another(web, new_driver, runtime):
    return lambda: new_driver(web.dispatcher.settings._replace(sentinel=True, approval_wait=0), runtime)


@pytest.mark.parametrize("wanted", ASKS)
def test_a_request_shows_and_only_the_human_grants_it(way, another, site, wanted):
    agent = another()
    agent.open(asking(wanted))
    asked = agent.click(selector="button")
    assert asked["verified"] and asked["dialog"]["type"] == "permission" and wanted in asked["dialog"]["message"]
    assert agent.snapshot()["ok"] and agent.dialog(accept=False)["verified"]
    site.wait_for("GET", "/refused")
    agent.click(selector="button")
    assert agent.dialog(accept=True)["code"] == "held" and not site.requests("GET", "/allowed")
    questions = agent.answering()
    granted = agent.dialog(accept=True)
    assert wanted in questions[0].action.what
    if way == "extension":
        assert not granted["verified"] and "asks your user" in granted["note"]
    else:
        site.wait_for("GET", "/allowed")
        assert granted["verified"] and "dialog" not in agent.click(selector="button")


def test_a_request_at_load_does_not_keep_the_page_from_being_read(web, site):
    url = site.page(f"{TELL}<h1>News</h1><script>tell({ASKS['notifications']})</script>")
    opened = web.navigate(url=url)
    assert "News" in opened["page"] and opened["dialog"]["type"] == "permission"
    assert "News" in web.read_many(urls=[url])["pages"][0]["markdown"]
    web.open("Another page")
    assert web.dialog(accept=True)["code"] == "not_found"


def test_a_grant_is_its_sessions_and_ends_with_it(way, web, another, site, portal, runtime):
    first, second = another(), another()
    for agent in (first, second):
        agent.answering()
        agent.open(asking("notifications"))
        assert agent.click(selector="button")["dialog"] and agent.dialog(accept=way != "extension")["ok"]
    web.open("Looking on")
    portal.call(runtime.end_session, first.dispatcher.session)
    assert web.js(STATE) == ("prompt" if way == "extension" else "granted")
    portal.call(runtime.end_session, second.dispatcher.session)
    eventually(lambda: web.js(STATE) == "prompt")


def test_a_grant_lasts_only_while_a_tab_that_asked_shows_the_site(way, web, site):
    if way == "extension":
        pytest.skip("The extension grants nothing.")
    url = site.page(asking("notifications"))
    web.navigate(url=url)
    assert web.click(name="Start")["dialog"] and web.dialog(accept=True)["ok"]
    web.open("Another page of the site")
    first = web.list_tabs()["tabs"][0]["tab"]
    web.open_tab(url=url)
    assert "dialog" not in web.click(name="Start")
    assert web.close_tab(tab=first)["ok"] and web.js(STATE) == "granted"
    web.open("Another site", host="localhost")
    web.navigate(url=url)
    assert web.js(STATE) == "prompt" and web.click(name="Start")["dialog"]


def test_a_page_may_have_a_variable_named_origin(web):
    web.open(f"<script>var origin = {{x: 0}}</script>{asking('notifications')}")
    assert "127.0.0.1" in web.click(name="Start")["dialog"]["message"]


@pytest.mark.slow
def test_a_frame_is_named_and_gets_what_was_granted(way, web, site):
    frame = site.page(asking("location"), host="localhost")
    web.open(f"<iframe allow=geolocation src={frame}></iframe>")
    assert f"frame from http://localhost:{site.port}" in web.click(selector="button")["dialog"]["message"]
    assert web.dialog(accept=way != "extension")["verified"]
    site.wait_for("GET", "/refused" if way == "extension" else "/allowed")
