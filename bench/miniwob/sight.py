"""What a solver can make out in a screenshot: places, colours and simple shapes."""

import math
from dataclasses import dataclass

from PIL import Image, ImageChops, ImageColor, ImageStat

# Every task is drawn in this part of the window, below its instruction.
INSTRUCTION = (0, 0, 160, 50)
STAGE = (0, 50, 160, 210)


@dataclass(frozen=True)
class Patch:
    """A control's picture, and where it starts in the window."""

    x: float
    y: float
    image: Image.Image

    @property
    def centre(self):
        return self.x + self.image.width / 2, self.y + self.image.height / 2


def patch_of(player, control):
    reply = player.screenshot(control)
    return Patch(reply["x"], reply["y"], reply.image)


def middle(image, side):
    """The square at an image's centre, or as much of it as there is."""
    left, top = (max(0, (length - side) // 2) for length in image.size)
    return image.crop((left, top, min(image.width, left + side), min(image.height, top + side)))


def mean_colour(image):
    return ImageStat.Stat(image).mean


def _ink(colour):
    return [255 - channel for channel in colour]


def ink_colour(image, names):
    """Which named colour is drawn on white. Thin strokes and JPEG dilute an ink, but keep its proportions."""
    seen = _ink(mean_colour(image))

    def likeness(name):
        ink = _ink(ImageColor.getrgb(name))
        return sum(a * b for a, b in zip(seen, ink, strict=True)) / math.hypot(*ink)

    return max(names, key=likeness)


def filled_shape(image, colour):
    """Tells shapes apart by how much of their box they fill."""
    share = sum(_ink(mean_colour(image))) / sum(_ink(ImageColor.getrgb(colour)))
    shares = {"triangle": 0.5, "circle": math.pi / 4, "rectangle": 1}
    return min(shares, key=lambda shape: abs(shares[shape] - share))


def points_where(picture, test, area=STAGE):
    """The centres of the pixels whose red, green and blue pass a test."""
    pixels, (left, top, right, bottom) = picture.load(), area
    return [(x + 0.5, y + 0.5) for y in range(top, bottom) for x in range(left, right) if test(*pixels[x, y])]


def centroid(points):
    return tuple(sum(axis) / len(points) for axis in zip(*points, strict=True))


def mismatch(template, picture):
    """How unlike a template is to the part of a picture that it fits best, by brightness alone."""
    template, picture = template.convert("L"), picture.convert("L")
    width, height = template.size
    parts = (
        picture.crop((x, y, x + width, y + height))
        for x in range(picture.width - width + 1)
        for y in range(picture.height - height + 1)
    )
    return min(sum(ImageChops.difference(template, part).tobytes()) for part in parts)
