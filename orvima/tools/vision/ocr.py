"""Reads and searches the text in an image: a cheap pass first, more while confidence is low, merged word by word."""

import difflib
import math
import time
import unicodedata
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from orvima.errors import OrvimaError, Reply
from orvima.tools.vision.images import Box, Pixels, load
from orvima.tools.vision.preprocessing import LETTER, ImageAnalysis, InkImage, letters
from orvima.tools.vision.tables import as_cells, has_table, with_signs, without_false_dashes
from orvima.tools.vision.tesseract import BLOCK, COLUMNS, SCATTERED, Line, Tesseract, Word, tesseract

_GARBLED = 60
_LOW_CONFIDENCE = 75
SURE = 85
# No further pass starts after this, so that a hard image still gets an answer.
_TIME_LIMIT_SECONDS = 30
_MIN_OVERLAP = 0.3
# A word that only the later pass saw needs this much confidence.
_MIN_NEW_WORD_CONFIDENCE = 60
WordInLine = tuple[Word, Line]
MAX_CHARACTERS = 20_000
_MAX_MATCHES = 50
_MIN_SIMILARITY = 0.8


class OcrResult(NamedTuple):
    lines: list[Line]
    passes: int
    skew: float
    # Most of what was read was nonsense, which has been left out.
    garbled: bool = False

    @property
    def doubtful(self) -> bool:
        return self.garbled or self.confidence < _LOW_CONFIDENCE

    @property
    def words(self) -> list[Word]:
        return [word for line in self.lines for word in line]

    @property
    def text(self) -> str:
        return "\n".join(" ".join(word.text for word in line) for line in self.lines)

    @property
    def confidence(self) -> float:
        return confidence(self.words)


def read(engine: Tesseract, colour: Pixels, extra_passes: int = 4) -> OcrResult:
    """Read an image. `extra_passes` limits the passes over the whole image after the first."""
    engine.warm_up(COLUMNS)
    analysis, began = ImageAnalysis(colour), time.monotonic()
    if analysis.blank:
        return OcrResult([], 0, 0)
    first = analysis.by_regions(LETTER)
    letter = min(max(analysis.letter, LETTER), 3 * LETTER)
    if table := has_table(first, letter):
        first = first.narrowed(letter, across=1.5)
    guess = OcrResult(_pass(engine, first, BLOCK if table else COLUMNS), 1, analysis.skew)
    reading = guess._replace(garbled=_is_garbled(guess.lines))

    def improved(image: InkImage, layout: int) -> OcrResult:
        ours, theirs = reading.lines, _pass(engine, image, layout)
        garbled = reading.garbled or _is_garbled(ours or theirs)
        if garbled:
            ours, theirs = _without_garbage(ours), _without_garbage(theirs)
        return OcrResult(_merged(ours, theirs, analysis.skew), reading.passes + 1, analysis.skew, garbled)

    # Finding columns makes Tesseract skip lone words, as on a button.
    if not reading.garbled and (rest := _unread_letters(first, reading.words)):
        reading = improved(rest, BLOCK)
    others = islice(_extra_passes(analysis), extra_passes)
    while (reading.garbled or reading.confidence < SURE) and time.monotonic() - began < _TIME_LIMIT_SECONDS:
        if not (another := next(others, None)):
            break
        reading = improved(*another)
    engine.warm_up(COLUMNS, BLOCK)
    if table:
        reading = reading._replace(lines=[as_cells(line) for line in without_false_dashes(reading.lines, first)])
    if not analysis.noise and abs(analysis.skew) < 3:  # In a noisy image, a speck would be read as a point.
        reading = reading._replace(lines=with_signs(reading.lines, first))
    return reading if reading.lines else guess._replace(passes=reading.passes)


def _extra_passes(analysis: ImageAnalysis) -> Iterator[tuple[InkImage, int]]:
    if captions := analysis.captions(LETTER * 1.3):
        yield captions, SCATTERED
    yield analysis.by_regions(LETTER * 1.6), COLUMNS
    yield analysis.unprocessed(LETTER * 1.3), COLUMNS
    yield analysis.by_surroundings(LETTER * 1.3), SCATTERED


def _is_garbled(lines: list[Line]) -> bool:
    return bool(lines) and confidence([word for line in lines for word in line]) < _GARBLED


def _without_garbage(lines: list[Line]) -> list[Line]:
    """Drop the nonsense read from a photograph's texture: lines with no confident word, and unconfident line ends."""
    kept = []
    for line in lines:
        if any(word.confidence >= SURE and _letters_in(word) > 2 for word in line):
            sure = [at for at, word in enumerate(line) if word.confidence >= _GARBLED]
            kept.append(line[sure[0] : sure[-1] + 1])
    return kept


def _pass(engine: Tesseract, image: InkImage, layout: int) -> list[Line]:
    lines = [[word for word in line if not _is_stray(word, line)] for line in engine.recognise(image, layout)]
    # Icons and specks are read as a few unsure characters.
    return [line for line in lines if max(map(_letters_in, line), default=0) > (0 if confidence(line) >= 50 else 2)]


def _letters_in(word: Word) -> int:
    return sum(map(str.isalnum, word.text))


def _is_stray(word: Word, line: Line) -> bool:
    border = "|" in word.text and word in (line[0], line[-1])
    return not _letters_in(word) and (border or (word.confidence < 50 and not set(word.text) & set("()")))


def _is_sure(word: Word) -> bool:
    """Whether a word needs no second reading. Numbers need more confidence; a large symbol may hide unread words."""
    if not _letters_in(word):
        return min(word.box.width, word.box.height) < 20
    return word.confidence >= (90 if any(map(str.isdigit, word.text)) else 60)


def _unread_letters(image: InkImage, words: list[Word]) -> InkImage | None:
    """An enlarged image of the letters that no confident word covers, or None if there are none."""
    marks = image.ink > 127
    boxes = [box for box in letters(marks)[1] if LETTER / 2 < box.height < 12 * LETTER]
    x, y, width, height = np.array(boxes, int).reshape(-1, 4).T
    xs, ys = image.points_in_source(x + width // 2, y + height // 2)
    left = np.ones(len(boxes), bool)
    for box in (word.box for word in words if _is_sure(word)):
        left &= (xs < box.x - 1) | (xs > box.x + box.width + 1) | (ys < box.y - 1) | (ys > box.y + box.height + 1)
    boxes = [boxes[at] for at in np.flatnonzero(left)]
    # Solid bars and empty frames are no reason to look again.
    if not any(0.15 < marks[_slices(box, 0)].mean() < 0.85 for box in boxes):
        return None
    ink = np.zeros_like(image.ink)
    for box in boxes:
        near = _slices(box, min(box.height, 40) * 0.6)  # With dots, accents and points.
        ink[near] = image.ink[near]
    for at in np.flatnonzero(~left):
        ink[y[at] : y[at] + height[at], x[at] : x[at] + width[at]] = 0
    return image._replace(ink=ink).narrowed(LETTER).scaled(1.5)


def _slices(box: Box, reach: float) -> tuple[slice, slice]:
    x, y, width, height, more = map(int, (*box, reach))
    return slice(max(y - more, 0), y + height + more), slice(max(x - more, 0), x + width + more)


def confidence(words: Line) -> float:
    """The words' mean confidence, weighted by their length."""
    return sum(word.confidence * len(word.text) for word in words) / max(_length(words), 1)


def _length(words: Line) -> int:
    return sum(len(word.text) for word in words)


def _merged(ours: list[Line], theirs: list[Line], skew: float) -> list[Line]:
    """Merge two passes, keeping the better words where both read the same place. `ours` gives the order."""
    if not ours:
        return theirs
    lines = [list(line) for line in ours]
    old = [(word, line) for line in lines for word in line]
    tops, heights = np.array([(word.box.y, word.box.height) for word, _ in old]).reshape(-1, 2).T
    for line in theirs:
        span = Box.around([word.box for word in line])
        level = (old[at] for at in np.flatnonzero((tops < span.y + span.height) & (tops + heights > span.y)))
        near = [(word, owner) for word, owner in level if word.box.overlap(span) > _MIN_OVERLAP and word in owner]
        for words, rivals in _overlap_groups(line, near):
            if not rivals:
                if confidence(words) > _MIN_NEW_WORD_CONFIDENCE and any(map(str.isalnum, words[0].text)):
                    _insert(words[0], lines, math.tan(math.radians(skew)))
            elif _beats(words, [word for word, _ in rivals]) and all(word in owner for word, owner in rivals):
                first, owner = rivals[0]
                at = owner.index(first)
                owner[at:at] = words
                for word, each in rivals:
                    del each[len(each) - 1 - each[::-1].index(word)]
    return [line for line in lines if line]


def _beats(words: Line, rivals: Line) -> bool:
    """Whether `words` is the better reading. A shorter reading is penalised, since it may cover only a part."""
    if len(words) < len(rivals) and "".join(each.text for each in words) == "".join(each.text for each in rivals):
        return False  # Tesseract loses spaces more often than it invents them.
    ratio = _length(words) / _length(rivals)
    return confidence(words) * min(ratio + 0.1, 1) > confidence(rivals) * min(1 / ratio + 0.1, 1)


def _overlap_groups(line: Line, near: list[WordInLine]) -> Iterator[tuple[Line, list[WordInLine]]]:
    """Group new words with the old words that cover the same place, since passes split words differently."""
    words: Line = []
    rivals: list[WordInLine] = []
    for word in line:
        touched = [each for each in near if each[0].box.overlap(word.box) > _MIN_OVERLAP]
        if words and not any(each in rivals for each in touched):
            yield words, rivals
            words, rivals = [], []
        words.append(word)
        rivals += [each for each in touched if each not in rivals]
    yield words, rivals


def _insert(word: Word, lines: list[Line], slope: float) -> None:
    """Insert a word into the nearest line at its height, or else into a new line."""

    def level(each: Word) -> float:
        return each.box.y + each.box.height / 2 - slope * (each.box.x + each.box.width / 2)

    beside = [
        (abs(other.box.x - word.box.x), line)
        for line in lines
        for other in line
        if abs(level(other) - level(word)) < min(word.box.height, other.box.height) * 0.7
    ]
    if beside:
        line = min(beside, key=lambda each: each[0])[1]
        line.insert(sum(other.box.x < word.box.x for other in line), word)
    else:
        below = (at for at, line in enumerate(lines) if line and level(line[0]) > level(word))
        lines.insert(next(below, len(lines)), [word])


class _Match(NamedTuple):
    words: Line
    line: Line
    exact: bool


def read_text(
    source: Path | bytes,
    program: str,
    language: str,
    *,
    max_words: int = 0,
    query: str | None = None,
    region: tuple[int, int, int, int] | None = None,
    placement: tuple[float, float, float] = (1, 0, 0),
) -> Reply:
    """The reply for reading or searching an image. `placement` is its scale and corner in the reply's coordinates."""
    pixels = load(source)
    if region:
        x, y, width, height = region
        if x >= pixels.shape[1] or y >= pixels.shape[0]:
            size = f"{pixels.shape[1]} by {pixels.shape[0]}"
            raise OrvimaError("bad_argument", f"That region is outside the image, which is {size} pixels.")
        pixels, placement = np.ascontiguousarray(pixels[y : y + height, x : x + width]), (1, x, y)
    reading = read(tesseract(program, language), pixels)
    lines = [[word._replace(box=word.box.placed(*placement)) for word in line] for line in reading.lines]
    reading = reading._replace(lines=lines)
    return _matches_reply(reading, query) if query else _text_reply(reading, max_words)


def compare_rotations(path: Path, program: str, language: str) -> Reply:
    engine, pixels = tesseract(program, language), load(path)
    turned = {degrees: np.ascontiguousarray(np.rot90(pixels, -degrees // 90)) for degrees in (0, 90, 180, 270)}
    readings = {degrees: read(engine, each, extra_passes=0) for degrees, each in turned.items()}
    best = max(readings, key=lambda degrees: _rotation_score(readings[degrees]))
    tried = [
        {"rotation": degrees, "confidence": round(each.confidence), "characters": len(each.text)}
        for degrees, each in readings.items()
    ]
    reading = readings[best] if readings[best].confidence >= SURE else read(engine, turned[best])
    return {"rotation": best if reading.lines else None, "rotations": tried} | _text_reply(reading, 0)


def _rotation_score(reading: OcrResult) -> float:
    """Score a rotation. Tesseract can read a column of sideways text, so only horizontal words count."""
    flat = (word for word in reading.words if len(word.text) > 1 and word.box.width > 0.8 * word.box.height)
    return sum(max(word.confidence - 60, 0) * len(word.text) for word in flat)


def _summary(reading: OcrResult, *notes: str) -> Reply:
    low = reading.doubtful
    doubt = "Some text may be misread or missed. If the picture is turned, use vision_compare_ocr."
    return {
        "confidence": round(reading.confidence),
        "low_confidence": low,
        "passes": reading.passes,
        "skew": round(reading.skew, 1) or None,
        "note": " ".join(filter(None, ["No text was found." if not reading.lines else doubt if low else "", *notes])),
    }


def _text_reply(reading: OcrResult, max_words: int) -> Reply:
    words, text = reading.words, reading.text
    cuts = (
        f"Only the first {max_words} of {len(words)} words have boxes." if 0 < max_words < len(words) else "",
        f"The text is cut to {MAX_CHARACTERS:,} of {len(text):,} characters." if text[MAX_CHARACTERS:] else "",
    )
    boxes = [{"text": word.text, **word.box.fields(), "confidence": round(word.confidence)} for word in words]
    return _summary(reading, *cuts) | {"text": text[:MAX_CHARACTERS], "words": boxes[:max_words]}


def _matches_reply(reading: OcrResult, query: str) -> Reply:
    if not (wanted := _folded(query)):
        raise OrvimaError("bad_argument", "query is blank.")
    matches = list(_exact(reading, wanted)) or list(_similar(reading, wanted))
    notes = (
        f"The first {_MAX_MATCHES} are listed." if matches[_MAX_MATCHES:] else "",
        "Nothing matches exactly; these are alike." if matches and not matches[0].exact else "",
        "That text was not found." if reading.lines and not matches else "",
    )
    listed = [
        {
            "text": " ".join(word.text for word in words),
            # For a phrase that wraps, box only its first line, so that the centre is on the text.
            **Box.around([word.box for word in words if word in line]).fields(center=True),
            "confidence": round(confidence(words)),
            "line": " ".join(word.text for word in line)[:200],
        }
        for words, line, _ in matches[:_MAX_MATCHES]
    ]
    found = bool(matches) and matches[0].exact
    return {"found": found, "count": len(matches)} | _summary(reading, *notes) | {"matches": listed}


def _folded(text: str) -> str:
    """Normalize for matching, ignoring case, spaces and the style of quotes and dashes."""
    plain = unicodedata.normalize("NFKC", text).casefold().translate(str.maketrans("‘’“”–—", "''\"\"--"))
    return "".join(plain.split())


def _exact(reading: OcrResult, wanted: str) -> Iterator[_Match]:
    """The exact matches, with whole words before parts of words."""
    located = [(word, line) for line in reading.lines for word in line]
    owners = [at for at, (word, _) in enumerate(located) for _ in _folded(word.text)]
    text, spans = "".join(_folded(word.text) for word, _ in located), {}
    start = text.find(wanted)
    while start >= 0:
        first, last = owners[start], owners[start + len(wanted) - 1]
        whole = _alphanumeric("".join(_folded(word.text) for word, _ in located[first : last + 1])) == _alphanumeric(
            wanted
        )
        if whole or first == last or not start or owners[start - 1] != first:
            spans[first, last] = whole
        start = text.find(wanted, start + len(wanted))
    for first, last in sorted(spans, key=lambda span: not spans[span]):
        yield _Match([word for word, _ in located[first : last + 1]], located[first][1], True)


def _alphanumeric(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def _similar(reading: OcrResult, wanted: str) -> Iterator[_Match]:
    def likeness(words: list[Word]) -> float:
        matcher = difflib.SequenceMatcher(None, _folded("".join(word.text for word in words)), wanted)
        return matcher.ratio() if matcher.real_quick_ratio() >= _MIN_SIMILARITY else 0

    for line in reading.lines:
        runs = (
            line[start:end] for start in range(len(line)) for end in range(start + 1, min(start + 12, len(line)) + 1)
        )
        if likeness(best := max(runs, key=likeness)) >= _MIN_SIMILARITY:
            yield _Match(best, line, False)
