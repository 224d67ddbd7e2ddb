"""A question in plain text, for a client's dialog or a terminal."""

import unicodedata

from orvima.gate.ledger import Question
from orvima.redact import shorten

_MOST_FIELDS = 20
_MOST_CHARS = 3000


def _line(text: str, most: int = 300) -> str:
    """Flatten a page's text, so that it cannot start a line, move the cursor or reverse the writing direction."""
    shown = text[: 2 * most].strip().replace("\n", " ⏎ ")
    plain = "".join(" " if unicodedata.category(each) in ("Cc", "Cf", "Cs") else each for each in shown)
    cut = f" ({len(text) - most} more characters)" if len(text) > most + 1 else ""
    return shorten(" ".join(plain.split()), most) + cut


def question_text(question: Question) -> str:
    action = question.action
    if question.asks_for_help:
        return f"The agent asks for your help on {_line(action.site)}:\n  {_line(action.what, 1000)}"
    lines = [f"Allow this on {_line(action.site)}?", f"  {_line(action.what)}", _line(question.verdict.reason)]
    if action.nearby_text:
        lines.append(f"Context: {_line(action.nearby_text, 800)}")
    if action.sends:
        fields = list(action.sends.items())
        lines.append("It will send:")
        lines += [f"  {_line(name, 60)}: {_line(value, _MOST_CHARS)}" for name, value in fields[:_MOST_FIELDS]]
        if len(fields) > _MOST_FIELDS:
            lines.append(f"  and {len(fields) - _MOST_FIELDS} more fields")
    return "\n".join(lines)
