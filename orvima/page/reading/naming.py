"""The rules by which an element has a name, a row and a section, for recipes' steps and for calls alike. Pure."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

import attrs

from orvima.errors import Reply

_STRING = r'"(?:[^"\\]|\\.)*"'
_CONTROL = re.compile(rf"(?<!\S)([a-z]+)(?: ({_STRING}))? \[((?:f\d+:)?e\d+)\]( checked\b)?")
_CONTROLS = (
    "button link textbox searchbox combobox listbox spinbutton slider checkbox radio switch tab option treeitem "
    "menuitem menuitemcheckbox menuitemradio"
)
CONTROL_ROLES = _CONTROLS.split()
# A restyled page may swap one for the other.
_SAME_ROLE = {"searchbox": "textbox", "clickable": "button"}
# A count, or the mark of a label or of a required field, is no part of a name.
_DECORATION = re.compile(r"\(\d+\)|[\s:*]+$|^\*")
_JOINER = "[.@+-]"
_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")


class Wanted(Protocol):
    """An element as a recipe's step or a call describes it."""

    @property
    def role(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def row(self) -> Sequence[str]: ...
    @property
    def scope(self) -> str: ...
    @property
    def href(self) -> str: ...
    @property
    def partial(self) -> bool: ...


@attrs.frozen
class OutlineControl:
    role: str
    name: str
    ref: str
    row: tuple[str, ...]
    checked: bool
    scope: str = ""
    href: str = ""
    secret: bool = False
    # It takes a one-time code, a PIN or a key.
    code: bool = False

    def with_identity(self, identity: Reply) -> "OutlineControl":
        """A copy with the details that the outline does not show."""
        row, href = (*self.row, *identity["row"]), identity.get("href", "")
        private = {"secret": identity["secret"], "code": identity.get("code", False)}
        return attrs.evolve(self, row=row, scope=identity["scope"], href=href, **private)


def _unquoted(string: str | None) -> str:
    return str(json.loads(re.sub(r"\\([\[\]])|(\\.)", lambda match: match[1] or match[2], string))) if string else ""


def phrases_in(line: str) -> list[str]:
    """The words of an outline's line, cell by cell, without what marks its structure."""
    phrases = []
    for cell in re.sub(r"^(?:row|heading|alert|text): ", "", line.strip()).split(" | "):
        if heading := re.fullmatch(rf"heading ({_STRING})", cell):
            phrases.append(_unquoted(heading[1]))
        elif controls := list(_CONTROL.finditer(cell)):
            phrases += [cell[: controls[0].start()], *(_unquoted(each[2]) for each in controls)]
        else:
            phrases.append(cell.replace("\\|", "|"))
    return [each.strip() for each in phrases if each.strip()]


def controls_in(outline: str) -> Iterator[OutlineControl]:
    for line in outline.split("\n"):
        found = list(_CONTROL.finditer(line))
        row = tuple(phrases_in(line)) if found else ()
        yield from (OutlineControl(each[1], _unquoted(each[2]), each[3], row, bool(each[4])) for each in found)


def plain(text: str) -> str:
    words = " ".join(unicodedata.normalize("NFKC", text).casefold().translate(_STRAIGHT_QUOTES).split())
    return " ".join(_DECORATION.sub("", words).split())


def says(shown: str, wanted: str, partial: bool) -> bool:
    shown, wanted = plain(shown), plain(wanted)
    pattern = rf"(?<!\w){re.escape(wanted)}(?!\w)"
    if re.search(rf"\d|\w{_JOINER}\w", wanted):  # An address, a file's name or a number is no part of a longer one.
        pattern = rf"(?<!\w{_JOINER}){pattern}(?!{_JOINER}\w)"
    return shown == wanted or (partial and bool(wanted) and bool(re.search(pattern, shown)))


def same_role(one: str, other: str) -> bool:
    return _SAME_ROLE.get(one, one) == _SAME_ROLE.get(other, other)


def named_like(wanted: Wanted, controls: Iterable[OutlineControl]) -> list[OutlineControl]:
    return [
        each for each in controls if same_role(each.role, wanted.role) and says(each.name, wanted.name, wanted.partial)
    ]


def worded_like(wanted: Wanted, texts: Sequence[OutlineControl], box: bool) -> list[OutlineControl]:
    """Match plain text by its words, whatever its tag. A `box` (a drop target) also matches by its heading."""
    texts = [each for each in texts if each.role not in CONTROL_ROLES]
    headings = [each for each in texts if box and each.role == "heading"]
    return [each for each in texts if says(each.name, wanted.name, wanted.partial)] or [
        each for each in headings if plain(wanted.name).startswith(f"{plain(each.name)} ")
    ]


def in_row(wanted: Wanted, control: OutlineControl, partial: bool = False) -> bool:
    return all(any(says(shown, word, partial) for shown in control.row) for word in wanted.row)


def _in_scope(wanted: Wanted, control: OutlineControl) -> bool:
    """Whether the section titles match, ignoring numbers (such as a total), which change from day to day."""
    shown, title = (re.sub(r"\d[\d.,]*", "0", each) for each in (control.scope, wanted.scope))
    return says(shown, title, wanted.partial)


def best_fits(wanted: Wanted, controls: Sequence[OutlineControl]) -> list[OutlineControl]:
    """The best matches among controls with the right name. A replay needs exactly one."""
    # A restyled page may lose a section's title; another title is another section.
    fits = [
        each
        for each in controls
        if in_row(wanted, each, wanted.partial) and (not wanted.scope or not each.scope or _in_scope(wanted, each))
    ]
    for better in (
        lambda each: says(each.name, wanted.name, False) and in_row(wanted, each),
        lambda each: _in_scope(wanted, each),
        lambda each: wanted.href and each.href == wanted.href,
    ):
        fits = list(filter(better, fits)) or fits
    one_destination = len({each.href for each in fits}) == 1 and fits[0].href and not fits[0].href.endswith("#")
    return fits[:1] if one_destination and fits[0].href.startswith("http") else fits
