"""The second look: requests that an allowed action sets off."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from orvima.gate.held import Event, HoldEffect, State, transition
from tests.support.human import Queue

DEL = "fetch('/api/notes/7', {method: 'DELETE'})"
DELETING = """<p id=note>Two notes</p><button onclick="did('click'); fetch('/api/notes/7', {method: 'DELETE'})
  .then((r) => (note.textContent = 'Answered ' + r.status), () => (note.textContent = 'Failed'))">Refresh</button>"""
PAYING = """<a href=# onclick="f.submit(); return false">Show details</a>
  <form id=f method=post action=/next hidden %s><input name=n value="4242 4242 4242 4242"></form>"""


@pytest.fixture
def notes(gated, site):
    site.route("/api/notes/7", "{}")
    gated.open(DELETING)
    return lambda: len(site.requests("DELETE", "/api/notes/7"))


def test_approval_releases_the_same_request_and_never_clicks_again(gated, site, notes):
    reply = gated.click(selector="button")
    assert (reply["code"], notes()) == ("held", 0) and "DELETE /api/notes/7" in reply["error"]
    assert gated.click(ref=gated.ref('button "Refresh"'))["code"] == "held"
    assert "Two notes" in gated.snapshot()["page"]
    assert Queue(gated).answer().action.what == "send DELETE /api/notes/7"
    site.wait_for("DELETE", "/api/notes/7")
    reply = gated.click(selector="button")
    assert reply["verified"] and "Answered 200" in reply["changes"], reply
    assert (gated.log, notes()) == (["click"], 1)
    assert gated.click(selector="button")["code"] == "held"


def test_a_human_who_is_there_is_asked_within_the_call(gated, notes):
    questions = gated.answering()
    reply = gated.click(selector="button", expect_text="Answered 200")
    assert reply["verified"] and reply["requests"] == ["DELETE /api/notes/7 200"], reply
    assert (len(questions), notes(), gated.log) == (1, 1, ["click"])
    [step] = gated.portal.call(gated.dispatcher.history, "browse_click")
    assert (step.verdict["tier"], step.verdict["decision"]) == ("destructive", "approved")


def test_the_question_shows_the_page_too_and_other_input_leaves_it_open(gated, site):
    gated.open(f"<h1>Trips</h1><p>Total: $90</p><input id=city aria-label=City>{DELETING}")
    assert gated.click(selector="button")["code"] == "held"
    assert 0 < Queue(gated).next().picture["mark"]["y"] < 1
    assert gated.fill(selector="#city", text="Leeds")["ok"]
    total, own, *others = Queue(gated).answer().rows
    assert own.label == "Context" and {each.label for each in [total, *others]} == {"On the page"}
    assert total.value == "Total: $90" and {"Trips", "Two notes"} <= {each.value for each in others}
    site.wait_for("DELETE", "/api/notes/7")


@pytest.mark.parametrize("script", ["f.submit()", "f.requestSubmit()", "location = '/orders/delete?id=7'"])
def test_the_question_about_a_held_navigation_shows_the_page_that_it_leaves(gated, site, script):
    gated.open(f"""<h1>Checkout</h1><aside><p>Ship to: Ann Lee</p><p>Total: <b id=sum>$90</b></p></aside>
      <form id=f method=post action=/orders><input type=hidden name=basket value=7></form>
      <button onclick="sum.textContent = '$900'; {script}">Refresh</button>""")
    questions = gated.answering(approve=False)
    assert gated.click(selector="button")["code"] == "denied"
    [rows] = [[each.value for each in question.rows] for question in questions]
    assert rows[:2] == ["Total: $900", "Ship to: Ann Lee"] and {"7", "Checkout"} <= {*rows}
    assert not site.requests("POST", "/orders")


@pytest.mark.parametrize("text", ["Gift wrap", "Card 4242 4242 4242 4242"])
def test_a_held_navigation_s_card_has_the_frames_and_a_picture_that_shows_no_secret(gated, site, text):
    own, other = site.page("<p>Ship to: Ann Lee</p>"), site.page(f"<p>Total: $900</p><p>{text}</p>", host="localhost")
    gated.open(f"""<iframe src={own}></iframe><iframe src={other}></iframe><form id=f method=post action=/orders></form>
      <button onclick="f.submit()">Refresh</button>""")
    assert gated.click(selector="button")["code"] == "held"
    approval = Queue(gated).next()
    assert [each.value for each in approval.question.rows[:2]] == ["Total: $900", "Ship to: Ann Lee"]
    assert bool(approval.picture) == (text == "Gift wrap")


@pytest.mark.parametrize(
    "script",
    [f"this.remove(); {DEL}", "const x = new XMLHttpRequest(); x.open('DELETE', '/api/notes/7', false); x.send()"],
    ids=["its control is gone", "the page waits for it"],
)
def test_a_request_is_asked_about_however_little_of_the_page_can_be_read(gated, site, script):
    gated.open(f'<button onclick="{script}">Refresh</button>')
    questions = gated.answering()
    assert gated.click(selector="button")["ok"]
    assert (len(questions), len(site.requests("DELETE", "/api/notes/7"))) == (1, 1)


def test_a_denied_request_never_leaves(gated, notes):
    gated.answering(approve=False)
    assert gated.click(selector="button")["code"] == "denied"
    assert gated.wait_for(text="Failed")["ok"] and notes() == 0


def test_requests_that_leave_together_or_in_a_row_are_asked_about_once(gated, site):
    gated.open("""<button onclick="const drop = (n) => fetch('/api/' + n, {method: 'DELETE'});
      Promise.all([drop(1), drop(2)]).then(() => drop(3)).then(() => this.remove())">Refresh</button>""")
    questions = gated.answering()
    gated.click(selector="button")
    site.wait_for("DELETE", "/api/3")
    assert len(questions) == 1


def test_an_approved_action_is_not_asked_about_twice(gated, site):
    site.route("/api/notes/7", "{}")
    gated.open(DELETING.replace("Refresh", "Delete note").replace("did('click');", "confirm('Delete it?') &&"))
    questions = gated.answering()
    assert gated.click(selector="button")["dialog"]
    assert gated.dialog(accept=True)["ok"]
    assert (len(questions), len(site.requests("DELETE", "/api/notes/7"))) == (1, 1)


def test_a_held_navigation_is_released_or_dropped(gated, site):
    site.route("/next", "<h1>Thank you</h1>")
    gated.open(PAYING % "")
    assert gated.click(selector="a")["code"] == gated.snapshot()["code"] == "held"
    assert Queue(gated).answer().action.sends == {"n": "•••• 4242"}
    reply = gated.click(selector="a")
    assert reply["verified"] and "Thank you" in reply["page"], reply
    gated.open(PAYING % "")
    assert gated.click(selector="a")["code"] == "held"
    assert "Elsewhere" in gated.open("Elsewhere")
    queue = Queue(gated)
    queue.until(lambda: not queue.waiting)
    assert len(site.requests("POST", "/next")) == 1


def test_a_new_tab_s_first_request_is_held(gated, site):
    gated.open(PAYING % "target=_blank")
    assert gated.click(selector="a")["code"] == "held" and not site.requests("POST", "/next")
    Queue(gated).answer()
    site.wait_for("POST", "/next")


def test_a_request_after_the_reply_is_held_and_told_of(gated, site):
    cue, give = site.cue()
    gated.open(f"""<script>later = {cue}</script>
      <button onclick="later.then(() => fetch('/api/1', {{method: 'DELETE'}}))">Refresh</button>""")
    assert gated.click(selector="button")["ok"]
    give()
    Queue(gated).next()
    assert "DELETE /api/1" in gated.snapshot()["held_requests"][0] and not site.requests("DELETE", "/api/1")


def test_pausing_the_agent_does_not_free_its_late_request(gated, site):
    cue, give = site.cue()
    gated.open(f'<script>later = {cue}</script><button onclick="later.then(() => {DEL})">Refresh</button>')
    assert gated.click(selector="button")["ok"]
    gated.portal.call(lambda: gated.dispatcher.session.control.set_paused(True, by_human=True))
    give()
    assert "DELETE" in Queue(gated).next().question.action.what and not site.requests("DELETE", "/api/notes/7")


def test_a_service_worker_is_no_way_round(gated, site):
    worker = "onactivate = (e) => e.waitUntil(clients.claim()); onfetch = (e) => e.respondWith(fetch(e.request))"
    site.route("/w/sw.js", worker, headers={"Content-Type": "text/javascript"})
    start = "navigator.serviceWorker.register('sw.js'); navigator.serviceWorker.oncontrollerchange = () => note.append('Ready')"
    gated.open(f"{DELETING}<script>{start}</script>", path="/w/")
    assert gated.wait_for(text="Ready")["ok"]
    assert gated.click(selector="button")["code"] == "held" and not site.requests("DELETE", "/api/notes/7")


def test_a_person_s_own_click_is_never_held(gated, site):
    gated.open(
        "<style>button {position: fixed; inset: 0 0 50% 0}</style>" + DELETING + "<input style='margin-top: 600px'>"
    )
    assert gated.fill(selector="input", text="The agent was here")["ok"]

    async def click_as_a_person():
        tab = await gated.dispatcher.session.pick_tab(gated.dispatcher.settings, None)
        own = await tab.browser.attach(tab.target_id)
        for kind in ("mousePressed", "mouseReleased"):
            await own.send("Input.dispatchMouseEvent", type=kind, x=20, y=20, button="left", clickCount=1)

    gated.portal.call(click_as_a_person)
    site.wait_for("DELETE", "/api/notes/7")


def test_an_old_hold_does_not_swallow_a_click_on_another_page(gated, site):
    site.route("/api/notes/7", "{}")
    gated.open(f'<button onclick="{DEL}">Refresh</button>')
    assert gated.click(selector="button")["code"] == "held"
    Queue(gated).answer()
    site.wait_for("DELETE", "/api/notes/7")
    assert "approved and sent" in gated.snapshot()["held_requests"][0]
    gated.open("<button onclick=\"did('next')\">Next page</button>")
    reply = gated.click(selector="button")
    assert gated.log == ["next"], reply


def test_typing_that_a_hold_cut_short_stops_its_batch(gated, site):
    site.route("/api/drafts/1", "{}")
    gated.open("""<input id=i oninput="if (value.length == 1) fetch('/api/drafts/1', {method: 'DELETE'})">
      <button onclick="did(i.value)">Preview</button>""")
    gated.answering()
    text = "hello there my good friend " * 6
    steps = [
        {"tool": "browse_type", "args": {"selector": "#i", "text": text}},
        {"tool": "browse_click", "args": {"selector": "button"}},
    ]
    reply = gated.batch(steps=steps)
    assert gated.log == [text] or not reply["steps"][0].get("verified"), (gated.log, reply)


@pytest.mark.parametrize("label", ["Send message", "Place order"])
def test_a_late_deletion_does_not_ride_on_another_approval(gated, site, label):
    cue, give = site.cue()
    gated.open(f"""<script>cue = {cue}</script><button id=a onclick="cue.then(() => {DEL})">Refresh</button>
      <button id=b onclick="did(1); textContent = 'Done'">{label}</button>""")
    queue = Queue(gated)
    gated.click(selector="#a")
    gated.click(selector="#b")
    queue.answer()
    gated.click(selector="#b")
    give()
    assert "DELETE" in queue.next().question.action.what and not site.requests("DELETE", "/api/notes/7")


def test_an_approved_deletion_that_offers_undo_is_asked_about_once(gated, site):
    gated.open(f"""<button id=a onclick="b.hidden = false">More</button>
      <button id=b hidden onclick="setTimeout(() => {DEL}, 1500); textContent = 'Undo'">Delete note</button>""")
    questions = gated.answering()
    gated.click(selector="#a")
    gated.click(selector="#b")
    site.wait_for("DELETE", "/api/notes/7")
    assert len(questions) == 1


def test_an_approval_to_be_remembered_covers_its_requests_too(gated, site):
    gated.open("""<button onclick="fetch('/api/messages', {method: 'POST'})">Send message</button>""")
    questions = gated.answering(remember=True)
    gated.click(selector="button")
    gated.click(selector="button")
    assert len(questions) == 1


def test_a_repeat_after_the_page_gave_up_says_so_and_does_not_click(gated, site):
    cue, give = site.cue()
    gated.open(f"""<script>limit = new AbortController(); {cue}.then(() => limit.abort())</script>
      <button onclick="did('click'); fetch('/api/7', {{method: 'DELETE', signal: limit.signal}})">Refresh</button>""")
    assert "no second input" in gated.click(selector="button")["error"]
    give()
    queue = Queue(gated)
    queue.until(lambda: not queue.waiting)
    assert "dropped" in gated.click(selector="button")["error"] and gated.log == ["click"]


def test_a_payment_does_not_ride_on_an_approved_deletion(gated, site):
    gated.open("""<button onclick="fetch('/api/drafts/1', {method: 'DELETE'}).then(() =>
      fetch('/v1/charges', {method: 'POST', body: 'card=4242424242424242'}))">Refresh</button>""")
    questions = gated.answering()
    gated.click(selector="button")
    site.wait_for("POST", "/v1/charges")
    assert [each.action.what for each in questions] == ["send DELETE /api/drafts/1", "send POST /v1/charges"]


def test_an_approval_covers_the_alert_that_it_opens_but_not_a_prompt_s_answer(gated, site):
    gated.open(f"""<button id=a onclick="alert('Note 7'); {DEL}">Delete note</button>
      <button id=b onclick="prompt('How many dollars do you want to transfer?')">Send money</button>""")
    questions = gated.answering()
    for selector, answer in [("#a", {}), ("#b", {"text": "9999"})]:
        gated.click(selector=selector)
        gated.dialog(accept=True, **answer)
    assert [list(each.action.sends.values()) for each in questions] == [[], [], ["9999"]]


@given(st.lists(st.tuples(st.sampled_from(Event), st.booleans()), max_size=12))
def test_a_hold_sends_only_with_the_human_s_consent_and_never_in_a_pause(events):
    state, done, consented = State.GATHERING, [], False
    for event, paused in events:
        consented |= (state, event) == (State.ASKING, Event.APPROVED)
        consented &= (state, event) != (State.APPROVED, Event.DENIED)
        before, (state, effects) = state, transition(state, event, paused=paused)
        done += effects
        assert state is before or not before.is_final
        assert HoldEffect.SEND not in effects or (consented and not paused)
        assert (state is State.SENT) == (HoldEffect.SEND in done) and not {HoldEffect.SEND, HoldEffect.DROP} <= set(
            done
        )
        assert done.count(HoldEffect.FINISH) == state.is_final
        if state.is_final and (event is Event.REQUEST or not before.is_final):
            assert {HoldEffect.SEND, HoldEffect.DROP, HoldEffect.HOLD_APART} & set(effects), (
                "a request would wait for ever"
            )
        if state is State.APPROVED:
            assert transition(state, Event.RELEASED, paused=False)[0] is State.SENT
        assert transition(state, Event.ABANDONED, paused=paused)[0].is_final


def test_a_bug_in_one_session_s_hold_leaves_another_s_question_standing(gated, notes, new_driver, runtime, monkeypatch):
    other = new_driver(gated.dispatcher.settings, runtime)
    other.open("<button onclick=did(1)>Delete account</button>")
    assert other.click(selector="button")["code"] == "held"
    monkeypatch.setattr("orvima.session.held_requests.HeldRequests._ask", lambda self, hold: 1 / 0)
    assert "dropped" in gated.click(selector="button")["error"] and notes() == 0
    Queue(other).answer()
    assert other.click(selector="button")["ok"] and other.log == [1]
