"""The `vision` tools, with real Tesseract and video that FFmpeg encodes."""

import base64
import io
import os
import random
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from orvima.tools.render import as_text
from tests.conftest import headless
from tests.support.driver import Driver

LINES = ["Invoice 40215 is due on Friday", "Please transfer the amount today", "Questions go to the front desk"]
TEXT = "\n".join(LINES)


def page(lines=LINES, ink="black", ground="white", size=20, mode="RGB"):
    image = Image.new(mode, (size * 22, size * 8), ground)
    for row, line in enumerate(lines):
        ImageDraw.Draw(image).text((size, size * (1 + 2 * row)), line, ink, ImageFont.truetype("DejaVuSans.ttf", size))
    return image


def noisy(image):
    pixels = np.asarray(image) + np.random.default_rng(1).normal(0, 30, (image.height, image.width, 1))
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


@pytest.fixture(scope="module")
def eyes(portal, runtime, shared_home, tmp_path_factory):
    """One session, so that one worker serves all these tests."""
    downloads = str(tmp_path_factory.mktemp("downloads"))
    settings = headless(shared_home, "browse,vision", ORVIMA_DOWNLOAD_DIR=downloads, ORVIMA_SENTINEL="off")
    with portal.wrap_async_context_manager(runtime.session(settings)) as dispatcher:
        yield Driver(portal, dispatcher, None)


@pytest.fixture
def look(eyes, tmp_path):
    def call(tool, image, name="scan é.png", saving=(), **args):
        image.save(tmp_path / name, **dict(saving))
        return eyes.call(f"vision_{tool}", image_path=str(tmp_path / name), **args)

    return call


HARD = {
    "dark": lambda: page(ink="#9aa", ground="#112"),
    "small": lambda: page(size=10),
    "huge": lambda: page(size=130),
    "red on green": lambda: page(ink="#f00", ground="#009600"),
    "dark on nothing": lambda: page(ground=(0, 0, 0, 0), mode="RGBA"),
    "light on nothing": lambda: page(ink="white", ground=(255, 255, 255, 0), mode="RGBA"),
    "skewed": lambda: page().rotate(-11, Image.Resampling.BICUBIC, expand=True, fillcolor="white"),
    "noisy": lambda: noisy(page()),
    "16 bits": lambda: Image.fromarray(np.asarray(page(ink="#444", ground="#ddd").convert("L"), np.uint16) * 257),
    "in shadow": lambda: Image.fromarray((np.asarray(page()) * np.linspace(0.3, 1, 440)[:, None]).astype(np.uint8)),
}


@pytest.mark.parametrize("kind", HARD)
def test_difficult_pictures_are_read(look, kind):
    reply = look("ocr", HARD[kind]())
    assert reply["text"] == TEXT and not reply["low_confidence"]


def test_a_clean_picture_takes_one_pass_and_its_words_have_boxes(look):
    reply = look("ocr", page(), max_words=2)
    assert reply["passes"] == 1 and "first 2 of 17" in reply["note"] and reply["untrusted"]
    word = reply["words"][0]
    box = (word["x"], word["y"], word["x"] + word["width"], word["y"] + word["height"])
    assert word["text"] == "Invoice" and box == pytest.approx(page(["Invoice"], "white", "black").getbbox(), abs=2)
    assert f"text (untrusted):\n {LINES[0]}" in as_text(reply)


def test_an_unreadable_picture_takes_more_passes_and_is_flagged(look):
    reply = look("ocr", page().filter(ImageFilter.GaussianBlur(3.5)))
    assert reply["low_confidence"] and reply["passes"] > 2
    assert look("ocr", page([]))["note"] == look("ocr", Image.new("1", (1, 1)))["note"] == "No text was found."


def test_a_caption_reads_over_a_busy_picture(look):
    picture = Image.fromarray(np.random.default_rng(3).integers(0, 200, (45, 80, 3), np.uint8)).resize((640, 360))
    font = ImageFont.truetype("DejaVuSans-Bold.ttf", 26)
    ImageDraw.Draw(picture).text((90, 300), LINES[2], "white", font, stroke_width=1, stroke_fill="black")
    assert look("find_text", picture, query=LINES[2])["found"]


@pytest.mark.parametrize("size", [13, 22])
def test_a_table_is_read_by_rows_with_its_lone_digits_signs_and_points(look, size):
    rows = [
        "Item Units Price Change",
        "Bolts 3 592.46 -2.3",
        "Hinges 0 908.00 -4.3",
        "Screws 1 76.40 6.5",
        "Nuts 7 1.45 -0.5",
    ]
    image = Image.new("RGB", (size * 34, size * 14), "white")
    pen, font = ImageDraw.Draw(image), ImageFont.truetype("DejaVuSans.ttf", size)
    for y, row in enumerate(rows):
        for x, cell in enumerate(row.split()):
            pen.text((size * (1 + 8 * x), size * (1 + 2.5 * y)), cell, "black", font)
    assert look("ocr", image)["text"].splitlines() == rows


def test_whole_numbers_in_small_print_gain_no_point_or_minus(look):
    numbers = np.random.default_rng(2).integers(10**5, 10**6, (3, 3))
    text = look("ocr", page([" and ".join(map(str, row)) for row in numbers], size=10))["text"]
    assert text.count("and") == 6 and not set(text) & set(".-")


def test_the_digits_of_a_keypad_are_read(look):
    image = Image.new("RGB", (300, 300), "#223")
    pen, font = ImageDraw.Draw(image), ImageFont.truetype("DejaVuSans.ttf", 30)
    for key in range(9):
        x, y = 10 + key % 3 * 95, 10 + key // 3 * 95
        pen.rounded_rectangle((x, y, x + 85, y + 85), 10, "#456")
        pen.text((x + 32, y + 25), str(key + 1), "white", font)
    assert look("ocr", image)["text"] == "1 2 3\n4 5 6\n7 8 9"


def test_rotated_pictures_are_read(look):
    exif = Image.Exif()
    exif[0x0112] = 6
    assert look("ocr", page().rotate(90, expand=True), "photo.jpg", {"exif": exif, "quality": 90})["text"] == TEXT
    for degrees in (90, 180):
        reply = look("compare_ocr", page().rotate(degrees, expand=True))
        assert (reply["rotation"], reply["text"], len(reply["rotations"])) == (degrees, TEXT, 4)


def test_regions_and_searches_answer_in_the_whole_images_pixels(look):
    region = look("ocr_region", page(), x=10, y=55, width=9999, height=35)
    assert region["text"] == LINES[1] and region["words"][0]["y"] == pytest.approx(64, abs=2)
    assert look("ocr_region", page(), x=440, y=0, width=5, height=5)["code"] == "bad_argument"
    (match,) = look("find_text", page(), query="THE  amount")["matches"]
    assert (match["text"], match["line"]) == ("the amount", LINES[1]) and 60 < match["center"]["y"] < 85
    near = look("find_text", page(), query="Qvestions")
    assert not near["found"] and near["matches"][0]["text"] == "Questions"
    assert look("find_text", page(), query="refund")["count"] == 0

    marked = page()
    turned = lambda image: image.rotate(8, Image.Resampling.BICUBIC, expand=True, fillcolor="white")  # noqa: E731
    upright = look("find_text", marked, query="Friday")["matches"][0]["center"]
    centre = look("find_text", turned(marked), query="Friday")["matches"][0]["center"]
    ImageDraw.Draw(marked).circle((upright["x"], upright["y"]), 4, "red")
    assert turned(marked).getpixel((centre["x"], centre["y"])) == (255, 0, 0)


CANVAS = """<body style="margin:0"><div style="height:900px"></div>
<canvas width=700 height=300 style="margin:0 0 200px 130px"></canvas><script>
const canvas = document.querySelector("canvas"), pen = canvas.getContext("2d"); var log = [];
const words = [["Harbour", 40, 60], ["Lantern", 480, 130], ["Meadow", 250, 260]];
pen.fillStyle = "#123"; pen.fillRect(0, 0, 700, 300); pen.fillStyle = "#fd8"; pen.font = "16px sans-serif";
for (const [word, x, y] of words) pen.fillText(word, x, y);
canvas.onclick = e => log.push(words.find(([, x, y]) => e.offsetX > x && e.offsetX < x + 60 && e.offsetY < y && e.offsetY > y - 14)?.[0]);
canvas.scrollIntoView({block: "center"});
</script>"""


@pytest.mark.parametrize("ratio", [1, 2])
def test_a_word_on_a_canvas_is_found_and_clicked(eyes, new_driver, site, tmp_path, ratio):
    web = Driver(eyes.portal, eyes.dispatcher, site)
    if ratio != 1:
        plain = headless(tmp_path / "home", "browse,vision", ORVIMA_SENTINEL="off")
        flags = (*plain.launch.args, f"--force-device-scale-factor={ratio}")
        web = new_driver(plain._replace(launch=plain.launch._replace(args=flags)))
    web.open(CANVAS)
    assert web.js("devicePixelRatio") == ratio
    web.click_at(**web.call("vision_ocr_screenshot", query="lantern")["matches"][0]["center"])
    word = web.call("vision_ocr_screenshot", selector="canvas")["words"][-1]
    web.click_at(x=word["x"] + word["width"] / 2, y=word["y"] + word["height"] / 2)
    assert web.log == ["Lantern", "Meadow"]


def test_describe(look):
    flag = Image.new("RGB", (400, 100), "#0055a4")
    flag.paste("#ef4135", (300, 0, 400, 100))
    reply = look("describe", flag)
    assert (reply["width"], reply["height"], reply["format"]) == (400, 100, "PNG")
    assert reply["dominant_colors"] == [{"hex": "#0055a4", "share": 0.75}, {"hex": "#ef4135", "share": 0.25}]
    assert reply["edge_density"] < 0.005 < look("describe", page())["edge_density"]


def test_a_template_is_found_in_its_own_colour_at_any_usual_scale(look, tmp_path):
    def badge(colour, ground="white"):
        image = Image.new("RGBA", (30, 30), ground)
        ImageDraw.Draw(image).regular_polygon((15, 15, 14), 3, fill=colour)
        return image

    def centres(context, template):
        template.save(tmp_path / "template.png")
        reply = look("match_template", context, template_path=str(tmp_path / "template.png"))
        return sorted((each["center"]["x"], each["center"]["y"]) for each in reply.get("matches", ()))

    context = Image.new("RGB", (300, 200), "white")
    for colour, corner in (("green", (10, 20)), ("red", (100, 20)), ("green", (200, 150))):
        context.paste(badge(colour), corner)
    context.paste("green", (10, 100, 90, 180))
    assert centres(context, badge("green")) == centres(context, badge("green", (0, 0, 0, 0))) == [(25, 35), (215, 165)]
    assert centres(context.resize((600, 400)), badge("red")) == [(230, 70)]
    assert centres(context, badge("blue")) == centres(context, Image.new("RGB", (20, 20), "blue")) == []


def test_a_detected_face_has_a_box(look):
    image = Image.new("L", (400, 300), 90)
    pen = ImageDraw.Draw(image)
    pen.ellipse((140, 60, 260, 220), 200)
    for x in (175, 225):
        pen.ellipse((x - 15, 117, x + 15, 133), 60)
        pen.line((x - 18, 108, x + 18, 108), 70, 5)
    pen.ellipse((188, 158, 212, 166), 120)
    pen.ellipse((176, 180, 224, 192), 80)
    (face,) = look("detect_faces", image.filter(ImageFilter.GaussianBlur(3)))["faces"]
    assert set(face) == {"x", "y", "width", "height"} and face["x"] + face["width"] / 2 == pytest.approx(200, abs=10)
    assert look("detect_faces", page())["count"] == 0


def png_header(width, height):
    """A PNG that has no pixels, so any answer about its size came before decoding."""
    chunks = (b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0), b"IDAT")
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(each) - 4) + each + struct.pack(">I", zlib.crc32(each)) for each in chunks
    )


def test_bad_files_are_refused_with_their_cause(eyes, look, tmp_path, shared_home):
    causes = {png_header(9000, 9000): "limit", png_header(90_000, 90_000): "limit", png_header(9, 9): "damaged"}
    for data, cause in (causes | {b"%PDF-1.7": "not an image", b"": "not an image"}).items():
        (tmp_path / "bad.png").write_bytes(data)
        reply = eyes.call("vision_ocr", image_path=str(tmp_path / "bad.png"))
        assert reply["code"] == "bad_argument" and cause in reply["error"]
    page().save(shared_home / "private.png")
    assert eyes.call("vision_ocr", image_path=str(shared_home / "private.png"))["code"] == "blocked"
    assert eyes.call("vision_describe", image_path=str(tmp_path / "absent.png"))["code"] == "not_found"
    unknown = look("ocr", page(), language="eng+xyz")
    assert unknown["code"] == "unavailable" and "'xyz'" in unknown["error"]


def test_tesseract_is_found_off_the_path_or_its_install_command_is_given(new_driver, runtime, shared_home, tmp_path):
    page().save(path := tmp_path / "page.png")
    absent = new_driver(headless(shared_home, "vision", ORVIMA_TESSERACT_PATH=str(tmp_path / "none")), runtime)
    reply = absent.call("vision_ocr", image_path=str(path))
    assert reply["code"] == "unavailable" and " install " in reply["error"]
    off_path = new_driver(headless(shared_home, "vision", PATH=os.devnull), runtime)
    assert off_path.call("vision_ocr", image_path=str(path))["text"] == TEXT


def test_listing_every_tool_loads_no_extra():
    script = """
import sys
from orvima.tools.catalog import tools_of
from orvima.tools.extras import EXTRAS
assert all(each.schema for each in tools_of(["all"]).values())
print(*{"numpy", "cv2", "PIL", *(module for extra in EXTRAS for module in extra.packages)} - {"certifi"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=Path(__file__).parents[1], text=True) == "\n"


def encode(path, frames, *options):
    """At 10 frames a second. A WebM goes through a pipe, so that like a browser's recording it states no length."""
    source = ["-f", "rawvideo", "-pix_fmt", "rgb24", "-s", "{}x{}".format(*frames[0].size), "-r", "10", "-i", "-"]
    target = ["-c:v", "libvpx", "-b:v", "1M", "-f", "webm", "-"] if path.suffix == ".webm" else [str(path)]
    command = ["ffmpeg", "-v", "error", *source, "-pix_fmt", "yuv420p", *options, *target]
    if piped := subprocess.check_output(command, input=b"".join(each.tobytes() for each in frames)):
        path.write_bytes(piped)
    return str(path)


@pytest.mark.parametrize(
    ("name", "options"),
    [("talk é.mp4", ()), ("recording.webm", ()), ("uneven.mkv", ("-vf", "mpdecimate=max=7", "-vsync", "vfr"))],
)
def test_slides_are_sampled_read_and_told_apart(eyes, tmp_path, name, options):
    slides = [page(LINES[:1])] * 23 + [page(LINES[1:])] * 94 + [page(["Thank you"], "white", "navy")] * 43
    path = encode(tmp_path / name, slides, *options)
    changes = eyes.call("vision_video_scene_changes", video_path=path)
    assert [each["time"] for each in changes["scene_changes"]] == [2.3, 11.7]
    assert changes["duration"] == pytest.approx(16, abs=0.8)
    passages = eyes.call("vision_video_ocr", video_path=path)["passages"]
    assert [each["text"] for each in passages] == [LINES[0], "\n".join(LINES[1:]), "Thank you"]
    assert 2.3 <= passages[1]["time"] < 4 and 10 < passages[1]["until"] < 11.7
    reply = eyes.call("vision_video_frames", video_path=path)
    assert len(reply["frames"]) == 8 and Image.open(io.BytesIO(base64.b64decode(reply["image"]["data"]))).width > 440
    for frame in reply["frames"]:
        assert (Image.open(frame["path"]).getpixel((0, 0))[0] < 99) == (frame["time"] >= 11.7)
    (frame,) = eyes.call("vision_video_frames", video_path=path, start=12, end=14, count=1)["frames"]
    assert frame["time"] == pytest.approx(13, abs=0.7)


def test_a_video_that_starts_late_has_its_own_length(eyes, tmp_path):
    path = encode(tmp_path / "late.mkv", [page()] * 20, "-output_ts_offset", "100")
    assert eyes.call("vision_video_frames", video_path=path, count=1)["duration"] == pytest.approx(2, abs=0.11)


def test_motion_is_no_change_of_scene(eyes, tmp_path):
    views = [Image.fromarray(np.random.default_rng(n).integers(0, 255, (4, 16, 3), np.uint8)) for n in (1, 2)]
    views = [each.resize((640, 120), Image.Resampling.BICUBIC) for each in views]
    pan = [views[at >= 37].crop((3 * at, 0, 3 * at + 160, 120)) for at in range(80)]
    reply = eyes.call("vision_video_scene_changes", video_path=encode(tmp_path / "pan.mp4", pan))
    assert [each["time"] for each in reply["scene_changes"]] == [3.7]


def test_a_fade_is_one_gradual_change(eyes, tmp_path):
    first, last = page(), page(ground="teal")
    fade = [Image.blend(first, last, min(max(at / 20 - 1, 0), 1)) for at in range(60)]
    (change,) = eyes.call("vision_video_scene_changes", video_path=encode(tmp_path / "fade.mp4", fade))["scene_changes"]
    assert change["gradual"] and change["time"] == pytest.approx(3, abs=0.3)


def test_a_playlist_is_not_followed(eyes, tmp_path):
    encode(tmp_path / "other.mp4", [page()] * 3)
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile other.mp4\n")
    assert eyes.call("vision_video_frames", video_path=str(tmp_path / "list.mp4"))["code"] == "bad_argument"


def test_a_picture_that_is_read_in_tiles_keeps_its_order_and_its_places(look):
    words, chance = f"{TEXT} while another parcel waits outside".lower().split(), random.Random(1)
    columns = [[" ".join([name, *chance.sample(words, 8)]) for _ in range(30)] for name in ("Left", "Right")]
    image = Image.new("RGB", (1900, 1300), "white")
    for x, column in zip((20, 980), columns, strict=True):
        for row, line in enumerate(column):
            ImageDraw.Draw(image).text((x, 20 + 40 * row), line, "black", ImageFont.truetype("DejaVuSans.ttf", 26))
    reply = look("ocr", image, max_words=1000)
    assert reply["text"].splitlines() == [*columns[0], *columns[1]]
    last = [word for word in reply["words"] if word["text"] == "Right"][-1]
    assert (last["x"], last["y"]) == pytest.approx((982, 1185), abs=5)
