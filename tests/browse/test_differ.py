"""Applying a reply's `changes` and `meanwhile` to the last outline gives the new outline."""

import random
import re
from pathlib import Path

import pytest

SCRIPT = Path(__file__).with_name("random_edits.js").read_text(encoding="utf-8")
STEPS = 12
CHANGE = re.compile(r'([-+~])(?: \(moved (?:after ".*?"|to the top)\))? (.*)')


def keys_of(line):
    """What a reader knows a line by: its refs, and the name with which each of the page's texts begins."""
    return set(re.findall(r"\[e\d+\]|\bw\d+", line))


def applied(outline, changes):
    """The lines that the changes bring, those that they leave in place, and how many of those they reword."""
    brought, kept, reworded = [], list(outline), 0
    for sign, text in (CHANGE.fullmatch(each).groups() for each in changes):
        if sign == "-":
            assert text in outline, f"{text} goes, and was not there"
            assert changes.count(f"- {text}") == 1
            gone = [text]
        else:
            brought.append(text)
            gone = [each for each in outline if sign == "~" and keys_of(each) & keys_of(text)]
            reworded += sign == "~" and not gone
        kept = [each for each in kept if each not in gone]
    return brought, kept, reworded


def lines_of(reply, *fields):
    return [line.strip() for field in fields for line in reply.get(field, "").splitlines()]


@pytest.mark.parametrize("seed", [1, 2, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(3, 13))])
def test_the_changes_turn_the_last_outline_into_the_new_one(web, seed):
    page = f"<button id=go style='position:fixed;right:0'>Go</button><div id=board></div><script>{SCRIPT}"
    web.open(f"{page}; start({random.Random(seed).randrange(2**31)})</script>")
    outline = lines_of(web.opened, "page")
    for _ in range(STEPS):
        reply = web.click(selector="#go")
        changes, now = lines_of(reply, "meanwhile", "changes"), lines_of(web.snapshot(), "page")
        print("\n".join(["BEFORE", *outline, "CHANGES", *changes, "AFTER", *now]))
        if not any(line.startswith("…") for line in changes):
            brought, kept, reworded = applied(outline, changes)
            # A block whose words are all new is a change, with nothing to show which line it was.
            replaced = [line for line in kept if line not in now and "[e" not in line]
            kept = [line for line in kept if line not in replaced]
            assert len(replaced) == reworded and sorted(brought + kept) == sorted(now)
            assert [line for line in now if line in kept] == kept
        outline = now
