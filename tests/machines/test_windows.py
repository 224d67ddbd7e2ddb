"""The code for Windows, under Wine. The browser is this machine's, since none for Windows runs there."""

import json
import signal
import sys
import threading

import psutil
import pytest

from bench.client import Server
from orvima.hub.protocol import Address
from tests.machines.wine import Windows, finished, windows_path
from tests.support.driver import ref_in
from tests.support.endpoint import Endpoint, call, finish
from tests.support.users_browser import eventually, users_browser

pytestmark = [
    pytest.mark.slow,
    pytest.mark.timeout(1200),
    pytest.mark.skipif(sys.platform != "linux", reason="runs Wine"),
]
FORM = "<form action=/found><input name=q aria-label=Search><button>Search</button></form>"
# It notes its flags, gives the address of a browser that runs outside Wine, and lasts for as long as that does.
STAND_IN = """
import json, pathlib, socket, sys, time
profile = pathlib.Path(next(each for each in sys.argv if each.startswith("--user-data-dir=")).partition("=")[2])
(profile / "flags.json").write_text(json.dumps(sys.argv[2:]))
address = pathlib.Path(sys.argv[1]).read_text()
(profile / "DevToolsActivePort").write_text(address)
while not socket.socket().connect_ex(("127.0.0.1", int(address.split()[0]))):
    time.sleep(0.2)
"""


@pytest.fixture(scope="module")
def windows(tmp_path_factory):
    windows = Windows(tmp_path_factory.mktemp("windows"))
    yield windows
    windows.shut_down()


@pytest.fixture(scope="module")
def attach(portal, tmp_path_factory):
    with users_browser(portal, tmp_path_factory.mktemp("browser")) as user:
        yield f"--attach={user.http_url}"


def reply_to(windows, *words, **env):
    _, output, errors = windows.orvima("call", "--json", *words, ORVIMA_ATTACH_TIMEOUT="60", **env)
    assert output, errors
    return json.loads(output)


def test_calls_share_a_session_in_a_hub_that_outlives_them(windows, attach, site):
    site.page("<h1>Found</h1>", path="/found")
    form = reply_to(windows, attach, "browse_navigate", f"url={site.page(FORM)}")
    hub = Address.read(windows.user_folder / ".orvima")
    field = ref_in(form, 'textbox "Search"')
    assert reply_to(windows, "browse_fill", f"ref={field}", "text=Zoë 日本")["verified"]
    assert "Found" in reply_to(windows, "browse_press", "key=Enter")["page"]
    assert site.requests("GET", "/found")[0][1] == "/found?q=Zo%C3%AB+%E6%97%A5%E6%9C%AC"
    assert reply_to(windows, "browse_screenshot")["path"].startswith("C:\\users\\")
    assert hub and Address.read(windows.user_folder / ".orvima") == hub
    assert not (windows.user_folder / ".orvima/hub.log").read_text()


def test_a_goal_runs(windows, attach, site):
    model = Endpoint()
    model.script(call("browse_navigate", url=site.page("<p>It costs 12 €</p>")), finish("12 €"))
    try:
        status, output, errors = windows.orvima("run", attach, "Find the price", ORVIMA_LLM_BASE=model.url)
    finally:
        model.close()
    assert (status, output.strip()) == (0, "12 €"), errors
    assert "It costs 12 €" in model.requests[-1].text


def test_a_client_starts_what_install_wrote_and_works_in_the_attached_browser(windows, attach, site):
    assert windows.orvima("install", "claude-desktop", attach)[0] == 0
    config = windows.user_folder / "AppData/Roaming/Claude/claude_desktop_config.json"
    entry = json.loads(config.read_bytes())["mcpServers"]["orvima"]
    client = Server(["wine", entry["command"], *entry["args"]], windows.env, None)
    try:
        url = site.page("<button onclick=\"textContent = 'Done'\">Go</button>")
        for tool, arguments in (("navigate", {"url": url}), ("click", {"ref": "e1"})):
            result = client.request("tools/call", {"name": f"browse_{tool}", "arguments": arguments})
            assert result["content"][0]["text"].startswith("ok, verified"), result
    finally:
        client.close()


def test_ctrl_c_ends_a_call_that_waits(windows, attach, site):
    url = site.route("/slow", hold=threading.Event())
    waiting = windows.start("-m", "orvima", "call", attach, "--session=slow", "browse_navigate", f"url={url}")
    eventually(lambda: site.requests("GET", "/slow"), 120)
    waiting.send_signal(signal.SIGINT)  # Wine makes a Ctrl-C of it.
    assert waiting.wait(15) == 130
    finished(waiting)


def test_a_browser_is_started_by_its_port_file_and_told_not_to_start_itself_anew(windows, portal, site, tmp_path):
    (script := tmp_path / "browser.py").write_text(STAND_IN)
    words = (windows.python, script, tmp_path / "real/DevToolsActivePort")
    (tmp_path / "browser.bat").write_text(f"@{' '.join(map(windows_path, words))} %*\r\n")
    env = {
        "ORVIMA_BROWSER_PATH": windows_path(tmp_path / "browser.bat"),
        "ORVIMA_HOME": windows_path(tmp_path / "home"),
    }
    with users_browser(portal, tmp_path / "real"):
        assert reply_to(windows, "--headless", "browse_navigate", f"url={site.page('Here')}", **env)["page"] == "Here"
        flags = json.loads(next(tmp_path.glob("home/profile/*/flags.json")).read_text())
        assert {"--do-not-de-elevate", "--edge-skip-compat-layer-relaunch", "--remote-debugging-port=0"} <= set(flags)
        assert not any(flag.startswith(("--password-store", "--no-sandbox")) for flag in flags)

        def stand_ins():
            every = psutil.process_iter(["cmdline"])
            return [each for each in every if windows_path(script) in (each.info["cmdline"] or ())]

        assert stand_ins()
        hub = Address.read(tmp_path / "home").pid
        assert finished(windows.start("-c", f"import os; os.kill({hub}, 9)"))[0] == 0
        eventually(lambda: not stand_ins())


def test_the_stores_python_does_not_write_a_config_that_no_client_would_see(windows):
    script = "import sys; from orvima.cli.main import main; sys.base_prefix = sys.argv[1]; sys.exit(main(sys.argv[2:]))"
    words = ("-c", script, r"C:\Program Files\WindowsApps\PythonSoftwareFoundation.Python.3.12", "install", "vscode")
    config = windows.user_folder / "AppData/Roaming/Code/User/mcp.json"
    status, _, errors = finished(windows.start(*words))
    assert status == 1 and "Microsoft Store" in errors and not config.exists()
    config.parent.mkdir(parents=True)
    config.touch()
    before = config.stat().st_ino
    assert finished(windows.start(*words))[0] == 0
    assert "orvima" in config.read_text() and config.stat().st_ino == before
