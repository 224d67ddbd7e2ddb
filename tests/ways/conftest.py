"""One browser with a window and the extension, which the tests reach by either way."""

import pytest

from orvima.hub.runtime import open_runtime
from orvima.settings import Inputs
from tests.conftest import environment
from tests.support.hub import display
from tests.support.users_browser import eventually
from tests.support.ways import way_in


@pytest.fixture(scope="package")
def screen():
    with display() as screen:
        yield screen


@pytest.fixture(scope="package")
def paired_home(tmp_path_factory):
    return tmp_path_factory.mktemp("paired")


@pytest.fixture(scope="package")
def desktop(portal, screen, paired_home, tmp_path_factory):
    with way_in("extension", portal, paired_home, tmp_path_factory.mktemp("profile"), screen) as (_, user):
        yield user


@pytest.fixture
def user(desktop):
    before = desktop.targets()
    yield desktop
    for tab in desktop.targets().keys() - before.keys():
        desktop.close(tab)


@pytest.fixture
def hub(portal, paired_home, user):
    with portal.wrap_async_context_manager(open_runtime(paired_home)) as runtime:
        yield runtime


@pytest.fixture(params=["attach", "extension"])
def way(request):
    return request.param


@pytest.fixture
def join(way, user, paired_home, tmp_path, hub, new_driver):
    """Starts a session in the user's browser."""

    def start(runtime=hub, timeout="30", **flags):
        flags |= {"extension": True} if way == "extension" else {"attach": user.http_url}
        variables = {"ORVIMA_DOWNLOAD_DIR": str(tmp_path), "ORVIMA_SENTINEL": "off", "ORVIMA_ATTACH_TIMEOUT": timeout}
        return new_driver(Inputs(flags, environment(paired_home, **variables), ".").settings(), runtime)

    return start


@pytest.fixture
def offer(way, user):
    """Opens a tab of the user's that a session may take."""

    def open_tab(url):
        tab = user.open(url)
        if way == "extension":
            user.press("Share this tab", then="Shared by you")
        return tab

    return open_tab


@pytest.fixture
def leave(portal, hub):
    return lambda web: portal.call(hub.end_session, web.dispatcher.session)


@pytest.fixture
def holding(join, new_driver, hub, site):
    """Starts a session one of whose requests waits for approval."""

    def start():
        site.route("/api/notes/7", "{}")
        web = new_driver(join().dispatcher.settings._replace(sentinel=True, approval_wait=0), hub)
        web.open("""<button onclick="fetch('/api/notes/7', {method: 'DELETE'})
          .then(() => did('sent'), () => did('failed'))">Refresh</button>""")
        assert web.click(selector="button")["code"] == "held" and not site.requests("DELETE", "/api/notes/7")
        return web

    return start


@pytest.fixture
def outcome(user):
    """What the page says became of that request."""
    return lambda web: eventually(lambda: user.js(user.tab_at(web.opened["url"]), "log"))
