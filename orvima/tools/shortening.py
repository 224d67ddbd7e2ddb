"""Keeps what a reply says of the page within `max_chars`, and gives up the outcome last."""

import re
from collections.abc import Iterable

from orvima.errors import Reply
from orvima.redact import shorten
from orvima.tools.render import finished

# What an action's reply says of the page, in the order in which they share a limit.
PAGE_STATE = ("page", "changes", "in_view", "meanwhile")
REF = re.compile(r"\[(?:f\d+:)?e\d+\]")
CUT = re.compile(r"^… and (\d+) more.*", re.MULTILINE)
_READINGS = ("markdown", "text", "csv", "json")
_ALERT = re.compile(r"^(?:[+~] )? *alert: (.*)", re.MULTILINE)
_BUTTON = re.compile(rf'button "[^"]*" {REF.pattern}|{REF.pattern}')


def within(reply: Reply, max_chars: int | None) -> Reply:
    """The reply with no more of the page's state than that. An outline was read to that limit, and has a cursor."""
    # After a name that did not fit, the model needs the page to go on.
    if max_chars is None or (max_chars == 0 and reply.get("code") == "not_found"):
        return reply
    if max_chars == 0:
        left_out = reply.keys() & {*PAGE_STATE, *_READINGS}
        kept = {
            key: value for key, value in reply.items() if key not in left_out and (key != "cursor" or not reply["ok"])
        }
        said = {} if "steps" in reply else alerts_in(reply.get(field, "") for field in ("changes", "page"))
        return finished(kept | said | {"more": "browse_snapshot shows the page."}) if left_out else reply
    room, cut = max_chars - len(reply.get("page", "")), {}
    for field in (each for each in PAGE_STATE[1:] if each in reply):
        cut[field] = fitted(reply[field], room)
        room -= len(cut[field]) + 1
    return reply | cut


def fitted(text: str, room: int, latest: bool = False) -> str:
    """The lines that fit, in their order. Alerts are chosen first and removals last, each from the top or the end."""
    lines = [line for line in text.splitlines() if not CUT.match(line)]
    kept = set()
    for at in sorted(range(len(lines)), key=lambda at: (_rank(lines[at]), -at if latest else at)):
        if (room := room - len(lines[at]) - 1) >= 0:
            kept.add(at)
    left = len(lines) - len(kept) + sum(map(int, CUT.findall(text)))
    rest = [f"… and {left} more; browse_snapshot shows the page as it is"] if left else []
    return "\n".join([*(lines[at] for at in sorted(kept)), *rest])


def _rank(line: str) -> int:
    return 0 if _ALERT.match(line) else 2 if line.startswith("- ") else 1


def alerts_in(texts: Iterable[str]) -> Reply:
    alerts = _BUTTON.sub("", " ".join(_ALERT.findall("\n".join(texts)))).strip()
    return {"alerts": shorten(alerts, 300)} if alerts else {}
