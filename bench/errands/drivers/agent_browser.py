"""agent-browser, with all its tools: the errand as one batch of locators, and a snapshot only where one misses."""

import json

from bench import contenders
from bench.errands.drivers.driver import MOST_LOOKS, Driver, Stuck

# Its commands do not wait for what they set off.
_SETTLE = ["wait", "--load", "networkidle", "--timeout", "4000"]


class AgentBrowser(Driver, contenders.AgentBrowser):
    control_pattern = r'- (?P<role>[a-z]+)(?: "(?P<name>(?:[^"\\]|\\.)*)")? \[[^\]]*ref=(?P<ref>\w+)'

    def launch(self):
        command, env = super().launch()
        return [*command, "--tools", "all"], env

    def warm_up(self):
        self.server.call("agent_browser_open")

    def carry_out(self, steps):
        refs, looks = {}, 0
        while True:
            plan = [
                (at, command)
                for at, step in enumerate(steps)
                for command in self._commands(step, refs.get(at), steps[at + 1 :])
            ]
            commands = [command for _, command in plan]
            text, failed = self.call("agent_browser_batch", commands=commands, bail=True, extraArgs=["--omit-command"])
            if not failed:
                return
            at, command = plan[len(json.JSONDecoder().raw_decode(text)[0]) - 1]
            if command is _SETTLE and steps[at].verb in ("click", "press"):  # The page keeps a request open.
                steps, refs, looks = steps[at + 1 :], {}, 0
                continue
            steps, looks = steps[at:], 1 if at else looks + 1
            if looks > MOST_LOOKS or not steps[0].role:
                raise Stuck(text[-300:])
            refs = self._refs(steps, interactive=looks == 1 and not steps[0].near)

    def _refs(self, steps, interactive):
        """One snapshot serves every step up to the next click."""
        text, refs = self.must("agent_browser_snapshot", interactive=interactive, compact=True), {}
        for at, step in enumerate(steps):
            refs[at] = self.ref_in(text, step) if step.role else None
            if step.verb not in ("fill", "select", "tick"):
                break
        return refs

    def _commands(self, step, ref, later):
        settle = [_SETTLE] if later and later[0].verb != "see" else []
        target = f"@{ref}" if ref else None
        match step.verb:
            case "go":
                return [["open", self.address(step)]]
            case "click":
                # An exact name must have the letter case that styles give it, so only a user's name asks for that.
                by_name = [
                    "find",
                    "role",
                    step.role,
                    "click",
                    "--name",
                    step.words,
                    *["--exact"] * step.words.islower(),
                ]
                return [["click", target] if ref else by_name, *settle]
            case "fill":
                by_name = ["find", "role", "textbox", "fill", step.value, "--name", step.words]
                return [["fill", target, step.value] if ref else by_name]
            case "tick":
                return [["check", target or f"xpath=//tr[.//*[normalize-space()='{step.near}']]//input"]]
            case "select":
                labelled = f"xpath=//label[starts-with(normalize-space(),'{step.words}')]"
                return [["select", target or f"{labelled}//select|//select[@id={labelled[6:]}/@for]", step.value]]
            case "press":
                return [["press", step.value], *settle]
            case "see":
                return [["wait", "--text", step.words]]
            case "look_up":
                return [_SETTLE, ["get", "text", "body"]]
        turn = ["click", target] if ref else ["find", "role", "link", "click", "--name", step.words]
        return [["get", "text", "body"], turn, _SETTLE, ["get", "text", "body"]]
