"""A session's ref numbers. One number never means two things, across frames, documents and tabs."""

import re
from typing import TYPE_CHECKING

from orvima.errors import OrvimaError

if TYPE_CHECKING:
    from orvima.page.state.document import Document

_REF = re.compile(r"\[?(?:ref=|@)?(?:f\d{1,9}:)?e(\d{1,9})\]?", re.IGNORECASE)


class Refs:
    def __init__(self) -> None:
        self._last = 0
        self._places: dict[int, tuple[Document, int]] = {}
        self._numbers: dict[Document, dict[int, int]] = {}

    def name(self, document: "Document", local: int) -> str:
        """The ref for what a document's script calls `local`."""
        numbers = self._numbers.setdefault(document, {}) if document.alive else {}
        if local not in numbers:
            self._last = numbers[local] = self._last + 1
            if document.alive:
                self._places[self._last] = (document, local)
        return f"{document.frame.prefix}e{numbers[local]}"

    def locate(self, ref: str) -> tuple["Document", int]:
        match = _REF.fullmatch(ref.strip())
        if not match:
            raise OrvimaError(
                "not_found",
                f"{ref!r} is not a ref. Refs look like e12 or f2:e3, and come from browse_snapshot.",
            )
        number = int(match[1])
        if number in self._places:
            return self._places[number]
        if 0 < number <= self._last:
            raise OrvimaError("stale_ref", f"{ref} was on a page that has gone. Take a new snapshot.")
        raise OrvimaError("not_found", f"No element has the ref {ref}. Take a snapshot and use a ref from it.")

    def forget(self, document: "Document") -> None:
        for number in self._numbers.pop(document, {}).values():
            del self._places[number]
