"""What a browser does with a form: checks its fields, and turns them into a request."""

import base64
import re
from typing import NamedTuple
from urllib.parse import urlencode, urljoin, urlsplit

from bs4 import Tag

from orvima.cdp.connection import Json
from orvima.demo.simulator.controls import attribute, role_of, value_of

NUMBER = re.compile(r"-?(\d+|\d*\.\d+)([eE][-+]?\d+)?", re.ASCII)
_EMAIL = re.compile(r"[\w.!#$%&'*+/=?^`{|}~-]+@[a-z\d-]+(\.[a-z\d-]+)*", re.IGNORECASE | re.ASCII)


class Load(NamedTuple):
    url: str
    method: str = "GET"
    body: str = ""

    def as_request(self) -> Json:
        """In CDP's terms."""
        headers = {"Content-Type": "application/x-www-form-urlencoded"} if self.method == "POST" else {}
        entries = [{"bytes": base64.b64encode(self.body.encode()).decode()}] if self.body else []
        return {"url": self.url, "method": self.method, "headers": headers, "postDataEntries": entries}


def fields_of(form: Tag, sent: bool = False) -> list[Tag]:
    fields = form.find_all(["input", "select", "textarea"])
    return [each for each in fields if not sent or role_of(each) != "checkbox" or each.has_attr("checked")]


def objection(field: Tag) -> str:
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


def submission(form: Tag, button: Tag, url: str) -> Load:
    named = [each for each in (*fields_of(form, sent=True), button) if each.get("name")]
    pairs = [(attribute(each, "name"), value_of(each).replace("\n", "\r\n")) for each in named]
    encoded, (method, action) = urlencode(pairs, errors="replace"), destination(form, button, url)
    if method == "post":
        return Load(action, "POST", encoded)
    return Load(f"{urlsplit(action)._replace(query='', fragment='').geturl()}?{encoded}")
