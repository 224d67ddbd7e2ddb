"""The rows read so far, and which of a list's present rows are new. Pure.

Rows are never compared one by one, since two rows may truly be alike. What counts is how one listing overlaps the last.
"""

import itertools
import re
from collections.abc import Sequence

import attrs

from orvima.page.reading.rows import Listing
from orvima.tables import Row, Table

# It changes while the row stays the same.
_TIME_AGO = re.compile(r"\b(?:\d+|an?) ?\w+ ago\b|\bjust now\b")
# Of a list that has grown, this share of the earlier rows must read as before. Others may hold a live figure.
_UNCHANGED_SHARE = 0.8


@attrs.define
class Collection:
    last: Listing
    rows: list[Row] = attrs.Factory(lambda self: list(self.last.rows), takes_self=True)
    # The first row, once it has proved to be a header by standing on top of the next page too.
    _repeated_row: Row = ()
    _seen: set[int] = attrs.Factory(lambda self: {_digest(self.last)}, takes_self=True)

    def new_after_turn(self, listing: Listing) -> Sequence[Row]:
        """The page was replaced by the next, or rows were added to it."""
        if _digest(listing) in self._seen:
            return []
        old, new = _keys(self.last), _keys(listing)
        if listing.is_prose:
            return listing.rows[_common_start(old, new) :]
        if len(new) > len(old):
            if sum(map(str.__eq__, old, new)) >= _UNCHANGED_SHARE * len(old):
                return listing.rows[len(old) :]
            if new[-len(old) :] == old:
                return listing.rows[: -len(old)]
        # A long list may let go of its first rows as it grows.
        if new and listing.ids[0] in self.last.ids[1:]:
            kept = old[self.last.ids.index(listing.ids[0]) :]
            if new[: len(kept)] == kept and listing.ids[: len(kept)] == self.last.ids[-len(kept) :]:
                return listing.rows[len(kept) :]
        return listing.rows

    def new_after_scroll(self, listing: Listing) -> Sequence[Row]:
        """The listing overlaps the last. Where rows are alike, their places say by how much."""
        if listing.is_prose or not (listing.scrolling and self.last.scrolling):
            return self.new_after_turn(listing)
        old, new = _keys(self.last), _keys(listing)
        places, reached = listing.scrolling.places, self.last.scrolling.places[-1]
        ends = [end for end, key in enumerate(new, 1) if key == old[-1] and _same_ending(old, new[:end])]
        beyond = sum(place <= reached + 1 for place in places)
        if ends:
            # Cards side by side share a place, and an element that stayed tells them apart.
            end = min(ends, key=lambda end: (abs(places[end - 1] - reached), listing.ids[end - 1] != self.last.ids[-1]))
            return listing.rows[end:]
        return listing.rows[beyond:]

    def add(self, listing: Listing, new: Sequence[Row]) -> None:
        if not new:
            # Its refs are the ones that work now.
            self.last = attrs.evolve(self.last, url=listing.url, next=listing.next)
            if _keys(listing)[-1:] == _keys(self.last)[-1:]:
                self.last = listing
            return
        first = self.rows[0] if self.rows else ()
        is_page = len(new) == len(listing.rows) > 1 and not (listing.header or listing.is_prose)
        if is_page and new[0] == first != new[1] and not re.search(r"\d", "".join(first)):
            self._repeated_row, new = first, new[1:]
        self.rows += new
        self.last = listing
        self._seen.add(_digest(listing))

    def table(self, start: int = 0, with_footer: bool = False) -> tuple[Table, int]:
        """The rows from `start` on, and where they start. A column with no name and no text is left out."""
        header = self._repeated_row or self.last.header
        start = max(start, 1 if self._repeated_row else 0)
        whole = [*self.rows, *(self.last.footer if with_footer and self.rows else ())]
        used = [any(column) for column in itertools.zip_longest(header, *whole)]
        rows = [list(itertools.compress(row, used)) for row in whole[start:]]
        return Table(list(itertools.compress(header, used)), rows), start


def _keys(listing: Listing) -> list[str]:
    return [_TIME_AGO.sub("", "\n".join(row)).rstrip("\n") for row in listing.rows]


def _digest(listing: Listing) -> int:
    return hash(tuple(_keys(listing)))


def _common_start(old: list[str], new: list[str]) -> int:
    return sum(1 for _ in itertools.takewhile(bool, map(str.__eq__, old, new)))


def _same_ending(old: list[str], new: list[str]) -> bool:
    return all(map(str.__eq__, reversed(old), reversed(new)))
