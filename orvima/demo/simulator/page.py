"""One loaded page, and what clicks and keys do to it. An input returns the page load that it starts, if any."""

from urllib.parse import urljoin

import attrs
from bs4 import BeautifulSoup, Tag

from orvima.demo.simulator.controls import (
    PageLoad,
    around,
    attribute,
    chosen,
    field_in,
    fields_of,
    is_control,
    role_of,
    submission,
    takes_text,
    tidy,
    validation_message,
    value_of,
)
from orvima.demo.simulator.outline import Line, LinePart, control_part, walk
from orvima.page.keys import CONTROL, META, SHIFT
from orvima.redact import shorten


@attrs.define
class ArmedInput:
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
        self.armed = ArmedInput()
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
    """Any element as a `LinePart`. One that is not a control is named by the start of its text."""
    if is_control(element):
        return control_part(element)
    words = str(element.get("aria-label") or element.get_text(" ") or element.get("name", ""))
    return LinePart(element, shorten(tidy(words), 80), role_of(element) or element.name)


def focus(page: SimulatedPage, element: Tag, select_all: bool = False) -> None:
    if element is not page.focus or select_all:
        page.focus = element if is_control(element) else page.body
        page.caret, page.all_selected = len(value_of(element)) if takes_text(element) else 0, select_all


def choose(page: SimulatedPage, select: Tag, option: Tag) -> None:
    page.edited.add(id(select))
    chosen(select).attrs.pop("selected", None)
    option["selected"] = ""


def click(page: SimulatedPage, element: Tag) -> PageLoad | None:
    element = field_in(element) if element.name == "label" else element
    focus(page, element)
    role = role_of(element)
    if role == "checkbox":
        page.edited.add(id(element))
        if element.attrs.pop("checked", None) is None:
            element["checked"] = ""
    if role == "link":
        return PageLoad(page.href(element))
    return _submit(page, element) if role == "button" else None


def _submit(page: SimulatedPage, button: Tag | None) -> PageLoad | None:
    form = button and around(button, "form")
    if not form or not button or button.has_attr("disabled"):
        return None
    page.armed.invalid = list(filter(validation_message, fields_of(form)))
    if not page.armed.invalid:
        return submission(form, button, page.url)
    focus(page, page.armed.invalid[0])
    return None


def insert(page: SimulatedPage, text: str) -> None:
    if takes_text(page.focus):
        _splice(page, page.caret, page.caret, text.replace("\r\n", "\n").replace("\r", "\n"))


def _splice(page: SimulatedPage, start: int, end: int, text: str) -> None:
    value = value_of(page.focus)
    start, end = (0, len(value)) if page.all_selected else (max(start, 0), end)
    page.edited.add(id(page.focus))
    page.focus["value"] = value[:start] + text + value[end:]
    page.caret, page.all_selected = start + len(text), False


def press(page: SimulatedPage, key: str, text: str, modifiers: int) -> PageLoad | None:
    field, role = page.focus, role_of(page.focus)
    if key == "Tab":
        _tab(page, -1 if modifiers & SHIFT else 1)
    elif (key == "Enter" and role in ("link", "button")) or (key == " " and role in ("checkbox", "button")):
        return click(page, field)
    elif key == "Enter" and field.name == "input":
        form = around(field, "form")
        return _submit(page, form and form.find("button"))
    elif field.name == "select" and key in ("ArrowDown", "ArrowUp"):
        now = chosen(field)
        choose(page, field, (now.find_next_sibling() if key == "ArrowDown" else now.find_previous_sibling()) or now)
    elif takes_text(field):
        _edit(page, key, text, modifiers)
    return None


def _edit(page: SimulatedPage, key: str, text: str, modifiers: int) -> None:
    caret, end = page.caret, len(value_of(page.focus))
    moves = {"Home": 0, "End": end, "ArrowLeft": max(caret - 1, 0), "ArrowRight": min(caret + 1, end)}
    if text:
        insert(page, text)
    elif key == "a" and modifiers & (CONTROL | META):
        page.all_selected = True
    elif key == "Backspace":
        _splice(page, caret - 1, caret, "")
    elif key == "Delete":
        _splice(page, caret, caret + 1, "")
    elif key in moves:
        page.caret, page.all_selected = moves[key], False


def _tab(page: SimulatedPage, step: int) -> None:
    stops = [page.body, *(each for each in page.body.find_all(is_control) if not each.has_attr("disabled"))]
    at = next((number for number, each in enumerate(stops) if each is page.focus), 0)
    following = stops[(at + step) % len(stops)]
    focus(page, following, select_all=following.name == "input")
