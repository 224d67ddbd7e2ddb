"""A question in plain text, for a client's dialog or a terminal."""

import unicodedata

from orvima.gate.changes import Change
from orvima.gate.ledger import Question
from orvima.redact import shorten

_MOST_ROWS = 60
_MOST_CHANGES = 10
_ACTED = " The page looks the same, but the agent has used the site since."
_MOST_CHARS = 3000
_SUMMARY_ROWS, _SUMMARY_CHARS = 2, 60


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
    if question.changes is not None:
        lines.append("This replaces an earlier question." + (" What has changed:" if question.changes else _ACTED))
        lines += _listed([_change_line(each) for each in question.changes], _MOST_CHANGES)
    if rows := question.rows:
        lines.append("Details:")
        lines += _listed([f"{_line(each.label, 80)}: {_line(each.value, _MOST_CHARS)}" for each in rows], _MOST_ROWS)
    return "\n".join(lines)


def question_summary(question: Question) -> str:
    """The first details on one line, for a client that shows only the start of a question."""
    details = [_change_line(each) for each in question.changes or ()]
    details += [f"{_line(each.label, 80)}: {_line(each.value)}" for each in question.rows]
    rest = [f"{len(details) - _SUMMARY_ROWS} more in `orvima dashboard`"] if len(details) > _SUMMARY_ROWS else []
    return "; ".join([*(shorten(each, _SUMMARY_CHARS) for each in details[:_SUMMARY_ROWS]), *rest])


def _change_line(change: Change) -> str:
    label, before, after = _line(change.label, 80), _line(change.before), _line(change.after)
    if before and after:
        return f"{label}: was {before}, is now {after}"
    return f"{label}: {after} (new)" if after else f"{label}: {before} (gone)"


def _listed(lines: list[str], most: int) -> list[str]:
    rest = [f"and {len(lines) - most} more, which `orvima dashboard` shows"] if len(lines) > most else []
    return [f"  {each}" for each in lines[:most] + rest]
