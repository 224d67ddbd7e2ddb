"""Roles, names and states of elements. What a field holds is kept in its attributes."""

import json
import re

from bs4 import Tag

from orvima.redact import shorten

CONTROL_ROLES = {"button", "link", "checkbox", "textbox", "searchbox", "spinbutton", "combobox"}
_TEXT_ROLES = {"textbox", "searchbox", "spinbutton"}
_BY_TAG = {
    "button": "button", "textarea": "textbox", "select": "combobox", "nav": "navigation", "main": "main", "tr": "row",
    "td": "cell", "th": "cell", "li": "listitem", "article": "article", "h1": "heading", "h2": "heading",
}  # fmt: skip
_BY_TYPE = {"checkbox": "checkbox", "number": "spinbutton", "search": "searchbox", "hidden": ""}
_VALUE_SHOWN = 160


def attribute(element: Tag, name: str) -> str:
    return str(element.get(name) or "")


def tidy(text: str) -> str:
    return " ".join(text.split())


def defuse(text: str) -> str:
    """Page text must not pass for a ref."""
    return re.sub(r"\[((?:f\d+:)?e\d+)\]", r"\\[\1\\]", re.sub("[\x00-\x08]", "", text))


def quote(text: str, most: int = 200) -> str:
    return defuse(json.dumps(shorten(text, most), ensure_ascii=False))


def role_of(element: Tag) -> str:
    if element.name == "input":
        return _BY_TYPE.get(attribute(element, "type"), "textbox")
    if element.name == "a":
        return "link" if element.has_attr("href") else ""
    return attribute(element, "role") or _BY_TAG.get(element.name, "")


def is_control(element: Tag) -> bool:
    return role_of(element) in CONTROL_ROLES


def takes_text(element: Tag) -> bool:
    return role_of(element) in _TEXT_ROLES


def is_secret(element: Tag) -> bool:
    return element.get("type") == "password"


def is_seen(element: Tag) -> bool:
    unseen = element.name in ("head", "option") or element.get("type") == "hidden"
    return not unseen and not element.find_parent("head")


def around(element: Tag, *names: str) -> Tag | None:
    """The element itself or its nearest ancestor with one of these names."""
    return element if element.name in names else element.find_parent(list(names))


def field_in(element: Tag) -> Tag:
    """The field that a label or a wrapper stands for."""
    if element.name == "label" and (body := around(element, "body")):
        return body.find(id=attribute(element, "for")) or element
    inner = [each for each in element.find_all(["input", "textarea", "select"]) if is_seen(each)]
    return inner[0] if len(inner) == 1 and element.name != "body" else element


def name_of(element: Tag) -> str:
    body, key = around(element, "body"), attribute(element, "id")
    label = body.find("label", attrs={"for": key}) if body and key else element if element.name == "label" else None
    content = element if element.name in ("a", "button") else label
    return tidy(attribute(element, "aria-label") or (content.get_text() if content else ""))


def chosen(select: Tag) -> Tag:
    return select.find("option", selected=True) or select.find_all("option")[0]


def value_of(field: Tag) -> str:
    """What a form sends for it."""
    if field.name == "select":
        return value_of(chosen(field))
    if field.has_attr("value"):
        return attribute(field, "value")
    return "on" if role_of(field) == "checkbox" else field.get_text()


def value_shown(field: Tag) -> str:
    value = tidy(chosen(field).get_text()) if field.name == "select" else value_of(field)
    if is_secret(field):
        return value and "filled"
    size = f" ({len(value)} characters)" if len(value) > _VALUE_SHOWN else ""
    return value and f"= {quote(value, _VALUE_SHOWN)}{size}"


def options_shown(select: Tag) -> str:
    return f"options: {', '.join(quote(tidy(each.get_text())) for each in select.find_all('option'))}"


def state_of(control: Tag) -> str:
    listed = control.name == "select"
    words = [
        "multiline" if control.name == "textarea" else "",
        value_shown(control) if listed or takes_text(control) else "",
        *(word for word in ("checked", "disabled") if control.has_attr(word)),
        options_shown(control) if listed else "",
    ]
    return " ".join(filter(None, words))
