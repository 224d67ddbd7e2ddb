"""Every kind of pane scrolls, and `at_end` is true exactly when the page says that it can go no further."""

import pytest

ROWS = "".join(
    f"<div style='flex:none;width:100px;height:40px'><button onclick=did({n})>Row {n}</button></div>" for n in range(20)
)
# Each page defines `place()`, from 0 to `most`. AXIS and the like are filled in for each direction.
WHEEL = """let at = 0; const place = () => at;
  pane.addEventListener('wheel', (event) => { CANCEL; at = Math.max(0, Math.min(most, at + STEP)); draw() }); draw()"""
PANE = (
    "<div id=pane style='width:300px;height:200px;overflow:{}'><div id=rows style='display:flex;FLOW;{}'>{}</div></div>"
)
SLIDE = "const most = MOST, draw = () => (rows.style.transform = `translateAXIS(${-at}px)`);"
REDRAW = """const most = 15, draw = () => (rows.innerHTML = [0, 1, 2, 3, 4].map((n) =>
  `<div style="flex:none;width:60px;height:40px">Row ${at + n}</div>`).join(''));"""
PAINT = """const most = 600, draw = () => { const pen = rows.firstChild.getContext('2d');
  pen.reset(); pen.fillText(`Row ${at}`, 20, 20) };"""
NATIVE = "const most = MOST, place = () => pane.scrollEDGE + (BACKWARDS ? most : 0); pane.scrollEDGE = -most"


def wheeled(script, step="event.deltaAXIS", cancel="event.preventDefault()", style="", rows=ROWS):
    handler = WHEEL.replace("STEP", step).replace("CANCEL", cancel)
    return f"{PANE.format('hidden', style, rows)}<script>{script}{handler}</script>"


def native(style, backwards):
    pane = f"<div id=pane style='width:300px;height:200px;overflow:auto;scrollbar-width:none;display:flex;{style}'>"
    return f"{pane}{ROWS}</div><script>{NATIVE.replace('BACKWARDS', str(int(backwards)))}</script>"


PANES = {
    "transform": wheeled(SLIDE),
    "virtual": wheeled(REDRAW, step="Math.trunc(event.deltaAXIS / 40)", cancel=""),
    "reversed": native("FLOW-reverse", True),
    "gliding": wheeled(SLIDE, step="event.deltaAXIS / 2", style="transition:transform .15s"),
    "row by row": wheeled(REDRAW, step="Math.sign(event.deltaAXIS)"),
    "canvas": wheeled(PAINT, rows="<canvas width=300 height=200></canvas>"),
    "native": native("FLOW", False),
}
QUICK = {("transform", "Y"), ("virtual", "X"), ("reversed", "Y")}


def along(axis, html):
    words = {"Y": ("column", "Top", "600"), "X": ("row", "Left", "1700")}[axis]
    for name, word in zip(
        ("AXIS", "FLOW", "EDGE", "MOST"), (axis, f"flex-direction:{words[0]}", *words[1:]), strict=True
    ):
        html = html.replace(name, word)
    return html


@pytest.mark.parametrize(
    ("kind", "axis"),
    [
        pytest.param(kind, axis, marks=[] if (kind, axis) in QUICK else [pytest.mark.slow])
        for kind in PANES
        for axis in "YX"
    ],
)
def test_a_pane_scrolls_to_each_end_and_says_when_it_is_there(web, kind, axis):
    web.open(along(axis, PANES[kind]))
    most = web.js("most")
    # With the pane named on the way there, and found on the way back.
    forward, back = ("down", "up") if axis == "Y" else ("right", "left")
    for way, end in (({"direction": forward, "selector": "#pane"}, most), ({"direction": back}, 0)):
        while (before := web.js("place()")) != end:
            reply = web.scroll(**way)
            place = web.js("place()")
            assert place != before and (reply["verified"], reply["at_end"]) == (True, place == end), (place, reply)
        reply = web.scroll(**way)
        assert (reply["verified"], reply["at_end"], web.js("place()")) == (False, True, end)


@pytest.mark.parametrize("kind", ["transform", pytest.param("row by row", marks=pytest.mark.slow)])
def test_a_wheel_pane_goes_by_pixels_and_to_its_ends_while_the_page_stays(web, kind):
    web.open(along("Y", PANES[kind]) + "<p style='height:3000px'>More</p>")
    reply = web.scroll(selector="#pane", pixels=240)
    assert reply["scrolled"] == 240 and "Row 10" in reply["changes"] and not reply["at_end"]
    assert web.scroll(selector="#pane", direction="bottom")["at_end"] and web.js("[place() == most, scrollY]") == [
        True,
        0,
    ]
    assert web.scroll(selector="#pane", direction="top")["at_end"] and web.js("place()") == 0


@pytest.mark.parametrize("axis", ["Y", pytest.param("X", marks=pytest.mark.slow)])
def test_a_control_that_a_wheel_pane_cuts_off_is_brought_into_view(web, axis):
    web.open(along(axis, PANES["transform"]))
    for target in ({"selector": "#rows > :nth-child(18) button"}, {"ref": web.ref('button "Row 1"')}):
        assert "error" not in web.click(**target)
    assert web.log == [17, 1] and web.js("pane.scrollTop + pane.scrollLeft") == 0


def test_a_wheel_pane_that_loads_more_at_its_end_is_not_at_its_end(web, site):
    site.route("/more", "<p style='height:400px'>Older rows</p>", delay=0.3)
    script = """let most = 600, asked; const draw = async () => { rows.style.transform = `translateY(${-at}px)`;
      if (at < most || asked) return;
      asked = true; rows.insertAdjacentHTML('beforeend', await (await fetch('/more')).text()); most += 400 };"""
    web.open(along("Y", wheeled(script)))
    reply = web.scroll(selector="#pane", pixels=600)
    assert (reply["at_end"], web.js("[place(), most]")) == (False, [600, 1000])


def test_a_page_that_runs_right_to_left_or_snaps_is_not_at_its_end_too_soon(web):
    web.open("<body dir=rtl><p style='width:5000px'>Wide</p>")
    assert [web.scroll(direction=way)["at_end"] for way in ("right", "left")] == [True, False]
    web.open(
        along(
            "Y",
            "<style>#pane > * {scroll-snap-align:start}</style>" + native("FLOW;scroll-snap-type:y mandatory", False),
        )
    )
    assert not web.scroll(pixels=5)["at_end"] and web.js("place()") > 0


def test_a_page_that_takes_the_wheel_to_scroll_itself_is_not_at_its_end(web):
    web.open("""<div style='height:200px;overflow:hidden'><p id=card>Card</div><p style='height:3000px'>More</p><script>
      addEventListener('wheel', (event) => (event.preventDefault(), scrollBy(0, event.deltaY)), {passive: false})</script>""")
    reply = web.scroll(selector="#card")
    assert (reply["verified"], reply["at_end"]) == (True, False) and web.js("scrollY") > 0


def test_what_moves_by_itself_is_not_taken_for_a_pane_that_was_scrolled(web):
    web.open("""<div id=list style='height:200px;overflow:auto'><p id=clock aria-label=Clock style='height:60px'><p style='height:3000px'>More</div>
      <script>(function tick(time) { clock.textContent = time; requestAnimationFrame(tick) })(0)</script>""")
    assert web.scroll(selector="#clock", pixels=100)["scrolled"] == web.js("list.scrollTop") == 100
    web.open("""<style>@keyframes up { to { transform: translateY(-3000px) } }</style>
      <div style='height:90vh;overflow:hidden'><p style='height:3000px;animation:up 30s linear'>News</div>""")
    assert not web.scroll()["scrolled"]
