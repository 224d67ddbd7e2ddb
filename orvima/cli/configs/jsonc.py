"""JSON with comments and trailing commas, changed in place so that every other character stays."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*(?s:.*?)(\*/|\Z))")
_TRAILING_COMMA = re.compile(rf"{_STRING}|(,)(?=\s*+[\]}}])")
_SEPARATORS = re.compile(r"[\s,:]*")


class _Member(NamedTuple):
    key: str
    key_at: int
    start: int
    end: int


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    """Replace matches with spaces, so that offsets and line numbers stay valid. An unclosed comment is kept."""
    return pattern.sub(lambda m: re.sub(r"[^\n]", " ", m[0]) if m[1] and "" not in m.groups() else m[0], text)


def loads(text: str) -> Any:
    plain = _blanked(_TRAILING_COMMA, _blanked(_COMMENT, text))
    return json.loads(plain) if plain.strip() else {}


def with_value(text: str, path: Sequence[str], value: Any) -> str:
    """Set `value` at `path`. `text` must be valid for `loads`, and the values along `path` must be objects."""
    bare = _blanked(_COMMENT, text)
    if not bare.strip():
        gap = "\n" if text and not text.endswith("\n") else ""
        return with_value(f"{text}{gap}{{}}\n", path, value)
    plain = _blanked(_TRAILING_COMMA, bare)
    step = found[1] if (found := re.search(r'^([ \t]+)"', text, re.MULTILINE)) else "  "
    start = plain.index("{")
    for depth, key in enumerate(path, 1):
        members, close = _members(plain, start)
        if member := next((each for each in reversed(members) if each.key == key), None):
            start = member.start
            continue
        for inner in reversed(path[depth:]):
            value = {inner: value}
        outer = _indent_at(text, start)
        indent = _indent_at(text, members[-1].key_at) if members and "\n" in text[start:close] else outer + step
        head = text[:close].rstrip()
        if members and "," not in bare[members[-1].end : close]:
            head = f"{head[: members[-1].end]},{head[members[-1].end :]}"
        gap = text[len(text[:close].rstrip()) : close]
        tail = gap if "\n" in gap else f"\n{outer}"
        return f"{head}\n{indent}{json.dumps(key)}: {_dumped(value, indent, step)}{tail}{text[close:]}"
    assert member
    return text[: member.start] + _dumped(value, _indent_at(text, member.key_at), step) + text[member.end :]


def _members(plain: str, start: int) -> tuple[list[_Member], int]:
    """The members of the object that opens at `start`, and the offset of its closing brace."""

    def next_from(at: int) -> int:
        separators = _SEPARATORS.match(plain, at)
        return separators.end() if separators else at

    decode, members, at = json.JSONDecoder().raw_decode, [], next_from(start + 1)
    while plain[at] != "}":
        key, key_end = decode(plain, at)
        value_at = next_from(key_end)
        members.append(_Member(key, at, value_at, decode(plain, value_at)[1]))
        at = next_from(members[-1].end)
    return members, at


def _indent_at(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _dumped(value: Any, indent: str, step: str) -> str:
    return json.dumps(value, indent=step).replace("\n", f"\n{indent}")
