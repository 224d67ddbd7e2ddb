"""Orvima and its peers, each driven through MCP stdio in the quickest way that its tools allow."""

import os
import platform
import re
import shlex
import subprocess
import sys
from pathlib import Path

from bench.client import Server, text_of
from orvima import system
from orvima.cdp.discovery import find_browser
from orvima.settings import Inputs
from tests.support.hub import Home
from tests.support.site import LOOPBACK_ARGS

PEERS = Path(__file__).parents[1] / ".cache" / "peers"
# Playwright MCP repeats the code it ran, typed text included, which says nothing of the page.
_ECHO = re.compile(r"### Ran Playwright code\n```js.*?```", re.DOTALL)
VERSIONS = {"@playwright/mcp": "0.0.88", "chrome-devtools-mcp": "1.17.0", "agent-browser": "0.41.2"}


def install_peers():
    if not (PEERS / "node_modules").exists():
        PEERS.mkdir(parents=True, exist_ok=True)
        packages = [f"{name}@{version}" for name, version in VERSIONS.items()]
        subprocess.run(["npm", "install", "--silent", "--ignore-scripts", "--prefix", PEERS, *packages], check=True)


def browser_wrapper(folder):
    """One browser executable for all contenders, which keeps the browser on loopback."""
    real = shlex.quote(find_browser(Inputs.here().settings().launch).path)
    path = folder / "chromium"
    path.write_text(f'#!/bin/sh\nexec {real} {"--no-sandbox " * system.is_root()}{LOOPBACK_ARGS} "$@"\n')
    path.chmod(0o755)
    return str(path)


class Contender:
    """`open`, `click`, `fill` and `enter` return the action's own reply; `read` returns the page."""

    ref_pattern = None

    def __init__(self, browser, folder):
        self.browser = browser
        self.folder = folder
        self.server = None

    def start(self):
        command, env = self.launch()
        self.server = Server(command, os.environ | env, self.folder)

    def stop(self):
        self.server.close()

    def ref(self, text, role, name, nth=0):
        label = rf'{role} "{re.escape(name)}\s?"' if name else f'{role}(?: "[^"]*")?'
        refs = re.findall(self.ref_pattern.format(label=label), text, re.IGNORECASE)
        assert refs, f"{self.name} shows no {role} {name!r} in:\n{text[:2000]}"
        return refs[nth]

    def has_refs(self, text):
        return bool(re.search(self.ref_pattern.format(label='link "[^"]*"'), text, re.IGNORECASE))

    def until(self, first, wanted):
        """Collect replies, starting with `first`, until one contains `wanted`."""
        replies = [first]
        while wanted not in _ECHO.sub("", text_of(replies[-1])):
            assert len(replies) < 500, f"{self.name} never showed {wanted!r}:\n{text_of(replies[-1])[:2000]}"
            replies.append(self.read())
        return replies


class Orvima(Contender):
    name = "Orvima"
    gate = "on"
    ref_pattern = r"{label} \[(e\d+)\]"

    def launch(self):
        env = {"ORVIMA_HOME": str(self.folder / "home"), "ORVIMA_BROWSER_PATH": self.browser}
        env |= {"ORVIMA_PORT": "0", "ORVIMA_SENTINEL": self.gate, "ORVIMA_APPROVAL_WAIT": "0"}
        return [str(Path(sys.executable).with_name("orvima")), "mcp", "--headless"], env

    def stop(self):
        super().stop()
        Home(self.folder / "home").stop_hub()

    def open(self, url):
        return self.server.call("browse_navigate", url=url)

    def read(self):
        return self.server.call("browse_snapshot")

    def click(self, ref):
        return self.server.call("browse_click", ref=ref)

    def fill(self, ref, text):
        return self.server.call("browse_fill", ref=ref, text=text)

    def enter(self):
        return self.server.call("browse_press", key="Enter")

    def screenshot(self):
        return self.server.call("browse_screenshot")


class Playwright(Contender):
    name = "Playwright MCP"
    ref_pattern = r"{label}(?: \[[\w=]+\])*? \[ref=(\w+)\]"
    flags = ()

    def launch(self):
        program = PEERS / "node_modules/.bin/playwright-mcp"
        return [str(program), "--headless", "--isolated", "--executable-path", self.browser, *self.flags], {}

    def open(self, url):
        return self.server.call("browser_navigate", url=url)

    def read(self):
        return self.server.call("browser_snapshot")

    def click(self, ref):
        return self.server.call("browser_click", target=ref)

    def fill(self, ref, text):
        return self.server.call("browser_type", target=ref, text=text)

    def enter(self):
        return self.server.call("browser_press_key", key="Enter")

    def screenshot(self):
        return self.server.call("browser_take_screenshot", type="jpeg", scale="css")


class PlaywrightUnsettled(Playwright):
    name = "Playwright MCP, settle 0"
    flags = ("--timeout-settle", "0")


class DevTools(Contender):
    name = "chrome-devtools-mcp"
    ref_pattern = r"uid=(\S+) {label}"

    def launch(self):
        program = PEERS / "node_modules/.bin/chrome-devtools-mcp"
        flags = ["--headless", "--isolated", "--no-usage-statistics", "--no-performance-crux"]
        return [str(program), *flags, "--executablePath", self.browser], {"CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS": "1"}

    def open(self, url):
        return self.server.call("navigate_page", pageId=1, url=url)

    def read(self):
        return self.server.call("take_snapshot", pageId=1)

    def click(self, ref):
        return self.server.call("click", pageId=1, uid=ref, includeSnapshot=True)

    def fill(self, ref, text):
        return self.server.call("fill", pageId=1, uid=ref, value=text, includeSnapshot=True)

    def enter(self):
        return self.server.call("press_key", pageId=1, key="Enter", includeSnapshot=True)

    def screenshot(self):
        return self.server.call("take_screenshot", pageId=1, format="jpeg")


class AgentBrowser(Contender):
    name = "agent-browser"
    ref_pattern = r"{label} \[[^\]]*ref=(\w+)"

    def launch(self):
        machine = "arm64" if platform.machine() in ("arm64", "aarch64") else "x64"
        program = PEERS / f"node_modules/agent-browser/bin/agent-browser-{sys.platform}-{machine}"
        program.chmod(0o755)  # The package's install script, which would do this, is not run.
        env = {"AGENT_BROWSER_EXECUTABLE_PATH": self.browser, "AGENT_BROWSER_SOCKET_DIR": str(self.folder)}
        return [str(program), "mcp"], env

    def stop(self):
        self.server.call("agent_browser_close")
        super().stop()

    def open(self, url):
        return self.server.call("agent_browser_open", url=url)

    def read(self):
        return self.server.call("agent_browser_snapshot", interactive=False)

    def click(self, ref):
        return self.server.call("agent_browser_click", selector=f"@{ref}")

    def fill(self, ref, text):
        return self.server.call("agent_browser_fill", selector=f"@{ref}", text=text)

    def enter(self):
        return self.server.call("agent_browser_press", key="Enter")

    def screenshot(self):
        return self.server.call("agent_browser_screenshot", format="jpeg")


ALL = (Orvima, Playwright, PlaywrightUnsettled, DevTools, AgentBrowser)
