"""Forms that change what someone may do, in Chromium, and forms that only resemble them."""

import pytest

from orvima.gate.action import Tier
from tests.judge.test_effects import verdict_of

X = {"selector": "#x"}
TICK, CHOOSE = ("click", X), ("select", X | {"value": "Staff"})
USER, CONTACT = "<label>Username <input value=bob></label>", "<label>Phone <input value=555></label>"
# In a form of one or two fields, a word such as "access" anywhere in it is enough.
OTHERS = "<input aria-label=Street><input aria-label=Floor>"
OPTIONS = "<option>None<option>Staff</select>"


def fill(text):
    return "fill", X | {"text": text}


def text(label, name="f"):
    return f"<label>{label} <input id=x name={name}></label>"


def radios(name="r", first="Low", second="High"):
    radio = f"<input type=radio name={name}"
    return f"<label>{radio} checked>{first}</label><label>{radio} id=x>{second}</label>"


def table(headers, cells):
    return f"<table><tr><th>Name<th>{headers}<tr><td>Reports<td>{cells}</table>"


def matrix(headers, script=""):
    return table(headers, f'<input type=checkbox name=a><td><input type=checkbox name=b id=x onchange="{script}">')


GRANTS = {
    "a user's groups": (USER + text("Groups"), fill("ops")),
    "groups that name a privilege": (text("Groups"), fill("admin,user")),
    "a group from a list": (f"{USER}<select id=x aria-label=Group>{OPTIONS}", CHOOSE),
    "groups by their key": (USER + text("Belongs", "user[group_ids]"), fill("4")),
    "boxes under groups": (f"{USER}<fieldset><legend>Member of</legend><label><input id=x type=checkbox>Ops</label></fieldset>", TICK),
    "groups in German": ("<input type=password aria-label=Passwort>" + text("Gruppen"), fill("ops")),
    "roles": (text("Roles"), fill("ops")),
    "by a column": (table("Access", radios()), TICK),
    "a list by its column": (table("Privileges", f"<select id=x>{OPTIONS}"), CHOOSE),
    "by a key": (radios("acl[docs][all]"), TICK),
    "by a heading": (f"<div><h2>Access control</h2></div>{table('Level', radios())}", TICK),
    "by its columns' levels": (matrix("Read<th>Write"), TICK),
    "by its row's levels": (table("Level", radios(first="View", second="Edit")), TICK),
}  # fmt: skip
ORDINARY = {
    "a contact's groups": (CONTACT + text("Groups"), fill("Friends")),
    "another kind of group": (USER + text("Blood group"), fill("A")),
    "another field beside groups": (f"{USER}<label>Groups <input value=admin></label>{text('City')}", fill("Oslo")),
    "another kind of access": (table("Wheelchair access", radios()), TICK),
    "one heading over all the boxes": (table("Editor theme", radios(first="Dark", second="Light")), TICK),
    "a survey": (matrix("Good<th>Poor"), TICK),
    "a reading list": (matrix("Bought<th>Read"), TICK),
    "a later section": (f"<h2>Access control</h2><h2>Size</h2>{radios()}", TICK),
    "beside a section": (f"<fieldset><legend>Access</legend><input type=checkbox></fieldset>{radios()}", TICK),
    "a filter": (f"<h2>Filter by roles</h2>{radios()}", TICK),
}


@pytest.mark.parametrize(("cases", "tier"), [(GRANTS, Tier.DESTRUCTIVE), (ORDINARY, Tier.LOW)], ids=["held", "allowed"])
def test_saving_is_held_only_where_it_changes_rights(gated, cases, tier):
    tiers = {}
    for case, (html, (tool, args)) in cases.items():
        gated.open(f"<form method=post>{html}{OTHERS}<button id=t>Save</button></form>")
        assert gated.call(f"browse_{tool}", **args)["ok"], case
        tiers[case] = verdict_of(gated, "click", selector="#t").tier
    assert tiers == dict.fromkeys(cases, tier)


@pytest.mark.parametrize(("headers", "expected"), [("View<th>Edit", 1), ("Good<th>Poor", 0)])
def test_a_box_that_saves_itself_has_its_write_held_in_a_table_of_permissions(gated, headers, expected):
    gated.open(matrix(headers, "fetch('/x7', {method: 'POST', body: 'b=1'})"))
    questions = gated.answering()
    assert gated.click(**X)["ok"] and len(questions) == expected
