"""The files in `format_1/` are recipes and reviews as the last release of recipe format 1 wrote them."""

import shutil
from pathlib import Path

import pytest

from orvima.agent.goals import NamedRecipe, pursue
from orvima.recipes.store import RecipeStore

WRITTEN = Path(__file__).with_name("format_1")


@pytest.fixture
def old(new_acme, tmp_path):
    acme = new_acme("demo")
    home = shutil.copytree(WRITTEN, tmp_path / "home")
    acme.dispatcher.settings = acme.dispatcher.settings._replace(home=home)
    acme.run = lambda goal, **options: acme.portal.call(lambda: pursue(acme.dispatcher, goal, trusted=True, **options))
    return acme


def test_they_open_with_their_reviews_and_run(old):
    entries = RecipeStore(old.dispatcher.settings.home).entries()
    assert {each.name: (each.recipe.format, each.reviewed) for each in entries} == {
        "anvil-price": (1, True),
        "ask-help": (1, True),
        "two-twos": (1, True),
        "unread": (1, False),
    }
    outcome = old.run("consult the manual on returns")
    assert (outcome.ok, outcome.values, "Returns" in outcome.answer) == (True, {"search_help": "returns"}, True)


def test_one_that_was_saved_from_a_question_now_reads_the_page(old):
    outcome = old.run("what would one anvil set me back?")
    assert (outcome.brain, "$120.00" in outcome.answer) == ("recipe anvil-price", True)


def test_one_that_took_two_numbers_for_one_runs_only_where_that_cannot_matter(old):
    assert "twice" in old.run("pack 5 anvils for floor 5").answer
    assert old.shop.records.cart == {}
    assert old.run("pack 2 anvils for floor 2").ok
    assert old.run("two-twos", brain=NamedRecipe("two-twos", {"quantity": "5", "search_products": "5"})).ok
    assert old.shop.records.cart == {"anvil": 7}
