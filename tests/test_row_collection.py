"""However a list shows its rows, and however alike they are, each is collected once."""

from hypothesis import given
from hypothesis import strategies as st

from orvima.page.reading.rows import Listing, Scrolling
from orvima.tools.browse.rows.collection import Collection

ALIKE_ROWS = st.lists(st.sampled_from("ab").map(lambda text: [text]), min_size=1, max_size=40)


def listing(rows, start, end, ids=None):
    places = [30 * at for at in range(start, end)][: len(rows[start:end])]
    pane = Scrolling("e1", places, 0, False, False, False)
    pattern = {"kind": "table", "names": ["Name"]}
    return Listing("", pattern, rows[start:end], ids or places, [], 0, False, False, None, pane)


@given(ALIKE_ROWS, st.integers(2, 9), st.data())
def test_a_window_that_moves_over_the_rows(rows, size, data):
    recycled = list(range(size))
    collection, start = Collection(listing(rows, 0, size, recycled)), 0
    while start + size < len(rows):
        start += data.draw(st.integers(0, size - 1)) or 1
        shown = listing(rows, start, start + size, recycled)
        collection.add(shown, collection.new_after_scroll(shown))
        assert not collection.new_after_scroll(shown)
    assert collection.table()[0].rows == rows


@given(ALIKE_ROWS, st.integers(1, 9))
def test_a_list_that_grows(rows, step):
    collection = Collection(listing(rows, 0, step))
    for end in range(2 * step, len(rows) + 2 * step, step):
        shown = listing(rows, 0, end)
        collection.add(shown, collection.new_after_turn(shown))
    assert collection.table()[0].rows == rows


def test_a_time_that_moves_on_does_not_make_a_new_page():
    collection = Collection(listing([["Ann", "2 minutes ago"]], 0, 1))
    assert not collection.new_after_turn(listing([["Ann", "3 minutes ago"]], 0, 1))
