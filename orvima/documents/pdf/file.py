"""A PDF whose pages are read one at a time, so that the first costs the same however many follow."""

import math
from contextlib import closing
from itertools import combinations
from pathlib import Path
from statistics import median
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from orvima.documents.model import DocumentLine, Ocr, OcrWord, Opened, encrypted, note, unreadable
from orvima.documents.pdf.geometry import PdfWord, Ruling
from orvima.documents.pdf.layout import laid_out
from orvima.documents.pdf.words import HYPHENS, filled_in, has_entries, picture_share, ruling_of, words_of

# A scan may bear a line of real text, such as the scanner's name or a page number.
_MOST_CHARS_ON_A_SCAN = 120
_MOST_OBJECTS_ON_A_BLANK_PAGE = 10
_OCR_DOTS_PER_INCH = 200
_MOST_OCR_PIXELS = 12_000_000
_SCAN = "This page is a scan or a picture. Reading it needs OCR: install Orvima's vision extra and Tesseract."


class Pdf(Opened):
    def __init__(self, content: Path | bytes) -> None:
        self._content = content
        self._pdf: Any = None
        self._pages = len(self._open())
        self.title = self._open().get_metadata_value("Title")

    def __len__(self) -> int:
        return self._pages

    def _open(self) -> Any:
        if self._pdf is None:
            try:
                self._pdf = pdfium.PdfDocument(self._content)
            except pdfium.PdfiumError as error:
                if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                    raise encrypted() from None
                raise unreadable("it is a damaged or incomplete PDF") from None
            if self._pdf.get_formtype() != raw.FORMTYPE_NONE:
                self._pdf.init_forms()
        return self._pdf

    def rest(self) -> None:
        if self._pdf is not None:
            self._pdf.close()
        self._pdf = None

    def rough_text(self, part: int) -> str | None:
        try:
            with closing(self._open()[part]) as page:
                text: str = page.get_textpage().get_text_range()
                is_all = len(text) > _MOST_CHARS_ON_A_SCAN and not has_entries(page)
                return text.translate(dict.fromkeys(map(ord, HYPHENS))) if is_all else None
        except pdfium.PdfiumError:
            return None

    def lines(self, part: int, ocr: Ocr | None) -> list[DocumentLine]:
        name = DocumentLine("part", (f"Page {part + 1} of {self._pages}",))
        try:
            with closing(self._open()[part]) as page:
                return [name, *_lines_of(page, ocr)]
        except pdfium.PdfiumError:
            return [name, note("This page is damaged.")]


def _lines_of(page: Any, ocr: Ocr | None) -> list[DocumentLine]:
    words = words_of(page, page.get_textpage())
    angles = sorted(words, key=lambda angle: -len(words[angle])) or [page.get_rotation()]
    main = words[angles[0]]
    text = "".join(word.text for each in words.values() for word in each)
    ruling = ruling_of(page, main, angles[0])
    main += filled_in(page, angles[0], sum(map(len, words.values())) + 1)
    lines = [*laid_out(main, ruling), *(line for angle in angles[1:] for line in laid_out(words[angle], Ruling()))]
    # A font that does not say which letters its shapes are gives nonsense.
    is_garbled = sum(not char.isprintable() or char == "\ufffd" for char in text) > len(text) / 4
    is_drawn = not lines and raw.FPDFPage_CountObjects(page) > _MOST_OBJECTS_ON_A_BLANK_PAGE
    is_scan = len(text) < _MOST_CHARS_ON_A_SCAN and picture_share(page) > (0.4 if lines else 0.02)
    if not (is_garbled or is_drawn or is_scan):
        return lines or [note("This page is blank.")]
    lines = [] if is_garbled else lines
    if not ocr:
        return [note(_SCAN), *lines]
    if not (recognised := _recognised(page, ocr)):
        return [note("This page is a picture in which OCR found no text."), *lines]
    return [note("This page is a scan, read by OCR. Check figures that matter."), *laid_out(recognised, Ruling())]


def _recognised(page: Any, ocr: Ocr) -> list[PdfWord]:
    scale = min(_OCR_DOTS_PER_INCH / 72, math.sqrt(_MOST_OCR_PIXELS / max(math.prod(page.get_size()), 1)))
    bitmap = page.render(scale=scale, grayscale=True)
    pixels = bytes(bitmap.buffer)
    rows = (pixels[at : at + bitmap.width] for at in range(0, len(pixels), bitmap.stride))
    lines = ocr(b"P5 %d %d 255\n" % (bitmap.width, bitmap.height) + b"".join(rows))
    tilt = median([_tilt(line) for line in lines if len(line) > 3] or [0])
    usual = median([max(word.height for word in line) for line in lines] or [0])
    words: list[PdfWord] = []
    for line in lines:
        height = max(word.height for word in line)
        size = (usual if 0.6 < height / usual < 1.4 else height) * 1.1 / scale
        baseline = median(word.top + word.height - tilt * word.left for word in line) / scale
        for word in line:
            left = (word.left + tilt * word.top) / scale
            words.append(PdfWord(word.text, left, left + word.width / scale, baseline, size, len(words), spaced=True))
    return words


def _tilt(line: list[OcrWord]) -> float:
    slopes = (
        (b.top + b.height - a.top - a.height) / (b.left - a.left) for a, b in combinations(line, 2) if b.left != a.left
    )
    return median([*slopes, 0])
