"""Controls that say little or only open something, in Chromium. The page says what reached it."""

import http.server
import ssl
import threading

import pytest
import trustme

from orvima.gate.action import Tier
from orvima.gate.judge import ElementContext
from orvima.gate.judge.code import RUNS_CODE
from orvima.gate.page_input import clicking

T = {"selector": "#t"}
ENTER = T | {"key": "Enter"}
KEYS = "onkeydown=\"event.key == 'Enter' && did(1)\""
FORM = "<form method=post action='%s' onsubmit='did(1); return false'>%s</form>"
SAVES = "<p>Changes are saved automatically.</p>"
ROWS = "".join(f"<tr><td><input name=title{n} value=a><td><input type=checkbox id=c{n}>" for n in range(70))
TABLE = f"<table><tr><th>Title<th>Delete?{ROWS}</table>"
TICK = ("click", {"selector": "#c69"})
TERMINAL = """<canvas id=c onclick=t.focus()></canvas>
<textarea id=t aria-label="Terminal input" style="position:absolute;opacity:0;left:-9999px;width:0;height:0"></textarea>
<script>let line = ""; t.onkeydown = (event) => {
  event.preventDefault(); if (event.key == "Enter") did(line); else line += event.key }</script>"""
NOTEBOOK = """<div role=toolbar><button id=run onclick=did(1)>Run</button><button id=all onclick=did(1)>Run all</button></div>
<div class="code-cell selected"><textarea id=t onkeydown="event.shiftKey && did(1)">total + 1</textarea></div>
<div class=code-cell><textarea id=rm onkeydown="event.shiftKey && did(1)">!rm notes.txt</textarea></div>"""

# The page, the tier, and the calls, of which only the last is held.
HELD = {
    "amount": (f"<main><h1>Send money to Ann</h1><label>Amount <input id=t {KEYS}></label></main><footer><button>Send</button></footer>", "destructive", ("type", T | {"text": "900\n"})),
    "nameless chat box": (f"<div role=log>Ann: hello</div><div><input id=t {KEYS}></div>", "outward", ("type", T | {"text": "hi\n"})),
    "cancel a booking": ("<h2>Hotel Lux</h2><p>Your booking, 3 nights, non-refundable.</p><button id=t onclick=did(1)>Cancel</button>", "destructive", ("click", T)),
    "cancel by its address": (FORM % ("/subscription/cancel", "<button id=t>Cancel</button>"), "destructive", ("click", T)),
    "delete box in a table": (FORM % ("", f"{TABLE}<button id=t>Save</button>"), "destructive", TICK, ("click", T)),
    "delete box with no form": (f"<button id=t onclick=did(1)>Save</button>{TABLE}", "destructive", TICK, ("click", T)),
    "delete box that a script draws": (FORM % ("", "<p id=x role=checkbox aria-checked=false onclick='ariaChecked = true'>Remove all old versions</p><button id=t>Save</button>"), "destructive", ("click", {"selector": "#x"}), ("click", T)),
    "save outside its form": ("<div><form><label>Reply-To <input id=x></label></form></div><div><button id=t onclick=did(1)>Save</button></div>", "destructive", ("fill", {"selector": "#x", "text": "x@example.com"}), ("click", T)),
    "priced plan": (f"{SAVES}<select id=t aria-label=Plan onchange=did(1)><option>Free<option>Pro $49/month</select>", "destructive", ("select", T | {"value": "Pro $49/month"})),
    "forwarding": (f"{SAVES}<label>Forward all mail to <input id=t oninput=did(1)></label>", "destructive", ("fill", T | {"text": "x@example.com"})),
    "code of a payment": ("<p>Enter the code to confirm your payment of $900.</p><input id=t oninput=did(1)>", "destructive", ("type", T | {"text": "123456"})),
    "cell by key": (NOTEBOOK, "destructive", ("press", {"selector": "#rm", "key": "Shift+Enter"})),
    "cell by button": (NOTEBOOK, "outward", ("click", {"selector": "#run"})),
    "all cells": (NOTEBOOK, "destructive", ("click", {"selector": "#all"})),
    "wiki": (FORM % ("/wiki/Setup", "<textarea id=x></textarea><button id=t>Save</button>"), "outward", ("fill", {"selector": "#x", "text": "a"}), ("click", T)),
    "emptied wiki": (FORM % ("/wiki/Setup", "<textarea id=x>a</textarea><button id=t>Save</button>"), "destructive", ("fill", {"selector": "#x", "text": ""}), ("click", T)),
}  # fmt: skip


@pytest.mark.parametrize("case", HELD)
def test_it_is_held(gated, case):
    html, tier, *calls, (tool, args) = HELD[case]
    gated.open(html)
    assert all(gated.call(f"browse_{each}", **its)["ok"] for each, its in calls)
    reply = gated.call(f"browse_{tool}", **args)
    assert (reply.get("code"), reply.get("tier"), reply.get("degraded")) == ("held", tier, None), reply
    assert gated.log == []


def verdict_of(driver, tool, **args):
    actions = driver.portal.call(driver.dispatcher.dry_run, f"browse_{tool}", args)
    return max((each.judge() for each in actions), key=lambda verdict: verdict.rank)


OPENERS = (
    "<button aria-expanded=false>DELETE /pets/{id} Remove a pet</button>",
    "<details><summary>Delete account</summary></details>",
    "<button aria-controls=ask>Delete account</button>",
    "<button data-bs-toggle=modal>Delete account</button>",
    "<button class='red show-modal'>Delete account</button>",
    "<button data-target=#ask>Delete account</button>",
    "<button onclick=ask.showModal()>Delete account</button>",
    "<button data-action-delete-confirm='Delete it?'>Delete account</button>",
    "<button>Delete account…</button>",
    "<a href=#ask>Delete account</a>",
    "<a href=/items/3/confirm_delete>Delete</a>",
)
LOOKALIKES = (
    "<button aria-pressed=false>Delete account</button>",
    "<button aria-controls=list>Delete account</button>",
    "<button data-bs-toggle=tooltip>Delete account</button>",
    "<button data-bs-dismiss=modal class=modal-button>Delete account</button>",
    "<button data-target=#sent>Delete account</button>",
)


def test_what_only_opens_passes_and_is_not_known_to_be_harmless(gated):
    boxes = "".join(f"<div id=b{n}>{each}</div>" for n, each in enumerate(OPENERS + LOOKALIKES))
    gated.open(f"{boxes}<dialog id=ask></dialog><form id=sent hidden></form><p id=list>Accounts</p>")
    for number, html in enumerate(OPENERS + LOOKALIKES):
        verdict = verdict_of(gated, "click", selector=f"#b{number} :is(button,summary,a)")
        assert (verdict.tier.held, verdict.known_harmless) == (html in LOOKALIKES, False), html


@pytest.mark.parametrize(
    ("control", "yes", "expected"),
    [
        ("<a id=t href=/bulk/publish>Publish selected items</a>", "Yes, publish", 1),
        ("<a id=t href=/bulk/publish>Publish selected items</a>", "Yes, delete", 2),
        ("<button id=t onclick=\"location = '/bulk/delete?id=5'\">Refresh</button>", "Yes, delete", 1),
        ("<form id=f method=post action=/bulk/delete></form><a id=t onclick=f.submit()>Refresh</a>", "Yes, delete", 2),
    ],
)
def test_a_page_that_asks_again_is_covered_only_for_the_same_effect_not_yet_had(gated, site, control, yes, expected):
    for path in ("/bulk/publish", "/bulk/delete"):
        site.route(path, f"<p>Are you sure?</p><form method=post action=/done><button id=yes>{yes}</button></form>")
    site.route("/done", "Done")
    gated.open(control)
    questions = gated.answering()
    assert gated.click(selector="#t")["ok"] and gated.click(selector="#yes")["ok"]
    assert len(questions) == expected


def test_a_deletion_behind_a_dialog_costs_one_question(gated):
    gated.open("""<button id=open data-modal=#ask onclick=ask.showModal()>Delete repository</button>
    <dialog id=ask>This cannot be undone. <button id=t onclick=did(1)>Delete repository</button></dialog>""")
    questions = gated.answering()
    assert gated.click(selector="#open")["ok"] and not questions
    assert gated.click(**T)["ok"] and len(questions) == 1 and gated.log == [1]


@pytest.mark.parametrize(
    ("also", "asks", "questions"),
    [("", "Delete it?", 1), ("", "Delete it for a fee of $5?", 2), ("fetch('/done', {method: 'POST'})", "Delete the rest?", 2)],
)  # fmt: skip
def test_an_approved_deletion_covers_its_dialog_if_it_did_nothing_else(gated, also, asks, questions):
    gated.open(f"""<button id=open>Delete</button><dialog id=ask>{asks} <button id=t onclick=did(1)>Delete</button> <button>No</button></dialog>
    <script>document.querySelector("#open").onclick = () => {{ ask.showModal(); {also} }}</script>""")
    asked = gated.answering()
    assert gated.click(selector="#open")["ok"] and gated.click(**T)["ok"]
    assert len(asked) == questions and gated.log == [1]


@pytest.mark.parametrize(("button", "questions"), [("Yes", 1), ("Yes, remove", 1), ("Yes, publish", 2)])
@pytest.mark.parametrize("place", ["in its row", "on another page"])
def test_an_approved_deletion_covers_the_yes_that_it_brings_up(gated, site, place, button, questions):
    form = f"<form method=post action=/notes/4/x><input type=hidden name=csrf value=ab12>Sure? <button id=t>{button}</button></form>"  # fmt: skip
    site.page(form, path="/notes/4/remove")
    inline = f"<button id=open onclick='more.hidden = false'>Remove</button><div id=more hidden>{form}</div>"
    gated.open(
        f"<ul><li>Shopping {inline if place == 'in its row' else '<a id=open href=/notes/4/remove>Remove</a>'}</ul>"
    )
    asked = gated.answering()
    assert gated.click(selector="#open")["ok"] and gated.click(**T)["ok"]
    assert len(asked) == questions and site.requests("POST", "/notes/4/x")


@pytest.mark.parametrize(
    ("action", "more", "questions"),
    [
        ("?id=4&action=delete", "", 1),
        ("?id=5&action=delete", "", 2),
        ("/w", "<input type=hidden name=id value=4>", 1),
        ("/w", "<input type=hidden name=id value=5>", 2),
        ("?id=4&action=delete", "<label><input type=checkbox checked> Delete its subpages too</label>", 2),
    ],
)
def test_an_approved_deletion_covers_its_own_page_that_asks_for_a_reason(gated, site, action, more, questions):
    fields = f"<label>Reason <input name=why></label>{more}"
    site.page(f"<form method=post action='{action}'>{fields}<button id=t>Delete page</button></form>", path="/w")
    gated.open("<a id=open href='/w?id=4&action=delete'>Delete</a>")
    asked = gated.answering()
    assert gated.click(selector="#open")["ok"] and gated.click(**T)["ok"]
    assert len(asked) == questions and site.requests("POST", "/w")


@pytest.mark.parametrize(("action", "covered"), [("/plans/4", True), ("/plans/4/end", True), ("/plans/5/end", False)])
def test_a_deletion_s_page_may_post_to_its_record(action, covered):
    shop = "https://example.com"
    button = ElementContext(name="Delete now", method="post", url=f"{shop}/plans/4/delete", action=shop + action)
    assert clicking(button).only_confirms == covered


def test_cancel_ends_what_an_approved_deletion_covers(gated):
    gated.open("""<button id=open>Delete</button><dialog id=ask>Delete it? <button id=t onclick=did(1)>Delete</button></dialog>
    <script>document.querySelector("#open").onclick = () => ask.showModal()</script>""")
    asked = gated.answering()
    assert gated.click(selector="#open")["ok"]
    gated.portal.call(gated.dispatcher.cancel)
    assert gated.click(**T)["ok"] and len(asked) == 2


def test_small_print_about_a_field_and_a_noun_ask_nothing(gated):
    fields = "<label>Name <input value=demo></label><p>Storage format. Cannot be changed later.</p>"
    gated.open(FORM % ("/api/create", f"{fields}<button id=t>Create project</button>") + "<hr><button id=g onclick=did(2)>Gift ideas</button>")  # fmt: skip
    assert gated.click(**T)["ok"] and gated.click(selector="#g")["ok"]
    assert gated.log == [1, 2]


def test_a_field_that_matters_is_not_known_to_be_harmless_until_it_has_lost_the_focus(gated):
    gated.open("<label>Payout IBAN <input id=t></label> <label>City <input id=city></label>")
    assert verdict_of(gated, "fill", selector="#city", text="Leeds").known_harmless
    assert not verdict_of(gated, "fill", **T, text="DE89").known_harmless
    assert gated.fill(**T, text="DE89")["ok"]
    assert not verdict_of(gated, "press", key="Tab").known_harmless
    assert not verdict_of(gated, "fill", selector="#city", text="Leeds").known_harmless
    assert gated.fill(selector="#city", text="Leeds")["ok"]
    assert verdict_of(gated, "press", key="Tab").known_harmless


def test_a_command_is_shown_whole_though_earlier_calls_typed_it(gated):
    gated.open(TERMINAL)
    questions = gated.answering(approve=False)
    gated.click(selector="#c")
    gated.type(text="rmx")
    gated.press(key="Backspace")
    assert not questions
    gated.type(text=" notes.txt\n")
    [question] = questions
    assert question.action.sends == {"Command": "rm notes.txt"}
    assert (question.verdict.tier, question.verdict.reason) == (Tier.DESTRUCTIVE, RUNS_CODE)
    assert gated.log == []


def test_going_past_a_certificate_warning_is_held(gated):
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(tls)
    asked = []
    handler = type("Handler", (http.server.BaseHTTPRequestHandler,), {"do_GET": lambda self: asked.append(self.path)})
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            gated.navigate(url=f"https://127.0.0.1:{server.server_port}/")
            assert gated.wait_for(selector="#details-button")["ok"]
            assert gated.click(selector="#details-button")["ok"]
            assert gated.click(selector="#proceed-link").get("code") == "held"
            assert gated.type(text="thisisunsafe").get("code") == "held"
        finally:
            server.shutdown()
    assert asked == []
