import pytest
from mcp import Client

from orvima.mcp.server import build_server
from tests.apps.agent import Agent
from tests.apps.widget import Widget
from tests.support.packages import WIDGETS, npm_packages, serving


@pytest.fixture
def agent(portal, web):
    with portal.wrap_async_context_manager(Client(build_server(web.dispatcher))) as client:
        yield Agent(portal, client)


@pytest.fixture(scope="session")
def packages_url():
    with serving(npm_packages(WIDGETS)) as url:
        yield url


@pytest.fixture
def widget(agent, site, packages_url):
    return Widget(agent, site, packages_url)
