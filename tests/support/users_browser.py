"""A browser that Orvima did not start, and the person who uses it."""

import json
import os
import re
import shlex
import subprocess
import threading
import time
from contextlib import asynccontextmanager, contextmanager, suppress

import psutil
import trio

from orvima import system
from orvima.cdp.connection import CdpError, Connection
from orvima.cdp.discovery import find_browser
from orvima.cdp.transport import WebSocketTransport
from orvima.settings import Launch
from tests.support.site import LOOPBACK_ARGS


def eventually(look, seconds=30):
    """What `look` gives once that is something, for states that the browser reaches with no event to say so."""
    deadline = time.monotonic() + seconds
    while not (seen := look()):
        assert time.monotonic() < deadline, "it never came to hold"
        time.sleep(0.03)
    return seen


@contextmanager
def browser_process(profile, *args, screen=None):
    """With none of the flags that make Orvima's own browser easy to drive. Headless, unless given a screen."""
    (profile / "Default").mkdir(parents=True, exist_ok=True)
    (profile / "Default/Preferences").write_text(
        json.dumps({"download": {"default_directory": str(profile / "Downloads")}})
    )
    command = [
        find_browser(Launch(path=os.environ.get("ORVIMA_BROWSER_PATH"))).path,
        *(f"--user-data-dir={profile}", "--no-first-run", "--no-default-browser-check", "--window-size=1280,807"),
        *("--disable-gpu", "--disable-background-networking", "--disable-sync", "--password-store=basic"),
        "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,PreloadTopChromeWebUI",
        *shlex.split(LOOPBACK_ARGS),
        *["--no-sandbox"] * system.is_root(),
        *["--headless"] * (screen is None),
        *args,
    ]
    env = os.environ | {"LANG": "C.UTF-8"} | (screen or {})
    with subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            port_file = profile / "DevToolsActivePort"
            eventually(lambda: port_file.exists() and len(port_file.read_text().split()) == 2)
            yield process
        finally:
            with suppress(psutil.NoSuchProcess):
                for each in [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]:
                    with suppress(psutil.NoSuchProcess):
                        each.kill()


@asynccontextmanager
async def _connected(url):
    async with trio.open_nursery() as nursery:
        connection = Connection(await WebSocketTransport.connect(nursery, url))
        nursery.start_soon(connection.run)
        yield connection
        nursery.cancel_scope.cancel()


@contextmanager
def users_browser(portal, profile, *, screen=None, extension=None):
    args = [f"--load-extension={extension}"] if extension else []
    with browser_process(profile, "--remote-debugging-port=0", *args, "about:blank", screen=screen) as process:
        port, path = (profile / "DevToolsActivePort").read_text().split()
        url = f"ws://127.0.0.1:{port}{path}"
        with portal.wrap_async_context_manager(_connected(url)) as connection:
            yield User(portal, connection, process, profile / "Downloads", f"http://127.0.0.1:{port}", url)


class User:
    """Acts through a debugging connection of the test's own, which holds no tab for longer than a command."""

    def __init__(self, portal, connection, process, downloads, http_url, ws_url):
        self.portal = portal
        self.connection = connection
        self.process = process
        self.downloads = downloads
        self.http_url = http_url
        self.ws_url = ws_url

    def send(self, method, session=None, **params):
        return self.portal.call(lambda: (session or self.connection.root).send(method, **params))

    def targets(self, kind="page"):
        return {
            info["targetId"]: info for info in self.send("Target.getTargets", filter=[{"type": kind}])["targetInfos"]
        }

    def tab_at(self, url):
        return eventually(lambda: next((tab for tab, info in self.targets().items() if info["url"] == url), None))

    @contextmanager
    def within(self, target):
        session_id = self.send("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]
        try:
            yield self.connection.session(session_id)
        finally:
            self.portal.call(lambda: self.connection.root.post("Target.detachFromTarget", sessionId=session_id))

    def js(self, target, expression):
        with self.within(target) as session:
            options = {"returnByValue": True, "awaitPromise": True, "userGesture": True}
            answer = self.send("Runtime.evaluate", session, expression=expression, **options)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def open(self, url, background=False):
        tab = self.send("Target.createTarget", url=url, background=background)["targetId"]
        eventually(lambda: self.js(tab, "location.href != 'about:blank' && document.readyState == 'complete'"))
        return tab

    def close(self, tab):
        with suppress(CdpError):  # Orvima may be closing it too.
            self.send("Target.closeTarget", targetId=tab)
        eventually(lambda: tab not in self.targets())

    def hang(self, tab, site):
        """With a request that is never answered, which blocks the page as a loop would and costs no CPU."""
        site.route("/hang", hold=threading.Event())
        self.js(
            tab,
            "void setTimeout(() => { const x = new XMLHttpRequest(); x.open('GET', '/hang', false); x.send() }, 200)",
        )
        site.wait_for("GET", "/hang")

    def discard(self, title):
        tab = f"chrome.debugger.getTargets().then((all) => all.find((each) => each.title == {title!r}).tabId)"
        assert self.js(self.worker, f"{tab}.then((id) => chrome.tabs.discard(id)).then((tab) => tab.discarded)")

    def in_front(self):
        return [info["url"] for info in self.targets("tab").values() if info["embedderData"]["tabActive"]]

    @property
    def worker(self):
        """The extension's service worker."""
        workers = lambda: self.targets("service_worker").items()  # noqa: E731
        worker = eventually(
            lambda: [each for each, info in workers() if re.fullmatch("chrome-extension://.*/worker.js", info["url"])]
        )[0]
        eventually(lambda: self.js(worker, "'chrome' in globalThis"))  # A worker is listed before it has its APIs.
        return worker

    @contextmanager
    def popup(self):
        """The extension's real popup. Yields a function that runs script in it."""
        # The browser refuses while its window has yet to settle.
        eventually(lambda: self.js(self.worker, "chrome.action.openPopup().then(() => true, () => false)"))
        everything = lambda: self.send("Target.getTargets")["targetInfos"]  # noqa: E731
        [page] = eventually(lambda: [info["targetId"] for info in everything() if info["url"].endswith("/popup.html")])
        eventually(lambda: self.js(page, "document.querySelector('#status')?.textContent"))
        try:
            yield lambda expression: self.js(page, expression)
        finally:
            self.send("Target.closeTarget", targetId=page)
            eventually(lambda: page not in [info["targetId"] for info in everything()])

    def press(self, label, then):
        """Press a button of the popup, and wait for it to say `then`."""
        shown = f"[...document.querySelectorAll('button')].find((b) => b.checkVisibility() && b.innerText == {label!r})"
        with self.popup() as js:
            eventually(lambda: js(f"Boolean({shown})"))
            js(f"{shown}.click()")
            eventually(lambda: js(f"document.body.innerText.includes({then!r}) && !{shown}"))


def xdotool(screen, *words):
    subprocess.run(["xdotool", *map(str, words)], env=os.environ | screen, check=True)
