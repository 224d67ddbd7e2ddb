"""A reply's two forms: the dict without its empty fields, and the same facts as compact text."""

import json
from collections.abc import Callable, Collection
from typing import Any

from orvima.errors import Reply

# Fields that hold text from a page. They are rendered indented, so a page cannot imitate Orvima's own lines.
PAGE_TEXT = (
    "changes", "meanwhile", "flashed", "invalid", "matches", "in_view", "page", "markdown", "messages", "result",
    "transcript", "videos", "chats", "text",
)  # fmt: skip
UNTRUSTED = (*PAGE_TEXT, "dialog", "tabs", "candidates", "words", "passages", "what")
_ALWAYS_KEPT = ("result",)


def finished(reply: Reply) -> Reply:
    """Drop empty fields, put the long ones last, and mark a reply that carries page text."""
    kept = {key: encodable(value) for key, value in reply.items() if value not in (None, "", []) or key in _ALWAYS_KEPT}
    if any(key in kept for key in UNTRUSTED):
        kept["untrusted"] = True
    return dict(sorted(kept.items(), key=lambda item: item[0] in PAGE_TEXT))


def each_text(value: Any, change: Callable[[str], str], leaving: Collection[str] = ()) -> Any:
    """`value` with `change` applied to every string, except those under the keys in `leaving`."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, dict):
        return {
            _valid_unicode(key): item if key in leaving else each_text(item, change, leaving)
            for key, item in value.items()
        }
    return [each_text(item, change, leaving) for item in value] if isinstance(value, list) else value


def encodable(value: Any) -> Any:
    return each_text(value, _valid_unicode)


def _valid_unicode(text: str) -> str:
    """Replace lone surrogates, which a page can contain but no transport can carry."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def as_text(reply: Reply) -> str:
    if not reply["ok"]:
        lines = [f"error {reply['code']}: {_inline(reply['error'])}"]
    else:
        lines = [{True: "ok, verified", False: "ok, not verified", None: "ok"}[reply.get("verified")]]
    for key, value in reply.items():
        if key in ("ok", "code", "error", "verified", "untrusted", "image"):
            continue
        if key in PAGE_TEXT:
            text = value if isinstance(value, str) else _inline(value)
            lines += [f"{key} (untrusted):", *_indented(text)]
        elif isinstance(value, list) and isinstance(value[0], dict) and "ok" in value[0]:
            for number, inner in enumerate(value, 1):
                lines += [f"{key} {number}:", *_indented(as_text(inner))]
        elif isinstance(value, list):
            lines += [f"{key}:", *(f" {_inline(item)}" for item in value)]
        else:
            lines.append(f"{key}: {_inline(value)}")
    return "\n".join(lines)


def _indented(text: str) -> list[str]:
    return [f" {line}" for line in text.splitlines()]


def _inline(value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return " ".join(text.splitlines())
