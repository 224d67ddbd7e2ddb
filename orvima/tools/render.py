"""A reply's two forms: the dict without its empty fields, and the same facts as compact text."""

import json
from collections.abc import Callable, Collection
from typing import Any

from orvima.errors import Reply
from orvima.tools.untrusted import SENTENCES, is_untrusted, split_sentences, untrusted_fields
from orvima.urls import origin_of

# The long fields, which come last and each under a heading of its own.
PAGE_TEXT = (
    "changes", "meanwhile", "flashed", "invalid", "matches", "in_view", "page", "markdown", "messages", "result",
    "transcript", "videos", "chats", "text", "csv", "json", "request_headers", "request_body", "response_headers",
    "response_body",
)  # fmt: skip
_ALWAYS_KEPT = ("result",)
# The fields that hold whole replies. In any other, a dict that looks like a reply is only data.
_NESTED = ("steps", "pages")
# A held batch goes on by the same call, so only a program has use for its remaining steps.
_NOT_IN_TEXT = ("ok", "code", "verified", "untrusted", "image", "remaining")


def finished(reply: Reply) -> Reply:
    """Drop empty fields, put the long ones last, and mark untrusted text unless the tool says otherwise."""
    kept = {key: encodable(value) for key, value in reply.items() if value not in (None, "", []) or key in _ALWAYS_KEPT}
    if "result" in kept or untrusted_fields(kept):
        kept.setdefault("untrusted", True)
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
    """Untrusted text is indented under a heading that says so. Every line at the margin is Orvima's own."""
    marks = reply.get("untrusted", True)
    own = [{True: "ok, verified", False: "ok, not verified", None: "ok"}[reply.get("verified")]] if reply["ok"] else []
    details: list[str] = []
    blocks: list[str] = []
    for key, value in sorted(reply.items(), key=lambda item: item[0] != "error"):
        if key in _NOT_IN_TEXT:
            continue
        if key in PAGE_TEXT:
            blocks += [f"{key} (untrusted):", *_indented(value if isinstance(value, str) else _inline(value))]
        elif key in _NESTED and isinstance(value, list) and isinstance(value[0], dict) and "ok" in value[0]:
            if key == "steps" and "step" in value[0]:
                blocks[:0] = [
                    "steps (untrusted):",
                    *(f" {line}" for step in value for line in _step_lines(step, reply)),
                ]
                continue
            for number, inner in enumerate(value, 1):
                blocks += [f"{key} {number}:", *_indented(as_text(inner))]
        elif key in SENTENCES and isinstance(value, str):
            quoting, rest = split_sentences(_inline(value)) if marks else ("", _inline(value))
            if key == "error":
                own.append(f"error {reply['code']}: {rest}".rstrip())
            elif rest:
                own.append(f"{key}: {rest}")
            if quoting:
                details.append(f"{'cause' if key == 'error' else key}: {quoting}")
        else:
            items = _items(value)
            lines = [f"{key}:", *(f" {_inline(item)}" for item in items)] if items else [f"{key}: {_inline(value)}"]
            (details if marks and is_untrusted(key, value) else own).extend(lines)
    return "\n".join([*own, *(["details (untrusted):"] if details else []), *(f" {line}" for line in details), *blocks])


def _step_lines(step: Reply, batch: Reply) -> list[str]:
    """A line for a batch's step, and under it whatever the step read. The batch's own error has that of a step."""
    verdict = ("not verified" if step.get("verified") is False else "ok") if step["ok"] else step["code"]
    facts, blocks = [f"{step['step']} {step['tool'].removeprefix('browse_')}: {verdict}"], []
    for key, value in step.items():
        if key in (*_NOT_IN_TEXT, "step", "tool", "error") or (key == "url" and value == batch.get("url")):
            continue
        if key == "url" and origin_of(value) == origin_of(batch.get("url", "")):
            facts.append(f"url: {value.removeprefix(origin_of(value))}")
        elif key in _NESTED:
            blocks += _indented(as_text({"ok": True, key: value}).partition("\n")[2])
        elif key in PAGE_TEXT:
            text = value if isinstance(value, str) else _inline(value)
            blocks += [f" {key}:", *(f" {line}" for line in _indented(text))]
        else:
            facts.append(f"{key}: {', '.join(map(_inline, _items(value) or [value]))}")
    return ["; ".join(facts), *blocks]


def _items(value: Any) -> list[Any]:
    """The items of a list, or the lines of a text that has several."""
    return value if isinstance(value, list) else value.splitlines() if isinstance(value, str) and "\n" in value else []


def _indented(text: str) -> list[str]:
    return [f" {line}" for line in text.splitlines()]


def _inline(value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return " ".join(text.splitlines())
