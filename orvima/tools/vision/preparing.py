"""Makes what Tesseract reads best: level black text of the right size, on white."""

import math

import cv2
import numpy as np

from orvima.tools.vision import ink as inks
from orvima.tools.vision.pictures import Box, Pixels, fitted, grey
from orvima.tools.vision.sheet import Sheet

# The height of a small letter, in pixels, at which Tesseract is both accurate and quick.
LETTER = 13.0
_MOST_STUDIED = 16e6


class Study:
    """What is measured once about an image, for all the passes over it."""

    def __init__(self, colour: Pixels) -> None:
        colour, self._scale = fitted(colour, _MOST_STUDIED)
        self._colour, self.grain = inks.denoised(colour)
        ink = inks.by_regions(self._colour, self.grain)
        self._ink = inks.by_surroundings(self._colour, self.grain, 20) if ink is None else ink
        outlines, boxes = letters(inks.evened(self._ink, 10, self.grain) > 140)
        self.blank = not boxes and int(np.ptp(grey(self._colour))) < 12
        self.letter = _typical_height(boxes)
        self.skew = _skew(np.concatenate(outlines)[:, 0]) if len(boxes) >= 6 else 0.0

    def by_regions(self, letter: float) -> Sheet:
        return self._sheet(self._ink, letter)

    def by_surroundings(self, letter: float) -> Sheet:
        return self._sheet(inks.by_surroundings(self._colour, self.grain, self.letter), letter)

    def captions(self, letter: float) -> Sheet | None:
        """White letters over a picture, if there seem to be any."""
        shade = grey(self._colour)
        thin = cv2.morphologyEx(shade, cv2.MORPH_TOPHAT, inks.square(max(min(shade.shape) / 30, 9))) > 60
        ink = (shade.clip(176, 239) - 176) * 4 * thin
        boxes = letters(ink > 160)[1]
        if len(boxes) < 3 or np.median(shade) > 200:
            return None
        size = _typical_height(boxes)
        return Sheet.of(ink, np.eye(3)[:2] / self._scale).narrowed(size).scaled(_worthwhile(letter / size))

    def as_it_is(self, letter: float) -> Sheet:
        """In case the preparation itself is what spoils the text."""
        shade = grey(self._colour)
        ink = shade if np.median(shade) < 128 else 255 - shade
        return Sheet.of(ink, np.eye(3)[:2] / self._scale).scaled(_worthwhile(letter / self.letter))

    def _sheet(self, ink: Pixels, letter: float) -> Sheet:
        back, scale = np.eye(3)[:2], 1.0
        if self.skew:  # Enlarged in the same step, since each step blurs.
            scale = min(max(letter / self.letter, 1), math.sqrt(_MOST_STUDIED / ink.size), 2)
            ink, back = _turned(ink, self.skew, scale)
        size = self.letter * scale
        ink = inks.evened(inks.without_rules(ink, size), size, self.grain)
        return Sheet.of(ink, back / self._scale).narrowed(size).scaled(_worthwhile(letter / size))


def _worthwhile(scale: float) -> float:
    """Only very large text gains by being reduced."""
    return min(scale, 4) if scale > 1.1 else min(1, scale * 3)


def letters(marks: Pixels) -> tuple[list[Pixels], list[Box]]:
    """Of the shapes in a mask, those that could be letters or words."""
    outlines = [shape[0] for shape in inks.shapes(marks.view(np.uint8))]
    boxes = [Box(*cv2.boundingRect(each)) for each in outlines]
    likely = [at for at, box in enumerate(boxes) if 4 <= box.height <= 400 and 2 <= box.width <= 10 * box.height]
    return [outlines[at] for at in likely], [boxes[at] for at in likely]


def _typical_height(boxes: list[Box]) -> float:
    """That of the smaller letters. A speck counts for less than a letter."""
    if not boxes:
        return 10.0
    heights = np.sort([box.height for box in boxes])
    running = np.cumsum(heights.clip(max=16) ** 2)
    return float(heights[np.searchsorted(running, running[-1] * 0.25)])


def _skew(points: Pixels) -> float:
    """In degrees: the turn that packs the points into the fewest rows."""
    xs, ys = points[:: len(points) // 10_000 + 1].T.astype(np.float32)
    ys += np.random.default_rng(0).random(len(ys), np.float32)  # Whole numbers would favour 0 and 45 degrees.

    def packing(degrees: float) -> float:
        rows = ys * math.cos(math.radians(degrees)) - xs * math.sin(math.radians(degrees))
        return float(np.square(np.bincount((rows - rows.min()).astype(np.intp))).sum())

    rough = max(np.arange(-30, 30.1, 0.5).tolist(), key=packing)
    best = float(max(np.arange(rough - 0.5, rough + 0.51, 0.1).tolist(), key=packing))
    return best if abs(best) > 0.25 and packing(best) > 1.05 * packing(0) else 0.0


def _turned(ink: Pixels, degrees: float, scale: float) -> tuple[Pixels, Pixels]:
    rows, columns = ink.shape
    matrix = cv2.getRotationMatrix2D((0, 0), degrees, scale)
    corners = matrix @ np.array([[0, columns, 0, columns], [0, 0, rows, rows], [1, 1, 1, 1]])
    matrix[:, 2] -= corners.min(axis=1)
    width, height = np.ceil(np.ptp(corners, axis=1)).astype(int).tolist()
    return cv2.warpAffine(ink, matrix, (width, height), flags=cv2.INTER_CUBIC), cv2.invertAffineTransform(matrix)
