"""The limits that take a browser to reach."""

import threading

import pytest

from orvima.page.state.frames import MAX_DEPTH
from orvima.session import tabs


def test_frames_are_used_down_to_the_limit_and_the_outline_says_where_it_stops(web, site):
    html = "<p>Too deep</p>"
    for depth in reversed(range(MAX_DEPTH + 1)):
        frame = f"<iframe src={site.page(html)} style='width: 95%; height: 600px'></iframe>"
        html = f"<button onclick=this.remove()>Level {depth}</button>{frame}"
    page = web.open(html)
    assert page.endswith(f"nested more than {MAX_DEPTH} deep") and "Too deep" not in page
    assert web.click(ref=web.ref(f'button "Level {MAX_DEPTH}"'))["verified"]


def test_a_session_with_all_its_tabs_keeps_them_and_can_make_room(web, site, monkeypatch):
    monkeypatch.setattr(tabs, "MAX_TABS", 2)
    web.open("<p>First</p>")
    web.open_tab()
    for refused in (web.open_tab(), web.read_many(urls=[site.page("")])):
        assert refused["code"] == "unavailable" and "2 tabs" in refused["error"]
    assert web.close_tab()["verified"]
    pages = web.read_many(urls=[site.page("Read"), site.page("Read")])["pages"]
    assert "Read" in [page.get("markdown") for page in pages]
    assert web.snapshot(tab="t1")["page"] == "First"


def test_thousands_of_lines_go_into_a_text_area(web):
    web.open("<textarea oninput=did(value.length)></textarea>")
    text = "part,7\n" * 5000
    assert web.fill(ref="e1", text=text)["verified"] and web.type(ref="e1", text=text)["verified"]
    assert web.log == [len(text), 2 * len(text)]


def test_blank_text_to_expect_is_refused_before_the_action(web):
    web.open("<button onclick=did(1)>Go</button>")
    assert web.click(ref="e1", expect_text=" \0")["code"] == "bad_argument" and web.log == []


@pytest.mark.slow
def test_text_in_a_frame_that_does_not_answer_is_not_said_to_be_gone(web, site):
    site.route("/busy", hold=threading.Event())
    block = "const request = new XMLHttpRequest(); request.open('GET', '/busy', false); request.send()"
    inner = site.page(f"Saving<script>onmessage = () => {{ {block} }}</script>", host="localhost")
    web.open(f"<iframe src={inner}></iframe>")
    assert web.wait_for(text="Saving")["ok"]
    web.eval(expression="frames[0].postMessage(1, '*')")
    site.wait_for("GET", "/busy")
    assert "not responding" in web.wait_for(text="Saving", gone=True, timeout_ms=100)["error"]
    assert "not searched" in web.find(text="Saving")["note"]
