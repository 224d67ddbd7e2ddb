"""An HTML mail as text: what is visible, with its links, tables, lists and quotations."""

import itertools
import re
import warnings
from collections.abc import Callable, Iterator
from functools import partial

import attrs
from bs4 import BeautifulSoup
from bs4.element import NavigableString, PageElement, Tag

from orvima.documents.numerals import numeral
from orvima.documents.parts import Style, shifted

_UNSHOWN = {"script", "style", "title", "template"}
_HIDING = re.compile(
    r"(?:^|;)\s*(?:display\s*:\s*none|visibility\s*:\s*hidden|opacity\s*:\s*0(?![.\d]*[1-9])"
    r"|(?:max-)?height\s*:\s*0(?![.\d]*[1-9]).*overflow\s*:\s*hidden)",
    re.IGNORECASE | re.DOTALL,
)
_FONT_SIZE = re.compile(r"font-size\s*:\s*(?:([01](?:px|pt)|0[a-z%]*)\s*(?:[;!]|$))?", re.IGNORECASE)
_BLOCKS = {"p", "div", "br", "tr", "li", "table", "pre", "hr", "dt", "dd", *(f"h{n}" for n in range(7))}
# Invisible characters that senders use to pad the inbox preview.
_FILLER = re.compile("[\u034f\u00ad\u200b\ufeff]|(?<!\\w)\u200c")
_LONGEST_LINK = 500
_STRUCK = re.compile(r"text-decoration[^;]*line-through", re.IGNORECASE)
_ALIGNED = re.compile(r"vertical-align\s*:\s*(super|sub|top|text-top)", re.IGNORECASE)
_LONGEST_SHIFTED = 12
_LIST_STYLE = re.compile(r"(?:lower|upper)-(?:alpha|roman)")
_NUMERALS = {
    "a": "lowerLetter", "lower-alpha": "lowerLetter", "A": "upperLetter", "upper-alpha": "upperLetter",
    "i": "lowerRoman", "lower-roman": "lowerRoman", "I": "upperRoman", "upper-roman": "upperRoman",
}  # fmt: skip
# These stand on lines of their own until the quoted lines have their marks. A sender's own are removed.
_QUOTE_OPENS, _QUOTE_CLOSES = "\x02", "\x03"
_CONTROL_CODES = re.compile("[\x02\x03]")
_DEEPEST_QUOTE = 10
_LARGEST_SPAN = 50


@attrs.frozen
class _Cell:
    pieces: list[str]
    rows: int
    columns: int


@attrs.frozen
class _Place:
    """What an element passes down."""

    # Where text goes: to the message, or to a cell.
    pieces: list[str]
    tiny: bool = False
    preformatted: bool = False
    shift: Style = ""
    # The rows of the table around, if no other table is nested in it.
    rows: list[list[_Cell]] | None = None
    numbers: Iterator[str] | None = None


def visible_text(html: str) -> str:
    with warnings.catch_warnings(action="ignore"):
        soup = BeautifulSoup(html, "html.parser")
    lines, depth = [], 0
    for line in _FILLER.sub("", _text_of(soup)).splitlines():
        depth += (line == _QUOTE_OPENS) - (line == _QUOTE_CLOSES)
        if words := _CONTROL_CODES.sub("", line).split():
            lines.append("> " * min(depth, _DEEPEST_QUOTE) + " ".join(words))
    return "\n".join(lines)


def _text_of(root: Tag) -> str:
    """Iterative, since unclosed tags nest deeply. A function in the list ends an element."""
    whole = _Place([])
    todo: list[tuple[PageElement, _Place] | Callable[[], None]] = [(root, whole)]
    while todo:
        if callable(item := todo.pop()):
            item()
            continue
        node, place = item
        if type(node) is NavigableString and not place.tiny:
            text = _CONTROL_CODES.sub("", node if place.preformatted else re.sub(r"\s+", " ", node))
            place.pieces.append(_as_drawn(text, place))
        elif isinstance(node, Tag) and not _is_hidden(node):
            inner = _inside(node, place)
            opening, closing = _marks(node, place)
            inner.pieces.append(opening)
            if node.name == "table" and inner.rows is not None:
                todo.append(partial(_end_table, inner.rows, place.pieces))
            todo.append(partial(inner.pieces.append, closing))
            todo += [(child, inner) for child in reversed(node.contents)]
    return "".join(whole.pieces)


def _style(tag: Tag) -> str:
    return str(tag.get("style", ""))[:2000]


def _is_hidden(tag: Tag) -> bool:
    return tag.name in _UNSHOWN or tag.has_attr("hidden") or bool(_HIDING.search(_style(tag)))


def _number(tag: Tag, attribute: str) -> int:
    text = str(tag.get(attribute, "")).strip()
    return int(text) if text.isdecimal() and len(text) < 9 else 1


def _shift_of(tag: Tag) -> Style:
    how = aligned[1].lower() if (aligned := _ALIGNED.search(_style(tag))) else tag.name
    # Only cents are raised by being set at the top. Other text is just being aligned.
    is_cents = how.endswith("top") and re.fullmatch(r"\s*\d\d\s*", tag.string or "")
    return "lowered" if how == "sub" else "raised" if how in ("sup", "super") or is_cents else ""


def _as_drawn(text: str, place: _Place) -> str:
    """Small print is often set in a `sup`, and stays as it is."""
    if not place.shift or not 0 < len(bare := text.strip()) <= _LONGEST_SHIFTED:
        return text
    return text.replace(bare, shifted(bare, place.shift, "".join(place.pieces[-20:])[-40:]))


def _numbers(tag: Tag) -> Iterator[str]:
    styled_as = _LIST_STYLE.search(_style(tag))
    form = _NUMERALS.get(styled_as[0] if styled_as else str(tag.get("type")), "")
    return (numeral(number, form) for number in itertools.count(_number(tag, "start")))


def _inside(tag: Tag, place: _Place) -> _Place:
    # Layouts often set font-size 0 on a wrapper, and a real size inside it.
    if size := _FONT_SIZE.search(_style(tag)):
        place = attrs.evolve(place, tiny=bool(size[1]))
    match tag.name:
        case "pre":
            return attrs.evolve(place, preformatted=True)
        case "sup" | "sub" | "span" | "small" | "font" if shift := _shift_of(tag):
            return attrs.evolve(place, shift=shift)
        case "ol" | "ul":
            return attrs.evolve(place, numbers=_numbers(tag) if tag.name == "ol" else None)
        case "table":
            return attrs.evolve(place, rows=None if tag.find("table") else [[]])
        case "tr" if place.rows is not None:
            place.rows.append([])
        case "td" | "th" if place.rows is not None:
            rows, columns = (min(_number(tag, name), _LARGEST_SPAN) or 1 for name in ("rowspan", "colspan"))
            place.rows[-1].append(cell := _Cell([], rows, columns))
            return attrs.evolve(place, pieces=cell.pieces)
    return place


def _marks(tag: Tag, place: _Place) -> tuple[str, str]:
    """What stands before and after an element's text."""
    if tag.name == "blockquote":
        return f"\n{_QUOTE_OPENS}\n", f"\n{_QUOTE_CLOSES}\n"
    gap = "\n" if tag.name in _BLOCKS else " " if tag.name in ("td", "th") else ""
    bullet = "" if tag.name != "li" else f"{next(place.numbers)}. " if place.numbers else "- "
    if tag.name in ("del", "s", "strike") or _STRUCK.search(_style(tag)):
        return f"{gap}{bullet} ~~", f"~~ {_after(tag)}{gap}"
    return gap + bullet, _after(tag) + gap


def _after(tag: Tag) -> str:
    if tag.name == "img":
        return f" {_CONTROL_CODES.sub('', str(tag.get('alt', '')))} "
    link = "".join(str(tag.get("href", "")).split()) if tag.name == "a" else ""
    worth = link.startswith(("http:", "https:")) and link != (tag.string or "").strip()
    return f" <{link}>" if worth and len(link) <= _LONGEST_LINK else " <long link>" if worth else ""


def _end_table(rows: list[list[_Cell]], pieces: list[str]) -> None:
    """Mail is laid out with tables. One is data, and keeps its columns, if two rows have two things each."""
    grid = [row for row in _grid(rows) if any(row.values())]
    if sum(sum(map(bool, row.values())) > 1 for row in grid) < 2:
        pieces += ["".join(piece for cell in row for piece in cell.pieces) + "\n" for row in rows]
        return
    used = sorted({column for row in grid for column, text in row.items() if text})
    pieces += [f"| {' | '.join(row.get(column, '') for column in used)} |\n" for row in grid]


def _grid(rows: list[list[_Cell]]) -> list[dict[int, str]]:
    """Each row's text by column. A cell that spans rows is read in each."""
    grid: list[dict[int, str]] = [{} for _ in rows]
    for number, cells in enumerate(rows):
        column = 0
        for cell in cells:
            while column in grid[number]:
                column += 1
            text = " ".join(_FILLER.sub("", _CONTROL_CODES.sub("", "".join(cell.pieces))).split()).replace("|", "\\|")
            for row in grid[number : number + cell.rows]:
                row.update({column + extra: "" if extra else text for extra in range(cell.columns)})
    return grid
