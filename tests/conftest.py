import os
import signal
import sys
from contextlib import ExitStack

import pytest
from anyio.from_thread import start_blocking_portal
from hypothesis import settings as hypothesis_settings

from orvima.hub.runtime import open_runtime
from orvima.settings import Inputs
from tests.support.driver import Driver
from tests.support.site import LOOPBACK_ARGS, Site

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")
# A shell's background job ignores Ctrl-C, and would pass that on to the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


def environment(home, **extra):
    """The settings of a test, apart from the developer's own."""
    kept = {name: os.environ[name] for name in ("PATH", "ORVIMA_BROWSER_PATH") if name in os.environ}
    # Empty, so that Orvima does not go looking for the developer's display and keyring.
    kept |= {"DISPLAY": "", "WAYLAND_DISPLAY": "", "DBUS_SESSION_BUS_ADDRESS": ""} if sys.platform == "linux" else {}
    return kept | {"ORVIMA_HOME": str(home), "ORVIMA_BROWSER_ARGS": LOOPBACK_ARGS} | extra


def headless(home, tools=None, allow_site=None, **extra):
    return Inputs(
        {"headless": True, "tools": tools, "allow_site": allow_site}, environment(home, **extra), str(home)
    ).settings()


@pytest.fixture
def site():
    site = Site()
    yield site
    site.close()


@pytest.fixture(scope="session")
def portal():
    with start_blocking_portal("trio") as portal:
        yield portal


@pytest.fixture(scope="session")
def shared_home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="session")
def runtime(portal, shared_home):
    """One browser for all the tests that do it no harm."""
    with portal.wrap_async_context_manager(open_runtime(shared_home)) as runtime:
        yield runtime


@pytest.fixture
def new_driver(portal, site):
    with ExitStack() as stack:

        def start(settings, runtime=None):
            enter = lambda manager: stack.enter_context(portal.wrap_async_context_manager(manager))  # noqa: E731
            runtime = runtime or enter(open_runtime(settings.home))
            stack.callback(runtime.secrets.clear)  # The next test may share the runtime.
            return Driver(portal, enter(runtime.session(settings)), site)

        yield start


@pytest.fixture
def web(new_driver, runtime, shared_home, tmp_path):
    """A session for tests of the page's mechanics, with the gate off."""
    return new_driver(
        headless(shared_home, ORVIMA_DOWNLOAD_DIR=str(tmp_path / "downloads"), ORVIMA_SENTINEL="off"), runtime
    )


@pytest.fixture
def gated(new_driver, runtime, shared_home):
    """Like `web`, with the gate on. A held call answers at once, unless `answering` gives it a human."""
    return new_driver(headless(shared_home, ORVIMA_APPROVAL_WAIT="0"), runtime)


@pytest.fixture
def home(tmp_path):
    from tests.support.hub import Home

    home = Home(tmp_path / "home")
    yield home
    home.stop_hub()
