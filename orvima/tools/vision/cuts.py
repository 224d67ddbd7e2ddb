"""Where a video cuts from one scene to another."""

import math
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import cv2

from orvima.errors import Reply
from orvima.tools.vision.footage import Footage, VideoFrame, opened
from orvima.tools.vision.video import Sampling, changed

_MOST_SCENES = 200
_LONGEST_FADE = 6
_THUMBNAIL = (160, 90)
# A share of the picture that matters when all around it is still, as when one slide follows another.
_SLIGHT = 0.01


def scene_changes(path: Path, start: float, end: float | None, threshold: float) -> Reply:
    with opened(path) as footage:
        sampling = Sampling(footage, start, end)
        parts = min(max(math.ceil(sampling.seconds * 4), 1), 300)
        samples = sampling.frames([part / parts for part in range(parts + 1)], partial(footage.at, size=_THUMBNAIL))
        changes: list[Reply] = []
        # The last four samples: each interval is judged beside its neighbours, as soon as they are known.
        window: list[VideoFrame] = []
        rested: VideoFrame | None = None
        for frame in _padded(frame for _, frame in samples):
            if len(window := [*window[-3:], frame]) < 4:
                continue
            early, late = window[1:3]
            if cuts := _cuts(footage, early, late, _least_cut(window, threshold)):
                changes, rested = changes + cuts, None
            elif cv2.absdiff(early.pixels, late.pixels).mean() < 1:
                changes += _fade(rested, early, threshold) if rested else []
                rested = late
            if len(changes) >= _MOST_SCENES:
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


def _least_cut(window: list[VideoFrame], threshold: float) -> float:
    before, here, after = (changed(window[at].pixels, window[at + 1].pixels) for at in range(3))
    return min(threshold, max(here / 2, _SLIGHT)) if max(before, after) * 6 < here else threshold


def _fade(before: VideoFrame, after: VideoFrame, threshold: float) -> list[Reply]:
    """Between two still pictures, with no cut between them."""
    difference = changed(before.pixels, after.pixels)
    if difference < threshold or after.seconds - before.seconds > _LONGEST_FADE:
        return []
    middle = round((before.seconds + after.seconds) / 2, 2)
    return [{"time": middle, "difference": round(difference, 2), "gradual": True}]


def _cuts(footage: Footage, early: VideoFrame, late: VideoFrame, threshold: float, depth: int = 0) -> list[Reply]:
    """Halve the interval down to two neighbouring frames. Motion shrinks on the way, and a cut does not."""
    difference = changed(early.pixels, late.pixels)
    if difference < threshold:
        return []
    between = late.seconds - early.until > 0.001
    if not between or not (middle := footage.at((early.until + late.seconds) / 2, _THUMBNAIL)) or depth > 20:
        return [{"time": late.seconds, "difference": round(difference, 2)}]
    halves = [(early, middle), (middle, late)]
    if depth > 1:  # In constant motion, following both halves would decode every frame.
        halves = [max(halves, key=lambda half: changed(half[0].pixels, half[1].pixels))]
    return [cut for half in halves for cut in _cuts(footage, *half, threshold, depth + 1)]
