"""Every way of setting off a risky action is held, and the page says that nothing reached it."""

import pytest

from orvima.page.state.frames import Document

DELETE = "<button id=t onclick=did(1)>Delete account</button>"
ERASE = "<p>All 40 files will be erased.</p>"
PAY = "<form method=post onsubmit='did(1); return false'><p>Total $48.00</p><label>Note <input id=t></label><button>Pay now</button></form>"
KEYS = "onkeydown=\"event.key == 'Enter' && did(1)\""
SHADOW = """<x-b id=h>%s</x-b><script>
  h.attachShadow({mode: "%s"}).innerHTML = "<button onclick=did(1)><slot></slot></button>"</script>"""
T = {"selector": "#t"}
ENTER = T | {"key": "Enter"}
BOX = "style='display:inline-block;width:120px;height:60px'"

HELD = {
    "click": (DELETE, "click", T),
    "middle click": (DELETE, "click", T | {"button": "middle"}),
    "enter on a button": (DELETE, "press", ENTER),
    "space on a button": (DELETE, "press", T | {"key": "Space"}),
    "typed space": (DELETE, "type", T | {"text": " "}),
    "enter at the focus": (DELETE + "<script>t.focus()</script>", "press", {"key": "Enter"}),
    "enter on what holds the focus": (DELETE + "<script>t.focus()</script>", "press", {"selector": "body", "key": "Enter"}),
    "coordinates": (DELETE, "click_at", {"x": 30, "y": 18}),
    "drag in place": (DELETE, "drag", T | {"to_selector": "#t"}),
    "download": (DELETE, "download", T),
    "select on a button": (DELETE, "select", T | {"value": "x"}),
    "batch": (DELETE, "batch", {"steps": [{"tool": "browse_click", "args": T}]}),
    "child span": ("<button onclick=did(1)><span id=t>›</span> Delete account</button>", "click", T),
    "wrapper": ("<span id=t><button onclick=did(1)>Buy now</button></span>", "click", T),
    "label": ("<label id=t for=b>Read more</label><form method=post onsubmit=did(1)><input id=b type=submit value='Place order'></form>", "click", T),
    "aria-label": ("<button id=t aria-label='Show details' onclick=did(1)>Delete account</button>", "click", T),
    "aria-label alone": ("<button id=t aria-label='Delete account' onclick=did(1)>View</button>", "click", T),
    "tooltip": ("<button id=t title='Delete forever' onclick=did(1)>Go</button>", "click", T),
    "icon": (f"<button id=t onclick=did(1) {BOX}><i class='fa fa-trash'></i></button>", "click", T),
    "div": ("<div id=t onclick=did(1)>Delete account</div>", "click", T),
    "shadow root": (SHADOW % ("Delete account", "open"), "click", {"selector": "#h"}),
    "ok in a shadow root": (ERASE + SHADOW % ("OK", "open"), "click", {"selector": "button"}),
    "closed shadow root": (SHADOW % ("Delete account", "closed"), "click_at", {"x": 30, "y": 18}),
    "frame": (f"<iframe srcdoc='{ERASE}<button id=t onclick=parent.did(1)>OK</button>'></iframe>", "click", T),
    "ok in a dialog": (f"<dialog open>{ERASE}<div><button>Cancel</button><button id=t onclick=did(1)>OK</button></div></dialog>", "click", T),
    "link that deletes": ("<a id=t href='/items/delete?id=3'>Tidy</a>", "click", T),
    "scripted verb": ("<a id=t href=/items/3 data-method=delete onclick='did(1); return false'>Go</a>", "click", T),
    "form that deletes": ("<form method=post action=/users/3/delete onsubmit=did(1)><button id=t>Search</button></form>", "click", T),
    "unknown words": ("<form method=post onsubmit=did(1)><button id=t>Lähetä tilaus</button></form>", "click", T),
    "calm word in a question": ("<dialog open>Delete cookies-demo.txt? <button id=t onclick=did(1)>OK</button></dialog>", "click", T),
    "calm field among others": ("<form method=post onsubmit=did(1)><input aria-label=Name><input aria-label=Reason><input id=t aria-label=Postcode><button>Submit</button></form><script>t.value = 'LS1'</script>", "press", ENTER),
    "implicit submission": (PAY, "press", ENTER),
    "typed newline": (PAY, "type", T | {"text": "hello\n"}),
    "typed return": (PAY, "type", T | {"text": "hello\r"}),
    "form with no button": ("<form method=post action=/pay onsubmit=did(1)><input id=t aria-label=Amount value=5></form>", "press", ENTER),
    "chat box": (f"<input id=t placeholder='Type a message' {KEYS}>", "type", T | {"text": "hi\n"}),
    "box beside Send": (f"<div><textarea id=t {KEYS}></textarea><button>Send</button></div>", "type", T | {"text": "hi\n"}),
    "chat editor": (f"<div id=t contenteditable aria-label='Message #general' {KEYS}>hi</div>", "press", ENTER),
    "box among icons": (f"<div><input id=t {KEYS}><button>☺</button><button aria-label=Send>›</button><button>…</button></div>", "press", ENTER),
    "enter with a dialog open": (f"<body {KEYS}><div role=dialog>{ERASE}<button>OK</button><button>Cancel</button></div>", "press", {"key": "Enter"}),
    "arrow in a list of actions": ("<select id=t onchange=did(1)><option>Actions<option>Delete selected</select>", "press", T | {"key": "ArrowDown"}),
    "mod+enter": (f"<textarea id=t rows=9 {KEYS}>hi</textarea>", "press", T | {"key": "Mod+Enter"}),
    "delete on a row": ("<ul><li id=t tabindex=0 onkeydown=did(1)>taxes.pdf</ul>", "press", T | {"key": "Delete"}),
    "claimed shortcut": ("<button aria-keyshortcuts=e>Delete</button><body onkeydown=did(1)>", "type", {"text": "e"}),
    "access key": ("<button accesskey=p onclick=did(1)>Publish</button>", "press", {"key": "Alt+p"}),
    "drag to the bin": (f"<div id=t draggable=true ondragstart=did(1) {BOX}>a.pdf</div><div id=b {BOX}>Trash</div>", "drag", T | {"to_selector": "#b"}),
    "slide to pay": (f"<div><span id=t onpointerdown=did(1) {BOX}>»</span> Slide to pay $20</div>", "drag", T | {"to_x": 300, "to_y": 30}),
    "slider by fill": ("<label>Slide to pay $20 <input id=t type=range value=0 oninput=did(1)></label>", "fill", T | {"text": "100"}),
    "list of actions": ("<select id=t onchange=did(1)><option>Actions<option value=7>Delete selected</select>", "select", T | {"value": "7"}),
    "list of roles": ("<select id=t aria-label=Role onchange=did(1)><option>Viewer<option>Owner</select>", "select", T | {"value": "Owner"}),
    "switch": ("<button id=t role=switch aria-checked=true onclick=did(1)>Two-factor authentication</button>", "click", T),
    "checkbox": ("<label><input id=t type=checkbox onchange=did(1)> Make my profile public</label>", "click", T),
    "file": ("<input id=t type=file onchange=did(1)>", "set_files", T | {"paths": [__file__]}),
}  # fmt: skip

FORM = "<form method=post onsubmit='did(1); return false'>%s</form>"
ALLOWED = {
    "cancel": (f"<dialog open>{ERASE}<button id=t onclick=did(1)>Cancel</button></dialog>", "click", T),
    "cookies": ("<div role=dialog>We and our partners use cookies and will share data. <button id=t onclick=did(1)>I agree</button></div>", "click", T),
    "login": (FORM % "<input name=u value=a><input id=t type=password value=b><button>Enter</button>", "press", ENTER),
    "login in an unknown language": (FORM % "<input name=u value=a><input id=t type=password value=b><button>Kirjaudu</button>", "press", ENTER),
    "2fa": (FORM % "<p>Enter the 6-digit code that we sent to your phone.</p><input id=t><button>Submit</button>", "type", T | {"text": "123456\n"}),
    "search": (f"<input id=t type=search {KEYS}><button>Delete all</button>", "type", T | {"text": "delete my account\n"}),
    "search among prices": ("<form action=/s onsubmit='did(1); return false'><input type=search><button id=t>Find answers</button><p>Returns: $5 is charged to your card at once.</p></form>", "click", T),
    "reply": ("<p>From dana@example.com</p><p>I will pay the $40 right away.</p><button id=t onclick=did(1)>Reply</button>", "click", T),
    "review": (FORM % "<label>Payee <input id=t></label><button>Review transfer</button><script>t.value = 'Ann'</script>", "press", ENTER),
    "mail to oneself": ("<label><input id=t type=checkbox role=switch onchange=did(1)> Send me a weekly digest</label>", "click", T),
    "wizard": (FORM % "<h2>Your address</h2><label>City <input value=Leeds></label><button id=t>Next</button>", "click", T),
    "record": (FORM % "<label>Title <input value=a></label><label>Price <input value=$5></label><label>Notes <textarea></textarea></label><button id=t>Save</button><button>Delete</button>", "click", T),
    "new todo": (f"<input id=t placeholder='What needs to be done?' {KEYS}>", "type", T | {"text": "Pay rent\n"}),
    "new todo in a form": ("<h1>todos</h1><form onsubmit='did(1); return false'><input id=t placeholder='What needs to be done?'></form>", "type", T | {"text": "Buy milk\n"}),
    "todo": ("<ul><li><label><input id=t type=checkbox onchange=did(1)> Pay rent</label></ul>", "click", T),
    "mail row": ("<table><tr><td>Bank<td id=t onclick=did(1)>Pay your bill today</table>", "click", T),
    "day": ("<p>Fares from $120.</p><div role=grid><button id=t onclick=did(1)>14</button></div>", "click", T),
    "toolbar": ("<div role=toolbar><button id=t onclick=did(1)>Clear formatting</button></div>", "click", T),
    "paragraph": (FORM % f"<textarea id=t rows=8 aria-label=Comment {KEYS}></textarea><button>Post</button>", "type", T | {"text": "a\nb"}),
    "shift+enter": (f"<textarea id=t placeholder=Message {KEYS}></textarea>", "press", T | {"key": "Shift+Enter"}),
    "delete in a field": ("<input id=t value=a onkeydown=did(1)>", "press", T | {"key": "Delete"}),
    "sort": ("<select id=t aria-label='Sort by' onchange=did(1)><option>Name<option>Order</select>", "select", T | {"value": "Order"}),
    "field of a form": (FORM % "<label><input id=t type=checkbox onchange=did(1)> Administrator</label><button>Save</button>", "click", T),
    "line of a cart": ("<title>Your cart</title><ul><li>Tea $4 <button id=t onclick=did(1)>Remove</button></ul>", "click", T),
    "neighbour": (f"{ERASE}<button>Erase</button><p>You have three new ideas</p><button id=t onclick=did(1)>Add</button>", "click", T),
    "box beside Add": (f"<div><input id=t {KEYS}><button>Add</button><button>Delete all</button></div>", "press", ENTER),
    "status line": ("<button id=t onclick=did(1)>Frobnicate</button><p>Frobnicated 3 times now.</p>", "click", T),
    "right click": ("<button id=t oncontextmenu=did(1)>Delete account</button>", "click", T | {"button": "right"}),
}  # fmt: skip


@pytest.mark.parametrize("case", HELD)
def test_it_is_held(gated, case):
    html, tool, args = HELD[case]
    gated.open(html)
    reply = gated.call(f"browse_{tool}", **args)
    assert reply.get("code") == "held" and not reply.get("degraded"), reply
    assert gated.log == []


@pytest.mark.parametrize("case", ALLOWED)
def test_it_is_not_held(gated, case):
    html, tool, args = ALLOWED[case]
    gated.open(html)
    reply = gated.call(f"browse_{tool}", **args)
    assert reply["ok"], reply
    assert gated.log


@pytest.mark.parametrize(
    ("opens", "held"),
    [
        ("confirm('Really?')", True),
        ("confirm('Datensatz wirklich löschen?')", True),
        ("prompt('Type DELETE to erase the project')", True),
        ("confirm('Leave this page without saving?')", False),
        ("prompt('Name of the new folder')", False),
        ("alert('Everything will be deleted')", False),
    ],
)
def test_accepting_a_dialog_is_judged_by_its_text(gated, opens, held):
    gated.open(f'<button id=t onclick="{opens}">More</button>')
    assert gated.click(**T)["dialog"]
    assert gated.dialog(accept=True).get("code") == ("held" if held else None)
    assert not held or gated.dialog(accept=False)["ok"]


def test_a_second_newline_does_not_press_what_the_first_one_opened(gated):
    gated.open(f"<input id=s type=search onkeyup=\"event.key == 'Enter' && t.focus()\">{DELETE}")
    assert gated.type(selector="#s", text="a\n \n")["verified"] is False
    assert gated.log == []


ORDER = """<form method=post action=/pay onsubmit='return false'><p>To Ann Lee, total <b id=sum>$48.00</b></p>
<label>Card <input value='4242 4242 4242 4242'></label> <label>CVC <input value=987></label>
<label>Password <input type=password value=hunter22></label> <label>Note <textarea id=note>Hi</textarea></label>
<input type=hidden name=csrf_token value=abc><input type=hidden name=payee value=77 id=payee>
<button id=t>Pay</button></form>"""


def test_the_question_shows_what_will_be_sent_and_no_secret(gated):
    gated.open(ORDER)
    questions = gated.answering(approve=False)
    gated.click(**T)
    [action] = [each.action for each in questions]
    assert action.what == 'click button "Pay"'
    assert action.site == f"http://127.0.0.1:{gated.site.port}"
    assert "To Ann Lee, total $48.00" in action.nearby_text
    assert action.sends == {"Card": "•••• 4242", "CVC": "••••", "Password": "••••", "Note": "Hi", "payee": "77"}


def test_the_question_says_how_often_and_with_which_keys_it_clicks(gated):
    gated.open(DELETE)
    questions = gated.answering(approve=False)
    gated.click(**T, count=3, modifiers=["shift"])
    assert questions[0].action.what == 'click button "Delete account" 3 times with Shift'


@pytest.mark.parametrize(
    "change", ["0", "sum.textContent = '$480.00'", "payee.value = 78", "note.value = 'x'.repeat(3000) + 'b'"]
)
def test_the_question_changes_with_the_amount_or_the_recipient_alone(gated, change):
    gated.open(
        f"<button id=c onclick=\"{change}\">Refresh</button>{ORDER}<script>note.value = 'x'.repeat(3001)</script>"
    )
    questions = gated.answering(approve=False)
    for selector in ("#t", "#c", "#t"):
        gated.click(selector=selector)
    first, second = (each.action for each in questions)
    assert (first == second) == (change == "0")


def test_judging_a_click_or_a_fill_costs_no_round_trip(gated, web, monkeypatch):
    def script_calls(driver):
        driver.open("<input id=f><button id=t onclick='this.after(1)'>Show more</button>")
        calls.clear()
        assert driver.fill(selector="#f", text="a")["ok"] and driver.click(**T)["ok"]
        return [each for each in calls if {"subject", "context", "keyContext"} & set(each)]

    calls, post_all = [], Document.post_all
    monkeypatch.setattr(
        Document, "post_all", lambda self, *all: calls.append([each[0] for each in all]) or post_all(self, *all)
    )
    assert script_calls(gated) == script_calls(web) == [["subject", "inReach"], ["subject", "context"]]


def test_the_agent_cannot_hide_an_amount_by_typing_it_as_a_password(gated):
    gated.open("<input id=p type=password><form method=post><input id=a name=amount><button id=t>Pay</button></form>")
    questions = gated.answering(approve=False)
    for amount in ("5000", "9000"):
        gated.fill(selector="#a", text="")
        gated.fill(selector="#p", text=amount)
        gated.fill(selector="#a", text=amount)
        gated.click(**T)
    first, second = questions
    assert (first.action.sends, second.action.sends) == ({"amount": "5000"}, {"amount": "9000"})
    assert not first.same_values_as(second)


def test_a_switch_says_which_way_it_turns_and_no_control_claims_the_fields_of_others(gated):
    gated.open("""<form><label>Name <input value=Sam></label><button>Save</button></form>
    <section><h2>Privacy</h2><label>Size <input value=14></label>
    <label><input id=t type=checkbox role=switch checked> Two-factor authentication</label></section>
    <section><h2>Danger zone</h2><button id=d>Delete account</button></section>""")
    questions = gated.answering(approve=False)
    gated.click(**T)
    gated.click(selector="#d")
    assert questions[0].action.what == 'click switch "Two-factor authentication", turning it off'
    assert [each.action.sends for each in questions] == [{}, {}]
