"""What a reply leaves out: pages over `max_chars`, menus that were seen, and a batch's passing states."""

import re

from orvima.tools.render import as_text
from tests.support.driver import ref_in

SECTIONS = "".join(f"<li><a href=/section{n}>Section number {n}</a>" for n in range(8))


def shop(main, cart=0, account="<a href=/login>Sign in</a>", tools=""):
    return f"""<header><p>{account}</p><p id=cart>Cart: {cart}</p>{tools}<nav><ul>{SECTIONS}</ul></nav></header>
      <main>{main}</main><footer><a href=/terms>Terms of sale</a></footer>"""


def step(tool, **args):
    return {"tool": tool, "args": args}


def test_menus_are_paid_for_once_and_their_refs_go_on_working(web, site):
    site.route("/section3", shop("<h1>Three</h1>"))
    site.route("/terms", shop("<h1>Terms</h1>"))
    first = web.open(shop("<h1>Home</h1>"))
    three, terms = web.ref('link "Section number 3"'), web.ref('link "Terms of sale"')
    assert web.click(ref=three)["page"] == (
        '… header, menus and footer as before (e1-e11 still work); browse_snapshot shows them\nheading "Three"'
    )
    assert web.snapshot()["page"] == first.replace("Home", "Three")
    assert "page" not in web.click(ref=terms, max_chars=0)
    assert 'heading "Three"' in web.click(ref=three, max_chars=100)["page"]


def test_what_changed_in_the_menus_still_shows(web):
    web.open(shop("One"))
    page = web.open(shop("<button onclick=\"cart.textContent='Cart: 2'\">Add</button>", 1, "<a href=/me>Ann</a>"))
    assert 'but without "Sign in";' in page and "Cart: 1" in page and 'link "Ann"' in page and "Section" not in page
    web.click(name="Add")
    assert "Cart: 1" in web.open(shop("Three", 1, "<a href=/me>Ann</a>"))


def test_only_menus_that_the_model_was_given_are_folded(web, site):
    web.navigate(url=site.page(shop("One")), max_chars=0)
    web.read_many(urls=[site.page(shop("Two"))])
    steps = [step("navigate", url=site.page(shop(words))) for words in ("Three", "Four")]
    assert "Section number 7" in web.batch(steps=steps)["page"]
    assert "Section number 7" not in web.batch(steps=steps)["page"]


def test_a_ref_does_not_pass_to_a_control_that_acts_on_another_record(web):
    def record(n):
        tools = f"<form method=post action=/drop><input type=hidden name=id value={n}><button>Drop</button></form>"
        return shop("<nav><button>Archive</button></nav>", account=f"<a href=/edit/{n}>Edit</a>", tools=tools)

    web.open(record(1))
    refs = [web.ref(label) for label in ('button "Drop"', 'button "Archive"', 'link "Edit"')]
    page = web.open(record(2))
    assert [web.click(ref=ref)["code"] for ref in refs] == ["stale_ref"] * 3
    assert all(words in page for words in ("Drop", "Archive", "Edit"))


def test_max_chars_limits_a_page_or_the_changes_and_says_where_the_rest_is(web, site):
    lines = "".join(f"<p>Line {n} of the story</p>" for n in range(600))
    url = site.page(
        f"<button onclick='more.hidden = false'>More</button><div id=more hidden>{'<p>Hidden at first</p>' * 99}</div>{lines}"
    )
    assert web.navigate(url=url, max_chars=0).keys() == {"ok", "verified", "url", "more", "untrusted"}
    assert "Line 599" in web.reload(max_chars=20_000)["page"]
    short = web.reload(max_chars=300)
    last = int(re.findall(r"Line (\d+)", short["page"])[-1])
    assert len(short["page"]) <= 300 and web.snapshot(cursor=short["cursor"])["page"].startswith(f"Line {last + 1} ")
    changes = web.click(name="More", max_chars=200)["changes"]
    assert len(changes) < 270 and changes.endswith("more; browse_snapshot shows the page as it is")


def test_one_batch_signs_in_and_sends_a_form_on_pages_that_it_has_not_seen(gated, site):
    site.route("/home", "<p role=alert>Welcome back</p><a href=/new>New note</a>")
    site.route("/new", "<form action=/saved><label>Title <input name=title></label><button>Save</button></form>")
    site.route("/saved", "<h1>Saved</h1>")
    login = site.page("<form action=/home><label>User <input></label><button>Sign in</button></form>")
    steps = [step("navigate", url=login), step("fill", name="User", text="ann"), step("click", name="Sign in")]
    steps += [step("browse_click", name="New note"), step("fill", name="Title", text="Ink"), step("click", name="Save")]
    text = as_text(gated.batch(steps=steps)).replace(f"http://127.0.0.1:{site.port}", "")
    assert text.endswith(
        "steps (untrusted):\n 1 navigate: ok\n 2 fill: ok\n 3 click: ok; url: /home?; alerts: Welcome back\n"
        ' 4 click: ok; url: /new\n 5 fill: ok\n 6 click: ok\npage (untrusted):\n heading "Saved"'
    )
    assert "url: /saved?title=Ink" in text


def test_a_batch_that_fails_gives_the_page_as_it_then_is(web, site):
    url = site.page("<label>Title <input></label><button>Save draft</button>")
    reply = web.batch(
        steps=[step("navigate", url=url), step("fill", name="Title", text="Ink"), step("click", name="Save")]
    )
    assert reply["code"] == "not_found" and '= "Ink"' in reply["page"] and as_text(reply).count("Title") == 1
    assert web.click(ref=ref_in(reply, 'button "Save draft"'))["ok"]


def test_a_batch_on_one_page_gives_each_change_once_and_keeps_what_it_read(web):
    web.open(
        "<input aria-label=Title><button onclick='menu.hidden ^= 1'>Menu</button><p id=menu hidden>Items<p>Total 7"
    )
    fills = [step("fill", name="Title", text=text) for text in ("one", "two")]
    reply = web.batch(steps=[*fills, step("find", text="Total"), *[step("click", name="Menu")] * 2])
    assert reply["changes"] == '~ textbox "Title" [e1] = "two"' and "Total 7" in as_text(reply)


def test_a_batch_does_not_end_on_a_long_menu_that_has_closed(web):
    items = "".join(f"<p><button onclick='menu.hidden = true'>Item {number}</button>" for number in range(12))
    web.open(f"<button onclick='menu.hidden = false'>Menu</button><div id=menu hidden>{items}</div>")
    text = as_text(web.batch(steps=[step("click", name="Menu"), step("click", name="Item 2")]))
    assert 'button "Menu"' in text and "Item 11" not in text


def test_a_short_reply_keeps_the_outcome(web, site):
    days = "".join(f"<p><button>Day {n}</button>" for n in range(40))
    web.open(f"""<button onclick="calendar.hidden = false">Date</button><div id=calendar hidden>{days}</div>
      <button onclick="done.innerHTML = '<p>It is on its way'">Plan</button><div id=done></div>""")
    changes = web.batch(steps=[step("click", name="Date"), step("click", name="Plan")], max_chars=100)["changes"]
    assert "+ It is on its way" in changes
    assert changes.endswith("and 37 more; browse_snapshot shows the page as it is")

    menu = "".join(f"<li><a href=/{n}>Section number {n}</a>" for n in range(40))
    saved = site.page(f"<nav><ul>{menu}</ul></nav><main><p role=alert>Saved</p></main>")
    assert "alert: Saved" in web.navigate(url=saved, max_chars=300)["page"]
    assert web.navigate(url=saved, max_chars=0)["alerts"] == "Saved"
    assert web.batch(steps=[step("navigate", url=saved)], max_chars=0)["steps"][0]["alerts"] == "Saved"
