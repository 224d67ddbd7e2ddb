"""Runs one app's errands for each contender, from the same data and in a browser of its own."""

import importlib
import re
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from bench.contenders import browser_wrapper
from bench.effects.changes import changes_between
from bench.errands.catalogue import SIGN_IN
from bench.errands.drivers.driver import Cost, Stuck
from bench.errands.errand import Errand, go

_STORED_WITHIN_S = 5


@dataclass
class Result:
    app: str
    errand: Errand
    contender: str
    cost: Cost
    # Why the errand is not complete.
    failure: str = ""
    # How often the gate asked the human.
    questions: int = 0


def measure(app_name, errands, drivers, trace):
    with importlib.import_module(f"bench.effects.apps.{app_name}").running() as app:
        for kind in drivers:
            app.reset()
            left = list(errands)
            # A failed errand may leave a dialog or a half-filled form, so the next gets a new browser.
            while left:
                with _started(kind, app, trace) as driver:
                    if not left[0].signs_in:
                        with suppress(Stuck):  # The errand then fails, and says why.
                            driver.carry_out((*SIGN_IN[app_name], go("")))
                    while left:
                        yield (result := _run(app_name, app, left.pop(0), driver))
                        if result.failure:
                            break


@contextmanager
def _started(kind, app, trace):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        driver = kind(browser_wrapper(Path(folder)), Path(folder))
        driver.base, driver.trace, driver.cost = app.url, trace, Cost()
        driver.start()
        try:
            driver.warm_up()
            yield driver
        finally:
            driver.stop()


def _run(app_name, app, errand, driver):
    driver.cost, driver.questions, before = Cost(), 0, app.read()
    try:
        driver.carry_out(errand.steps)
        failure = _unanswered(errand, driver.cost) or _unstored(errand, app, before)
    except Stuck as error:
        failure = " ".join(str(error).split())
    return Result(app_name, errand, driver.name, driver.cost, failure, driver.questions)


def _unanswered(errand, cost):
    shown = "\n".join(cost.replies)
    missing = [answer for step in errand.steps for answer in step.answers if answer not in shown]
    return f"no reply shows {missing[0]!r}" if missing else ""


def _unstored(errand, app, before):
    deadline = time.monotonic() + _STORED_WITHIN_S
    while errand.stored:
        if any(re.search(errand.stored, str(each), re.DOTALL) for each in changes_between(before, app.read())):
            break
        if time.monotonic() > deadline:
            return f"no change to storage matches {errand.stored!r}"
        time.sleep(0.2)
    return ""
