"""What has changed between the rows that the human was shown and the rows as they are now. Pure.

A change is excused only where the text was seen to change by itself, as a countdown or a rotating banner does. The
evidence is a few readings of the page, taken one after another with no input between them. One change is no evidence,
since it may be a page that is still loading.
"""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import NamedTuple

from orvima.gate.judge.text import has_amount
from orvima.gate.transaction import NOTICE, PICTURE, Row

_WORD = re.compile(r"\d+(?:[:.,]\d+)*|[^\W\d]{1,3}\.(?= \d)|[^\W\d]+|\S")


class Change(NamedTuple):
    label: str
    # One of these is empty if the row has come or gone.
    before: str
    after: str
    # One of them holds a code, as `Row.code` says.
    code: bool = False


def changes_between(shown: Sequence[Row], now: Sequence[Row], recent: Sequence[Sequence[Row]] = ()) -> list[Change]:
    """`recent` holds the readings that were taken just before `now`."""
    lasting = {None} | (set(map(_notice_wording, shown)) & set(map(_notice_wording, now)))
    shown, now, *recent = ([row for row in rows if _notice_wording(row) in lasting] for rows in (shown, now, *recent))
    states: dict[int, set[Row | None]] = {}
    for reading in recent:
        for earlier, at in _differing(reading, now):
            if at is not None:
                states.setdefault(at, set()).add(earlier)
    moving = {
        at: {word for each in earlier for word in _moving_words(each, now[at])}
        for at, earlier in states.items()
        if len(earlier) > 1
    }
    return [
        _change(old, None if at is None else now[at])
        for old, at in _differing(shown, now)
        if at is None or not _is_excused(old, now[at], moving.get(at, set()))
    ]


def _notice_wording(row: Row) -> str | None:
    """Notices come and go. One that stays, as "Sending to 12 contacts" does, is known by its words."""
    return re.sub(r"\d[\d.,]*", "", row.value) if row[:2] == ("text", NOTICE) else None


def _differing(old: Sequence[Row], new: Sequence[Row]) -> Iterator[tuple[Row | None, int | None]]:
    """Pairs each old row that differs with the index of the new row in its place."""
    for tag, old_start, old_end, start, end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if tag != "equal":
            yield from zip_longest(old[old_start:old_end], range(start, end))


def _words(row: Row | None) -> list[str]:
    return _WORD.findall(f"{row.label} | {row.value}") if row else []


def _edits(old: Row | None, new: Row) -> list[range]:
    """The places of the words of `new` that are not in `old`. An empty range is where words were taken out."""
    opcodes = SequenceMatcher(None, _words(old), _words(new), autojunk=False).get_opcodes()
    return [range(start, end) for tag, _, _, start, end in opcodes if tag != "equal"]


def _moving_words(earlier: Row | None, now: Row) -> set[int]:
    if now.entered or now.kind in ("recipient", "attachment"):
        return set()
    words = _words(now)
    seen = {at for edit in _edits(earlier, now) for at in edit}
    is_reworded = sum(words[at].isalpha() for at in seen) > sum(map(str.isalpha, _WORD.findall(now.value))) / 2
    if is_reworded or now.label == PICTURE:
        return set(range(len(words)))  # Another has taken its place.
    # In "9 min 58 s" the seconds are seen to tick. Their unit and the minutes belong to the same clock.
    for at in sorted(seen, reverse=True):
        while at >= 0 and words[at].isdigit():
            seen.update((at, at + 1))
            at = at - 2 if at >= 2 and words[at - 1] not in "|,;·.-–—()" else -1
    return seen


def _is_excused(old: Row | None, new: Row, moving: set[int]) -> bool:
    if not moving or _amounts(old) != _amounts(new):
        return False
    return all(
        moving.issuperset(edit) if edit else not moving.isdisjoint((edit.start - 1, edit.start))
        for edit in _edits(old, new)
    )


def _amounts(row: Row | None) -> list[str]:
    words = _words(row)
    numbers = [at for at, word in enumerate(words) if word[0].isdigit()]
    priced = [at for at in numbers if has_amount(" ".join(words[max(at - 1, 0) : at + 2]))]
    return [words[at] for at in priced or (numbers if row and row.kind == "total" else ())]


def _change(old: Row | None, new: Row | None) -> Change:
    code = any(each.code for each in (old, new) if each)
    if old and new and old.label != new.label:
        return Change("On the page", f"{old.label} {old.value}", f"{new.label} {new.value}", code)
    row = old or new
    assert row
    return Change(row.label, old.value if old else "", new.value if new else "", code)
