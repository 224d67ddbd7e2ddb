"""In a takeover, a person answers what the browser itself would ask: an HTTP sign-in, or a permission."""

import json
from contextlib import closing

import pytest

from tests.support.locked_site import PASSWORD, USER, LockedSite
from tests.support.users_browser import eventually
from tests.web.takeover import ROWS, Helper


@pytest.fixture
def site():
    with closing(LockedSite()) as site:
        yield site


def test_a_person_signs_in_and_the_password_is_kept_from_the_agent(served, api, session, web, site):
    url = site.page(f"<h1>Payroll</h1>You used {PASSWORD}", path="/locked")
    person = Helper(web, served, session, site)
    assert api.call(session, "navigate", url=url)["dialog"]
    person.sees("asks for a username and password")
    person.takes_over()
    for password, then in (("not-the-one", "refused that username"), (PASSWORD, None)):
        person.until("document.querySelector('.dialog [type=password]')?.value === ''")
        web.fill(selector=".dialog [type=text]", text=USER)
        web.fill(selector=".dialog [type=password]", text=password)
        person.presses("Enter")
        person.sees(then) if then else site.wait_for("GET", "/locked")
    api.steer(session, "resume")
    assert api.call(session, "wait_for", text="Payroll")["ok"]
    told = json.dumps(
        [api.call(session, "snapshot"), api.get(f"/history/sessions/{session}").json()], ensure_ascii=False
    )
    assert "You used ••••" in told and PASSWORD not in told


@pytest.mark.slow
def test_a_person_grants_a_permission_and_a_late_answer_goes_nowhere(served, api, session, web, site):
    person = Helper(web, served, session, site)
    api.call(
        session, "navigate", url=site.page(f'{ROWS}<button onclick="Notification.requestPermission().then(tell)">')
    )
    person.takes_over()
    person.clicks_row(0)
    asked = eventually(lambda: api.get(f"/sessions/{session}").json()["tabs"][0]["dialog"])
    late = {"type": "permission", "id": asked["id"] - 1, "accept": True}
    assert api.post(f"/sessions/{session}/input", events=[late]).json()["code"] == "not_found"
    person.clicks('button "Allow for this session"')
    assert person.told() == "granted"
