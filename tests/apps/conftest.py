import pytest
from mcp import Client

from orvima.mcp.server import build_server
from tests.apps.agent import Agent, Human
from tests.apps.widget import Widget
from tests.conftest import headless
from tests.support.packages import WIDGETS, npm_packages, serving


@pytest.fixture
def agent(portal, new_driver, runtime, shared_home):
    """With the gate on, and a human who answers by elicitation."""
    server, human = build_server(new_driver(headless(shared_home), runtime).dispatcher), Human()
    with portal.wrap_async_context_manager(Client(server, elicitation_callback=human)) as client:
        yield Agent(portal, client, human)


@pytest.fixture(scope="session")
def packages_url():
    with serving(npm_packages(WIDGETS)) as url:
        yield url


@pytest.fixture
def widget(agent, site, packages_url):
    return Widget(agent, site, packages_url)
