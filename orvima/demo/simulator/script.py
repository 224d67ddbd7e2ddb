"""Answers the driver's calls to `page/script/main.js`, with the checks before an input and the read-backs after."""

from typing import Any

import trio
from bs4 import Tag

from orvima.cdp.connection import Json
from orvima.demo.simulator import controls, reading
from orvima.demo.simulator.controls import (
    NUMBER,
    field_in,
    quote,
    role_of,
    takes_text,
    tidy,
    validation_message,
    value_of,
)
from orvima.demo.simulator.page import ArmedInput, SimulatedPage, choose, focus
from orvima.demo.simulator.reading import subject
from orvima.errors import Code, OrvimaError


def _refusal(code: Code, page: SimulatedPage, element: Tag, problem: str) -> OrvimaError:
    return OrvimaError(code, f"{page.label(element)} {problem}")


def _aim(page: SimulatedPage, element: Tag, needs: Json) -> Json:
    if not controls.is_seen(element):
        raise _refusal("hidden", page, element, "is not visible. Open or hover over what holds it first.")
    if needs["enabled"] and element.has_attr("disabled"):
        raise _refusal("disabled", page, element, "is disabled. Do what the page requires first.")
    # Nothing is laid out: a press goes to the element that `arm` named.
    return {"x": 0, "y": 0, "scrolled": False}


def _check_clickable(page: SimulatedPage, element: Tag) -> None:
    if element.name == "select":
        problem = "opens the browser's own list, which is not in the page. Use browse_select."
        raise _refusal("bad_argument", page, element, problem)


def _arm(page: SimulatedPage, kind: str | None, ref: int | None, keep_baseline: bool, number: int) -> None:
    target = page.element(ref) if ref else None
    page.armed = ArmedInput(target, page.lines(), bool(target and field_in(target).has_attr("checked")))


def _input_delivery(page: SimulatedPage, go_on: bool = False) -> Json:
    return {"landed": page.armed.landed, "stopped": False}


def _report(page: SimulatedPage) -> Json:
    """Report an input's effects. With no scripts, only the states of fields can change."""
    armed = page.armed
    pairs = zip(armed.before, page.lines(), strict=False)
    changed = [(old, now) for old, now in pairs if old.text() != now.text()]
    changes = [f"~ {page.show(now)}" for _, now in changed]
    return {
        "changes": {"lines": changes, "left": 0},
        "meanwhile": {"lines": [], "left": 0},
        "outdated": [old.text() for old, _ in changed],
        "effect": bool(changes),
        "invalid": [f"{page.label(field)}: {quote(validation_message(field))}" for field in armed.invalid],
        **{name: [] for name in ("flashed", "mine", "others")},
        **dict.fromkeys(("replaced", "restyled", "scrolled", "moved", "retitled", "possibleHosts", "later"), False),
    }


def _end(page: SimulatedPage, told: bool) -> None:
    page.armed = ArmedInput()


def _after_click(page: SimulatedPage, element: Tag) -> Json:
    field = field_in(element) if element.name == "label" else element
    stuck = role_of(field) == "checkbox" and field.has_attr("checked") == page.armed.was_checked
    was_checked = str(page.armed.was_checked).lower()
    return {"stuck": stuck and was_checked, "checked": reading.checked_of(field), "typing": takes_text(field)}


def _check_field(page: SimulatedPage, field: Tag, text: str, replace: bool) -> None:
    if not replace:
        return
    if not takes_text(field):
        tool = "browse_select" if field.name == "select" else "browse_click"
        raise _refusal("bad_argument", page, field, f"takes no text. Use {tool}.")
    if field.name == "input" and ("\n" in text or "\r" in text):
        raise _refusal("bad_argument", page, field, "holds one line. Fill it without the line break, then press Enter.")
    if role_of(field) == "spinbutton" and text and not NUMBER.fullmatch(text):
        raise _refusal("bad_argument", page, field, "is a number field. Give a value like 12.5.")


def _prepare_field(page: SimulatedPage, field: Tag, text: str, replace: bool, is_long: bool, part: None) -> str:
    focus(page, field, select_all=replace)
    return "lines" if field.name == "textarea" else "keys"


def _plan_replacement(page: SimulatedPage, field: Tag, part: str, text: str) -> Json:
    if field.get("type") == "password":
        raise _refusal("bad_argument", page, field, "cannot be replaced in part. Fill it without replace.")
    if (count := value_of(field).count(part)) != 1:
        raise _refusal("ambiguous" if count else "not_found", page, field, f"holds {quote(part)} {count} times.")
    return {"whole": value_of(field).replace(part, text)}


def _read_back(page: SimulatedPage, field: Tag, text: str) -> Json | None:
    if not takes_text(field):
        return None
    typed = "\n".join(text.splitlines()) if field.name == "textarea" else "".join(text.splitlines())
    holds = controls.value_shown(field).removeprefix("= ") or "nothing"
    match = "exact" if typed in value_of(field) else "no"
    return {"match": match, "retry": None, "lost": False, "label": page.label(field), "holds": holds}


def _caret(page: SimulatedPage) -> tuple[int, int, bool]:
    return id(page.focus), page.caret, page.all_selected


def _note_caret(page: SimulatedPage, element: Tag, focus_first: bool) -> None:
    if focus_first:
        focus(page, element)
    page.armed.caret = _caret(page)


def _caret_since(page: SimulatedPage, element: Tag) -> Json:
    before = page.armed.caret or _caret(page)
    elsewhere = before[0] != id(page.focus) and page.focus is not page.body
    return {"focused": page.label(page.focus) if elsewhere else "", "moved": before != _caret(page)}


def _option(page: SimulatedPage, select: Tag, values: list[str]) -> Tag:
    if select.name != "select":
        raise _refusal("bad_argument", page, select, "is not a list.")
    if len(values) != 1:
        raise _refusal("bad_argument", page, select, "takes exactly one value.")
    for option in select.find_all("option"):
        if tidy(values[0]).lower() in (tidy(option.get_text()).lower(), value_of(option).lower()):
            return option
    problem = f"has no option {quote(values[0])}. It has {controls.options_shown(select)}."
    raise _refusal("not_found", page, select, problem)


def _native_list(page: SimulatedPage, element: Tag, values: list[str]) -> Json:
    _option(page, field_in(element), values)
    return subject(page, field_in(element))


def _choose(page: SimulatedPage, select: Tag, values: list[str]) -> None:
    page.armed.option = _option(page, select, values)
    focus(page, select)
    choose(page, select, page.armed.option)


def _choice_kept(page: SimulatedPage, element: Tag) -> Json:
    now = controls.chosen(field_in(element))
    return {"kept": now is page.armed.option, "shows": quote(tidy(now.get_text()))}


def _expect_stored_secrets(page: SimulatedPage, field: Tag, values: list[str]) -> list[Json]:
    field["type"] = "password"
    return [{"texts": [], "aloneIn": [], "isName": False} for _ in values]


_CALLS: dict[str, Any] = {
    **reading.CALLS,
    "arm": _arm,
    "inputDelivery": _input_delivery,
    "settle": lambda page, *_: {"pending": [], "grew": False, "input": _input_delivery(page)},
    "report": _report,
    "end": _end,
    "staysIdle": lambda page, ms: True,
    "pageTools": lambda page: [],
    "guardPaste": lambda page, own: None,
    "endPasteGuard": lambda page: False,
}
# These take an element's ref first.
_ELEMENT_CALLS: dict[str, Any] = {
    **reading.ELEMENT_CALLS,
    "aim": _aim,
    "inReach": lambda page, field: False,
    "checkClickable": _check_clickable,
    "afterClick": _after_click,
    "keysStay": lambda page, field: True,
    "expectStoredSecrets": _expect_stored_secrets,
    "checkField": _check_field,
    "prepareField": _prepare_field,
    "planReplacement": _plan_replacement,
    "readBack": _read_back,
    "readTyped": _read_back,
    "noteCaret": _note_caret,
    "caretSince": _caret_since,
    "nativeList": _native_list,
    "chooseNative": _choose,
    "choiceKept": _choice_kept,
}


def not_simulated() -> OrvimaError:
    return OrvimaError(
        "unavailable",
        "Demo mode has no browser, so it cannot draw, scroll, drag, run scripts or attach files, and it extracts "
        "only Markdown. Use browse_snapshot and refs, or leave out --mode demo.",
    )


async def call_all(page: SimulatedPage, calls: list[list[Any]]) -> object:
    try:
        return [await _call(page, *call) for call in calls]
    except OrvimaError as error:
        return {"refused": error.code, "message": str(error)}


async def _call(page: SimulatedPage, name: str, *args: Any) -> object:
    if name in _ELEMENT_CALLS:
        return _ELEMENT_CALLS[name](page, page.element(args[0]), *args[1:])
    if name in _CALLS:
        return _CALLS[name](page, *args)
    if name not in ("changed", "nextActivity"):
        raise not_simulated()
    # Both wait for the page to change by itself, which it never does.
    await trio.sleep(args[0] / 1000)
    return False
