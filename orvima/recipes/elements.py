"""Finds the element that a recipe's step names, in the current tab's outline."""

from contextlib import suppress
from typing import Protocol

import attrs

from orvima.errors import OrvimaError, Reply
from orvima.page.reading.naming import (
    CONTROL_ROLES,
    OutlineControl,
    best_fits,
    controls_in,
    in_row,
    named_like,
    worded_like,
)
from orvima.recipes.patterns import origin_of
from orvima.recipes.recipe import Identity
from orvima.recipes.store import element_words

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
