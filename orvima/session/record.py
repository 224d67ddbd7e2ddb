"""What the journal is told of a call. No password gets through."""

from collections.abc import Collection
from typing import Any

from orvima.errors import Reply
from orvima.page.masking import mask_known, mask_passwords

# Outlines and results are large, and hold more of the user's accounts than a record needs.
_OUTCOME_FIELDS = (
    "ok", "code", "error", "verified", "mutating", "note", "url", "status", "changes", "requests", "downloads",
)  # fmt: skip
_OUR_WORDS = ("code", "ref", "to_ref", "tab")


def scrubbed(value: Any, passwords: Collection[str]) -> Any:
    if isinstance(value, str):
        return mask_passwords(mask_known(value, passwords)[:4000])
    if isinstance(value, dict):
        return {key: item if key in _OUR_WORDS else scrubbed(item, passwords) for key, item in value.items()}
    return [scrubbed(item, passwords) for item in value] if isinstance(value, list) else value


def outcome_of(reply: Reply) -> Reply:
    return {key: reply[key] for key in _OUTCOME_FIELDS if key in reply}
