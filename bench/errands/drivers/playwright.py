"""Playwright MCP: locators made from the errand's words, so that it needs no snapshot, and whole forms in one call."""

import re
from itertools import takewhile

from bench import contenders
from bench.errands.drivers.driver import MOST_LOOKS, Driver, Stuck
from bench.errands.errand import FIELDS

_KINDS = {"fill": "textbox", "select": "combobox", "tick": "checkbox"}


class Playwright(Driver, contenders.Playwright):
    control_pattern = r"""- '?(?P<role>[a-z]+)(?: "(?P<name>(?:[^"\\]|\\.)*)")?(?: \[[\w=]+\])*? \[ref=(?P<ref>\w+)\]"""

    def warm_up(self):
        self.server.call("browser_navigate", url="about:blank")

    def carry_out(self, steps):
        while steps:
            step, taken = steps[0], 1
            if step.verb == "go":
                self.must("browser_navigate", url=self.address(step))
            elif step.verb == "fill" and [each.verb for each in steps[1:2]] == ["press"]:
                self._act(step, "browser_type", text=step.value, submit=True)
                taken = 2
            elif step.verb in FIELDS:
                self._fill(fields := list(takewhile(lambda each: each.verb in FIELDS, steps)))
                taken = len(fields)
            elif step.verb == "click":
                self._act(step, "browser_click")
            elif step.verb == "see":
                self.must("browser_wait_for", text=step.words)
            elif step.verb == "look_up":
                if step.answers[0] not in self.must("browser_find", text=step.words):
                    self.must("browser_snapshot")
            else:
                self.must("browser_snapshot")
                self._act(step, "browser_click")
                self.must("browser_snapshot")
            steps = steps[taken:]

    def _act(self, step, tool, **arguments):
        if self.call(tool, target=_locator(step), **arguments)[1]:
            self.must(tool, target=self._refs([step])[0], **arguments)

    def _fill(self, steps):
        def fields(targets):
            return [
                {"target": target, "name": "", "type": _KINDS[step.verb], "value": step.value or "true"}
                for step, target in zip(steps, targets, strict=True)
            ]

        if self.call("browser_fill_form", fields=fields(map(_locator, steps)))[1]:
            self.must("browser_fill_form", fields=fields(self._refs(steps)))

    def _refs(self, steps):
        """Search for the errand's words, which is cheap, and only then take snapshots."""
        words = "|".join(re.escape(step.near or step.words) for step in steps)
        for look in range(MOST_LOOKS):
            text = self.must("browser_snapshot") if look else self.must("browser_find", regex=f"/{words}/i")
            if all(refs := [self.ref_in(text, step) for step in steps]):
                return refs
        raise Stuck(f"no reply shows {steps}")


class PlaywrightTuned(Playwright):
    name = "Playwright MCP, tuned"
    flags = ("--codegen", "none", "--snapshot-mode", "none", "--timeout-settle", "100")


def _locator(step):
    words = re.sub(r"([^\w ’,])", r"\\\1", step.words)
    row = f"getByRole('row',{{name:'{step.near}'}})." if step.near else ""
    name = f",{{name:/^\\W*{words}{'' if step.verb in FIELDS else '$'}/i}}" if words else ""
    return f"{row}getByRole('{step.role}'{name})"
