import socket
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from orvima import system
from orvima.cdp.discovery import find_browser
from orvima.settings import Launch
from tests.support.endpoint import Endpoint, finish


def test_a_named_session_lasts_between_calls(home, site, tmp_path):
    url = site.page("<input aria-label=Name><input type=file>")
    assert 'textbox "Name" [e1]' in home.run("--headless", "call", "browse_navigate", f"url={url}").stdout
    filled = home.run("call", "browse_fill", "ref=e1", "--headless", "text=007=é")
    assert (filled.returncode, filled.stdout.splitlines()[-1]) == (0, ' ~ textbox "Name" [e1] = "007=é"')
    (tmp_path / "a.txt").touch()
    assert home.call("browse_set_files", "ref=e2", "paths=a.txt", cwd=tmp_path, ORVIMA_SENTINEL="off")["files"] == [
        "a.txt"
    ]
    assert home.call("browse_batch", 'steps=[{"tool": "browse_wait", "args": {"ms": 1}}]')["ok"]
    assert Path(home.call("browse_screenshot", "full_page=true")["path"]).read_bytes()[:2] == b"\xff\xd8"
    assert "tabs" not in home.call("browse_list_tabs", "--session", "other")
    assert home.run("call", "browse_click", "ref=e99").returncode == 1


@pytest.mark.parametrize(
    "args",
    [[], ["call"], ["call", "browse_wait", "soon"], ["call", "browse_wait", "ms=soon"], ["call", "nope"],
     ["--tools", "nope", "mcp"], ["doctor", "--nope"]],
)  # fmt: skip
def test_bad_usage_exits_with_2_and_no_traceback(home, args):
    done = home.run(*args)
    assert done.returncode == 2 and "Traceback" not in done.stderr and done.stdout + done.stderr


def test_no_browser_and_no_display_say_what_to_do(home, monkeypatch):
    assert "not an executable" in home.call("browse_snapshot", ORVIMA_BROWSER_PATH="/no/such/browser")["error"]
    assert "did not start" in home.call("browse_snapshot", ORVIMA_BROWSER_PATH=sys.executable)["error"]
    if sys.platform == "linux":
        assert "--headless" in home.run("call", "browse_snapshot", DISPLAY="", WAYLAND_DISPLAY="").stdout
    monkeypatch.setattr(system, "browser_places", lambda brand: [])
    with pytest.raises(Exception, match="Install a browser"):
        find_browser(Launch())


@pytest.mark.parametrize(
    ("platform", "brand", "file"),
    [
        ("WINDOWS", "msedge", "AppData/Local/Microsoft/Edge/Application/msedge.exe"),
        ("MAC", "brave", "Applications/Brave Browser.app/Contents/MacOS/Brave Browser"),
    ],
)
def test_browsers_are_looked_for_in_each_systems_folders(tmp_path, monkeypatch, platform, brand, file):
    for name in ("WINDOWS", "MAC"):
        monkeypatch.setattr(system.browsers, name, name == platform)
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    monkeypatch.delenv("LOCALAPPDATA", raising=False)
    assert str(tmp_path / file) in system.browser_places(brand)


def test_doctor_passes_on_a_healthy_machine(home):
    with closing(Endpoint(lambda request: finish())) as endpoint:
        done = home.run("doctor", "--headless", ORVIMA_LLM_BASE=endpoint.url, ORVIMA_LLM_KEY="k")
    assert [line.split()[:2] for line in done.stdout.splitlines() if line.startswith("ok")][:5] == [
        ["ok", subject] for subject in ("browser", "profile", "port", "model", "mcp")
    ]
    assert done.returncode == 0 and endpoint.requests[0].headers["Authorization"] == "Bearer k"


def test_doctor_gives_a_fix_for_each_failure(home, site, tmp_path):
    (tmp_path / "file").touch()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = home.run(
            "doctor",
            ORVIMA_BROWSER_PATH="/no/such/browser",
            ORVIMA_HOME=str(tmp_path / "file/home"),
            ORVIMA_PORT=str(taken.getsockname()[1]),
            ORVIMA_LLM_BASE=site.route("/v1/chat/completions", status=401),
        )
    failures = [line for line in done.stdout.splitlines() if line.startswith("FAIL")]
    names = ("ORVIMA_BROWSER_PATH", "ORVIMA_HOME", "ORVIMA_PORT", "ORVIMA_LLM_KEY")
    assert done.returncode == 1 and all(name in line for name, line in zip(names, failures, strict=True))


def test_a_controller_imports_nothing_heavy():
    script = "import sys, orvima.cli.main; print(*{'trio', 'mcp', 'pydantic', 'attrs', 'filelock'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""


def test_call_lists_the_tools_and_takes_an_object(home):
    assert "browse_navigate [tab=]" in home.run("call").stdout
    assert home.call("gate_classify", "tool=browse_click", 'args={"label": "Delete account"}')["held"]
