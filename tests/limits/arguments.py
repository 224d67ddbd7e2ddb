"""Seeded arguments for any tool: sound ones, with one or two parts mangled."""

import random
from dataclasses import dataclass
from pathlib import Path

from orvima.tools.catalog import tools_of

TOOLS = tools_of(["all"])
# These would reach a service or a device, so their arguments are parsed and no more.
_OUTWARD = ("mail_", "whatsapp_", "youtube_", "music_", "voice_say", "voice_listen")
LOCAL = [name for name in TOOLS if not name.startswith(_OUTWARD)]

PAGE = """<title>Form</title><h1>Order</h1><input id=name><textarea id=note></textarea><input id=n type=number>
<input id=day type=date><select id=size><option>S<option>M</select><input id=file type=file><input id=ok type=checkbox>
<div id=edit contenteditable>Text</div><button id=go onclick="textContent += '!'">Go</button>
<iframe srcdoc="<button id=inner>In</button>"></iframe><audio controls></audio>"""

TEXTS = [
    "", " ", "\0", "a\0b", "\ud83d", "a\udce9", "\n", "\r\n\t", "\x03", "\x1b[2J", "\u202e", "\ufeff", "\uffff", "😀", "İß",
    "²", "٣", "e٣", "-1", "1e999", "nan", "null", "[", "{}", "{0}", "%s", "%", "\\", "'\"", "*", "(", "::", "a" * 1999,
    "9" * 1999, "e" + "9" * 1900, "(" * 900, "9" * 5000,
]  # fmt: skip
NUMBERS = [0, -1, 1, 0.5, -0.0, 1e-320, 2**31, 2**53 + 1, 2**64, -(2**64), 1e308, -1e308, 10**400]
NUMBERS += [float("nan"), float("inf")]
SHAPES = [None, True, False, [], {}, [[]], [None], {"": {}}, {"\ud83d": 1}]
_SELECTORS = [
    "#name",
    "#note",
    "#n",
    "#day",
    "#size",
    "#file",
    "#ok",
    "#edit",
    "#go",
    "#inner",
    "h1",
    "iframe",
    "input",
]
_SOUND = {
    "ref": ["e1", "e2", "e9", "f1:e11"],
    "selector": _SELECTORS,
    "to_selector": _SELECTORS,
    "expect_for": _SELECTORS,
    "tab": ["t1"],
    "key": ["Enter", "Shift+Tab", "a"],
    "modifiers": ["Shift", "Alt"],
    "cursor": ["1", "2.1"],
    "expression": ["1 + 1", "x**2 - 1", "x"],
    "variable": ["x"],
    "language": ["eng"],
    "from_unit": ["m", "degC"],
    "to_unit": ["ft", "K"],
    "name": ["c", "order"],
    "value": ["M", "2"],
    **{bound: ["0", "2"] for bound in ("at", "lower", "upper", "x_min", "x_max")},
}
_ONE_OF = [{"selector"}, {"ref"}, {"x", "y"}], [{"to_selector"}, {"to_ref"}, {"to_x", "to_y"}]


@dataclass
class Arguments:
    """Every URL that it makes is under `url`, and every path is in `folder`."""

    chance: random.Random
    url: str
    folder: Path

    def of(self, name, mangled=(1, 1, 2)):
        schema, pick = TOOLS[name].schema, self.chance.choice
        fields = schema["properties"]
        wanted = {
            *schema.get("required", ()),
            *(key for key in fields if key.endswith("ms") and name.startswith("browse_")),
        }
        for ways in _ONE_OF:
            if offered := [way for way in ways if way <= fields.keys()]:
                wanted |= pick([offered[0], *offered])
        named = {key for ways in _ONE_OF for way in ways for key in way}
        wanted |= {key for key in fields if key not in {*named, "timeout_ms"} and self.chance.random() < 0.2}
        args = {key: self._sound(key, fields[key]) for key in sorted(wanted)}
        if name in ("gate_classify", "gate_describe_action"):
            args |= self._step(pick(list(TOOLS)))
        for _ in range(pick(mangled)):
            key = pick([*args, *args, *fields, "extra"])
            args[key] = self._mangled(key, args.get(key, self._sound(key, fields.get(key, {}))))
        return args

    def _step(self, name):
        return {"tool": name, "args": self.of(name, (0, 1))}

    def _sound(self, key, schema):
        pick = self.chance.choice
        schema = pick(schema.get("anyOf", [schema]))
        kind = schema.get("type")
        if key == "steps":
            return [self._step(pick([name for name in LOCAL if name.startswith("browse_")]))]
        if "enum" in schema:
            return pick([each for each in schema["enum"] if each != "pause"])
        if kind == "array":
            return [self._sound(key, schema["items"]) for _ in range(2)]
        if key in ("url", "urls", "page_url"):
            return self.url
        if key.endswith(("_path", "paths")):
            return str(self.folder / ("film.gif" if key == "video_path" else "picture.png"))
        if kind in ("integer", "number"):
            return {"max_chars": 100, "timeout_ms": 100}.get(key, pick([1, 2, 3, 20]))
        return {"boolean": pick([True, False]), "object": {"item": "lamp"}}.get(kind, pick(_SOUND.get(key, ["Order"])))

    def _mangled(self, key, value):
        pick = self.chance.choice
        if self.chance.random() < 0.15 or value in (None, [], {}):
            return pick(SHAPES)
        if isinstance(value, list):
            return [*value[1:], self._mangled(key, value[0])]
        if isinstance(value, dict):
            # A step keeps its tool, so that its arguments stay within bounds.
            return value | {pick(TEXTS): pick(TEXTS + NUMBERS)}
        if key in ("url", "urls", "page_url") or key.endswith(("_path", "paths")):
            return f"{value}{pick(TEXTS)}" if isinstance(value, str) else pick(SHAPES)
        if isinstance(value, str):
            return pick([pick(TEXTS), pick(TEXTS), value + pick(TEXTS), pick(NUMBERS)])
        return pick([pick(NUMBERS), pick(NUMBERS), pick(TEXTS)])
