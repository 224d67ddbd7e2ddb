import json
from pathlib import Path

import pytest

from tests.conftest import headless
from tests.support.packages import npm_packages, serving

LEXICAL = ("lexical@0.53.0", "@lexical/plain-text@0.53.0")


@pytest.fixture(scope="session")
def import_map():
    """WhatsApp's box for a message is Lexical, so the stand-in's is too."""
    modules = npm_packages(LEXICAL)
    with serving(modules) as url:
        imports = {}
        for manifest in (*modules.glob("*/package.json"), *modules.glob("@*/*/package.json")):
            package = json.loads(manifest.read_text(encoding="utf-8"))
            for part, files in package.get("exports", {}).items():
                if isinstance(files, dict) and (file := files.get("production") or files.get("browser")):
                    imports[package["name"] + part[1:]] = f"{url}/{package['name']}/{file}"
        yield json.dumps({"imports": imports})


@pytest.fixture
def whatsapp(new_driver, runtime, shared_home, site, import_map):
    """Starts a session on an account's chats, or on a page of other `html`."""

    def start(*chats, html=None, **account):
        script = Path(__file__).with_name("standin.js").read_text(encoding="utf-8")
        site.route("/standin.js", script, headers={"Content-Type": "text/javascript"})
        site.route("/did")
        app = f"""<script>account = {json.dumps(account | {"chats": [{"messages": []} | each for each in chats]})}</script>
          <script type="importmap">{import_map}</script><script type="module" src="/standin.js"></script>"""
        variables = {"ORVIMA_WHATSAPP_URL": site.page(html or app, path="/"), "ORVIMA_APPROVAL_WAIT": "0"}
        return new_driver(headless(shared_home, "browse,whatsapp", **variables), runtime)

    return start


@pytest.fixture
def did(site):
    """What has reached other people."""
    return lambda: [json.loads(each[2]) for each in site.requests("POST", "/did")]
