from functools import partial

import pytest

from orvima.agent.goals import pursue
from orvima.recipes.store import RecipeStore
from tests.conftest import headless
from tests.support.endpoint import Endpoint

CONTACT = """<title>Contact</title><h1>Contact support</h1><form method=post action=/sent>
<label>Your message <textarea name=message></textarea></label><button>Send message</button></form>"""


@pytest.fixture
def endpoint():
    endpoint = Endpoint()
    yield endpoint
    endpoint.close()


@pytest.fixture
def contact(site):
    site.page("<h1>Thank you</h1><a href=/contact>Write again</a>", path="/sent")
    return site.page(CONTACT, path="/contact")


@pytest.fixture
def recipe_store(tmp_path):
    return RecipeStore(tmp_path)


@pytest.fixture
def agent(new_driver, runtime, shared_home, tmp_path, endpoint):
    """A session with the gate on, the scripted model, and recipes of its own."""
    settings = headless(
        shared_home, "browse,router", ORVIMA_APPROVAL_WAIT="0", ORVIMA_LLM_BASE=endpoint.url, ORVIMA_LLM_KEY="sk-test-1"
    )
    return new_driver(settings._replace(home=tmp_path), runtime)


def start_goal(driver, goal, trusted=False, **options):
    return driver.portal.start_task_soon(partial(pursue, driver.dispatcher, goal, trusted=trusted, **options))


def run_goal(driver, goal, **options):
    return start_goal(driver, goal, **options).result(200)


def change_settings(driver, **changes):
    driver.dispatcher.settings = driver.dispatcher.settings._replace(**changes)


def reviewed(recipe_store, name, text=None):
    if text:
        recipe_store.folder.mkdir(parents=True, exist_ok=True)
        (recipe_store.folder / f"{name}.toml").write_text(text, encoding="utf-8")
    return recipe_store.review(name, recipe_store.entry(name).digest)
