"""Turns a page's words into headings, paragraphs and tables, in the order of reading."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from orvima.documents.model import DocumentLine, text_line
from orvima.documents.pdf.columns import regions
from orvima.documents.pdf.geometry import (
    PdfWord,
    Row,
    Ruling,
    Span,
    has_spaces,
    is_item,
    joined,
    spans_of,
    with_neighbours,
)
from orvima.documents.pdf.tables import table_at

_LONGEST_HEADING = 150


def laid_out(words: list[PdfWord], ruling: Ruling) -> Iterator[DocumentLine]:
    sizes: Counter[int] = Counter()
    for word in words:
        sizes[round(word.size)] += len(word.text)
    body = max(sizes, key=sizes.__getitem__, default=0)
    # The programs that write no spaces are those that break words.
    hyphenates = not has_spaces(words)
    for rows in regions(spans_of(words, ruling), ruling):
        widened = with_neighbours(rows)
        free = at = 0
        while at < len(rows):
            if len(widened[at]) > 1 and (found := table_at(rows, widened, at, free, ruling)):
                taken, lines = found
                yield from _paragraphs(rows[free : taken.start], body, hyphenates)
                yield from lines
                free = at = taken.stop
            else:
                at += 1
        yield from _paragraphs(rows[free:], body, hyphenates)


def _paragraphs(rows: list[Row], body: float, hyphenates: bool) -> Iterator[DocumentLine]:
    lines = [Span([word for span in row for word in span.words]) for row in rows]
    steps = sorted((b.baseline - a.baseline) / b.size for a, b in pairwise(lines))
    widest_step = min(max(1.2 * steps[len(steps) // 4], 1.35), 2.5) if steps else 0
    paragraphs: list[list[Span]] = []
    for at, line in enumerate(lines):
        ends = sorted(each.right for each in lines[max(at - 4, 0) : at + 3])
        is_spread = any(
            b.left - a.right > 3 * a.size for row in rows[max(at - 1, 0) : at + 1] for a, b in pairwise(row)
        )
        if paragraphs and not is_spread and _wraps(paragraphs[-1][-1], line, ends, widest_step):
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
    for paragraph in paragraphs:
        text, scale = joined((line.text for line in paragraph), hyphenates), paragraph[0].size / (body or 1)
        level = 0 if scale < 1.15 or len(text) > _LONGEST_HEADING else 1 if scale >= 1.7 else 2
        yield text_line(text, level)


def _wraps(last: Span, line: Span, ends: list[float], widest_step: float) -> bool:
    """Whether a line is the next of a paragraph: its first word had no room on the one above."""
    if abs(last.size - line.size) > 0.12 * line.size or line.baseline - last.baseline > widest_step * line.size:
        return False
    if is_item(line.text) or last.width < 8 * last.size or "…" in last.text or not any(map(str.isalpha, last.text)):
        return False
    is_full = last.right + line.words[0].right - line.left + line.size > ends[-1]
    # The longest line of an address or a list is full too, so a short one needs more evidence.
    has_margin = len(last.words) > 4 and len(ends) > 2 and ends[-1] - ends[-3] < 3 * line.size
    starts_anew = line.text[0].isupper() or line.text[0].isdigit()
    return is_full and (last.width > 25 * last.size or not starts_anew or has_margin)
