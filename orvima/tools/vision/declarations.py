"""The tools of the `vision` toolset."""

import base64
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self, TypeVar

import trio
from pydantic import Field, StringConstraints, model_validator

from orvima.errors import Reply
from orvima.page.reading.screenshot import Screenshot
from orvima.tools.browse.arguments import MaybeTargetArgs
from orvima.tools.call import Call
from orvima.tools.child import Remote
from orvima.tools.declaration import Args, Effect, Tool, tool
from orvima.tools.extras import TESSERACT, VISION
from orvima.tools.paths import fresh, readable
from orvima.tools.worker import Worker

if TYPE_CHECKING:
    from orvima.tools.vision import features, ocr, video
else:
    features, ocr, video = (Remote(f"{__package__}.{name}") for name in ("features", "ocr", "video"))

R = TypeVar("R")
_SECONDS = 120
# Stepping a screenshot down to fit a model's limit would blur its text.
_SCREENSHOT_BYTES = 12_000_000
File = Annotated[str, Field(min_length=1, max_length=4096)]
Query = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]
Language = Annotated[str, Field(pattern=r"^\w+(\+\w+)*$", max_length=100)]
WordCount = Annotated[int, Field(ge=0, le=5000)]


class VisionWorker(Worker):
    extra = VISION


async def _run(call: Call, job: Callable[[], R]) -> R:
    VISION.require(call.dispatcher.settings, "cv2", "PIL")
    return await call.dispatcher.helper(VisionWorker).run(job, _SECONDS, "Try a smaller region, or a shorter span.")


def _file(call: Call, given: str) -> Path:
    return readable(given, call.dispatcher.settings)


def _tesseract(call: Call) -> str:
    VISION.require(call.dispatcher.settings)
    return TESSERACT.path(call.dispatcher.settings)


class ImageArgs(Args):
    image_path: File


class ImageTextArgs(ImageArgs):
    language: Language = "eng"

    def reading(self, call: Call) -> "partial[Reply]":
        return partial(ocr.read_text, _file(call, self.image_path), _tesseract(call), self.language)


class OcrArgs(ImageTextArgs):
    max_words: WordCount = 150


@tool("vision_ocr", Effect.READS, "Read the text in an image, with a box for each of the first max_words words.")
async def ocr_image(call: Call, args: OcrArgs) -> Reply:
    return await _run(call, partial(args.reading(call), max_words=args.max_words))


class RegionArgs(OcrArgs):
    x: Annotated[float, Field(ge=0)]
    y: Annotated[float, Field(ge=0)]
    width: Annotated[float, Field(ge=1)]
    height: Annotated[float, Field(ge=1)]


@tool("vision_ocr_region", Effect.READS, "Read the text in part of an image. Boxes are in the whole image's pixels.")
async def ocr_region(call: Call, args: RegionArgs) -> Reply:
    region = (round(args.x), round(args.y), round(args.width), round(args.height))
    return await _run(call, partial(args.reading(call), max_words=args.max_words, region=region))


class FindTextArgs(ImageTextArgs):
    query: Query


@tool("vision_find_text", Effect.READS, "Find a word or phrase in an image. Each match has its box and centre.")
async def find_text(call: Call, args: FindTextArgs) -> Reply:
    return await _run(call, partial(args.reading(call), query=args.query))


@tool("vision_compare_ocr", Effect.READS, "Read an image turned 0, 90, 180 and 270° clockwise, and give the best.")
async def compare_ocr(call: Call, args: ImageTextArgs) -> Reply:
    job = partial(ocr.compare_rotations, _file(call, args.image_path), _tesseract(call), args.language)
    return await _run(call, job)


class ReadScreenArgs(MaybeTargetArgs):
    query: Query | None = None
    language: Language = "eng"
    max_words: WordCount = 150


@tool(
    "vision_ocr_screenshot",
    Effect.READS,
    "Read the text that the tab or one element shows, as on a canvas. Boxes are in browse_click_at's coordinates. "
    "With query, gives only its matches and their centres.",
)
async def ocr_screenshot(call: Call, args: ReadScreenArgs) -> Reply:
    program = _tesseract(call)
    shot = await call.ask(Screenshot(call.element, False, "png", _SCREENSHOT_BYTES))
    job = partial(ocr.read_text, base64.b64decode(shot["image"]["data"]), program, args.language)
    placement = (shot["scale"], shot.get("x", 0), shot.get("y", 0))
    return await _run(call, partial(job, max_words=args.max_words, query=args.query, placement=placement))


@tool("vision_describe", Effect.READS, "An image's dimensions, dominant colours, brightness and edge density.")
async def describe(call: Call, args: ImageArgs) -> Reply:
    return await _run(call, partial(features.describe, _file(call, args.image_path)))


class TemplateArgs(ImageArgs):
    template_path: File
    threshold: Annotated[float, Field(gt=0, le=1)] = 0.85


@tool("vision_match_template", Effect.READS, "Find a smaller image within an image. Each match has its centre.")
async def match_template(call: Call, args: TemplateArgs) -> Reply:
    paths = _file(call, args.image_path), _file(call, args.template_path)
    return await _run(call, partial(features.match_template, *paths, min(args.threshold, 0.999)))


@tool("vision_detect_faces", Effect.READS, "Boxes around the faces in an image. It identifies nobody.")
async def detect_faces(call: Call, args: ImageArgs) -> Reply:
    return await _run(call, partial(features.detect_faces, _file(call, args.image_path)))


class VideoArgs(Args):
    video_path: File
    start: Annotated[float, Field(ge=0, le=1e7, description="seconds")] = 0
    end: Annotated[float, Field(le=1e7)] | None = None

    @model_validator(mode="after")
    def _is_in_order(self) -> Self:
        if self.end is not None and self.end <= self.start:
            raise ValueError("end must be after start")
        return self


class FramesArgs(VideoArgs):
    count: Annotated[int, Field(ge=1, le=60)] | None = None


@tool("vision_video_frames", Effect.READS, "Save frames from across a video, and show them with their times.")
async def video_frames(call: Call, args: FramesArgs) -> Reply:
    path = _file(call, args.video_path)
    reply, files = await _run(call, partial(video.frames, path, args.start, args.end, args.count))
    saved = []
    for seconds, data in files:
        file = fresh(f"{path.stem[:100]} at {seconds:.2f}s.jpg", call.dispatcher.settings)
        await trio.Path(file).write_bytes(data)
        saved.append({"time": seconds, "path": str(file)})
    return reply | {"frames": saved}


class VideoTextArgs(VideoArgs):
    count: Annotated[int, Field(ge=1, le=300)] | None = None
    language: Language = "eng"


@tool("vision_video_ocr", Effect.READS, "Read the text in frames from across a video, with the times it shows.")
async def video_ocr(call: Call, args: VideoTextArgs) -> Reply:
    span = _file(call, args.video_path), args.start, args.end
    return await _run(call, partial(video.read, *span, args.count, _tesseract(call), args.language))


class CutsArgs(VideoArgs):
    threshold: Annotated[float, Field(gt=0, le=1, description="share of the picture that must change")] = 0.4


@tool("vision_video_scene_changes", Effect.READS, "The times at which a video cuts to another scene or slide.")
async def video_scene_changes(call: Call, args: CutsArgs) -> Reply:
    job = partial(video.scene_changes, _file(call, args.video_path), args.start, args.end, args.threshold)
    return await _run(call, job)


TOOLS: tuple[Tool[Any], ...] = (
    ocr_image, ocr_region, find_text, compare_ocr, ocr_screenshot, describe, match_template, detect_faces,
    video_frames, video_ocr, video_scene_changes,
)  # fmt: skip
