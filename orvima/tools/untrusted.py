"""Which words of a reply may come from outside Orvima: from a page, a file, a mail or a service.

A field's text is untrusted unless the field is listed here, so a new field is marked without anyone remembering to.
"""

import re
from typing import Any

from orvima.errors import Reply

# Orvima's own identifiers and fixed words, and the caller's own arguments.
_OWN_FIELDS = frozenset(
    {"code", "tool", "tab", "current", "closed", "ref", "cursor", "state", "tier", "image", "remaining"}
)
# Orvima's sentences. A message puts outside words in quotation marks, unless they are an address.
SENTENCES = frozenset(
    {"error", "note", "more", "warning", "reason", "approval", "progress", "picked_up", "other_calls"}
)
# The end of a quotation, a cut, a sign of an address or a file's name, or a ref after an element's role or tag.
_OUTSIDE = re.compile(r'["”…/]|(?<=[^\W\d])\.(?=\w)|(?<=\w)\.(?=[^\W\d])|(?<=\S )\[(?:f\d+:)?e\d+\]')
# An address with no host, such as `mailto:…`, can hold spaces, so nothing shows where it ends.
_OPEN_ENDED = re.compile(r"(?<!\S)(?!f\d+:e\d|(?:blob:)?(?:https?|wss?)://|about:blank[.,]?(?: |$))[a-z][a-z\d+.-]*:\S")
_QUOTATION = re.compile(r"""“[^“”]*”|"(?:[^"\\]|\\.)*"|(?<!\w)'[^']*'(?!\w)""")
_OWN_QUOTATIONS = re.compile(r'(?<=cursor )"[\w.]+"|\bhub\.log\b')
_SENTENCE_END = re.compile(r"[.!?] (?=[A-Z]|browse_)")


def split_sentences(message: str) -> tuple[str, str]:
    """The part of a message that may hold outside words, and Orvima's own sentences after it."""
    bare = _OWN_QUOTATIONS.sub(lambda own: "_" * len(own[0]), message)
    if _OPEN_ENDED.search(_QUOTATION.sub("_", bare)):
        return message, ""
    last = max((each.end() for each in _OUTSIDE.finditer(bare)), default=None)
    if last is None:
        return "", message
    end = _SENTENCE_END.search(bare, last)
    return (message[: end.end() - 1], message[end.end() :]) if end else (message, "")


def is_untrusted(field: str, value: Any) -> bool:
    if field in SENTENCES and isinstance(value, str):
        return bool(split_sentences(value)[0])
    return field not in _OWN_FIELDS and _has_text(value)


def untrusted_fields(reply: Reply) -> list[str]:
    return [field for field, value in reply.items() if is_untrusted(field, value)]


def _has_text(value: Any) -> bool:
    return isinstance(value, str | dict) or (isinstance(value, list) and any(map(_has_text, value)))
