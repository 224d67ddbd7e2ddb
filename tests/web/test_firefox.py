"""The dashboard's main jobs in Firefox, while the agent works in Chromium."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.firefox import ARROW_DOWN, ENTER, firefox
from tests.web.support import ERASE
from tests.web.takeover import FRUIT, ROWS, Reports

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def browser(portal, tmp_path_factory):
    with firefox(portal, tmp_path_factory.mktemp("firefox") / "profile") as browser:
        yield browser


@pytest.fixture
def person(browser, served, session):
    browser.opens("about:blank")
    browser.opens(served.url)
    browser.until("document.body.dataset.link === 'connected'")
    browser.js(f"location.hash = '#/session/{session}'")
    return browser


def test_watch_approve_deny_and_read_the_history(person, api, session, site):
    site.route("/erase", status=204)
    api.call(session, "navigate", url=site.page(ERASE))
    person.until("document.querySelector('.drawn .screen img')?.naturalWidth")
    person.sees("Navigate")
    with ThreadPoolExecutor() as pool:
        for answer, code in (("Approve", None), ("Deny", "denied")):
            clicking = pool.submit(api.call, session, "click", selector="button")
            person.until("document.querySelector('.approval figure')?.checkVisibility()")
            person.sees("Savings")
            person.clicks(answer)
            assert clicking.result().get("code") == code
            assert len(site.requests("POST", "/erase")) == 1
            person.until("!document.querySelector('.approval')")
    person.clicks("History")
    person.clicks("Sessions")
    person.clicks_in("document.querySelector('.card > summary')")
    person.sees('Click button "Delete account"')


def test_pause_and_take_over(person, api, session, site):
    def clicks_row(row):
        size = lambda side: float(person.js(f"{viewport}.style.getPropertyValue('--page-{side}')"))  # noqa: E731
        person.until(f"Boolean({viewport})")
        person.clicks_in("document.querySelector('.pad')", 100 / size("width"), (40 * row + 20) / size("height"))

    viewport, told = "document.querySelector('.drawn.taken')", Reports(site).next
    asks = "<button onclick=\"tell(prompt('Your name?'))\">Ask</button>"
    api.call(session, "navigate", url=site.page(f"{ROWS}<input>{FRUIT}{asks}"))
    person.clicks("Pause")
    person.sees("Paused by you")
    assert api.call(session, "click", selector="button")["code"] == "paused"
    person.clicks("Resume")
    person.clicks("Take over")
    clicks_row(0)
    person.types(f"Hi é{ENTER}")
    assert told() == "Hi é"
    clicks_row(1)
    person.sees("Cherry")
    person.types(ARROW_DOWN + ENTER)
    assert told() == "c"
    clicks_row(2)
    person.until("document.activeElement.ariaLabel === 'Your answer'")
    person.types(f"Bo{ENTER}")
    assert told() == "Bo"
    person.clicks_in("document.querySelector('.toolbar input')")
    person.types(site.page("<script>navigator.sendBeacon('/told', 1)</script>") + ENTER)
    assert told() == 1
    person.clicks("Back")
    person.until("document.querySelector('.toolbar input').value.endsWith('/page0')")
    person.clicks("Resume")
    person.sees("Take over")
    assert 'button "Ask"' in api.call(session, "snapshot")["page"]
