"""Finds patches of colour in a screenshot. It holds no solver."""

from dataclasses import dataclass

from bench.miniwob.sight import STAGE


@dataclass(frozen=True)
class Blob:
    """Edges are inclusive."""

    left: int
    top: int
    right: int
    bottom: int
    area: int

    @property
    def centre(self):
        return (self.left + self.right + 1) / 2, (self.top + self.bottom + 1) / 2

    @property
    def size(self):
        return self.right - self.left + 1, self.bottom - self.top + 1


def is_dark(rgb):
    return max(rgb) < 90


def is_blue(rgb):
    return rgb[2] - rgb[0] > 60


def blobs(image, wanted, box=STAGE, least=12):
    """The connected patches in `box` whose pixels are `wanted`."""
    pixels = image.load()
    free = {(x, y) for x in range(box[0], box[2]) for y in range(box[1], box[3]) if wanted(pixels[x, y])}
    found = []
    while free:
        patch = [free.pop()]
        for x, y in patch:
            near = free & {(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)}
            free -= near
            patch.extend(near)
        if len(patch) >= least:
            xs, ys = zip(*patch, strict=True)
            found.append(Blob(min(xs), min(ys), max(xs), max(ys), len(patch)))
    return found
