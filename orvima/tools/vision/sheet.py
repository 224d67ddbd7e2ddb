"""Ink that has been turned, trimmed and enlarged, and the way back to the image's coordinates."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from orvima.tools.vision.pictures import Box, Pixels, resized

_MOST_PIXELS, _MOST_SIDE = 36e6, 32_000


class Sheet(NamedTuple):
    ink: Pixels
    # Where each column and row starts, and the last one ends, before `back` maps that to the image.
    columns: Pixels
    rows: Pixels
    back: Pixels

    @classmethod
    def of(cls, ink: Pixels, back: Pixels) -> "Sheet":
        return cls(ink, np.arange(ink.shape[1] + 1), np.arange(ink.shape[0] + 1), back)

    def points_in_image(self, xs: Pixels, ys: Pixels) -> Pixels:
        """A row of x and a row of y."""
        before = (self.columns.take(xs, mode="clip"), self.rows.take(ys, mode="clip"), np.ones(len(xs)))
        mapped: Pixels = self.back @ before
        return mapped

    def in_image(self, x: int, y: int, width: int, height: int) -> Box:
        xs, ys = self.points_in_image(np.array([x, x + width] * 2), np.repeat([y, y + height], 2)).tolist()
        return Box(min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys))

    def narrowed(self, letter: float, across: float = 6) -> "Sheet":
        """With wide blanks cut down, since Tesseract's time grows with the area."""
        xs, ys = _near_ink(self.ink.max(axis=0), across * letter), _near_ink(self.ink.max(axis=1), 2 * letter)
        columns, rows = self.columns[[*xs, xs[-1] + 1]], self.rows[[*ys, ys[-1] + 1]]
        return Sheet(self.ink[ys][:, xs], columns, rows, self.back)

    def scaled(self, scale: float) -> "Sheet":
        ink = resized(self.ink, min(scale, math.sqrt(_MOST_PIXELS / self.ink.size), _MOST_SIDE / max(self.ink.shape)))
        return Sheet(ink, _stretched(self.columns, ink.shape[1]), _stretched(self.rows, ink.shape[0]), self.back)


def _near_ink(strongest: Pixels, reach: float) -> Pixels:
    near = cv2.dilate((strongest > 100).view(np.uint8)[None], np.ones((1, 2 * int(reach) + 1), np.uint8))
    return np.flatnonzero(near) if near.any() else np.arange(len(strongest))


def _stretched(edges: Pixels, count: int) -> Pixels:
    stretched: Pixels = np.interp(np.linspace(0, len(edges) - 1, count + 1), np.arange(len(edges)), edges)
    return stretched
