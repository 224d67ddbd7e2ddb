"""Orvima: the errand as one batch of names. Where a name does not fit, the reply has the ref to go on with."""

import re
import threading

from bench import contenders
from bench.errands.drivers.driver import MOST_LOOKS, Driver, Stuck
from tests.support.hub import Home
from tests.web.support import Served

_APPROVE_EVERY_S = 0.05


class Orvima(Driver, contenders.Orvima):
    control_pattern = r'(?P<role>[a-z]+)(?: "(?P<name>(?:[^"\\]|\\.)*)")? \[(?P<ref>(?:f\d+:)?e\d+)\]'
    questions = 0

    def launch(self):
        command, env = super().launch()
        return command, env | {"ORVIMA_APPROVAL_WAIT": "45", "BROWSER": "true"}

    def warm_up(self):
        self.server.call("browse_open_tab")
        self._ended = threading.Event()
        self._human = threading.Thread(target=self._approve, args=[Served(Home(self.folder / "home")).human])
        self._human.start()

    def _approve(self, dashboard):
        """The gate is on, and a human who says yes at once sits at the dashboard."""
        while not self._ended.wait(_APPROVE_EVERY_S):
            for approval in dashboard.get("/approvals").json()["approvals"]:
                self.questions += dashboard.post("/gate/approve", id=approval["id"], approve=True).is_success

    def stop(self):
        if hasattr(self, "_human"):
            self._ended.set()
            self._human.join()
        super().stop()

    def carry_out(self, steps):
        ref, looks = None, 0
        verdict_alone = {"max_chars": 0} if steps[-1].verb == "see" else {}
        while True:
            batch = [self._step(step, ref if at == 0 else None) for at, step in enumerate(steps)]
            text, failed = self.call("browse_batch", steps=batch, **verdict_alone)
            while text.startswith("error under_way"):
                text, failed = self.call("browse_batch", steps=batch, **verdict_alone)
            if not failed:
                return
            at = int(re.search(r"Step (\d+)", text)[1]) - 1
            steps, looks = steps[at:], 1 if at else looks + 1
            if looks > MOST_LOOKS or not steps[0].role or not re.match("error (not_found|ambiguous)", text):
                raise Stuck(text[:300])
            ref = self.ref_in(text.partition("\nsteps (")[2], steps[0])

    def _step(self, step, ref):
        named = {"name": step.words, "role": step.role if step.verb in ("click", "tick") else "", "near": step.near}
        element = {"ref": ref} if ref else {key: value for key, value in named.items() if value}
        tool, args = {
            "go": ("navigate", {"url": self.address(step)}),
            "click": ("click", element),
            "tick": ("click", element),
            "fill": ("fill", element | {"text": step.value}),
            "select": ("select", element | {"value": step.value}),
            "press": ("press", {"key": step.value}),
            "see": ("wait_for", {"text": step.words}),
            "look_up": ("find", {"text": step.words}),
            "collect": ("extract", {"format": "csv", "next": step.words}),
        }[step.verb]
        return {"tool": tool, "args": args}
