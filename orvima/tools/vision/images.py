"""Loads image files as upright RGB arrays, and resizes and encodes them."""

import base64
import io
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from orvima.errors import OrvimaError, Reply

Pixels = NDArray[Any]
MAX_PIXELS = 65_000_000
_MAX_SIDE = 32_000
# Pillow reads more formats, but runs external programs for some of them.
_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF", "PPM", "ICO")

Image.MAX_IMAGE_PIXELS = MAX_PIXELS  # Past twice this, Pillow refuses the images within an icon file too.
cv2.setNumThreads(1)  # Leave the other cores to the browser.


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @classmethod
    def around(cls, boxes: "list[Box]") -> "Box":
        x, y = min(each.x for each in boxes), min(each.y for each in boxes)
        return cls(
            x, y, max(each.x + each.width for each in boxes) - x, max(each.y + each.height for each in boxes) - y
        )

    def overlap(self, other: "Box") -> float:
        """The share of the smaller box that both cover."""
        width = min(self.x + self.width, other.x + other.width) - max(self.x, other.x)
        height = min(self.y + self.height, other.y + other.height) - max(self.y, other.y)
        return max(width, 0) * max(height, 0) / max(min(self.width * self.height, other.width * other.height), 1e-9)

    def placed(self, scale: float, x: float = 0, y: float = 0) -> "Box":
        """Map this box back from an image that was enlarged by `scale`, and whose corner is at `x`, `y`."""
        return Box(x + self.x / scale, y + self.y / scale, self.width / scale, self.height / scale)

    def fields(self, center: bool = False) -> Reply:
        middle = {"center": {"x": round(self.x + self.width / 2), "y": round(self.y + self.height / 2)}}
        return {name: round(value) for name, value in self._asdict().items()} | (middle if center else {})


def check_size(width: int, height: int, name: str) -> None:
    if width * height > MAX_PIXELS or max(width, height) > _MAX_SIDE:
        raise _too_large(f"{name} is {width:,} by {height:,} pixels")


def _too_large(fact: str) -> OrvimaError:
    limit = f"{MAX_PIXELS // 10**6} megapixels and {_MAX_SIDE:,} a side"
    return OrvimaError("bad_argument", f"{fact}, and the limit is {limit}. Scale it down or crop it.")


def opened(source: Path | bytes) -> Image.Image:
    """Decode an image and turn it upright, after checking the size in its header."""
    name = source.name if isinstance(source, Path) else "The picture"
    try:
        with Image.open(source if isinstance(source, Path) else io.BytesIO(source), formats=_known()) as image:
            check_size(*image.size, name)
            upright = ImageOps.exif_transpose(image) or image.copy()
            upright.format, upright.info["animated"] = image.format, getattr(image, "is_animated", False)
            return upright
    except Image.DecompressionBombError:
        raise _too_large(f"{name} has over {2 * MAX_PIXELS // 10**6} megapixels") from None
    except UnidentifiedImageError:
        raise OrvimaError("bad_argument", f"{name} is not an image in one of: {', '.join(_known())}.") from None
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise OrvimaError("bad_argument", f"{name} cannot be read, and may be damaged: {error}.") from None


def _known() -> list[str]:
    Image.init()
    return [each for each in (*_FORMATS, "AVIF") if each in Image.OPEN]


def flattened(image: Image.Image) -> Pixels:
    """The image as RGB. Transparent areas become white, or black if the visible content is light."""
    if image.mode.startswith(("I", "F")):  # Converting would clip their range rather than scale it.
        values = np.asarray(image, np.float32)
        top = max(float(values.max()), 65535 if image.mode.startswith("I;") else 1)
        image = Image.fromarray((values.clip(0) * (255 / top)).astype(np.uint8))
    if image.has_transparency_data:
        image = image.convert("RGBA")
        grey, alpha = np.asarray(image.convert("L")), np.asarray(image.getchannel("A"))
        light = cv2.mean(grey, (alpha > 0).astype(np.uint8))[0] > 140
        image = Image.alpha_composite(Image.new("RGBA", image.size, "black" if light else "white"), image)
    return np.asarray(image.convert("RGB"))


def load(source: Path | bytes) -> Pixels:
    return flattened(opened(source))


def resized(pixels: Pixels, scale: float) -> Pixels:
    if scale == 1:
        return pixels
    size = (max(round(pixels.shape[1] * scale), 1), max(round(pixels.shape[0] * scale), 1))
    return cv2.resize(pixels, size, interpolation=cv2.INTER_CUBIC if scale > 1 else cv2.INTER_AREA)


def fitted(pixels: Pixels, most: float) -> tuple[Pixels, float]:
    """The image reduced to at most `most` pixels, and the scale that was applied."""
    scale = min(1.0, (most / (pixels.shape[0] * pixels.shape[1])) ** 0.5)
    return resized(pixels, scale), scale


def grey(pixels: Pixels) -> Pixels:
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)


def jpeg(pixels: Pixels, quality: int) -> bytes:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=quality)
    return file.getvalue()


def image_field(pixels: Pixels) -> Reply:
    return {"mime_type": "image/jpeg", "data": base64.b64encode(jpeg(pixels, 70)).decode()}
