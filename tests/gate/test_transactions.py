"""The card shows the whole transaction, and an approval covers that and nothing else."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from orvima.gate.changes import Change, changes_between
from orvima.gate.transaction import Row, Transaction
from orvima.gate.wording import question_text
from tests.conftest import headless
from tests.support.human import Queue

CHECKOUT = """<h1>Checkout</h1><div style="display: flex"><section><h2>Your order</h2><p><a href=/p id=product>Walnut desk</a></p>
  <p id=train>Van departs 09:15</p><p id=plan>500 minutes of assembly</p></section>
  <main><label>Quantity <input id=n value=1 oninput="total.textContent = '$' + 90 * value + '.00'"></label>
  <p>A line</p><p>Another</p><button id=buy onclick="did(total.textContent)">Place order</button></main>
  <aside><p>Subtotal $80.00</p><dl><dt>Order total</dt><dd id=total>$90.00</dd></dl></aside></div>"""
MAIL = """<form><label>To <input id=to value=bob@example.test></label><label>Subject <input value="Salary list"></label></form>
  <iframe id=editor srcdoc="<div contenteditable aria-label=Body>Everything</div>"></iframe>
  <ul id=attachments><li>salaries.csv</li></ul><nav><button id=send onclick="did('sent')">Send</button></nav>"""


@pytest.fixture(autouse=True)
def short_watch(monkeypatch):
    monkeypatch.setattr("orvima.session.gate_check.STILL_SECONDS", 0.5)


def rows(question):
    return [(each.label, each.value) for each in question.rows]


def test_a_raised_total_is_asked_about_again_with_what_changed(gated):
    gated.open(CHECKOUT)
    assert gated.click(selector="#buy")["code"] == "held"
    assert 0 < Queue(gated).next().picture["mark"]["x"] < 1
    first = Queue(gated).answer()
    assert rows(first)[0] == ("Order total", "$90.00") and ("Quantity", "1") in rows(first)
    assert "Walnut desk" in question_text(first)
    gated.fill(selector="#n", text="10")
    assert (gated.click(selector="#buy")["code"], gated.log) == ("held", [])
    assert "Order total: was $90.00, is now $900.00" in question_text(Queue(gated).answer())
    assert gated.click(selector="#buy")["ok"] and gated.log == ["$900.00"]


@pytest.mark.parametrize(
    ("place", "text"),
    [("product", "Oak desk"), ("train", "Van departs 18:40"), ("plan", "50 minutes of assembly"), ("total", "$95.00")],
)
def test_what_the_page_changes_once_is_asked_about_again(gated, site, place, text):
    cue, give = site.cue()
    gated.open(f"{CHECKOUT}<script>{cue}.then(() => ({place}.textContent = '{text}'))</script>")
    gated.click(selector="#buy")
    if place != "total":
        Queue(gated).answer()
    give()
    assert gated.wait_for(text=text)["ok"]
    assert (gated.click(selector="#buy")["code"], gated.log) == ("held", [])
    [card] = Queue(gated).waiting
    assert [each.after for each in card.question.changes] == [text]


@pytest.mark.parametrize(
    ("part", "before", "after"),
    [
        ("<div>To <button>{}</button></div>", "Dana Ruiz", "All Staff"),
        ("<ul><li>From <button aria-haspopup=listbox>{}</button></ul>", "Everyday", "Mortgage"),
        ("<button aria-pressed={}>F2</button> <button>F7</button>", "true", "false"),
        ("<p role=status>Arrives {} January</p>", "8", "19"),
        ("<img alt={} width=40 height=40>", "boiler.jpg", "passport.jpg"),
        ("<label>Payee <input disabled value={}></label>", "Ann", "Max"),
        ("<style>.b {{ background: pink }}</style><ul><li class={}>Rent $900<li>Gym $30</ul>", "b", "c"),
        ("<p>{} desk</p>" + "<p>These terms apply.</p>" * 25, "Oak", "Pine"),
        ("<p>Collection on {} March</p>" + "<p>These terms apply.</p>" * 25, "14", "21"),
        ("<details><summary>Order</summary><p>Shoes, size {}</p></details>", "42", "38"),
        ("<button aria-expanded=false aria-controls=s>Order</button><p id=s hidden>Total <b>${}</b>", "21", "61"),
        ("<div>To <span title={}@example.test>Sam Ortiz</span></div>", "sam", "max"),
        ("<div><button aria-label=Start>{} January</button></div>", "12", "15"),
        (
            "<style>.b {{ border: solid red }}</style><span class='t {}'>Thesis</span> <span class=t>Notes</span>",
            "b",
            "c",
        ),
        ("<nav><a href=#a aria-current={}>Team</a> <a href=#b>Everyone</a></nav>", "page", "false"),
        ("<nav><button aria-haspopup=menu>Project {}</button></nav>", "staging", "live"),
        ("<button role=switch aria-checked={}>Every month</button>", "false", "true"),
        ("<div role=toolbar>{} selected</div>", "2", "1204"),
        ("<p role=status>Sending to {} contacts</p>", "12", "9400"),
        ("<p role=option aria-selected=true><img alt={} width=40 height=40></p>", "Beach", "Wedding"),
    ],
    ids=[
        "a chip",
        "a drop-down",
        "a seat",
        "a status line",
        "a thumbnail",
        "a disabled field",
        "a coloured row",
        "a distant line",
        "a distant date",
        "closed details",
        "a collapsed total",
        "a chip's address",
        "a named button",
        "a tile",
        "the open channel",
        "a switcher",
        "a switch",
        "a toolbar's count",
        "a notice's count",
        "a chosen photo",
    ],
)
def test_a_value_is_shown_and_bound_however_the_page_draws_it(gated, site, part, before, after):
    cue, give = site.cue()
    change = f"{cue}.then(() => (part.innerHTML = `{part.format(after)}`, fetch('/changed')))"
    gated.open(f"<div id=part>{part.format(before)}</div><p><button id=b onclick=did(1)>Pay now</button><script>{change}</script>")  # fmt: skip
    gated.click(selector="#b")
    Queue(gated).answer()
    give()
    site.wait_for("GET", "/changed")
    assert (gated.click(selector="#b").get("code"), gated.log) == ("held", [])
    assert Queue(gated).next().question.changes


def test_an_approval_is_for_the_record_that_the_address_names(gated, site):
    cue, give = site.cue()
    change = f"{cue}.then(() => (history.pushState(0, '', '/projects/9'), fetch('/changed')))"
    gated.open(f"<button onclick=did(1)>Delete project</button><script>{change}</script>", path="/projects/4")
    gated.click(selector="button")
    Queue(gated).answer()
    give()
    site.wait_for("GET", "/changed")
    assert (gated.click(selector="button").get("code"), gated.log) == ("held", [])
    assert [each.after for each in Queue(gated).next().question.changes] == ["/projects/9"]


def test_a_countdown_a_banner_and_a_passing_notice_ask_nothing_again(gated, site, monkeypatch):
    monkeypatch.setattr("orvima.session.gate_check.STILL_SECONDS", 10)
    gated.open(f"""<nav><a href=#in>Inbox <b id=unread>3</b></a></nav><p id=offer>Welcome</p><div role=status id=notice>Added to your basket</div>{CHECKOUT}<script>
      let left = 1000;
      setInterval(() => {{
        left--; notice.hidden = left < 995; unread.textContent = left < 995 ? 4 : 3;
        buy.textContent = `Place order (${{left}}s)`; plan.textContent = `Held for ${{left / 60 | 0}} min ${{left % 60}} s`;
        offer.textContent = ['Try our chairs', 'New lamps are in', 'Free returns on all desks'][left % 3];
      }}, 100)</script>""")
    assert gated.wait_for(text="Held for")["ok"]
    gated.click(selector="#buy")
    Queue(gated).answer()
    assert gated.wait_for(text="Added to your basket", gone=True)["ok"] and gated.wait(ms=150)["ok"]
    reply = gated.click(selector="#buy")
    assert gated.log == ["$90.00"], (reply, [each.question.changes for each in Queue(gated).waiting])


def test_a_row_s_label_is_what_a_person_would_call_it(gated):
    gated.open("""<table class="ui attached table"><tr><td>main<td><button id=b>Delete branch</button></table>
      <label>Reason *: <input value=Merged></label>""")
    gated.click(selector="#b")
    shown = rows(Queue(gated).answer())
    assert ("Reason", "Merged") in shown and "Attached" not in dict(shown), shown


def test_a_mail_shows_its_recipient_first_and_all_that_is_in_it(gated):
    gated.open(MAIL)
    gated.click(selector="#send")
    shown = rows(Queue(gated).answer())
    assert shown[0] == ("To", "bob@example.test")
    assert {("Subject", "Salary list"), ("Body", "Everything"), ("Attached", "salaries.csv")} <= set(shown)
    reply = gated.fill(selector="[contenteditable]", text="Other words")
    assert reply["ok"], reply
    assert (gated.click(selector="#send")["code"], gated.log) == ("held", [])
    assert Queue(gated).next().question.changes == (Change("Body", "Everything", "Other words"),)


def test_the_selected_row_is_told_from_rows_whose_switch_is_on(gated):
    row = "<li class={}>{name}<input type=checkbox checked aria-label=Shown>".format
    gated.open(f"<ul>{row('a', name='Inbox')}{row('selected', name='Receipts')}</ul><button>Delete</button>")
    gated.click(selector="button")
    assert rows(Queue(gated).answer())[:2] == [("Selected", "Receipts"), ("Ticked", "Inbox")]


def test_a_toolbar_s_delete_names_the_selected_rows_even_on_a_huge_page(gated):
    filler = "<tr><td>Newsletter of the week, with more news than you can read</tr>" * 2000
    gated.open(f"""<div role=toolbar><button>Delete</button></div><table>{filler}
      <tr aria-selected=true><td>Contract<td>Acme</tr><tr><td><input type=checkbox checked><td>Invoice</tr></table>""")
    gated.click(selector="button")
    assert rows(Queue(gated).next().question) == [("Selected", "Contract | Acme"), ("Ticked", "Invoice")]


def test_an_unused_approval_ends_with_other_input_to_its_site_and_on_cancel(gated, site):
    url = site.page(CHECKOUT + "<button id=more>Show more</button>")
    gated.navigate(url=url)
    for between in [
        lambda: gated.click(selector="#more"),
        lambda: gated.open_tab(url=url) and gated.switch_tab(tab="t1"),
        lambda: gated.control(action="cancel"),
    ]:
        assert gated.click(selector="#buy")["code"] == "held"
        Queue(gated).answer()
        assert between()["ok"]
    assert (gated.click(selector="#buy")["code"], gated.log) == ("held", [])
    gated.click(selector="#more")
    Queue(gated).until(lambda: not Queue(gated).waiting)  # The input may have changed what the card does not show.
    gated.click(selector="#buy")
    assert "the agent has used the site since" in question_text(Queue(gated).answer())
    gated.snapshot()
    gated.open_tab(url=site.page("Another site", host="localhost"))
    assert gated.click(selector="#buy", tab="t1")["ok"]


def test_closing_the_tab_ends_the_call_and_its_card(new_driver, runtime, shared_home):
    web = new_driver(headless(shared_home, ORVIMA_APPROVAL_WAIT="200"), runtime)
    web.open(CHECKOUT)
    waiting = web.start("click", selector="#buy")
    Queue(web).until(lambda: any(each.picture for each in Queue(web).waiting))
    tab = web.dispatcher.session.open_tabs()[1]
    web.portal.call(tab.browser.close_target, tab.target_id)
    assert (waiting.result(30)["code"], Queue(web).waiting) == ("not_found", [])


def lines(*texts):
    read = [{"text": text, "kind": "text", "distance": at} for at, text in enumerate(texts)]
    return Transaction.of([{"lines": read, "fields": [], "values": ""}]).rows


@pytest.mark.parametrize(
    ("texts", "first"),
    [
        (["Desk | 2 | $40.00", "Subtotal | $80.00", "Total | $90.00"], ("total", "Total", "$90.00")),
        (["Total before tax $80", "Grand total: $90"], ("total", "Grand total", "$90")),
        (["Versand 4,90 €", "Gesamtbetrag", "1.299,00 €"], ("total", "Gesamtbetrag", "1.299,00 €")),
        (["Fee USD 2", "Total 90.00"], ("total", "Total", "90.00")),
        (["小計 | 3,000円", "ご請求額 | 3,500円"], ("total", "ご請求額", "3,500円")),
        (["Solde 90,00 €", "Montant 2 410,00 €"], ("total", "Montant", "2 410,00 €")),
        (["Total $92", "Amount $90"], ("total", "Total", "$92")),
        (["Hallo", "Lieferadresse: Jana Vogt"], ("recipient", "Lieferadresse", "Jana Vogt")),
        (["Bonjour", "Bénéficiaire", "Luc Morel"], ("recipient", "Bénéficiaire", "Luc Morel")),
        (["Hello", "To Sam <sam@example.test>"], ("recipient", "To", "Sam <sam@example.test>")),
        (["Hello", "To: Ann Lee"], ("recipient", "To", "Ann Lee")),
        (["Hello", "Payee", "Ann Lee"], ("recipient", "Payee", "Ann Lee")),
        (["To continue, press the button"], ("text", "On the page", "To continue, press the button")),
    ],
)
def test_the_total_and_the_recipient_come_first(texts, first):
    assert lines(*texts)[0][:3] == first


def test_an_item_keeps_its_name_and_an_age_is_left_out():
    read = [
        ("Your order", False),
        ("Moby Dick", True),
        ("In stock", False),
        ("2 | £8.50", False),
        ("Added 5 min ago", False),
    ]
    frame = {"lines": [{"text": text, "kind": "text", "distance": 0, "is_title": title} for text, title in read]}
    assert [each[1:3] for each in Transaction.of([frame | {"fields": [], "values": ""}]).rows] == [
        ("Moby Dick | In stock | 2", "£8.50"),
        ("On the page", "Your order"),
        ("On the page", "Added"),
    ]


@pytest.mark.parametrize(
    ("readings", "same"),
    [
        ([f"Closing in {n}. Delete it?" for n in (11, 10, 9, 8)], True),
        (["Kept for 10:02", "Kept for 10:00", "Kept for 9:59", "Kept for 9:58"], True),
        (["1 h 0 min 2 s left", *(f"59 min {n} s left" for n in (59, 58, 57))], True),
        (["Осталось 5 секунд", *(f"Осталось {n} секунды" for n in (4, 3, 2))], True),
        ([f"残り{n}秒" for n in (5, 4, 3, 2)], True),
        (["noch 7 Min. 2 Sek.", *(f"noch 6 Min. {n} Sek." for n in (59, 58, 57))], True),
        (["Kept for 9:59", *["Kept for 9:58"] * 3], False),
        (["Departs 09:15, kept for 9:59", *(f"Departs 18:40, kept for 9:{n}" for n in (58, 57, 56))], False),
        (["12 instalments, 30 s left", *(f"6 instalments, {n} s left" for n in (29, 28, 27))], False),
        ([f"$20, kept for 9:{n}" for n in (59, 58, 57, 56)], True),
        ([f"Price ${n}" for n in (20, 21, 22, 23)], False),
        ([f"Total {n}" for n in (20, 21, 22, 23)], False),
        (["Oak desk", "Loading", "Loading", "Walnut table"], False),
        (["To: Ann", "To: Bob", "To: Cy", "To: Dee"], False),
        (["Il y a 3 fichiers", *["Il y a 3000 fichiers"] * 3], False),
        (["合計 900円前払い", *["合計 9000円前払い"] * 3], False),
        (["Saving…", *["Draft saved at 10:42"] * 3], True),
        (["Saved card: Visa", *["Saved card: Amex"] * 3], False),
        (["Sent vor 2 Minuten", *["Sent vor 3 Minuten"] * 3], True),
    ],
)
def test_only_text_that_was_seen_to_change_is_excused_and_never_an_amount(readings, same):
    shown, *recent, now = map(lines, readings)
    assert (not changes_between(shown, now, recent)) == same


def test_the_minutes_of_a_countdown_in_boxes_move_with_its_seconds():
    shown, *recent, now = (lines(str(n // 60), "mins", str(n % 60), "secs") for n in (842, 838, 837, 836))
    assert not changes_between(shown, now, recent)


TEXTS = st.lists(st.text("ab 1:$|,To", min_size=1).filter(str.strip), max_size=6)


@given(TEXTS, TEXTS, st.lists(TEXTS, max_size=2))
def test_a_change_is_never_missed_without_evidence_and_a_field_never_at_all(shown, now, recent):
    before, after, readings = lines(*shown), lines(*now), [lines(*each) for each in recent]
    assert bool(changes_between(before, after)) == (before != after) == bool(changes_between(before, after, [after]))
    fields = [[Row("field", "Note", " ".join(each), entered=True)] for each in (shown, now, *recent)]
    assert bool(changes_between(fields[0], fields[1], fields[2:])) == (fields[0] != fields[1])
    assert not changes_between(before, before, readings)


def test_a_struck_out_total_is_shown_with_the_one_that_is_paid(gated):
    gated.open("<p>Total</p><p><s>$55.00</s></p><p>$24<sup>99</sup></p><button>Place order</button>")
    assert gated.click(selector="button")["code"] == "held"
    assert Queue(gated).next().question.rows[0][:3] == ("total", "Total", "~~$55.00~~ $24.99")


WORDLESS = """<img id=photo alt="" src=/red.png width=80 height=80><div id=thumb style="height: 80px; background: url(/a.png)"></div>
  <style>.tile { height: 80px; background: url(/c.png) } .tile.other { background: url(/d.png) }</style><div id=tile class=tile></div>
  <p><svg id=terms role=img aria-label=Refundable width=20 height=20></svg> Policy <button id=who aria-label="Only me"></button>
  <p><style>.on { background: green }</style><span id=buy class=on>Buy</span> <span id=sell>Sell</span>
  <p><input id=limit aria-label=Limit placeholder=101.20><div contenteditable>See <a id=file href=/menu>this</a></div>"""


def changes_after(gated, site, page, script):
    cue, give = site.cue()
    gated.open(
        f"{page}<p><button id=b>Pay now</button><script>{cue}.then(() => {{ {script}; fetch('/changed') }})</script>"
    )
    gated.click(selector="#b")
    Queue(gated).answer()
    give()
    site.wait_for("GET", "/changed")
    assert gated.click(selector="#b").get("code") == "held"
    return Queue(gated).next().question.changes


def test_an_approval_is_bound_to_what_has_no_words(gated, site):
    script = """photo.src = '/blue.png'; thumb.style.background = 'url(/b.png)'; terms.ariaLabel = 'Final'; who.ariaLabel = 'Public';
      buy.className = ''; sell.className = 'on'; limit.placeholder = '141.20'; file.href = '/salaries';
      tile.classList.add('other')"""
    changes = changes_after(gated, site, WORDLESS, script)
    assert {"Final", "Public", "Sell (on)", "141.20", "/salaries"} <= {each.after for each in changes}
    assert [each.label for each in changes].count("Picture") == 3


def test_a_picture_is_excused_only_if_it_was_seen_to_rotate():
    shown, *recent, now = (
        [Row("text", "Picture", f"Deal of the day {mark}")] for mark in ("#1a", "#2b3", "#44", "#c5d6")
    )
    assert changes_between(shown, now, [now]) and not changes_between(shown, now, recent)


def test_an_approval_is_bound_to_the_query_and_to_fields_that_a_script_draws(gated, site):
    page = """<div id=n role=slider aria-label=Nodes aria-valuenow=3 style="height: 9px"></div>
      <div id=region role=combobox aria-label=Region>Test</div>"""
    script = "n.ariaValueNow = 30; region.textContent = 'Live'; history.replaceState(0, '', '/?home=cabin&csrf=ab12')"
    after = [each.after for each in changes_after(gated, site, page, script)]
    assert after == ['Nodes "30"', 'Region "Live"', "/?home=cabin&csrf=••••"]


def test_a_header_is_bound_apart_from_its_clock():
    def header(text):
        return Transaction.of([{"lines": [{"text": text, "kind": "surround", "distance": 0}], "fields": []}]).rest

    assert header("Paper account 11:59 AM") == header("Paper account 12:00 PM") != header("Live account 12:00 PM")


def test_a_card_names_the_open_item_and_the_selected_row_once_and_nothing_beside_them(gated):
    gated.open("""<style>.selected {background: gold}</style>
      <nav><ul><li class=selected><a href=/c>Contacts</a></ul><a href=/c class=selected>Contacts</a>
      <a href=# role=button class=active>More</a></nav>
      <table><tr class="contact selected"><td><span role=button class=selected>Bob</span><tr class=contact><td>Carol</table>
      <button id=go>Delete</button>""")
    gated.click(selector="#go")
    marked = [each for each in rows(Queue(gated).next().question) if each[0] != "On the page"]
    assert marked == [("Under", "Contacts"), ("Selected", "Bob")]
