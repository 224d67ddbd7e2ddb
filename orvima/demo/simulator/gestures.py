"""What clicks and keys do to a page. Each returns the load that it sets off, if any."""

from bs4 import Tag

from orvima.demo.simulator.controls import (
    around,
    chosen,
    field_in,
    is_control,
    role_of,
    takes_text,
    value_of,
)
from orvima.demo.simulator.forms import Load, fields_of, objection, submission
from orvima.demo.simulator.page import SimulatedPage
from orvima.page.keys import CONTROL, META, SHIFT


def focus(page: SimulatedPage, element: Tag, select_all: bool = False) -> None:
    if element is not page.focus or select_all:
        page.focus = element if is_control(element) else page.body
        page.caret, page.all_selected = len(value_of(element)) if takes_text(element) else 0, select_all


def choose(page: SimulatedPage, select: Tag, option: Tag) -> None:
    page.edited.add(id(select))
    chosen(select).attrs.pop("selected", None)
    option["selected"] = ""


def click(page: SimulatedPage, element: Tag) -> Load | None:
    element = field_in(element) if element.name == "label" else element
    focus(page, element)
    role = role_of(element)
    if role == "checkbox":
        page.edited.add(id(element))
        if element.attrs.pop("checked", None) is None:
            element["checked"] = ""
    if role == "link":
        return Load(page.href(element))
    return _submit(page, element) if role == "button" else None


def _submit(page: SimulatedPage, button: Tag | None) -> Load | None:
    form = button and around(button, "form")
    if not form or not button or button.has_attr("disabled"):
        return None
    page.gesture.invalid = list(filter(objection, fields_of(form)))
    if not page.gesture.invalid:
        return submission(form, button, page.url)
    focus(page, page.gesture.invalid[0])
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


def press(page: SimulatedPage, key: str, text: str, modifiers: int) -> Load | None:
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
