"""Lists that are reordered by the browser's drag and drop, or by pointer events alone."""

import pytest

BOARD = """
<script src="/npm/sortablejs/Sortable.min.js"></script>
<style>ul { width: 240px; min-height: 40px; padding: 0 } li { padding: 10px; border: 1px solid; list-style: none }</style>
<h2>To do</h2><ul id=todo><li data-id=a>Apples<li data-id=b>Bread<li data-id=c>Cheese<li data-id=d>Dates</ul>
<h2>Done</h2><ul id=done><li data-id=e>Eggs</ul>
<h2>Archive</h2><ul><li>Flour</ul>
<script>
  const lists = [todo, done].map((list) => Sortable.create(list, {group: "board", animation: 150, forceFallback: %s}));
  const model = () => lists.map((list) => list.toArray().join(""));
</script>"""


@pytest.fixture(autouse=True, params=["native", "fallback"])
def board(widget, request):
    widget.open(BOARD % str(request.param == "fallback").lower())


def item(agent, name):
    return agent.ref(f'"{name}"')


@pytest.mark.parametrize(("source", "target", "order"), [("Apples", "Cheese", "bcad"), ("Dates", "Apples", "dabc")])
def test_an_item_takes_the_place_of_another(agent, widget, source, target, order):
    assert source in agent.do("drag", ref=item(agent, source), to_ref=item(agent, target))
    assert widget.saved() == [order, "e"]


def test_an_item_moves_to_another_list(agent, widget):
    assert "Dates" in agent.do("drag", ref=item(agent, "Dates"), to_ref=item(agent, "Eggs"))
    todo, done = widget.saved()
    assert (todo, sorted(done)) == ("abc", ["d", "e"])


def test_a_drop_that_no_list_takes_is_not_verified(agent, widget):
    eggs = item(agent, "Eggs")
    agent.read("find", text="Flour")
    assert agent.call("drag", ref=eggs, to_ref=agent.ref("text", row="Flour"))["verified"] is False
    assert widget.saved() == ["abcd", "e"]
