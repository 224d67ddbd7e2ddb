"""Who may lift a pause, whatever the order of events."""

from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from orvima.errors import OrvimaError
from orvima.session.control import Control


@given(st.lists(st.tuples(st.booleans(), st.booleans())))
def test_a_humans_pause_lasts_until_a_human_resumes(moves):
    control, human_paused = Control(), False
    for by_human, pause in moves:
        with suppress(OrvimaError):
            control.set_paused(pause, by_human=by_human)
        human_paused = pause if by_human else human_paused
        assert control.paused == (human_paused or pause)
        assert (control.paused_by == "human") == human_paused
