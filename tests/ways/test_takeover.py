"""A takeover from the dashboard of a browser that has a window: Orvima's own, and the user's by either way."""

from functools import partial

import pytest

from tests.support.hub import Home
from tests.web.support import serving
from tests.web.takeover import FILE, FRUIT, ROWS, Helper, sign_in_button


def does_an_errand(person, url, tmp_path):
    person.takes_over()
    person.clicks_row(0)
    person.is_at(url.rpartition("/")[0] + "/wrong")
    person.clicks('button "Back"')
    person.is_at(url)

    person.clicks_row(1)
    person.clicks('option "Peach"')
    assert person.told() == "p"

    person.clicks_row(2, x=186)
    person.until("document.querySelector('.picker [type=date]')")
    person.web.fill(selector=".picker input", text="2031-02-03")
    person.clicks('button "Set"')
    assert person.told() == "2031-02-03"

    person.clicks_row(3)
    person.until("document.activeElement.ariaLabel === 'Your answer'")
    person.presses("B", "o", "Enter")
    assert person.told() == "Bo"
    person.sees("The page says", gone=True)

    (file := tmp_path / "note.txt").write_text("Hello")
    person.clicks_row(4)
    person.sees("The page asks for a file")
    person.web.set_files(selector=".dialog .primary", paths=[str(file)])
    assert person.told() == ["note.txt", "Hello"]
    person.sees("The page asks for a file", gone=True)

    person.signs_in(5, url)


@pytest.fixture
def url(site):
    wrong = site.page("Wrong", path="/wrong")
    asks = "<button onclick=\"tell(prompt('Your name?'))\">Ask</button>"
    return site.page(f"{ROWS}<a href={wrong}>Link</a>{FRUIT}<input type=date>{asks}{FILE}{sign_in_button(site)}")


@pytest.mark.slow
def test_in_orvimas_own_window(home, screen, web, site, url, tmp_path):
    home.env |= screen
    with serving(home, headless=False) as served, served.human.session() as session:
        assert served.human.call(session, "navigate", url=url)["ok"]
        does_an_errand(Helper(web, served, session, site), url, tmp_path)


@pytest.mark.parametrize("way", [pytest.param("attach", marks=pytest.mark.slow), "extension"])
@pytest.mark.parametrize("users_own", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_in_the_users_browser(way, users_own, user, offer, paired_home, web, site, url, tmp_path):
    home = Home(paired_home)
    flags = ["--extension"] if way == "extension" else ["--attach", user.http_url]
    if users_own:
        offer(url)
        flags += ["--attach-tab", url]
    front = user.open(site.page("The dashboard would be here", path="/front"))
    try:
        with serving(home, *flags, ORVIMA_ATTACH_TIMEOUT="30") as served, served.human.session() as session:
            call = partial(served.human.call, session)
            assert (call("snapshot") if users_own else call("navigate", url=url))["ok"]
            does_an_errand(Helper(web, served, session, site), url, tmp_path)
            assert user.in_front() == [user.targets()[front]["url"]]
    finally:
        home.stop_hub()
