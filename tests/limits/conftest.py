import pytest

from tests.support.hub import Home
from tests.web.support import serving


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """A hub on the simulated shop, since no limit on a message needs a browser."""
    home = Home(tmp_path_factory.mktemp("served") / "home")
    try:
        with serving(home, "--mode", "demo") as served:
            yield served
    finally:
        home.stop_hub()
    assert (home.path / "hub.log").read_text() == ""
