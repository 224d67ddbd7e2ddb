"""A click in the dashboard answers only what it was aimed at, and an approval is shown until it is used."""

import pytest

from tests.web.test_dashboard import Person

ORDER = """<h1>Basket {0}</h1><p>Total <b>${0}0.00</b></p><form method=post action=/order{0}><button>Place order</button></form>"""
ARMED = "!document.querySelector('button[aria-disabled]')"
PICTURES = "[...document.querySelectorAll('.approval figure')].every((each) => !each.hidden)"


@pytest.fixture
def api(hasty):
    return hasty.human


@pytest.fixture
def person(hasty, web):
    return Person(web, hasty.url)


@pytest.fixture
def orders(api, site):
    """Three sessions, each with an order that waits. Gives a function that repeats them and says which were bought."""

    def bought():
        for each in sessions:
            api.call(each, "click", selector="button")
        return [number for number in (1, 2, 3) if site.requests("POST", f"/order{number}")]

    with api.session() as first, api.session() as second, api.session() as third:
        for number, each in enumerate(sessions := (first, second, third), 1):
            site.route(f"/order{number}", status=204)
            api.call(each, "navigate", url=site.page(ORDER.format(number)))
        assert bought() == []
        yield bought


def middle(person, selector, index=-1):
    box = person.web.js(f"[...document.querySelectorAll({selector!r})].at({index}).getBoundingClientRect().toJSON()")
    return {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}


def press(person, point, count=1):
    for kind in ("mousePressed", "mouseReleased"):
        person.devtools("Input.dispatchMouseEvent", type=kind, button="left", clickCount=count, **point)


def key(person, name, code):
    for kind in ("keyDown", "keyUp"):
        person.devtools("Input.dispatchKeyEvent", type=kind, key=name, windowsVirtualKeyCode=code, text=chr(code))


def scroll_to_the_last_card(person):
    person.until(f"document.querySelectorAll('.approval').length === 3 && {PICTURES}")
    # The dashboard looks for moved buttons on a shorter timer, which therefore fires first.
    person.web.js("approvals.scrollTo(0, approvals.scrollHeight), new Promise((done) => setTimeout(done, 100))")
    person.until(ARMED)


def click_at_once_when(person, condition, point):
    """The page clicks, since only it is sure to be quicker than the arming on a busy machine."""
    person.web.js(f"""window.clicked = new Promise((done) => new MutationObserver((_, observer) => {{
      if (!({condition})) return;
      observer.disconnect();
      const target = document.elementFromPoint({point["x"]}, {point["y"]}).closest('button');
      target?.dispatchEvent(new PointerEvent('pointerdown'));
      target?.dispatchEvent(new MouseEvent('click', {{detail: 1}}));
      done(target?.textContent);
    }}).observe(document.body, {{childList: true, subtree: true}})), 0""")


def test_a_double_click_on_the_last_approve_buys_one_order(person, orders):
    scroll_to_the_last_card(person)
    point = middle(person, ".approval footer .primary")
    press(person, point)
    person.sees("Approved, waiting for the agent")
    person.until(ARMED)
    press(person, point, count=2)
    assert orders() == [3]


@pytest.mark.parametrize("button", ["Deny", "Approve"])
def test_a_card_that_slides_under_the_pointer_takes_no_click(person, orders, hasty, new_driver, runtime, button):
    other = Person(new_driver(person.web.dispatcher.settings, runtime), hasty.url)
    scroll_to_the_last_card(other)
    scroll_to_the_last_card(person)
    point = middle(person, ".approval footer button", -2 if button == "Deny" else -1)
    click_at_once_when(person, "approvals.children.length === 2", point)
    press(other, middle(other, ".approval footer button", -2))
    assert person.web.js("clicked") == button
    person.until(ARMED)
    assert len(hasty.human.get("/approvals").json()["approvals"]) == 2 and orders() == []


def test_a_double_click_on_pause_stays_paused(person, api, session):
    person.until("document.querySelector('.controls button')")
    point = middle(person, ".controls button", 0)
    click_at_once_when(person, "document.querySelector('.controls').textContent.includes('Resume')", point)
    press(person, point)
    assert person.web.js("clicked") == "Resume"
    person.until(ARMED)
    press(person, point, count=2)
    assert api.call(session, "control", action="resume")["code"] == "paused"
    key(person, "Enter", 13)
    person.sees("Paused by you", gone=True)


def test_a_key_that_is_held_down_on_pause_stays_paused(person, api, session):
    person.until("document.querySelector('.controls button')")
    person.web.js("document.querySelector('.controls button').focus()")
    key(person, "Enter", 13)
    person.sees("Paused by you")
    person.until(ARMED)
    person.web.js("clicks = 0; document.querySelector('.controls').onclick = () => clicks++; 0")
    person.devtools(
        "Input.dispatchKeyEvent", type="keyDown", key="Enter", windowsVirtualKeyCode=13, text="\r", autoRepeat=True
    )
    assert person.web.js("clicks") == 0 and api.steer(session, "status").json()["state"] == "paused"


def test_a_late_approval_is_shown_and_revoked_by_keyboard_and_the_transcript_agrees(person, api, session, site):
    api.call(session, "navigate", url=site.page(ORDER.format(9)))
    assert api.call(session, "click", selector="button")["code"] == "held"
    for button, shown in (("Approve", "Approved, waiting for the agent"), ("Revoke", "You approved, then revoked")):
        person.until(f"approvals.textContent.includes('{button}') && {PICTURES} && {ARMED}")
        person.web.js("document.querySelector('.approval a').focus()")
        while person.web.js("document.activeElement.textContent") != button:
            key(person, "Tab", 9)
        key(person, "Enter", 13)
        person.sees(shown)
        assert person.web.js("document.title") == "Orvima"
    person.clicks('button "What you were shown"')
    person.sees("$90.00")
    assert api.call(session, "click", selector="button")["code"] == "denied" and not site.requests("POST", "/order9")


def test_a_cards_picture_can_be_enlarged_and_closing_it_answers_nothing(person, orders):
    width = "document.querySelector('.approval img').clientWidth"
    person.until(f"document.querySelectorAll('.approval').length === 3 && {PICTURES}")
    small = person.web.js(width)
    press(person, middle(person, ".approval figure > button", 0))
    person.until(f"{width} > {2 * small} && document.querySelector('dialog[open] .marked').checkVisibility()")
    press(person, middle(person, "dialog[open] button"))
    person.until(f"{width} === {small} && !document.querySelector('dialog[open]')")
    assert orders() == []
