"""The bundle for Claude Desktop, checked, unpacked and configured by its maker's tool, and started as the app would."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from tests.support.hub import display
from tests.support.packages import npm_packages

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[2]


def run(*command):
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def mcpb():
    return npm_packages(("@anthropic-ai/mcpb@2.1.2",)) / "@anthropic-ai/mcpb/dist"


@pytest.fixture(scope="module")
def unpacked(mcpb, tmp_path_factory):
    folder = tmp_path_factory.mktemp("Claude Extensions")
    run(sys.executable, "-S", ROOT / "docs/install/bundle/build.py", folder / "orvima.mcpb")
    run("node", mcpb / "cli/cli.js", "unpack", folder / "orvima.mcpb", folder / "the bundle")
    return folder / "the bundle"


@pytest.fixture
def start(mcpb, unpacked, home):
    def start(screen, **choices):
        script = ROOT / "tests/js/bundle_launch.js"
        launch = json.loads(run("node", script, (mcpb / "index.js").as_uri(), unpacked, json.dumps(choices)))
        env = {name: value for name, value in home.env.items() if not name.startswith(("PYTHON", "VIRTUAL"))}
        env |= screen | launch["env"] | {"UV_PYTHON": os.path.realpath(sys.executable)}
        command = shutil.which(launch["command"], path=f"{Path(sys.executable).parent}{os.pathsep}{env['PATH']}")
        return Client(StdioServerParameters(command=command, args=launch["args"], env=env), mode="legacy")

    return start


async def reply(client, tool, **args):
    return (await client.call_tool(f"browse_{tool}", args)).meta["orvima/reply"]


def test_it_validates(mcpb, unpacked):
    assert "validation passes" in run("node", mcpb / "cli/cli.js", "validate", unpacked / "manifest.json")


async def test_it_starts_from_its_own_files_and_heeds_the_users_choices(start, unpacked, home, site):
    url = site.page("<form method=post action=/erase><button>Delete account</button></form>")
    with display() as screen:
        async with start(screen) as client:
            assert (await reply(client, "navigate", url=url))["page"] == 'button "Delete account" [e1]'
            assert Path(home.hub.cmdline()[0]).is_relative_to(unpacked)
        async with start(screen, read_only=True, allowed_sites="example.com, 127.0.0.1") as client:
            assert (await reply(client, "navigate", url=url.replace("127.0.0.1", "localhost")))["code"] == "blocked"
            await reply(client, "navigate", url=url)
            assert (await reply(client, "click", selector="button"))["code"] == "denied"
        home.stop_hub()
    assert not site.requests("POST", "/erase")
