"""Rows as CSV and JSON."""

import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from orvima.tables import Table, file_content, written

CELLS = st.text('ab ,;"\n\r=-1é', max_size=6)
ROWS = st.lists(st.lists(CELLS, min_size=3, max_size=3), min_size=1, max_size=6)


def parsed(text):
    return list(csv.reader(io.StringIO(text, newline="")))


def saved(cell):
    [[name], [value]] = parsed(file_content(Table([cell], [[cell]]), "csv").decode("utf-8-sig"))
    assert name == value
    return value


@given(ROWS, st.integers(0, 120))
def test_any_cells_come_back_whole_within_the_budget(rows, budget):
    header, *rows = rows
    text, count = written(Table(header, rows), "csv", budget)
    assert parsed(text) == [header, *rows[:count]]
    assert count == min(len(rows), 1) or len(text) <= budget
    text, count = written(Table(header, rows), "json", budget)
    assert [list(each.values()) for each in json.loads(text)] == rows[:count]
    assert count == min(len(rows), 1) or len(text) <= budget


def test_columns_with_no_name_or_the_same_name_keep_their_cells():
    text, _ = written(Table(["a", "", "a"], [["1", "2", "3", "4"], ["5"]]), "json")
    assert json.loads(text)[0] == {"a": "1", "column 2": "2", "a 3": "3", "column 4": "4"}
    assert written(Table([], [["1", "2"], ["3"]]), "json") == ('[["1","2"],\n["3",""]]', 2)


@pytest.mark.parametrize(
    "cell",
    ["=1+1", "@SUM(A1)", "+A1", "-2+3", "-1+cmd|' /C calc'!A0", " =1", "\t=1", "\r=1", "\uff1d1", "+1 202 555 010"],
)
def test_a_formula_is_saved_as_text(cell):
    assert saved(cell).startswith("'") and saved(cell).replace("'", "") == cell.replace("'", "")
    assert json.loads(file_content(Table([], [[cell]]), "json")) == [[cell]]


@pytest.mark.parametrize(
    "cell",
    ["-5", "-1,234.50", "-1.234,50 €", "-1 234,50", "-$5.00", "+3.2%", "-.5", "-1e-5", "-", "a=b", "a@b.c", "1; -2"],
)
def test_numbers_and_plain_text_are_saved_as_they_are(cell):
    assert saved(cell) == cell


def test_a_formula_after_a_semicolon_is_saved_as_text():
    assert saved("a;=1+1") == "a;'=1+1"


def test_only_a_file_that_needs_it_has_a_byte_order_mark():
    assert file_content(Table(["a"], [["b"]]), "csv") == b"a\nb\n"
    assert file_content(Table(["a"], [["é"]]), "csv") == "a\né\n".encode("utf-8-sig")
