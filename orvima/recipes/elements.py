"""Finds the element that a recipe's step names, in the current tab's outline."""

import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Protocol

import attrs

from orvima.errors import OrvimaError, Reply
from orvima.recipes.patterns import origin_of
from orvima.recipes.recipe import Identity
from orvima.recipes.store import element_words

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
    return " ".join(_DECORATION.sub("", " ".join(unicodedata.normalize("NFKC", text).casefold().split())).split())


def _says(shown: str, wanted: str, partial: bool) -> bool:
    shown, wanted = plain(shown), plain(wanted)
    return shown == wanted or (
        partial and bool(wanted) and bool(re.search(rf"(?<!\w){re.escape(wanted)}(?!\w)", shown))
    )


def named_like(wanted: Identity, controls: Iterator[OutlineControl]) -> list[OutlineControl]:
    role = _SAME_ROLE.get(wanted.role, wanted.role)
    return [
        each
        for each in controls
        if _SAME_ROLE.get(each.role, each.role) == role and _says(each.name, wanted.name, wanted.partial)
    ]


def worded_like(wanted: Identity, texts: Sequence[OutlineControl], box: bool) -> list[OutlineControl]:
    """Match plain text by its words, whatever its tag. A `box` (a drop target) also matches by its heading."""
    texts = [each for each in texts if each.role not in CONTROL_ROLES]
    headings = [each for each in texts if box and each.role == "heading"]
    return [each for each in texts if _says(each.name, wanted.name, wanted.partial)] or [
        each for each in headings if plain(wanted.name).startswith(f"{plain(each.name)} ")
    ]


def in_row(wanted: Identity, control: OutlineControl, partial: bool = False) -> bool:
    return all(any(_says(shown, word, partial) for shown in control.row) for word in wanted.row)


def _in_scope(wanted: Identity, control: OutlineControl) -> bool:
    """Whether the section titles match, ignoring numbers (such as a total), which change from day to day."""
    shown, title = (re.sub(r"\d[\d.,]*", "0", each) for each in (control.scope, wanted.scope))
    return _says(shown, title, wanted.partial)


def best_fits(wanted: Identity, controls: Sequence[OutlineControl]) -> list[OutlineControl]:
    """The best matches among controls with the right name. A replay needs exactly one."""
    # A restyled page may lose a section's title; another title is another section.
    fits = [
        each
        for each in controls
        if in_row(wanted, each, wanted.partial) and (not wanted.scope or not each.scope or _in_scope(wanted, each))
    ]
    for better in (
        lambda each: _says(each.name, wanted.name, False) and in_row(wanted, each),
        lambda each: _in_scope(wanted, each),
        lambda each: wanted.href and each.href == wanted.href,
    ):
        fits = list(filter(better, fits)) or fits
    one_destination = len({each.href for each in fits}) == 1 and fits[0].href and not fits[0].href.endswith("#")
    return fits[:1] if one_destination and fits[0].href.startswith("http") else fits


_OUTLINE_CHARS = 200_000
_MOST_OUTLINES = 5
_MOST_LOOKALIKES = 500
# Successive waits for a page that is late to draw an element or to navigate.
GRACE_MS = (200, 600, 2000)


class ToolCaller(Protocol):
    async def call(self, name: str, args: object = None) -> Reply: ...

    async def identify(self, ref: str) -> Reply: ...


@attrs.define
class ElementFinder:
    tools: ToolCaller
    # The origins that the recipe names.
    sites: set[str]
    url: str = ""

    async def ok(self, tool: str, args: Reply) -> Reply:
        return self.taken(await self.tools.call(tool, args))

    def taken(self, reply: Reply) -> Reply:
        self.url = reply.get("url", self.url)
        if not reply["ok"]:
            raise OrvimaError(reply["code"], reply["error"], nothing_sent=reply.get("nothing_sent"))
        return reply

    async def find(self, wanted: Identity, box: bool = False) -> OutlineControl:
        fits = await self.look(wanted, box)
        for ms in GRACE_MS:
            if not fits:
                await self.ok("browse_wait", {"ms": ms})
                fits = await self.look(wanted, box)
        if len(fits) == 1:
            return fits[0]
        if fits:
            raise OrvimaError("ambiguous", f"{len(fits)} elements on {self.url} fit. Give the step a row or a scope.")
        raise OrvimaError("not_found", f"There is no {element_words(wanted)} on {self.url}.")

    async def look(self, wanted: Identity, box: bool = False) -> list[OutlineControl]:
        alike: list[OutlineControl] = []
        cursor = None
        for _ in range(_MOST_OUTLINES):
            seen = await self.ok(
                "browse_snapshot", {"max_chars": _OUTLINE_CHARS} | ({"cursor": cursor} if cursor else {})
            )
            alike += named_like(wanted, controls_in(seen.get("page", "")))
            if not (cursor := seen.get("cursor")):
                break
        self._check_site()
        if not alike and wanted.name.strip() and wanted.role not in CONTROL_ROLES:
            return best_fits(wanted, await self._plain_text(wanted, box))
        # In a table, the outline's own line tells the row.
        alike = [each for each in alike if in_row(wanted, each, wanted.partial)] or alike
        if len(alike) > _MOST_LOOKALIKES:
            return [] if wanted.row else alike
        known = []
        for control in alike:
            with suppress(OrvimaError):  # The element has gone meanwhile.
                known.append(control.with_identity(await self.tools.identify(control.ref)))
        return best_fits(wanted, known)

    async def _plain_text(self, wanted: Identity, box: bool) -> list[OutlineControl]:
        """Find text that is not a control, with `browse_find`: the outline gives refs only to controls."""
        for words in dict.fromkeys([wanted.name, *wanted.name.split()[: int(box)]]):
            found = await self.ok("browse_find", {"text": words})
            texts = []
            for each in controls_in(found.get("matches", "")):
                with suppress(OrvimaError):  # The element has gone meanwhile.
                    known = await self.tools.identify(each.ref)
                    texts.append(attrs.evolve(each, role=known["role"], name=known["name"]).with_identity(known))
            if alike := worded_like(wanted, texts, box):
                return alike
        return []

    def _check_site(self) -> None:
        """Refuse a site that the recipe does not name, so that a look-alike field there gets no slot's value."""
        if self.sites and origin_of(self.url) not in self.sites:
            raise OrvimaError("expectation", f"The page is {self.url}, on a site that the recipe does not name.")
