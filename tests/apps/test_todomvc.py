"""One app as many frameworks draw it. What each has stored says what happened."""

import json
from urllib.parse import urljoin

import pytest

from tests.support.packages import running_todomvc

FAST = ["react", "vanillajs"]
# Left out: those that need a server, a build or a CDN, those that no longer run (jquery, montage, stapes,
# vanilladart), dojo, which stores nothing until it is closed, and polymer, which does not store a toggle.
SLOW = """
    agilityjs ampersand angular-dart/web angularjs angularjs-perf angularjs_require atmajs backbone
    backbone_marionette backbone_marionette_require backbone_require batman canjs canjs_require chaplin-brunch/public
    closure componentjs cujo dijon duel/www emberjs epitome exoskeleton extjs_deftjs flight gwt kendo knockback
    knockoutjs knockoutjs_require lavaca_require maria mithril olives plastronjs puremvc ractive rappidjs
    react-backbone sammyjs serenadejs somajs somajs_require spine thorax thorax_lumbar/public troopjs_require
    typescript-angular typescript-backbone vue durandal enyo_backbone ariatemplates
"""
# These have no filters, apart from flight, whose own template throws when it filters an edited todo.
WITHOUT_FILTERS = {
    "angular-dart/web", "cujo", "dijon", "duel/www", "extjs_deftjs", "flight", "knockoutjs_require", "olives",
    "typescript-backbone",
}  # fmt: skip
CHECKBOX = 'checkbox "[^"]+"'
# A page of the app's origin, in a tab of its own. It reports the storage, so the app runs as it was published.
WITNESS = """<p>Watching</p><script>
  let sent = 0;
  onstorage = () => fetch("%s" + ++sent, {method: "POST", mode: "no-cors", body: JSON.stringify([sent, Object.values(localStorage)])});
</script>"""


def todos_in(value):
    """Each framework nests and names its records in its own way."""
    if isinstance(value, str) and value.startswith(("[", "{")):
        value = json.loads(value)
    if isinstance(value, dict):
        if title := next(
            (value[key] for key in ("title", "name", "text", "task", "content", "description") if key in value), None
        ):
            return {title: any(value.get(key) for key in ("completed", "complete", "done", "isCompleted"))}
        value = list(value.values())
    return {title: done for each in value for title, done in todos_in(each).items()} if isinstance(value, list) else {}


@pytest.fixture(params=[*FAST, *(pytest.param(name, marks=pytest.mark.slow) for name in SLOW.split())])
def app(request, agent, site):
    with running_todomvc(request.param, {"/witness": WITNESS % site.route("/stored/")}) as url:
        agent.do("navigate", url=urljoin(url, "/witness"))
        agent.do("open_tab", url=url)
        yield request.param


@pytest.fixture
def assert_stored(site):
    def check(expected):
        """Reports are numbered, and one may still be on its way."""
        while True:
            reports = [json.loads(body) for _, path, body, _ in list(site.received) if path.startswith("/stored/")]
            number, values = max(reports, default=(0, []))
            print("stored:", todos_in(values))
            if todos_in(values) == expected:
                return
            site.wait_for("POST", f"/stored/{number + 1}")

    return check


def point_at(agent, title):
    agent.read("find", text=title)
    return agent.ref(f'text|clickable "{title}"', row=title)


@pytest.mark.slow
def test_an_app_of_html_imports_has_drawn_when_its_tab_opens(agent):
    with running_todomvc("polymer") as url:
        assert "What needs to be done?" in agent.do("open_tab", url=url)


def test_todos_are_added_toggled_edited_deleted_and_filtered(agent, app, assert_stored):
    for title in ("Buy milk", "Walk dog", "Pay rent"):
        box = agent.ref('textbox "What needs to be [^"]+"')
        assert title in agent.do("type", ref=box, text=f"{title}\n")
    assert_stored({"Buy milk": False, "Walk dog": False, "Pay rent": False})

    assert "checked" in agent.do("click", ref=agent.ref(CHECKBOX, row="Walk dog"))
    assert_stored({"Buy milk": False, "Walk dog": True, "Pay rent": False})

    agent.do("click", ref=point_at(agent, "Buy milk"), count=2)
    agent.do("fill", ref=agent.ref('textbox(?: "[^"]*")?', row='= "Buy milk"'), text="Buy oats")
    agent.do("press", key="Enter")
    assert_stored({"Buy oats": False, "Walk dog": True, "Pay rent": False})

    assert "destroy" in agent.do("hover", ref=agent.ref(CHECKBOX, row="Pay rent"))
    agent.do("click", ref=agent.ref('button "[^"]*destroy[^"]*"'), held="Pay rent")
    assert_stored({"Buy oats": False, "Walk dog": True})

    if app not in WITHOUT_FILTERS:
        agent.do("click", ref=agent.ref('link "Active"'))
        outline = agent.read("snapshot")
        assert ("Buy oats" in outline, "Walk dog" in outline) == (True, False)
