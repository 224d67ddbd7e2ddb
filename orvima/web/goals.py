"""Goals given over HTTP. Each is worked on in the background, one at a time in a session."""

import logging
from functools import partial

import attrs
import trio

from orvima.agent.goals import pursue
from orvima.agent.run import Brain
from orvima.errors import OrvimaError, Reply, expected
from orvima.journal import reading
from orvima.session.caller import Caller
from orvima.session.dispatcher import Dispatcher
from orvima.web.host import RuntimeView

log = logging.getLogger(__name__)


@attrs.define
class Goals:
    runtime: RuntimeView
    nursery: trio.Nursery
    # By session: the last goal's outcome, or None while it is being worked on.
    _outcomes: dict[str, Reply | None] = attrs.Factory(dict)

    def under_way(self, session: str) -> bool:
        return self._outcomes.get(session, {}) is None

    def start(self, dispatcher: Dispatcher, goal: str, *, trusted: bool, brain: Brain | None = None) -> None:
        self._outcomes = {name: each for name, each in self._outcomes.items() if name in self.runtime.sessions}
        self._outcomes[dispatcher.session.id] = None
        self.nursery.start_soon(self._work, dispatcher.acting_for(Caller(patient=True)), goal, trusted, brain)

    async def _work(self, dispatcher: Dispatcher, goal: str, trusted: bool, brain: Brain | None) -> None:
        session = dispatcher.session.id
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._end_with, session, nursery.cancel_scope)
                self._outcomes[session] = (await pursue(dispatcher, goal, trusted=trusted, brain=brain)).facts()
                nursery.cancel_scope.cancel()
        except Exception as error:
            if not (failure := expected(error)):
                log.exception("A goal failed")
                failure = OrvimaError("internal", "The goal hit a fault in Orvima; hub.log has the details.")
            self._outcomes[session] = failure.reply()

    async def _end_with(self, session: str, scope: trio.CancelScope) -> None:
        await self.runtime.changed.until(lambda: session not in self.runtime.sessions)
        scope.cancel()

    async def result(self, session: str) -> Reply:
        """The state or outcome of the session's last run, whoever began it."""
        runs = await self.runtime.journal.read(partial(reading.runs, session, None, 1))
        outcome = self._outcomes.get(session)
        if self.under_way(session):
            return {"state": "running"}
        if outcome and (not runs or outcome.get("run") in (None, runs[0]["id"])):
            return {"state": "ended"} | outcome
        if not runs:
            raise OrvimaError("not_found", "This session has not been given a goal.")
        if runs[0]["ended"] is None:
            return {"state": "running"}
        return {"state": "ended", "run": runs[0]["id"]} | {key: runs[0][key] for key in ("ok", "answer", "brain")}
