"""Prepares what Tesseract reads best: level black text of the right size, on white.

"Ink" is a greyscale image in which text is 255 and background is 0, whatever their colours were.
`letter` is the height of a small letter, in pixels.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from orvima.tools.vision.images import Box, Pixels, fitted, grey, resized

# The height of a small letter, in pixels, at which Tesseract is both accurate and quick.
LETTER = 13.0
_MAX_ANALYSED_PIXELS = 16e6
_MAX_PIXELS, _MAX_SIDE = 36e6, 32_000
_NOISY = 2.0
_FAINTEST = 56


class InkImage(NamedTuple):
    """Ink that has been rotated, trimmed and scaled, with the mapping back to the source image."""

    ink: Pixels
    # The edges of the columns and rows, in the coordinates that `to_source` maps to the source image.
    columns: Pixels
    rows: Pixels
    to_source: Pixels

    @classmethod
    def of(cls, ink: Pixels, to_source: Pixels) -> "InkImage":
        return cls(ink, np.arange(ink.shape[1] + 1), np.arange(ink.shape[0] + 1), to_source)

    def points_in_source(self, xs: Pixels, ys: Pixels) -> Pixels:
        """Map points to the source image. Returns a row of x and a row of y."""
        before = (self.columns.take(xs, mode="clip"), self.rows.take(ys, mode="clip"), np.ones(len(xs)))
        mapped: Pixels = self.to_source @ before
        return mapped

    def box_in_source(self, x: int, y: int, width: int, height: int) -> Box:
        xs, ys = self.points_in_source(np.array([x, x + width] * 2), np.repeat([y, y + height], 2)).tolist()
        return Box(min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys))

    def narrowed(self, letter: float, across: float = 6) -> "InkImage":
        """A copy with wide blank bands shortened, since Tesseract's time grows with the area."""
        xs, ys = _near_ink(self.ink.max(axis=0), across * letter), _near_ink(self.ink.max(axis=1), 2 * letter)
        columns, rows = self.columns[[*xs, xs[-1] + 1]], self.rows[[*ys, ys[-1] + 1]]
        return InkImage(self.ink[ys][:, xs], columns, rows, self.to_source)

    def scaled(self, scale: float) -> "InkImage":
        ink = resized(self.ink, min(scale, math.sqrt(_MAX_PIXELS / self.ink.size), _MAX_SIDE / max(self.ink.shape)))
        return InkImage(
            ink, _stretched(self.columns, ink.shape[1]), _stretched(self.rows, ink.shape[0]), self.to_source
        )


def _near_ink(strongest: Pixels, reach: float) -> Pixels:
    near = cv2.dilate((strongest > 100).view(np.uint8)[None], np.ones((1, 2 * int(reach) + 1), np.uint8))
    return np.flatnonzero(near) if near.any() else np.arange(len(strongest))


def _stretched(edges: Pixels, count: int) -> Pixels:
    stretched: Pixels = np.interp(np.linspace(0, len(edges) - 1, count + 1), np.arange(len(edges)), edges)
    return stretched


class ImageAnalysis:
    """What is measured once about an image, for all the passes over it."""

    def __init__(self, colour: Pixels) -> None:
        colour, self._scale = fitted(colour, _MAX_ANALYSED_PIXELS)
        self._colour, self.noise = denoised(colour)
        ink = by_regions(self._colour, self.noise)
        self._ink = by_surroundings(self._colour, self.noise, 20) if ink is None else ink
        outlines, boxes = letters(evened(self._ink, 10, self.noise) > 140)
        self.blank = not boxes and int(np.ptp(grey(self._colour))) < 12
        self.letter = _typical_height(boxes)
        self.skew = _skew(np.concatenate(outlines)[:, 0]) if len(boxes) >= 6 else 0.0

    def by_regions(self, letter: float) -> InkImage:
        return self._sheet(self._ink, letter)

    def by_surroundings(self, letter: float) -> InkImage:
        return self._sheet(by_surroundings(self._colour, self.noise, self.letter), letter)

    def captions(self, letter: float) -> InkImage | None:
        """The ink of white letters over a picture, or None if there seem to be none."""
        shade = grey(self._colour)
        thin = cv2.morphologyEx(shade, cv2.MORPH_TOPHAT, square(max(min(shade.shape) / 30, 9))) > 60
        ink = (shade.clip(176, 239) - 176) * 4 * thin
        boxes = letters(ink > 160)[1]
        if len(boxes) < 3 or np.median(shade) > 200:
            return None
        size = _typical_height(boxes)
        return InkImage.of(ink, np.eye(3)[:2] / self._scale).narrowed(size).scaled(_useful_scale(letter / size))

    def unprocessed(self, letter: float) -> InkImage:
        """The image without preprocessing, in case preprocessing is what spoils the text."""
        shade = grey(self._colour)
        ink = shade if np.median(shade) < 128 else 255 - shade
        return InkImage.of(ink, np.eye(3)[:2] / self._scale).scaled(_useful_scale(letter / self.letter))

    def _sheet(self, ink: Pixels, letter: float) -> InkImage:
        to_source, scale = np.eye(3)[:2], 1.0
        if self.skew:  # Enlarged in the same step, since each step blurs.
            scale = min(max(letter / self.letter, 1), math.sqrt(_MAX_ANALYSED_PIXELS / ink.size), 2)
            ink, to_source = _rotated(ink, self.skew, scale)
        size = self.letter * scale
        ink = evened(without_rules(ink, size), size, self.noise)
        return InkImage.of(ink, to_source / self._scale).narrowed(size).scaled(_useful_scale(letter / size))


def _useful_scale(scale: float) -> float:
    """The scale worth applying: only very large text gains from being reduced."""
    return min(scale, 4) if scale > 1.1 else min(1, scale * 3)


def letters(marks: Pixels) -> tuple[list[Pixels], list[Box]]:
    """The outlines and boxes of the shapes in a mask that could be letters or words."""
    outlines = [shape[0] for shape in shapes(marks.view(np.uint8))]
    boxes = [Box(*cv2.boundingRect(each)) for each in outlines]
    likely = [at for at, box in enumerate(boxes) if 4 <= box.height <= 400 and 2 <= box.width <= 10 * box.height]
    return [outlines[at] for at in likely], [boxes[at] for at in likely]


def _typical_height(boxes: list[Box]) -> float:
    """The height of the smaller letters, giving specks less weight."""
    if not boxes:
        return 10.0
    heights = np.sort([box.height for box in boxes])
    running = np.cumsum(heights.clip(max=16) ** 2)
    return float(heights[np.searchsorted(running, running[-1] * 0.25)])


def _skew(points: Pixels) -> float:
    """The skew in degrees: the rotation that packs the points into the fewest rows."""
    xs, ys = points[:: len(points) // 10_000 + 1].T.astype(np.float32)
    ys += np.random.default_rng(0).random(len(ys), np.float32)  # Whole numbers would favour 0 and 45 degrees.

    def packing(degrees: float) -> float:
        rows = ys * math.cos(math.radians(degrees)) - xs * math.sin(math.radians(degrees))
        return float(np.square(np.bincount((rows - rows.min()).astype(np.intp))).sum())

    rough = max(np.arange(-30, 30.1, 0.5).tolist(), key=packing)
    best = float(max(np.arange(rough - 0.5, rough + 0.51, 0.1).tolist(), key=packing))
    return best if abs(best) > 0.25 and packing(best) > 1.05 * packing(0) else 0.0


def _rotated(ink: Pixels, degrees: float, scale: float) -> tuple[Pixels, Pixels]:
    rows, columns = ink.shape
    matrix = cv2.getRotationMatrix2D((0, 0), degrees, scale)
    corners = matrix @ np.array([[0, columns, 0, columns], [0, 0, rows, rows], [1, 1, 1, 1]])
    matrix[:, 2] -= corners.min(axis=1)
    width, height = np.ceil(np.ptp(corners, axis=1)).astype(int).tolist()
    return cv2.warpAffine(ink, matrix, (width, height), flags=cv2.INTER_CUBIC), cv2.invertAffineTransform(matrix)


def square(side: float) -> Pixels:
    return np.ones((max(int(side), 1) | 1,) * 2, np.uint8)


def denoised(colour: Pixels) -> tuple[Pixels, float]:
    """The image without specks or noise, and the standard deviation of that noise."""
    shade = grey(colour)
    ring = np.ones((3, 3), np.uint8)
    ring[1, 1] = 0
    specks = (cv2.subtract(shade, cv2.dilate(shade, ring)) > 60) | (cv2.subtract(cv2.erode(shade, ring), shade) > 60)
    if specks.mean() > 0.0015:
        median = cv2.medianBlur(colour, 3)
        specks |= _lone_extremes(shade, grey(median))
        colour = np.where(specks[..., None], median, colour)
        shade = grey(colour)
    curvature = cv2.filter2D(shade[:2000, :2000], cv2.CV_16S, np.outer([1, -2, 1], [1, -2, 1]))
    noise = float(np.median(np.abs(curvature[::2, ::2]))) / (6 * 0.6745)
    if noise > _NOISY:
        colour = cv2.GaussianBlur(colour, (0, 0), min(0.45 + noise / 60, 1.2))
    return colour, noise if noise > _NOISY else 0


def _lone_extremes(shade: Pixels, median: Pixels) -> Pixels:
    """Find specks that touch each other, which comparing one pixel with all its neighbours misses."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats((cv2.absdiff(shade, median) > 60).astype(np.uint8))
    apart = cv2.blur(cv2.absdiff(median, cv2.medianBlur(median, 7)), (5, 5)) < 6
    found: Pixels = (
        (stats[:, cv2.CC_STAT_AREA] <= 2).take(labels.astype(np.intp)) & apart & ((shade < 8) | (shade > 247))
    )
    return found


def by_regions(colour: Pixels, noise: float) -> Pixels | None:
    """Extract ink, taking each flat page, panel or button as the background of its contents. None if there are few."""
    smooth = cv2.GaussianBlur(colour, (0, 0), 1.2) if noise else colour
    steps = _strongest(cv2.morphologyEx(smooth, cv2.MORPH_GRADIENT, square(3)), smooth=bool(noise))
    background, rims = _backgrounds((steps <= 14 + noise / 3).astype(np.uint8))
    if cv2.countNonZero(background) < background.size / 4:
        return None
    rest = 1 - background
    _, nearest = cv2.distanceTransformWithLabels(rest, cv2.DIST_L1, 3, labelType=cv2.DIST_LABEL_PIXEL)
    # Labels number the background pixels in reading order, from 1. Four-byte pixels copy faster than three.
    packed = cv2.cvtColor(smooth, cv2.COLOR_RGB2RGBA).view(np.uint32)[..., 0]
    beneath = packed[background.view(bool)].take(nearest - 1).view(np.uint8).reshape(*background.shape, 4)
    beneath = cv2.cvtColor(beneath, cv2.COLOR_RGBA2RGB)
    ink = _contrast(colour, cv2.medianBlur(beneath, 21) if noise else beneath, noise)
    # Erase each panel's border, but not a word that touches it.
    rim = np.zeros((rest.shape[0] + 2, rest.shape[1] + 2), np.uint8)
    for x, y in rims:
        if rest[y, x] and not rim[y + 1, x + 1]:
            cv2.floodFill(rest, rim, (x, y), [1], flags=8 | cv2.FLOODFILL_MASK_ONLY)
    ink[cv2.morphologyEx(rim[1:-1, 1:-1], cv2.MORPH_TOPHAT, square(11 if noise else 7)).view(bool)] = 0
    return ink


def shapes(mask: Pixels) -> list[list[Pixels]]:
    """Each shape's outline, followed by those of its holes."""
    outlines, family = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    found: dict[int, list[Pixels]] = {}
    for index, parent in enumerate(family[0, :, 3].tolist() if outlines else ()):
        found.setdefault(index if parent < 0 else parent, []).append(outlines[index])
    return list(found.values())


def _backgrounds(flat: Pixels) -> tuple[Pixels, list[tuple[int, int]]]:
    """The flat areas that are not the inside of a large letter, and a point on the rim of each panel."""
    background, rims = np.zeros_like(flat), []
    rows, columns = flat.shape
    for outer, *inner in shapes(flat):
        if (area := cv2.contourArea(outer)) < 60:
            continue
        x, y, width, height = cv2.boundingRect(outer)
        holes = sum(cv2.contourArea(each) > 20 for each in inner)
        oblong = area > 0.8 * math.prod(cv2.minAreaRect(outer)[1])
        panel = oblong and width > 1.15 * height and (holes > 0 or height > 24)
        # A square key, as on a keypad. The hole in a large letter takes more of it.
        keyed = holes > 0 and sum(map(cv2.contourArea, inner)) < area / 7
        panel |= oblong and keyed and width > 0.95 * height > 24
        sides = sum((x == 0, y == 0, x + width == columns, y + height == rows))
        if panel or holes > 2 or (sides > 1 and area > flat.size / 400):
            cv2.fillPoly(background, [outer, *inner], [1])
        if panel and y:
            rims.append((int(outer[0, 0, 0]), y - 1))
    return background, rims


def by_surroundings(colour: Pixels, noise: float, letter: float) -> Pixels:
    """Extract ink, taking the median colour nearby as the background. This suits photographs and uneven light."""
    scale = min(1.0, 8 / letter)
    background = cv2.medianBlur(resized(colour, scale), 41)
    return _contrast(colour, cv2.resize(background, (colour.shape[1], colour.shape[0])), noise)


def _contrast(colour: Pixels, background: Pixels, noise: float) -> Pixels:
    """The difference from the background in brightness, which has finer detail, or hue, which shows red on green."""
    ink = cv2.absdiff(grey(colour), grey(background))
    hue = cv2.convertScaleAbs(_strongest(cv2.absdiff(colour, background), smooth=bool(noise)), alpha=0.5)
    return cv2.convertScaleAbs(np.maximum(np.maximum(ink, hue), int(noise / 2)), beta=-int(noise / 2))


def _strongest(channels: Pixels, smooth: bool) -> Pixels:
    first, second, third = cv2.split(channels)
    return grey(channels) if smooth else cv2.max(cv2.max(first, second), third)


def evened(ink: Pixels, letter: float, noise: float) -> Pixels:
    """Make pale words as strong as dark ones, so that one threshold suits them all."""
    strongest = cv2.blur(cv2.dilate(ink, square(2 * letter)), square(letter).shape)
    return cv2.divide(ink, np.maximum(strongest, min(int(_FAINTEST + 2 * noise), 255)), scale=255)


def without_rules(ink: Pixels, letter: float) -> Pixels:
    """Erase long thin lines, such as table borders, which Tesseract reads as letters or which hide letters from it."""
    marks = (ink > 16).view(np.uint8)
    length, thick = int(max(6 * letter, 60)) | 1, int(max(letter / 3, 4)) | 1
    rules = np.zeros_like(marks)
    for along, across in (((1, length), (thick, 1)), ((length, 1), (1, thick))):
        long = cv2.morphologyEx(marks, cv2.MORPH_OPEN, np.ones(along, np.uint8))
        rules = np.maximum(rules, cv2.morphologyEx(long, cv2.MORPH_TOPHAT, np.ones(across, np.uint8)))
    if not rules.any():
        return ink
    # Joined serifs also form a line, but are a small part of their word. A frame is erased with its corners.
    count, labels = cv2.connectedComponents(marks)
    at = np.flatnonzero(marks)
    owners, ruled = labels.take(at).astype(np.intp), rules.take(at) > 0
    share = (np.bincount(owners, ruled, count) / np.bincount(owners, minlength=count).clip(1)).take(owners)
    ink = ink.copy()
    ink.put(at[(share > 0.8) | (ruled & (share > 0.4))], 0)
    return ink
