"""A password that is a word: the site's repeats are masked, and chance uses and guesses read as any other word does."""

import json

import pytest

from tests.secrets.conftest import journal_of
from tests.secrets.test_routes import FIELD, PLACES, assert_hidden
from tests.support.django_admin import USER, running_admin

WELCOME = "<p>Welcome back, your key today was <b>dragon</b>."
STORY = """<title>dragon</title><h1>The dragon breathes fire</h1><p>A <b>dragon</b> sleeps.
  <table><tr><th>Pet<th>Age<tr><td>dragon<td>3</table><a href=/wiki/dragon>dragon</a>"""
SEARCH = """<form action=/search><input name=q id=q></form><p id=out></p>
  <script>if (q.value = new URLSearchParams(location.search).get('q') ?? '') out.textContent = 'Results for ' + q.value</script>"""


def sign_in(web, person, answer):
    web.site.route("/login", status=303, headers={"Location": web.site.page(answer, path="/home")})
    web.open(f"{PLACES}<form method=post action=/login>{FIELD}</form>")
    person.click(20, 20)
    person.type("dragon")
    person.press("Enter")
    assert web.wait_for(text="Welcome")["ok"]


def readings(web):
    replies = [web.snapshot(), web.extract(), web.list_tabs(), web.console()]
    assert all(each["ok"] for each in replies), replies
    return json.dumps(replies, ensure_ascii=False)


def last_body(web, path):
    listed = [line for line in web.network()["requests"].splitlines() if path in line]
    return web.network(id=listed[-1].split()[0])["response_body"]


def test_a_later_page_keeps_its_prose_and_loses_each_repeat(gated, person, site):
    sign_in(gated, person, f"{WELCOME} <a href={site.page(STORY, path='/story')}>On</a>")
    assert_hidden("dragon", readings(gated) + last_body(gated, "/home") + journal_of(gated))
    story = json.dumps(gated.click(selector="a"), ensure_ascii=False) + readings(gated) + last_body(gated, "/story")
    assert "The dragon breathes fire" in story and "••••" not in story + json.dumps(
        gated.extract(format="json"), ensure_ascii=False
    )
    assert gated.find(text="dragon breathes")["count"] == 1
    assert gated.js("document.querySelector('h1').textContent") == "The dragon breathes fire"

    values = """<table><tr><th>Password<td>dragon</table><p>Your new password for Acme is <i>dragon</i>
      <p>Contraseña: dragon<p><input name=old value=dragon><a href="/x?w=dragon">Again</a>
      <script>console.log({w: "dragon"})</script>"""
    gated.open(WELCOME + values, path="/account")
    assert gated.eval(expression="document.body.innerText.split('').join(' ')")["code"] == "held"
    assert gated.find(selector="[href='/x?w=dragon'], [href='/x?w=apple']")["code"] == "blocked"
    assert_hidden("dragon", readings(gated) + last_body(gated, "/account"))


def test_a_picture_of_a_later_page_covers_a_repeat_and_no_prose(gated, person):
    sign_in(gated, person, WELCOME)

    def picture(html):
        gated.open(f"<style>*{{font:20px monospace}}</style>{html}")
        return gated.screenshot(format="png")["image"]["data"]

    story = picture("<p>The dragon flies")
    assert picture(WELCOME) == picture(WELCOME.replace("dragon", "DRAGON"))
    assert story != picture("<p>The DRAGON flies")


def test_an_app_that_never_loads_another_page(gated, person):
    gated.open(f"""{PLACES}<form>{FIELD}</form><main id=out></main><script>
      const show = (path, html) => {{ history.pushState(0, '', path); out.innerHTML = html }};
      onsubmit = (e) => {{ e.preventDefault(); show('/home', `Welcome, ${{p.value}} it is. <button>Next page</button>`); e.target.remove();
        out.onclick = () => show('/story', 'The dragon breathes fire') }}</script>""")
    person.click(20, 20)
    person.type("dragon")
    person.press("Enter")
    assert "Welcome, •••• it is" in gated.snapshot()["page"]
    assert "The dragon breathes fire" in json.dumps(gated.click(selector="button"))


def test_a_repeat_is_learnt_from_an_answer_that_only_the_person_saw(gated, person, site):
    site.route("/login", status=303, headers={"Location": "/home"})
    site.page(
        f"{PLACES}<a id=p href=/next>On</a>{WELCOME}<script>onload = () => requestAnimationFrame(() => fetch('/drawn'))</script>",
        path="/home",
    )
    site.page(f"{WELCOME}<p>The dragon flies", path="/next")
    gated.open(f"{PLACES}<form method=post action=/login>{FIELD}</form>")
    person.click(20, 20)
    person.type("dragon")
    person.press("Enter")
    site.wait_for("GET", "/drawn")
    page = gated.navigate(url=f"http://127.0.0.1:{site.port}/next")["page"]
    assert "today was ••••" in page and "The dragon flies" in page


@pytest.mark.parametrize("word", ["dragon", "wizard"])
def test_a_guess_reads_the_same_right_or_wrong(gated, person, site, word):
    site.page(SEARCH, path="/search")
    echo = "<input id=e oninput=\"said.textContent = 'So ' + value\"><p id=said></p>"
    sign_in(gated, person, f"{WELCOME}<p><select><option>dragon</select>{echo}{SEARCH}")
    assert repr(word) in gated.wait_for(text=word, timeout_ms=1)["error"]
    assert gated.find(text=word)["count"] == 0
    gated.fill(selector="#e", text=word[:3])
    assert "more" not in gated.find(text=word[:3])
    gated.type(selector="#e", text=word[3:])
    page = gated.snapshot()["page"]
    assert (
        f"So {word}" in page
        and f'= "{word}"' in page
        and "today was ••••" in page
        and page.count("dragon") == 2 * (word == "dragon")
    )
    # Words that imitate the site's repeat neither uncover it nor show which guess is right.
    gated.fill(selector="#e", text=f"your key today was {word}")
    assert gated.snapshot()["page"].count("your key today was ••••") == 2
    gated.fill(selector="#q", text=word)
    found = gated.press(key="Enter")
    assert found["url"].endswith(f"?q={word}") and f"Results for {word}" in found["page"]
    assert "••••" not in readings(gated)
    assert "today was ••••" in gated.open(WELCOME)


@pytest.mark.slow
def test_django_admin_with_a_password_that_is_one_of_its_words(gated, person, tmp_path):
    with running_admin(tmp_path, password="group") as admin:
        gated.navigate(url=admin.url)
        person.type(USER)
        person.press("Tab")
        person.type("group")
        person.press("Enter")
        assert gated.wait_for(text="Site administration")["ok"]
        posts = [line for line in gated.network()["requests"].splitlines() if "POST" in line]
        assert "password=••••" in gated.network(id=posts[0].split()[0])["request_body"]
        gated.answering()
        replies = [gated.click(name="Groups"), gated.click(name="Add group")]
        assert "Select group to change" in replies[0]["page"] and replies[1]["url"].endswith("/auth/group/add/")
        replies += [gated.fill(name="Name", text="Night group"), gated.click(name="Save")]
        replies += [gated.fill(selector="#searchbar", text="group"), gated.press(key="Enter"), gated.extract()]
        assert admin.groups() == ["Night group"] and replies[-2]["url"].endswith("?q=group")
        assert "••••" not in json.dumps(replies, ensure_ascii=False)
        asked = gated.answering(approve=False)
        assert gated.js("[...document.querySelectorAll('#result_list tbody a')].map((a) => a.textContent)") == [
            "Night group"
        ]
        assert not asked and gated.eval(expression="typeof django")["code"] == "denied"
