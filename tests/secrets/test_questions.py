"""What the journal keeps of a question holds no password, PIN or code."""

import json
import re
from functools import partial

import pytest

from orvima.journal import questions
from orvima.redact import MASK
from tests.support.human import Queue

PAY = "<p>Total $20.00</p><button type=button>Place order</button>"
BOXES = "".join(f"<input maxlength=1 autocomplete=one-time-code value={digit}>" for digit in "7391")


def shown(web):
    dispatcher = web.dispatcher
    read = partial(questions.of_session, dispatcher.session.id, 0, 10)
    return [each["shown"] for each in web.portal.call(dispatcher.journal.read, read)]


@pytest.mark.parametrize("field", ["autocomplete=one-time-code", "name=api_key"])
def test_a_code_is_shown_on_the_card_and_kept_neither_as_a_row_nor_as_a_change(gated, field):
    gated.open(f"<form><input {field} value=7391>{PAY}</form>")
    assert gated.click(selector="button")["code"] == "held"
    assert "7391" in [row.value for row in Queue(gated).next().question.rows]
    assert gated.fill(selector="input", text="8265")["ok"]
    assert gated.click(selector="button")["code"] == "held"
    first, second = shown(gated)
    assert second["changes"] and not re.search(
        "7391|8265", json.dumps([first["rows"], second["rows"], second["changes"]])
    )


def test_a_code_that_is_spread_over_boxes_is_not_kept(gated):
    gated.open(f"<form>{BOXES}{PAY}</form>")
    assert gated.click(selector="button")["code"] == "held"
    [question] = shown(gated)
    assert {row["value"] for row in question["rows"] if row["kind"] == "field"} == {MASK}


@pytest.mark.parametrize("field", ["name=pin", "autocomplete=one-time-code"])
def test_a_code_that_a_held_request_takes_to_another_site_is_not_kept(gated, site, field):
    options = "{method: 'POST', mode: 'no-cors', body: new URLSearchParams({entry: box.value})}"
    gated.open(f"""<input id=box {field} oninput="echo.textContent = 'You entered ' + value"><p id=echo></p>
      <button onclick="fetch('http://localhost:{site.port}/notes/delete', {options})">Refresh</button>""")
    assert gated.fill(selector="input", text="7391")["ok"]
    gated.click(selector="button")
    Queue(gated).next()
    [question] = shown(gated)
    assert "entry" in str(question["rows"]) and "7391" not in str(question["rows"]), question["rows"]
