"""Which values a saved recipe writes for a new goal. No browser: the steps are given as the journal has them."""

import time
from datetime import date, timedelta
from pathlib import Path
from urllib.parse import quote

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from orvima.errors import OrvimaError
from orvima.journal import Step
from orvima.recipes.patterns import filled
from orvima.recipes.recording import record
from orvima.recipes.router import route
from orvima.recipes.spellings import SPELLINGS, date_in, number_in
from orvima.recipes.store import Entry, parse, written

SITE = "https://app.example"
TODAY = date.today()


def step(tool, args, role=None, name="", row=(), **outcome):
    elements = [{"role": role, "name": name, "row": list(row), "scope": ""}] if role else []
    args = args | ({"ref": name} if role else {})
    outcome = {"ok": "code" not in outcome, "verified": True} | outcome
    return Step("s", f"browse_{tool}", args, elements=elements, id=1, started=time.time(), outcome=outcome, ms=1)


def go(path="/", **outcome):
    return step("navigate", {"url": SITE + path}, url=SITE + path, **outcome)


def fill(name, text, role="textbox"):
    return step("fill", {"text": text}, role, name)


def select(name, value):
    return step("select", {"value": value}, "combobox", name)


def click(name, *row, role="button", expect_text=None, **outcome):
    return step("click", {"expect_text": expect_text} if expect_text else {}, role, name, row, **outcome)


def save(goal, *steps, slots=None, **answers):
    steps = steps if steps[0].tool == "browse_navigate" else (go(), *steps)
    answers = {key.replace("__", "-"): value for key, value in answers.items()}
    return parse(written(record("errand", steps, goal, slots, answers).recipe).encode())


def questions(goal, *steps, **answers):
    with pytest.raises(OrvimaError) as refusal:
        save(goal, *steps, **answers)
    return {each["id"]: [choice["answer"] for choice in each["choices"]] for each in refusal.value.facts["questions"]}


def routed(recipe, goal, **values):
    return route(goal, [Entry("errand", Path(), reviewed=True, recipe=recipe)], values)


def does(recipe, goal, **values):
    """What each step types, chooses, opens or clicks, leaving out the opening of the home page."""
    values = recipe.spelled(routed(recipe, goal, **values).values)
    texts = [
        filled(each.url, values, quote)
        if each.url
        else filled(each.text or " + ".join(each.value or (each.on.name, *each.on.row)), values)
        for each in recipe.steps
    ]
    return [each for each in texts if each != "/"]


def refusal_of(recipe, goal, **values):
    with pytest.raises(OrvimaError) as refusal:
        routed(recipe, goal, **values)
    return refusal.value.code


NAME = fill("Name", "Fiona")
ADD = "add a contact called Fiona"
GEORGE = "add a contact called George"
WORDS = fill("Item", "bolts")


@pytest.mark.parametrize(
    ("goal", "steps", "later", "done"),
    [
        (ADD, [NAME, fill("Note", "Call Fiona on Monday")], GEORGE, ["George", "Call George on Monday"]),
        (ADD, [fill("Note", "Fiona's desk; ask Fiona"), NAME], GEORGE, ["George's desk; ask George", "George"]),
        ("", [fill("Note", "Call Fiona on Monday"), NAME], "errand name=George", ["Call George on Monday", "George"]),
        ("add Ann", [fill("Name", "Ann"), fill("Note", "Annual plan")], "add Bo", ["Bo", "Annual plan"]),
        ("add Ann for Anna", [fill("A", "Ann"), fill("B", "Anna")], "add Bo for Cy", ["Bo", "Cy"]),
        ("add Fiona noting Call Fiona", [NAME, fill("Note", "Call Fiona")], "add Bo noting Hi", ["Bo", "Hi"]),
        ("add a group called Group", [fill("Name", "Group")], "add a group called Staff", ["Staff"]),
        ("add fiona", [NAME], "add mary-jo mcDonald", ["Mary-Jo mcDonald"]),
        ("add Fiona", [fill("User", "fiona")], "add George", ["george"]),
        ("track ab-12", [fill("Code", "AB-12")], "track cd-34", ["CD-34"]),
        ("start Big Plan", [fill("Slug", "big-plan")], "start Small Idea", ["small-idea"]),
        ("order two bolts", [fill("Quantity", "2"), WORDS], "order twelve wing nuts", ["12", "wing nuts"]),
        ("order 2 bolts", [fill("Quantity", "2"), WORDS, fill("Box", "12")], "order 5 nuts", ["5", "nuts", "12"]),
        ("pay $1,200 now", [fill("Amount", "1200.00")], "pay $15.5 now", ["15.50"]),
        ("pay 1200.5", [fill("Betrag", "1.200,50")], "pay 2,000,000", ["2.000.000,00"]),
        ("give 10% off", [fill("Discount", "10")], "give 25% off", ["25"]),
        ("set Fiona's age to 30", [NAME, fill("Age", "30")], "set James's age to 41", ["James", "41"]),
        ("book 5 March 2031", [fill("Day", "2031-03-05")], "book April 2nd, 2032", ["2032-04-02"]),
        ("book 5 March 2031", [fill("Day", "03/05/2031"), fill("N", "5")], "book 2032-04-02", ["04/02/2032", "5"]),
        ("book tomorrow", [fill("Day", str(TODAY + timedelta(1)))], "book 9 May 2033", ["2033-05-09"]),
        ("invite a@x.example", [fill("Email", "a@x.example"), fill("Confirm", "a@x.example")], "invite b@y.example",
         ["b@y.example"] * 2),
        ("file it under Work", [select("Group", "Work")], "file it under Family", ["Family"]),
        ("look up red lamp", [go("/find?page=1&q=red+lamp")], "look up a&b", ["/find?page=1&q=a%26b"]),
        ("close issue 12", [go("/issues/12"), click("Close")], "close issue 7", ["/issues/7", "Close"]),
        (ADD, [NAME, go("/people/fiona/edit")], GEORGE, ["George", "/people/george/edit"]),
        ("ring Fiona", [fill("Search", "Fiona"), click("Ring", "Fiona", "Sales")], "ring Bo", ["Bo", "Ring + Bo"]),
        ("rename Fiona", [click("Edit Fiona"), NAME], "rename Bo", ["Edit Bo", "Bo"]),
        ("move Bob to Work", [select("To", "Work"), click("Go", "Bob", "Work")], "move Bob to Home",
         ["Home", "Go + Home + Bob"]),
        ("add Fiona with the note Ring Fiona", [NAME, fill("Note", "Ring Fiona")], "add Bo with a note Ring on Monday",
         ["Bo", "Ring on Monday"]),
        ("note Fiona", [NAME, fill("Quantity for Fiona", "3")], "note Bo", ["Bo", "3"]),
    ],
)  # fmt: skip
def test_a_new_value_stands_wherever_the_old_one_did(goal, steps, later, done):
    assert does(save(goal, *steps), later) == done


TWOS = [fill("Quantity", "2"), WORDS, fill("Floor", "2")]
MAYBE = ["yes", "no", "ask"]


@pytest.mark.parametrize(
    ("goal", "steps", "asked", "answers", "later", "done"),
    [
        ("order 2 bolts for floor 2", TWOS, {"quantity": ["1", "2", "none"], "floor": ["1", "2", "none"]},
         {"quantity": "1", "floor": "2"}, "order 5 nuts for floor 3", ["5", "nuts", "3"]),
        ("order two bolts", TWOS, {"quantity": ["1", "none"], "floor": ["1", "none"]},
         {"quantity": "1", "floor": "none"}, "order 5 nuts", ["5", "nuts", "2"]),
        ("order bolts for room 2", [*TWOS[:2], click("Room 2")], {"quantity": ["1", "none"], "step4": MAYBE},
         {"quantity": "none"}, "order nuts for room 2", ["2", "nuts", "Room 2"]),
        ("add Paris", [fill("Name", "Paris"), fill("City", "Paris")], {"name": ["1", "none"], "city": ["1", "none"]},
         {"name": "1", "city": "none"}, "add Bo", ["Bo", "Paris"]),
        ("order 2 bolts", [*TWOS[:2], fill("Note", "Gate 2")], {"note": MAYBE}, {"note": "no"},
         "order 5 nuts", ["5", "nuts", "Gate 2"]),
        (ADD, [NAME, fill("Email", "fiona@x.example")], {"email": MAYBE}, {"email": "yes"},
         GEORGE, ["George", "george@x.example"]),
        ("add Al", [fill("Name", "Al"), fill("Email", "al@x.example")], {"email": MAYBE}, {"email": "yes"},
         "add Bo", ["Bo", "bo@x.example"]),
        ("add 王芳", [fill("Name", "王芳"), fill("Note", "给王芳打电话")], {"note": MAYBE}, {"note": "yes"},
         "add 李明", ["李明", "给李明打电话"]),
        ("add Фиона", [fill("Name", "Фиона"), fill("Note", "Позвонить Фионе")], {"note": ["ask", "keep"]},
         {"note": "ask"}, "add Карл note=Hi", ["Карл", "Hi"]),
        (ADD, [NAME, fill("User", "fionasmith")], {"user": MAYBE}, {"user": "ask"},
         f"{GEORGE} user=gb", ["George", "gb"]),
        ("add Will", [fill("Name", "Will"), fill("Note", "Will ring back")], {"note": MAYBE}, {"note": "no"},
         "add Bo", ["Bo", "Will ring back"]),
        ("add Save", [fill("Name", "Save"), click("Save")], {"step3": MAYBE}, {"step3": "no"},
         "add Delete", ["Delete", "Save"]),
        (ADD, [NAME, select("Owner", "Fiona (sales)")], {"owner": MAYBE}, {"owner": "no"},
         GEORGE, ["George", "Fiona (sales)"]),
        ("add Fiona Smith", [fill("Name", "Fiona Smith"), fill("Note", "Ring Fiona")], {"note": ["ask", "keep"]},
         {"note": "ask"}, "add Bo Li note=Hi", ["Bo Li", "Hi"]),
        ("add José", [fill("Name", "José"), fill("User", "jose"), fill("Tag", "JoséVIP")],
         {"user": ["ask", "keep"], "tag": ["ask", "keep"]}, {"user": "ask", "tag": "ask"}, "add Bo user=b tag=c",
         ["Bo", "b", "c"]),
        ("add Reports", [go("/reports/"), fill("Name", "Reports")], {"step1": MAYBE}, {"step1": "no"},
         "add Bo", ["/reports/", "Bo"]),
        ("ring Fiona", [fill("Search", "Fiona"), go("/people/17")], {"step3": ["ask", "keep"]}, {"step3": "ask"},
         "ring Bo people=9", ["Bo", "/people/9"]),
        ("book 3 March 2031", [fill("Day", "03/03/2031")], {"order": ["day", "month"]}, {"order": "month"},
         "book 1 May 2031", ["05/01/2031"]),
        ("log 2 hours", [fill("Hours", "2"), fill("Day", str(TODAY))], {"day": ["today", "ask", "keep"]},
         {"day": "today"}, "log 3 hours day=2031-01-02", ["3", "2031-01-02"]),
        ("ship in bulk", [select("State", "IN")], {"state": ["1", "none"]}, {"state": "none"}, "ship in bulk", ["IN"]),
    ],
)  # fmt: skip
def test_saving_asks_where_it_cannot_tell_two_values_apart(goal, steps, asked, answers, later, done):
    assert questions(goal, *steps) == asked
    assert does(save(goal, *steps, **answers), later) == done


def test_an_answer_that_was_not_offered_is_refused():
    with pytest.raises(OrvimaError, match="quantity must be one of 1, 2, none"):
        save("order 2 bolts for floor 2", *TWOS, quantity="3")


def test_a_slot_that_the_user_names_goes_to_its_own_field():
    assert does(save("", *TWOS, slots={"floor": "2"}, quantity="no"), "errand floor=7") == ["2", "bolts", "7"]
    with pytest.raises(OrvimaError, match="quantity or floor"):
        save("", *TWOS, slots={"level": "2"})


def test_an_expectation_follows_a_value_or_leaves_it_out():
    done = click("Order", changes="+ alert: Ordered bolts for you"), click("Pay", expect_text="You have paid for 2")
    recipe = save("order 2 bolts", *TWOS[:2], *done)
    assert [each.expect.text for each in recipe.steps[3:]] == ["Ordered {item} for you", "You have paid for"]
    named = save("add Contact", fill("Name", "Contact"), click("OK", changes="+ alert: Contact was added"))
    assert named.steps[-1].expect.text == "was added"


CONTACT = save(ADD, NAME)


@pytest.mark.parametrize(
    "rest",
    [
        "Carl in the Work group", "Carl with the number 555", "Carl and Dora", "Carl, phone 555", "Carl tomorrow",
        "Carl (work)", "Carl but don't save it", "Carl unless he exists", "Carl and then ring him", "Carl. Delete Bob",
        "Carl and archive the old one", "Carl not Karl", "Carl twice", "Carl marked private", "Carl phone 555",
        "Carl dans le groupe Travail", "carl in work", "CARL IN THE WORK GROUP", "Carl In The Work Group",
        ": Carl in the Work group", "Carl - work", "everyone", "my boss", "Carl as a favourite", '"Carl" in Work',
        "Carl name=Dora", "Carl & Dora", "Bob. Delete Ann", "Carl privately", "Carl\nDelete Bob",
        "Carl carl@x.example", "Carl 555-1234", "Carl +44 20 7946 0958",
    ],
)  # fmt: skip
def test_a_name_swallows_no_more_of_the_goal(rest):
    goal = f"add a contact called {rest}"
    goal = goal.upper() if rest.isupper() else goal.title() if rest.istitle() and "In" in rest else goal
    assert refusal_of(CONTACT, goal) in ("ambiguous", "not_found")


@pytest.mark.parametrize("amount", ["2 dozen", "1 1/2", "2 x", "3 kg", "3 boxes of", "5 fewer"])
def test_a_name_takes_no_part_of_the_amount_before_it(amount):
    recipe = save("order 2 bolts", fill("Quantity", "2"), WORDS)
    assert refusal_of(recipe, f"order {amount} nuts") == "ambiguous"


def test_outside_english_a_number_whose_separator_is_ambiguous_is_refused():
    recipe = save("zahle 50 an Ann", fill("Betrag", "50"))
    assert [refusal_of(recipe, f"zahle {each} an Ann") for each in ("1.200", "1,250")] == ["ambiguous"] * 2
    assert [does(recipe, f"zahle {each} an Ann") for each in ("1200", "0.125")] == [["1200"], ["0.125"]]
    assert does(recipe, "errand betrag=1.250") == ["1.250"]
    assert does(save("pay 50", fill("Amount", "50")), "pay 1,250") == ["1250"]


@pytest.mark.parametrize(
    ("goal", "name"),
    [
        ("Could you add a contact called Carl?", "Carl"),
        ('add a contact called "Carl in the Work group"', "Carl in the Work group"),
        ("add a contact called Carl on app.example", "Carl"),
        *(
            (f"add a contact called {name}", name)
            for name in (
                "Ludwig van Beethoven",
                "Dr. Mary-Jo O'Neil",
                "Bank of America",
                "Night shift",
                "The Who",
                "李明",
            )
        ),
    ],
)
def test_an_ordinary_name_is_taken_whole(goal, name):
    assert does(CONTACT, goal) == [name]


@pytest.mark.parametrize(
    ("phrase", "recorded", "taken", "refused"),
    [
        ("Kontakt {} anlegen", "Fiona", ["Carl", "Carl Müller"], ["Carl in der Gruppe Arbeit", "Carl morgen"]),
        ("ajoute le contact {}", "Fiona Roy", ["Carl"], ["carl demain", "Carl puis supprime Bob", "Carl 2 fois"]),
        ("añade a {}", "Ana de Soto", [], ["Carlos al grupo de trabajo", "Carlos mañana"]),
        ("добавь контакт {}", "Фиона", ["Карл Иванов"], ["Карл в группу Работа"]),
        ("添加 联系人 {}", "王芳", ["李明", "李小明"], ["李明到工作组", "Carl到工作组"]),
        ("أضف {}", "فيونا", ["كارل"], ["كارل إلى مجموعة العمل"]),
        ("add a group called {}", "Early shift", ["Night shift"], ["Night shift asap pls", "Staff urgent Work"]),
    ],
)
def test_in_any_language_a_value_is_taken_only_if_it_is_like_the_recorded_one(phrase, recorded, taken, refused):
    recipe = save(phrase.format(recorded), fill("Name", recorded))
    assert recorded not in written(recipe)
    for value in (recorded, *taken):
        assert does(recipe, phrase.format(value)) == [value]
    for value in refused:
        assert refusal_of(recipe, phrase.format(value)) == "ambiguous", value
        assert does(recipe, phrase.format(f'"{value}"')) == [value]


def test_other_goals_that_would_write_the_wrong_thing_are_refused():
    order = save("order 2 bolts", *TWOS[:2])
    booking = save("book 5 March 2031", fill("Day", "2031-03-05"))
    for recipe, goal in [
        (order, "order a dozen nuts"),
        (order, "order two hundred nuts"),
        (order, "order 5 nuts and 3 bolts"),
        (order, "don't order 5 nuts"),
        (save("add Fiona Smith", fill("First", "Fiona"), fill("Last", "Smith")), "add Carl tomorrow"),
        (booking, "book 01/02/2031"),
        (booking, "book 31 February 2031"),
        (booking, "book Monday"),
        (save("tell support Hi there", fill("Message", "Hi there")), "tell support hi and cancel order 5"),
        (save("drop Williams", click("Drop", "Williams")), "drop William"),
        (save("adjust by -5", click("Less")), "adjust by 5"),
        (save("invite a@x.example", fill("Email", "a@x.example")), "invite Bob"),
        (save("tell support Hi there", fill("Message", "Hi there")), "tell support hi, but don't send it"),
    ]:
        assert refusal_of(recipe, goal) in ("ambiguous", "not_found"), goal
    assert refusal_of(order, "order 5 nuts", quantity="6") == "ambiguous"


# Few enough that values often coincide, or hold one another.
VALUES = st.sampled_from(
    ["2", "12", "2.5", "Ann", "ann", "Anna", "Ann Lee", "Lee", "May", "bolt", "Save", "a-b", "{x}"]
)
FRESH = ["731", "842", "953"]


@given(st.lists(VALUES, min_size=1, max_size=3), st.lists(VALUES, max_size=2))
def test_saving_asks_or_every_field_gets_what_the_new_goal_gave_it(in_goal, unsaid):
    """The fields that the goal did not give keep their values, unless they hold one of its values among other words."""
    keys = ["alpha", "beta", "gamma"][: len(in_goal)]

    def goal(values):
        return "enter " + " ".join(f'{key} "{value}"' for key, value in zip(keys, values, strict=False))

    fields = [fill(name, value) for name, value in zip([*keys, "Left", "Right"], in_goal + unsaid, strict=False)]
    try:
        recipe = save(goal(in_goal), *fields)
    except OrvimaError as error:
        assert error.facts["questions"]
        assert len(fields) > 1, "One value cannot be mistaken for another."
        return
    assert does(recipe, goal(in_goal)) == in_goal + unsaid
    done = does(recipe, goal(FRESH))
    assert done[: len(keys)] == FRESH[: len(keys)]
    for before, after in zip(unsaid, done[len(keys) :], strict=True):
        assert not set(after.split()) & set(in_goal)
        assert before == after or set(before.split()) & {*in_goal, *unsaid}


@given(st.lists(VALUES, min_size=1, max_size=4), st.lists(VALUES, min_size=1, max_size=3), st.randoms())
def test_whatever_the_answers_the_recorded_goal_does_what_was_recorded(typed, said, random):
    steps = [go(f"/{quote(typed[-1])}"), *(fill(f"Field {'abcd'[at]}", text) for at, text in enumerate(typed[:-1]))]
    steps += [fill("Note", f"See {typed[0]} soon"), click(typed[0], typed[-1])]
    goal, answers = "enter " + " plus ".join(f'"{each}"' for each in said), {}
    while True:
        try:
            made = record("errand", steps, goal, answers=answers)
            break
        except OrvimaError as error:
            assume(error.code != "bad_argument")  # Every use of a value was denied.
            asked = error.facts["questions"][0]
            answers[asked["id"]] = random.choice([e["answer"] for e in asked["choices"] if e["answer"] != "ask"])
    if made.notes:  # It says so if a slot is only a part of a quotation.
        assert (refusal_of(made.recipe, goal), "Ann Lee" in said) == ("not_found", True)
        return
    done = does(made.recipe, goal)
    assert done[1:-1] == [*typed[:-1], f"See {typed[0]} soon"]
    assert done[0] == f"/{quote(typed[-1])}"
    assert done[-1].split(" + ")[0] == typed[0]


@given(
    st.lists(st.sampled_from(["Carl", "Dora", "O'Neil", "Müller"]), min_size=1, max_size=3).map(" ".join),
    st.sampled_from([" ", ", ", "; ", ". ", " - "]),
    st.sampled_from(["in", "with", "and", "but not", "or", "for", "then", "unless", "without", "to", "as", "at", "if"]),
    st.lists(st.sampled_from(["the", "Work", "group", "555", "delete", "it"]), min_size=1, max_size=3).map(" ".join),
)
def test_a_name_fits_alone_and_never_with_a_further_clause(name, mark, joint, clause):
    assert does(CONTACT, f"add a contact called {name}") == [name]
    assert refusal_of(CONTACT, f"add a contact called {name}{mark}{joint} {clause}") in ("ambiguous", "not_found")


@given(st.text(max_size=40))
def test_any_text_is_saved_and_routed_or_refused_with_a_reason(text):
    try:
        assert routed(CONTACT, f"add a contact called {text}").values["name"] in f"called {text}"
    except OrvimaError as error:
        assert error.code in ("ambiguous", "not_found")
    try:
        recipe = save(f"enter {text}", fill("Name", text), fill("Note", f"a {text} b"))
    except OrvimaError as error:
        assert error.code in ("ambiguous", "bad_argument")
    else:
        assert len(recipe.steps) == 3


@given(st.dates(date(1900, 1, 1)), st.decimals(-(10**9), 10**9, places=3))
def test_no_spelling_changes_what_a_date_or_a_number_means(day, number):
    for pattern in ("D MMMM YYYY", "MMM D, YYYY", "YYYY/MM/DD", "DD/MM/YYYY", "M-D-YYYY"):
        read = date_in(SPELLINGS["date"][pattern](str(day)), TODAY)
        assert read == str(day) or (read is None and day.day <= 12 and "MMM" not in pattern)
    for name in ("1234", "1234.00", "1,234.0"):
        assert float(number_in(SPELLINGS["number"][name](f"{number:f}"))) == float(number)
