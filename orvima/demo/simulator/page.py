"""One loaded page: its elements, their refs, the focus, and what the last input did."""

from urllib.parse import urljoin

import attrs
from bs4 import BeautifulSoup, Tag

from orvima.demo.simulator.controls import around, attribute, is_control, role_of, tidy
from orvima.demo.simulator.lines import Line, LinePart
from orvima.demo.simulator.walk import control_part, walk
from orvima.redact import shorten


@attrs.define
class Gesture:
    """The input that the driver has announced."""

    target: Tag | None = None
    before: list[Line] = attrs.Factory(list)
    was_checked: bool = False
    landed: bool = False
    invalid: list[Tag] = attrs.Factory(list)
    option: Tag | None = None
    # Where the focus and the caret were before a key was pressed.
    caret: tuple[int, int, bool] | None = None


class SimulatedPage:
    def __init__(self, url: str, html: str) -> None:
        self.url = url
        self.tree = BeautifulSoup(html, "html.parser")
        self.body: Tag = self.tree.body or self.tree
        self.title = tidy(self.tree.title.get_text()) if self.tree.title else ""
        self.focus = self.body
        self.caret = 0
        self.all_selected = False
        self.gesture = Gesture()
        # The ids of the fields that input has changed.
        self.edited: set[int] = set()
        self._elements: list[Tag] = []
        # By identity, since two tags that read alike are equal.
        self._refs: dict[int, int] = {}

    def lines(self) -> list[Line]:
        return walk(self.body)

    def ref(self, element: Tag) -> int:
        if id(element) not in self._refs:
            self._elements.append(element)
            self._refs[id(element)] = len(self._elements)
        return self._refs[id(element)]

    def element(self, ref: int) -> Tag:
        return self._elements[ref - 1]

    def href(self, element: Tag) -> str:
        link = around(element, "a")
        return urljoin(self.url, attribute(link, "href")) if link else ""

    def show(self, line: Line) -> str:
        return line.text(self.ref)

    def label(self, element: Tag) -> str:
        return attrs.evolve(describe(element), state="").label(self.ref(element))


def describe(element: Tag) -> LinePart:
    """Anything as a part, with a few of its words for a name if it is no control."""
    if is_control(element):
        return control_part(element)
    words = str(element.get("aria-label") or element.get_text(" ") or element.get("name", ""))
    return LinePart(element, shorten(tidy(words), 80), role_of(element) or element.name)
