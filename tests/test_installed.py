"""The main job, from a wheel installed outside the checkout, through each official client."""

import json
import subprocess
import sys
import sysconfig
import venv
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.django_admin import PASSWORD, USER, running_admin
from tests.support.driver import ref_in

UV = [sys.executable, "-m", "uv"]
TESTS = Path(__file__).parent


def scripts_after_installing(folder, requirement):
    venv.create(folder)
    scripts = Path(sysconfig.get_path("scripts", "venv", {"base": str(folder)}))
    subprocess.run(
        [*UV, "pip", "install", "--quiet", "--compile-bytecode", "--python", scripts / "python", requirement],
        check=True,
    )
    return scripts


@contextmanager
def through(relay, orvima, home):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    env = home.env | {"PYTHONUTF8": "1"}
    with subprocess.Popen([*relay, orvima, "mcp", "--headless"], env=env, cwd=home.path.parent, **pipes) as client:

        def call(tool, **arguments):
            print(json.dumps({"name": f"browse_{tool}", "arguments": arguments}), file=client.stdin, flush=True)
            reply = json.loads(client.stdout.readline())["_meta"]["orvima/reply"]
            assert reply["ok"] and reply.get("verified", True), reply
            return reply

        yield call
    assert client.returncode == 0


def add_group(call, admin, name):
    page = call("navigate", url=admin.url)
    form = call("click", ref=ref_in(page, 'link "Add"', "Groups"))
    call("fill", ref=ref_in(form, 'textbox "Name:"'), text=name)
    listing = call("click", ref=ref_in(form, 'button "Save"'), expect_text="added successfully")
    assert f'= "{name}"' in call("click", ref=ref_in(listing, f'link "{name}"', "row:"))["page"]
    assert name in admin.groups()


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    subprocess.run([*UV, "build", "--quiet", "--wheel", "-o", folder, TESTS.parent], check=True)
    return scripts_after_installing(folder / "orvima", next(folder.glob("*.whl")))


@pytest.mark.parametrize(
    "client", ["TypeScript", *(pytest.param(each, marks=pytest.mark.slow) for each in ("Python 1", "Python 2"))]
)
def test_each_client_logs_in_to_django_adds_a_record_and_reads_it_back(client, installed, home, tmp_path):
    if client == "TypeScript":
        relay = ["node", TESTS / "js/sdk_relay.js"]
    else:
        scripts = scripts_after_installing(tmp_path / "sdk1", "mcp<2") if client == "Python 1" else installed
        relay = [scripts / "python", TESTS / "support/sdk_relay.py"]
    with running_admin(tmp_path) as admin:
        with through(relay, installed / "orvima", home) as call:
            login = call("navigate", url=admin.url)
            call("fill", ref=ref_in(login, 'textbox "Username:"'), text=USER)
            call("fill", ref=ref_in(login, 'textbox "Password:"'), text=PASSWORD)
            call("click", ref=ref_in(login, 'button "Log in"'), expect_text="Site administration")
            add_group(call, admin, f"Équipe {client}")
        home.stop_hub()
        with through(relay, installed / "orvima", home) as call:
            call("click", ref=ref_in(call("navigate", url=admin.url), 'button "Log out"'))
    assert not any(PASSWORD.encode() in path.read_bytes() for path in home.path.glob("*.*"))
