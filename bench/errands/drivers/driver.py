"""What every driver has: a meter on its calls, and a stand-in for a model that picks a ref from a reply."""

import json
import re
import time
from dataclasses import dataclass, field
from urllib.parse import urljoin

from bench.client import size_of, text_of

# How many times a driver looks for one control before it gives up.
MOST_LOOKS = 4
_FIELD_ROLES = ("textbox", "searchbox", "combobox")


class Stuck(Exception):
    """The contender could not go on with the errand."""


@dataclass
class Cost:
    calls: int = 0
    sent: int = 0
    received: int = 0
    seconds: float = 0.0
    replies: list = field(default_factory=list)

    @property
    def characters(self):
        return self.sent + self.received


class Driver:
    """A mixin for a `Contender`. `carry_out` takes an errand's steps."""

    # Has the groups `role`, `name` and `ref`.
    control_pattern = None
    cost = None
    base = ""
    trace = staticmethod(lambda text: None)

    def call(self, tool, /, **arguments):
        """The reply's text, and whether it reports a failure."""
        began = time.perf_counter()
        result = self.server.request("tools/call", {"name": tool, "arguments": arguments})
        self.cost.seconds += time.perf_counter() - began
        sent = tool + json.dumps(arguments, ensure_ascii=False, separators=(",", ":"))
        self.cost.calls += 1
        self.cost.sent += len(sent)
        self.cost.received += size_of(result)
        self.cost.replies.append(text := text_of(result))
        self.trace(f"> {sent}\n{text}")
        return text, bool(result.get("isError"))

    def must(self, tool, /, **arguments):
        text, failed = self.call(tool, **arguments)
        if failed:
            raise Stuck(f"{tool}: {text[:300]}")
        return text

    def address(self, step):
        return urljoin(self.base, step.value)

    def ref_in(self, text, step):
        """The ref of the step's control in a reply, or None if the reply does not show it."""
        lines = text.split("\n")
        controls = [(at, found) for at, line in enumerate(lines) for found in re.finditer(self.control_pattern, line)]

        def named(roles, has_name):
            return [each for each in controls if each[1]["role"] in roles and has_name(_plain(each[1]["name"]))]

        is_field, words = step.role in _FIELD_ROLES, _plain(step.words)
        roles = _FIELD_ROLES if is_field else [step.role]
        fits = []
        if step.shown:
            role, shown, nth = re.fullmatch(r'(\w+)(?: "(.*)")?(?: (\d))?', step.shown).groups("")
            fits = named([role], lambda name: name == _plain(shown))[int(nth or 1) - 1 :]
        fits = fits or named(roles, lambda name: name == words or not words)
        if is_field and not fits:
            fits = named(roles, lambda name: name.startswith(words))
        if step.near:
            rows = [at for at, line in enumerate(lines) if re.search(rf"{re.escape(step.near)}\b", line)]
            fits = sorted(fits, key=lambda each: min(_apart(lines, each[0], row) for row in rows)) if rows else []
        return fits[0][1]["ref"] if fits else None


def _plain(name):
    return re.sub(r"[\W_]+", " ", name or "").strip().casefold()


def _apart(lines, one, other):
    """Two lines of a tree are the closer the deeper the branch that holds both."""
    between = lines[min(one, other) + 1 : max(one, other) + 1]
    return -min((len(line) - len(line.lstrip()) for line in between), default=1000), len(between)
