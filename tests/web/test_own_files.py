"""No tool gives an agent the hub's tokens or the extension's secret."""

import pytest

from orvima.cdp.pairing import Pairing
from orvima.tools.catalog import tools_of
from tests.conftest import headless

TOOLS = tools_of(("all",))
PATH_ARGUMENTS = [(name, each) for name, tool in TOOLS.items() for each in tool.schema["properties"] if "path" in each]
FILLERS = {"selector": "input", "query": "a", "x": 0, "y": 0, "width": 9, "height": 9}


@pytest.fixture
def agent(new_driver, runtime, shared_home):
    return new_driver(headless(shared_home, tools="all", ORVIMA_SENTINEL="off"), runtime)


@pytest.fixture
def secrets(shared_home):
    Pairing(shared_home).pair()
    (shared_home / "mcp.token").write_text("a token")
    return [shared_home / "mcp.token", shared_home / "extension/pairing.json"]


def test_no_argument_that_takes_a_path_reaches_them(agent, secrets, shared_home, tmp_path):
    downloads = shared_home / "downloads"
    downloads.mkdir(exist_ok=True)
    (link := tmp_path / "photo.png").symlink_to(secrets[0])
    (harmless := tmp_path / "harmless.png").write_bytes(b"")
    agent.open("<input type=file>")
    assert len(PATH_ARGUMENTS) > 10
    for name, argument in PATH_ARGUMENTS:
        schema = TOOLS[name].schema
        others = {each: FILLERS.get(each, str(harmless)) for each in schema.get("required", ())}
        others |= {"text": "token"} if name == "browse_find" else {}
        for path in map(str, [*secrets, link, downloads / "../mcp.token"]):
            given = {"paths": [path], "selector": "input"} if argument == "paths" else {argument: path}
            assert agent.call(name, **others | given)["code"] == "blocked", (name, argument, path)
    assert agent.js("document.querySelector('input').files.length") == 0


def test_no_address_reaches_them(agent, secrets):
    agent.open("<p>Start</p>")
    for url in (secrets[0].as_uri(), f"view-source:{secrets[1].as_uri()}"):
        assert agent.navigate(url=url)["code"] == agent.open_tab(url=url)["code"] == "blocked"
        assert "a token" not in str(agent.read_many(urls=[url]))
        assert agent.js(f"fetch({url!r}).then((answer) => answer.text(), () => 'refused')") == "refused"
