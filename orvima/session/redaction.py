"""Keeps the passwords that a session has typed out of its replies and its journal."""

from collections.abc import Collection
from typing import Any

from orvima.errors import Reply
from orvima.redact import DISTINCTIVE_LENGTH, StoredSecret, mask_cards, mask_known, mask_passwords
from orvima.tools.render import each_text

# Outlines and results are large, and hold more of the user's accounts than a record needs.
_OUTCOME_FIELDS = (
    "ok", "code", "error", "verified", "mutating", "note", "url", "status", "changes", "requests", "downloads",
    "dialog",
)  # fmt: skip
_OUR_WORDS = ("code", "ref", "to_ref", "tab", "tool", "image", "remaining")


def scrubbed(value: Any, passwords: Collection[str]) -> Any:
    """For the journal."""
    return each_text(
        value, lambda text: mask_cards(mask_passwords(mask_known(text[:5000], passwords)[:4000])), _OUR_WORDS
    )


def masked(reply: Reply, passwords: Collection[str]) -> Reply:
    """For the caller. A password of its own that could be an ordinary word is left, or it would garble pages."""
    distinct = [
        each
        for each in passwords
        if isinstance(each, StoredSecret) or (len(each) >= DISTINCTIVE_LENGTH and not each.isalpha())
    ]
    return dict(each_text(reply, lambda text: mask_known(text, distinct), _OUR_WORDS)) if distinct else reply


def outcome_of(reply: Reply) -> Reply:
    return {key: reply[key] for key in _OUTCOME_FIELDS if key in reply}
