"""Which chat a name means."""

import re
import unicodedata
from collections.abc import Sequence

from orvima.errors import OrvimaError

_NUMBER = re.compile(r"\+?[\d ().-]{7,}")


def folded(name: str) -> str:
    if _NUMBER.fullmatch(name):
        return re.sub(r"\D", "", name)
    return " ".join(unicodedata.normalize("NFKC", name).replace("\ufe0f", "").casefold().split())


def meant(name: str, titles: Sequence[str]) -> str:
    """The one title that is `name` or, failing that, that has it as whole words."""
    wanted = folded(name)
    within = re.compile(rf"(?<!\w){re.escape(wanted)}(?!\w)")
    found = [each for each in titles if folded(each) == wanted] or [
        each for each in titles if within.search(folded(each))
    ]
    if len(found) == 1:
        return found[0]
    if not found:
        raise OrvimaError(
            "not_found",
            f"No chat or contact is named {name!r}.{' Those listed came up in the search.' if titles else ''}",
            chats=list(titles[:20]),
        )
    same = len(set(map(folded, found))) == 1
    advice = "Nothing tells them apart: ask your user to rename one." if same else "Give one's full name."
    raise OrvimaError("ambiguous", f"{len(found)} chats match {name!r}. {advice}", chats=found[:20])
