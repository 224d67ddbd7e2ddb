"""The limits that take a browser to reach."""

from orvima.page.frames import MAX_DEPTH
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
