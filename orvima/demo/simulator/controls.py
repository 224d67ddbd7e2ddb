"""Roles, names and states of elements, and form validation and submission. Field values are kept in attributes."""

import base64
import json
import re
from typing import NamedTuple
from urllib.parse import urlencode, urljoin, urlsplit

from bs4 import Tag

from orvima.cdp.connection import Json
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
    """Escape page text that looks like a ref."""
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
    """The value that a form submits for `field`."""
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


NUMBER = re.compile(r"-?(\d+|\d*\.\d+)([eE][-+]?\d+)?", re.ASCII)
_EMAIL = re.compile(r"[\w.!#$%&'*+/=?^`{|}~-]+@[a-z\d-]+(\.[a-z\d-]+)*", re.IGNORECASE | re.ASCII)


class PageLoad(NamedTuple):
    url: str
    method: str = "GET"
    body: str = ""

    def as_request(self) -> Json:
        """This load as a CDP `Network.Request`."""
        headers = {"Content-Type": "application/x-www-form-urlencoded"} if self.method == "POST" else {}
        entries = [{"bytes": base64.b64encode(self.body.encode()).decode()}] if self.body else []
        return {"url": self.url, "method": self.method, "headers": headers, "postDataEntries": entries}


def fields_of(form: Tag, sent: bool = False) -> list[Tag]:
    fields = form.find_all(["input", "select", "textarea"])
    return [each for each in fields if not sent or role_of(each) != "checkbox" or each.has_attr("checked")]


def validation_message(field: Tag) -> str:
    """The browser's validation message, if it has one."""
    value, kind = value_of(field), field.get("type")
    if not value:
        return "Please fill out this field." if field.has_attr("required") else ""
    if kind == "email" and "@" not in value:
        return f"Please include an '@' in the email address. '{value}' is missing an '@'."
    if kind == "email" and not _EMAIL.fullmatch(value):
        return "Please enter an email address."
    if kind != "number":
        return ""
    if not NUMBER.fullmatch(value):
        return "Please enter a number."
    if float(value) > float(most := attribute(field, "max") or "inf"):
        return f"Value must be less than or equal to {most}."
    if float(value) < float(least := attribute(field, "min") or "-inf"):
        return f"Value must be greater than or equal to {least}."
    return "" if float(value).is_integer() else "Please enter a valid value."


def destination(form: Tag, button: Tag, url: str) -> tuple[str, str]:
    """The method, in lower case, and the address."""
    method, action = (attribute(button, f"form{name}") or attribute(form, name) for name in ("method", "action"))
    return method.lower() or "get", urljoin(url, action)


def submission(form: Tag, button: Tag, url: str) -> PageLoad:
    named = [each for each in (*fields_of(form, sent=True), button) if each.get("name")]
    pairs = [(attribute(each, "name"), value_of(each).replace("\n", "\r\n")) for each in named]
    encoded, (method, action) = urlencode(pairs, errors="replace"), destination(form, button, url)
    if method == "post":
        return PageLoad(action, "POST", encoded)
    return PageLoad(f"{urlsplit(action)._replace(query='', fragment='').geturl()}?{encoded}")
