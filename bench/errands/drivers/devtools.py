"""chrome-devtools-mcp: it acts only by ref, so a snapshot comes with each click, and whole forms go in one call."""

from itertools import takewhile

from bench import contenders
from bench.errands.drivers.driver import MOST_LOOKS, Driver, Stuck
from bench.errands.errand import FIELDS


class DevTools(Driver, contenders.DevTools):
    control_pattern = r'uid=(?P<ref>\S+) (?P<role>[a-z]+)(?: "(?P<name>[^"]*)")?'
    _page = ""

    def warm_up(self):
        self.server.call("list_pages")

    def carry_out(self, steps):
        while steps:
            step, taken = steps[0], 1
            if step.verb == "go":
                self._do("navigate_page", url=self.address(step))
                self._page = ""
            elif step.verb in FIELDS:
                fields = list(takewhile(lambda each: each.verb in FIELDS, steps))
                values = zip(self._refs(fields), fields, strict=True)
                self._do("fill_form", elements=[{"uid": ref, "value": each.value or "true"} for ref, each in values])
                taken = len(fields)
            elif step.verb == "press":
                self._page = self._do("press_key", key=step.value, includeSnapshot=True)
            elif step.verb in ("click", "collect"):
                wanted = [each.verb for each in steps[1:2]] != ["go"]
                self._page = self._do("click", uid=self._refs([step])[0], includeSnapshot=wanted)
            elif step.words not in self._page:
                self._page = self._wait_for(step.words)
            steps = steps[taken:]

    def _do(self, tool, **arguments):
        return self.must(tool, pageId=1, **arguments)

    def _wait_for(self, words):
        text, failed = self.call("wait_for", pageId=1, text=[words])
        if failed and words not in (text := self._do("take_snapshot")):
            raise Stuck(f"no reply shows {words!r}")
        return text

    def _refs(self, steps):
        for _ in range(MOST_LOOKS + 1):
            if all(refs := [self.ref_in(self._page, step) for step in steps]):
                return refs
            self._page = self._do("take_snapshot")
        raise Stuck(f"no reply shows {steps}")
