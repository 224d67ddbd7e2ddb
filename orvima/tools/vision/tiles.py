"""Cuts a large image into tiles along its blank bands, since Tesseract's time grows faster than a page's size."""

from collections.abc import Iterator

import numpy as np

from orvima.tools.vision.images import Pixels

# An ordinary window's text fits in one tile.
_LARGEST_TILE = 1_200_000
# A narrower gap may be a space that happens to lie under the spaces of other lines.
_LEAST_GUTTER = 40
_LEAST_LINE_GAP = 2


def tiles(ink: Pixels, by_columns: bool, x: int = 0, y: int = 0) -> Iterator[tuple[Pixels, int, int]]:
    """Each tile with its corner, in reading order. `by_columns` reads a column to its end before the next."""
    if ink.size <= _LARGEST_TILE:
        yield ink, x, y
    elif by_columns and (cut := _cut(ink.max(axis=0), _LEAST_GUTTER)):
        yield from tiles(ink[:, :cut], by_columns, x, y)
        yield from tiles(ink[:, cut:], by_columns, x + cut, y)
    elif cut := _cut(ink.max(axis=1), _LEAST_LINE_GAP):
        yield from tiles(ink[:cut], by_columns, x, y)
        yield from tiles(ink[cut:], by_columns, x, y + cut)
    else:
        yield ink, x, y


def _cut(strongest: Pixels, least_gap: int) -> int:
    """The middle of the most central of the widest blank bands between ink, or 0 if there is none."""
    inked = np.flatnonzero(strongest > 100)
    gaps = np.diff(inked) - 1
    if not gaps.size or gaps.max() < least_gap:
        return 0
    middles = (inked[:-1] + 1 + gaps // 2)[gaps >= max(least_gap, 0.8 * gaps.max())]
    return int(middles[np.abs(middles - len(strongest) / 2).argmin()])
