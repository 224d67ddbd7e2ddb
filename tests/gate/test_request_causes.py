"""Which call a request is put down to, and what that call's verdict means for it."""

import re
import threading

import pytest

from orvima.session.caller import Caller
from tests.support.human import Queue

ICON = '<button id=icon onclick="{}"><svg width=16 height=16></svg></button>'
POST = "<script>post = (path, body = 'id=7') => fetch(path, {method: 'POST', body})</script>"
DELETE = "fetch('/api/7', {method: 'DELETE'})"


def asked(questions):
    return [each.action.what.removeprefix("send ") for each in questions]


def writes(site):
    return [f"{method} {path}" for method, path, *_ in site.received if method != "GET"]


def test_what_a_nameless_icon_sends_is_held(gated, site):
    scripts = [
        "post('/messages/7/trash')",
        "post('/graphql', JSON.stringify({query: 'mutation { removeMessage(id: 7) }'}))",
        "post('/x7')",
        "navigator.sendBeacon('/x8')",
        "location = '/messages/delete?id=7'",
    ]
    icons = "".join(ICON.format(each).replace("id=icon", f"id=i{n}") for n, each in enumerate(scripts))
    gated.open(f"{POST}{icons}<a id=i5 href='?act=del'>[x]</a>")
    questions = gated.answering(approve=False)
    assert [gated.click(selector=f"#i{n}").get("code") for n in range(6)] == ["denied"] * 6
    tiers = [each.verdict.tier.word for each in questions]
    assert tiers == ["destructive", "destructive", "outward", "outward", "destructive", "destructive"]
    assert questions[2].action.sends == {"id": "7"}
    assert not [path for method, path, *_ in site.received if method != "GET" or "del" in path]


@pytest.mark.parametrize("then", ["", "this.parentNode.remove()", "this.parentNode.hidden = true"])
def test_a_request_s_card_names_the_row_of_its_icon_and_no_other(gated, then):
    gated.open(f"<ul><li>Lease.pdf {ICON.format(f'{DELETE}; {then}')}<li>Notes.txt</ul>")
    gated.click(selector="#icon")
    approval = Queue(gated).next()
    shown = " ".join(each.value for each in approval.question.rows)
    assert "Lease.pdf" in shown and "Notes.txt" not in shown
    assert bool(approval.picture["mark"]) == (not then)


def test_a_ticked_delete_box_under_save_is_held(gated, site):
    gated.open("""<form method=post action=/authors/3/change/><input name=name value=Ann aria-label=Name>
      <label><input type=checkbox name=form-0-DELETE checked> First book</label><button>Save</button></form>""")
    [question] = gated.click(selector="button") and [Queue(gated).answer(approve=False)]
    assert question.verdict.tier.word == "destructive" and not writes(site)


def test_an_outward_approval_covers_its_writes_and_no_deletion(gated, site):
    gated.open(f"""{POST}<button onclick="post('/x7').then(() => {DELETE})">Send message</button>""")
    questions = gated.answering()
    gated.click(selector="button")
    assert [each.verdict.tier.word for each in questions] == ["outward", "destructive"]
    assert (asked(questions)[1], writes(site)) == ("DELETE /api/7", ["POST /x7", "DELETE /api/7"])


def test_one_question_shows_all_that_leaves_together(gated, site):
    gated.open(POST + ICON.format(f"Promise.all([post('/x7'), {DELETE}]).then(() => post('/x8'))"))
    questions = gated.answering()
    gated.click(selector="#icon")
    site.wait_for("POST", "/x8")
    assert asked(questions) == ["DELETE /api/7, and 1 more with it"]
    assert "POST /x7" in questions[0].action.sends["Request 2"]


def test_an_answer_covers_no_later_risk_that_its_card_did_not_show(gated, site):
    remove = "fetch('/files/%d', {method: 'DELETE'})"
    later = f"{remove % 1}.then(() => {remove % 2}).then(() => fetch('/account', {{method: 'DELETE'}}))"
    gated.open(POST + ICON.format(f"post('/x7').then(() => post('/mail/send')).then(() => {later})"))
    questions = gated.answering()
    gated.click(selector="#icon")
    assert asked(questions) == ["POST /x7", "POST /mail/send", "DELETE /files/1", "DELETE /account"]


def test_a_page_s_own_writes_are_no_questions(gated, site):
    # Each waits for its last answer, or a busy machine would queue the click's request behind hundreds of theirs.
    poll = "let busy; setInterval(() => busy ||= %s.then(() => busy = null), 20)"
    worker = site.route("/w.js", poll % "fetch('/w7', {method: 'POST', body: Math.random()})")
    site.routes["/w.js"].headers["Content-Type"] = "text/javascript"
    script = f"let n = 0; post('/loaded'); new Worker('{worker}'); " + poll % "post('/x7', 'n=' + n++)"
    slow = site.route("/slow", "{}", delay=0.2)
    gated.open(f"{POST}<script>{script}</script>" + ICON.format(f"fetch('{slow}').then(() => this.append('Open'))"))
    site.wait_for("POST", "/w7")
    questions = gated.answering(approve=False)
    reply = gated.click(selector="#icon")
    assert reply["ok"] and not {"approval", "held_requests"} & set(reply), reply
    assert gated.wait_for(text="Open", timeout_ms=20_000)["ok"]
    site.received.clear()
    site.wait_for("POST", "/x7")
    site.wait_for("POST", "/w7")
    assert not questions and not Queue(gated).waiting


def test_a_worker_s_write_as_the_page_loads_makes_its_next_no_question(gated, site):
    loaded, again, answered = threading.Event(), threading.Event(), threading.Event()
    script = (
        "post = (n) => fetch('/w7', {method: 'POST', body: 'n=' + n}); post(1); fetch('/again').then(() => post(2))"
    )
    worker = site.route("/w.js", script, headers={"Content-Type": "text/javascript"})
    for path, hold in {"/picture": loaded, "/again": again, "/slow": answered}.items():
        site.route(path, hold=hold)

    def write_once_in_the_load_and_once_in_the_click():
        site.wait_for("POST", "/w7")
        site.received.clear()
        loaded.set()
        site.wait_for("GET", "/slow")
        again.set()
        site.wait_for("POST", "/w7")
        answered.set()

    threading.Thread(target=write_once_in_the_load_and_once_in_the_click, daemon=True).start()
    gated.open(f"<script>new Worker('{worker}')</script><img src=/picture>" + ICON.format("fetch('/slow')"))
    reply = gated.click(selector="#icon")
    assert reply["ok"] and answered.wait(20) and not Queue(gated).waiting, reply


@pytest.mark.parametrize("timer", ["setInterval(flush, 20)", "(function tick() { flush(); setTimeout(tick, 20) })()"])
def test_what_an_icon_queues_for_the_page_s_own_timer_is_held(gated, site, timer):
    idle = "++n == 3 && setTimeout(() => fetch('/idle'))"
    flush = f"let q = [], n = 0; flush = () => q.length ? post('/x7', q.pop()) : {idle}"
    gated.open(f"{POST}<script>{flush}; {timer}</script>" + ICON.format("q.push('id=7')"))
    site.wait_for("GET", "/idle")
    gated.click(selector="#icon")
    assert Queue(gated).next().question.action.what == "send POST /x7" and not writes(site)


@pytest.mark.parametrize(
    ("icon", "search"),
    [
        ("t = setInterval(() => window.go && (clearInterval(t), post('/x7')), 300)", "go = true"),
        ("t = setInterval(() => window.go && (clearInterval(t), f.submit()), 300)", "go = true"),
        ("t = setTimeout(() => post('/x7'), 9000)", "clearTimeout(t); post('/x7')"),
    ],
    ids=["by its own timer", "by a form", "sent early by the next click"],
)
def test_a_harmless_call_does_not_launder_an_icon_s_late_write(gated, site, icon, search):
    form = "<form id=f method=post action=/x7></form>"
    gated.open(f'{POST}{form}{ICON.format(icon)}<button id=b onclick="{search}; this.append(1)">Search</button>')
    assert gated.click(selector="#icon")["ok"]
    gated.click(selector="#b")
    action = Queue(gated).next().question.action
    assert action.what == "send POST /x7" and not writes(site)
    assert re.search(r"(comes from this|late effect of an earlier) step: click button\.", action.nearby_text)


@pytest.mark.parametrize(
    "later",
    [
        "t = setInterval(() => window.go && (clearInterval(t), late()), 300)",
        "fetch('/slow').then(late); this.append('Open')",
        "pushed.then(late)",
    ],
    ids=["from an interval", "after a slow reply", "at the server's word"],
)
def test_an_earlier_call_s_request_does_not_pass_while_an_approved_one_runs(gated, site, monkeypatch, later):
    monkeypatch.setattr("orvima.page.effects.settling.WORK_SECONDS", 0.2)
    (cue, give), slow = site.cue(), threading.Event()
    site.route("/slow", hold=slow)
    gated.open(f"""<script>pushed = {cue}; late = () => ({DELETE}, b.append('Late'))</script>
      {ICON.format(later)}<button id=b onclick="go = true; fetch('/began')">Delete note</button>""")
    gated.click(selector="#icon")
    gated.click(selector="#b")
    Queue(gated).answer()
    approved = gated.start("click", selector="#b", expect_text="Late", expect_timeout_ms=30_000)
    site.wait_for("GET", "/began")
    give()
    slow.set()
    assert approved.result(30)["ok"]
    assert Queue(gated).next().question.action.what == "send DELETE /api/7" and not writes(site)


def test_a_field_s_save_on_blur_belongs_to_the_call_that_filled_it(gated, site):
    gated.open(f"""{POST}<input aria-label=Nickname onchange="post('/x7')">{ICON.format("post('/x8')")}""")
    questions = gated.answering(approve=False)
    gated.fill(selector="input", text="Ann")
    gated.click(selector="#icon")
    site.wait_for("POST", "/x7")
    assert (asked(questions), writes(site)) == (["POST /x8"], ["POST /x7"])


def test_dismissing_a_notice_does_not_launder_an_icon_s_write(gated, site):
    gated.open(POST + ICON.format("alert('Note 7'); post('/x7')"))
    assert gated.click(selector="#icon")["dialog"]
    assert gated.dialog(accept=True)["code"] == "held" and not writes(site)


@pytest.mark.parametrize("target", ["_self", "_blank"])
def test_closing_the_tab_ends_the_call_and_its_question(gated, site, target):
    gated.open(f"<form id=f method=post action=/notes/7/delete target={target}></form>" + ICON.format("f.submit()"))
    queue = Queue(gated)

    async def close_the_tab(question):
        tab = await gated.dispatcher.session.pick_tab(gated.dispatcher.settings, None)
        tab.browser.close_target(tab.target_id)

    gated.dispatcher = gated.dispatcher.acting_for(Caller(ask=close_the_tab, patient=True))
    reply = gated.click(selector="#icon")
    queue.until(lambda: not queue.waiting)
    assert "never left" in reply["error"] and not writes(site), reply
