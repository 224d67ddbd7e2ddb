"""Reads an image in passes: a cheap one, then others for as long as the result is in doubt."""

import time
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from orvima.tools.vision.figures import as_cells, has_table, with_signs, without_phantoms
from orvima.tools.vision.merging import confidence, merged
from orvima.tools.vision.pictures import Box, Pixels
from orvima.tools.vision.preparing import LETTER, Study, letters
from orvima.tools.vision.sheet import Sheet
from orvima.tools.vision.tesseract import BLOCK, COLUMNS, SCATTERED, Line, Tesseract, Word

_GARBLED = 60
_LOW_CONFIDENCE = 75
SURE = 85
# No further pass starts after this, so that a hard image still gets an answer.
_PATIENCE_SECONDS = 30


class OcrResult(NamedTuple):
    lines: list[Line]
    passes: int
    skew: float
    # Most of what was read was nonsense, and has been left out.
    sifted: bool = False

    @property
    def doubtful(self) -> bool:
        return self.sifted or self.confidence < _LOW_CONFIDENCE

    @property
    def words(self) -> list[Word]:
        return [word for line in self.lines for word in line]

    @property
    def text(self) -> str:
        return "\n".join(" ".join(word.text for word in line) for line in self.lines)

    @property
    def confidence(self) -> float:
        return confidence(self.words)


def read(engine: Tesseract, colour: Pixels, further: int = 4) -> OcrResult:
    """`further` bounds the passes over the whole image after the first."""
    engine.warm_up(COLUMNS)
    study, began = Study(colour), time.monotonic()
    if study.blank:
        return OcrResult([], 0, 0)
    first = study.by_regions(LETTER)
    letter = min(max(study.letter, LETTER), 3 * LETTER)
    if table := has_table(first, letter):
        first = first.narrowed(letter, across=1.5)
    guess = OcrResult(_pass(engine, first, BLOCK if table else COLUMNS), 1, study.skew)
    reading = guess._replace(sifted=_is_garbled(guess.lines))

    def improved(sheet: Sheet, layout: int) -> OcrResult:
        ours, theirs = reading.lines, _pass(engine, sheet, layout)
        sifted = reading.sifted or _is_garbled(ours or theirs)
        lines = merged(*((_sifted(ours), _sifted(theirs)) if sifted else (ours, theirs)), study.skew)
        return OcrResult(lines, reading.passes + 1, study.skew, sifted)

    # Finding columns makes Tesseract skip lone words, as on a button.
    if not reading.sifted and (rest := _doubtful(first, reading.words)):
        reading = improved(rest, BLOCK)
    others = islice(_further_passes(study), further)
    while (reading.sifted or reading.confidence < SURE) and time.monotonic() - began < _PATIENCE_SECONDS:
        if not (another := next(others, None)):
            break
        reading = improved(*another)
    engine.warm_up(COLUMNS, BLOCK)
    if table:
        reading = reading._replace(lines=[as_cells(line) for line in without_phantoms(reading.lines, first)])
    if not study.grain and abs(study.skew) < 3:  # A speck would pass for a point.
        reading = reading._replace(lines=with_signs(reading.lines, first))
    return reading if reading.lines else guess._replace(passes=reading.passes)


def _further_passes(study: Study) -> Iterator[tuple[Sheet, int]]:
    if captions := study.captions(LETTER * 1.3):
        yield captions, SCATTERED
    yield study.by_regions(LETTER * 1.6), COLUMNS
    yield study.as_it_is(LETTER * 1.3), COLUMNS
    yield study.by_surroundings(LETTER * 1.3), SCATTERED


def _is_garbled(lines: list[Line]) -> bool:
    return bool(lines) and confidence([word for line in lines for word in line]) < _GARBLED


def _sifted(lines: list[Line]) -> list[Line]:
    """Without what the texture of a photograph is read as: lines with no sure word, and the unsure ends of others."""
    kept = []
    for line in lines:
        if any(word.confidence >= SURE and _letters_in(word) > 2 for word in line):
            sure = [at for at, word in enumerate(line) if word.confidence >= _GARBLED]
            kept.append(line[sure[0] : sure[-1] + 1])
    return kept


def _pass(engine: Tesseract, sheet: Sheet, layout: int) -> list[Line]:
    lines = [[word for word in line if not _is_stray(word, line)] for line in engine.recognise(sheet, layout)]
    # Icons and specks are read as a few unsure characters.
    return [line for line in lines if max(map(_letters_in, line), default=0) > (0 if confidence(line) >= 50 else 2)]


def _letters_in(word: Word) -> int:
    return sum(map(str.isalnum, word.text))


def _is_stray(word: Word, line: Line) -> bool:
    border = "|" in word.text and word in (line[0], line[-1])
    return not _letters_in(word) and (border or (word.confidence < 50 and not set(word.text) & set("()")))


def _is_sure(word: Word) -> bool:
    """A misread number does the most harm, and a sign with a large box hides words that were not read."""
    if not _letters_in(word):
        return min(word.box.width, word.box.height) < 20
    return word.confidence >= (90 if any(map(str.isdigit, word.text)) else 60)


def _doubtful(sheet: Sheet, words: list[Word]) -> Sheet | None:
    """An enlarged sheet of the letters that no sure word covers, if there are any."""
    marks = sheet.ink > 127
    boxes = [box for box in letters(marks)[1] if LETTER / 2 < box.height < 12 * LETTER]
    x, y, width, height = np.array(boxes, int).reshape(-1, 4).T
    xs, ys = sheet.points_in_image(x + width // 2, y + height // 2)
    left = np.ones(len(boxes), bool)
    for box in (word.box for word in words if _is_sure(word)):
        left &= (xs < box.x - 1) | (xs > box.x + box.width + 1) | (ys < box.y - 1) | (ys > box.y + box.height + 1)
    boxes = [boxes[at] for at in np.flatnonzero(left)]
    # Solid bars and empty frames are no reason to look again.
    if not any(0.15 < marks[_slices(box, 0)].mean() < 0.85 for box in boxes):
        return None
    ink = np.zeros_like(sheet.ink)
    for box in boxes:
        near = _slices(box, min(box.height, 40) * 0.6)  # With dots, accents and points.
        ink[near] = sheet.ink[near]
    for at in np.flatnonzero(~left):
        ink[y[at] : y[at] + height[at], x[at] : x[at] + width[at]] = 0
    return sheet._replace(ink=ink).narrowed(LETTER).scaled(1.5)


def _slices(box: Box, reach: float) -> tuple[slice, slice]:
    x, y, width, height, more = map(int, (*box, reach))
    return slice(max(y - more, 0), y + height + more), slice(max(x - more, 0), x + width + more)
