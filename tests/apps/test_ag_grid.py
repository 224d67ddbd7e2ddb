"""A virtual grid: of 5,000 rows, only those near the view exist."""

import re

import pytest

GRID = """
<script src="/npm/ag-grid-community/dist/ag-grid-community.min.js"></script>
<div id=grid style="height: 400px"></div>
<script>
  const rowData = Array.from({length: 5000}, (_, i) => ({part: `Part ${i}`, site: `Warehouse ${i % 7}`, stock: 10000 + i}));
  const edits = [];
  const api = agGrid.createGrid(grid, {
    rowData,
    rowHeight: 40,
    rowSelection: {mode: "multiRow"},
    columnDefs: [{field: "part", filter: true, floatingFilter: true}, {field: "site"}, {field: "stock", editable: true}],
    onCellValueChanged: ({data}) => edits.push([data.part, data.stock]),
  });
  const model = () => ({selected: api.getSelectedRows().map((row) => row.part), edits});
</script>"""
CHECKBOX = 'checkbox "[^"]*"'


@pytest.fixture(autouse=True)
def outline(widget):
    return widget.open(GRID)


def scroll_to_row(agent, number):
    return agent.do("scroll", ref=agent.ref(CHECKBOX, row='"Part 2"'), pixels=40 * number)


def test_rows_read_as_rows(outline):
    assert re.search(r"row: .*Part 3\b.* \| .*Warehouse 3.* \| .*10003", outline)


def test_a_far_row_is_scrolled_to_and_selected(agent, widget):
    scroll_to_row(agent, 3210)
    agent.do("click", ref=agent.ref(CHECKBOX, row="Part 3212"))
    assert widget.saved() == {"selected": ["Part 3212"], "edits": []}


def test_a_far_row_is_filtered_for_and_edited(agent, widget):
    agent.do("fill", ref=agent.ref('textbox "Part Filter Input"'), text="Part 4321")
    assert "14321" in agent.text
    agent.do("click", ref=agent.ref('"14321"'), count=2)
    agent.do("fill", ref=agent.ref('"Input Editor"'), text="5")
    agent.do("press", key="Enter")
    assert widget.saved() == {"selected": [], "edits": [["Part 4321", 5]]}


def test_a_header_sorts_the_last_row_to_the_top(agent, widget):
    header = agent.ref('"Stock"')
    agent.do("click", ref=header)
    agent.do("click", ref=header)
    agent.do("click", ref=agent.ref(CHECKBOX, row="Part 4999"))
    assert widget.saved() == {"selected": ["Part 4999"], "edits": []}


def test_the_ref_of_a_row_that_scrolled_away_selects_no_other(agent, widget):
    first = agent.ref(CHECKBOX, row='"Part 1"')
    scroll_to_row(agent, 3210)
    assert agent.call("click", ref=first)["code"] == "stale_ref"
    assert widget.saved() == {"selected": [], "edits": []}


@pytest.mark.slow
@pytest.mark.parametrize(("options", "turning"), [("", {"pages": 99}), ("pagination: true,", {"next": "Next"})])
def test_every_row_is_extracted_once(agent, widget, options, turning):
    widget.open(GRID.replace("5000", "130").replace("rowData,", f"rowData, {options}"))
    lines = agent.call("extract", format="csv", **turning)["csv"].splitlines()
    assert lines == ["Part,Site,Stock", *(f"Part {i},Warehouse {i % 7},{10000 + i}" for i in range(130))]
