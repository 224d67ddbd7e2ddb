"""The transcript and the frames."""

import base64
import io
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image

from tests.support.hub import await_end
from tests.web.support import serving

ANIMATED = "<canvas width=900 height=600></canvas><script>const c = document.querySelector('canvas').getContext('2d'); (function draw() { for (let i = 0; i < 200; i++) { c.fillStyle = `hsl(${Math.random() * 360} 80% 50%)`; c.fillRect(Math.random() * 900, Math.random() * 600, 30, 30) } setTimeout(draw, 30) })()</script>"
PAINT = "<body style=background:red><button style='position:absolute;left:300px;top:200px;width:80px;height:30px' onclick=\"document.body.style.background = 'blue'\">Blue</button>"


def colour(jpeg):
    pixel = Image.open(io.BytesIO(jpeg)).getpixel((100, 100))
    return "white" if min(pixel) > 200 else ("red", "green", "blue")[pixel.index(max(pixel))]


def shows(name):
    return lambda frame: colour(base64.b64decode(frame["data"])) == name


def test_a_viewer_that_reconnects_misses_no_step_and_sees_none_twice(api, session):
    path = f"/sessions/{session}/events"
    with api.events(path) as first:
        api.call(session, "wait", ms=1)
        assert first.next("step")["args"] == {"ms": 1}
    for ms in (2, 3):
        api.call(session, "wait", ms=ms)
    with api.events(path, headers={"Last-Event-ID": first.last_id}) as second:
        assert [second.next("step")["args"]["ms"] for _ in range(2)] == [2, 3]
    assert api.get(path, headers={"Last-Event-ID": "soon"}).status_code == 400


def test_a_step_that_ends_after_later_ones_is_not_lost_to_a_reconnection(api, session):
    path = f"/sessions/{session}/events"
    steps = [{"tool": "browse_wait", "args": {"ms": ms}} for ms in (1, 30_000)]
    with api.events(path) as first, ThreadPoolExecutor() as pool:
        pool.submit(api.call, session, "batch", steps=steps)
        first.next("begin", lambda step: step["args"] == {"ms": 30_000})
        api.steer(session, "cancel")
    with api.events(path, headers={"Last-Event-ID": first.last_id}) as second:
        assert second.next("step", lambda step: step["tool"] == "browse_batch")["outcome"]["code"] == "cancelled"


def test_the_stream_ends_with_its_session(api, session):
    with api.events(f"/sessions/{session}/events") as events:
        events.next("state")
        api.http.delete(f"/sessions/{session}")
        events.next("end")
        with pytest.raises(EOFError):
            events.next("state")


def test_frames_follow_the_page_through_screenshots_other_sites_and_background_tabs(api, session, site):
    api.call(session, "navigate", url=site.page(PAINT))
    api.call(session, "open_tab", url=site.page("<body style=background:green>"))
    assert colour(api.get(f"/sessions/{session}/frame").content) == "green"
    with api.events(f"/sessions/{session}/events?frames=t1") as events:
        assert events.next("frame", shows("red"))["tab"] == "t1"
        assert api.call(session, "screenshot", tab="t1")["ok"]
        api.call(session, "click", tab="t1", selector="button")
        events.next("frame", shows("blue"))
        api.call(session, "navigate", tab="t1", url=site.page(PAINT, host="localhost"))
        events.next("frame", shows("red"))
        assert {data["tab"] for name, data in events.seen if name == "frame"} == {"t1"}


def test_the_element_being_acted_on_is_marked_where_it_is_in_the_window(api, session, site):
    inner = site.page(PAINT, host="localhost")
    api.call(
        session,
        "navigate",
        url=site.page(
            f"<iframe src={inner} style='position:absolute;left:50px;top:20px;border:0' width=600 height=400></iframe>"
        ),
    )
    with api.events(f"/sessions/{session}/events") as events, ThreadPoolExecutor() as pool:
        events.next("frame")
        pool.submit(api.call, session, "click", selector="button", expect_text="never", expect_timeout_ms=30_000)
        (mark,) = events.next("marks", lambda data: data["marks"])["marks"]
        api.steer(session, "cancel")
        assert [mark[key] for key in ("tab", "x", "y", "width", "height")] == ["t1", 350, 220, 80, 30]
        events.next("marks", lambda data: not data["marks"])


def test_a_stalled_viewer_holds_up_neither_the_others_nor_the_hubs_end(home, site):
    with serving(home) as served, socket.socket() as stalled:
        api, session = served.human, served.human.post("/sessions").json()["id"]
        api.call(session, "navigate", url=site.page(ANIMATED))
        stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        stalled.connect(("127.0.0.1", served.port))
        stalled.sendall(
            f"GET /api/sessions/{session}/events HTTP/1.1\r\nHost: 127.0.0.1:{served.port}\r\nAuthorization: Bearer {served.token}\r\n\r\n".encode()
        )
        with api.events(f"/sessions/{session}/events") as events:
            received = 0
            while received < 1_500_000:  # Far more than the stalled one's buffers hold.
                received += len(events.next("frame")["data"])
        assert api.call(session, "snapshot")["ok"]
        hub = home.hub
        hub.terminate()
        await_end([hub])
        assert served.process.wait(20) == 1
    assert (home.path / "hub.log").read_text() == ""


def test_the_last_change_of_a_burst_reaches_a_viewer(api, session, site):
    flicker = "let n = 0; (function paint() { document.body.style.background = ++n < 30 ? ['red', 'green'][n % 2] : 'blue'; n < 30 && requestAnimationFrame(paint) })()"
    api.call(session, "navigate", url=site.page(f'<button onclick="{flicker}">Go</button>'))
    with api.events(f"/sessions/{session}/events") as events:
        events.next("frame")
        api.call(session, "click", selector="button")
        events.next("frame", shows("blue"))
        assert colour(api.get(f"/sessions/{session}/frame").content) == "blue"


def test_the_last_of_many_quick_steps_reaches_a_viewer(api, session, site):
    paint = "document.body.style.background = ++n < 12 ? ['red', 'green'][n % 2] : 'blue'"
    api.call(
        session,
        "navigate",
        url=site.page(f'<button onclick="{paint}; this.textContent = n">0</button><script>n = 0</script>'),
    )
    with api.events(f"/sessions/{session}/events") as events:
        events.next("frame")
        api.call(session, "batch", steps=[{"tool": "browse_click", "args": {"selector": "button"}}] * 12)
        events.next("frame", shows("blue"))


def test_an_agent_gets_no_live_picture_that_could_show_the_humans_password(home, site):
    with serving(home) as served, served.agent.session() as session:
        human, agent, path = served.human, served.agent, f"/sessions/{session}"
        agent.call(session, "navigate", url=site.page("<input type=password autofocus>" + PAINT))
        assert colour(agent.get(f"{path}/frame").content) == "red"
        human.steer(session, "pause")
        assert agent.get(f"{path}/frame").status_code == 403
        assert human.post(f"{path}/input", events=[{"type": "text", "text": "correct-horse-7"}]).json()["ok"]
        human.steer(session, "resume")
        assert "browse_screenshot" in agent.get(f"{path}/frame").json()["error"]
        with agent.events(f"{path}/events") as withheld, human.events(f"{path}/events") as shown:
            agent.call(session, "click", selector="button")
            shown.next("frame", shows("blue"))
            human.http.delete(path)
            withheld.next("end")
        assert "frame" not in dict(withheld.seen)
