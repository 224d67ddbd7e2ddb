"""What counts as an action's effect, and how long it is waited for."""

import threading

import pytest

DONE = "out.textContent = 'Done'"


def button(handler):
    return f"<button id=t>Go</button><p id=out>Idle</p><script>t.onclick = async () => {{ {handler} }}</script>"


@pytest.mark.parametrize(
    "handler",
    [
        DONE,
        f"setTimeout(() => {DONE}, 700)",
        f"setTimeout(() => setTimeout(() => {DONE}, 200), 200)",
        f"let n = 0; const i = setInterval(() => {{ if (++n == 4) {{ clearInterval(i); {DONE} }} }}, 100)",
        f"let n = 0; const f = () => (++n < 20 ? requestAnimationFrame(f) : {DONE}); f()",
        "out.textContent = 'Loading'; out.textContent = await (await fetch('/slow')).text()",
        "await fetch('/slow'); await new Promise((r) => setTimeout(r, 200)); "
        "out.textContent = await (await fetch('/slow')).text()",
        "const x = new XMLHttpRequest(); x.open('GET', '/slow'); x.onload = () => (out.textContent = x.response); x.send()",
        f"out.textContent = 'Loading'; await import('/slow.js'); {DONE}",
        f"const c = new MessageChannel(); c.port1.onmessage = () => setTimeout(() => {DONE}, 200); c.port2.postMessage(0)",
        f"const w = new Worker('/worker.js'); w.onmessage = () => {DONE}; w.postMessage(0)",
        f"indexedDB.open('x').onsuccess = () => {DONE}",
        f"out.style.cssText = 'transition: margin .3s; margin-left: 90px'; out.ontransitionend = () => {DONE}",
    ],
)
def test_the_reply_holds_the_outcome(web, site, handler):
    script = {"Content-Type": "text/javascript"}
    site.route("/slow", "Done", delay=0.25)
    site.route("/slow.js", "", delay=0.25, headers=script)
    site.route("/worker.js", "onmessage = () => setTimeout(() => postMessage(0), 250)", headers=script)
    web.open(button(handler))
    reply = web.click(selector="#t")
    assert (reply["verified"], reply["changes"], reply.get("pending")) == (True, "~ Done", None)


def test_an_actions_timer_is_not_taken_for_a_link_in_the_loads_chain(web, site):
    pressed = button(f"setTimeout(() => {DONE}, 700)").replace("onclick", "onpointerdown")
    web.open(pressed + "<script>setTimeout(() => {}, 200); setTimeout(fetch, 800, '/old')</script>")
    site.wait_for("GET", "/old")  # A chain as old as the load would now count as a clock.
    assert web.click(selector="#t").get("changes") == "~ Done"


BACKGROUND = [
    "setInterval(() => (busy.textContent = performance.now()), 10)",
    "const f = () => { busy.textContent = performance.now(); setTimeout(f, 10) }; f()",
    "const f = () => { busy.textContent = performance.now(); requestAnimationFrame(f) }; f()",
    "setInterval(async () => (busy.textContent = await (await fetch('/poll', {method: 'POST'})).text() + Date.now()), 20)",
    "(async () => { for (;;) busy.textContent = await (await fetch('/poll')).text() + Date.now() })()",
    "setInterval(() => (field.value = Date.now()), 10)",
    "const c = new MessageChannel(); c.port1.onmessage = () => (busy.textContent = Date.now()); "
    "setInterval(() => c.port2.postMessage(0), 10)",
    "new Worker('/ticks.js').onmessage = () => (busy.textContent = Date.now())",
    "const c = new BroadcastChannel('x'); new BroadcastChannel('x').onmessage = () => (busy.textContent = Date.now()); "
    "setInterval(() => c.postMessage(0), 10)",
    "busy.textContent = 'Blink'; busy.animate({visibility: ['hidden', 'hidden', 'visible']}, {duration: 90, iterations: 1e9})",
    "setInterval(() => busy.after(Object.assign(document.createElement('p'), {textContent: Date.now()})), 30)",
    "setInterval(() => history.replaceState(0, '', '?t=' + Date.now()), 100)",
    "document.body.style.height = '9000px'; t.style.position = 'fixed'; setInterval(() => scrollBy(0, 1), 30)",
]


@pytest.mark.parametrize("background", BACKGROUND)
def test_background_work_is_no_effect_and_is_not_waited_for(web, site, background):
    site.route("/poll", "tick", delay=0.01)
    site.route("/ticks.js", "setInterval(() => postMessage(0), 10)", headers={"Content-Type": "text/javascript"})
    cue, give = site.cue()
    web.open(f"""<div><button id=t onclick=did(1)>Dead</button><button id=live onclick="{DONE}">Live</button>
        <span id=busy></span></div><p id=out>Idle</p><input id=field>
        <script>{cue}.then(() => {{ {background}; setTimeout(fetch, 200, '/running') }})</script>""")
    give()
    site.wait_for("GET", "/running")
    web.snapshot()
    for _ in range(3):
        reply = web.click(selector="#t")
        assert (reply["verified"], reply.get("changes"), reply.get("pending"), reply.get("requests")) == (
            False,
            *[None] * 3,
        )
    reply = web.click(selector="#live")
    assert (reply["verified"], reply["changes"], reply.get("pending")) == (True, "~ Done", None)


@pytest.mark.parametrize(
    "html",
    [
        "<button id=t>Go</button>",
        "<a id=t href=#>Go</a>",
        "<a id=t href='javascript:void 0'>Go</a>",
        "<style>#t:hover + p, #t:focus + p {display:block} p{display:none}</style><button id=t>Go</button><p>Hint</p>",
        "<button id=t onmouseover=\"out.textContent='Hint'\">Go</button><p id=out></p>",
        "<button id=t onfocus=\"out.textContent='Hint'\">Go</button><p id=out></p>",
        "<button id=t onclick=\"this.append(document.createElement('span')); className='on'\">Go</button>",
        "<div id=w><button id=t onclick='w.innerHTML = w.innerHTML'>Go</button></div>",
        "<button id=t onclick='missing()'>Go</button>",
        "<button id=t onclick=\"out.textContent='Saved'; setTimeout(() => out.textContent='', 300)\">Go</button><p id=out>",
        "<button id=t onclick=\"out.textContent='Saved'\">Go</button><p id=out hidden></p>",
    ],
)
def test_a_click_that_does_nothing_says_so(web, html):
    web.open(html)
    reply = web.click(selector="#t")
    assert (reply["ok"], reply["verified"]) == (True, False) and reply["note"]


def test_a_message_that_came_and_went_is_reported(web):
    web.open(button("out.textContent = 'Card declined'; setTimeout(() => (out.textContent = 'Idle'), 400)"))
    assert web.click(selector="#t")["flashed"] == "Card declined"


def test_an_optimistic_change_whose_request_fails_is_not_verified(web, site):
    site.route("/save", status=500, delay=0.1)
    web.open(button(f"{DONE}; fetch('/save', {{method: 'POST'}})"))
    reply = web.click(selector="#t")
    assert (reply["verified"], reply["requests"], reply["changes"]) == (False, ["POST /save 500"], "~ Done")


def test_a_request_that_left_is_reported_though_the_page_timed_out(web, site):
    site.route("/pay", hold=threading.Event())
    cue, give = site.cue()
    web.open(
        button("fetch('/pay', {method: 'POST', signal: limit.signal}).catch(() => (out.textContent = 'Timed out'))")
        + f"<script>limit = new AbortController(); {cue}.then(() => limit.abort())</script>"
    )
    click = web.start("click", selector="#t")
    site.wait_for("POST", "/pay")
    give()
    reply = click.result()
    assert reply["verified"] is False and "may have been received" in reply["note"]
    assert reply["requests"][0].startswith("POST /pay") and len(site.requests("POST", "/pay")) == 1


def test_a_request_with_no_change_is_reported_and_not_verified(web, site):
    site.route("/save")
    web.open(button("fetch('/save', {method: 'PUT'})"))
    reply = web.click(selector="#t")
    assert (reply["verified"], reply["requests"]) == (False, ["PUT /save 200"]) and "request left" in reply["note"]


def test_work_past_the_cap_is_named_and_comes_with_the_next_reply(web, site):
    answer = threading.Event()
    site.route("/long", "Done", hold=answer)
    web.open(button("out.textContent = await (await fetch('/long')).text()"))
    reply = web.click(selector="#t")
    assert (reply["verified"], reply["pending"]) == (False, ["request"])
    answer.set()
    assert web.wait_for(text="Done")["changes"] == "~ Done"


def test_what_changed_between_calls_is_kept_apart(web, site):
    cue, give = site.cue()
    expire = "late.textContent = 'Expired'; fetch('/expired')"
    web.open(button(DONE) + f"<p id=late></p><script>{cue}.then(() => {{ {expire} }})</script>")
    give()
    site.wait_for("GET", "/expired")
    web.find(text="x")
    reply = web.click(selector="#t")
    assert (reply["changes"], reply["meanwhile"]) == ("~ Done", "+ Expired")


def test_a_reordering_is_a_change(web):
    web.open(button("u.append(u.firstChild)") + "<ul id=u><li>A<li>B<li>C</ul>")
    assert web.click(selector="#t")["changes"] == '~ (moved after "C") A'


def test_the_browsers_validation_messages(web, site):
    web.open("<form method=post action=/send><input aria-label=Email required><button>Send</button></form>")
    reply = web.click(selector="button")
    assert reply["verified"] is False and reply["invalid"].startswith('textbox "Email" [e1]: "Please')
    assert not site.requests("POST", "/send")


def test_an_unmet_expectation_names_every_mismatch(web):
    web.open(button(DONE))
    reply = web.click(
        selector="#t", expect_url="/next", expect_text="Paid", expect_for="p", expect_count=3, expect_timeout_ms=50
    )
    assert (reply["code"], reply["changes"]) == ("expectation", "~ Done")
    assert all(part in reply["error"] for part in ("'/next'", "'Paid'", "1 visible elements, not 3"))


def test_an_expectation_is_waited_for(web):
    web.open(button(f"setTimeout(() => {DONE}, 1300)"))
    reply = web.click(selector="#t", expect_text="done")
    assert (reply["verified"], reply["changes"]) == (True, "~ Done")


def test_an_expectation_that_held_already_verifies_nothing(web):
    web.open(button(""))
    assert web.click(selector="#t", expect_text="Idle")["verified"] is False


def test_waiting_for_conditions(web, site):
    site.route("/slow", "Done", delay=0.2)
    cue, give = site.cue()
    load = "out.outerHTML = `<h2>${await (await fetch('/slow')).text()}</h2>`"
    web.open(f"<p id=out>Idle</p><script>{cue}.then(async () => ({load}))</script>")
    assert web.wait_for(selector="h2", timeout_ms=10)["code"] == "timeout"
    give()
    assert web.wait_for(text="Idle", gone=True)["verified"]
    assert web.wait_for(selector="h2", network_idle=True)["verified"]


def test_the_hook_leaves_the_page_as_it_was(web):
    web.open("<p>Hi</p>")
    assert web.js("[typeof orvima, /native code/.test(fetch), new XMLHttpRequest().constructor === XMLHttpRequest]") == [
        "undefined", True, True,
    ]  # fmt: skip
    assert web.js("await new Promise((r) => setTimeout((a, b) => r(a + b), 0, 1, 2))") == 3


def test_a_blur_effect_is_reported_but_verifies_nothing(web, site):
    site.route("/save", "Saved", delay=0.1)
    web.open("""<input aria-label=Note onchange="fetch('/save', {method: 'POST'}).then(() => (out.textContent = 'Saved'))">
        <button>Dead</button><p id=out></p>""")
    web.fill(ref="e1", text="x")
    reply = web.click(ref="e2")
    assert (reply["verified"], reply["requests"], reply["meanwhile"]) == (False, ["POST /save 200"], "+ Saved")


@pytest.mark.parametrize(
    "html",
    [
        "<input type=checkbox onclick='setTimeout(() => (checked = false), 4500)'>",
        button(f"setTimeout(() => {DONE}, 4500)"),
    ],
)
def test_a_timer_that_may_undo_or_bring_the_effect_is_named(web, html):
    web.open(html)
    assert web.click(ref="e1")["pending"][0].startswith("timer in")


@pytest.mark.parametrize(
    ("html", "told"),
    [
        ("<div id=t onclick=\"className = 'item selected'\">Tea</div>", "selected"),
        ("<button id=t onclick=\"document.title = 'Paid'\">Go</button>", "Paid"),
        ("<table><tr><th id=t onclick=\"ariaSort = 'ascending'\">Name<th>Age</table>", "sorted ascending"),
        ("<details><summary id=t>More</summary>Inside</details>", "+ Inside"),
        ("<style>p{display:none} :checked ~ div p{display:block}</style><input id=t type=checkbox>"
         "<div><i>a</i><i>b</i><i>c</i><p>By style alone</p></div>", "+ By style alone"),
    ],
)  # fmt: skip
def test_effects_that_write_no_text(web, html, told):
    web.open(html)
    reply = web.click(selector="#t")
    assert reply["verified"] and told in str(reply)


ROWS = "<ul>" + "<li><div><input type=checkbox><input><b>Milk</b><i>Sold out</i></div></li>" * 3 + "</ul>"


@pytest.mark.parametrize(("change", "told"), [("[2].checked = true", "checked"), ("[3].value = 'two'", '= "two"')])
def test_a_field_in_an_unchanged_row_is_read_again(web, change, told):
    web.open(f"""{ROWS}<button onclick="document.querySelectorAll('input'){change}">Set</button>""")
    reply = web.click(selector="button")
    assert reply["verified"]
    assert told in reply["changes"]


@pytest.mark.parametrize(("state", "tool"), [("hover", "hover"), ("focus-within", "click")])
def test_words_that_only_a_colour_reveals_are_seen(web, state, tool):
    web.open(f"<style>i {{ color: transparent }} li:{state} i {{ color: red }}</style>{ROWS}")
    getattr(web, tool)(selector="li:first-child input:not([type])")
    assert web.snapshot()["page"].count("Sold out") == 1


@pytest.mark.parametrize(
    ("action", "note"), [("location = '/away'", "left by itself"), ("alert(1)", "opened by itself")]
)
def test_what_an_earlier_timer_sets_off_is_not_the_clicks_effect(web, site, action, note):
    site.route("/away", "Elsewhere")
    site.route("/slow", hold=threading.Event())
    # The click's request keeps it waiting until the timer has come round.
    web.open(f"""<button onclick="fetch('/slow'); window.due = true">Go</button>
        <script>const clock = setInterval(() => {{ if (window.due) {{ clearInterval(clock); {action} }} }}, 10)</script>""")
    reply = web.click(selector="button")
    assert (reply["verified"], note in reply["note"]) == (False, True), reply
