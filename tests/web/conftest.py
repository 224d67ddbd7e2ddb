import pytest

from tests.support.hub import Home
from tests.web.support import serving

PASSPHRASE = "open sesame, please"


@pytest.fixture(scope="package")
def served(tmp_path_factory):
    """One hub for the tests that do it no harm."""
    home = Home(tmp_path_factory.mktemp("served") / "home")
    try:
        with serving(home, ORVIMA_OWNER_PASSPHRASE=PASSPHRASE) as served:
            yield served
    finally:
        home.stop_hub()
    assert (home.path / "hub.log").read_text() == ""


@pytest.fixture
def api(served):
    return served.human


@pytest.fixture
def session(api):
    with api.session() as session:
        yield session


@pytest.fixture
def tidy(served):
    """Ends the sessions that MCP clients leave behind."""
    yield
    for each in served.agent.get("/sessions").json()["sessions"]:
        served.human.http.delete(f"/sessions/{each['id']}")
