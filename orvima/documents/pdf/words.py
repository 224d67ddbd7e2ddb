"""What PDFium says is on a page: its visible words, the values in its form, and its ruled lines."""

import ctypes
import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import pypdfium2.raw as raw

from orvima.documents.model import unreadable
from orvima.documents.parts import Style, styled
from orvima.documents.pdf.geometry import DrawnRule, DrawnRules, PdfWord, Ruling

_MOST_CHARACTERS = 200_000
_MOST_OBJECTS = 20_000
_SMALLEST_SIZE = 1.5
_THICKEST_RULE = 2.5
_LARGEST_RISE = 6
# PDFium's codes for a hyphen at the end of a line.
HYPHENS = "\x02\ufffe"
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"})
# Left, bottom, right and top, as a PDF gives them.
Box = tuple[float, float, float, float]


class _Font(NamedTuple):
    size: float
    # The direction of writing, in degrees from the page's x axis.
    angle: int
    bold: bool
    is_white: bool


def _turned(x: float, y: float, angle: int) -> tuple[float, float]:
    """A point in the coordinates of text that runs in that direction."""
    if not angle:
        return x, -y
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    return x * cos + y * sin, x * sin - y * cos


def _turned_box(box: Box, angle: int) -> Box:
    """Left, top, right and bottom, in the coordinates of such text."""
    (x0, y0), (x1, y1) = _turned(box[0], box[1], angle), _turned(box[2], box[3], angle)
    return min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)


class _Draft:
    """A word whose characters are still coming."""

    def __init__(self, font: _Font, box: Box, word: PdfWord) -> None:
        self.font, self.box, self.word = font, box, word
        self.pieces: list[tuple[str, Style]] = []
        # In sizes of the font. It is less where PDFium has guessed at a space.
        self.widest_gap = 0.2

    def takes(self, char: str, font: _Font, left: float, right: float, baseline: float) -> bool:
        word, size = self.word, max(font.size, self.word.size)
        rise = word.baseline - baseline
        gap = max(left - word.right, word.left - right)
        if font.angle != self.font.angle or gap > self.widest_gap * size or abs(rise) > 0.7 * size:
            return False
        style: Style = ""
        if abs(rise) > 0.12 * size and font.size < 0.9 * word.size:
            style = "raised" if rise > 0 else "lowered"
        elif abs(rise) > 0.12 * size and word.size < 0.9 * font.size:  # As after the number of a footnote.
            self.pieces = [(text, "raised" if rise < 0 else "lowered") for text, _ in self.pieces]
            word.baseline, word.size = baseline, font.size
        elif abs(rise) > 0.4 * size or (font.is_white != self.font.is_white):
            return False
        self.pieces.append((char, style))
        self.widest_gap = 0.2
        word.left, word.right = min(word.left, left), max(word.right, right)
        return True


def words_of(page: Any, text: Any) -> dict[int, list[PdfWord]]:
    """The words that can be seen, by their direction."""
    words: dict[int, list[PdfWord]] = defaultdict(list)
    is_blank = _blank_test(page)
    for draft in _drafts(text.raw, page.get_bbox()):
        if not (draft.font.is_white and is_blank(draft.box)):
            written = styled(draft.pieces).translate(_LIGATURES)
            # A character beyond U+FFFF may come as two halves.
            draft.word.text = written.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            words[draft.font.angle].append(draft.word)
    return words


def _drafts(text: Any, visible: Box) -> list[_Draft]:
    if (count := raw.FPDFText_CountChars(text)) > _MOST_CHARACTERS:
        raise unreadable(f"a page has over {_MOST_CHARACTERS:,} characters")
    drafts: list[_Draft] = []
    fonts: dict[int, _Font] = {}
    rect, x, y = raw.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
    draft = None
    for at in range(count):
        char = chr(min(raw.FPDFText_GetUnicode(text, at), 0x10FFFF) or 0xFFFD)
        if char.isspace():
            if draft and raw.FPDFText_IsGenerated(text, at) == 1:
                draft.widest_gap = 0.14
            elif draft:
                draft.word.spaced, draft = True, None
            continue
        owner = raw.FPDFText_GetTextObject(text, at)
        key = ctypes.addressof(owner.contents) if owner else 0
        font = fonts.get(key) or fonts.setdefault(key, _font_at(text, at))
        raw.FPDFText_GetLooseCharBox(text, at, rect)
        box = (rect.left, rect.bottom, rect.right, rect.top)
        outside = box[2] < visible[0] or box[0] > visible[2] or box[3] < visible[1] or box[1] > visible[3]
        if outside or font.size < _SMALLEST_SIZE:
            continue
        raw.FPDFText_GetCharOrigin(text, at, x, y)
        start, baseline = _turned(x.value, y.value, font.angle)
        left, _, right, _ = _turned_box(box, font.angle)
        if font.angle % 90:
            left, right = start, start + font.size
        char = "-" if char in HYPHENS else char
        if draft and draft.takes(char, font, left, right, baseline):
            if font.is_white:
                draft.box = (*map(min, draft.box[:2], box[:2]), *map(max, draft.box[2:], box[2:]))  # type: ignore[assignment]
            continue
        draft = _Draft(font, box, PdfWord("", left, right, baseline, font.size, len(drafts), bold=font.bold))
        draft.pieces.append((char, ""))
        drafts.append(draft)
    return drafts


def _font_at(text: Any, at: int) -> _Font:
    matrix, name = raw.FS_MATRIX(), ctypes.create_string_buffer(128)
    raw.FPDFText_GetMatrix(text, at, matrix)
    size = raw.FPDFText_GetFontSize(text, at)
    angle = math.degrees(math.atan2(matrix.b, matrix.a)) + (180 if size < 0 else 0)
    nearest = round(angle / 90) * 90
    raw.FPDFText_GetFontInfo(text, at, name, len(name), None)
    colour = [ctypes.c_uint() for _ in range(4)]
    is_white = raw.FPDFText_GetFillColor(text, at, *colour) and (
        min(each.value for each in colour[:3]) > 245 or not colour[3].value
    )
    return _Font(
        abs(size) * math.hypot(matrix.c, matrix.d),
        (nearest if abs(angle - nearest) < 5 else round(angle)) % 360,
        any(each in name.value.lower() for each in (b"bold", b"cmbx", b"-medi")),
        bool(is_white),
    )


def _blank_test(page: Any) -> Callable[[Box], bool]:
    """Tells whether nothing is drawn in a box, as where white text stands on white. The page is drawn at first use."""
    drawn: list[Any] = []

    def is_blank(box: Box) -> bool:
        if not drawn:
            drawn.append(page.render(scale=min(1, 2000 / max(page.get_size())), grayscale=True))
        bitmap = drawn[0]
        convert = bitmap.get_posconv(page).to_bitmap
        (x0, x1), (y0, y1) = (sorted(pair) for pair in zip(convert(*box[:2]), convert(*box[2:]), strict=True))
        # Only the middle row, since the box may touch the lines above and below.
        start = min(max((y0 + y1) // 2, 0), bitmap.height - 1) * bitmap.stride
        x0, x1 = (min(max(each, 0), bitmap.width) * bitmap.n_channels for each in (x0 + 1, x1 - 1))
        return bool(min(bitmap.buffer[start + x0 : start + x1], default=0) > 240)

    return is_blank


def filled_in(page: Any, angle: int, first_order: int) -> Iterator[PdfWord]:
    """What was entered in a form's fields or typed over the page. Neither is part of the page's own text."""
    form = page.formenv.raw if page.formenv else None
    for at in range(min(raw.FPDFPage_GetAnnotCount(page), _MOST_OBJECTS)):
        annotation, rect = raw.FPDFPage_GetAnnot(page, at), raw.FS_RECTF()
        try:
            hidden = raw.FPDFAnnot_GetFlags(annotation) & (raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW)
            if (
                not hidden
                and (text := " ".join(_entry(form, annotation).split()))
                and raw.FPDFAnnot_GetRect(annotation, rect)
            ):
                left, top, right, bottom = _turned_box((rect.left, rect.bottom, rect.right, rect.top), angle)
                baseline = min((top + bottom) / 2 + 3.5, top + 16)
                yield PdfWord(text, left, min(right, left + 5 * len(text)), baseline, 10, first_order + 2 * at)
        finally:
            raw.FPDFPage_CloseAnnot(annotation)


def has_entries(page: Any) -> bool:
    return any(filled_in(page, 0, 0))


def _entry(form: Any, annotation: Any) -> str:
    kind = raw.FPDFAnnot_GetSubtype(annotation)
    if kind == raw.FPDF_ANNOT_FREETEXT:
        return _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
    if kind != raw.FPDF_ANNOT_WIDGET or not form:
        return ""
    field = raw.FPDFAnnot_GetFormFieldType(form, annotation)
    if field in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
        return "☒" if raw.FPDFAnnot_IsChecked(form, annotation) else "☐"
    if raw.FPDFAnnot_GetFormFieldFlags(form, annotation) & raw.FPDF_FORMFLAG_TEXT_PASSWORD:
        return ""
    return _string(raw.FPDFAnnot_GetFormFieldValue, form, annotation)


def _string(function: Callable[..., int], *args: object) -> str:
    buffer = (ctypes.c_ushort * (function(*args, None, 0) // 2))()
    function(*args, buffer, 2 * len(buffer))
    return bytes(buffer).decode("utf-16-le", "replace").rstrip("\0")


def _objects(page: Any, kind: int) -> Iterator[tuple[Any, Box]]:
    sides = [ctypes.c_float() for _ in range(4)]
    for at in range(min(raw.FPDFPage_CountObjects(page), _MOST_OBJECTS)):
        each = raw.FPDFPage_GetObject(page, at)
        if raw.FPDFPageObj_GetType(each) == kind and raw.FPDFPageObj_GetBounds(each, *sides):
            yield each, (sides[0].value, sides[1].value, sides[2].value, sides[3].value)


def ruling_of(page: Any, words: list[PdfWord], angle: int) -> Ruling:
    """The page's straight lines. The words that one runs through are marked as struck."""
    horizontal, vertical, edges = [], [], []
    for path, box in _objects(page, raw.FPDF_PAGEOBJ_PATH):
        left, top, right, bottom = _turned_box(box, angle)
        if bottom - top <= _THICKEST_RULE < right - left:
            horizontal.append(DrawnRule((top + bottom) / 2, left, right))
        elif right - left <= _THICKEST_RULE < bottom - top:
            vertical.append(DrawnRule((left + right) / 2, top, bottom))
        elif raw.FPDFPath_CountSegments(path) <= 5:  # A box, such as the shading of a row.
            edges += [DrawnRule(top, left, right), DrawnRule(bottom, left, right)]
    # A line that strikes text ends with it. Any other is a chart's, or a table's.
    starts, ends = (
        {round(getattr(word, side) / 4) + off for word in words for off in (-1, 0, 1)} for side in ("left", "right")
    )
    strokes = DrawnRules(
        each
        for each in horizontal + _chained(horizontal)
        if round(each.start / 4) in starts and round(each.end / 4) in ends
    )
    for word in words if horizontal else ():
        low, high, width = word.baseline - 0.42 * word.size, word.baseline - 0.18 * word.size, word.right - word.left
        word.struck = all(strokes.between(low, high, word.left + share * width) for share in (0.25, 0.75))
    return Ruling(DrawnRules(horizontal + edges), DrawnRules(vertical))


def _chained(rules: list[DrawnRule]) -> list[DrawnRule]:
    """A line through text is drawn in pieces, one for each size or font. These are the lines that pieces make."""
    # By where a line ends so far, and roughly where it lies.
    lines: dict[tuple[int, int], DrawnRule] = {}
    chains = []
    for rule in sorted(rules, key=lambda each: each.start):
        level = round(rule.at / _LARGEST_RISE)
        ends = ((round(rule.start) + x, level + y) for x in (0, -1, 1) for y in (0, -1, 1))
        line = rule
        if end := next((each for each in ends if each in lines), None):
            chains.append(line := lines.pop(end)._replace(end=rule.end))
        lines[round(rule.end), level] = line
    return chains


def picture_share(page: Any) -> float:
    """How much of the page its pictures cover."""
    width, height = page.get_size()
    kinds = (raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_FORM)
    area = sum(
        (box[2] - box[0]) * (box[3] - box[1])
        for kind in kinds
        for each, box in _objects(page, kind)
        if _has_picture(each)
    )
    return float(area / max(width * height, 1))


def _has_picture(each: Any, depth: int = 0) -> bool:
    if raw.FPDFPageObj_GetType(each) != raw.FPDF_PAGEOBJ_FORM or depth > 3:
        return bool(raw.FPDFPageObj_GetType(each) == raw.FPDF_PAGEOBJ_IMAGE)
    inner = (raw.FPDFFormObj_GetObject(each, at) for at in range(min(raw.FPDFFormObj_CountObjects(each), 50)))
    return any(_has_picture(one, depth + 1) for one in inner)
