"""Analyses what an image holds besides text: colours and edges, copies of a template, and faces."""

from functools import cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from orvima.errors import OrvimaError, Reply
from orvima.tools.vision.images import Box, Pixels, fitted, flattened, grey, load, opened, resized

_MAX_FOUND = 50
# A template is often cut from a screenshot at another zoom or pixel ratio.
_SCALES = (1, 2, 0.5, 1.5, 1 / 1.5, 1.25, 0.8)


def describe(path: Path) -> Reply:
    image = opened(path)
    pixels, alpha = flattened(image), _alpha(image)
    shade = grey(fitted(pixels, 4e6)[0])
    return {
        "width": image.width,
        "height": image.height,
        "format": image.format,
        "transparent": alpha is not None,
        "brightness": round(float(shade.mean()) / 255, 2),
        "edge_density": round(cv2.countNonZero(cv2.Canny(shade, 100, 200)) / shade.size, 4),
        "dominant_colors": _dominant(pixels, alpha),
        "note": "It has several frames or pages, of which this is the first." if image.info["animated"] else "",
    }


def _alpha(image: Image.Image) -> Pixels | None:
    """The alpha channel, or None if the image is fully opaque."""
    alpha = np.asarray(image.convert("RGBA").getchannel("A")) if image.has_transparency_data else None
    return None if alpha is None or alpha.min() == 255 else alpha


def _dominant(pixels: Pixels, alpha: Pixels | None) -> list[Reply]:
    """The commonest opaque colours. Pixels are sampled rather than averaged, so no colour is invented."""
    step = max(round((pixels.size / 180_000) ** 0.5), 1)
    samples = pixels[::step, ::step].reshape(-1, 3).astype(np.int32)
    if alpha is not None:
        samples = samples[alpha[::step, ::step].ravel() > 127]
    total, found = len(samples), list[tuple[float, str]]()
    while len(samples) > total / 100 and len(found) < 8:
        cells = (samples >> 4) @ (256, 16, 1)
        colour = np.median(samples[cells == np.bincount(cells).argmax()], axis=0).astype(int)
        near = np.abs(samples - colour).max(axis=1) <= 32
        found.append((int(near.sum()) / total, "#{:02x}{:02x}{:02x}".format(*colour)))
        samples = samples[~near]
    largest = sorted(found, reverse=True)[:5]
    return [{"hex": colour, "share": round(share, 3)} for share, colour in largest if share >= 0.005]


def match_template(path: Path, template_path: Path, threshold: float) -> Reply:
    (pixels, reduction), template = fitted(load(path), 9e6), opened(template_path)
    alpha = _alpha(template)
    if alpha is not None and alpha.max() < 200:
        raise OrvimaError("bad_argument", f"{template_path.name} is all but transparent, so it would match anywhere.")
    colours, best = flattened(template), None
    for scale in _SCALES:
        sought = resized(colours, scale * reduction)
        height, width = sought.shape[:2]
        if height > pixels.shape[0] or width > pixels.shape[1] or (scale != 1 and min(height, width) < 8):
            continue
        scores = _scores(pixels, sought, None if alpha is None else resized(alpha, scale * reduction) >= 200)
        best = max(best or 0, float(scores.max()))
        if matches := _peaks(scores, threshold, width, height):
            listed = [box.placed(reduction).fields(center=True) | {"score": round(score, 3)} for box, score in matches]
            return _counted("matches", listed) | {"found": True, "scale": None if scale == 1 else round(scale, 2)}
    if best is None:
        raise OrvimaError("bad_argument", "The template is larger than the image. Are the two paths swapped?")
    return {"found": False, "count": 0, "best_score": round(best, 3)}


def _scores(pixels: Pixels, sought: Pixels, visible: Pixels | None) -> Pixels:
    """Score each position. Correlation alone confuses red and green buttons, and is undefined for a plain patch."""
    mask = None if visible is None or visible.all() else cv2.merge([visible.astype(np.uint8)] * 3)
    squares = cv2.matchTemplate(pixels, sought, cv2.TM_SQDIFF, mask=mask)
    distance = np.sqrt(squares.clip(0) / max(sought.size if mask is None else int(mask.sum()), 1))
    if mask is not None or sought.std(axis=(0, 1)).max() < 2:
        return _limited_by_outline(1 - distance / 128, pixels, sought, mask)
    scores: Pixels = np.minimum(cv2.matchTemplate(pixels, sought, cv2.TM_CCOEFF_NORMED), 1 - distance / 255)
    return scores


def _limited_by_outline(scores: Pixels, pixels: Pixels, sought: Pixels, mask: Pixels | None) -> Pixels:
    """Require a one-colour icon to match in outline too, or it would match all over an area of that colour."""
    if mask is None or sought[mask[..., 0] > 0].std(axis=0).max() > 20:
        return scores
    shape = np.abs(cv2.matchTemplate(grey(pixels), mask[..., 0] * 255, cv2.TM_CCOEFF_NORMED))
    limited: Pixels = np.minimum(scores, shape + 0.1)
    return limited


def _peaks(scores: Pixels, threshold: float, width: int, height: int) -> list[tuple[Box, float]]:
    found: list[tuple[Box, float]] = []
    while len(found) <= _MAX_FOUND:
        _, score, _, (x, y) = cv2.minMaxLoc(scores)
        if score < threshold:
            break
        found.append((Box(x, y, width, height), min(score, 1)))
        across, down = width * 3 // 4, height * 3 // 4
        scores[max(y - down, 0) : y + down + 1, max(x - across, 0) : x + across + 1] = -1
    return found


def detect_faces(path: Path) -> Reply:
    pixels, scale = fitted(load(path), 2.5e6)
    boxes = _cascade().detectMultiScale(grey(pixels), scaleFactor=1.1, minNeighbors=5, minSize=(24, 24))
    largest_first = sorted((Box(*map(int, each)) for each in boxes), key=lambda box: -box.width)
    return _counted("faces", [box.placed(scale).fields() for box in largest_first])


@cache
def _cascade() -> cv2.CascadeClassifier:
    # Read by Python, since OpenCV on Windows cannot open a path that is not ASCII.
    model = (Path(cv2.__file__).parent / "data/haarcascade_frontalface_alt2.xml").read_text("utf-8")
    storage, cascade = cv2.FileStorage(model, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY), cv2.CascadeClassifier()
    cascade.read(storage.getFirstTopLevelNode())
    return cascade


def _counted(name: str, found: list[Reply]) -> Reply:
    note = f"There are more than the {_MAX_FOUND} listed." if found[_MAX_FOUND:] else ""
    return {"count": len(found[:_MAX_FOUND]), name: found[:_MAX_FOUND], "note": note}
