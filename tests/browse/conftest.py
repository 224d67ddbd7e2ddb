"""Each test here runs over every way in, or over its module's `WAYS`. Beyond launch, all but the telling ones are slow."""

from contextlib import ExitStack
from functools import cache

import pytest

from orvima.settings import Inputs
from tests.support.ways import WAYS, way_in

# Those that lean on what a way in does for itself: tabs, pop-ups, frames in other processes, files.
TELLING = {
    "test_a_link_answers_with_the_new_page",
    "test_a_new_tab_is_named_and_owned",
    "test_a_tab_that_closes_itself",
    "test_tabs_open_switch_and_close",
    "test_a_pop_ups_dialog_is_told_to_its_opener",
    "test_a_download_is_told_and_overwrites_nothing",
    "test_files_are_attached",
    "test_a_receipt_is_printed_with_its_frames_and_overwrites_nothing",
    "test_a_request_is_given_in_full_without_its_credentials",
    "test_a_frame_that_comes_or_navigates_is_in_the_reply",
}


def pytest_generate_tests(metafunc):
    if "web" in metafunc.fixturenames:
        marks = [] if metafunc.function.__name__ in TELLING else [pytest.mark.slow]
        first, *others = getattr(metafunc.module, "WAYS", WAYS)
        metafunc.parametrize("way", [first, *(pytest.param(way, marks=marks) for way in others)])


@pytest.fixture(scope="session")
def flags_of(portal, shared_home, tmp_path_factory):
    with ExitStack() as stack:
        yield cache(lambda way: stack.enter_context(way_in(way, portal, shared_home, tmp_path_factory.mktemp(way)))[0])


@pytest.fixture
def web(way, flags_of, web, new_driver, runtime):
    if way == "launch":
        return web
    settings = web.dispatcher.settings
    launch = Inputs(flags_of(way), {"ORVIMA_ATTACH_TIMEOUT": "25"}, ".").settings().launch
    return new_driver(settings._replace(launch=launch), runtime)
