"""Samples a video for its frames, its text and its scene changes.

PyAV does the decoding. OpenCV seeks by frame count, which is wrong for a screen recording with a variable frame rate,
and impossible in a browser's recording, which states no length.
"""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import av
import cv2
import numpy as np
from av.container import InputContainer

from orvima.errors import OrvimaError, Reply
from orvima.tools.vision import ocr
from orvima.tools.vision.images import MAX_PIXELS, Pixels, check_size, fitted, image_field, jpeg
from orvima.tools.vision.tesseract import tesseract

# FFmpeg would follow a playlist to other files and to the network, so only self-contained formats are allowed.
_OPTIONS = {"format_whitelist": "mov,matroska,avi,gif,apng,mpeg,mpegts,ogg,flv,asf", "max_pixels": str(MAX_PIXELS)}
# Decoding forward is quicker than seeking to a key frame, up to about this many seconds.
_NEAR = 2.0
# After this, a tool returns its partial result. The worker's own time limit is longer.
_TIME_LIMIT_SECONDS = 45
_MAX_SCENES = 200
_LONGEST_FADE = 6
_THUMBNAIL = (160, 90)
# The share of the picture that counts as a cut when the neighbouring samples are still, as between slides.
_SLIDE_CHANGE = 0.01


class VideoFrame(NamedTuple):
    """A frame, which is on screen from `seconds` to `until`."""

    seconds: float
    until: float
    pixels: Pixels


class VideoFile:
    def __init__(self, container: InputContainer, name: str) -> None:
        self._container, self.name = container, name
        moving = [each for each in container.streams.video if not each.disposition & each.disposition.attached_pic]
        if not moving or not moving[0].codec_context:
            raise OrvimaError("bad_argument", f"{name} has no video that can be decoded.")
        self._stream = stream = moving[0]
        check_size(stream.width, stream.height, name)
        stream.thread_type, stream.thread_count = "AUTO", 2
        self._tick, self._first = float(stream.time_base or 0), stream.start_time or 0
        self.fps = float(stream.average_rate or stream.guessed_rate or 0)
        # If the stream starts late, the container's duration may count from 0 or from that start, so it is ignored.
        stated = (container.duration or 0) / av.time_base if self._first * self._tick < 0.5 else 0
        self.duration = (stream.duration or 0) * self._tick or stated or self._measured()
        self._decoded: Iterator[av.VideoFrame] = iter(())
        self._shown: av.VideoFrame | None = None
        self._next: av.VideoFrame | None = None
        if not (first := self.at(0)):
            raise OrvimaError("bad_argument", f"{name} has no picture that can be decoded, and may be damaged.")
        self.height, self.width = first.pixels.shape[:2]

    def _measured(self) -> float:
        packets = self._container.demux(self._stream)
        ends = (each.pts + (each.duration or 0) for each in packets if each.pts is not None)
        return (max(ends, default=self._first) - self._first) * self._tick

    def at(self, seconds: float, size: tuple[int, int] | tuple[None, None] = (None, None)) -> VideoFrame | None:
        """The upright frame on screen at `seconds`, scaled to `size` if that is given."""
        if not self._shown or not self._time(self._shown) <= seconds <= self._until() + _NEAR:
            self._seek(seconds)
        while self._next and self._time(self._next) <= seconds:
            self._shown, self._next = self._next, next(self._decoded, None)
        if not self._shown or seconds > self._until() + 1:
            return None
        pixels = self._shown.to_ndarray(format="rgb24", width=size[0], height=size[1])
        upright = np.ascontiguousarray(np.rot90(pixels, round(self._shown.rotation / 90)))
        return VideoFrame(self._time(self._shown), self._until(), upright)

    def _time(self, frame: av.VideoFrame) -> float:
        return round(((frame.pts or frame.dts or 0) - self._first) * self._tick, 3)

    def _until(self) -> float:
        assert self._shown
        return self._time(self._next) if self._next else self._time(self._shown) + self._shown.duration * self._tick

    def _seek(self, seconds: float) -> None:
        """Seek, retrying from earlier times, since a format without an index can land after the target."""
        for target in (seconds, seconds - 15, -1):
            with suppress(av.FFmpegError):
                self._container.seek(self._first + int(target / self._tick), stream=self._stream)
            self._decoded = self._decode()
            self._shown, self._next = next(self._decoded, None), next(self._decoded, None)
            if self._shown and self._time(self._shown) <= seconds:
                return

    def _decode(self) -> Iterator[av.VideoFrame]:
        with suppress(av.FFmpegError):  # What comes before any damage is still of use.
            for packet in self._container.demux(self._stream):
                with suppress(av.InvalidDataError):
                    yield from self._stream.decode(packet)


@contextmanager
def opened(path: Path) -> Iterator[VideoFile]:
    try:
        with path.open("rb") as file, av.open(file, "r", options=_OPTIONS, metadata_errors="replace") as container:
            yield VideoFile(container, path.name)
    except (av.FFmpegError, OSError):
        kinds = "MP4, MOV, WebM, MKV, AVI, MPEG, Ogg, FLV, WMV or GIF"
        raise OrvimaError("bad_argument", f"{path.name} cannot be read as a video in {kinds}.") from None


class Sampling:
    """Samples frames across a span of a video, until the time limit."""

    def __init__(self, video: VideoFile, start: float, end: float | None) -> None:
        if start and start >= video.duration:
            raise OrvimaError("bad_argument", f"start is past the end: {video.name} lasts {video.duration:.1f} s.")
        self.video, self.start = video, start
        self.seconds = min(end or math.inf, video.duration) - start
        self._deadline = time.monotonic() + _TIME_LIMIT_SECONDS
        self.notes: list[str] = []
        self.taken = 0

    def middles(self, count: int) -> Iterator[tuple[float, VideoFrame]]:
        """Sample the middle of `count` equal parts, since a video's first frame is often blank."""
        return self.frames([(part + 0.5) / count for part in range(count)], self.video.at)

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
        video = self.video
        about = {"duration": round(video.duration, 2), "fps": round(video.fps, 2)}
        return about | {"width": video.width, "height": video.height, **facts, "note": " ".join(self.notes)}


def frames(path: Path, start: float, end: float | None, count: int | None) -> tuple[Reply, list[tuple[float, bytes]]]:
    """The reply, with one picture of all the frames, and each frame's time and JPEG."""
    with opened(path) as video:
        sampling, files, tiles = Sampling(video, start, end), list[tuple[float, bytes]](), []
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
    image = np.zeros((math.ceil(len(tiles) / across) * height, across * width, 3), np.uint8)
    for at, tile in enumerate(tiles):
        y, x = at // across * height, at % across * width
        image[y : y + height, x : x + width] = cv2.resize(tile, (width, height))
    return image


def read(path: Path, start: float, end: float | None, count: int | None, program: str, language: str) -> Reply:
    engine = tesseract(program, language)
    with opened(path) as video:
        sampling, passages, room = Sampling(video, start, end), list[Reply](), ocr.MAX_CHARACTERS
        seen, text = None, ""
        for seconds, frame in sampling.middles(count or min(max(round(sampling.seconds), 6), 40)):
            small, before = fitted(frame.pixels, 2e5)[0], text
            if seen is None or changed(seen, small) * small.size > 9:  # A still picture is read once.
                reading = ocr.read(engine, frame.pixels, extra_passes=1)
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
                    {**times, "text": text[: ocr.MAX_CHARACTERS], "confidence": round(reading.confidence), **low}
                )
                room -= len(text)
        if not passages:
            sampling.notes.append("No text was found in the frames sampled.")
        return sampling.reply(sampled=sampling.taken, passages=passages)


def changed(one: Pixels, other: Pixels) -> float:
    """The share of pixels that differ by more than compression explains."""
    return float((cv2.absdiff(one, other).max(axis=2) > 24).mean()) if one.shape == other.shape else 1.0


def scene_changes(path: Path, start: float, end: float | None, threshold: float) -> Reply:
    with opened(path) as video:
        sampling = Sampling(video, start, end)
        parts = min(max(math.ceil(sampling.seconds * 4), 1), 300)
        samples = sampling.frames([part / parts for part in range(parts + 1)], partial(video.at, size=_THUMBNAIL))
        changes: list[Reply] = []
        # The last four samples: each interval is judged beside its neighbours, as soon as they are known.
        window: list[VideoFrame] = []
        last_still: VideoFrame | None = None
        for frame in _padded(frame for _, frame in samples):
            if len(window := [*window[-3:], frame]) < 4:
                continue
            early, late = window[1:3]
            if cuts := _cuts(video, early, late, _cut_threshold(window, threshold)):
                changes, last_still = changes + cuts, None
            elif cv2.absdiff(early.pixels, late.pixels).mean() < 1:
                changes += _fade(last_still, early, threshold) if last_still else []
                last_still = late
            if len(changes) >= _MAX_SCENES:
                sampling.notes.append(f"The reply is full. Pass {changes[-1]['time']} as start to go on.")
                break
        if (step := sampling.seconds / parts) > 1:
            sampling.notes.append(f"A scene shorter than {step:.1f} s can be missed; narrow start and end.")
        return sampling.reply(count=len(changes), scene_changes=changes)


def _padded(frames: Iterator[VideoFrame]) -> Iterator[VideoFrame]:
    frame = None
    for at, frame in enumerate(frames):
        yield from [frame] * (1 if at else 2)
    yield from [frame] if frame else []


def _cut_threshold(window: list[VideoFrame], threshold: float) -> float:
    before, here, after = (changed(window[at].pixels, window[at + 1].pixels) for at in range(3))
    return min(threshold, max(here / 2, _SLIDE_CHANGE)) if max(before, after) * 6 < here else threshold


def _fade(before: VideoFrame, after: VideoFrame, threshold: float) -> list[Reply]:
    """Report a fade, if two still frames with no cut between them differ enough."""
    difference = changed(before.pixels, after.pixels)
    if difference < threshold or after.seconds - before.seconds > _LONGEST_FADE:
        return []
    middle = round((before.seconds + after.seconds) / 2, 2)
    return [{"time": middle, "difference": round(difference, 2), "gradual": True}]


def _cuts(video: VideoFile, early: VideoFrame, late: VideoFrame, threshold: float, depth: int = 0) -> list[Reply]:
    """Find cuts by bisecting down to adjacent frames. A difference due to motion shrinks on the way; a cut does not."""
    difference = changed(early.pixels, late.pixels)
    if difference < threshold:
        return []
    between = late.seconds - early.until > 0.001
    if not between or not (middle := video.at((early.until + late.seconds) / 2, _THUMBNAIL)) or depth > 20:
        return [{"time": late.seconds, "difference": round(difference, 2)}]
    halves = [(early, middle), (middle, late)]
    if depth > 1:  # In constant motion, following both halves would decode every frame.
        halves = [max(halves, key=lambda half: changed(half[0].pixels, half[1].pixels))]
    return [cut for half in halves for cut in _cuts(video, *half, threshold, depth + 1)]
