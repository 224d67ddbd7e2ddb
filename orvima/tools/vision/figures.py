"""Tables and numbers. Tesseract takes a table for columns of prose, and drops a minus or a point with confidence."""

import math
import re

import cv2
import numpy as np

from orvima.tools.vision.pictures import Box, Pixels
from orvima.tools.vision.sheet import Sheet
from orvima.tools.vision.tesseract import Line, Word

_NUMBER = re.compile(r"[-+]?[$£€]?\d[\d.,]*%?")


def has_table(sheet: Sheet, letter: float) -> bool:
    """Three rows end in a short cell, and there are no more rows that hold two columns of prose."""
    marks = (sheet.ink > 127).view(np.uint8)
    joined = cv2.dilate(marks, np.ones((1, int(1.8 * letter)), np.uint8))
    phrases = _shapes(joined)
    x, y, width, height = phrases[phrases[:, 3] > letter / 2][:3000].T
    middle, long = y + height / 2, width > 18 * letter
    # For each phrase, those that stand to its left.
    before = (abs(middle[:, None] - middle) < np.minimum(height[:, None], height) / 2) & (x < x[:, None])
    cells = before.any(axis=1) & ~before.any(axis=0) & (width < 14 * letter)
    return bool(cells.sum() >= max(3, (long & (before & long).any(axis=1)).sum()))


def _shapes(marks: Pixels) -> Pixels:
    """A row of x, y, width and height for each."""
    outlines, _ = cv2.findContours(marks, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return np.array([cv2.boundingRect(each) for each in outlines], int).reshape(-1, 4)


def as_cells(line: Line) -> Line:
    """In a row of numbers a lone O is a zero, and 453 .23 is one number."""
    if not any(_NUMBER.fullmatch(word.text) for word in line):
        return line
    cells: Line = []
    for word in line:
        last = cells[-1] if cells else None
        gap = word.box.x - last.box.x - last.box.width if last else math.inf
        if last and gap < word.box.height and re.fullmatch(r"\S*\d \.\d+", f"{last.text} {word.text}"):
            cells[-1] = Word(last.text + word.text, Box.around([last.box, word.box]), last.confidence)
        elif gap > word.box.height > word.box.width / 0.82 and re.fullmatch("[oO0]{1,2}", word.text):
            cells.append(word._replace(text="0"))  # The letter is rounder, and two of anything are wider.
        else:
            cells.append(word)
    return cells


def without_phantoms(lines: list[Line], sheet: Sheet) -> list[Line]:
    """Tesseract can read the gap between two cells as a dash."""
    x, y, width, height = _shapes((sheet.ink > 100).view(np.uint8)).T
    xs, ys = sheet.points_in_image(x + width // 2, y + height // 2)

    def inked(box: Box) -> bool:
        return bool(((box.x < xs) & (xs < box.x + box.width) & (box.y - 2 < ys) & (ys < box.y + box.height + 2)).any())

    return [[word for word in line if any(map(str.isalnum, word.text)) or inked(word.box)] or line for line in lines]


def with_signs(lines: list[Line], sheet: Sheet) -> list[Line]:
    """Each number gets the minus and the decimal point that the ink shows."""
    if not any(_NUMBER.fullmatch(word.text) for line in lines for word in line):
        return lines
    for strength in (100, 170):  # The first keeps a faint point, and the second parts a minus from its digit.
        x, y, width, height = _shapes((sheet.ink > strength).view(np.uint8)).T
        edges = np.vstack([sheet.points_in_image(x, y), sheet.points_in_image(x + width, y + height)])
        lines = [[_signed(word, line[at - 1] if at else None, edges) for at, word in enumerate(line)] for line in lines]
    return lines


def _signed(word: Word, previous: Word | None, edges: Pixels) -> Word:
    if not _NUMBER.fullmatch(text := word.text):
        return word
    box, middle = word.box, (edges[1] + edges[3]) / 2
    level = (box.y < middle) & (middle < box.y + 1.1 * box.height)
    near = edges[:, level & (edges[2] > box.x - box.height) & (edges[0] < box.x + box.width)]
    tall = near[:, (near[3] - near[1] > 0.6 * box.height) & (near[0] + near[2] > 2 * box.x)]
    if not tall.size:
        return word
    start, top, base = tall[0].min(), np.median(tall[1]), np.median(tall[3])
    size = base - top
    for left, upper, right, lower in near[:, near[3] - near[1] < 0.35 * size].T.tolist():
        wide, depth = right - left, ((upper + lower) / 2 - top) / size
        dash = max(1.4 * (lower - upper), 0.2 * size) <= wide <= 1.1 * size and 0.4 < depth < 0.8
        # A dash that another word holds, or that is close to one, is a hyphen.
        free = not previous or previous.box.x + previous.box.width < left - 0.35 * size
        if dash and free and -0.1 * size < start - right < 0.4 * size and text[0] not in "-+":
            text, box = f"-{text}", Box.around([box, Box(left, upper, wide, lower - upper)])
        point = wide < 0.35 * size and depth > 0.8 and lower < base + 0.12 * size and left > start
        after = int((tall[0] + tall[2] > left + right).sum())
        # Before three digits it may be a comma.
        apart = (tall[2] - tall[0])[tall[0] + tall[2] > left + right].max(initial=0) < size
        if point and apart and after in (1, 2) and re.fullmatch(rf"\D*\d+\d{{{after}}}", text):
            text = f"{text[:-after]}.{text[-after:]}"
    return word._replace(text=text, box=box)
