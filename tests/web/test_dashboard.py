"""A person operates the dashboard in real Chromium, while a real MCP client works in another."""

import base64
import io
import json

import pytest
from PIL import Image

from tests.support.driver import ref_in
from tests.web.conftest import PASSPHRASE
from tests.web.support import ERASE, serving

MARKUP = "<img src=x onerror=document.title='run'><b>bold</b>"


class Person:
    """Uses the dashboard by the names on its controls, through an Orvima of its own."""

    def __init__(self, web, url):
        self.web = web
        assert web.navigate(url=url)["ok"]
        self.until("document.body.dataset.link")

    def sees(self, text, **options):
        reply = self.web.wait_for(text=text, timeout_ms=20_000, **options)
        assert reply["ok"], (reply, self.web.snapshot().get("page"))

    def clicks(self, label):
        self.sees(label.split('"')[1])
        reply = self.web.click(ref=ref_in(self.web.snapshot(), label))
        # A button that has just come or moved is disarmed for a moment. And a card whose countdown reaches the
        # reading of a like card that has gone takes over that card's refs.
        for _ in range(10):
            if reply.get("code") in ("disabled", "stale_ref"):
                reply = self.web.click(ref=ref_in(self.web.snapshot(), label))
        assert reply["ok"], reply

    def until(self, condition):
        wait = f"new Promise((done) => (function look() {{ ({condition}) ? done(true) : setTimeout(look, 20) }})())"
        assert self.web.js(wait)

    def devtools(self, method, **params):
        """For what no tool does."""
        tab = self.web.dispatcher.session.open_tabs()[1]
        session = tab.browser.owners[tab.target_id].session
        self.web.portal.call(lambda: session.send(method, **params))

    def point(self, x, y):
        """Where a point of the agent's page is in the dashboard."""
        self.until("document.querySelector('.viewport.drawn.taken')")
        box, width = self.web.js(
            "[document.querySelector('.screen').getBoundingClientRect().toJSON(), getComputedStyle(document.querySelector('.viewport')).getPropertyValue('--page-width')]"
        )
        scale = box["width"] / float(width)
        return {"x": box["x"] + x * scale, "y": box["y"] + y * scale}


class Agent:
    def __init__(self, portal, client):
        self.portal = portal
        self.client = client

    def start(self, tool, /, **args):
        async def call():
            return (await self.client.call_tool(f"browse_{tool}", args)).meta["orvima/reply"]

        return self.portal.start_task_soon(call)

    def __call__(self, tool, /, **args):
        return self.start(tool, **args).result()


@pytest.fixture
def agent(served, portal):
    with served.human.events("/events?frames=none") as events:
        events.next("overview", lambda overview: not overview["sessions"])
    with portal.wrap_async_context_manager(served.home.client("--headless")) as client:
        portal.call(client.list_tools)
        yield Agent(portal, client)


@pytest.fixture
def person(served, web, agent):
    person = Person(web, served.url)
    yield person
    assert "error" not in web.console().get("messages", "").replace("error: Failed to load resource", "")


def test_pause_stops_the_next_input_until_the_person_resumes(person, agent, site):
    agent("navigate", url=site.page('<button onclick="this.textContent = ++n">Count</button><script>n = 0</script>'))
    person.clicks('button "Pause"')
    person.sees("Paused by you")
    assert agent("control", action="resume")["code"] == "paused"
    assert agent("click", selector="button")["code"] == "paused"
    assert 'button "Count"' in agent("snapshot")["page"]
    person.clicks('button "Resume"')
    assert 'button "1"' in agent("click", selector="button")["changes"]
    person.sees('Click button "Count"')


def test_cancel_ends_a_long_wait(person, agent):
    waiting = agent.start("wait", ms=30_000)
    person.sees("ms: 30000")
    person.clicks('button "Cancel"')
    assert waiting.result()["code"] == "cancelled"
    person.sees("cancelled")


def test_an_approval_lets_exactly_one_action_through(person, agent, site):
    site.route("/erase", status=204)
    agent("navigate", url=site.page(ERASE))
    for answer, code in (("Approve", None), ("Deny", "denied")):
        clicking = agent.start("click", selector="button")
        person.sees("Approval needed")
        person.until(
            "document.querySelector('.approval img').naturalWidth && !document.querySelector('.approval :disabled')"
        )
        assert person.web.js("document.title").startswith("(1) ")
        card = person.web.snapshot(selector=".approval")["page"]
        assert all(words in card for words in ("Delete account", "Savings", f"127.0.0.1:{site.port}", "4:"))
        assert "remember" not in card
        person.clicks(f'button "{answer}"')
        assert clicking.result().get("code") == code
        assert len(site.requests("POST", "/erase")) == 1
        person.until("document.title === 'Orvima'")


def test_rules_are_made_on_a_card_or_their_page_and_removed_there(person, agent, served, site):
    agent("navigate", url=site.page("<button onclick=did(1)>Send reminder</button>"))
    clicking = agent.start("click", selector="button")
    person.clicks('button "Make a rule for this site"')
    person.until("!document.querySelector('.approval :disabled')")
    person.clicks('button "Always allow this kind"')
    assert clicking.result()["ok"] and agent("click", selector="button")["ok"]
    person.clicks('link "Rules"')
    person.sees("Send reminder")
    assert person.web.type(selector="input", text="bank.example\n")["ok"]
    person.sees("asks more")
    assert served.agent.get("/rules").status_code == 403
    for gone in ("Send reminder", "asks more"):
        person.clicks('button "Remove"')
        person.sees(gone, gone=True)
    assert served.human.get("/rules").json()["rules"] == []


def test_the_person_takes_over_and_clicks_types_pastes_and_scrolls(person, agent, site):
    html = "<input id=field style='position:fixed;left:400px;top:300px;width:200px;height:40px'><div style=height:5000px></div>"
    report = "<script>onscroll = () => fetch('/scrolled', {method: 'DELETE', body: field.value})</script>"
    agent("navigate", url=site.page(html + report))
    person.clicks('button "Take over"')
    web, field = person.web, person.point(500, 320)
    web.click_at(**field)
    for key in ("x", "Mod+a", "H", "i", ".", "q", "Backspace"):
        web.press(key=key)
    web.js("navigator.clipboard.writeText(' 日本語 <b>')")
    web.press(key="Mod+v")
    person.devtools("Input.dispatchMouseEvent", type="mouseWheel", deltaX=0, deltaY=400, **field)
    site.wait_for("DELETE", "/scrolled")
    assert site.requests("DELETE", "/scrolled")[0][2].decode() == "Hi. 日本語 <b>"
    web.press(key="Shift+Escape")
    assert web.js("document.activeElement.textContent") == "Resume"


def test_markup_from_a_page_stays_text(person, agent, site):
    text = MARKUP.replace("<", "&lt;")
    agent(
        "navigate",
        url=site.page(
            f'<title>{text}</title><form method=post><input name="{text}" value="{text}"><button>Delete {text}</button></form><button id=say onclick="out.append(document.title); alert(document.title)">Say</button><p id=out>'
        ),
    )
    held = agent.start("click", selector="form button")
    person.sees(f'Click button "Delete {MARKUP}"')
    person.sees(MARKUP)
    person.clicks('button "Deny"')
    held.result()
    agent("click", selector="#say")
    person.sees("The page says")
    shown = person.web.js("['.address b', '.dialog p'].map((each) => document.querySelector(each).textContent)")
    assert shown == [MARKUP, MARKUP]
    assert person.web.js("[document.title, document.querySelectorAll('img[src=x]').length]") == ["Orvima", 0]


@pytest.mark.slow
def test_tabs_that_work_side_by_side_are_shown_live_in_a_grid(person, agent, site):
    urls = [site.page(f"<title>{name}</title><body style=background:{name}>") for name in ("red", "lime", "blue")]
    for url in urls:
        agent("open_tab", url=url)
    for tab in ("t1", "t2", "t3"):
        agent.start("wait_for", tab=tab, text="never", timeout_ms=1000)
    person.until("document.querySelectorAll('.grid .drawn').length === 3")
    person.sees("lime")
    person.web.click(ref=ref_in(person.web.snapshot(), 'link "Enlarge lime"'))
    person.until("document.querySelector('.single .drawn')")
    shot = Image.open(io.BytesIO(base64.b64decode(person.web.screenshot(selector=".screen")["image"]["data"])))
    red, green, blue = shot.getpixel((50, 50))
    assert green > 200 > 50 > max(red, blue)


def test_history_and_analytics_show_what_the_journal_holds(person, agent, site):
    agent("navigate", url=site.page("<button onclick=\"this.textContent = 'Opened'\">Open</button>"))
    agent("click", selector="button")
    web = person.web
    person.clicks('link "History"')
    person.clicks('link "Sessions"')
    person.sees(f"127.0.0.1:{site.port}")
    web.click(selector=".card:first-child > summary")
    person.sees('Click button "Open"')
    person.clicks('link "Analytics"')
    for given, shown in (("guess", "not the owner's passphrase"), (PASSPHRASE, "Step times")):
        web.wait_for(selector="input[type=password]")
        web.fill(selector="input[type=password]", text=given)
        web.press(key="Enter")
        person.sees(shown)
    assert "Navigate" in web.snapshot()["page"]


@pytest.mark.slow
def test_no_page_is_wider_than_a_phone(person, agent, site):
    agent("navigate", url=site.page(f"<title>{'Long' * 40}</title>{ERASE}") + "?" + "x" * 300)
    held = agent.start("click", selector="button")
    person.sees("Approval needed")
    web = person.web
    person.devtools("Emulation.setDeviceMetricsOverride", width=360, height=740, deviceScaleFactor=1, mobile=False)
    for link, shown in (("History", "Runs"), ("Recipes", "repeats an errand"), ("Live", "Transcript")):
        person.clicks(f'link "{link}"')
        person.sees(shown)
        assert web.js("document.documentElement.scrollWidth") <= 360
    person.clicks('button "Deny"')
    held.result()


def test_the_dashboard_says_when_it_is_empty_signed_out_or_cut_off(home, web):
    with serving(home) as served:
        person = Person(web, served.origin)
        person.sees("Sign in from your terminal")
        web.navigate(url=served.url)
        person.sees("No session is running")
        assert served.token not in json.dumps(web.js("[location.href, document.cookie, {...localStorage}]"))
        web.reload()
        person.sees("No session is running")
        home.stop_hub()
        person.sees("Connection lost")


def test_the_agents_tabs_cannot_open_the_dashboard(served, agent, site):
    for url in (
        served.origin,
        f"http://localhost:{served.port}/",
        site.route("/hop", status=302, headers={"Location": served.origin}),
    ):
        assert agent("navigate", url=url)["code"] == "blocked"
    framing = agent("navigate", url=site.page(f'<iframe src="{served.origin}"></iframe>'))
    assert "Analytics" not in framing["page"] + agent("snapshot")["page"]


def test_the_person_does_a_step_that_the_agent_asks_for(person, agent, site):
    agent("navigate", url=site.page("<input type=password>"))
    asking = agent.start("ask_human", message="Please sign in")
    person.sees("Please sign in")
    person.web.click(selector=".approval footer button:first-child")
    person.sees("You have the page")
    person.until("!document.querySelector('.approval :disabled')")
    person.clicks('button "Done"')
    assert asking.result()["ok"]
    assert agent("control")["state"] == "running"


@pytest.mark.slow
def test_a_request_is_announced_to_a_person_who_is_elsewhere(served, person, agent, site):
    person.devtools("Browser.grantPermissions", origin=served.origin, permissions=["notifications"])
    spy = "Notification = class extends Notification { constructor(...given) { super(...given); window.told = this } }"
    person.web.js(f"{spy}; document.hasFocus = () => false; 1")
    agent("navigate", url=site.page(ERASE))
    held = agent.start("click", selector="button")
    person.until("window.told")
    assert person.web.js("told.body") == f'Click button "Delete account"\n127.0.0.1:{site.port}'
    person.clicks('button "Deny"')
    held.result()
