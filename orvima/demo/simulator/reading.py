"""The script calls that read a page, or describe an element and its context."""

import unicodedata
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import attrs
from bs4.element import NavigableString, Tag
from soupsieve import SelectorSyntaxError

from orvima.cdp.connection import Json
from orvima.demo.simulator import controls
from orvima.demo.simulator.controls import (
    around,
    attribute,
    destination,
    field_in,
    fields_of,
    is_control,
    is_secret,
    is_seen,
    name_of,
    quote,
    role_of,
    tidy,
    value_of,
)
from orvima.demo.simulator.outline import INLINE, Line, LinePart, walk
from orvima.demo.simulator.page import SimulatedPage, describe
from orvima.errors import OrvimaError
from orvima.redact import MASK, shorten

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
    """An element's context, with the field names of the gate's `ElementContext`."""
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


def _key_context(page: SimulatedPage, ref: int | None, key: str, chord: str) -> Json:
    element = page.element(ref) if ref else page.focus
    form = around(element, "form")
    partner = _context(page, form.button) if key in ("Enter", " ") and form and form.button else None
    return {"context": _context(page, element) | {"partner": partner}, "claimed": None}


ELEMENT_CALLS: dict[str, Any] = {
    "context": _context,
    "codeContext": lambda page, element, several: None,
    "choiceContext": lambda page, element, values: {"context": _context(page, field_in(element)), "labels": values},
}

_ROWS = ("tr", "li", "article")


def outline(
    page: SimulatedPage, ref: int | None, skip: int, budget: int, spare: int = 0, markdown: bool = False
) -> Json:
    lines = walk(page.element(ref) if ref else (markdown and page.body.main) or page.body)
    texts: list[str] = []
    for at in range(skip, len(lines)):
        line, before = lines[at], lines[at - 1] if at > skip else None
        texts.append(line.markdown(before, page.url) if markdown else "  " * line.depth + page.show(line))
        if (budget := budget - len(texts[-1]) - 1) <= -spare:
            break
    scope = "main" if markdown and not ref and page.body.main else ""
    menus = [] if ref or skip or markdown else _menu_lines(page, lines[: len(texts)])
    return {"lines": texts, "total": len(lines), "scope": scope, "menus": menus, "possibleHosts": False}


def _controls_in(line: Line) -> list[LinePart]:
    return [part for part in line.parts if part.role and is_control(part.element)]


def _menu_lines(page: SimulatedPage, lines: list[Line]) -> list[Json]:
    def control(part: LinePart) -> list[object]:
        return [page.ref(part.element), f"to\0{part.text}\0{page.href(part.element) or part.role}"]

    return [
        {"index": at, "text": line.text(), "controls": [control(part) for part in line.parts if part.role]}
        for at, line in enumerate(lines)
        if around(line.owner, "header", "nav", "footer")
    ]


def _find_by_name(page: SimulatedPage, name: str, role: str, near: str, boxes: bool, may_hover: bool) -> Json:
    candidates: list[Json] = []
    similar: list[Json] = []
    heading = ""
    for line in page.lines():
        words = tidy(" ".join(part.text for part in line.parts))
        heading = words if line.kind == "heading" else heading
        for part in _controls_in(line) or [LinePart(line.owner, words, describe(line.owner).role)]:
            if _fold(name).strip(":*") not in _fold(part.text):
                continue
            kind = "control" if is_control(part.element) else "text"
            listed = {"line": page.show(line) if kind == "control" else page.label(part.element), "place": ""}
            found = subject(page, part.element) | listed | {"name": part.text, "kind": kind, "titles": [heading]}
            found |= {"aliases": [], "inRow": bool(found["row"]), "inside": None, "behind": False}
            candidates.append(found | {"form": {"levels": 0, "edited": False, "sendsOwnRow": False, "buttons": []}})
            similar += [listed] * (kind == "control")
    return {"candidates": candidates, "more": 0, "similar": similar, "possibleHosts": False}


def checked_of(field: Tag) -> str | None:
    return str(field.has_attr("checked")).lower() if field.get("type") in ("checkbox", "radio") else None


def subject(page: SimulatedPage, element: Tag) -> Json:
    part, field = describe(element), field_in(element)
    row = element.find_parent(list(_ROWS))
    words, own = row.strings if row else (), set(map(id, element.strings))
    # A link that names its destination is the same link wherever it stands.
    section = None if part.role == "link" else around(element, "section", "form", "table")
    title = section and section.find(["h1", "h2"], recursive=False)
    return {
        "ref": page.ref(element),
        "role": part.role,
        "name": part.text,
        "href": page.href(element),
        "secret": is_secret(field),
        "checked": checked_of(field),
        "field": page.ref(field),
        "row": [shorten(each.strip(), 80) for each in words if each.strip() and id(each) not in own],
        "scope": tidy(title.get_text()) if title else "",
    }


def _select(page: SimulatedPage, selector: str) -> list[Tag]:
    try:
        return list(page.tree.select(selector))
    except (SelectorSyntaxError, NotImplementedError, RecursionError, ValueError):
        raise OrvimaError(
            "bad_argument", f"{quote(selector)} is not a CSS selector. To search by words, use browse_find with text."
        ) from None


def _find_selector(page: SimulatedPage, selector: str, most: int) -> Json:
    def told(element: Tag) -> str:
        lines = walk(around(element, *_ROWS) or element) if is_control(element) else []
        line = next((each for each in lines if any(part.element is element for part in each.parts)), None)
        if line and len(line.cells) > 1:
            return f"{page.label(element)} in {page.show(line)}"
        return page.show(line) if line else page.label(element)

    every = _select(page, selector)
    seen = list(filter(is_seen, every))
    lines, rivals = [told(each) for each in seen[:most]], seen or every
    counts = {"count": len(lines), "more": len(seen) - len(lines), "hidden": len(every) - len(seen)}
    return counts | {"lines": lines, "only": page.ref(rivals[0]) if len(rivals) == 1 else None}


def _fold(text: str) -> str:
    return tidy(unicodedata.normalize("NFKC", text).lower().translate(str.maketrans("‘’“”", "''\"\"")))


def _says(parts: list[LinePart], wanted: str, values: bool) -> bool:
    return any(
        wanted in _fold(gap.join(each.text + ((values and each.state) or "") for each in parts)) for gap in ("", " ")
    )


def _box_around(element: Tag) -> Tag:
    """The row or the small box that gives a match its context."""
    box = around(element, "tr") or element
    while (up := box.parent) and up.name != "body" and box.name not in _ROWS:
        small = len(up.find_all(recursive=False)) <= 8 and len(tidy(up.get_text())) <= 300
        if not small and box.name not in INLINE:
            break
        box = up
    return box


def _matches(page: SimulatedPage, wanted: str) -> Iterator[tuple[LinePart, Line | None]]:
    """Each match of the text, with the heading above it."""
    heading = None
    for line in page.lines():
        heading = line if line.kind == "heading" else heading
        if _says(line.parts, wanted, values=True):
            yield _pointed(line, wanted), heading


def _pointed(line: Line, wanted: str) -> LinePart:
    parts = [part for part in line.parts if part.role or part.text.strip()]
    return next((part for part in parts if _says([part], wanted, values=True)), parts[0])


def _find_text(page: SimulatedPage, text: str, most: int) -> Json:
    wanted, count = _fold(text), 0
    found: list[str] = []
    told: set[int] = set()
    last_heading = None
    matches = sorted(_matches(page, wanted), key=lambda match: _fold(match[0].text) != wanted)
    for part, above in matches:
        if count >= most:
            return {"lines": found, "count": count, "more": len(matches) - count}
        lines = [line for line in walk(_box_around(part.element)) if id(line.owner) not in told]
        told.update(id(line.owner) for line in lines)
        matching = [line for line in lines if _says(line.parts, wanted, values=True)]
        if not matching:
            continue
        heading = None if any(above and line.owner is above.owner for line in lines) else above
        found += [page.show(heading)] if heading and heading is not last_heading else []
        last_heading, count = heading, count + len(matching)
        for line in lines if len(lines) <= 8 else matching:
            # Matched words get a ref too, as a person could point at them.
            if line in matching and not (words := _pointed(line, wanted)).role:
                line = attrs.evolve(line, cells=[*line.cells, [LinePart(words.element, "", "text")]])
            found.append(("  " if heading else "") + page.show(line))
    return {"lines": found, "count": count, "more": 0}


def _has_text(page: SimulatedPage, text: str) -> bool:
    # Words may run on from one line to the next.
    return _says([part for line in page.lines() for part in line.parts], _fold(text), values=False)


CALLS: dict[str, Any] = {
    "keyContext": _key_context,
    "inView": lambda page, *_: [],  # There is no window, so nothing comes into view.
    "transaction": lambda page, ref, used=False: {"lines": [], "fields": [], "values": "", "box": None},
    "outline": outline,
    "markdown": lambda page, ref, skip, budget: outline(page, ref, skip, budget, markdown=True),
    "findText": _find_text,
    "findByName": _find_by_name,
    "findSelector": _find_selector,
    "hasText": _has_text,
    "count": lambda page, selector: sum(map(is_seen, _select(page, selector))),
    "title": lambda page: page.title,
    "origin": lambda page: "/".join(page.url.split("/")[:3]) if "://" in page.url else "null",
    "storedValues": lambda page: [],
    "knowSecrets": lambda page, rules: None,
    "isShown": lambda page, ref: is_seen(page.element(ref)),
    "subject": lambda page, ref: subject(page, page.element(ref)),
    "focusedSubject": lambda page, x, y: subject(page, page.focus),
}
