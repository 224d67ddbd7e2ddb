"""The script calls around an input: checks before it, and read-backs after."""

from typing import Any

from bs4 import Tag

from orvima.cdp.connection import Json
from orvima.demo.simulator import controls, gestures
from orvima.demo.simulator.controls import field_in, quote, role_of, takes_text, tidy, value_of
from orvima.demo.simulator.forms import NUMBER, objection
from orvima.demo.simulator.reading import subject
from orvima.demo.simulator.sheet import Gesture, Sheet
from orvima.errors import Code, OrvimaError


def _refusal(code: Code, sheet: Sheet, element: Tag, problem: str) -> OrvimaError:
    return OrvimaError(code, f"{sheet.label(element)} {problem}")


def _aim(sheet: Sheet, element: Tag, needs: Json) -> Json:
    if not controls.is_seen(element):
        raise _refusal("hidden", sheet, element, "is not visible. Open or hover over what holds it first.")
    if needs["enabled"] and element.has_attr("disabled"):
        raise _refusal("disabled", sheet, element, "is disabled. Do what the page requires first.")
    # Nothing is laid out: a press goes to the element that `arm` named.
    return {"x": 0, "y": 0, "scrolled": False}


def _check_clickable(sheet: Sheet, element: Tag) -> None:
    if element.name == "select":
        problem = "opens the browser's own list, which is not in the page. Use browse_select."
        raise _refusal("bad_argument", sheet, element, problem)


def _arm(sheet: Sheet, kind: str | None, ref: int | None, keep_baseline: bool) -> None:
    target = sheet.element(ref) if ref else None
    sheet.gesture = Gesture(target, sheet.lines(), bool(target and field_in(target).has_attr("checked")))


def _landing(sheet: Sheet, go_on: bool = False) -> Json:
    return {"landed": sheet.gesture.landed, "stopped": False}


def _report(sheet: Sheet) -> Json:
    """Only an input changes a page that has no scripts, and then only its fields' states."""
    gesture = sheet.gesture
    pairs = zip(gesture.before, sheet.lines(), strict=False)
    changes = [f"~ {sheet.show(now)}" for old, now in pairs if old.text() != now.text()]
    return {
        "changes": {"lines": changes, "left": 0},
        "meanwhile": {"lines": [], "left": 0},
        "effect": bool(changes),
        "invalid": [f"{sheet.label(field)}: {quote(objection(field))}" for field in gesture.invalid],
        **{name: [] for name in ("flashed", "mine", "others")},
        **dict.fromkeys(("replaced", "restyled", "scrolled", "moved", "retitled", "suspects", "later"), False),
    }


def _end(sheet: Sheet, told: bool) -> None:
    sheet.gesture = Gesture()


def _after_click(sheet: Sheet, element: Tag) -> Json:
    field = field_in(element) if element.name == "label" else element
    stuck = role_of(field) == "checkbox" and field.has_attr("checked") == sheet.gesture.was_checked
    return {"stuck": stuck and str(sheet.gesture.was_checked).lower(), "typing": takes_text(field)}


def _check_field(sheet: Sheet, field: Tag, text: str, replace: bool) -> None:
    if not replace:
        return
    if not takes_text(field):
        tool = "browse_select" if field.name == "select" else "browse_click"
        raise _refusal("bad_argument", sheet, field, f"takes no text. Use {tool}.")
    if field.name == "input" and ("\n" in text or "\r" in text):
        raise _refusal(
            "bad_argument", sheet, field, "holds one line. Fill it without the line break, then press Enter."
        )
    if role_of(field) == "spinbutton" and text and not NUMBER.fullmatch(text):
        raise _refusal("bad_argument", sheet, field, "is a number field. Give a value like 12.5.")


def _prepare_field(sheet: Sheet, field: Tag, text: str, replace: bool) -> str:
    gestures.focus(sheet, field, select_all=replace)
    return "lines" if field.name == "textarea" else "keys"


def _read_back(sheet: Sheet, field: Tag, text: str) -> Json | None:
    if not takes_text(field):
        return None
    typed = "\n".join(text.splitlines()) if field.name == "textarea" else "".join(text.splitlines())
    holds = controls.value_shown(field).removeprefix("= ") or "nothing"
    match = "exact" if typed in value_of(field) else "no"
    return {"match": match, "spread": False, "label": sheet.label(field), "holds": holds}


def _caret(sheet: Sheet) -> tuple[int, int, bool]:
    return id(sheet.focus), sheet.caret, sheet.all_selected


def _note_caret(sheet: Sheet, element: Tag, focus_first: bool) -> None:
    if focus_first:
        gestures.focus(sheet, element)
    sheet.gesture.caret = _caret(sheet)


def _caret_since(sheet: Sheet, element: Tag) -> Json:
    before = sheet.gesture.caret or _caret(sheet)
    elsewhere = before[0] != id(sheet.focus) and sheet.focus is not sheet.body
    return {"focused": sheet.label(sheet.focus) if elsewhere else "", "moved": before != _caret(sheet)}


def _option(sheet: Sheet, select: Tag, values: list[str]) -> Tag:
    if select.name != "select":
        raise _refusal("bad_argument", sheet, select, "is not a list.")
    if len(values) != 1:
        raise _refusal("bad_argument", sheet, select, "takes exactly one value.")
    for option in select.find_all("option"):
        if tidy(values[0]).lower() in (tidy(option.get_text()).lower(), value_of(option).lower()):
            return option
    problem = f"has no option {quote(values[0])}. It has {controls.options_shown(select)}."
    raise _refusal("not_found", sheet, select, problem)


def _native_list(sheet: Sheet, element: Tag, values: list[str]) -> Json:
    _option(sheet, field_in(element), values)
    return subject(sheet, field_in(element))


def _choose(sheet: Sheet, select: Tag, values: list[str]) -> None:
    sheet.gesture.option = _option(sheet, select, values)
    gestures.focus(sheet, select)
    gestures.choose(sheet, select, sheet.gesture.option)


def _choice_held(sheet: Sheet, element: Tag) -> Json:
    now = controls.chosen(field_in(element))
    return {"held": now is sheet.gesture.option, "shows": quote(tidy(now.get_text()))}


CALLS: dict[str, Any] = {
    "arm": _arm,
    "inputVerdict": _landing,
    "settle": lambda sheet, *_: {"pending": [], "grew": False, "input": _landing(sheet)},
    "report": _report,
    "end": _end,
}
# These take an element's ref first.
ELEMENT_CALLS: dict[str, Any] = {
    "aim": _aim,
    "inReach": lambda sheet, field: False,
    "checkClickable": _check_clickable,
    "afterClick": _after_click,
    "keysStay": lambda sheet, field: True,
    "conceal": lambda sheet, field: field.attrs.update({"type": "password"}),
    "checkField": _check_field,
    "prepareField": _prepare_field,
    "readBack": _read_back,
    "noteCaret": _note_caret,
    "caretSince": _caret_since,
    "nativeList": _native_list,
    "chooseNative": _choose,
    "choiceHeld": _choice_held,
}
