"""The tools that sample a video: its frames and its text."""

import math
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np

from orvima.errors import OrvimaError, Reply
from orvima.tools.vision import ocr
from orvima.tools.vision.footage import Footage, VideoFrame, opened
from orvima.tools.vision.pictures import Pixels, fitted, image_field, jpeg
from orvima.tools.vision.tesseract import tesseract
from orvima.tools.vision.text import MOST_CHARACTERS

# Past this, a tool answers with what it has. The worker's own limit is longer.
_PATIENCE_SECONDS = 45


class Sampling:
    """Frames spread over a span of a video, for as long as there is time."""

    def __init__(self, footage: Footage, start: float, end: float | None) -> None:
        if start and start >= footage.duration:
            raise OrvimaError("bad_argument", f"start is past the end: {footage.name} lasts {footage.duration:.1f} s.")
        self.footage, self.start = footage, start
        self.seconds = min(end or math.inf, footage.duration) - start
        self._deadline = time.monotonic() + _PATIENCE_SECONDS
        self.notes: list[str] = []
        self.taken = 0

    def middles(self, count: int) -> Iterator[tuple[float, VideoFrame]]:
        """From the middle of equal parts, since a video's first frame is often blank."""
        return self.frames([(part + 0.5) / count for part in range(count)], self.footage.at)

    def frames(
        self, shares: list[float], at: Callable[[float], VideoFrame | None]
    ) -> Iterator[tuple[float, VideoFrame]]:
        for seconds in (round(self.start + share * self.seconds, 3) for share in shares):
            if time.monotonic() > self._deadline:
                self.notes.append(f"Time ran out at {seconds:.1f} s. Pass that as start to go on.")
                return
            if not (frame := at(seconds)):
                self.notes.append(f"It has no picture from {seconds:.1f} s on.")
                return
            self.taken += 1
            yield seconds, frame

    def reply(self, **facts: object) -> Reply:
        footage = self.footage
        about = {"duration": round(footage.duration, 2), "fps": round(footage.fps, 2)}
        return about | {"width": footage.width, "height": footage.height, **facts, "note": " ".join(self.notes)}


def frames(path: Path, start: float, end: float | None, count: int | None) -> tuple[Reply, list[tuple[float, bytes]]]:
    """The reply, with one picture of all the frames, and each frame's time and JPEG."""
    with opened(path) as footage:
        sampling, files, tiles = Sampling(footage, start, end), list[tuple[float, bytes]](), []
        count = count or min(max(round(2 * math.sqrt(sampling.seconds)), 4), 24)
        for _, frame in sampling.middles(count):
            if not files or frame.seconds != files[-1][0]:
                files.append((frame.seconds, jpeg(frame.pixels, 92)))
                tiles.append(_labelled(fitted(frame.pixels, min(1.2e6 / count, 3e5))[0], frame.seconds))
        return sampling.reply(image=image_field(_tiled(tiles)) if tiles else None), files


def _labelled(pixels: Pixels, seconds: float) -> Pixels:
    tile = cv2.copyMakeBorder(pixels, 22, 2, 2, 2, cv2.BORDER_CONSTANT, value=(32, 32, 32))
    return cv2.putText(
        tile, f"{seconds:.2f} s", (6, 16), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (255, 255, 255), 1, cv2.LINE_AA
    )


def _tiled(tiles: list[Pixels]) -> Pixels:
    height, width = tiles[0].shape[:2]
    across = min(math.ceil(math.sqrt(len(tiles) * height / width)), len(tiles))
    sheet = np.zeros((math.ceil(len(tiles) / across) * height, across * width, 3), np.uint8)
    for at, tile in enumerate(tiles):
        y, x = at // across * height, at % across * width
        sheet[y : y + height, x : x + width] = cv2.resize(tile, (width, height))
    return sheet


def read(path: Path, start: float, end: float | None, count: int | None, program: str, language: str) -> Reply:
    engine = tesseract(program, language)
    with opened(path) as footage:
        sampling, passages, room = Sampling(footage, start, end), list[Reply](), MOST_CHARACTERS
        seen, text = None, ""
        for seconds, frame in sampling.middles(count or min(max(round(sampling.seconds), 6), 40)):
            small, before = fitted(frame.pixels, 2e5)[0], text
            if seen is None or changed(seen, small) * small.size > 9:  # A still picture is read once.
                reading = ocr.read(engine, frame.pixels, further=1)
                seen, text = small, reading.text if reading.confidence >= 60 else ""
            if text and text == before:
                passages[-1]["until"] = seconds
            elif text and room <= 0:
                sampling.notes.append(f"The reply is full. Pass {seconds} as start to go on.")
                break
            elif text:
                low = {"low_confidence": True} if reading.doubtful else {}
                times = {"time": seconds, "until": seconds}
                passages.append(
                    {**times, "text": text[:MOST_CHARACTERS], "confidence": round(reading.confidence), **low}
                )
                room -= len(text)
        if not passages:
            sampling.notes.append("No text was found in the frames sampled.")
        return sampling.reply(sampled=sampling.taken, passages=passages)


def changed(one: Pixels, other: Pixels) -> float:
    """The share of pixels that differ by more than compression explains."""
    return float((cv2.absdiff(one, other).max(axis=2) > 24).mean()) if one.shape == other.shape else 1.0
