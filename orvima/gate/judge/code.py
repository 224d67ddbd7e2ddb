"""Running code, in a terminal or a notebook. Code can do anything, so all but a few plain forms of it are held."""

import re

from orvima.gate.action import Tier, Verdict
from orvima.gate.judge.element_context import ElementContext
from orvima.gate.judge.text import read_label

# The same for both tiers, since a user's rule for a site names a reason.
RUNS_CODE = "It runs a command or a piece of code."
_COMMAND_START = r"(?:^|[;&|(`!%'\"]|\b(?:sudo|xargs|do|then|exec|nohup|time)\s(?:\s*-\S+)*)\s*(?:[\w/]*/|\\)?"
_DELETING = re.compile(
    "|".join(
        (
            _COMMAND_START
            + r"(?:rm|rmdir|unlink|shred|truncate|mkfs[.\w]*|wipefs|dropdb|userdel|erase|rd)(?:\s+[^\s=]|$)",
            r"\bdel\s+(?:/\w|\S*[*\\])|\bdd\s.*\bof=|\bremove-item\b|\s--?delete\b",
            r"\bgit\s+(?:rm|clean|reset\s+--hard|branch\s+-d|push\s.*(?:--force|-f\b))",
            # A tool's subcommand, as in `kubectl delete pod` and `aws s3 rm`.
            r"^[!%]?\s*[a-z][\w-]*(?:\s+[a-z][\w-]*){0,3}\s+(?:rm|rmi|delete|destroy|purge|prune)(?:-\w+)*(?:\s|$)",
            r"\b(?:rmtree|removedirs|rmdir|unlink|os\.remove|file\.remove|fs\.rm|rm_rf)(?:sync)?\s*\(",
            r"\.(?:delete_?(?:many|one|objects?|bucket)?|drop_?(?:database|table|all)|destroy_all)\s*\(",
            r"\b(?:drop\s+(?:table|database|schema)|delete\s+from|truncate\s+table|flush(?:all|db))\b",
        )
    ),
    re.IGNORECASE | re.MULTILINE,
)
_COMMENT = re.compile(r"^\s*(?:#|//|--\s).*", re.MULTILINE)
_MOST_READ = 50_000
# One line: arithmetic on numbers, printing that or plain words, or a look at the folder. No name or sign in it can
# reach other code, as `$x`, `{x}`, a pipe or a redirection could.
_NUMBER = r"\(*\d[\d.]*\)*"
_SUM = rf"{_NUMBER}(?: ?[-+*/%] ?{_NUMBER})*"
_HARMLESS = re.compile(
    rf"""{_SUM}|print\((?:{_SUM}|"[\w ,.?:-]*"|'[\w ,.?:-]*')\)|[!%](?:pwd|ls(?: [\w./-]+)*)""", re.ASCII
)
# Not known to be harmless, since more may run than is drawn. The request has the whole code, and is judged too.
RUNS_HARMLESS_CODE = Verdict(Tier.LOW, "It runs a line of code that only calculates or lists files.")


def is_harmless_code(code: str) -> bool:
    return len(code) <= 200 and bool(_HARMLESS.fullmatch(code))


def judge_cell(code: str) -> Verdict:
    """Not for a terminal, whose line may already hold text that was typed before a reload or in another tab."""
    return RUNS_HARMLESS_CODE if is_harmless_code(code) else judge_code(code)


def judge_code(code: str) -> Verdict:
    lines = (line[:1000].strip() for line in _COMMENT.sub("", code[:_MOST_READ]).splitlines())
    tier = Tier.DESTRUCTIVE if any(map(_DELETING.search, lines)) else Tier.OUTWARD
    return Verdict(tier, RUNS_CODE, kind="run code that does not plainly delete")


def may_run_code(context: ElementContext) -> bool:
    """The control is named as those are that run a cell or a query. Whether it does depends on the page."""
    if context.href or context.opens or context.takes_text or context.role in ("tab", "text", "treeitem", "option"):
        return False
    return any(read_label(each[:200]).text.has("run") for each in (context.name, context.tip))


def runs_several(context: ElementContext) -> bool:
    return read_label(context.name[:200]).text.has("several")
