"""A video file, read by seeking.

PyAV does the decoding. OpenCV seeks by frame count, which is wrong for a screen recording's uneven rate, and
impossible in a browser's, which states no length.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from av.container import InputContainer

from orvima.errors import OrvimaError
from orvima.tools.vision.pictures import MOST_PIXELS, Pixels, check_size

# FFmpeg would follow a playlist to other files and to the network, so only self-contained formats are allowed.
_OPTIONS = {"format_whitelist": "mov,matroska,avi,gif,apng,mpeg,mpegts,ogg,flv,asf", "max_pixels": str(MOST_PIXELS)}
# Decoding on is quicker than going back to a key frame, up to about this many seconds.
_NEAR = 2.0


class VideoFrame(NamedTuple):
    """It shows from `seconds` to `until`."""

    seconds: float
    until: float
    pixels: Pixels


class Footage:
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
        # If it starts late, the length that a container states may count from 0 or from there.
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
        """What shows at that time, upright, and at that width and height if they are given."""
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
        """A format without an index can land after the time that was asked for."""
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
def opened(path: Path) -> Iterator[Footage]:
    try:
        with path.open("rb") as file, av.open(file, "r", options=_OPTIONS, metadata_errors="replace") as container:
            yield Footage(container, path.name)
    except (av.FFmpegError, OSError):
        kinds = "MP4, MOV, WebM, MKV, AVI, MPEG, Ogg, FLV, WMV or GIF"
        raise OrvimaError("bad_argument", f"{path.name} cannot be read as a video in {kinds}.") from None
