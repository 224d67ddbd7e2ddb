"""Turns elements into lines, in reading order. With no styles to read, the tag says what is a block."""

import textwrap
from itertools import groupby

from bs4.element import NavigableString, Tag

from orvima.demo.simulator.controls import is_control, is_seen, name_of, role_of, state_of, tidy
from orvima.demo.simulator.lines import Line, LinePart

INLINE = {"a", "span", "b", "strong", "em", "small", "input", "button", "select", "textarea", "svg", "path"}
_LONGEST_LINE = 900


def walk(element: Tag) -> list[Line]:
    return _block(element, "", 0) if is_seen(element) else []


def control_part(control: Tag) -> LinePart:
    return LinePart(control, name_of(control), role_of(control), state_of(control))


def _block(element: Tag, kind: str, depth: int) -> list[Line]:
    role = role_of(element)
    if element.name == "label":  # Its words are its field's name.
        return []
    if element.name in INLINE:
        return _flowed(_inline(element), element, kind, depth)
    kind = role if role in ("heading", "alert", "listitem") else kind
    lines: list[Line] = []
    children = [each for each in element.children if isinstance(each, Tag) or type(each) is NavigableString]
    for blocks, run in groupby(children, lambda each: isinstance(each, Tag) and each.name not in INLINE):
        if blocks:
            inner = depth + (role == "navigation")
            lines += [line for each in run if isinstance(each, Tag) for line in _block(each, kind, inner)]
        else:
            lines += _flowed([part for each in run for part in _inline(each, element)], element, kind, depth)
    cells = [cell for line in lines for cell in line.cells]
    if role == "cell":
        return [Line("", [[part for cell in cells for part in (*cell, LinePart(element, " "))]], element, depth)]
    if role == "row" or (role == "listitem" and len(lines) > 1):
        return [Line(role, cells, element, depth)]
    if role == "navigation":
        return [Line(role, [[LinePart(element, name_of(element), role)]], element, depth), *lines]
    return lines


def _inline(node: object, parent: Tag | None = None) -> list[LinePart]:
    if not isinstance(node, Tag):
        return [LinePart(parent, str(node))] if parent else []
    if is_control(node):
        return [control_part(node)]
    return [part for child in node.children for part in _inline(child, node)]


def _flowed(parts: list[LinePart], owner: Tag, kind: str, depth: int) -> list[Line]:
    """Links flow with the words around them; any other control gets a cell, and with no words near, a line."""
    if not any(part.role for part in parts) and len(text := tidy("".join(p.text for p in parts))) > _LONGEST_LINE:
        pieces = textwrap.wrap(text, _LONGEST_LINE, break_on_hyphens=False)
        return [Line(kind, [[LinePart(owner, piece)]], owner, depth) for piece in pieces]
    cells: list[list[LinePart]] = [[]]
    for part in parts:
        if part.role in ("", "link"):
            cells[-1].append(part)
        else:
            cells += [[part], []]
    cells = [cell for cell in cells if any(part.role or part.text.strip() for part in cell)]
    worded = any(not part.role and part.text.strip() for part in parts)
    return [Line(kind, cells, owner, depth)] if worded else [Line(kind, [cell], owner, depth) for cell in cells]
