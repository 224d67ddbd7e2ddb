"""The dashboard's live view and takeover, on a tab behind the user's own."""

import base64
import io

import pytest
from PIL import Image

from tests.support.hub import Home
from tests.support.users_browser import eventually
from tests.web.support import serving

PAGE = """<body style="margin:0;height:3000px;background:red">
  <input style="width:300px;height:100px" oninput="document.body.style.background='blue'; document.title='Typed'">"""


@pytest.fixture
def api(way, user, paired_home):
    home = Home(paired_home)
    flags = ["--extension"] if way == "extension" else ["--attach", user.http_url]
    try:
        with serving(home, *flags, ORVIMA_ATTACH_TIMEOUT="30") as served:
            yield served.human
    finally:
        home.stop_hub()


def is_blue(frame):
    red, _, blue = Image.open(io.BytesIO(base64.b64decode(frame["data"]))).getpixel((500, 300))
    return blue > 200 > red


def test_a_background_tab_is_watched_and_taken_over_and_stays_behind(api, user, site):
    front, url = user.in_front(), site.page(PAGE)
    with api.session() as session, api.events(f"/sessions/{session}/events") as events:
        assert api.call(session, "navigate", url=url)["ok"]
        events.next("frame", lambda frame: not is_blue(frame))
        assert api.steer(session, "pause").json()["state"] == "paused"
        click = [{"type": kind, "x": 50, "y": 50} for kind in ("down", "up")]
        keys = [{"type": "key", "key": "."}, {"type": "text", "text": "żółw"}]
        wheel = {"type": "wheel", "x": 500, "y": 300, "dy": 400}
        assert api.post(f"/sessions/{session}/input", events=[*click, *keys, wheel]).json()["ok"]
        events.next("frame", is_blue)
        eventually(lambda: api.get(f"/sessions/{session}").json()["tabs"][0]["title"] == "Typed")
        tab = user.tab_at(url)
        assert user.js(tab, "document.querySelector('input').value") == ".żółw"
        eventually(lambda: user.js(tab, "scrollY"))
    assert user.in_front() == front
