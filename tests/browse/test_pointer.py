import pytest

from tests.support.driver import ref_in
from tests.support.users_browser import eventually

TARGET = "<button id=t onclick=\"did('target'); out.textContent = 'Done'\" style='{}'>Target</button><p id=out></p>"


@pytest.mark.parametrize(
    "layout",
    [
        "<div style='height:3000px'></div>{}",
        "<div style='height:200px;overflow:auto'><div style='height:3000px'></div>{}</div>",
        "<div style='width:300px;overflow:auto'><div style='margin-left:3000px'>{}</div></div>",
        "<div style='position:fixed;top:0;height:60%;width:100%;background:#eee'></div>"
        "<div style='height:3000px'></div>{}<div style='height:3000px'></div>",
        "<style>html{{scroll-behavior:smooth}}</style><div style='height:3000px'></div>{}",
        "<div style='transform:rotate(40deg) scale(.6);margin:200px'>{}</div>",
        "<div style='zoom:2.5;margin:50px'>{}</div>",
        "<style>#t{{width:200px;height:60px}}</style>{}"
        "<div style='position:absolute;left:50px;top:0;width:300px;height:90px' onclick=did('cover')></div>",
        "<style>@keyframes in{{from{{margin-left:600px}}}} #t{{animation:in .4s}}</style>{}",
        "<style>#t{{clip-path:polygon(0 0,30% 0,30% 100%,0 100%)}}</style>{}",
        "{}<div style='position:fixed;inset:0;pointer-events:none'></div>",
    ],
)
def test_a_click_really_hits(web, layout):
    web.open(layout.format(TARGET.format("")))
    reply = web.click(ref=web.ref('button "Target"'))
    assert (reply["verified"], web.log) == (True, ["target"])


def test_a_link_that_wraps_is_hit_on_its_words(web):
    web.open("<p style='width:200px'>Some words and <a href=# onclick='did(event.isTrusted)'>then a link</a> more</p>")
    web.click(selector="a")
    assert web.log == [True]


def test_an_overlay_is_named_and_nothing_is_clicked(web):
    web.open(TARGET.format("") + "<div id=o hidden style='position:fixed;inset:0' onclick=did('cover')>Cookies?</div>")
    web.js("o.hidden = false")
    reply = web.click(ref=web.ref('button "Target"'))
    assert reply["code"] == "covered" and '"Cookies?" [e' in reply["error"]
    assert web.log == []


def test_an_overlay_that_comes_with_the_pointer_takes_no_click(web):
    web.open(
        TARGET.format("") + "<button id=o hidden style='position:fixed;inset:0;width:100%;height:100%' "
        "onmousedown=did('press') onclick=did('cover')>Ad</button><script>t.onpointerover = () => (o.hidden = false)</script>"
    )
    assert web.click(selector="#t")["code"] == "covered"
    assert web.log == []


def test_a_control_that_swaps_in_during_the_press_is_not_clicked(web):
    web.open("""<button id=a onmousedown="a.hidden = true; b.hidden = false">Keep</button>
        <button id=b hidden onmouseup=did('erase') onclick=did('erase')>Erase</button>""")
    assert web.click(selector="#a")["verified"] is False
    assert web.log == []


@pytest.mark.parametrize("inner", ["<button id=erase>Erase</button>", "<b id=star onclick=void(0)>Star</b>"])
def test_a_card_is_not_clicked_on_the_control_in_its_middle(web, inner):
    web.open(f"""<div id=c onclick="did(event.target.id)" style='width:200px;height:100px;display:grid;place-items:center'>
        {inner}</div>""")
    web.click(selector="#c")
    assert web.log == ["c"]


@pytest.mark.parametrize(
    ("html", "code"),
    [
        ("<button id=t disabled onclick=did(1)>A</button>", "disabled"),
        ("<fieldset disabled><button id=t onclick=did(1)>A</button></fieldset>", "disabled"),
        ("<div id=t role=button aria-disabled=true onclick=did(1)>A</div>", "disabled"),
        ("<button id=t style='pointer-events:none' onclick=did(1)>A</button>", "covered"),
        ("<div inert><button id=t onclick=did(1)>A</button></div>", "covered"),
        ("<button id=t onclick=did(1)>A</button><dialog id=d>Wait</dialog><script>d.showModal()</script>", "covered"),
        ("<button id=t hidden onclick=did(1)>A</button>", "hidden"),
    ],
)
def test_what_cannot_be_clicked_is_refused(web, html, code):
    web.open(html)
    assert web.click(selector="#t")["code"] == code
    assert web.log == []


def test_a_selector_must_match_one_visible_element(web):
    web.open("<button onclick=did(1)>A</button><button hidden>B</button><a href=#a>C</a><a href=#b>D</a>")
    assert web.click(selector="button")["ok"] and web.log == [1]
    reply = web.click(selector="a")
    assert reply["code"] == "ambiguous" and 'link "D"' in reply["matches"]
    assert web.click(selector="input")["code"] == "not_found"
    assert web.click(selector="a[")["code"] == "bad_argument"


@pytest.mark.parametrize("style", ["display:none", "opacity:0;position:absolute", "position:absolute;left:-9999px"])
def test_a_checkbox_hidden_in_its_label(web, style):
    web.open(f"<label><input id=c type=checkbox style='{style}'><span>Agree</span></label>")
    reply = web.click(ref=web.ref('checkbox "Agree"'))
    assert reply["verified"] and reply["changes"].endswith("checked") and web.js("c.checked")


def test_a_checkbox_that_refuses_is_not_verified_by_its_complaint(web):
    web.open("<input type=checkbox aria-label=A onclick=\"out.textContent='No'; return false\"><p id=out></p>")
    reply = web.click(selector="input")
    assert (reply["verified"], reply["changes"]) == (False, "+ No")


def test_buttons_counts_and_modifiers(web):
    web.open("""<p id=t ondblclick=did('double') oncontextmenu="did('right'); return false"
        onclick="event.shiftKey && did('shift')">Text</p>""")
    web.click(selector="#t", count=2)
    web.click(selector="#t", button="right")
    web.click(selector="#t", modifiers=["Shift"])
    assert web.log == ["double", "right", "shift"]


def test_a_double_click_does_not_go_on_to_the_next_row(web):
    rows = "".join(f"<li>{n} <button onclick=\"did('{n}'); parentNode.remove()\">X</button>" for n in ("Ann", "Bob"))
    web.open(f"<style>button{{position:absolute;left:200px}}</style><ul>{rows}</ul>")
    web.click(ref=web.ref('button "X"', "Ann"), count=2)
    assert web.log == ["Ann"]


def test_click_at_names_what_it_hit(web):
    web.open("<canvas style='position:absolute;left:0;top:0' onclick='did([event.clientX, event.clientY])'></canvas>")
    assert web.click_at(x=40, y=30)["clicked"].startswith("canvas")
    assert web.log == [[40, 30]]
    assert web.click_at(x=9000, y=5)["code"] == "bad_argument"


def test_hover_shows_a_control_that_can_be_clicked_later(web):
    web.open("""<style>li button{display:none} li:hover button{display:inline}</style>
        <ul><li id=a>Milk <button onclick=did('milk')>Remove</button><li id=b>Eggs <button>Remove</button></ul>""")
    reply = web.hover(selector="#a")
    assert reply["verified"]
    web.hover(selector="#b")
    assert web.click(ref=ref_in(reply, 'button "Remove"', "Milk"))["verified"] is False
    assert web.log == ["milk"]


def test_a_pane_scrolls_when_the_body_cannot(web):
    web.open(
        "<body style='margin:0;overflow:hidden'><div id=p style='height:100vh;overflow:auto'><p style='height:2000px'>Top"
    )
    reply = web.scroll(direction="down")
    assert reply["verified"] and reply["scrolled"] == web.js("p.scrollTop") > 0 and not reply["at_end"]
    assert web.scroll(direction="bottom")["at_end"]
    assert web.scroll(direction="down")["verified"] is False


def test_scrolling_reports_what_loads(web, site):
    site.route("/more", "Older rows", delay=0.1)
    web.open("""<div style='height:1200px'></div><p id=end>End</p><script>new IntersectionObserver(async ([e]) => {
        if (e.isIntersecting) end.textContent = await (await fetch('/more')).text() }).observe(end)</script>""")
    assert web.scroll(direction="bottom")["changes"] == "~ Older rows"


def test_dragging_by_html_events(web):
    web.open("""<p id=a draggable=true ondragstart="event.dataTransfer.setData('text', 'card')">Card</p>
        <div style='height:2000px'></div><div id=b style='height:80px' ondragover='return false'
        ondrop="did(event.dataTransfer.getData('text')); b.textContent = 'Dropped'">Bin</div>""")
    reply = web.drag(selector="#a", to_selector="#b")
    assert (reply["verified"], web.log) == (True, ["card"])


def test_dragging_by_pointer(web):
    web.open("""<div id=a style='position:absolute;width:40px;height:40px'>A</div><script>
        a.onpointerdown = (e) => { a.setPointerCapture(e.pointerId);
          a.onpointermove = (e) => (a.style.left = e.clientX + 'px'); a.onpointerup = (e) => did(e.clientX) }</script>""")
    assert web.drag(selector="#a", to_x=300, to_y=30)["verified"]
    assert web.log == [300]


def test_a_drop_that_the_page_refuses_is_not_verified(web):
    web.open("<p id=a draggable=true>Card</p><p id=b ondrop=did(1)>Wall</p>")
    assert web.drag(selector="#a", to_selector="#b")["verified"] is False
    assert web.log == []


@pytest.mark.parametrize(
    "html",
    [
        "<svg><circle id=t cx=50 cy=50 r=40 fill=none stroke=red stroke-width=4 onclick=did(1) /></svg>",
        "<img usemap=#m width=200 height=200 src=/x><map name=m><area id=t coords=9,9,40,40 href=#a onclick=did(1)></map>",
        "<button id=t style='position:absolute' onclick=did(1)>Go</button>"
        "<script>setInterval(() => (t.style.left = (t.offsetLeft + 1) % 500 + 'px'), 20)</script>",
    ],
)
def test_odd_shapes_and_moving_targets_are_hit(web, html):
    web.open(html)
    assert web.click(selector="#t")["ok"] and web.log == [1]


def test_a_drag_passes_its_points(web):
    web.open("<canvas style='position:absolute;inset:0' onpointermove='event.buttons && did(event.clientY)'></canvas>")
    web.drag(x=10, y=10, via=[[50, 90]], to_x=100, to_y=10)
    assert web.log[:2] == [90, 10]


def test_a_menu_that_opens_under_the_pointer_takes_the_item_that_is_clicked(web):
    # As jQuery UI does: the first hover waits for a move, and a click takes whichever item was hovered last.
    web.open("""<button onclick="menu.hidden = false">Open</button>
        <div id=menu hidden style="position:absolute;top:0;background:white" onclick="did(active.textContent)">
        <div role=option style=padding:20px>First</div><div role=option style=padding:20px>Second</div></div>
        <script>let fresh = true, active; menu.onmouseover = ({target}) => {
          if (fresh) addEventListener('mousemove', () => (active = target), {once: true}); else active = target;
          fresh = false; document.title = 'Hovered' }</script>""")
    second = ref_in(web.click(ref="e1"), 'option "Second"')
    eventually(lambda: web.js("document.title") == "Hovered")
    web.click(ref=second)
    assert web.log == ["Second"]


@pytest.mark.parametrize("clock", ["", "<p id=c></p><script>setInterval(() => c.textContent++, 1)</script>"])
def test_a_double_click_on_a_row_whose_name_becomes_a_button(web, clock):
    row = """<li onmousedown="firstChild.role = 'button'"><div>notes.txt</div>"""
    web.open(f"""<ul ondblclick="did('open')">{row}</ul>{clock}""")
    assert web.click(selector="li", count=2)["ok"] and web.log == ["open"]


def test_a_click_on_what_turns_into_a_field(web):
    web.open("""<p tabindex=0 role=button onfocus="f.hidden = false; f.focus(); this.remove()">Write</p>
        <p id=f contenteditable hidden>""")
    assert web.click(ref="e1")["verified"] and web.type(text="Hi")["verified"] and web.js("f.textContent") == "Hi"


def test_a_calendar_that_a_fill_left_open_is_named_as_the_cause(web):
    web.open("""<input onfocus="c.hidden = false" onblur="c.hidden = true"><button>Save</button>
        <div id=c hidden style="position:absolute;top:0;left:160px;width:300px;height:99px">May</div>""")
    web.fill(ref="e1", text="2027-05-17")
    assert "press Tab" in web.click(ref="e2")["error"]


def test_a_button_that_scrolls_away_as_it_takes_the_focus_is_clicked_once(web):
    web.open(
        """<div style="height:300vh;padding-top:200px"><button onfocus="scrollBy(0, 90)" onclick="did(1)">Save</button>"""
    )
    web.click(ref="e1")
    assert web.log == [1]


def test_a_frame_is_given_time_to_be_uncovered(web):
    cover = """<div style="position:fixed;inset:0;animation:go 0s 0.3s forwards paused" id=c></div>
        <style>@keyframes go { to { visibility: hidden } }</style>"""
    web.open(f"""<p style=height:600px></p><iframe srcdoc="<button onclick=top.did(1)>Go</button>"></iframe>{cover}
        <script>onscroll = () => (c.style.animationPlayState = 'running')
        </script><p style=height:300vh>""")
    assert web.click(name="Go")["ok"] and web.log == [1]
