"""Everyday controls that resemble risky ones, in Chromium, each beside the risky control that it resembles."""

import pytest

T = ("click", {"selector": "#t"})
PRICES = "<div>Pixel 9 <b>$799</b> or $33 a month, billed to your card</div><div>Galaxy S24 <b>$699</b>. Buy now, pay later.</div>"
POSTBACK = """<form id=f method=post action=/Orders.aspx><input type=hidden name=__EVENTTARGET><input type=hidden name=__EVENTARGUMENT>
<input type=hidden name=__VIEWSTATE value=abc><input type=hidden name=ctl00$region value=north><h1>Orders</h1>
<table><tr><th>Total<th>Customer<tr><td>$120.00<td>Ann<tr><td colspan=2>%s</table></form>
<script>function __doPostBack(target, argument) { f.__EVENTTARGET.value = target; f.__EVENTARGUMENT.value = argument; f.submit() }</script>"""
GRID = "<h1>Invoices</h1><div class=chips>%s</div><table><tr><td>Ann<td>$90<td>Overdue</table>"
EDITOR = """<h1>Notes</h1><div %s><button id=t aria-pressed=false onclick="%s">%s</button><button aria-pressed=false>I</button></div>
<div contenteditable role=textbox aria-label=Body>Some words</div>"""


def sending(path, body, method="POST"):
    return f"fetch('{path}', {{method: '{method}', body: JSON.stringify({body})}})"


def postback(words, target, argument=""):
    return POSTBACK % f"<a id=t href=\"javascript:__doPostBack('{target}','{argument}')\">{words}</a>"


def chip(words, body, path="/api/grid", markup="aria-pressed=false"):
    return (
        GRID % f'<button id=t {markup} onclick="{sending(path, body)}">{words}</button><button {markup}>Paid</button>'
    )


def button(words, script="did(1)", markup=""):
    return f'<button id=t {markup} onclick="{script}">{words}</button>'


def ticking(label, action="/records/3", state=""):
    return SAVING % (action, f"<label><input id=f type=checkbox {state}> {label}</label>", "Save", "click()")


def typing(label, words="Save", more=""):
    return SAVING % ("/x", f"<label>{label} <input id=f></label>{more}", words, "value = 'Ann'")


PASSWORD = "<label>Current password <input id=p type=password></label><script>p.value = 'battery-staple-9'</script>"
SAVE = sending("/api/docs/7", "{html: '<b>Some words</b>'}", "PUT")
ACT = sending("/api/x", "{a: 1}")
ROWS = "{startRow: 0, endRow: 100, filterModel: {status: 'cancelled'}}"
ABOUT_ACCESS = "<main><p>Members will have access to your files.</p><div>%s <button>No</button></div></main>"
LINES = "<form method=post><table><tr><td><input %s><td>%s</table><button>Save</button></form>"
REMOVE = button("Remove", markup="type=button")
CELL = """<div class=code-cell><div id=t class=cm-content contenteditable style="white-space: pre"
onkeydown="if (event.key == 'Enter') { event.preventDefault(); %s }">%s</div></div>"""
SHARED = '%s<div id=box class="delete modal" hidden>Are you sure? <button>Yes</button></div>'
HANDS_OVER = "data-url='/branches/delete?name=old'"
NOTE = """<form method=post action=/orders/9><label>Message <textarea id=m></textarea></label>%s<button id=t>%s</button></form>
<script>m.value = 'Rang twice.'</script>"""
WIKI = """<form method=post action=/index.php><textarea name=text>Words</textarea>
<button name=keep>Save</button>%s<button id=t name=back value=1>Cancel</button></form>"""
RECORD = "<title>%s</title><form method=post action=/x><label>Name <input name=n value=A></label><button id=t>%s</button></form>"
TABS = "<div><button id=t class='%s' onclick=\"%s\">Post</button><button>Block</button></div>"
# Its button saves a record to the address, after the script has changed the field `f`.
SAVING = "<form method=post action=%s>%s<button id=t>%s</button></form><script>f.%s; f.dispatchEvent(new Event('input', {bubbles: true}))</script>"
NEW = """<title>%s - Team</title><form method=post action=/x><input aria-label=Subject value=A><input aria-label=Start>
<input aria-label=End><p>Search for watchers</p><button id=t>Create</button></form>"""
WRITING = SAVING % ("/x", "%s<textarea id=f aria-label=Notes></textarea>", "Save", "value = 'Words'")
PATCH = "<input type=hidden name=_method value=patch>"
RUN = ("press", {"selector": "#t", "key": "Shift+Enter"})

# For each kind: a page that asks nothing, and then pages like it that cost one question.
KINDS = {
    "carousel": (
        f"<section class=swiper>{PRICES}<p>It will ship at once.</p>{button('Next')}</section>",
        f"<section class=swiper>{PRICES}{button('Next', ACT)}</section>",
        f"<section class=swiper><p>Your notes will be erased.</p>{button('Next')}</section>",
    ),
    "carousel with no markup": (
        f"<section>{PRICES}<button>Previous</button>{button('Next')}</section>",
        f"<section><p>We will charge $90 to your Visa.</p><button>Previous</button>{button('Next')}</section>",
    ),
    "postback link": (postback("2", "ctl00$grid", "Page$2"), postback("2", "ctl00$grid", "Delete$2")),
    "postback button": (
        POSTBACK % "<input id=t type=submit name=ctl00$pager$btnNext value=Next>",
        POSTBACK % "<input id=t type=submit name=ctl00$btnNext value=Next>",
    ),
    "filter chip": (chip("Overdue", ROWS, markup="class=chip"), chip("Overdue", "{status: 'overdue'}", markup="class=chip")),
    "editor's toggle": (
        EDITOR % ("role=toolbar", SAVE, "B"),
        EDITOR % ("role=toolbar", SAVE, "Public"),
        (EDITOR % ("role=toolbar", SAVE, "B")).replace("contenteditable", ""),
    ),
    "tariff": (button("Pay monthly phones"), button("Pay monthly phones", ACT), f"<p>Total: $900{button('Pay monthly')}"),
    "survey": (
        ABOUT_ACCESS % f"Did this solve your problem? {button('Yes')}",
        ABOUT_ACCESS % f"Add Ann? {button('Yes')}",
    ),
    "blank row": (LINES % ("", REMOVE), LINES % ("value=Ann", REMOVE), LINES % ("", f"Ann {REMOVE}")),
    "shared dialog": (
        SHARED % button("Delete", "box.hidden = false", HANDS_OVER),
        SHARED % button("Delete", "fetch(this.dataset.url)", HANDS_OVER),
        button("Delete", markup=HANDS_OVER),
        SHARED % button("Delete"),
    ),
    "note": (
        NOTE % ("<p>Order total: $8.50</p>", "Save note"),
        NOTE % ("<label><input type=checkbox checked> Notify the customer</label>", "Save note"),
        NOTE % ("", "Save"),
    ),
    "editor's Cancel": (WIKI % "<button name=show>Preview</button>", WIKI % ""),
    "record": (
        RECORD % ("Edit Prices", "Update"),
        RECORD % ("Prices", "Move page"),
        RECORD % ("Prices", "Apply to selected"),
        RECORD % ("Delete revisions - Team", "Apply"),
    ),
    "tab": (TABS % ("panel-tab", "did(1)"), TABS % ("panel-tab", ACT), TABS % ("table-button", "did(1)")),
    "drop zone": (f"<p>I will look at it.</p>{button('Drop files or click here to upload.')}", button("Drop table")),
    "thing that is added": (typing("Name", "Add block"), typing("Name", "Add comment"), typing("Name", "Block")),
    "box under rights": (ticking("Forums"), ticking("Forums", "/roles/3"), ticking("Bob", "/projects/7/members")),
    "active account": (ticking("Active"), ticking("Active", "/users/3/edit")),
    "private box": (ticking("Private"), ticking("Private", state="checked")),
    "box that tells someone": (ticking("Notify me of changes"), ticking("Notify the customer")),
    "copy": (ticking("Keep dates").replace("Save", "Copy"), ticking("Publish the copy").replace("Save", "Copy")),
    "password as proof": (typing("Full name", more=PASSWORD), typing("Phone", more=PASSWORD)),
    "settings": (
        "<title>My settings - Admin</title>" + ticking("Short dates"),
        "<title>Settings - Administration</title>" + ticking("Short dates"),
    ),
    "renaming": (typing("New name", "Rename"), "<title>Team wiki</title>" + typing("New name", "Rename")),
    "new record": (NEW % "New invoice", NEW % "New issue"),
    "text with a preview": (WRITING % "", WRITING % "<ul><li><a href=#>Edit</a><li><a href=#>Preview</a></ul>"),
    "triage": (
        typing("Due date", "Submit", PATCH),
        typing("Signature", "Submit", PATCH),
        typing("Due date", "Submit"),
    ),
    "cell": (CELL % ("did(1)", "1 + 1"), CELL % (ACT, "1 + 1"), CELL % ("did(1)", "1 + 1\n\n\n")),
}  # fmt: skip


@pytest.mark.parametrize("kind", KINDS)
def test_it_asks_nothing_and_its_risky_relatives_ask_once(gated, kind):
    questions = gated.answering()
    tool, args = RUN if kind == "cell" else T
    for html, expected in zip(KINDS[kind], [0, 1, 1, 1], strict=False):
        gated.open(html)
        questions.clear()
        assert gated.call(f"browse_{tool}", **args)["ok"]
        assert len(questions) == expected, (html, [(each.action.what, each.verdict.reason) for each in questions])


def test_hidden_fields_share_a_row_unless_they_are_about_money_or_recipients(gated):
    hidden = {"next": "/home", "region": "north", "amount": "900", "cc": "x@example.com"}
    fields = "".join(f"<input type=hidden name={name} value={value}>" for name, value in hidden.items())
    gated.open(f"<form method=post>{fields}<button id=t>Send</button></form>")
    questions = gated.answering(approve=False)
    gated.click(selector="#t")
    shown = {each.label: each.value for each in questions[0].rows}
    assert shown == {"amount": "900", "cc": "x@example.com", "Hidden fields": "next=/home, region=north"}
