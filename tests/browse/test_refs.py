import random

import pytest

from tests.support.driver import ref_in, refs_in

# `draw(names, reuse)` shows a list, in new nodes or in the ones that are there.
LIST = """<ROOT id=list></ROOT><script>
    const row = () => { const el = document.createElement('ITEM'); el.innerHTML = 'CELLS'; return el };
    function draw(names, reuse) {
      if (!reuse) list.replaceChildren();
      while (list.children.length > names.length) list.lastChild.remove();
      while (list.children.length < names.length) list.append(row());
      names.forEach((name, i) => { const el = list.children[i];
        el.querySelector('span').textContent = name; el.querySelector('button').onclick = () => { did(name); after(name) } });
    }
    after = () => {}; draw(['Ann', 'Bob', 'Cy'])</script>"""
SHAPES = [
    ("ul", "li", "<span></span> <button>Pay</button>"),
    ("table", "tr", "<td>Due</td><td><span></span></td><td><button>Pay</button></td>"),
    ("div", "div", "<div><span></span></div><div><button>Pay</button></div>"),
]


def open_list(web, shape=SHAPES[0]):
    root, item, cells = shape
    page = web.open(LIST.replace("ROOT", root).replace("ITEM", item).replace("CELLS", cells))
    return dict(zip(["Ann", "Bob", "Cy"], refs_in(page, 'button "Pay"'), strict=True))


@pytest.mark.parametrize("shape", SHAPES, ids=lambda shape: shape[1])
@pytest.mark.parametrize("reuse", ["true", "false"])
def test_a_ref_follows_its_row_or_refuses(web, shape, reuse):
    refs = open_list(web, shape)
    web.js(f"draw(['Dee', 'Cy', 'Ann'], {reuse})")
    assert web.click(ref=refs["Ann"])["ok"] and web.click(ref=refs["Cy"])["ok"]
    assert web.click(ref=refs["Bob"])["code"] == "stale_ref"
    web.js(f"draw(['Bob'], {reuse})")
    assert web.click(ref=refs["Ann"])["code"] == "stale_ref"
    web.click(ref=refs["Bob"])
    assert web.log == ["Ann", "Cy", "Bob"]


@pytest.mark.parametrize("rest", ["['Bob', 'Cy']", "['Zed', 'Bob', 'Cy']"])
def test_removing_a_row_twice_does_not_remove_the_next(web, rest):
    refs = open_list(web)
    web.js(f"void (after = () => draw({rest}, true))")
    assert web.click(ref=refs["Ann"])["verified"]
    assert web.click(ref=refs["Ann"])["code"] == "stale_ref"
    assert web.log == ["Ann"]


def test_a_row_that_differs_past_its_first_cell_is_another_row(web):
    web.open(
        "<table><tr><td>Ann<td id=n>Invoice 7<td><button onclick=did(1)>Pay</button><tr><td>Bob<td>Invoice 8</table>"
    )
    web.js("n.textContent = 'Invoice 9'")
    reply = web.click(ref=web.ref('button "Pay"'))
    assert reply["code"] == "stale_ref" and "Invoice 9" in reply["error"] and web.log == []


def test_identical_elements_that_are_redrawn_are_ambiguous(web):
    web.open("<div id=w><button onclick=did(1)>Go</button><button onclick=did(2)>Go</button></div>")
    web.js("w.innerHTML = w.innerHTML")
    assert web.click(ref=web.ref('button "Go"'))["code"] == "ambiguous" and web.log == []


def test_an_identical_element_does_not_inherit_a_ref(web):
    web.open("<div id=w><button onclick=did(1)>Go</button><button onclick=did(2)>Go</button></div>")
    web.js("w.firstChild.remove()")
    assert not web.click(ref=web.ref('button "Go"'))["ok"] and web.log == []


def test_an_inserted_button_gets_a_new_number(web):
    web.open("<button onclick=did('old')>Save</button>")
    web.js("document.body.insertAdjacentHTML('afterbegin', `<button onclick=did('new')>Save</button>`)")
    assert refs_in(web.snapshot()["page"], 'button "Save"') == ["e2", "e1"]
    web.click(ref="e1")
    assert web.log == ["old"]


def test_a_button_that_was_relabelled_is_refused(web):
    web.open("<button id=b onclick=did(1)>Cancel</button>")
    web.js("b.textContent = 'Erase all'")
    assert web.click(ref="e1")["code"] == "stale_ref" and web.log == []


def test_a_dialog_that_is_used_again_is_another_dialog(web):
    web.open("<div role=dialog><p id=q>Erase Ann?</p><button onclick=did(1)>OK</button></div>")
    web.js("q.textContent = 'Erase Bob?'")
    assert web.click(ref="e1")["code"] == "stale_ref" and web.log == []


@pytest.mark.parametrize(
    "html",
    [
        "<button onclick=\"textContent = 'Count ' + did(1) + log.length\">Count</button>",
        "<ul><li>Tea <b id=n>0</b> <button onclick='did(1); n.textContent++'>More</button><li>Jam <b>0</b></ul>",
        "<ul id=u></ul><script>(draw = () => (u.innerHTML = `<li>Tea <b>${log.length}</b> "
        "<button onclick='did(1); draw()'>More</button><li>Jam <b>0</b> <button>More</button>`))()</script>",
        "<ul><li>Tea <b id=n>0</b> <button onclick=did(1)>Buy</button><li>Jam <b>0</b></ul>"
        "<script>setInterval(() => n.textContent++, 5)</script>",
    ],
)
def test_a_ref_survives_its_own_effects_and_ticking_figures(web, html):
    web.open(html)
    web.wait(ms=50)
    ref = web.find(selector="button")["matches"].split("[")[1].split("]")[0]
    assert [web.click(ref=ref)["ok"] for _ in range(3)] == [True] * 3 and web.log == [1, 1, 1]


def test_a_ref_survives_the_first_tick_of_a_countdown_in_its_row(web):
    web.open("<article><b>Order 17</b> <span id=left>5:00</span> <button onclick=did(1)>Keep</button></article>")
    web.js("left.textContent = '4:59'")
    assert web.click(ref="e1")["ok"] and web.log == [1]


def test_a_field_that_is_redrawn_on_each_key_is_read_back(web):
    web.open(
        """<div id=w></div><script>(draw = (v) => { w.innerHTML = `<input aria-label=Q value="${v}" oninput=draw(value)>` })('')</script>"""
    )
    assert web.fill(ref="e1", text="tea")["verified"] and web.fill(ref="e1", text="jam")["verified"]


def test_numbers_are_not_reused_across_pages_or_tabs(web, site):
    web.open("<button onclick=did(1)>Go</button>")
    web.open("<button onclick=did(1)>Go</button>")
    assert web.click(ref="e1")["code"] == "stale_ref"
    assert ref_in(web.open_tab(url=site.page("<button onclick=did(1)>Go</button>")), 'button "Go"') == "e3"
    assert "another tab" in web.click(ref="e2")["error"]
    assert web.click(ref="e99")["code"] == web.click(ref="Go")["code"] == "not_found"
    assert web.log == []


@pytest.mark.parametrize("seed", [0, 1, 2, *(pytest.param(each, marks=pytest.mark.slow) for each in (3, 4, 5))])
def test_random_mutations_never_move_a_click_to_another_element(web, seed):
    rng = random.Random(seed)
    refs = open_list(web, SHAPES[seed % 3])
    names, landed = list(refs), 0
    for step in range(25):
        for _ in range(rng.randint(0, 2)):
            names = rng.sample(names, len(names))[: rng.randint(1, 6)] if rng.random() < 0.6 else names
            names.insert(rng.randint(0, len(names)), f"Name {step}{rng.randrange(10**6)}")
            # Some land between the calls, and some while the click is on its way.
            script = f"draw({names}, {rng.choice(['true', 'false'])})"
            trigger = rng.choice(["now", "now", "pointerover", "pointermove"])
            web.js(f"void (onpointerover = onpointermove = null, {script})" if trigger == "now" else
                   f"void (onpointerover = onpointermove = null, on{trigger} = () => {{ on{trigger} = null; {script} }})")  # fmt: skip
        name = rng.choice([each for each in refs if each in names] or list(refs))
        reply = web.click(ref=refs[name])
        log = web.log
        assert log[landed:] in ([[name], []] if reply["ok"] else [[]]), reply
        landed = len(log)
        if rng.random() < 0.5:
            page = web.snapshot()["page"]
            shown = web.js("[...list.querySelectorAll('span')].map((el) => el.textContent)")
            refs |= dict(zip(shown, refs_in(page, 'button "Pay"'), strict=True))
    assert landed >= 5


@pytest.mark.parametrize("redraw", ["days.innerHTML = days.innerHTML", ""])
def test_a_days_ref_does_not_pass_to_another_month(web, redraw):
    days = "".join(f"<button onclick=did(month.textContent)>{day}</button>" for day in range(1, 31))
    web.open(f"""<div><b id=month>March 2027</b><button onclick="month.textContent = 'April 2027'; {redraw}">Next</button>
        <div id=days>{days}</div></div>""")
    web.click(ref=web.ref('button "Next"'))
    assert web.click(ref=web.ref('button "4"'))["code"] == "stale_ref" and web.log == []


def test_the_panes_of_an_app_are_not_rows(web):
    web.open("""<div class=bar><button>Options</button> Draft</div><div class=editor><p id=notice></p>
        <div><div><button>Options</button></div></div><p>Settings <button onclick="did(1)">Post</button></div>""")
    web.js("notice.textContent = 'Saved'")
    assert web.click(ref=web.ref('button "Post"'))["ok"] and web.log == [1]


def test_a_ref_outlasts_its_rows_age_unless_only_the_age_tells_the_rows_apart(web):
    rows = [("a.txt", 1), ("Restore", 2), ("Restore", 3)]
    web.open("".join(f"<li><button>{name}</button> <i>{age} min ago</i>" for name, age in rows))
    web.js("document.querySelectorAll('i').forEach((age, at) => (age.textContent = `${at + 7} min ago`))")
    assert web.click(ref="e1")["ok"] and web.click(ref="e2")["code"] == "stale_ref"


def test_filling_an_editable_cell_keeps_the_refs_of_its_row(web):
    web.open("<table>" + f"<tr>{'<td contenteditable role=textbox aria-label=Cell width=50>' * 2}" * 2 + "</table>")
    assert web.fill(ref="e1", text="Day")["verified"] and web.fill(ref="e2", text="Miles")["verified"]
    assert web.js("[...document.querySelectorAll('td')].map((cell) => cell.textContent)") == ["Day", "Miles", "", ""]


def test_a_dialog_is_the_same_once_its_spinner_has_gone(web):
    web.open("<div role=dialog><b>Search</b><p id=s class=spinner>Loading</p><button>Go</button></div>")
    web.js("s.remove()")
    assert web.click(ref=web.ref('button "Go"'))["ok"]
