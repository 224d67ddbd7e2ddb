"""Codex, Claude Code and Gemini CLI, set up by `orvima install`, with a scripted model that checks what it receives."""

import base64
import io
import json
import os
import re
import shlex
import subprocess
from typing import NamedTuple

import pytest
from PIL import Image

from tests.clients.models import GenerateContent, Messages, Responses, scripted_model
from tests.support.driver import refs_in
from tests.support.hub import ORVIMA
from tests.support.packages import npm_packages
from tests.web.support import Served

pytestmark = pytest.mark.slow
PROMPT = "Close my account."
PASSWORD = "correct horse 42!"
BANK = """<body style="background: rgb(0, 120, 255)"><h1>Savings</h1>
  <form method=post action=/erase><label>Password <input type=password name=password></label>
  <button>Delete account</button></form>"""


def codex(package, user, url, sandbox="workspace-write"):
    settings = {
        "model": "mock",
        "model_provider": "mock",
        "model_providers.mock.name": "mock",
        "model_providers.mock.base_url": f"{url}/v1",
        "approval_policy": "never",
        "sandbox_mode": sandbox,
        "mcp_servers.orvima.default_tools_approval_mode": "approve",
        "check_for_update_on_startup": False,
        "analytics.enabled": False,
        "feedback.enabled": False,
        "otel.metrics_exporter": "none",
        "web_search": "disabled",
        **{
            f"features.{name}": False
            for name in ("apps", "plugins", "remote_plugin", "daemon_auto_start", "daemon_updates")
        },
    }
    overrides = [f"--config={name}={json.dumps(value)}" for name, value in settings.items()]
    return ["node", package / "bin/codex.js", "exec", "--skip-git-repo-check", *overrides, PROMPT], {}


def claude_code(package, user, url):
    env = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "mock"}
    off = ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL")
    env |= dict.fromkeys((*off, "DISABLE_AUTOUPDATER", "DISABLE_TELEMETRY", "DISABLE_ERROR_REPORTING"), "1")
    allowed = ["--permission-mode=default", "--allowedTools=mcp__orvima,Skill,Bash"]
    return ["node", package / "cli-wrapper.cjs", "--print", PROMPT, *allowed], env


def gemini(package, user, url):
    file = user / ".gemini/settings.json"
    settings = {
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
        "security": {"auth": {"selectedType": "gemini-api-key"}},
    }
    file.write_text(json.dumps(json.loads(file.read_text()) | settings))
    env = {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "mock", "GEMINI_CLI_TRUST_WORKSPACE": "true"}
    return ["node", package / "bundle/gemini.js", "--model=gemini-2.5-pro", "--yolo", "--prompt", PROMPT], env


class RealClient(NamedTuple):
    pin: str
    dialect: object
    # Gives its command and variables: pointed at the mock alone, with its telemetry and updates off.
    start: object
    # The tool that runs a command, and that tool's argument.
    shell: tuple


CLIENTS = {
    "codex": RealClient("@openai/codex@0.177.4", Responses(), codex, ("exec_command", "cmd")),
    "claude-code": RealClient("@anthropic-ai/claude-code@2.1.358", Messages(), claude_code, ("Bash", "command")),
    "gemini": RealClient("@google/gemini-cli@0.72.0", GenerateContent(), gemini, ("run_shell_command", "command")),
}


@pytest.fixture(params=CLIENTS)
def name(request):
    return request.param


@pytest.fixture
def converse(name, home, tmp_path):
    """Runs the client to the end of a script, as a new user whose shell has these variables."""
    client, user = CLIENTS[name], tmp_path / "user"
    package = npm_packages((client.pin,)) / client.pin.rpartition("@")[0]
    (project := user / "project").mkdir(parents=True)

    def converse(script, options=None, **variables):
        env = {key: value for key, value in home.env.items() if key.startswith("ORVIMA_")} | variables
        env |= {"PATH": os.environ["PATH"], "HOME": str(user), "USERPROFILE": str(user)}
        subprocess.run([*ORVIMA, "install", name, "--headless"], env=env, check=True)
        with scripted_model(client.dialect, script) as url:
            command, own = client.start(package, user, url, **options or {})
            subprocess.run(command, env=env | own, cwd=project, stdin=subprocess.DEVNULL, timeout=300)

    return converse


def first_turn():
    turn = yield
    if "ToolSearch" in turn.tools:  # Claude Code names a server's tools, and describes those that the model asks for.
        names = re.findall(r"mcp__orvima__\w+", json.dumps(turn.request))
        turn = yield "ToolSearch", {"query": f"select:{','.join(names)}"}
    return turn


def test_the_model_gets_the_outline_the_picture_and_an_approved_action(converse, home, site):
    site.route("/erase", "<h1>Closed</h1>")

    def script():
        turn = yield from first_turn()
        turn = yield turn.tool("browse_navigate"), {"url": site.page(BANK)}
        assert '\npage (untrusted):\n heading "Savings"\n' in turn.text
        [button] = refs_in(turn.text, 'button "Delete account"')

        turn = yield turn.tool("browse_screenshot"), {}
        [picture] = [Image.open(io.BytesIO(base64.b64decode(each))).convert("RGB") for each in turn.pictures]
        assert picture.getpixel((picture.width // 2, picture.height // 2)) == pytest.approx((0, 120, 255), abs=8)

        field = {"name": "Password", "role": "textbox", "near": "Savings", "max_chars": 0}
        turn = yield turn.tool("browse_fill"), field | {"text": "{{secret:BANK}}"}
        assert "ok, verified" in turn.text

        turn = yield turn.tool("browse_click"), {"ref": button}
        assert re.search(r"^error held: .*\ntier: destructive$", turn.text, re.M)
        assert not site.requests("POST", "/erase")
        dashboard = Served(home).human
        [request] = dashboard.get("/approvals").json()["approvals"]
        assert dashboard.post("/gate/approve", id=request["id"], approve=True).is_success

        turn = yield turn.tool("browse_click"), {"ref": button}
        assert "ok, verified" in turn.text and 'heading "Closed"' in turn.text
        assert not re.search(f"{PASSWORD}|orvima/reply", json.dumps(turn.request))

    converse(script(), ORVIMA_APPROVAL_WAIT="3", ORVIMA_SECRET_BANK=PASSWORD, ORVIMA_SECRET_BANK_SITE="127.0.0.1")
    assert [each[2] for each in site.requests("POST", "/erase")] == [b"password=correct+horse+42%21"]


def test_the_model_picks_up_a_long_call(converse, site):
    promise, fulfil = site.cue()
    page = site.page(f"<input><script>{promise}.then(() => document.body.append('Ready'))</script>")
    steps = [
        {"tool": "browse_navigate", "args": {"url": page}},
        {"tool": "browse_wait_for", "args": {"text": "Ready", "timeout_ms": 200_000}},
    ]

    def script():
        turn = yield from first_turn()
        turn = yield turn.tool("browse_batch"), {"steps": steps}
        assert "error under_way: " in turn.text
        fulfil()
        turn = yield turn.tool("browse_batch"), {"steps": steps}
        assert "ok, verified" in turn.text

    converse(script())
    assert len(site.requests("GET", "/page1")) == 1


def test_the_model_is_offered_the_skill_and_its_command_works(name, converse, site, tmp_path):
    shell, argument = CLIENTS[name].shell

    def script():
        turn = yield
        assert re.search(r"orvima/SKILL.md|from the shell through `orvima call`", json.dumps(turn.request))
        [skill] = tmp_path.rglob("skills/orvima/SKILL.md")
        orvima = re.search(r"`orvima`, run `(.*)`", skill.read_text())[1]
        patience = {"yield_time_ms": 30_000} if name == "codex" else {}
        turn = yield shell, {argument: f"{orvima} call browse_navigate url={site.page(BANK)}"} | patience
        assert 'heading "Savings"' in turn.text

    converse(script(), {"sandbox": "danger-full-access"} if name == "codex" else {})


@pytest.mark.parametrize("name", ["codex"])
def test_a_command_in_a_sandbox_says_why_it_cannot_reach_the_hub(converse):
    def script():
        yield
        turn = yield "exec_command", {"cmd": shlex.join([*ORVIMA, "call", "browse_control"]), "yield_time_ms": 30_000}
        assert "in a sandbox" in turn.text

    converse(script())
