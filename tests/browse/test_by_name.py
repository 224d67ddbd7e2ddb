"""Calls that give an element's name in place of its ref."""

import pytest

from tests.support.driver import ref_in


def button(words, logs=None, **attributes):
    extra = " ".join(f'{name.replace("_", "-")}="{value}"' for name, value in attributes.items())
    return f"<button type=button onclick=\"log.push('{logs or words}')\" {extra}>{words}</button>"


def row(*cells):
    return "<tr>" + "".join(f"<td>{cell}" for cell in cells)


PEOPLE = f"""<h1>Search results for Cy</h1><table>
  {row("Ann", "Lyon", button("Edit", "Ann"))}{row("Ann Lee", "Oslo", button("Edit", "Ann Lee"))}
  {row("Bo Marsh", "Oslo", button("Edit", "Bo"))}{row("Cy", "York", "")}</table>"""
SECTIONS = f"""<div><div class=title><h2>Billing address</h2></div><div class=body>{button("Change", "billing")}</div></div>
  <fieldset><legend>Delivery</legend>{button("Change", "delivery")}</fieldset>
  <div class=card><h2>Gift card</h2></div><div class=card>{button("Change", "other")}</div>"""
MODAL = f"""{button("Remove", "behind")}<div style="position:fixed;inset:0;background:#0008"></div>
  <div style="position:absolute;top:200px;left:200px;background:white">{button("Remove", "in front")}</div>"""
ON_HOVER = "<style>tr:not(:hover) span { visibility: hidden }</style><p style=height:99px></p><table>" + "".join(
    row(who, f"<span>{button('Bin', who, aria_label=f'Throw away {who}')}</span>") for who in ("Ann", "Bo")
)
PRESSES = [
    (ON_HOVER, {"name": "Bin", "near": "Bo"}, "Bo"),
    ("<p>Bo <input type=checkbox aria-label='Select this row' onclick=log.push(1)>", {"name": "Select", "role": "checkbox"}, 1),
    ("<h1>Save</h1>" + button("Save") + button("Save and close"), {"name": " SAVE: "}, "Save"),
    ("<a href=#top>Go</a>" + button("Go"), {"name": "Go", "role": "button"}, "Go"),
    (button("Next »") + button("Yes, I’m sure"), {"name": "next"}, "Next »"),
    (button("Yes, I’m sure", "yes"), {"name": "Yes, I'm sure"}, "yes"),
    (button("Add", aria_label="Add the anvil to the cart"), {"name": "Add"}, "Add"),
    (button("+1") + button("-1"), {"name": "-1"}, "-1"),
    ("<a href=#a onclick=\"log.push('tab')\">Issues <b>3</b></a>", {"name": "Issues"}, "tab"),
    ("<p><span>Open</span></p><script>document.onclick = (e) => log.push(e.target.localName)</script>", {"name": "Open"}, "span"),
    (PEOPLE, {"name": "Edit", "near": "Ann"}, "Ann"),
    (PEOPLE, {"role": "button", "near": "marsh"}, "Bo"),
    (SECTIONS, {"name": "Change", "near": "Billing"}, "billing"),
    (SECTIONS, {"name": "Change", "near": "Delivery"}, "delivery"),
    (f"<ul role=menu><li role=menuitem>{button('Save')}</ul>", {"name": "Save"}, "Save"),
    (MODAL, {"name": "Remove"}, "in front"),
    (MODAL + '<div style="position:fixed;top:0;left:0;width:150px;height:99px"></div>', {"name": "Remove"}, "in front"),
    ("<p><a href=#a onclick=log.push(1)>News</a> <b title=News onclick=log.push(2) style=padding:9px></b>", {"name": "News"}, 1),
    ("<div role=combobox tabindex=0 onclick=log.push(1)>Labels</div>", {"name": "Labels"}, 1),
    ("<iframe srcdoc=\"<button onclick='top.log.push(1)'>Pay</button>\"></iframe>", {"name": "Pay"}, 1),
]  # fmt: skip
REFUSALS = [
    (f"<table>{row('mary.ann@example.com', button('Edit'))}", {"name": "Edit", "near": "ann@example.com"}, "not_found", 'button "Edit"'),
    (ON_HOVER, {"name": "Bin"}, "not_found", 'button "Throw away Bo"'),
    (button("Delete account"), {"name": "Delete"}, "not_found", 'button "Delete account"'),
    (button("Delete (5)"), {"name": "Delete (2)"}, "not_found", 'button "Delete (5)"'),
    ("<a href=#7>Invoice 7</a>", {"name": "Invoice"}, "not_found", 'link "Invoice 7"'),
    (button("Sign in"), {"name": "Log in"}, "not_found", 'button "Sign in"'),
    (button("Go"), {"name": "Go", "role": "link"}, "not_found", 'button "Go"'),
    ("<p>Bo " + button("", "bin", aria_label="Delete", style="width:99%"), {"name": "Bo"}, "not_found", 'button "Delete"'),
    (PEOPLE, {"name": "Edit", "near": "Cy"}, "not_found", 'button "Edit"'),
    (SECTIONS, {"name": "Change", "near": "Gift card"}, "not_found", 'button "Change"'),
    (PEOPLE, {"name": "Edit", "near": "Oslo"}, "ambiguous", 'Bo Marsh | Oslo | button "Edit"'),
    ("<p><a href='' data-id=1>Drop</a><p><a href='' data-id=2>Drop</a>", {"name": "Drop"}, "ambiguous", 'link "Drop"'),
]  # fmt: skip


@pytest.fixture
def no_grace(monkeypatch):
    monkeypatch.setattr("orvima.page.reading.by_name._GRACE_SECONDS", 0)
    monkeypatch.setattr("orvima.page.reading.by_name._SHORT_GRACE_SECONDS", 0)


def test_a_name_presses_what_it_means(web):
    for html, args, pressed in PRESSES:
        web.open(html)
        assert (web.click(**args).get("error"), web.log) == (None, [pressed]), args


def test_a_name_that_does_not_fit_presses_nothing_and_gives_the_refs_to_go_on_with(web, no_grace):
    for html, args, code, label in REFUSALS:
        web.open(html)
        reply = web.click(**args)
        assert (reply.get("code"), web.log) == (code, []), args
        assert web.hover(ref=ref_in(reply, label))["ok"]


def test_a_field_goes_by_the_start_of_its_label_and_the_reply_says_which_it_was(web, no_grace):
    web.open("""<a href=/s>Search</a><input id=s aria-label=Search><label>Username or Email Address <input id=u></label>
      <label>Confirm password <input></label><label>Line 1 <input></label><label>Line 2 <input></label>
      <label>City <select id=c><option>Lyon<option>Oslo</select></label>
      <label for=gone>To</label><input id=gone hidden><div><input id=tags></div>""")
    assert "element" not in web.fill(name="Search", text="anvil")
    assert web.fill(name="Email", text="ann")["element"].startswith('textbox "Username or Email Address"')
    assert web.select(name="City", value="Oslo")["verified"]
    assert web.fill(name="To", text="bo")["verified"]
    assert web.js("[s.value, u.value, c.value, tags.value]") == ["anvil", "ann", "Oslo", "bo"]
    assert [web.fill(name=name, text="x")["code"] for name in ("Password", "Line")] == ["not_found", "ambiguous"]


def form(title, *fields):
    inputs = "".join(f"<label>{each} <input id={title}{each}></label>" for each in fields)
    return f"<form onsubmit=\"log.push('{title}'); return false\">{inputs}<button>{title}</button></form>"


def filled(web):
    return web.js("[...document.querySelectorAll('input')].filter((each) => each.value).map((each) => each.id)")


def test_a_batch_fills_the_form_whose_button_it_presses(web):
    web.open(form("Enter", "Email", "City") + form("Join", "Email", "City"))
    fills = [{"tool": "fill", "args": {"name": name, "text": "x"}} for name in ("Email", "City")]
    assert web.batch(steps=fills)["code"] == "ambiguous"
    join = {"tool": "click", "args": {"name": "Join"}}
    assert web.batch(steps=[fills[0], fills[0], join])["code"] == "ambiguous"
    assert web.batch(steps=[*fills, join])["ok"]
    assert (filled(web), web.log) == (["JoinEmail", "JoinCity"], ["Join"])


def test_a_name_means_the_nearest_in_the_form_that_is_being_filled(web):
    fields = "<fieldset><legend>{0}</legend><label>Town <input id={0}Town></label><label>Zip <input id={0}Zip></label></fieldset>"
    rows = "".join(row(who, f"<input aria-label='Note on {who}'>", button("Edit", who)) for who in ("Ann", "Bo"))
    web.open(f"<form><div>{fields.format('Home')}</div><p>and</p>{fields.format('Work')}<table>{rows}</table></form>")
    web.fill(name="Town", near="Work", text="York")
    web.fill(name="Zip", text="1")
    assert filled(web) == ["WorkTown", "WorkZip"]
    assert web.fill(name="Town", text="Lyon")["code"] == "ambiguous"
    web.fill(name="Note on Ann", text="Call")
    assert web.click(name="Edit")["code"] == "ambiguous"


def test_an_edit_of_a_row_names_only_the_button_that_sends_it(web):
    line = "<li><form onsubmit=\"log.push('{0}'); return false\">{0} <input aria-label='How many {0}'><button>Keep</button>{1}</form>"
    web.open("".join(line.format(each, button("Drop")) for each in ("bolts", "nuts")))
    web.fill(name="How many nuts", text="2")
    assert web.click(name="Drop")["code"] == "ambiguous"
    assert (web.click(name="Keep")["ok"], web.log) == (True, ["nuts"])


def test_a_checkbox_ends_in_the_state_that_was_asked_for(web, site):
    url = site.page("<label><input type=checkbox checked id=box> Private</label>" + button("Create"))

    def create(**state):
        steps = [("navigate", {"url": url}), ("click", {"name": "Private"} | state), ("click", {"name": "Create"})]
        return web.batch(steps=[{"tool": tool, "args": args} for tool, args in steps])

    assert (create()["code"], web.js("box.checked"), web.log) == ("ambiguous", True, [])
    for wanted in (True, False):
        assert create(checked=wanted)["steps"][1]["checked"] is web.js("box.checked") is wanted
    assert [web.click(name="Private")["checked"] for _ in range(2)] == [True, False]
    assert web.click(name="Create", checked=True)["code"] == "bad_argument"


def test_a_name_is_waited_for_only_while_the_page_could_draw_it(web, site, monkeypatch):
    monkeypatch.setattr("orvima.page.reading.by_name._GRACE_SECONDS", 3600)
    web.open(button("Go") + "<script>setTimeout(() => {}, 1e7)</script>")
    assert web.click(name="Run")["code"] == "not_found"
    for later in ("setTimeout(draw, 900)", "scheduler.postTask(draw, {delay: 900})"):
        web.open(f"<p id=out></p><script>draw = () => (out.innerHTML = `{button('Run')}`); {later}</script>")
        assert (web.click(name="Run").get("error"), web.log) == (None, ["Run"])


def test_reading_waiting_and_dragging_take_names(web, site):
    promise, fulfil = site.cue()
    web.open(f"""<table><caption>Orders</caption><tr><th>Item<tr><td>Anvil</table><p>Elsewhere</p>
      <p draggable=true>Card</p><p ondragover="event.preventDefault()" ondrop="log.push('dropped')">Done</p>
      <script>{promise}.then(() => document.body.insertAdjacentHTML("beforeend", "<button>Late</button>"))</script>""")
    table = web.extract(name="Orders")["markdown"]
    assert "Anvil" in table and "Elsewhere" not in table
    assert web.drag(name="Card", to_name="Done")["ok"] and web.log == ["dropped"]
    assert web.wait_for(name="Late", gone=True)["ok"]
    waiting = web.start("wait_for", name="Late", role="button")
    fulfil()
    assert 'button "Late"' in waiting.result()["changes"]


def test_near_picks_one_row_among_many_that_start_alike(web):
    web.open("<table>" + "".join(row(f"Part {n}", button("Open", f"{n}")) for n in range(1400, 0, -1)))
    assert web.click(name="Open", near="Part 1")["ok"] and web.log == ["1"]


def test_looking_for_a_name_hides_no_change_from_the_model(web, site):
    promise, fulfil = site.cue()
    web.open(
        button("Go") + f"<script>{promise}.then(() => {{ document.body.append('News'); fetch('/done') }})</script>"
    )
    fulfil()
    site.wait_for("GET", "/done")
    assert "News" in web.click(name="Go")["meanwhile"]


def test_the_gate_judges_the_element_and_its_approval_holds_however_that_is_named(gated):
    gated.open("<form method=post action=/erase><button>Delete account</button></form>")
    assert gated.click(name="delete account")["code"] == "held"
    assert gated.click(ref="e1", max_chars=0)["code"] == "held"
    assert len(gated.dispatcher.gate.waiting()) == 1 and not gated.site.requests("POST", "/erase")


@pytest.mark.parametrize("args", [{"near": "Ann"}, {"name": " "}, {"name": "Go", "ref": "e1"}])
def test_a_name_that_says_too_little_or_too_much_is_refused(web, args):
    assert web.click(**args)["code"] == "bad_argument"


def test_a_field_goes_by_the_label_before_it_and_by_its_exact_role(web):
    web.open("<div><label>Name</label><input id=a placeholder='Type here'></div><input id=b type=search>")
    assert web.fill(name="Name", text="x")["ok"] and web.fill(role="searchbox", text="y")["ok"]
    assert web.js("[a.value, b.value]") == ["x", "y"]
