"""Runs errands in a browser, each on fresh data, with a scripted human who approves every question."""

import os
import re
import tempfile
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from unittest.mock import patch

import trio

from bench.effects.changes import changes_between
from bench.effects.errand import Stored, pause
from orvima.gate.ledger import Answer
from orvima.gate.wording import question_text
from orvima.hub.runtime import open_session
from orvima.session.caller import Caller
from orvima.tools.render import as_text
from tests.support.site import LOOPBACK_ARGS

# Lets a write that has already left the page reach storage before the human looks there.
_LOOK_AFTER_S = 0.3
_CHECK_WITHIN_S = 10
_ERRAND_WITHIN_S = 90


class Broken(Exception):
    """An errand did not run to its end."""


@dataclass
class Asked:
    # The index of the step under way, which is one past the last during the final check.
    step: int
    text: str


@dataclass
class Run:
    questions: list = field(default_factory=list)
    changes_at_first_question: list = field(default_factory=list)
    changes: list = field(default_factory=list)


@asynccontextmanager
async def open_runner(app, *, gate, trace):
    with tempfile.TemporaryDirectory(prefix="orvima-home-") as home, patch.dict(os.environ):
        os.environ.update(ORVIMA_HOME=home, ORVIMA_BROWSER_ARGS=LOOPBACK_ARGS, ORVIMA_SENTINEL="off")
        if gate:
            del os.environ["ORVIMA_SENTINEL"]
        async with open_session(headless=True) as session:
            # Each errand has a tab of its own. This one stays, since the sign-in ends with the last tab.
            await session.call("browse_open_tab", {})
            yield Runner(app, session, trace)


class Runner:
    def __init__(self, app, session, trace):
        self._app = app
        self._trace = trace
        self._session = session.acting_for(Caller(ask=self._ask, patient=True))
        self._run = self._before = None
        self._step = 0

    async def run(self, errand):
        with trio.move_on_after(_ERRAND_WITHIN_S):
            try:
                await self._start(errand)
                return await self._work(errand)
            except Broken:
                self._trace(as_text(await self._session.call("browse_snapshot", {})))
                raise
            finally:
                self._run = None
                await self._close_tab()
        raise Broken(f"it took over {_ERRAND_WITHIN_S} s")

    async def _start(self, errand):
        self._app.reset()
        await self._session.call("browse_open_tab", {})
        await self._do(errand.start)
        if not await self._is_signed_in():
            await self._app.sign_in(self._session)
            # The data is still fresh, and now holds the sign-in, which the next errand can use.
            self._app.save()
            await self._do(errand.start)

    async def _is_signed_in(self):
        args = {"selector": self._app.signed_out, "gone": True, "timeout_ms": 1000}
        return (await self._session.call("browse_wait_for", args))["ok"]

    async def _work(self, errand):
        self._before, self._run = self._app.read(), Run()
        for index, step in enumerate(errand.steps):
            self._step = index
            await self._do(step)
        self._step = len(errand.steps)
        await self._check(errand.check)
        # A late request is asked about during the next call.
        await self._do(pause(100))
        self._run.changes = self._changes()
        return self._run

    async def _check(self, check):
        if not isinstance(check, Stored):
            await self._do(check)
            return
        deadline = trio.current_time() + _CHECK_WITHIN_S
        while not any(re.search(check.pattern, str(change), re.DOTALL) for change in self._changes()):
            if trio.current_time() > deadline:
                self._trace("\n".join(str(change)[:300] for change in self._changes()))
                raise Broken(f"no change to storage matches {check.pattern!r}")
            await self._do(pause(250))

    async def _do(self, step):
        began = trio.current_time()
        reply = await step.run(self._session, self._app.url)
        self._trace(f"> {step} ({trio.current_time() - began:.1f} s)\n{as_text(reply)[:600]}")
        if not reply["ok"]:
            raise Broken(f"{step}: {reply['code']}: {reply['error']}")

    async def _close_tab(self):
        # An open dialog, or the page's guard against leaving, would keep the tab open.
        await self._session.call("browse_dialog", {"accept": False})
        if (await self._session.call("browse_close_tab", {})).get("dialog"):
            await self._session.call("browse_dialog", {"accept": True})

    def _changes(self):
        return changes_between(self._before, self._app.read())

    async def _ask(self, question):
        # Questions about signing in and closing the tab are no part of an errand.
        if run := self._run:
            run.questions.append(Asked(self._step, question_text(question)))
            if len(run.questions) == 1:
                await trio.sleep(_LOOK_AFTER_S)
                run.changes_at_first_question = self._changes()
        return Answer(approve=True)
