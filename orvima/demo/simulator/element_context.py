"""A control in its setting, for the gate. The names are those of `ElementContext` in gate/judge/element_context.py."""

from itertools import groupby
from typing import Any

from bs4.element import NavigableString, Tag

from orvima.cdp.connection import Json
from orvima.demo.simulator import controls
from orvima.demo.simulator.controls import around, attribute, field_in, is_control, name_of, role_of, tidy, value_of
from orvima.demo.simulator.forms import destination, fields_of
from orvima.demo.simulator.page import SimulatedPage
from orvima.demo.simulator.walk import INLINE
from orvima.redact import MASK

_ENOUGH_CHARS = 15
_MOST_CHARS = 700


def _words(box: Tag, control: Tag) -> tuple[list[str], list[str]]:
    """The lines of text in `box` before the control, and those after it."""
    sides: tuple[list[NavigableString], list[NavigableString]] = ([], [])
    side = 0
    for node in box.descendants:
        side |= node is control
        if type(node) is NavigableString and not any(
            each is control or each.name in ("button", "label", "select", "textarea", "nav") for each in node.parents
        ):
            sides[side].append(node)

    def block(text: NavigableString) -> int:
        return id(next(each for each in text.parents if each.name not in (*INLINE, "td", "th")))

    before, after = ([tidy(" ".join(run)) for _, run in groupby(texts, block)] for texts in sides)
    return list(filter(None, before)), list(filter(None, after))


def _surroundings(page: SimulatedPage, control: Tag) -> Json:
    row = None if around(control, "nav") else control.find_parent(["tr", "li"])
    whole = row or around(control, "main", "header") or page.body
    form = around(control, "form")
    before, after = _words(form or row or whole, control)
    if len("".join(before + after)) < _ENOUGH_CHARS:
        before, after = _words(whole, control)
    wider = [line for side in _words(whole, control) for line in side if line not in before + after]
    lead, trailing = "\n".join(before)[-_MOST_CHARS:], "\n".join(after)[:_MOST_CHARS]
    return {
        "around": f"{lead}\n{trailing}".strip(),
        "trailing": trailing,
        "wider": "\n".join(wider)[:_MOST_CHARS],
        "in_row": row is not None,
    }


def _field(page: SimulatedPage, field: Tag) -> Json:
    kinds = {"combobox": "choice", "checkbox": "toggle", "searchbox": "search", "": "hidden"}
    kind = kinds.get(role_of(field), "lines" if field.name == "textarea" else "text")
    value = tidy(controls.chosen(field).get_text()) if kind == "choice" else value_of(field)
    if controls.is_secret(field):
        kind, value = "password", value and MASK
    label = name_of(field) or attribute(field, "name")
    return {"label": label, "kind": kind, "value": value, "changed": id(field) in page.edited}


def _context(page: SimulatedPage, element: Tag) -> Json:
    element = field_in(element) if element.name == "label" else element
    form = around(element, "form")
    fields = [_field(page, each) for each in fields_of(form, sent=True)] if form else []
    name = name_of(element) if is_control(element) else tidy(element.get_text(" "))[:200]
    method, action = destination(form, element, page.url) if form and element.name == "button" else ("", "")
    return _surroundings(page, element) | {
        "role": role_of(element) if is_control(element) else "text",
        "name": name,
        "shown": name,
        "href": page.href(element),
        "title": page.title,
        "url": page.url,
        "method": method,
        "action": action,
        "fields": sorted(fields, key=lambda field: not field["changed"]),
        "in_navigation": around(element, "nav") is not None,
        "deferred": bool(form and form.button),
        "takes_text": controls.takes_text(element),
        "multiline": element.name == "textarea",
        "tall": element.name == "textarea",
    }


def _key_scene(page: SimulatedPage, ref: int | None, key: str, chord: str) -> Json:
    element = page.element(ref) if ref else page.focus
    form = around(element, "form")
    partner = _context(page, form.button) if key in ("Enter", " ") and form and form.button else None
    return {"context": _context(page, element) | {"partner": partner}, "claimed": None}


CALLS: dict[str, Any] = {"keyContext": _key_scene}
ELEMENT_CALLS: dict[str, Any] = {
    "context": _context,
    "codeContext": lambda page, element, several: None,
    "choiceContext": lambda page, element, values: {"context": _context(page, field_in(element)), "labels": values},
}
