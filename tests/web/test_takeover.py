"""In a takeover the viewport is a browser: it has a toolbar, lists and pickers, dialogs and pop-ups."""

import base64
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.django_admin import PASSWORD, USER, running_admin
from tests.support.users_browser import eventually
from tests.web.support import serving
from tests.web.takeover import FILE, FRUIT, ROWS, Helper, sign_in_button

CLICK = [{"type": kind, "x": 100, "y": 20} for kind in ("down", "up")]


@pytest.fixture
def person(served, web, session, site):
    yield Helper(web, served, session, site)
    assert "error" not in web.console().get("messages", "").replace("error: Failed to load resource", "")


@pytest.fixture
def taken(api, session, site, person):
    """Opens a page, which the person takes over. Gives its URL."""

    def take(html):
        url = site.page(ROWS + html)
        assert api.call(session, "navigate", url=url)["ok"]
        person.takes_over()
        return url

    return take


@pytest.fixture
def paused(api, session, site):
    """Like `taken`, with no dashboard. Gives a function that sends input."""

    def take(html):
        site.route("/told", status=204)
        assert api.call(session, "navigate", url=site.page(ROWS + html))["ok"]
        api.steer(session, "pause")
        return lambda *events: api.post(f"/sessions/{session}/input", events=events).json()

    return take


def test_a_wrong_link_is_left_by_back_and_the_address_bar_obeys_the_url_policy(person, taken, served, site):
    wrong, other = site.page("Wrong", path="/wrong"), site.page("Other", path="/other")
    first = taken(f"<a href={wrong}>Link</a>")
    person.clicks_row(0)
    person.is_at(wrong)
    person.clicks('button "Back"')
    person.is_at(first)
    person.presses("Alt+ArrowRight")
    person.is_at(wrong)
    person.presses("Control+l")
    person.web.type(text=other.removeprefix("http://") + "\n")
    person.is_at(other)
    person.clicks('button "Reload"')
    eventually(lambda: len(site.requests("GET", "/other")) == 2)
    hop = site.route("/hop", status=302, headers={"Location": served.origin})
    for url, refusal in (("file:///etc/hosts", "Only http and https"), (hop, "is Orvima itself")):
        person.web.fill(selector=".toolbar input", text=url)
        person.presses("Enter")
        person.sees(refusal)
    person.is_at(other)


@pytest.mark.slow
def test_a_form_is_sent_again_only_when_confirmed_and_a_slow_page_can_be_stopped(person, taken, site):
    slow = site.route("/slow", hold=threading.Event())
    paid = site.route("/pay", f"{ROWS}<a href={slow}>Slow</a>")
    taken("<form method=post action=/pay><button style=width:200px;height:40px>Pay</button></form>")
    person.clicks_row(0)
    person.is_at(paid)
    person.presses("F5")
    person.clicks('button "Dismiss"')
    person.clicks_row(0)
    person.clicks('button "Stop loading"')
    person.is_at(paid)
    assert len(site.requests("POST", "/pay")) == 1
    person.clicks('button "Reload"')
    site.route("/pay", f"{ROWS}<script>tell('again')</script>")
    person.clicks('button "Send again"')
    assert person.told() == "again" and len(site.requests("POST", "/pay")) == 2


def test_a_dropdown_in_another_sites_frame_shows_its_list_and_takes_pointer_and_keys(person, taken, site):
    inner = site.page(ROWS + FRUIT, host="localhost")
    taken(f"<div></div><iframe src={inner} style=border:0></iframe>")
    person.clicks_row(1)
    assert person.sees_list() == ["Apple", "Banana", "Cherry", "Peach", "Plum"]
    top = person.web.js("document.querySelector('.picker').getBoundingClientRect().top")
    assert top == pytest.approx(person.point(0, 80)["y"], abs=2)
    person.clicks('option "Peach"')
    assert person.told() == "p"
    for keys, value in ((["Home", "ArrowDown", "Enter"], "c"), (["End", "Escape"], None), (["p", "l", "Enter"], "pl")):
        person.presses("Space")
        person.sees_list()
        person.presses(*keys)
        assert not value or person.told() == value


@pytest.mark.slow
def test_suggestions_a_date_a_colour_and_a_file_are_chosen_in_the_dashboard(person, taken, tmp_path):
    taken(f"""<input list=towns><input type=date><input type=color>{FILE}
      <datalist id=towns><option>Leeds<option>Lyon<option>Oslo</datalist>""")
    person.clicks_row(0)
    assert person.sees_list() == ["Leeds", "Lyon", "Oslo"]
    person.presses("y")
    person.sees("Oslo", gone=True)
    person.presses("ArrowDown", "Enter")
    assert person.told() == "Lyon"
    for row, kind, value in ((1, "date", "2031-02-03"), (2, "color", "#12ab34")):
        person.clicks_row(row, x=186)
        person.until(f"document.querySelector('.picker [type={kind}]')")
        assert person.web.fill(selector=".picker input", text=value)["ok"]
        person.clicks('button "Set"')
        assert person.told() == value
    (file := tmp_path / "żółw.txt").write_text("Slow", encoding="utf-8")
    person.clicks_row(3)
    person.sees("The page asks for a file")
    assert person.web.set_files(selector=".dialog .primary", paths=[str(file)])["ok"]
    assert person.told() == ["żółw.txt", "Slow"]
    person.sees("The page asks for a file", gone=True)


def test_a_prompt_has_the_keyboard_and_gives_it_back(person, taken):
    taken("<button onclick=\"tell(prompt('Your name?', 'Ann'))\">Ask</button>")
    person.clicks_row(0)
    for keys, answer in ((["B", "o", "Enter"], "Bo"), (["Escape"], None), (["Enter"], "Ann")):
        person.until("document.activeElement.ariaLabel === 'Your answer'")
        person.presses(*keys)
        assert person.told() == answer
        person.until("document.activeElement.className === 'keys'")
        if answer != "Ann":
            person.presses("Enter")


def test_a_sign_in_pop_up_is_followed_and_left_and_then_the_view_follows_the_agent(person, api, session, site):
    api.call(session, "navigate", url=site.page("<title>Other</title>"))
    api.call(session, "open_tab", url=(url := site.page(ROWS + sign_in_button(site))))
    with ThreadPoolExecutor() as pool:
        asking = pool.submit(api.call, session, "ask_human", message="Please sign in")
        person.sees("Please sign in")
        person.web.click(selector=".approval footer button:first-child")
        person.is_at(url)
        person.clicks_row(0)
        person.sees_pop_up()
        person.clicks('button "Close pop-up"')
        person.is_at(url)
        person.signs_in(0, url)
        person.until("!document.querySelector('.approval :is(:disabled, [aria-disabled])')")
        person.clicks('button "Done"')
        assert asking.result()["ok"]
    api.call(session, "snapshot", tab="t1")
    person.until("document.querySelector('.single .address b').textContent === 'Other'")


@pytest.mark.slow
def test_a_pop_up_says_why_it_was_refused_and_a_dialog_that_stops_it_is_shown(person, taken, served, site):
    hop = site.route("/hop", status=302, headers={"Location": served.origin})
    popup = site.page(f"{ROWS}<title>Provider</title><button onclick=\"opener.alert('Welcome')\">Go</button>")
    url = taken("".join(f"<button onclick=\"window.open('{each}')\">Open</button>" for each in (hop, popup)))
    person.clicks_row(0)
    person.sees("is Orvima itself")
    person.clicks('button "Close pop-up"')
    person.is_at(url)
    person.clicks_row(1)
    person.sees_pop_up()
    person.clicks_row(0)
    person.sees("Welcome")


def test_a_list_is_not_offered_where_the_page_draws_or_withholds_it(paused, api, session):
    send = paused(FRUIT)
    assert send(*CLICK)["picker"]["kind"] == "list"
    select = "document.querySelector('select')"
    for change in ("disabled = true", "size = 3", "onmousedown = () => false"):
        api.steer(session, "resume")
        send = paused(f"{FRUIT}<script>{select}.{change}</script>")
        assert send(*CLICK) == {"ok": True}, change


@pytest.mark.parametrize(
    "html, kind",
    [
        (f"<div><template shadowrootmode=open><style>* {{ width: 200px; height: 40px }}</style>{FRUIT}</template></div>", "list"),
        (f"<div onmousedown=event.stopPropagation()><style>select {{ width: 200px; height: 40px }}</style>{FRUIT}</div>", "list"),
        ("<button onclick=start.showPicker()>When</button><input id=start type=time>", "time"),
        ("<label for=hue>Colour</label><input id=hue type=color>", "color"),
    ],
)  # fmt: skip
def test_a_picker_is_found_however_it_is_opened(paused, html, kind):
    assert paused(html)(*CLICK)["picker"]["kind"] == kind


@pytest.mark.parametrize(
    ("html", "choice", "value"),
    [
        (FRUIT, 4, "pl"),
        ("<select><option>—<option selected>b</select>", 0, "—"),
        ("<input list=towns><datalist id=towns><option>Leeds<option>Lyon</datalist>", 1, "Lyon"),
        ("<input type=date value=2030-01-01 onclick=showPicker()>", "2031-01-31", "2031-01-31"),
    ],
)
def test_a_choice_is_real_input_and_the_page_hears_nothing_else(paused, api, session, html, choice, value):
    hears = "document.addEventListener(type, (e) => heard.append(`${type} ${e.target.value} ${e.isTrusted};`))"
    send = paused(f"{html}<p id=heard></p><script>for (const type of ['keydown', 'input', 'change']) {hears}</script>")
    picker = send(*CLICK)["picker"]["id"]
    assert send({"type": "choose", "picker": picker, "choice": choice})["ok"]
    assert f"\ninput {value} true;change {value} true;\n" in api.call(session, "snapshot")["page"] + "\n"


def test_a_choice_that_cannot_be_made_is_refused_with_its_cause(paused, site):
    send = paused(FRUIT + FILE)
    picker = send(*CLICK)["picker"]["id"]
    file = {"name": "a.txt", "data": base64.b64encode(b"a").decode()}
    for event, cause in (
        ({"type": "choose", "picker": picker, "choice": 1}, "does not offer"),
        ({"type": "choose", "picker": picker, "choice": 99}, "does not offer"),
        ({"type": "choose", "picker": picker, "choice": "Peach"}, "does not take"),
        ({"type": "choose", "picker": "other", "choice": 0}, "has gone"),
        ({"type": "files", "files": [file]}, "not asking"),
        ({"type": "files", "files": [file | {"data": "%"}]}, "base64"),
        ({"type": "back"}, "no earlier page"),
        ({"type": "navigate", "url": "javascript:tell(1)"}, "Only http"),
        ({"type": "close"}, "that a page has opened"),
    ):
        assert cause in send(event)["error"], event
    assert not site.requests("POST", "/told")


@pytest.mark.slow
def test_the_address_bar_keeps_to_the_allowed_sites(home, site):
    with serving(home, "--allow-site", "127.0.0.1") as served, served.human.session() as session:
        api = served.human
        api.call(session, "navigate", url=site.page("Here"))
        api.steer(session, "pause")
        elsewhere = {"type": "navigate", "url": site.page("There", path="/there", host="localhost")}
        assert "not among the sites" in api.post(f"/sessions/{session}/input", events=[elsewhere]).json()["error"]
        assert not site.requests("GET", "/there")


@pytest.mark.slow
def test_a_person_signs_in_to_django_and_picks_an_action_from_its_dropdown(person, api, session, tmp_path):
    with running_admin(tmp_path) as admin:
        api.call(session, "navigate", url=admin.url)
        person.takes_over()
        person.presses(*USER, "Tab", *PASSWORD, "Enter")
        person.is_at(admin.url)
        person.presses("Control+l")
        person.web.type(text=f"{admin.url}auth/user/\n")
        person.is_at(f"{admin.url}auth/user/")
        assert api.call(session, "wait_for", selector="select")["ok"]
        api.steer(session, "resume")
        select = "document.querySelector('select')"
        box = api.call(session, "eval", expression=f"{select}.getBoundingClientRect().toJSON()")["result"]
        person.takes_over()
        person.web.click_at(**person.point(box["x"] + 10, box["y"] + 10))
        person.clicks('option "Delete selected users"')
        assert api.call(session, "wait_for", selector="select:has([value=delete_selected]:checked)")["ok"]
