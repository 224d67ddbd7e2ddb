"""Separates what is written from what it is written on, whatever their colours. Ink is 255 and ground is 0."""

import math

import cv2
import numpy as np

from orvima.tools.vision.pictures import Pixels, grey, resized

_NOISY = 2.0
_FAINTEST = 56


def square(side: float) -> Pixels:
    return np.ones((max(int(side), 1) | 1,) * 2, np.uint8)


def denoised(colour: Pixels) -> tuple[Pixels, float]:
    """Without specks or grain, and the standard deviation that the grain had."""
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
    grain = float(np.median(np.abs(curvature[::2, ::2]))) / (6 * 0.6745)
    if grain > _NOISY:
        colour = cv2.GaussianBlur(colour, (0, 0), min(0.45 + grain / 60, 1.2))
    return colour, grain if grain > _NOISY else 0


def _lone_extremes(shade: Pixels, median: Pixels) -> Pixels:
    """Specks that touch each other, which the test of one pixel against all its neighbours misses."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats((cv2.absdiff(shade, median) > 60).astype(np.uint8))
    apart = cv2.blur(cv2.absdiff(median, cv2.medianBlur(median, 7)), (5, 5)) < 6
    found: Pixels = (
        (stats[:, cv2.CC_STAT_AREA] <= 2).take(labels.astype(np.intp)) & apart & ((shade < 8) | (shade > 247))
    )
    return found


def by_regions(colour: Pixels, grain: float) -> Pixels | None:
    """Each page, panel and button is the ground of what it encloses. None if the image has few such areas."""
    smooth = cv2.GaussianBlur(colour, (0, 0), 1.2) if grain else colour
    steps = _strongest(cv2.morphologyEx(smooth, cv2.MORPH_GRADIENT, square(3)), smooth=bool(grain))
    ground, rims = _grounds((steps <= 14 + grain / 3).astype(np.uint8))
    if cv2.countNonZero(ground) < ground.size / 4:
        return None
    rest = 1 - ground
    _, nearest = cv2.distanceTransformWithLabels(rest, cv2.DIST_L1, 3, labelType=cv2.DIST_LABEL_PIXEL)
    # Labels number the ground's pixels in reading order, from 1. Four bytes move faster than three.
    packed = cv2.cvtColor(smooth, cv2.COLOR_RGB2RGBA).view(np.uint32)[..., 0]
    beneath = packed[ground.view(bool)].take(nearest - 1).view(np.uint8).reshape(*ground.shape, 4)
    beneath = cv2.cvtColor(beneath, cv2.COLOR_RGBA2RGB)
    ink = _contrast(colour, cv2.medianBlur(beneath, 21) if grain else beneath, grain)
    # The rim of a panel is no writing, though a word that touches it is.
    rim = np.zeros((rest.shape[0] + 2, rest.shape[1] + 2), np.uint8)
    for x, y in rims:
        if rest[y, x] and not rim[y + 1, x + 1]:
            cv2.floodFill(rest, rim, (x, y), [1], flags=8 | cv2.FLOODFILL_MASK_ONLY)
    ink[cv2.morphologyEx(rim[1:-1, 1:-1], cv2.MORPH_TOPHAT, square(11 if grain else 7)).view(bool)] = 0
    return ink


def shapes(mask: Pixels) -> list[list[Pixels]]:
    """Each shape's outline, followed by those of its holes."""
    outlines, family = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    found: dict[int, list[Pixels]] = {}
    for index, parent in enumerate(family[0, :, 3].tolist() if outlines else ()):
        found.setdefault(index if parent < 0 else parent, []).append(outlines[index])
    return list(found.values())


def _grounds(flat: Pixels) -> tuple[Pixels, list[tuple[int, int]]]:
    """The flat areas that are not the inside of a large letter, and a point on the rim of each panel."""
    ground, rims = np.zeros_like(flat), []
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
            cv2.fillPoly(ground, [outer, *inner], [1])
        if panel and y:
            rims.append((int(outer[0, 0, 0]), y - 1))
    return ground, rims


def by_surroundings(colour: Pixels, grain: float, letter: float) -> Pixels:
    """The ground is the commonest shade nearby. This suits photographs and uneven light."""
    scale = min(1.0, 8 / letter)
    ground = cv2.medianBlur(resized(colour, scale), 41)
    return _contrast(colour, cv2.resize(ground, (colour.shape[1], colour.shape[0])), grain)


def _contrast(colour: Pixels, ground: Pixels, grain: float) -> Pixels:
    """Brightness has the finer detail, and hue shows red on green."""
    ink = cv2.absdiff(grey(colour), grey(ground))
    hue = cv2.convertScaleAbs(_strongest(cv2.absdiff(colour, ground), smooth=bool(grain)), alpha=0.5)
    return cv2.convertScaleAbs(np.maximum(np.maximum(ink, hue), int(grain / 2)), beta=-int(grain / 2))


def _strongest(channels: Pixels, smooth: bool) -> Pixels:
    first, second, third = cv2.split(channels)
    return grey(channels) if smooth else cv2.max(cv2.max(first, second), third)


def evened(ink: Pixels, letter: float, grain: float) -> Pixels:
    """Pale words become as strong as dark ones, so that one threshold suits them all."""
    strongest = cv2.blur(cv2.dilate(ink, square(2 * letter)), square(letter).shape)
    return cv2.divide(ink, np.maximum(strongest, min(int(_FAINTEST + 2 * grain), 255)), scale=255)


def without_rules(ink: Pixels, letter: float) -> Pixels:
    """Borders and table lines, which Tesseract reads as letters or lets hide them, are long and thin."""
    marks = (ink > 16).view(np.uint8)
    length, thick = int(max(6 * letter, 60)) | 1, int(max(letter / 3, 4)) | 1
    rules = np.zeros_like(marks)
    for along, across in (((1, length), (thick, 1)), ((length, 1), (1, thick))):
        long = cv2.morphologyEx(marks, cv2.MORPH_OPEN, np.ones(along, np.uint8))
        rules = np.maximum(rules, cv2.morphologyEx(long, cv2.MORPH_TOPHAT, np.ones(across, np.uint8)))
    if not rules.any():
        return ink
    # Serifs that run together make a line too, but are a small part of their word. A frame goes with its corners.
    count, labels = cv2.connectedComponents(marks)
    at = np.flatnonzero(marks)
    owners, ruled = labels.take(at).astype(np.intp), rules.take(at) > 0
    share = (np.bincount(owners, ruled, count) / np.bincount(owners, minlength=count).clip(1)).take(owners)
    ink = ink.copy()
    ink.put(at[(share > 0.8) | (ruled & (share > 0.4))], 0)
    return ink
