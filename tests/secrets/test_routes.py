"""A password that a person or the vault typed, against each route to the model. The page's server says what was typed."""

import json
import re
from urllib.parse import quote_plus

import pytest

from tests.conftest import headless
from tests.secrets.conftest import Person, journal_of
from tests.support.human import Queue

slow = pytest.mark.slow
PLACES = "<style>#p,#b{position:fixed;left:0;top:0;width:300px;height:40px} #b{top:50px}</style>"
FIELD = "<input id=p name=w type=password aria-label=Word>"
# Repeats the word in each way that a page can.
REPEAT = """<script>function repeat(word) {
  document.title = 'Hello ' + word; console.log('got', word, {word}); history.replaceState(0, '', '#' + encodeURIComponent(word));
  const [line, link, list, box] = ['p', 'a', 'select', 'input'].map((tag) => document.body.appendChild(document.createElement(tag)));
  line.append('You typed ', Object.assign(document.createElement('b'), {textContent: word}));
  link.append('Again'); link.href = '/x?w=' + encodeURIComponent(word); list.append(new Option(word)); box.value = word;
  fetch('/seen?w=' + encodeURIComponent(word)) }</script>"""


def everything(web):
    """All that the model can ask for, and the journal."""
    replies = [web.snapshot(), web.extract(), web.find(text="You typed"), web.console(), web.network(), web.list_tabs()]
    assert all(each["ok"] for each in replies), replies
    assert "You typed ••••" in replies[0]["page"]
    return json.dumps(replies, ensure_ascii=False) + journal_of(web)


def assert_hidden(word, text):
    for spelling in (word, quote_plus(word), json.dumps(word, ensure_ascii=False)[1:-1]):
        assert not re.findall(rf".{{0,40}}(?<![\w.:]){re.escape(spelling)}(?![\w.]).{{0,20}}", text)


def sign_in_by_get(web, site, field=FIELD):
    site.route("/seen")
    site.page(f"{REPEAT}<body><script>repeat(new URLSearchParams(location.search).get('w'))</script>", path="/in")
    web.open(f"{PLACES}<form action=/in>{field}<button id=b>Go</button></form>")


@pytest.mark.parametrize(
    ("word", "leaving"),
    [
        ("swordfish", "Tab Space"),
        ("zq", "Enter"),
        ('pä "s&+%1', "click"),
        *(pytest.param(word, leaving, marks=slow) for word in ("q", "4821", "otter", "tr0ub4dor") for leaving in ("Enter", "click")),
    ],
)  # fmt: skip
def test_a_sign_in_that_puts_the_password_in_the_url(gated, person, site, word, leaving):
    sign_in_by_get(gated, site)
    person.click(20, 20)
    person.type(word)
    person.click(20, 70) if leaving == "click" else person.press(*leaving.split())
    site.wait_for("GET", "/seen")
    assert site.requests("GET", "/in")[0][1] == f"/in?w={quote_plus(word)}"
    assert gated.eval(expression="location.search.split('').join(' ')")["code"] == "held"
    assert gated.find(selector="a[href*='w=s']")["code"] == "blocked"
    assert not gated.hover(selector="a", expect_url=f"w={quote_plus(word[0])}", expect_timeout_ms=1)["ok"]
    assert_hidden(word, everything(gated))


def test_a_person_pastes_and_leaves_the_agent_to_send_it(gated, person, site):
    sign_in_by_get(gated, site)
    person.click(20, 20)
    person.paste("otter")
    assert gated.eval(expression="document.title")["code"] == "held"
    reply = gated.click(selector="#b")
    assert reply["url"].endswith("/in?w=••••#••••")
    assert_hidden("otter", json.dumps(reply) + everything(gated))


def test_a_short_stored_secret(new_driver, runtime, shared_home, site):
    web = new_driver(headless(shared_home, ORVIMA_SECRET_K="zq", ORVIMA_SECRET_K_SITE="127.0.0.1"), runtime)
    sign_in_by_get(web, site)
    replies = [web.fill(selector="#p", text="{{secret:K}}"), web.click(selector="#b")]
    assert site.requests("GET", "/in")[0][1] == "/in?w=zq"
    assert_hidden("zq", json.dumps(replies) + everything(web))
    sign_in_by_get(web, site, "<input id=p name=w>")
    replies = [web.fill(selector="#p", text="x{{secret:K}}x"), web.click(selector="#b")]
    assert site.requests("GET", "/in")[1][1] == "/in?w=xzqx" and "xzqx" not in json.dumps(replies)


SHADOW = """<div id=host></div><script>const root = host.attachShadow({mode: '%s'});
  root.innerHTML = `%s`; root.querySelector('#b').onclick = () => repeat(root.querySelector('#p').value)</script>"""
BUTTON = "<button id=b onclick='repeat(p.value)'>Go</button>"


@pytest.mark.parametrize("place", ["frame", "closed", pytest.param("open", marks=slow)])
def test_a_field_in_another_sites_frame_or_in_a_shadow_root(gated, person, site, place):
    site.route("/seen")
    if place == "frame":
        send = "<button id=b onclick=\"parent.postMessage(p.value, '*')\">Go</button>"
        url = site.page(PLACES + FIELD + send, host="localhost")
        html = f"<iframe src={url} style='position:fixed;left:0;top:0;border:0'></iframe>"
        gated.open(f"{REPEAT}{html}<script>onmessage = (e) => repeat(e.data)</script>")
        gated.screenshot()  # Input reaches another process's frame only once that has drawn.
    else:
        # It is made after the agent's last look, as on a page that the person has gone on to.
        later = json.dumps(SHADOW % (place, PLACES + FIELD + "<button id=b>Go</button>")).replace("</", r"<\/")
        gated.open(f"{REPEAT}<body onkeydown='this.onkeydown = null; this.append(html())'><script>const html = () => "
                   f"document.createRange().createContextualFragment({later})</script>")  # fmt: skip
        person.press("Escape")
    person.click(20, 20)
    person.type("otter")
    person.click(20, 70)
    site.wait_for("GET", "/seen")
    assert site.requests("GET", "/seen")[0][1] == "/seen?w=otter"
    assert_hidden("otter", everything(gated))


def test_a_password_that_the_page_repeated_before_it_was_noticed_is_not_taken_for_a_users_name(gated, person, site):
    site.route("/seen")
    gated.open(f"{PLACES}{REPEAT}{FIELD}<button id=b onclick=\"repeat(p.value = 'ot' + 'ter')\">Go</button>")
    person.click(20, 70)
    person.click(20, 20)
    assert_hidden("otter", everything(gated))


@pytest.mark.parametrize("show", ["p.type = 'text'", pytest.param("p.outerHTML = '<input id=p name=w>'", marks=slow)])
def test_show_password_first_on_a_page_that_the_agent_never_read(gated, person, site, show):
    site.route("/seen")
    form = f"""{PLACES}{REPEAT}{FIELD}<button id=b onclick="{show}; p.focus()">Show</button>
      <script>onkeyup = (e) => e.key == 'Enter' && repeat(p.value); onload = () => fetch('/ready')</script>"""
    gated.open(f"{PLACES}<a id=p href={site.page(form)}>Sign in</a>")
    person.click(20, 20)
    site.wait_for("GET", "/ready")
    gated.screenshot()  # A page takes input only once it has drawn.
    person.click(20, 70)
    person.type("otter")
    person.press("Enter")
    site.wait_for("GET", "/seen")
    assert_hidden("otter", everything(gated))


def test_each_stage_of_a_password_that_the_page_logs_and_a_first_try(gated, person, site):
    site.route("/check")
    log = "console.log('is', value); fetch('/check?w=' + value)"
    gated.open(
        f'{PLACES}<input id=p type=password oninput="{log}" onchange="out.append(`No: ${{value}}. `)"><p id=out>'
    )
    person.click(20, 20)
    person.type("zqjx")
    person.press("Enter", "Backspace")
    person.type("kv")
    person.press("Enter")
    page = gated.snapshot()["page"]
    assert "No: ••••. No: ••••." in page
    assert "zq" not in page + gated.console()["messages"] + gated.network()["requests"]


def test_a_prompt_for_a_password_and_a_pin_in_boxes(gated, person):
    boxes = "<input type=password maxlength=1 oninput='nextSibling.focus()'>" * 4
    gated.open(f"""{PLACES}<button id=b onclick="out.append('Got ' + prompt('Your password?')); f[0].focus()">Go</button>
      <form id=f>{boxes}<button type=button onfocus="out.append(', ' + [...f].map((x) => x.value).join(''))">On</button></form>
      <p id=out></p><p>Step 4 of 8</p>""")
    assert gated.click(selector="#b")["dialog"]
    person.answer("otter")
    gated.wait_for(text="Got")
    person.type("4821")
    page = gated.snapshot()["page"]
    assert "Got ••••, ••••" in page and "Step 4 of 8" in page


def test_a_password_that_is_a_word_leaves_ordinary_text_true(gated, person, site):
    menu = "<a href=/orders/new>orders</a><p>Track your orders here. Reorders are free.</p>"
    site.page(f"{menu}<a href=/orders/7>Last</a><p>Wrong: <b>orders</b></p><input id=q>", path="/in")
    before = gated.open(f"{PLACES}<form action=/in>{FIELD}</form>{menu}")
    person.click(20, 20)
    person.type("orders")
    assert gated.snapshot()["page"] == before.replace("[e1]", "[e1] filled")
    person.press("Enter")
    gated.wait_for(text="Wrong")
    page = gated.snapshot()["page"]
    assert 'link "orders"' in page and "Track your orders here. Reorders" in page and "Wrong: ••••" in page
    assert "/orders/7" in gated.extract()["markdown"]
    # Neither a list of guesses nor a search a letter at a time finds it.
    assert "apples orders pears" in gated.fill(selector="#q", text="apples orders pears")["changes"]
    assert [gated.find(text=f"Wrong: {each}")["count"] for each in "op"] == [0, 0]
    assert "New orders fell" in gated.open("<p>New orders fell</p>", host="localhost")
    gated.open("<title>Plain</title>")
    assert gated.js("document.title") == "Plain"
    assert gated.js("['apples', 'orders']") == ["apples", "orders"]


def test_a_script_on_a_later_page_is_held_by_what_it_names_and_never_by_a_guess(gated, person, site):
    keeps = "window.kept = document.body.kept = sessionStorage.w; let other = kept; localStorage.w = kept"
    site.page(f"<p id=a>Welcome</p><iframe src={site.page('<p>Inner')}></iframe><script>{keeps}</script>", path="/in")
    gated.open(f"{PLACES}<form method=post action=/in oninput='sessionStorage.w = p.value'>{FIELD}</form>")
    person.click(20, 20)
    person.type("swordfish7")
    person.press("Enter")
    gated.wait_for(text="Inner")
    for script in (
        "window.kept?.[0] == 'x'", "window.kept?.[0] == 's'", "document.body['ke' + 'pt']", "typeof other", "[...kept]",
        "Object.keys(document.body)", "'kept' in document.body", "({...document.body})", "[document.body]",
        "localStorage.w", "frames[0].localStorage.w", "frames[0].document.cookie", "typeof frames[0].did",
    ):  # fmt: skip
        assert gated.eval(expression=script).get("code") == "held", script
    assert (
        gated.js("document.getElementById('a').textContent + ' in ' + typeof window.nothing") == "Welcome in undefined"
    )
    assert gated.js("frames[0].document.body.innerText") == "Inner"
    assert gated.js("[6, 7].map((n) => 'swordfish' + n)") == ["swordfish6", "swordfish7"]


def test_a_form_that_posts_to_another_site_and_another_session(gated, person, site, new_driver, runtime, shared_home):
    there = site.page("<p>You typed otter</p>", host="localhost")
    gated.open(f"{PLACES}<form method=post action={there}>{FIELD}</form>")
    person.click(20, 20)
    person.type("otter")
    person.press("Enter")
    gated.wait_for(text="You typed")
    other = new_driver(headless(shared_home), runtime)
    assert "You typed ••••" in gated.snapshot()["page"] and "You typed ••••" in other.navigate(url=there)["page"]


def test_a_question_that_goes_through_the_client(gated, person):
    gated.open(f"""{PLACES}<form method=post action=/pay>{FIELD}<input type=hidden name=copy><p id=out></p>
      <button id=b>Pay $5</button></form><script>p.oninput = () => out.textContent = 'For ' + (p.form.copy.value = p.value)</script>""")
    person.click(20, 20)
    person.type("otter")
    questions = gated.answering(approve=False)
    assert gated.click(selector="#b")["code"] == "denied"
    shown = json.dumps(questions[0].facts(), ensure_ascii=False)
    assert "For ••••" in shown and "otter" not in shown


SHOWN = f"""{PLACES}<style>*{{font:20px monospace;caret-color:transparent}} i::after{{content:attr(data-w)}}</style>{FIELD}
  <button id=b onclick="p.type = 'text'; show(p.value)">Show</button><div style=margin-top:120px id=out></div>
  <script>function show(w) {{ out.innerHTML = `Is ${{w}}, <b>${{w.slice(0, 2)}}</b>${{w.slice(2)}} <input value=${{w}}>
    <textarea>${{w}}</textarea> <i data-w=${{w}}></i> <select><option>${{w}}</select> <svg><text y=20>${{w}}</text></svg><span></span>`;
    out.lastChild.attachShadow({{mode: 'open'}}).append(' ' + w) }}</script>"""


@pytest.mark.parametrize("typist", ["person", "vault"])
def test_a_picture_is_the_same_whatever_the_password(new_driver, runtime, shared_home, typist):
    pictures = []
    for word in ("otter", "zebra"):
        stored = {"ORVIMA_SECRET_K": word, "ORVIMA_SECRET_K_SITE": "127.0.0.1", "ORVIMA_SENTINEL": "off"}
        web = new_driver(headless(shared_home, **stored), runtime)
        web.open(SHOWN)
        if typist == "vault":
            web.fill(selector="#p", text="{{secret:K}}")
        else:
            Person(web).click(20, 20)
            Person(web).type(word)
        web.click(selector="#b")
        markup = web.js("document.body.outerHTML")
        pictures.append(web.screenshot(format="png")["image"]["data"])
        assert web.js("document.body.outerHTML") == markup and web.js("CSS.highlights.size") == 0
    assert pictures[0] == pictures[1]
    web.js("show('other')")
    assert web.screenshot(format="png")["image"]["data"] != pictures[1]


def test_codes_pins_and_keys_stay_out_of_the_journal(gated):
    fields = {"name=cvv": "739", "name=pin": "48", "name=api_key": "kqzv", "autocomplete=one-time-code": "905113"}
    boxes = "<input autocomplete=one-time-code maxlength=1 oninput='nextSibling.focus()'><input maxlength=1>"
    gated.open("".join(f"<p><input {each}>" for each in fields) + f"<p>{boxes}<p><input name=shipping id=s>")
    for named, value in fields.items():
        assert gated.fill(selector=f"[{named}]:not([maxlength])", text=value)["verified"]
    gated.type(selector="[maxlength][autocomplete]", text="XY")
    gated.fill(selector="#s", text="by air")
    gated.navigate(url=gated.site.page("<p>Back</p>") + "#access_token=ya29abc")
    journal = journal_of(gated)
    for value in (*fields.values(), "X", "Y", "XY", "ya29abc"):
        assert_hidden(value, journal)
    assert "by air" in journal


def test_a_key_that_a_person_pastes_is_kept_as_a_password_is(gated, person):
    gated.open(f"{PLACES}<label for=p>API key</label><p><input id=p><p><input name=pin-title value=Cakes>")
    person.click(20, 20)
    person.paste("sk-live-4f9a81c2d7")
    page = gated.snapshot()["page"]
    assert '= "••••"' in page and "4f9a" not in page and '= "Cakes"' in page


def test_a_prefilled_card_shows_its_last_four_digits(gated):
    page = gated.open("""<label>Number <input id=n value="4242 4242 4242 4242"></label>
      <label>Security code <input id=c value=739></label> <label>Order <input value=4242424242424242></label>""")
    assert '"Number" [e1] = "•••• 4242"' in page and '"Security code" [e2] filled' in page
    assert '"Order" [e3] = "4242424242424242"' in page
    assert [gated.eval(expression=f"{each}.value")["code"] for each in "nc"] == ["held"] * 2
    assert gated.find(selector="[value^='4242 4']")["code"] == "blocked"


@slow
def test_a_sign_in_pop_up_a_dialog_and_a_download(gated, person, site):
    send = "opener.postMessage(p.value, '*'); close()"
    popup = site.page(f'{PLACES}{FIELD}<button id=b onclick="{send}">Go</button>', host="localhost")
    save = "Object.assign(document.createElement('a'), {href: 'data:,x', download: word + '.txt'}).click()"
    gated.open(f"""<button id=o onclick="window.open('{popup}')">In</button><button id=s onclick="{save}">Save</button>
      <button id=a onclick="alert('Is ' + word)">Tell</button>{REPEAT}<script>onmessage = (e) => repeat(word = e.data)</script>""")
    site.route("/seen")
    gated.switch_tab(tab=gated.click(selector="#o")["new_tabs"][0]["tab"])
    gated.screenshot()  # A page takes input only once it has drawn.
    person.click(20, 20)
    person.type("otter")
    person.click(20, 70)
    site.wait_for("GET", "/seen")
    gated.switch_tab(tab="t1")
    replies = [gated.click(selector="#s"), gated.click(selector="#a"), gated.dialog(accept=True)]
    assert replies[1]["dialog"]["message"] == "Is ••••"
    assert_hidden("otter", json.dumps(replies).replace(".txt", "") + everything(gated))


@pytest.mark.parametrize("leaving", ["Done", "Resume"])
def test_a_person_types_and_hands_back_without_leaving_the_field(gated, person, leaving):
    gated.open(
        f"{PLACES}{FIELD}<p id=out></p><script>p.oninput = () => out.textContent = 'Is ' + (location.hash = p.value)</script>"
    )
    handing_over = gated.ask_human(message="Sign in") if leaving == "Done" else gated.control(action="pause")
    assert handing_over.get("code", handing_over.get("state")) in ("held", "paused")
    person.click(20, 20)
    person.type("zq")
    if leaving == "Done":
        Queue(gated).answer()
    else:
        gated.control(action="resume")
    reply = gated.ask_human(message="Sign in") if leaving == "Done" else gated.snapshot()
    assert "Is ••••" in reply["page"] and reply["url"].endswith("#••••") and "zq" not in journal_of(gated)
