"""The shipped recipes: which goals they take, and that each reaches its goal."""

import pytest

from orvima.agent.goals import pursue
from orvima.demo.site.records import Order, Records
from orvima.errors import OrvimaError
from orvima.recipes.router import route
from orvima.recipes.store import RecipeStore
from tests.conftest import headless


@pytest.fixture(scope="module")
def entries(shared_home):
    return RecipeStore.of(headless(shared_home / "empty")._replace(demo=True)).entries()


def latest(found):
    return list(found.values())[-1]


# For each recipe: a goal, and what must then be true of the site's records and the answer.
ERRANDS = {
    "contact-support": ("tell Acme support that it broke", lambda site, _: latest(site.messages).text == "it broke"),
    "list-messages": ("show my messages", lambda _, answer: "no messages" in answer),
    "add-to-cart": ("put two magnets in my basket", lambda site, _: site.cart == {"anvil": 1, "giant-magnet": 2}),
    "remove-from-cart": ("take the anvil out of my cart", lambda site, _: site.cart == {}),
    "empty-cart": ("clear my cart", lambda site, _: site.cart == {}),
    "show-cart": ("what's in my cart?", lambda _, answer: "$120.00" in answer),
    "buy": ("buy an umbrella", lambda site, _: latest(site.orders).items == {"umbrella": 1} and site.cart),
    "check-out": ("check out", lambda site, _: latest(site.orders).items == {"anvil": 1} and not site.cart),
    "add-and-check-out": ("add boots to my cart and check out", lambda site, _: len(latest(site.orders).items) == 2),
    "look-up-product": ("is the portable hole in stock?", lambda _, answer: "Sold out" in answer),
    "search-products": ("search Acme for rope", lambda _, answer: "No product matches" in answer),
    "list-products": ("what does Acme sell?", lambda _, answer: "Tunnel paint" in answer),
    "list-orders": ("list my orders", lambda _, answer: "Order 1001" in answer),
    "order-status": ("track order #1001", lambda _, answer: "Being packed" in answer),
    "cancel-order": ("cancel order 1001", lambda site, _: site.orders[1001].cancelled),
    "list-help": ("open the help page", lambda _, answer: "Warranty" in answer),
    "read-help": ("what's Acme's refund policy?", lambda _, answer: "30 days" in answer),
    "sign-in": ("log in", lambda site, _: site.signed_in),
    "sign-in-as": ("log in as demo@acme.test with password roadrunner", lambda site, _: site.signed_in),
    "sign-out": ("log out", lambda site, _: not site.signed_in),
    "delete-account": ("delete my account", lambda site, _: site.accounts_deleted == 1),
}


def test_every_recipe_loads_and_has_a_case_here(entries):
    assert {each.name: each.problem for each in entries} == dict.fromkeys(ERRANDS, "")


@pytest.mark.parametrize("name", ERRANDS)
def test_a_recipe_reaches_its_goal(new_acme, portal, name):
    goal, holds = ERRANDS[name]
    order = Order(items={"bird-seed": 1}, name="Ann", address="1 Mesa Road", shipping="Standard")
    acme = new_acme("demo", Records(cart={"anvil": 1}, orders={1001: order}, signed_in="sign-in" not in name))
    # An errand that only looks must need nobody's yes.
    acme.answering(approve=not name.startswith(("list", "look", "read", "search", "show", "order-status")))
    outcome = portal.call(lambda: pursue(acme.dispatcher, goal, trusted=True))
    assert (outcome.ok, outcome.brain) == (True, f"recipe {name}"), outcome.answer
    assert holds(acme.shop.records, outcome.answer)


@pytest.mark.parametrize(
    ("goal", "message"),
    [
        ("Please send a message to the Acme support team.", "Hello from Orvima"),
        ("email acme support", "Hello from Orvima"),
        ("reach out to Acme's customer service", "Hello from Orvima"),
        ("open a support ticket", "Hello from Orvima"),
        ('send a message to Acme support saying "Is it late?"', "Is it late?"),
        ("Send a message to Acme support: my order is late", "my order is late"),
        ("write to Acme support and say hello", "hello"),
        ("let support know that it arrived", "it arrived"),
        ("go to the Acme site and shoot support a quick note", "Hello from Orvima"),
        ("let's send a message to Acme support on their website", "Hello from Orvima"),
        ('send "money" to Acme support', "money"),
        ("send hello to Acme support", "hello"),
        ("message Acme support - refund it and cancel my order", "refund it and cancel my order"),
        ("tell support I like shopping at Acme", "I like shopping at Acme"),
    ],
)
def test_a_message_is_sent_unattended_however_it_is_asked_for(new_acme, portal, goal, message):
    acme = new_acme("demo")
    outcome = portal.call(lambda: pursue(acme.dispatcher, goal, trusted=True))
    assert [each.text for each in acme.shop.records.messages.values()] == [message], outcome.answer


WORDINGS = {
    "add-to-cart": ["On Acme, add 3 bags of bird seed to the trolley", "search for an anvil, then add it to the cart"],
    "buy": ["buy an anvil from the Acme store", "order an anvil, express shipping", "find an anvil and buy it"],
    "show-cart": ["what do I have in my cart", "display my basket", "is my cart empty?"],
    "look-up-product": ["what is the anvil's price", "find out how much the anvil costs"],
    "search-products": ["go to Acme and search for rope", "search for rope on the Acme website"],
    "read-help": ["find the return policy on the Acme site", "which payment methods does Acme accept"],
    "order-status": ["has order 1001 shipped?", "where's order no. 1001"],
    "list-orders": ["what are my orders", "show all my past orders"],
}


def test_ordinary_wordings_reach_their_recipe(entries):
    wanted = {goal: name for name, goals in WORDINGS.items() for goal in goals}
    assert {goal: route(goal, entries).name for goal in wanted} == wanted


@pytest.mark.parametrize(
    "goal",
    [
        "book a flight to Paris", "what is the weather in Oslo", "order a pizza", "delete all my files", "open example.com",
        "search for cheap flights", "send a message to Bob", "send a message to Globex support",
        "send a message to support at Globex", "do not send a message to Acme support",
        "send a message to Acme support and delete my account", "delete my Google account", "buy an anvil on eBay",
        "go to eBay and buy an anvil", "go to Acme and book a flight", "how do I delete my account",
        "send money to Acme support", "send my password to Acme support", "write a cheque to Acme support",
        "send a message to Acme support tomorrow", "send a message to Acme support on Twitter",
        "contact Acme support by phone", "email Acme support my passport", "tell Acme's CEO that I quit",
        "tell support at Globex that it broke", "search Acme for rope and buy it",
        "send a message to Acme support saying hi and delete my account",
    ],
)  # fmt: skip
def test_other_goals_are_refused(entries, goal):
    with pytest.raises(OrvimaError, match="No reviewed recipe"):
        route(goal, entries)
