"""A person saves, reviews, runs and deletes recipes in the dashboard, by pointer and by keyboard."""

import shutil
import threading

import pytest

from tests.web.test_aiming import key, middle, press
from tests.web.test_dashboard import Person
from tests.web.test_goals import outcome

FORM = """<form action=/found><label>Quantity <input name=quantity></label><label>Item <input name=item></label>
<label>Floor <input name=floor></label><button>Look up</button></form>"""
APPROVE = ".approval footer .primary"
RECIPE = """format = 1
site = "http://127.0.0.1:{port}"
slots = {{ quantity = {{ kind = "number" }}, item = {{ choices = ["bolts", "nuts"], default = "bolts" }} }}
steps = [{{ do = "navigate", url = "/found?quantity={{quantity}}&item={{item}}" }}]
"""


@pytest.fixture
def folder(served, site, api):
    site.page("<h1>In stock</h1>", path="/found")
    (folder := served.home.path / "recipes").mkdir(exist_ok=True)
    yield folder
    shutil.rmtree(folder)
    for each in api.get("/sessions").json()["sessions"]:
        api.http.delete(f"/sessions/{each['id']}")


@pytest.fixture
def person(served, web, folder):
    person = Person(web, served.url)
    yield person
    assert "error" not in web.console().get("messages", "").replace("error: Failed to load resource", "")


def show(person, folder, site, *names):
    for name in names:
        (folder / f"{name}.toml").write_text(RECIPE.format(port=site.port))
    person.web.js(f"location.hash = '#/recipes/{names[0]}'")
    person.sees("I have read it")


def found(site):
    return [path.partition("?")[2] for _, path, _, _ in site.requests("GET", "/found")]


def states(api):
    return {each["name"]: each["reviewed"] for each in api.get("/recipes").json()["recipes"]}


def double_click(person, selector, then, index=-1):
    """The second click comes once the first has had its effect, when something else is under the pointer."""
    point = middle(person, selector, index)
    press(person, point)
    person.sees(then)
    press(person, point, count=2)


def fill_in(api, session, site):
    api.call(session, "navigate", url=site.page(FORM))
    for name, text in (("quantity", "2"), ("item", "bolts"), ("floor", "2")):
        api.call(session, "fill", selector=f"[name={name}]", text=text)


def test_by_pointer_a_double_click_reviews_runs_withdraws_and_deletes_once(person, folder, site, api):
    show(person, folder, site, "first", "second")
    double_click(person, "[open] footer .primary", then="Withdraw review")
    assert states(api) == {"first": True, "second": False}

    person.web.fill(selector="[open] input", text="many")
    press(person, middle(person, "[open] form .primary"))
    person.sees("quantity must be of the kind number")
    person.web.fill(selector="[open] input", text="5")
    person.web.select(selector="[open] select", value="nuts")
    double_click(person, "[open] form .primary", then='Values used: quantity = "5", item = "nuts"')
    assert person.web.js("document.querySelector('[open] [role=status] .badge').textContent") == "passed"

    double_click(person, "[open] footer button", then="I have read it")
    assert states(api) == {"first": False, "second": False}
    double_click(person, "[open] footer button", then="for good?", index=0)
    person.until("document.querySelector('.danger:not([aria-disabled])')")
    assert list(states(api)) == ["first", "second"]
    point = middle(person, ".danger")
    press(person, point)
    person.sees("for good?", gone=True)
    press(person, point, count=2)
    assert ([each.name for each in folder.iterdir()], found(site)) == (["second.toml"], ["quantity=5&item=nuts"])


def test_by_keyboard_and_only_as_the_recipe_was_shown(person, folder, site, api):
    def tab_to(text, back=False):
        for _ in range(12):
            if text in person.web.js("(document.activeElement.closest('label') ?? document.activeElement).innerText"):
                return
            person.web.press(key="Shift+Tab" if back else "Tab")
        pytest.fail(f"Tab does not reach {text}")

    show(person, folder, site, "only")
    person.web.js("document.querySelector('summary').focus()")
    tab_to("I have read it")
    key(person, "Enter", 13)
    person.sees("Withdraw review")
    tab_to("quantity")
    site.routes["/found"].hold = loading = threading.Event()
    person.web.type(text="3")
    key(person, "Enter", 13)
    key(person, "Enter", 13)
    site.wait_for("GET", "/found")
    loading.set()
    person.sees('Values used: quantity = "3", item = "bolts"')

    path = folder / "only.toml"
    shown = path.read_text()
    path.write_text(f"{shown}# edited\n")
    key(person, "Enter", 13)
    person.sees("has changed since it was shown")
    path.write_text(shown)
    tab_to("Withdraw review")
    key(person, "Enter", 13)
    person.sees("needs review")
    tab_to("Delete")
    key(person, "Enter", 13)
    key(person, "Enter", 13)
    assert (states(api), found(site)) == ({"only": False}, ["quantity=3&item=bolts"])
    key(person, "Enter", 13)
    person.until("document.querySelector('.danger:not([aria-disabled])')")
    tab_to("Yes, delete", back=True)
    key(person, "Enter", 13)
    person.sees("No recipes yet")
    assert not path.exists()


@pytest.mark.slow
def test_the_save_form_asks_which_number_is_which_and_the_goal_box_runs_the_recipe(person, api, session, site):
    fill_in(api, session, site)
    api.call(session, "click", selector="button")
    web = person.web
    web.js("location.hash = '#/history/sessions'")
    person.sees(f"127.0.0.1:{site.port}")
    web.click(selector=".card:first-child > summary")
    person.sees("Save as recipe")
    web.type(selector=".save-recipe label:first-child input", text="stock")
    web.press(key="Tab")
    web.type(text="look up 2 bolts for floor 2\n")
    person.sees("Not saved yet")
    web.press(key="Space")
    web.click(selector="fieldset:nth-of-type(2) label:nth-of-type(2) input")
    web.scroll()
    double_click(person, ".save-recipe button", then='goal: "look up {quantity} {item} for floor {floor}"')
    assert states(api) == {"stock": False}
    person.clicks('button "I have read it: let it run"')
    person.sees("Withdraw review")
    web.js(f"location.hash = '#/session/{session}'")
    person.sees("Transcript")
    web.type(selector=".goal textarea", text="Look up 5 nuts for floor 3\n")
    person.sees('Values used: quantity = "5", item = "nuts", floor = "3"')
    assert found(site)[1:] == ["quantity=5&item=nuts&floor=3"]


def test_what_a_person_did_in_a_takeover_is_asked_of_a_person_again(served, api, session, site, folder):
    fill_in(api, session, site)
    api.steer(session, "pause")
    api.post(f"/sessions/{session}/input", events=[{"type": "key", "key": "Enter"}])
    site.wait_for("GET", "/found")
    api.steer(session, "resume")
    asked = api.post("/recipes", name="stock", session=session)
    assert (asked.status_code, [each["id"] for each in asked.json()["questions"]]) == (409, ["takeover"])
    saved = api.post("/recipes", name="stock", session=session, answers={"takeover": "ask"}).json()
    run = {"name": "stock", "values": {"item": "nuts"}}
    assert "review" in api.post(f"/sessions/{session}/recipe", **run).json()["error"]
    api.post("/recipes/review", name="stock", digest=saved["digest"])
    with api.events("/events?frames=none") as events:
        assert api.post(f"/sessions/{session}/recipe", **run).status_code == 202
        [card] = events.next("overview", lambda overview: overview["approvals"])["approvals"]
    assert "by hand" in card["what"]
    api.post("/gate/approve", id=card["id"], approve=False)
    done = outcome(api, session)
    assert (done["ok"], done["values"]["item"], len(found(site))) == (False, "nuts", 1)

    with served.agent.session() as own:
        assert served.agent.post(f"/sessions/{own}/recipe", **run).status_code == 403
    for path in ("/recipes/stock", "/recipes/stock/review"):
        assert served.agent.http.delete(path).status_code == 403
    assert api.http.delete("/recipes/stock?digest=0").status_code == 409
    assert api.http.delete("/recipes/other").status_code == 404
    assert states(api) == {"stock": True}


@pytest.mark.slow
def test_a_risky_step_of_a_run_is_held_and_the_run_can_be_cancelled(person, folder, site):
    url = site.page("<form method=post action=/found><button>Place order</button></form>")
    steps = f'{{do="navigate", url="{url}"}}, {{do="click", on={{role="button", name="Place order"}}}}'
    (folder / "order.toml").write_text(f"format = 2\nsteps = [{steps}]")
    person.web.js("location.hash = '#/recipes/order'")
    person.clicks('button "I have read it: let it run"')
    for choice, result, orders in (
        (".run-recipe [type=button]", "It was cancelled", 0),
        (APPROVE, "ran to its end", 1),
    ):
        person.clicks('button "Run"')
        person.sees("Approval needed")
        person.until(f"document.querySelector('{APPROVE}:not([aria-disabled])')")
        press(person, middle(person, choice))
        person.sees(result)
        assert len(site.requests("POST", "/found")) == orders
