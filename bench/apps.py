"""Steps on real apps. The time to find the next ref is not counted for any contender."""

import itertools

from bench.client import text_of
from tests.support.django_admin import PASSWORD, USER

_numbers = itertools.count(1)


def _ref(who, role, name, nth=0):
    return who.ref(text_of(who.read()), role, name, nth)


def django_admin(bench, who, url):
    who.open(url)
    who.fill(_ref(who, "textbox", "Username:"), USER)
    who.fill(_ref(who, "textbox", "Password:"), PASSWORD)
    who.until(who.enter(), "Recent actions")
    who.open(f"{url}auth/group/?q=nothing")
    for number in itertools.islice(_numbers, bench.repeats):
        name = f"Team {number}."
        link = _ref(who, "link", "Add group")
        bench.time("Django admin: open a form", who, who.click, link, wanted="Save and add another")
        field = _ref(who, "textbox", "Name:")
        bench.time("Django admin: fill", who, who.fill, field, name, wanted=name)
        save = _ref(who, "button", "Save")
        bench.time("Django admin: save", who, who.click, save, wanted="was added successfully")
        # The list is as short for the last contender as for the first.
        who.open(f"{url}auth/group/?q=nothing")


def todomvc(bench, who, url):
    who.open(url)
    for number in range(1, bench.repeats + 1):
        field = _ref(who, "textbox", "What needs to be done?")
        bench.time("React TodoMVC: fill", who, who.fill, field, f"Errand {number}.", wanted=f"Errand {number}.")
        bench.time("React TodoMVC: Enter", who, who.enter, wanted=f"Errand {number}.")
        box = _ref(who, "checkbox", None, -1)
        bench.time("React TodoMVC: tick", who, who.click, box, wanted=f"Clear completed ({number})")
