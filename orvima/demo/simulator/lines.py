"""The outline's lines, and their two written forms."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby
from urllib.parse import urljoin

import attrs
from bs4 import Tag

from orvima.demo.simulator.controls import around, attribute, defuse, quote, tidy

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
        """`before` is the line above it in the same reply."""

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
    """Neighbouring words are one run, so that nothing is forged across elements."""
    for is_thing, run in groupby(cell, lambda part: bool(part.role)):
        parts = list(run)
        yield from map(thing, parts) if is_thing else [words("".join(part.text for part in parts))]


def _escaped(text: str) -> str:
    return re.sub(r"[\\|[\]`<]", r"\\\g<0>", re.sub("[\x00-\x08]", "", text))
