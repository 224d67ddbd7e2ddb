"""Turns elements into lines in reading order, for an outline or Markdown. With no styles, tags decide the blocks."""

import re
import textwrap
from collections.abc import Callable, Iterator
from itertools import groupby
from urllib.parse import urljoin

import attrs
from bs4.element import NavigableString, Tag

from orvima.demo.simulator.controls import (
    around,
    attribute,
    defuse,
    is_control,
    is_seen,
    name_of,
    quote,
    role_of,
    state_of,
    tidy,
)

_LOOKS_STRUCTURAL = re.compile(r'[a-z]+ "|[a-z]+:$|(?:row|heading|alert|text|frame|dialog):|[-+~] |…')


@attrs.frozen(eq=False)
class LinePart:
    """Words of the page inside `element` or, with a role, the element itself."""

    element: Tag
    text: str
    role: str = ""
    state: str = ""

    def label(self, ref: int | None) -> str:
        # The driver numbers refs across documents, and finds ours by these marks.
        mark = f"\x01{ref}\x02" if ref else ""
        return " ".join(filter(None, (self.role, self.text and quote(self.text), mark, self.state)))


@attrs.frozen(eq=False)
class Line:
    kind: str
    cells: list[list[LinePart]]
    owner: Tag
    depth: int = 0

    @property
    def parts(self) -> list[LinePart]:
        return [part for cell in self.cells for part in cell]

    def text(self, ref_of: Callable[[Tag], int | None] = lambda _: None) -> str:
        def words(run: str) -> str:
            return defuse(tidy(run)).replace("|", "\\|")

        cells = [_pieces(cell, words, lambda part: part.label(ref_of(part.element))) for cell in self.cells]
        body = " | ".join(" ".join(filter(None, cell)) for cell in cells)
        if self.kind == "navigation":
            return f"{body}:"
        if self.kind == "heading" and not any(part.role for part in self.parts):
            return f"heading {quote(tidy(''.join(part.text for part in self.parts)), 400)}"
        if self.kind in ("heading", "row", "alert"):
            return f"{self.kind}: {body}"
        first = next(part for part in self.parts if part.role or part.text.strip())
        return f"text: {body}" if not first.role and _LOOKS_STRUCTURAL.match(body) else body

    def markdown(self, before: "Line | None", url: str) -> str:
        """This line as Markdown. `before` is the line above it in the same reply."""

        def thing(part: LinePart) -> str:
            if part.role == "link":
                return f"[{_escaped(part.text)}]({urljoin(url, attribute(part.element, 'href'))})"
            return f" {_escaped(part.label(None) if part.state else part.text)} "

        cells = [tidy("".join(_pieces(cell, _escaped, thing))) for cell in self.cells]
        continues = (
            before is not None
            and before.kind == self.kind
            and self.kind in ("row", "listitem")
            and around(before.owner, "table") is around(self.owner, "table")
        )
        gap = "\n" if before and not continues else ""
        if self.kind == "row":
            return f"{gap}| {' | '.join(cells)} |" + ("" if continues else f"\n|{' --- |' * len(cells)}")
        text = " ".join(filter(None, cells))
        if self.kind == "heading":
            return f"{gap}{'#' * int(self.owner.name[1])} {text}"
        return f"{gap}- {text}" if self.kind == "listitem" else gap + re.sub("^#", r"\\#", text)


def _pieces(cell: list[LinePart], words: Callable[[str], str], thing: Callable[[LinePart], str]) -> Iterator[str]:
    """Render a cell. Adjacent text is escaped as one run, so that markup cannot be forged across elements."""
    for is_thing, run in groupby(cell, lambda part: bool(part.role)):
        parts = list(run)
        yield from map(thing, parts) if is_thing else [words("".join(part.text for part in parts))]


def _escaped(text: str) -> str:
    return re.sub(r"[\\|[\]`<]", r"\\\g<0>", re.sub("[\x00-\x08]", "", text))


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
