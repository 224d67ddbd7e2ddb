"""What a replay sees of the current tab: where it is, and the element that a step names."""

from contextlib import suppress
from typing import Protocol

import attrs

from orvima.errors import OrvimaError, Reply
from orvima.recipes import finding
from orvima.recipes.addresses import origin_of
from orvima.recipes.file import element_words
from orvima.recipes.recipe import Identity

_OUTLINE_CHARS = 200_000
_MOST_OUTLINES = 5
_MOST_LOOKALIKES = 500
# A page that has not yet drawn an element, or moved on, gets this long to.
GRACE_MS = (200, 600, 2000)


class Hands(Protocol):
    async def call(self, name: str, args: object = None) -> Reply: ...

    async def identify(self, ref: str) -> Reply: ...


@attrs.define
class View:
    hands: Hands
    # The origins that the recipe names.
    sites: set[str]
    url: str = ""

    async def ok(self, tool: str, args: Reply) -> Reply:
        return self.taken(await self.hands.call(tool, args))

    def taken(self, reply: Reply) -> Reply:
        self.url = reply.get("url", self.url)
        if not reply["ok"]:
            raise OrvimaError(reply["code"], reply["error"], nothing_sent=reply.get("nothing_sent"))
        return reply

    async def find(self, wanted: Identity, box: bool = False) -> finding.OutlineControl:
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

    async def look(self, wanted: Identity, box: bool = False) -> list[finding.OutlineControl]:
        alike: list[finding.OutlineControl] = []
        cursor = None
        for _ in range(_MOST_OUTLINES):
            seen = await self.ok(
                "browse_snapshot", {"max_chars": _OUTLINE_CHARS} | ({"cursor": cursor} if cursor else {})
            )
            alike += finding.named_like(wanted, finding.controls_in(seen.get("page", "")))
            if not (cursor := seen.get("cursor")):
                break
        self._check_site()
        if not alike and wanted.name.strip() and wanted.role not in finding.CONTROL_ROLES:
            return finding.best_fits(wanted, await self._plain_text(wanted, box))
        # In a table, the outline's own line tells the row.
        alike = [each for each in alike if finding.in_row(wanted, each, wanted.partial)] or alike
        if len(alike) > _MOST_LOOKALIKES:
            return [] if wanted.row else alike
        known = []
        for control in alike:
            with suppress(OrvimaError):  # It went meanwhile.
                known.append(control.knowing(await self.hands.identify(control.ref)))
        return finding.best_fits(wanted, known)

    async def _plain_text(self, wanted: Identity, box: bool) -> list[finding.OutlineControl]:
        """The outline gives refs only to controls, and a search gives them to any words."""
        for words in dict.fromkeys([wanted.name, *wanted.name.split()[: int(box)]]):
            found = await self.ok("browse_find", {"text": words})
            texts = []
            for each in finding.controls_in(found.get("matches", "")):
                with suppress(OrvimaError):  # It went meanwhile.
                    known = await self.hands.identify(each.ref)
                    texts.append(attrs.evolve(each, role=known["role"], name=known["name"]).knowing(known))
            if alike := finding.worded_like(wanted, texts, box):
                return alike
        return []

    def _check_site(self) -> None:
        """A like-named field on a site that the reviewer never saw must not get the slots' values."""
        if self.sites and origin_of(self.url) not in self.sites:
            raise OrvimaError("expectation", f"The page is {self.url}, on a site that the recipe does not name.")
