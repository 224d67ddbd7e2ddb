import json
from functools import partial

import pytest

from orvima.page.keys import Chord, character_key, parse_chord


class Person:
    """Someone at the dashboard's viewport, whose input goes to the session's current tab."""

    def __init__(self, web):
        self._web = web

    @property
    def _live(self):
        return self._web.dispatcher.session.open_tabs()[1].live

    def type(self, text):
        for each in text:
            assert self._web.portal.call(self._live.press, Chord(character_key(each)))

    def press(self, *chords):
        for each in chords:
            assert self._web.portal.call(self._live.press, parse_chord(each))

    def paste(self, text):
        assert self._web.portal.call(self._live.insert, text)

    def click(self, x, y):
        for kind in ("mousePressed", "mouseReleased"):
            assert self._web.portal.call(partial(self._live.mouse, kind, (x, y), button="left", clickCount=1))

    def answer(self, text):
        assert self._web.portal.call(self._live.answer_dialog, True, text)


@pytest.fixture
def person(gated):
    return Person(gated)


def journal_of(web):
    steps = web.portal.call(web.dispatcher.history)
    return json.dumps([[each.args, each.target, each.outcome, each.verdict] for each in steps], ensure_ascii=False)
