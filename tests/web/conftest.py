import pytest

from tests.support.hub import Home
from tests.web.support import serving

PASSPHRASE = "open sesame, please"


def _shared_hub(tmp_path_factory, **env):
    home = Home(tmp_path_factory.mktemp("served") / "home")
    try:
        with serving(home, ORVIMA_OWNER_PASSPHRASE=PASSPHRASE, **env) as served:
            yield served
    finally:
        home.stop_hub()
    assert (home.path / "hub.log").read_text() == ""


@pytest.fixture(scope="package")
def served(tmp_path_factory):
    """One hub for the tests that do it no harm."""
    yield from _shared_hub(tmp_path_factory)


@pytest.fixture(scope="package")
def hasty(tmp_path_factory):
    """Like `served`, but a held call answers at once, so that every approval is a late one."""
    yield from _shared_hub(tmp_path_factory, ORVIMA_APPROVAL_WAIT="0")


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
