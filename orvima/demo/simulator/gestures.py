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
from orvima.demo.simulator.sheet import Sheet
from orvima.page.keys import CONTROL, META, SHIFT


def focus(sheet: Sheet, element: Tag, select_all: bool = False) -> None:
    if element is not sheet.focus or select_all:
        sheet.focus = element if is_control(element) else sheet.body
        sheet.caret, sheet.all_selected = len(value_of(element)) if takes_text(element) else 0, select_all


def choose(sheet: Sheet, select: Tag, option: Tag) -> None:
    sheet.edited.add(id(select))
    chosen(select).attrs.pop("selected", None)
    option["selected"] = ""


def click(sheet: Sheet, element: Tag) -> Load | None:
    element = field_in(element) if element.name == "label" else element
    focus(sheet, element)
    role = role_of(element)
    if role == "checkbox":
        sheet.edited.add(id(element))
        if element.attrs.pop("checked", None) is None:
            element["checked"] = ""
    if role == "link":
        return Load(sheet.href(element))
    return _submit(sheet, element) if role == "button" else None


def _submit(sheet: Sheet, button: Tag | None) -> Load | None:
    form = button and around(button, "form")
    if not form or not button or button.has_attr("disabled"):
        return None
    sheet.gesture.invalid = list(filter(objection, fields_of(form)))
    if not sheet.gesture.invalid:
        return submission(form, button, sheet.url)
    focus(sheet, sheet.gesture.invalid[0])
    return None


def insert(sheet: Sheet, text: str) -> None:
    if takes_text(sheet.focus):
        _splice(sheet, sheet.caret, sheet.caret, text.replace("\r\n", "\n").replace("\r", "\n"))


def _splice(sheet: Sheet, start: int, end: int, text: str) -> None:
    value = value_of(sheet.focus)
    start, end = (0, len(value)) if sheet.all_selected else (max(start, 0), end)
    sheet.edited.add(id(sheet.focus))
    sheet.focus["value"] = value[:start] + text + value[end:]
    sheet.caret, sheet.all_selected = start + len(text), False


def press(sheet: Sheet, key: str, text: str, modifiers: int) -> Load | None:
    field, role = sheet.focus, role_of(sheet.focus)
    if key == "Tab":
        _tab(sheet, -1 if modifiers & SHIFT else 1)
    elif (key == "Enter" and role in ("link", "button")) or (key == " " and role in ("checkbox", "button")):
        return click(sheet, field)
    elif key == "Enter" and field.name == "input":
        form = around(field, "form")
        return _submit(sheet, form and form.find("button"))
    elif field.name == "select" and key in ("ArrowDown", "ArrowUp"):
        now = chosen(field)
        choose(sheet, field, (now.find_next_sibling() if key == "ArrowDown" else now.find_previous_sibling()) or now)
    elif takes_text(field):
        _edit(sheet, key, text, modifiers)
    return None


def _edit(sheet: Sheet, key: str, text: str, modifiers: int) -> None:
    caret, end = sheet.caret, len(value_of(sheet.focus))
    moves = {"Home": 0, "End": end, "ArrowLeft": max(caret - 1, 0), "ArrowRight": min(caret + 1, end)}
    if text:
        insert(sheet, text)
    elif key == "a" and modifiers & (CONTROL | META):
        sheet.all_selected = True
    elif key == "Backspace":
        _splice(sheet, caret - 1, caret, "")
    elif key == "Delete":
        _splice(sheet, caret, caret + 1, "")
    elif key in moves:
        sheet.caret, sheet.all_selected = moves[key], False


def _tab(sheet: Sheet, step: int) -> None:
    stops = [sheet.body, *(each for each in sheet.body.find_all(is_control) if not each.has_attr("disabled"))]
    at = next((number for number, each in enumerate(stops) if each is sheet.focus), 0)
    following = stops[(at + step) % len(stops)]
    focus(sheet, following, select_all=following.name == "input")
