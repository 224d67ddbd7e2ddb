"""HTTP sign-ins, which show as dialogs."""

import json
import re
from contextlib import closing
from pathlib import Path

import pytest

from tests.secrets.conftest import journal_of
from tests.support.locked_site import PASSWORD, USER, LockedSite
from tests.support.users_browser import eventually

STORED = {"accept": True, "username": USER, "text": "{{secret:OFFICE}}"}


@pytest.fixture
def site():
    with closing(LockedSite()) as site:
        yield site


@pytest.fixture
def agent(web, site, new_driver, runtime):
    """A session with the gate on, and one stored password for this site and one for another."""
    stored = {
        "OFFICE": PASSWORD,
        "OFFICE_SITE": f"127.0.0.1:{site.port}",
        "BANK": "bank-Pass-77",
        "BANK_SITE": "bank.test",
    }
    variables = {f"ORVIMA_SECRET_{name}": value for name, value in stored.items()}
    return new_driver(web.dispatcher.settings._replace(variables=variables, sentinel=True, approval_wait=0), runtime)


@pytest.mark.parametrize("scheme", ["Basic", pytest.param("Digest", marks=pytest.mark.slow)])
def test_a_stored_password_signs_in_on_its_own_site_alone(agent, site, scheme):
    site.scheme = scheme
    url = site.page(f"<h1>Payroll</h1>You used {PASSWORD}", path="/locked")
    replies = [asked := agent.navigate(url=url)]
    assert asked["dialog"]["type"] == "sign-in" and "Office" in asked["dialog"]["message"] and not asked["verified"]
    assert agent.snapshot()["code"] == "dialog_open" and agent.dialog(accept=True)["code"] == "bad_argument"
    assert agent.dialog(**STORED | {"text": "{{secret:BANK}}"})["code"] == "blocked" and not site.offered
    replies += [wrong := agent.dialog(accept=True, username=USER, text="not-the-one")]
    assert not wrong["verified"] and "refused" in wrong["dialog"]["message"]
    replies += [right := agent.dialog(**STORED), agent.network(), agent.console()]
    assert right["verified"] and "Payroll" in right["page"] and site.requests("GET", "/locked")
    replies += [agent.network(id=re.findall(r"(r\d+) GET \S+/locked 200", replies[-2]["requests"])[-1])]
    assert replies[-1]["ok"] and site.offered[-1][-20:] not in json.dumps(replies)
    told = json.dumps(replies) + journal_of(agent)
    assert PASSWORD not in told and "not-the-one" not in told and "{{secret:OFFICE}}" in told


def test_a_short_password_is_masked_where_the_server_repeats_its_header(agent, site):
    site.password = "otter"
    agent.navigate(url=site.page("You sent Basic YW5uOm90dGVy", path="/locked"))
    assert "You sent Basic ••••" in agent.dialog(username=USER, text="otter")["page"]
    assert site.offered[0] == "Basic YW5uOm90dGVy"


def test_a_dismissed_sign_in_sends_nothing_and_the_tab_goes_on(agent, site):
    url = site.page("Payroll", path="/locked")
    assert agent.read_many(urls=[url])["pages"][0]["code"] == "dialog_open"
    agent.navigate(url=url)
    dismissed = agent.dialog(accept=False)
    assert dismissed["ok"] and "dialog" not in dismissed and not site.offered
    assert agent.navigate(url=url)["dialog"] and agent.close_tab()["verified"]


def test_a_scripts_requests_share_one_dialog_and_are_sent_once(agent, site):
    for name in "ab":
        site.route(f"/locked/{name}", f"Report {name}")
    agent.open("""<script>load = (name) => fetch(`/locked/${name}`).then((r) => r.text()).then((t) => out.append(t))</script>
      <button onclick="load('a'); load('b')">Show reports</button><p id=out></p>""")
    assert agent.click(selector="button")["dialog"]["type"] == "sign-in"
    answered = agent.dialog(**STORED)
    assert answered["verified"] and "dialog" not in answered and "Report" in answered["changes"], answered
    assert all(agent.wait_for(text=f"Report {name}")["ok"] for name in "ab")
    assert len(site.requests("GET", "/locked/a")) == 1


@pytest.mark.slow
def test_a_request_that_the_page_gives_up_takes_its_dialog_along(agent, site):
    cue, give = site.cue()
    agent.open(f"""<script>const stop = new AbortController(); {cue}.then(() => stop.abort())</script>
      <button onclick="fetch('/locked', {{signal: stop.signal}})">Show report</button>""")
    assert agent.click(selector="button")["dialog"]
    give()
    eventually(lambda: agent.snapshot()["ok"])


def test_a_frame_of_another_site_does_not_get_the_pages_password(agent, site):
    with closing(LockedSite()) as other:
        asked = agent.navigate(url=site.page(f"<iframe src={other.page('Inner', path='/locked')}></iframe>"))
        assert f"127.0.0.1:{other.port}" in asked["dialog"]["message"]
        assert agent.dialog(**STORED)["code"] == "blocked" and not other.offered
        assert agent.dialog(username=USER, text=PASSWORD)["verified"] and agent.wait_for(text="Inner")["ok"]


@pytest.mark.slow
def test_a_pop_up_asks_in_its_own_tab(way, agent, site):
    agent.open(f"<a href={site.page('Payroll', path='/locked')} target=_blank>Open</a>")
    [popup] = agent.click(selector="a")["new_tabs"]
    if way == "extension":  # It cannot see a new tab's first request, so the address has to be opened again.
        agent.navigate(url=f"http://127.0.0.1:{site.port}/locked", tab=popup["tab"])
    assert agent.snapshot(tab=popup["tab"])["dialog"]["type"] == "sign-in"
    assert "Payroll" in agent.dialog(**STORED, tab=popup["tab"])["page"]


@pytest.mark.slow
def test_a_file_behind_a_sign_in_is_saved(agent, site):
    url = site.route("/locked/report.csv", "a,b", headers={"Content-Type": "text/csv"})
    assert agent.download(url=url)["code"] == "dialog_open" and agent.navigate(url=url)["dialog"]
    [saved] = agent.dialog(**STORED)["downloads"]
    assert Path(saved["path"]).read_text() == "a,b" and agent.download(url=url)["verified"]
