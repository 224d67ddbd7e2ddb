"""The replies of the tools that read text in one picture."""

import difflib
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from orvima.errors import OrvimaError, Reply
from orvima.tools.vision import ocr
from orvima.tools.vision.merging import confidence
from orvima.tools.vision.pictures import Box, load
from orvima.tools.vision.tesseract import Line, Word, tesseract

MOST_CHARACTERS = 20_000
_MOST_MATCHES = 50
_ALIKE = 0.8


class _Match(NamedTuple):
    words: Line
    line: Line
    exact: bool


def read(
    source: Path | bytes,
    program: str,
    language: str,
    *,
    max_words: int = 0,
    query: str | None = None,
    region: tuple[int, int, int, int] | None = None,
    placement: tuple[float, float, float] = (1, 0, 0),
) -> Reply:
    """`placement` is the picture's scale, and the x and y of its corner, in the coordinates that are wanted."""
    pixels = load(source)
    if region:
        x, y, width, height = region
        if x >= pixels.shape[1] or y >= pixels.shape[0]:
            size = f"{pixels.shape[1]} by {pixels.shape[0]}"
            raise OrvimaError("bad_argument", f"That region is outside the image, which is {size} pixels.")
        pixels, placement = np.ascontiguousarray(pixels[y : y + height, x : x + width]), (1, x, y)
    reading = ocr.read(tesseract(program, language), pixels)
    lines = [[word._replace(box=word.box.placed(*placement)) for word in line] for line in reading.lines]
    reading = reading._replace(lines=lines)
    return _found(reading, query) if query else _whole(reading, max_words)


def compare_rotations(path: Path, program: str, language: str) -> Reply:
    engine, pixels = tesseract(program, language), load(path)
    turned = {degrees: np.ascontiguousarray(np.rot90(pixels, -degrees // 90)) for degrees in (0, 90, 180, 270)}
    readings = {degrees: ocr.read(engine, each, further=0) for degrees, each in turned.items()}
    best = max(readings, key=lambda degrees: _merit(readings[degrees]))
    tried = [
        {"rotation": degrees, "confidence": round(each.confidence), "characters": len(each.text)}
        for degrees, each in readings.items()
    ]
    reading = readings[best] if readings[best].confidence >= ocr.SURE else ocr.read(engine, turned[best])
    return {"rotation": best if reading.lines else None, "rotations": tried} | _whole(reading, 0)


def _merit(reading: ocr.OcrResult) -> float:
    """Tesseract can read a column of sideways text, so only words that lie flat count."""
    flat = (word for word in reading.words if len(word.text) > 1 and word.box.width > 0.8 * word.box.height)
    return sum(max(word.confidence - 60, 0) * len(word.text) for word in flat)


def _summary(reading: ocr.OcrResult, *notes: str) -> Reply:
    low = reading.doubtful
    doubt = "Some text may be misread or missed. If the picture is turned, use vision_compare_ocr."
    return {
        "confidence": round(reading.confidence),
        "low_confidence": low,
        "passes": reading.passes,
        "skew": round(reading.skew, 1) or None,
        "note": " ".join(filter(None, ["No text was found." if not reading.lines else doubt if low else "", *notes])),
    }


def _whole(reading: ocr.OcrResult, max_words: int) -> Reply:
    words, text = reading.words, reading.text
    cuts = (
        f"Only the first {max_words} of {len(words)} words have boxes." if 0 < max_words < len(words) else "",
        f"The text is cut to {MOST_CHARACTERS:,} of {len(text):,} characters." if text[MOST_CHARACTERS:] else "",
    )
    boxes = [{"text": word.text, **word.box.fields(), "confidence": round(word.confidence)} for word in words]
    return _summary(reading, *cuts) | {"text": text[:MOST_CHARACTERS], "words": boxes[:max_words]}


def _found(reading: ocr.OcrResult, query: str) -> Reply:
    if not (wanted := _folded(query)):
        raise OrvimaError("bad_argument", "query is blank.")
    matches = list(_exact(reading, wanted)) or list(_alike(reading, wanted))
    notes = (
        f"The first {_MOST_MATCHES} are listed." if matches[_MOST_MATCHES:] else "",
        "Nothing matches exactly; these are alike." if matches and not matches[0].exact else "",
        "That text was not found." if reading.lines and not matches else "",
    )
    listed = [
        {
            "text": " ".join(word.text for word in words),
            # Of a phrase that wraps, the part on its first line, so that the centre is on the text.
            **Box.around([word.box for word in words if word in line]).fields(center=True),
            "confidence": round(confidence(words)),
            "line": " ".join(word.text for word in line)[:200],
        }
        for words, line, _ in matches[:_MOST_MATCHES]
    ]
    found = bool(matches) and matches[0].exact
    return {"found": found, "count": len(matches)} | _summary(reading, *notes) | {"matches": listed}


def _folded(text: str) -> str:
    """Case, spaces and the style of quotes and dashes do not count."""
    plain = unicodedata.normalize("NFKC", text).casefold().translate(str.maketrans("‘’“”–—", "''\"\"--"))
    return "".join(plain.split())


def _exact(reading: ocr.OcrResult, wanted: str) -> Iterator[_Match]:
    """Whole words come before parts of words."""
    housed = [(word, line) for line in reading.lines for word in line]
    owners = [at for at, (word, _) in enumerate(housed) for _ in _folded(word.text)]
    text, spans = "".join(_folded(word.text) for word, _ in housed), {}
    start = text.find(wanted)
    while start >= 0:
        first, last = owners[start], owners[start + len(wanted) - 1]
        whole = _letters("".join(_folded(word.text) for word, _ in housed[first : last + 1])) == _letters(wanted)
        if whole or first == last or not start or owners[start - 1] != first:
            spans[first, last] = whole
        start = text.find(wanted, start + len(wanted))
    for first, last in sorted(spans, key=lambda span: not spans[span]):
        yield _Match([word for word, _ in housed[first : last + 1]], housed[first][1], True)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def _alike(reading: ocr.OcrResult, wanted: str) -> Iterator[_Match]:
    def likeness(words: list[Word]) -> float:
        matcher = difflib.SequenceMatcher(None, _folded("".join(word.text for word in words)), wanted)
        return matcher.ratio() if matcher.real_quick_ratio() >= _ALIKE else 0

    for line in reading.lines:
        runs = (
            line[start:end] for start in range(len(line)) for end in range(start + 1, min(start + 12, len(line)) + 1)
        )
        if likeness(best := max(runs, key=likeness)) >= _ALIKE:
            yield _Match(best, line, False)
