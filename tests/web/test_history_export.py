"""History keeps the picture of a held action, and exports a run or a session as one file."""

import base64
import io
import re
from contextlib import closing
from pathlib import Path

import pytest
from PIL import Image

from orvima.journal import pictures
from orvima.journal.store import Store
from tests.web.support import serving
from tests.web.test_dashboard import Person

MARKUP = "<img src=/beacon onerror=alert(1)>"
CHECKOUT = f"""<h1>Basket &lt;{MARKUP[1:]}</h1><p>Total <b>$90.00</b></p>
<form method=post action=/order><input id=pw type=password aria-label=Password><input id=card name=cardnumber>
<input id=otp autocomplete=one-time-code><button>Place order</button></form><p id=echo style="font-size:30px">Waiting</p>
<style>input {{ caret-color: transparent; outline: none }}</style>
<script>oninput = () => (echo.textContent = [pw.value, card.value].join(' and '))</script>"""
TYPED = {"#pw": "tr0ub4dor&3", "#card": "4000000000024242", "#otp": "481516"}


@pytest.fixture
def api(hasty):
    return hasty.human


def held_order(api, session, site, typed):
    """Returns the picture that the human is shown, and denies the order."""
    api.call(session, "navigate", url=site.page(CHECKOUT))
    for selector, text in typed.items():
        assert api.call(session, "fill", selector=selector, text=text)["ok"]
    assert api.call(session, "click", selector="button")["code"] == "held"
    [approval] = api.get("/approvals").json()["approvals"]
    shown = api.get(approval["picture"].removeprefix("/api")).content
    api.post("/gate/approve", id=approval["id"], approve=False)
    return shown


def test_the_picture_outlasts_its_session_and_the_export_stands_alone(api, hasty, site, web):
    with api.session() as session:
        shown = held_order(api, session, site, TYPED)
    [question] = api.get(f"/history/sessions/{session}").json()["questions"]
    path, export = question["picture"].removeprefix("/api"), f"/history/sessions/{session}/export"
    assert api.get(path).content == shown and 0 < question["mark"]["x"] < 1
    assert hasty.agent.get(path).status_code == hasty.agent.get(export).status_code == 403
    html = api.get(export).text
    assert base64.b64encode(shown).decode() in html
    assert not [each for each in ("tr0ub4dor", "40000000", "481516") if each in re.sub(r"base64,[^\"]*", "", html)]

    before = len(site.received)
    page = web.navigate(url=site.route("/export", html))["page"]
    assert all(each in page for each in (f"Basket {MARKUP}", "Denied:", "$90.00"))
    assert web.js("[document.scripts.length, [...document.images].map((each) => each.naturalWidth)]") == [0, [1280]]
    assert {each[1] for each in site.received[before:]} <= {"/export", "/favicon.ico"}
    assert (
        api.get("/history/sessions/none/export").status_code == api.get("/history/runs/9999/export").status_code == 404
    )


@pytest.mark.slow
def test_a_person_sees_the_picture_in_history_and_exports_it(api, hasty, site, web):
    with api.session() as session:
        shown = held_order(api, session, site, {})
        assert api.call(session, "network")["requests"]
    person = Person(web, hasty.url)
    web.navigate(url=f"{hasty.origin}/#/history/sessions")
    person.sees(f"session {session}")
    web.click(selector=".card:first-child > summary")
    person.sees("What you were shown")
    web.click(selector=".question summary")
    person.until("document.querySelector('.question figure:not([hidden]) img')?.naturalWidth")
    [file] = web.download(name="Export as HTML")["downloads"]
    assert file["name"] == f"orvima-session-{session}.html"
    assert base64.b64encode(shown) in Path(file["path"]).read_bytes()


def test_the_picture_does_not_depend_on_the_secrets_that_the_agent_typed(api, site):
    shown = []
    # The page's font gives digits one width, and the last four of a card may be seen.
    for typed in ({"#pw": "pw-1234567", "#card": "4000000000024242", "#otp": "481516"},
                  {"#pw": "pw-7654321", "#card": "4242424242424242", "#otp": "235711"}):  # fmt: skip
        with api.session() as session:
            shown.append(Image.open(io.BytesIO(held_order(api, session, site, typed))).tobytes())
    assert shown[0] == shown[1]


@pytest.mark.slow
def test_a_run_is_exported_with_its_goal_and_its_answer(home):
    with serving(home, "--mode", "demo") as served:
        answer = home.run("run", "--mode", "demo", "list products").stdout
        [run] = served.human.get("/history/runs").json()["runs"]
        response = served.human.get(f"/history/runs/{run['id']}/export")
    assert response.headers["Content-Disposition"] == f'attachment; filename="orvima-run-{run["id"]}.html"'
    assert "<h1>list products</h1>" in response.text and "passed" in response.text
    assert "Anvil" in answer and "Anvil" in response.text and response.text.count("<li>") == run["steps"]


def test_the_oldest_pictures_make_room(tmp_path):
    with closing(Store(tmp_path / "journal.sqlite3")) as store:
        for number in range(72):
            pictures.save(str(number), bytes(700_000), None, store)
        assert [number for number in range(72) if not pictures.of_question(str(number), store)] == [0]
