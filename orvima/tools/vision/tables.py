"""Corrects OCR of tables, which Tesseract reads as columns of prose, and of numbers, which lose signs and points."""

import math
import re
from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from orvima.tools.vision.images import Box, Pixels
from orvima.tools.vision.preprocessing import InkImage
from orvima.tools.vision.tesseract import Line, Word

_NUMBER = re.compile(r"[-+]?[$£€]?\d[\d.,]*%?")
# Digits shorter than this many pixels break into fragments that look like signs.
_LEGIBLE = 8.7


def has_table(image: InkImage, letter: float) -> bool:
    """Whether three or more rows end in short aligned cells, and no more rows than that hold two columns of prose."""
    marks = (image.ink > 127).view(np.uint8)
    joined = cv2.dilate(marks, np.ones((1, int(1.8 * letter)), np.uint8))
    phrases = _shapes(joined)
    x, y, width, height = phrases[phrases[:, 3] > letter / 2][:3000].T
    middle, long = y + height / 2, width > 18 * letter
    # For each phrase, those that stand to its left.
    before = (abs(middle[:, None] - middle) < np.minimum(height[:, None], height) / 2) & (x < x[:, None])
    cells = before.any(axis=1) & ~before.any(axis=0) & (width < 14 * letter)
    sides = (x[cells], (x + width)[cells], (x + width / 2)[cells])
    aligned = max((abs(side[:, None] - side) < letter / 2).sum(axis=1).max(initial=0) for side in sides)
    return bool(aligned >= max(3, (long & (before & long).any(axis=1)).sum()))


def _shapes(marks: Pixels) -> Pixels:
    """The bounding box of each shape, as rows of x, y, width and height."""
    outlines, _ = cv2.findContours(marks, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return np.array([cv2.boundingRect(each) for each in outlines], int).reshape(-1, 4)


def as_cells(line: Line) -> Line:
    """Correct a row of numbers: a lone O is a zero, and `453 .23` is one number."""
    if not any(_NUMBER.fullmatch(word.text) for word in line):
        return line
    cells: Line = []
    for word in line:
        last = cells[-1] if cells else None
        gap = word.box.x - last.box.x - last.box.width if last else math.inf
        if last and gap < word.box.height and re.fullmatch(r"\S*\d \.\d+", f"{last.text} {word.text}"):
            cells[-1] = Word(last.text + word.text, Box.around([last.box, word.box]), last.confidence)
        elif gap > word.box.height > word.box.width / 0.82 and re.fullmatch("[oO0]{1,2}", word.text):
            cells.append(word._replace(text="0"))  # A letter O, or two characters, would be wider.
        else:
            cells.append(word)
    return cells


def without_false_dashes(lines: list[Line], image: InkImage) -> list[Line]:
    """Drop punctuation with no ink under it: Tesseract can read the gap between two cells as a dash."""
    x, y, width, height = _shapes((image.ink > 100).view(np.uint8)).T
    xs, ys = image.points_in_source(x + width // 2, y + height // 2)

    def inked(box: Box) -> bool:
        return bool(((box.x < xs) & (xs < box.x + box.width) & (box.y - 2 < ys) & (ys < box.y + box.height + 2)).any())

    return [[word for word in line if any(map(str.isalnum, word.text)) or inked(word.box)] or line for line in lines]


def with_signs(lines: list[Line], image: InkImage) -> list[Line]:
    """Restore each minus sign and decimal point that the ink shows but Tesseract dropped."""
    if not any(_NUMBER.fullmatch(word.text) for line in lines for word in line):
        return lines
    x, y, width, height = _shapes((image.ink > 100).view(np.uint8)).T
    edges = np.vstack([image.points_in_source(x, y), image.points_in_source(x + width, y + height)])
    for correct in (_with_point, _with_minus):
        lines = [[_corrected(word, line[:at], edges, correct) for at, word in enumerate(line)] for line in lines]
    return lines


class _NumberShapes(NamedTuple):
    """The shapes of a number, as columns of left, top, right and bottom."""

    digits: Pixels
    marks: Pixels
    top: float
    size: float
    # The x at which the previous word ends.
    taken: float


def _corrected(word: Word, before: Line, edges: Pixels, correct: Callable[[Word, _NumberShapes], Word]) -> Word:
    if not _NUMBER.fullmatch(word.text):
        return word
    box, middle = word.box, (edges[1] + edges[3]) / 2
    level = (box.y < middle) & (middle < box.y + 1.1 * box.height)
    near = edges[:, level & (edges[2] > box.x - box.height) & (edges[0] < box.x + box.width)]
    digits = near[:, (near[3] - near[1] > 0.6 * box.height) & (near[0] + near[2] > 2 * box.x)]
    if not digits.size:
        return word
    top = float(np.median(digits[1]))
    size = float(np.median(digits[3])) - top
    if size < _LEGIBLE:
        return word
    taken = before[-1].box.x + before[-1].box.width if before else -math.inf
    return correct(word, _NumberShapes(digits, near[:, near[3] - near[1] < 0.35 * size], top, size, taken))


def _with_minus(word: Word, ink: _NumberShapes) -> Word:
    start, size = ink.digits[0].min(), ink.size
    for left, upper, right, lower in ink.marks.T.tolist():
        dash = max(1.4 * (lower - upper), 0.2 * size) <= right - left <= 1.1 * size
        placed = 0.4 < ((upper + lower) / 2 - ink.top) / size < 0.8 and -0.1 < (start - right) / size < 0.4
        # A dash within or close to the previous word is a hyphen.
        if dash and placed and ink.taken < left - 0.35 * size and word.text[0] not in "-+":
            box = Box.around([word.box, Box(left, upper, right - left, lower - upper)])
            return word._replace(text=f"-{word.text}", box=box)
    return word


def _with_point(word: Word, ink: _NumberShapes) -> Word:
    for left, upper, right, lower in ink.marks.T.tolist():
        follows = ink.digits[0] + ink.digits[2] > left + right
        ahead, behind = ink.digits[:, follows], ink.digits[:, ~follows]
        # Before three digits it may be a comma.
        if (count := ahead.shape[1]) not in (1, 2) or not behind.size:
            continue
        dot = right - left < 0.35 * ink.size and upper > ink.top + 0.65 * ink.size and lower < ink.top + 1.12 * ink.size
        clear = behind[2].max() < left and right < ahead[0].min() and (ahead[2] - ahead[0]).max() < ink.size
        if dot and clear and re.fullmatch(rf"\D*\d+\d{{{count}}}", word.text):
            return word._replace(text=f"{word.text[:-count]}.{word.text[-count:]}")
    return word
