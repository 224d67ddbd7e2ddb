"""The file, the router and goal pre-approval: all without a browser."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from orvima.agent.preapproval import GoalPreapproval
from orvima.errors import OrvimaError
from orvima.gate.action import ProposedAction, Tier, Verdict
from orvima.recipes.patterns import filled, is_at, literal
from orvima.recipes.router import route
from orvima.recipes.store import in_words, parse, validated, written
from tests.agent.conftest import reviewed

ORDER = """format = 1
description = "Order café supplies"
site = "https://shop.example"
goals = ["(order|buy) [{count}] {item} [with the note {note}]"]

[slots]
count = { kind = "number", default = 1 }
item = { choices = ["Lamp", "Paper cup"] }
note = { default = "" }

[[steps]]
do = "navigate"
url = "/order?item={item}&n={count}&note={note}"
"""


def simple(goal):
    slots = "".join(f"{name} = {{}}\n" for name in "xy" if f"{{{name}}}" in goal)
    return f'format = 1\ngoals = "{goal}"\nsteps = [{{do = "reload"}}]\n[slots]\n{slots}'


@pytest.fixture
def routed(recipe_store):
    reviewed(recipe_store, "order", ORDER)
    reviewed(recipe_store, "say", simple("tell support {x}"))
    reviewed(recipe_store, "move", simple("move {x} to {y}"))
    reviewed(recipe_store, "gift", simple("buy a gift card"))
    return lambda goal: route(goal, recipe_store.entries())


@pytest.mark.parametrize(
    ("goal", "name", "values"),
    [
        ("buy a lamp", "order", {"count": "1", "item": "Lamp", "note": ""}),
        ("Could you please ORDER two paper cups?", "order", {"count": "2", "item": "Paper cup", "note": ""}),
        ("purchase the lamp with a note “Ring twice.”", "order", {"count": "1", "item": "Lamp", "note": "Ring twice."}),
        ("order item=lamp note='a b'", "order", {"count": "1", "item": "Lamp", "note": "a b"}),
        ("tell support the lamp isn't working.", "say", {"x": "the lamp isn't working"}),
        ('tell support "wait, and then call"', "say", {"x": "wait, and then call"}),
        ('move "go to gym" to Friday', "move", {"x": "go to gym", "y": "Friday"}),
        ("buy gift cards", "gift", {}),
    ],
)
def test_a_goal_is_routed_with_its_values(routed, goal, name, values):
    found = routed(goal)
    assert (found.name, found.values) == (name, values)


@pytest.mark.parametrize(
    ("goal", "code"),
    [
        ("book a flight", "not_found"),
        ("don't buy a lamp", "not_found"),
        ("buy a lamp and delete my account", "not_found"),
        ("buy a yacht", "not_found"),
        ("tell support hi and then close my account", "not_found"),
        ("move go to gym to Friday", "ambiguous"),
        ("buy two lamps count=3", "ambiguous"),
        ("order", "bad_argument"),
        ("order item=lamp count=many", "bad_argument"),
        ("move " + "a to " * 1900, "ambiguous"),
    ],
    ids=lambda value: value[:40],
)
def test_a_goal_that_does_not_fit_one_way_is_refused(routed, goal, code):
    with pytest.raises(OrvimaError) as refusal:
        routed(goal)
    assert refusal.value.code == code


def test_two_recipes_that_fit_alike_are_refused(routed, recipe_store):
    reviewed(recipe_store, "other", simple("tell support {y}"))
    with pytest.raises(OrvimaError, match="other, say"):
        routed("tell support hi")


def test_a_review_is_of_the_content_that_was_shown(recipe_store):
    shown = reviewed(recipe_store, "order", ORDER)
    shown.path.write_text(ORDER.replace("shop.example", "other.example"), encoding="utf-8")
    assert not recipe_store.entry("order").reviewed
    with pytest.raises(OrvimaError, match="changed"):
        recipe_store.review("order", shown.digest)


@pytest.mark.parametrize("name", ["order", "ORDER", "../out", "", "a/b"])
def test_saving_replaces_nothing_and_stays_in_its_folder(recipe_store, name):
    entry = reviewed(recipe_store, "order", ORDER)
    with pytest.raises(OrvimaError):
        recipe_store.save(name, entry.recipe)
    assert [path.name for path in recipe_store.home.rglob("*.toml")] == ["order.toml"]
    assert recipe_store.entry("order") == entry


@pytest.mark.parametrize(
    "data",
    [
        ORDER.encode("utf-8-sig"),
        ORDER.encode("utf-16"),
        ORDER.replace("\n", "\r\n").encode(),
        ORDER.replace(" ", "\xa0").encode(),
        ORDER.replace('do = "navigate"', 'Do = "Navigate"').encode(),
        f"```toml\n{ORDER}\n```\n".encode(),
    ],
    ids=["bom", "utf-16", "crlf", "nbsp", "case", "fenced"],
)
def test_a_file_reads_the_same_however_it_was_saved(data):
    assert parse(data) == parse(ORDER.encode())


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("format = 1", "format = 4", "Upgrade Orvima"),
        ("url =", "ulr =", "step 1 ulr: no such key"),
        ('"navigate"', '"eval"', "do is one of"),
        ('"navigate"', '"click"', "click needs on"),
        ("n={count}", "n={cuont}", r"no \[slots.cuont\]"),
        ("(order|buy)", "(order|buy", "brackets"),
        ("(order|buy)", "(a|b|c|d)" * 9, "wordings"),
        ("default = 1", "default = 'x'", "default is not"),
        ("[[steps]]", "[[steps]", "line 11"),
        ("https://shop.example", "file:///etc", "site"),
    ],
)
def test_a_broken_file_is_refused_with_the_cause(old, new, problem):
    with pytest.raises(OrvimaError, match=problem):
        parse(ORDER.replace(old, new).encode())


@given(st.text(), st.text(alphabet="ab{} .", max_size=12), st.text(alphabet="ab .", max_size=3))
def test_any_text_survives_being_written_with_a_slot_and_read_back(text, braces, value):
    template = f"{literal(braces)} {{a}} {literal(text)}"
    recipe = validated({"format": 1, "slots": {"a": {}}, "steps": [{"do": "type", "text": template}]})
    [step] = parse(written(recipe).encode()).steps
    assert filled(step.text, {"a": value}) == f"{braces} {value} {text}"
    assert all(line.isprintable() for line in in_words(recipe))


def test_an_address_is_compared_by_origin_and_whole_path():
    assert is_at("https://a.example/order/17/?from=x", "https://a.example/order/*")
    assert not is_at("https://a.example/order/17/edit", "https://a.example/order/*")
    assert not is_at("https://a.example.org/order/17", "https://a.example/order/*")


def preapproved(goal, what='click button "Send"', site="https://acme.example", **sends):
    lift = GoalPreapproval(goal)
    lift.trust("https://acme.example/")
    verdict = Verdict(Tier.OUTWARD, "It sends a form.")
    action = ProposedAction(site=site, what=what, sends=sends, judge=lambda: verdict)
    return [lift(action, verdict), lift(action, verdict)]


def test_a_goal_preapproves_the_action_that_it_asks_for_once():
    assert preapproved("send a message to Acme support") == [True, False]
    assert preapproved("Please tell support that my lamp does not work") == [True, False]
    assert preapproved('email bob@x.example "See you"', to="Bob <bob@x.example>", body="See you") == [True, False]
    assert preapproved("upload ~/notes.txt", 'attach "notes.txt" to button "File"', file="notes.txt") == [True, False]
    assert preapproved("open forum.example and post a greeting", 'click button "Post"', "https://forum.example")[0]


@pytest.mark.parametrize(
    ("goal", "action"),
    [
        ("find the support form", {}),
        ("tell me what the form says", {}),
        ("open the form and let me know what it says", {}),
        ("draft a message to support", {}),
        ("write to support but don't send it", {}),
        ("write to support saying hello, but do not send it", {}),
        ("how do I send a message?", {}),
        ('search for "send a message"', {}),
        ("read the message from Bob", {}),
        ("send a message to support", {"what": 'click button "Publish"'}),
        ("send a message to support", {"what": 'click button "Send to all contacts"'}),
        ("send a message to support", {"what": "open https://acme.example/?send=1"}),
        ("upload notes.txt", {"what": 'attach "taxes.pdf" to button "File"', "File 1": "taxes.pdf"}),
        ("send a message to support", {"site": "https://other.example"}),
        ("send a message on forum.example", {}),
        ("send a message on forum.example", {"site": "https://notforum.example"}),
        ("email bob@x.example a greeting", {"to": "bob@x.example", "bcc": "eve@x.example"}),
        ("email bob@x.example a greeting", {"to": "ob@x.example"}),
        ('send support "Hello"', {"message": "The account number is 12345"}),
    ],
)
def test_a_goal_preapproves_nothing_else(goal, action):
    assert preapproved(goal, **action) == [False, False]


def test_the_manuals_example_is_a_recipe():
    manual = (Path(__file__).parents[2] / "docs" / "recipes.md").read_text(encoding="utf-8")
    assert len(parse(manual.split("```toml")[1].split("```")[0].encode()).steps) == 4
