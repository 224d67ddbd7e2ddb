"""The rarer steps of a recipe: each is recorded, and replayed with another value."""

from contextlib import closing
from pathlib import Path

import pytest

from tests.agent.conftest import change_settings, reviewed
from tests.support.driver import ref_in
from tests.support.locked_site import PASSWORD, USER, LockedSite


def saved(agent, recipe_store, goal, **slots):
    reply = agent.call("goal_save_recipe", name="errand", goal=goal, slots=slots)
    assert reply["ok"], reply
    return [step.do for step in reviewed(recipe_store, "errand").recipe.steps]


def replayed(agent, goal):
    reply = agent.call("goal_run", goal=goal)
    assert reply["ok"], reply
    return reply["result"]


def test_a_form_in_a_new_tab(agent, recipe_store, site):
    site.page("<form action=/found><label>Part <input name=q></label><button>Look up</button></form>", path="/form")
    site.page("<h1>Found</h1>", path="/found")
    page = agent.navigate(url=site.page("<a href=/form target=_blank>Parts</a>", path="/start"))
    agent.click(ref=ref_in(page, 'link "Parts"'))
    agent.switch_tab(index=1)
    agent.fill(selector="input", text="bolt")
    agent.click(selector="button")
    agent.close_tab(index=1)
    assert saved(agent, recipe_store, "look up bolt") == [
        "navigate",
        "click",
        "switch_tab",
        "fill",
        "click",
        "close_tab",
    ]
    replayed(agent, "look up washer")
    assert site.requests("GET", "/found")[-1][1] == "/found?q=washer"
    assert [tab["url"].rpartition("/")[2] for tab in agent.list_tabs()["tabs"]] == ["start"]


def test_a_tab_that_it_opened_is_opened_again_and_no_other_is_closed_in_its_place(agent, recipe_store, site):
    agent.open_tab(url=site.page("<label>Code <input></label>", path="/form"))
    agent.open_tab(url=site.page("<p>The code is 7"))
    agent.switch_tab(index=0)
    agent.close_tab(index=1)
    agent.fill(selector="input", text="7")
    assert saved(agent, recipe_store, "enter 7") == ["navigate", "open_tab", "switch_tab", "fill"]
    replayed(agent, "enter 8")
    assert agent.js("document.querySelector('input').value") == "8"


def test_a_drag_between_things_that_are_not_controls(agent, recipe_store, site):
    def board(done):
        card = "<div draggable=true id={0} ondragstart='held = this'>{0}</div>"
        drop = "ondragover='event.preventDefault()' ondrop='did(held.id + this.id); this.append(held)'"
        lanes = f"<div id=Doing {drop}><h2>Doing</h2></div><div id=Done {drop}><h2>Done</h2>{card.format(done)}</div>"
        return site.page(card.format("Paint") + card.format("Sand") + lanes, path="/board")

    agent.answering()
    agent.navigate(url=board("Saw"))
    agent.drag(selector="#Paint", to_selector="#Done")
    assert saved(agent, recipe_store, 'finish "Paint"') == ["navigate", "drag"]
    board("Glue")
    replayed(agent, "finish Sand")
    assert agent.log == ["SandDone"]


def test_plain_text_is_clicked_by_its_words_and_read_whatever_it_says(agent, recipe_store, site):
    html = "<p id=more>Balance</p><p id=out></p><script>onclick = e => out.append(e.target.id + ' {}')</script>"
    agent.answering()
    agent.navigate(url=site.page(html.format(5), path="/bank"))
    agent.click(selector="#more")
    agent.extract(selector="#out")
    assert saved(agent, recipe_store, "read my balance") == ["navigate", "click", "read"]
    site.page(html.format(6), path="/bank")
    assert "more 6" in replayed(agent, "read my balance")


def test_a_dialog_is_answered_only_if_it_asks_the_same(agent, recipe_store, site):
    html = """<button onclick="out.append(prompt('{}')); did(out.textContent)">Rename</button><p id=out>"""
    agent.answering()
    agent.navigate(url=site.page(html.format("New name?"), path="/list"))
    agent.click(selector="button")
    agent.dialog(accept=True, text="Groceries")
    assert saved(agent, recipe_store, "rename the list to Groceries", answer="Groceries") == [
        "navigate",
        "click",
        "dialog",
    ]
    replayed(agent, "rename the list to Tools")
    assert agent.log == ["Tools"]
    site.page(html.format("Who else may see it?"), path="/list")
    stopped = agent.call("goal_run", goal="rename the list to Bob")
    assert (stopped.get("code"), "Who else" in stopped.get("error", "")) == ("expectation", True), stopped


def test_a_download(agent, recipe_store, site):
    for month in ("March", "April"):
        site.route(f"/{month}.csv", f"{month},1", headers={"Content-Disposition": "attachment"})
    rows = "".join(f"<tr><td>{month}<td><a href=/{month}.csv>CSV</a>" for month in ("March", "April"))
    page = agent.navigate(url=site.page(f"<table>{rows}</table>"))
    agent.download(ref=ref_in(page, 'link "CSV"', "March"))
    assert saved(agent, recipe_store, 'get the statement for "March"') == ["navigate", "download"]
    result = replayed(agent, "get the statement for April")
    assert Path(result.removeprefix("Downloaded ")).read_text() == "April,1"


def test_a_number_field_takes_only_numbers_and_the_answer_has_the_pages_words(agent, recipe_store, site):
    form = "<form action=/done><label>Seats <input type=number name=n></label><button>Look up</button></form>"
    site.page("<h1>Seats are free</h1>", path="/done")
    agent.navigate(url=site.page(form))
    agent.fill(selector="input", text="2")
    agent.click(selector="button")
    saved(agent, recipe_store, "look up 2 seats")
    assert agent.call("goal_route", goal="look up $3 seats")["code"] == "not_found"
    assert replayed(agent, "look up three seats").endswith('The page says "Seats are free".')
    site.route("/done", "<h1>Seats</h1><p role=alert>Too many seats</p>", status=422)
    assert 'status 422. The page says "Too many seats".' in agent.call("goal_run", goal="look up 99 seats")["error"]


def test_an_extraction_into_a_file_is_not_dropped_in_silence(agent, site):
    agent.navigate(url=site.page("<table><tr><th>Part<tr><td>Bolt</table>"))
    agent.extract(save_as="parts.csv")
    reply = agent.call("goal_save_recipe", name="errand", goal="export the parts")
    assert reply["code"] == "ambiguous" and "saves a file" in str(reply["questions"])


@pytest.mark.slow
def test_an_http_sign_in_with_a_stored_password(agent, recipe_store):
    with closing(LockedSite()) as site:
        stored = {"ORVIMA_SECRET_OFFICE": PASSWORD, "ORVIMA_SECRET_OFFICE_SITE": "127.0.0.1"}
        change_settings(agent, variables=stored)
        agent.navigate(url=site.page("<h1>Payroll</h1>", path="/locked"))
        agent.dialog(username=USER, text="{{secret:OFFICE}}")
        assert saved(agent, recipe_store, "open the payroll") == ["navigate", "dialog"]
        site.password = "a-new-Password-9"
        change_settings(agent, variables=stored | {"ORVIMA_SECRET_OFFICE": site.password})
        replayed(agent, "open the payroll")
        assert len(site.requests("GET", "/locked")) == 2
