"""All that a solver gets: the instruction, and the tools that a model would use without reading the page's source."""

import base64
import io
import json
import re
from dataclasses import dataclass

from PIL import Image

TOOLS = {
    *("snapshot", "find", "extract", "screenshot"),
    *("click", "click_at", "hover", "drag", "fill", "type", "select", "press", "scroll", "dialog", "wait", "wait_for"),
}
CSS_ARGUMENTS = {"selector", "to_selector", "expect_for"}
MAX_CALLS = 300
_QUOTED = r'"(?:[^"\\]|\\.)*"'
_CONTROL = re.compile(
    rf"(?:([a-z]+) )?(?:({_QUOTED}) )?\[((?:f\d+:)?e\d+)\](?=(?:[a-z ]* = ({_QUOTED}))?)(?: = {_QUOTED})?"
)


class Forbidden(Exception):
    """A solver reached for something that the suite's rules deny it."""


class Refused(Exception):
    """A tool answered `ok: false`."""

    def __init__(self, tool, reply):
        super().__init__(f"{tool}: {reply.get('code')}: {reply.get('error')}")
        self.code = reply.get("code")
        self.reply = reply


@dataclass(frozen=True)
class Control:
    """`role "name" [ref] = "value"` in an outline. `before` and `after` reach to its neighbours on the line."""

    role: str
    name: str
    ref: str
    value: str
    before: str
    after: str
    line: str


def _unquoted(text):
    try:
        return json.loads(text or '""')
    except ValueError:
        return text[1:-1]


class Outline:
    """Outline text, from a snapshot, a search or an action's changes, with its controls in reading order."""

    def __init__(self, text):
        self.text = text
        self.lines = text.splitlines()
        self.controls = []
        for line in self.lines:
            if line.startswith("- "):  # It has left the page.
                continue
            found = list(_CONTROL.finditer(line))
            starts = [0, *(each.end() for each in found)]
            ends = [*(each.start() for each in found[1:]), len(line)]
            for each, start, end in zip(found, starts, ends, strict=False):
                role, name, ref, value = each.groups()
                around = line[start : each.start()].strip(), line[each.end() : end].strip()
                self.controls.append(Control(role or "", _unquoted(name), ref, _unquoted(value), *around, line))

    def all(self, role=None, name=None):
        return [each for each in self.controls if role in (None, each.role) and name in (None, each.name)]

    def one(self, role=None, name=None):
        """The first control with that role and exactly that name."""
        if found := self.all(role, name):
            return found[0]
        raise LookupError(f"the outline has no {role or 'control'} {name or ''}")


class Reply(dict):
    """A tool's structured reply."""

    image = None

    @property
    def outline(self):
        return Outline("\n".join(self[key] for key in ("page", "changes", "matches", "in_view") if key in self))


class Player:
    """`player.TOOL(control, **arguments)` calls `browse_TOOL`, for each of TOOLS, and raises Refused if it fails.

    A Control stands for its ref in any argument: `player.drag(card, to_ref=bin)`.
    """

    def __init__(self, instruction, send):
        self.instruction = instruction
        self.calls = 0

        def call(tool, target=None, /, **arguments):
            if target is not None:
                arguments["ref"] = target
            if tool not in TOOLS or CSS_ARGUMENTS & arguments.keys():
                raise Forbidden(f"{tool} {arguments}")
            self.calls += 1
            if self.calls > MAX_CALLS:
                raise Forbidden(f"more than {MAX_CALLS} calls")
            plain = {key: each.ref if isinstance(each, Control) else each for key, each in arguments.items()}
            result = send(f"browse_{tool}", plain)
            reply = Reply(result["_meta"]["orvima/reply"])
            if not reply["ok"]:
                raise Refused(tool, reply)
            for block in result["content"]:
                if block["type"] == "image":
                    reply.image = Image.open(io.BytesIO(base64.b64decode(block["data"]))).convert("RGB")
            return reply

        self._call = call

    def __getattr__(self, tool):
        return lambda *target, **arguments: self._call(tool, *target, **arguments)

    @property
    def quoted(self):
        """The phrases that the instruction puts in double quotes."""
        return re.findall(r'"([^"]*)"', self.instruction)

    def asked(self, pattern):
        """The groups of `pattern` in the instruction."""
        if match := re.search(pattern, self.instruction):
            return match.groups()
        raise LookupError(f"the instruction does not match {pattern}")

    def look(self, target=None):
        """A fresh Outline of the page or of one control."""
        return self.snapshot(target).outline

    def picture(self, target=None):
        """A Pillow image of the window, whose pixels are click_at's coordinates, or of one control."""
        return self.screenshot(target).image

    def push(self, name="Submit", role="button"):
        """Click the control with that name."""
        return self.click(self.look().one(role, name))
