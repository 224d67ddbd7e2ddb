"""What the browser and the app alone take for a step: bare CDP input, then one read of the page's text."""

import itertools
import json
import subprocess

from bench.contenders import Contender
from orvima import system
from orvima.cdp.launch import driven_command
from orvima.settings import Inputs

_SELECTORS = {
    "Username:": "#id_username",
    "Password:": "#id_password",
    "Add group": "#content .addlink",
    "Name:": "#id_name",
    "Save": "[name=_save]",
    "What needs to be done?": "#new-todo",
    None: "#todo-list li:last-child .toggle",
}


class BareCdp(Contender):
    """A minimal driver: it checks nothing, waits only for the new page's markup, and is told where elements are."""

    name = "Bare CDP"

    def start(self):
        launch = Inputs({"headless": True}, {}, str(self.folder)).settings().launch
        command = driven_command(self.browser, self.folder / "profile", launch)
        assert system.DEBUG_PIPE
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self._process = subprocess.Popen(command, bufsize=0, **pipes)
        self._messages, self._ids, self._session, self._loading = self._incoming(), itertools.count(1), {}, False
        target = self._send("Target.createTarget", url="about:blank")
        self._session = self._send("Target.attachToTarget", **target, flatten=True)
        self._send("Page.enable")

    def stop(self):
        self._session = {}
        self._post("Browser.close")
        self._process.communicate()

    def _incoming(self):
        rest = b""
        while chunk := self._process.stdout.read(1 << 18):
            *whole, rest = (rest + chunk).split(b"\0")
            for message in map(json.loads, whole):
                if message.get("method") in ("Page.frameRequestedNavigation", "Page.domContentEventFired"):
                    self._loading = message["method"] == "Page.frameRequestedNavigation"
                yield message

    def _post(self, method, **params):
        number = next(self._ids)
        message = {"id": number, "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(message).encode() + b"\0")
        return number

    def _send(self, method, **params):
        number = self._post(method, **params)
        return next(each for each in self._messages if each.get("id") == number).get("result", {})

    def _value(self, expression):
        return self._send("Runtime.evaluate", expression=expression, returnByValue=True).get("result", {}).get("value")

    def read(self):
        while self._loading:
            next(self._messages)
        text = self._value("document.body.innerText + [...document.querySelectorAll('input')].map((i) => i.value)")
        return {"content": [{"type": "text", "text": text or ""}]}

    def open(self, url):
        self._loading = True
        self._send("Page.navigate", url=url)
        return self.read()

    def ref(self, text, role, name, nth=0):
        element = f"document.querySelector({json.dumps(_SELECTORS[name])})"
        while not self._value(f"document.readyState === 'complete' && {element} !== null"):
            pass
        self._value(f"{element}.scrollIntoView({{block: 'nearest'}})")
        box = self._value(f"{element}.getBoundingClientRect().toJSON()")
        return element, {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}

    def click(self, ref):
        press = {**ref[1], "button": "left", "clickCount": 1}
        self._post("Input.dispatchMouseEvent", type="mousePressed", **press)
        self._send("Input.dispatchMouseEvent", type="mouseReleased", **press)
        return self.read()

    def fill(self, ref, text):
        self._value(f"{ref[0]}.focus()")
        self._send("Input.insertText", text=text)
        return self.read()

    def enter(self):
        key = {"key": "Enter", "code": "Enter", "windowsVirtualKeyCode": 13}
        self._post("Input.dispatchKeyEvent", type="keyDown", text="\r", **key)
        self._send("Input.dispatchKeyEvent", type="keyUp", **key)
        return self.read()
