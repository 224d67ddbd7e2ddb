"""A recipe writes the values that the goal meant, and passes only if it did the errand. The site says what happened."""

import sqlite3
from contextlib import closing

import pytest

from orvima.errors import OrvimaError
from orvima.gate.ledger import Answer
from orvima.journal import runs
from orvima.recipes.recording import record
from orvima.session.caller import Caller
from tests.agent.conftest import change_settings, reviewed, run_goal
from tests.agent.test_recipe_values import NAME, click, fill, go, questions, save, step
from tests.support.django_admin import PASSWORD, USER, running_admin
from tests.support.driver import ref_in
from tests.support.endpoint import call, finish


def form(site, *labels, button="Place order"):
    site.page("<h1>Thank you</h1>", path="/sent")
    fields = "".join(f"<label>{each} <input name={each.lower()}></label>" for each in labels)
    return site.page(f"<form method=post action=/sent>{fields}<button>{button}</button></form>", path="/form")


def do_form(agent, url, **values):
    fills = [{"tool": "browse_fill", "args": {"selector": f"[name={key}]", "text": values[key]}} for key in values]
    agent.navigate(url=url)
    return agent.batch(steps=[*fills, {"tool": "browse_click", "args": {"selector": "button"}}])


def sent(site):
    return [body.decode() for _, _, body, _ in site.requests("POST", "/sent")]


def test_two_like_numbers_are_asked_about_and_each_result_names_its_values(agent, recipe_store, site):
    agent.answering()
    do_form(agent, form(site, "Quantity", "Item", "Floor"), quantity="2", item="bolts", floor="2")
    saving = {"name": "order", "goal": "order 2 bolts for floor 2"}
    asked = agent.call("goal_save_recipe", **saving)
    assert (asked["code"], recipe_store.entries()) == ("ambiguous", [])
    assert asked["questions"][0]["choices"][1] == {"answer": "2", "means": "order 2 bolts for floor [2]"}
    assert agent.call("goal_save_recipe", **saving, answers={"quantity": "1", "floor": "2"})["ok"]
    reviewed(recipe_store, "order")
    outcome = run_goal(agent, "order 5 nuts for floor 5")
    assert sent(site)[1:] == ["quantity=5&item=nuts&floor=5"]
    assert outcome.values == {"quantity": "5", "item": "nuts", "floor": "5"}
    assert outcome.answer.endswith('Values used: quantity = "5", item = "nuts", floor = "5"')
    agent.answering(approve=False)
    denied = agent.call("goal_run", goal="order one nut for floor 3")
    assert (denied["code"], denied["values"]) == ("denied", {"quantity": "1", "item": "nut", "floor": "3"})


def test_a_name_changes_inside_a_note_and_a_further_clause_goes_to_the_model(agent, recipe_store, site, endpoint):
    agent.answering()
    do_form(agent, form(site, "Name", "Note", button="Save"), name="Fiona", note="Call Fiona on Monday")
    assert agent.call("goal_save_recipe", name="add", goal="add a contact called Fiona")["ok"]
    reviewed(recipe_store, "add")
    assert agent.call("goal_run", goal="add a contact called George")["values"] == {"name": "George"}
    more = "add a contact called Carl in the Work group"
    assert '"Carl in the Work group"' in agent.call("goal_run", goal=more)["error"]
    endpoint.script(finish("There are no groups.", success=False))
    assert run_goal(agent, more).brain.startswith("model")
    assert sent(site)[1:] == ["name=George&note=Call+George+on+Monday"]

    agent.navigate(url=site.page("<h1>Contacts</h1>"))
    assert "Only its last errand" in agent.call("goal_save_recipe", name="open")["note"]
    assert [each.do for each in recipe_store.entry("open").recipe.steps] == ["navigate"], "It adds George again."


def test_a_denied_last_step_is_kept_only_once_the_user_says_so(agent, recipe_store, site):
    agent.answering(approve=False)
    assert do_form(agent, form(site, "Item"), item="bolts")["code"] == "denied"
    asked = agent.call("goal_save_recipe", name="order", goal="order bolts")
    assert ('"Place order" was denied' in asked["error"], recipe_store.entries()) == (True, [])
    kept = agent.call("goal_save_recipe", name="order", goal="order bolts", answers={"step": "keep"})
    assert "It was kept" in kept["note"]
    reviewed(recipe_store, "order")
    assert (agent.call("goal_run", goal="order nuts")["code"], sent(site)) == ("denied", [])
    agent.answering()
    assert (agent.call("goal_run", goal="order nuts")["ok"], sent(site)) == (True, ["item=nuts"])


def test_a_step_whose_request_was_held_and_then_approved_is_saved_once(agent, recipe_store, site):
    site.route("/items/7", "{}")
    script = "fetch('/items/7', {method: 'DELETE'}).then(() => out.append('Gone now'))"
    agent.dispatcher = agent.dispatcher.acting_for(Caller())
    agent.navigate(url=site.page(f'<button onclick="{script}">Tidy</button><p id=out>'))
    assert agent.click(selector="button")["code"] == "held"
    assert "was held" in agent.call("goal_save_recipe", name="tidy")["error"]
    gate = agent.dispatcher.gate
    [request] = [each for each in gate.waiting() if each.question.session == agent.dispatcher.session.id]
    agent.portal.call(gate.answer, request.id, Answer(True))
    assert agent.click(selector="button")["ok"]
    assert agent.call("goal_save_recipe", name="tidy")["ok"]
    assert [each.do for each in reviewed(recipe_store, "tidy").recipe.steps] == ["navigate", "click"]
    agent.answering()
    assert (agent.call("goal_run", goal="tidy")["ok"], len(site.requests("DELETE", "/items/7"))) == (True, 2)


PAY, KEEP_OR_SKIP = click("Pay"), {"step": ["keep", "skip"]}
UNFOUND = step("click", {"selector": "#gone"}, code="not_found")


@pytest.mark.parametrize(
    ("steps", "asked"),
    [
        ([click("Pay", code="denied"), click("Close")], KEEP_OR_SKIP),
        ([click("Pay", code="held"), go("/orders")], KEEP_OR_SKIP),
        ([click("Pay", code="cancelled", error="The call was cancelled.")], KEEP_OR_SKIP),
        ([click("Pay", code="disabled"), click("Home", role="link")], KEEP_OR_SKIP),
        ([click("Pay", code="expectation")], KEEP_OR_SKIP),
        ([click("Pay", verified=False, note="The browser refused to submit the form.")], KEEP_OR_SKIP),
        ([click("Pay", verified=False, note="A request failed: POST /pay 500.")], KEEP_OR_SKIP),
        ([click("Pay", "Ann", code="denied"), click("Pay", "Bob")], KEEP_OR_SKIP),
        ([NAME, go("/gone", status=404)], KEEP_OR_SKIP),
        ([NAME, UNFOUND], {"step": ["skip"]}),
        ([step("batch", {"steps": ["browse_fill", "browse_click"]}, code="not_found"), NAME], {"step": ["skip"]}),
        ([step("page_tool", {})], {"step": ["skip"]}),
        ([click("Next", person_acted=True), PAY], {"takeover": ["ask", "skip"]}),
    ],
)
def test_saving_asks_about_a_step_that_was_not_done(steps, asked):
    assert questions("", *steps) == asked


@pytest.mark.parametrize(
    ("steps", "kept"),
    [
        ([click("Pay", code="held"), PAY], ["click"]),
        ([UNFOUND, PAY], ["click"]),
        ([go("/gone", status=404), go("/cart"), PAY], ["click"]),
        ([click("Pay", verified=False, note="The browser refused to submit the form."), NAME, PAY], ["fill", "click"]),
        ([fill("Name", "Fi"), step("find", {"text": "Name"}), NAME], ["fill"]),
        ([click("Next", person_acted=True), step("ask_human", {"message": "Sign in"})], ["click", "ask_human"]),
    ],
)
def test_a_step_that_was_made_good_later_needs_no_question(steps, kept):
    assert [each.do for each in save("", *steps).steps[1:]] == kept


def test_saving_names_a_failed_step_that_it_left_out_and_refuses_one_that_was_cut_off():
    assert record("pay", [go(), UNFOUND, PAY]).notes == ['The step click "#gone" failed, and was left out.']
    with pytest.raises(OrvimaError, match="unknown outcome"):
        save("", click("Pay", code="cancelled", error="Input had been sent and may have taken effect"), go())


def test_a_form_that_comes_back_refused_does_not_pass(agent, recipe_store, site):
    fields = (
        '<form method=post><label>Title <input name=title {}></label><button formaction="{}">Create</button></form>'
    )
    agent.answering()
    site.page("<h1>Made</h1>", path="/things/1")
    agent.navigate(url=site.page(fields.format("", "/things/1"), path="/things/new"))
    agent.fill(selector="input", text="Lamp")
    agent.click(selector="button")
    agent.navigate(url=site.page(fields.format("", "/same"), path="/same"))
    agent.fill(selector="input", text="Desk")
    agent.click(selector="button")
    assert agent.call("goal_save_recipe", name="make")["ok"]
    reviewed(recipe_store, "make")
    site.page(fields.format("value=Desk aria-invalid=true", "/same"), path="/same")
    assert '"Title" as invalid' in agent.call("goal_run", goal="make")["error"]
    site.page(fields.format("", "/things/new"), path="/things/new")
    assert "is still" in agent.call("goal_run", goal="make")["error"]


def test_a_question_is_saved_only_with_a_way_to_read_its_answer_afresh(agent, recipe_store, site, endpoint):
    def bank(balance):
        return site.page(f"<header><p>Balance: ${balance}</header><main><h1>News</h1><p>None</main>", path="/bank")

    def saved(name, answers):
        outcome = run_goal(agent, f"What is my {name} balance?")
        read = agent.dispatcher.journal.read
        goal, steps = agent.portal.call(read, lambda store: runs.recorded_steps(outcome.run, None, store))
        recipe_store.save(name, record(name, steps, goal, answers=answers).recipe)
        reviewed(recipe_store, name)

    opening = call("browse_navigate", url=bank(120))
    endpoint.script(opening, finish("$120"))
    with pytest.raises(OrvimaError, match="No step read an answer"):
        saved("first", {})
    for name, reads, answers in [
        ("second", [], {"answer": "page"}),
        ("third", [], {"answer": "Balance"}),
        ("fourth", [call("browse_find", text="$120")], {}),
    ]:
        endpoint.script(opening, *reads, finish("$120"))
        saved(name, answers)
    bank(75)
    change_settings(agent, llm_base=None)
    assert run_goal(agent, "what is my third balance").answer == "Balance: $75"
    for name in ("second", "fourth"):
        assert "Balance: $75" in run_goal(agent, f"what is my {name} balance?").answer


def test_a_goal_that_may_be_a_question_is_asked_about_and_one_answered_in_other_tabs_is_refused():
    assert questions("check my balance", go("/bank")) == {"answer": ["page", "none"]}
    elsewhere = step("navigate", {"url": "https://app.example/b", "tab": "t2"})
    with pytest.raises(OrvimaError, match="another tab"):
        save("which is cheaper?", go("/a"), elsewhere, step("extract", {}))


@pytest.mark.slow
def test_on_django_admin_a_new_name_and_date_reach_the_row_the_address_and_the_database(agent, recipe_store, tmp_path):
    with running_admin(tmp_path) as admin, closing(sqlite3.connect(admin.database, isolation_level=None)) as db:
        for name in ("fiona", "george"):
            db.execute(
                "INSERT INTO auth_user SELECT NULL, password, NULL, 0, ?, '', '', 0, 1, '2026-01-01 18:00:00', '' "
                "FROM auth_user LIMIT 1",
                (name,),
            )
        agent.answering()
        agent.navigate(url=admin.url)
        agent.fill(selector="#id_username", text=USER)
        agent.type(selector="#id_password", text=f"{PASSWORD}\n")
        agent.click(ref=ref_in(agent.navigate(url=f"{admin.url}auth/user/"), 'link "fiona"'))
        for field, text in (("first_name", "Fiona"), ("email", "fiona@example.com"), ("date_joined_0", "2026-11-03")):
            agent.fill(selector=f"#id_{field}", text=text)
        agent.click(selector="[name=_save]")
        goal = "record that Fiona joined on 3 November 2026"
        assert agent.call("goal_save_recipe", name="joined", goal=goal, answers={"email_address": "yes"})["ok"]
        reviewed(recipe_store, "joined")
        outcome = run_goal(agent, "record that George joined on December 24th, 2026")
        assert outcome.ok, outcome.answer
        assert db.execute("SELECT username, first_name, email, date(date_joined) FROM auth_user").fetchall()[1:] == [
            ("fiona", "Fiona", "fiona@example.com", "2026-11-03"),
            ("george", "George", "george@example.com", "2026-12-24"),
        ]


def test_a_result_names_no_password(agent, recipe_store, site):
    url = site.page("<label>User <input></label><label>Word <input type=password></label>")
    fills = "".join(
        f'{{do="fill", on={{role="textbox", name="{n}"}}, text="{{{n.lower()}}}"}},' for n in ("User", "Word")
    )
    slots = "slots = {user = {}, word = {}}"
    reviewed(recipe_store, "enter", f'format = 1\n{slots}\nsteps = [{{do="navigate", url="{url}"}}, {fills}]')
    done = agent.call("goal_run", goal="enter user=ann word=owl")
    assert (done["values"], "owl" in str(done)) == ({"user": "ann", "word": "••••"}, False)
