"""A session's ref numbers. One number never means two things, across frames, documents and tabs."""

import re
from typing import Generic, TypeVar

from orvima.errors import OrvimaError

# The document type, which this module only uses as a key.
D = TypeVar("D")
_REF = re.compile(r"\[?(?:ref=|@)?(?:f\d{1,9}:)?e(\d{1,9})\]?", re.IGNORECASE)


class Refs(Generic[D]):
    def __init__(self) -> None:
        self._last = 0
        self._places: dict[int, tuple[D, int]] = {}
        self._numbers: dict[D, dict[int, int]] = {}

    def number(self, document: D, local: int, alive: bool) -> int:
        """The number for the element that a document's script calls `local`. A dead document's is stale at once."""
        numbers = self._numbers.setdefault(document, {}) if alive else {}
        if local not in numbers:
            self._last = numbers[local] = self._last + 1
            if alive:
                self._places[self._last] = (document, local)
        return numbers[local]

    def carry(self, number: int, document: D, local: int) -> None:
        """Let the number of an element whose document has gone stand for the same element in the next one."""
        numbers = self._numbers.setdefault(document, {})
        if number not in self._places and local not in numbers:
            numbers[local], self._places[number] = number, (document, local)

    def locate(self, ref: str) -> tuple[D, int]:
        match = _REF.fullmatch(ref.strip())
        if not match:
            raise OrvimaError(
                "not_found", f"{ref!r} is not a ref. Refs look like e12 or f2:e3, and come from browse_snapshot."
            )
        number = int(match[1])
        if number in self._places:
            return self._places[number]
        if 0 < number <= self._last:
            raise OrvimaError("stale_ref", f"{ref} was on a page that has gone. Take a new snapshot.")
        raise OrvimaError("not_found", f"No element has the ref {ref}. Take a snapshot and use a ref from it.")

    def forget(self, document: D) -> None:
        for number in self._numbers.pop(document, {}).values():
            del self._places[number]
