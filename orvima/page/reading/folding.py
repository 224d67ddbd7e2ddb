"""Folds the header, menus and footer that the model has seen on a site's last page into one line."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from orvima.cdp.connection import Json
from orvima.page.reading.naming import controls_in, phrases_in
from orvima.page.state.frames import Document
from orvima.page.state.menus import MenuLine
from orvima.page.state.page import Page
from orvima.redact import shorten

_MOST_GONE = 4


def carry_refs(page: Page, document: Document, origin: str, menu_lines: Sequence[Json]) -> None:
    """Give each control of the menus the ref that it had on the site's earlier pages."""
    for local, key in _known_again(menu_lines):
        if number := page.menus.numbers.get((origin, key)):
            page.services.refs.carry(number, document, local)


def keep_refs(page: Page, document: Document, origin: str, menu_lines: Sequence[Json]) -> None:
    for local, key in _known_again(menu_lines):
        page.menus.keep_number(origin, key, page.services.refs.number(document, local, document.alive))


def _known_again(menu_lines: Sequence[Json]) -> Iterator[tuple[int, str]]:
    controls = [control for line in menu_lines for control in line["controls"]]
    counts, seen = Counter(key for _, key in controls), Counter[str]()
    for local, key in controls:
        # Links that are alike lead to one place. Other controls that are alike cannot be told apart.
        if counts[key] == 1 or key.startswith("to\0"):
            seen[key] += 1
            yield local, f"{key}\0{seen[key]}"


def folded(lines: Sequence[str], menus: dict[int, MenuLine], told: Sequence[MenuLine], is_cut: bool) -> list[str]:
    """`menus` has the menus' lines by their index in `lines`, and `told` those that the model has seen."""
    same = {at for at, line in menus.items() if line in told}
    if not same:
        return list(lines)
    # Where the outline was cut, what came later on the last page may still be there.
    earlier = told[: max(told.index(menus[at]) for at in same)] if is_cut else told
    text = "\n".join(lines[at] for at in sorted(same))
    refs = f" ({_ranges(text)} still work)" if next(controls_in(text), None) else ""
    gone = _gone([line for line in earlier if line not in menus.values()], lines)
    fold = f"… header, menus and footer as before{refs}{gone}; browse_snapshot shows them"
    if len(fold) >= len(text):
        return list(lines)
    return [fold if at in same else line for at, line in enumerate(lines) if at not in same or at == min(same)]


def _ranges(text: str) -> str:
    numbers = sorted({int(each.ref[1:]) for each in controls_in(text)})
    runs = ([number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]))
    return ", ".join(f"e{run[0]}" + f"-e{run[-1]}" * (len(run) > 1) for run in runs)


def _gone(missing: Sequence[MenuLine], lines: Sequence[str]) -> str:
    """Words that the menus have lost. A line that only changed its state or its count shows in its new form."""

    def shape(words: str) -> str:
        return re.sub(r"\d+", "0", words)

    present = {shape(words) for line in lines for words in phrases_in(line)}
    phrases = (words for line in missing if not line.shown.endswith(":") for words in phrases_in(line.shown))
    gone = list(dict.fromkeys(words for words in phrases if shape(words) not in present))
    named = ", ".join(json.dumps(shorten(words, 30), ensure_ascii=False) for words in gone[:_MOST_GONE])
    rest = f" and {len(gone) - _MOST_GONE} more" * (len(gone) > _MOST_GONE)
    return f", but without {named}{rest}" if gone else ""
