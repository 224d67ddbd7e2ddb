import base64
import io
import struct
from pathlib import Path

import pytest
from PIL import Image

from tests.conftest import headless
from tests.support.site import LOOPBACK_ARGS


def attachment(site, name="report.csv", **options):
    headers = {"Content-Type": "text/csv", "Content-Disposition": f'attachment; filename="{name}"'}
    return site.route("/file", "a,b\n", headers=headers, **options)


@pytest.mark.parametrize("link", ["href={}", "href={} download", "href={} target=_blank"])
@pytest.mark.parametrize("tool", ["download", "click"])
def test_a_download_is_reported_and_overwrites_nothing(web, site, tmp_path, tool, link):
    (tmp_path / "downloads").mkdir()
    (tmp_path / "downloads/report.csv").write_text("mine")
    web.open(f"<a {link.format(attachment(site))}>Get</a>")
    reply = getattr(web, tool)(ref="e1")
    path = tmp_path / "downloads/report (1).csv"
    assert (reply["verified"], reply["downloads"]) == (True, [{"name": path.name, "path": str(path), "size": 4}])
    assert (path.read_text(), (tmp_path / "downloads/report.csv").read_text()) == ("a,b\n", "mine")


def test_navigating_to_an_attachment_keeps_it_in_the_folder(web, site, tmp_path):
    reply = web.navigate(url=attachment(site, "../../escape.txt", delay=0.1))
    assert reply["verified"] and Path(reply["downloads"][0]["path"]).parent == tmp_path / "downloads"


@pytest.mark.parametrize(
    "html",
    [
        "<input id=t type=file onchange=took(this)>",
        "<input id=t type=file hidden onchange=took(this)>",
        "<label id=t>Attach<input type=file hidden onchange=took(this)></label>",
        "<button id=t onclick=\"const f = document.createElement('input'); f.type = 'file'; "
        'f.onchange = () => took(f); f.click()">Attach</button>',
    ],
)
def test_files_are_attached(web, tmp_path, html):
    (tmp_path / "né.txt").write_text("hello")
    web.open(f"{html}<p id=out></p><script>took = async (f) => (out.textContent = await f.files[0].text())</script>")
    reply = web.set_files(selector="#t", paths=[str(tmp_path / "né.txt")])
    assert (reply["verified"], reply["files"]) == (True, ["né.txt"]) and "+ hello" in reply["changes"]


def test_files_that_cannot_be_attached(web, shared_home, tmp_path):
    web.open("<input type=file onchange=did(1)>")
    (tmp_path / "link").symlink_to(shared_home / "journal.sqlite3")
    assert web.set_files(ref="e1", paths=["missing.txt"])["code"] == "not_found"
    assert web.set_files(ref="e1", paths=[str(tmp_path / "link")])["code"] == "blocked"
    assert web.set_files(ref="e1", paths=[__file__, __file__])["code"] == "bad_argument"
    assert "browse_set_files" in web.click(ref="e1")["note"] and web.log == []


def picture(reply):
    """The JPEG's bytes, after checking that the reply states its size."""
    data, at = base64.b64decode(reply["image"]["data"]), 2
    while data[at + 1] not in (0xC0, 0xC2):
        at += 2 + struct.unpack_from(">H", data, at + 2)[0]
    height, width = struct.unpack_from(">HH", data, at + 5)
    assert abs(width - reply["width"]) <= 1 and abs(height - reply["height"]) <= 1
    return data


def middle_colour(web, reply):
    """Decoded by the browser, in a tab of its own."""
    web.open_tab(url=web.site.route("/shot", picture(reply), headers={"Content-Type": "image/jpeg"}))
    red, green, blue = web.js("""{ const i = document.images[0], c = new OffscreenCanvas(1, 1).getContext('2d');
        c.drawImage(i, -i.naturalWidth >> 1, -i.naturalHeight >> 1); [...c.getImageData(0, 0, 1, 1).data].slice(0, 3) }""")
    return (red > 128, green > 128, blue > 128)


def test_a_screenshot_shows_its_own_tab_and_element(web, site):
    web.open("<body style='background:red'><div id=b style='margin-top:3000px;width:90px;height:40px;background:blue'>")
    web.open_tab(url=site.page("<body style='background:lime'>"))
    assert middle_colour(web, web.screenshot(tab="t1")) == (True, False, False)
    reply = web.screenshot(tab="t1", selector="#b")
    assert (reply["width"], reply["height"]) == (90, 40) and middle_colour(web, reply) == (False, False, True)


NOISE = """<canvas id=c width=1200 height=1500 style='display:block;width:100%;height:HEIGHT'></canvas><script>
    const pixels = new ImageData(1200, 1500); pixels.data.forEach((_, i, all) => (all[i] = i % 4 == 3 ? 255 : Math.random() * 256));
    c.getContext('2d').putImageData(pixels, 0, 0)</script>"""


@pytest.mark.parametrize("height", ["12000px", "1500px"])
def test_a_huge_or_noisy_page_at_2x_fits_the_caps(new_driver, tmp_path, height):
    web = new_driver(headless(tmp_path, ORVIMA_BROWSER_ARGS=f"{LOOPBACK_ARGS} --force-device-scale-factor=2"))
    web.open(NOISE.replace("HEIGHT", height))
    for reply in (web.screenshot(full_page=True), web.screenshot()):
        assert len(picture(reply)) <= 1_000_000 and max(reply["width"], reply["height"]) <= 2000
    assert reply["width"] == pytest.approx(web.js("innerWidth") * reply["scale"], abs=2)


def test_a_picture_of_a_very_long_page_is_a_part_that_can_be_read(web):
    rows = "".join(
        f"<div style='height:20px;background:{'red' if n >= 2500 else 'white'}'>{n}</div>" for n in range(5000)
    )
    web.open(f"<body style=margin:0>{rows}")
    for scrolled, colour in ((0, (255, 255, 255)), (50_000, (255, 0, 0))):
        web.js(f"scrollTo(0, {scrolled})")
        reply = web.screenshot(full_page=True, format="png")
        assert reply["scale"] > 0.6 and f"only {scrolled} to {scrolled + 3200} of 100000 px down" in reply["more"]
        assert (
            Image.open(io.BytesIO(base64.b64decode(reply["image"]["data"]))).convert("RGB").getpixel((300, 1000))
            == colour
        )
