import pytest

from orvima.gate.ledger import Answer
from orvima.journal import runs
from orvima.recipes.recording import record
from orvima.session.caller import Caller
from tests.agent.conftest import CONTACT, change_settings, reviewed, run_goal
from tests.agent.test_planner import write_and_send
from tests.support.django_admin import PASSWORD, USER, running_admin
from tests.support.driver import ref_in
from tests.support.endpoint import call, finish

RESTYLED = """<style>body {font: 20px serif} .x {display: flex; gap: 2em}</style><nav><a href=/>Home</a></nav>
<main><section><h2>Write to us</h2><form method=post action=/sent><div class=x><span id=l>YOUR MESSAGE *</span>
<textarea aria-labelledby=l name=message></textarea></div><input type=submit value="Send message"></form></section></main>"""

# Other markup, ids, order and letter case, no section titles, and none of the admin's own styles.
ADMIN_THEME = """{% block stylesheet %}data:text/css,{% endblock %}{% block nav-sidebar %}{% endblock %}
{% block extrastyle %}<style>body {font: 18px serif} label, button {text-transform: uppercase}</style>{% endblock %}"""
ADMIN_FORM = """{% block content %}<form method=post class=card>{% csrf_token %}
<div class=bar><button name=_addanother>Save and add another</button><button name=_save><b>Save</b></button></div>
<div class=field><input id=f1 name=name><label for=f1>Name *</label></div></form>{% endblock %}"""


def record_contact(agent, contact, recipe_store):
    agent.answering()
    page = agent.navigate(url=contact)
    agent.fill(ref=ref_in(page, 'textbox "Your message"'), text="Hello there")
    agent.click(ref=ref_in(page, 'button "Send message"'))
    saved = agent.call("goal_save_recipe", name="Write", goal="tell support Hello there")
    assert saved["goals"] == ["tell support {your_message}"], saved
    return reviewed(recipe_store, "write")


@pytest.mark.slow
def test_a_recipe_recorded_on_django_admin_replays_survives_a_restyling_and_stops_at_drift(
    agent, recipe_store, tmp_path, endpoint
):
    with running_admin(tmp_path, restylable=True) as admin:
        agent.answering()
        page = agent.navigate(url=admin.url)
        agent.fill(ref=ref_in(page, 'textbox "Username:"'), text=USER)
        agent.fill(ref=ref_in(page, 'textbox "Password:"'), text=PASSWORD)
        agent.click(ref=ref_in(page, 'button "Log in"'))
        page = agent.click(ref=ref_in(agent.navigate(url=admin.url), 'link "Add"', "Groups"))
        agent.fill(ref=ref_in(page, 'textbox "Name:"'), text="Editors")
        agent.click(ref=ref_in(page, 'button "Save"'))
        assert agent.call("goal_save_recipe", name="add-group", goal="add a group called Editors")["ok"]
        assert agent.call("goal_run", goal="add a group called Authors")["code"] == "blocked"
        assert PASSWORD not in reviewed(recipe_store, "add-group").text

        outcome = run_goal(agent, "Please create the group named 'Night & Day'.")
        assert (outcome.ok, outcome.brain) == (True, "recipe add-group"), outcome
        assert sorted(admin.groups()) == ["Editors", "Night & Day"]
        again = agent.call("goal_run", goal="add-group", slots={"name": "Editors"})
        assert again["code"] == "expectation", "The name is taken, so the form comes back."

        agent.navigate(url=admin.url)
        assert agent.click(name="Log out")["ok"]
        assert "no secret PASSWORD" in agent.call("goal_run", goal="add a group called Guests")["error"]
        secret = {
            "ORVIMA_SECRET_PASSWORD": PASSWORD,
            "ORVIMA_SECRET_PASSWORD_SITE": recipe_store.entry("add-group").recipe.site,
        }
        change_settings(agent, variables=secret)
        assert agent.call("goal_run", goal="add a group called Guests")["ok"]
        assert "Guests" in admin.groups()

        admin.override("base_site.html", ADMIN_THEME)
        admin.override("change_form.html", ADMIN_FORM)
        restyled = agent.call("goal_run", goal="add a group called Readers")
        assert restyled["ok"], restyled
        admin.override("change_form.html", ADMIN_FORM.replace("Name *", "Nickname"))
        stopped = agent.call("goal_run", goal="add a group called Nobody")
        assert (stopped["code"], 'no textbox "Name:"' in stopped["error"]) == ("not_found", True), stopped
        assert sorted(admin.groups()) == ["Editors", "Guests", "Night & Day", "Readers"]
        assert not endpoint.requests


def test_it_survives_a_restyled_page_and_stops_when_a_field_is_gone(agent, contact, recipe_store, site):
    record_contact(agent, contact, recipe_store)
    site.page(RESTYLED, path="/contact")
    assert agent.call("goal_run", goal="tell support {a} & b")["verified"]
    assert site.requests("POST", "/sent")[-1][2] == b"message=%7Ba%7D+%26+b"
    site.page(CONTACT.replace("Your message", "Your phone"), path="/contact")
    stopped = agent.call("goal_run", goal="tell support hi")
    assert stopped["code"] == "not_found"
    assert "step 2 of 3" in stopped["error"]
    assert 'no textbox "Your message"' in stopped["error"]
    assert len(site.requests("POST", "/sent")) == 2


def test_replay_is_gated_and_an_edit_undoes_the_review(agent, contact, recipe_store, site):
    entry = record_contact(agent, contact, recipe_store)
    agent.answering(approve=False)
    assert agent.call("goal_run", goal="tell support hi")["code"] == "denied"
    entry.path.write_text(entry.text + "# edited\n", encoding="utf-8")
    assert "review" in agent.call("goal_run", goal="tell support hi")["error"]
    assert len(site.requests("POST", "/sent")) == 1


def test_a_held_replay_goes_on_from_the_held_step_once_it_is_approved(agent, contact, recipe_store, site):
    record_contact(agent, contact, recipe_store)
    agent.dispatcher = agent.dispatcher.acting_for(Caller())
    assert agent.call("goal_run", goal="tell support hi")["code"] == "held"
    gate = agent.dispatcher.gate
    [request] = [each for each in gate.waiting() if each.question.session == agent.dispatcher.session.id]
    agent.portal.call(gate.answer, request.id, Answer(True))
    assert agent.call("goal_run", goal="tell support hi")["ok"]
    assert (len(site.requests("GET", "/contact")), site.requests("POST", "/sent")[1][2]) == (2, b"message=hi")


def test_like_values_get_slots_of_their_own_and_a_box_ends_as_it_was_recorded(agent, recipe_store, site):
    form = "<label>Adults <input></label><label>Nights <input></label><label><input type=checkbox {}> Step 1</label>"
    page = agent.navigate(url=site.page(form.format(""), path="/book"))
    agent.fill(ref=ref_in(page, 'textbox "Adults"'), text="1")
    agent.fill(ref=ref_in(page, 'textbox "Nights"'), text="1")
    agent.click(ref=ref_in(page, 'checkbox "Step 1"'))
    assert list(agent.call("goal_save_recipe", name="book")["slots"]) == ["adults", "nights"]
    reviewed(recipe_store, "book")
    site.page(form.format("checked"), path="/book")
    assert agent.call("goal_run", goal="book nights=3")["ok"]
    assert agent.js("[...document.querySelectorAll('input')].map(each => each.checked || each.value)") == [
        "1",
        "3",
        True,
    ]


def test_it_fills_nothing_on_a_site_that_it_does_not_name(agent, recipe_store, site):
    elsewhere = site.page(CONTACT, host="localhost")
    start = site.route("/start", status=302, headers={"Location": elsewhere})
    steps = (
        f'{{do="navigate", url="{start}"}}, {{do="fill", on={{role="textbox", name="Your message"}}, text="private"}}'
    )
    reviewed(recipe_store, "write", f"format = 1\nsteps = [{steps}]")
    assert "does not name" in agent.call("goal_run", goal="write")["error"]
    assert "private" not in agent.snapshot()["page"]


@pytest.mark.parametrize(
    "row",
    [
        "<table><tr><td>{0}<td>{1} left<td><button onclick=\"did('{0}'); out.append('Picked {0}')\">Pick</button></table>",
        "<div class=card><button onclick=\"did('{0}'); out.append('Picked {0}')\">Pick</button><h3>{0}</h3><p>{1} left</div>",
    ],
)
def test_a_slot_chooses_the_row_and_no_other_row_stands_in(agent, recipe_store, site, row):
    def stock(*names):
        return site.page("".join(row.format(name, len(names) + 5) for name in names) + "<p id=out>", path="/stock")

    agent.answering()
    agent.navigate(url=stock("Bolt", "Nut", "Nut cover"))
    agent.click(selector="button[onclick*=Bolt]")
    assert agent.call("goal_save_recipe", name="pick", goal='pick "Bolt"')["ok"]
    reviewed(recipe_store, "pick")
    stock("Nut cover", "Nut")
    assert agent.call("goal_run", goal="pick nut")["ok"]
    assert agent.log == ["Nut"]
    stock("Nut cover")
    assert agent.call("goal_run", goal="pick nut")["code"] == "not_found"
    assert agent.log == []


def test_a_password_written_into_a_recipe_is_not_typed(agent, recipe_store, site):
    url = site.page("<label>Password <input type=password></label>")
    steps = f'{{do="navigate", url="{url}"}}, {{do="fill", on={{role="textbox", name="Password"}}, text="hunter2"}}'
    reviewed(recipe_store, "login", f"format = 1\nsteps = [{steps}]")
    assert agent.call("goal_run", goal="login")["code"] == "blocked"
    assert "filled" not in agent.snapshot()["page"]


def test_card_numbers_and_tokens_are_left_out_of_the_file(agent, recipe_store, site):
    agent.navigate(url=site.page("<label>Number <input></label>") + "?q=lamp&token=abc123xyz")
    agent.fill(selector="input", text="4111 1111 1111 1111")
    assert agent.call("goal_save_recipe", name="pay")["ok"]
    text = recipe_store.entry("pay").text
    assert ("4111" in text, "abc123xyz" in text, "q=lamp&token={token}" in text) == (False, False, True)


def test_a_run_becomes_a_recipe_and_the_model_takes_over_only_at_harmless_drift(
    agent, endpoint, contact, recipe_store, site
):
    agent.answering()
    read = call("browse_find", text="Thank you")
    endpoint.script(call("browse_navigate", url=contact), write_and_send, read, finish())
    run = run_goal(agent, "tell support My lamp is broken").run
    goal, steps = agent.portal.call(agent.dispatcher.journal.read, lambda store: runs.recorded_steps(run, None, store))
    recipe_store.save("tell", record("tell", steps, goal).recipe)
    reviewed(recipe_store, "tell")
    endpoint.script(finish("No form.", success=False))
    assert "Thank you" in run_goal(agent, "tell support all is well").answer

    site.route("/sent", "Oops", status=500)
    assert not run_goal(agent, "tell support all is well").ok
    assert not endpoint.requests
    site.page("<h1>Moved</h1>", path="/contact")
    assert run_goal(agent, "tell support all is well").brain == "recipe tell, then model gpt-6-luna"
    assert "stopped at step 2" in endpoint.requests[0].text
    change_settings(agent, max_steps=2)
    assert "--max-steps" in run_goal(agent, "tell support all is well").answer
