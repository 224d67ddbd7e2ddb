"""Debian's Firefox, driven by pointer and keyboard over WebDriver BiDi."""

import itertools
import json
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import trio_websocket

from tests.support.users_browser import eventually

ENTER, ARROW_DOWN = "\ue007", "\ue015"
# With no names resolved, it reaches loopback addresses alone.
_PREFERENCES = 'user_pref("network.dns.disabled", true);'


def _program():
    find = lambda: shutil.which("firefox-esr") or shutil.which("firefox")  # noqa: E731
    if not find():
        install = [sys.executable, "-c", "import start; start.apt_install('firefox-esr')"]
        subprocess.run(install, cwd=Path(__file__).parents[2] / "docs/install", check=True)
    assert find(), "Install Firefox."
    return find()


@contextmanager
def firefox(portal, profile):
    profile.mkdir()
    (profile / "user.js").write_text(_PREFERENCES)
    command = [_program(), "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            address = profile / "WebDriverBiDiServer.json"
            port = json.loads(eventually(lambda: address.exists() and address.read_text(), 120))["ws_port"]
            url = f"ws://127.0.0.1:{port}/session"
            with portal.wrap_async_context_manager(trio_websocket.open_websocket_url(url)) as socket:
                yield Firefox(portal, socket)
        finally:
            process.terminate()


class Firefox:
    def __init__(self, portal, socket):
        self._portal = portal
        self._socket = socket
        self._ids = itertools.count(1)
        self.send("session.new", capabilities={})
        self.tab = self.send("browsingContext.create", type="tab")["context"]
        self.send("browsingContext.setViewport", context=self.tab, viewport={"width": 1280, "height": 800})

    def send(self, method, **params):
        """No events are subscribed to, so the next message is the answer."""
        self._portal.call(
            self._socket.send_message, json.dumps({"id": next(self._ids), "method": method, "params": params})
        )
        answer = json.loads(self._portal.call(self._socket.get_message))
        assert answer["type"] == "success", answer
        return answer["result"]

    def opens(self, url):
        self.send("browsingContext.navigate", context=self.tab, url=url, wait="complete")

    def js(self, expression):
        wrapped = f"JSON.stringify(({expression}) ?? null)"
        answer = self.send("script.evaluate", expression=wrapped, target={"context": self.tab}, awaitPromise=False)
        assert answer["type"] == "success", answer
        return json.loads(answer["result"]["value"])

    def until(self, expression):
        return eventually(lambda: self.js(expression))

    def sees(self, text):
        self.until(f"document.body.innerText.includes({json.dumps(text)})")

    def clicks(self, label):
        """Waits until the control is shown and takes clicks."""
        controls = "document.querySelectorAll(':is(button, a, [role=option]):not(:disabled, [aria-disabled])')"
        named = f"(el) => el.checkVisibility() && el.textContent === {json.dumps(label)}"
        self.clicks_in(f"[...{controls}].find({named})")

    def clicks_in(self, element, across=0.5, down=0.5):
        box = self.until(f"{element}?.getBoundingClientRect()")
        point = {"x": round(box["x"] + box["width"] * across), "y": round(box["y"] + box["height"] * down)}
        presses = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._perform("pointer", [{"type": "pointerMove", **point}, *presses])

    def types(self, keys):
        self._perform("key", [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")])

    def _perform(self, device, actions):
        self.send(
            "input.performActions", context=self.tab, actions=[{"type": device, "id": device, "actions": actions}]
        )
        self.send("input.releaseActions", context=self.tab)  # Else the next click would count as a double one.
