"""The one route from any caller to any tool.

validate ▸ pause point ▸ resolve ▸ gate ▸ record intent ▸ handler ▸ record outcome
"""

import difflib
import logging
from typing import Any

import attrs
import trio

from orvima.errors import OrvimaError, Reply, expected
from orvima.journal import Journal, Step
from orvima.page.tab import Tab
from orvima.page.targets import Element
from orvima.session.control import Turn
from orvima.session.gate import Gate, Intent
from orvima.session.record import masked, outcome_of, scrubbed
from orvima.session.session import Session
from orvima.settings import Settings
from orvima.tools.call import Call, Progress, Steering
from orvima.tools.catalog import tools_of
from orvima.tools.declaration import Args, Effect, PageArgs, Tool
from orvima.tools.render import finished

log = logging.getLogger(__name__)
# After input has left, these do not say whether it took effect.
_INCONCLUSIVE = ("crashed", "timeout", "internal", "stale_ref", "unavailable", "dialog_open")


async def _no_progress(message: str) -> None:
    pass


@attrs.define
class _Attempt:
    """How far a call has got."""

    tool: Tool[Any]
    args: Args
    turn: Turn
    started: float = attrs.Factory(trio.current_time)
    tab: Tab | None = None
    elements: list[Element] = attrs.Factory(list)
    step: int | None = None


class Dispatcher:
    """Runs in its caller's task, so calls on different tabs go on side by side."""

    def __init__(self, session: Session, settings: Settings, journal: Journal, gate: Gate | None = None) -> None:
        self.tabs = session
        self.settings = settings
        self.tools = tools_of(settings.toolsets)
        self._session = session
        self._journal = journal
        self._gate = gate
        session.download_dir = settings.download_dir

    def tool(self, name: str) -> Tool[Any]:
        if name not in self.tools:
            near = difflib.get_close_matches(name[:80], self.tools, n=1, cutoff=0.4)
            hint = f" Did you mean {near[0]}?" if near else ""
            raise OrvimaError("bad_argument", f"There is no tool {name[:80]!r}.{hint}")
        return self.tools[name]

    def check(self, name: str, args: object) -> None:
        self.tool(name).parse(args)

    async def call(self, name: str, args: object = None, progress: Progress = _no_progress) -> Reply:
        """Dict in, dict out. Nothing is raised but the caller's own cancellation."""
        try:
            tool = self.tool(name)
            parsed = tool.parse({} if args is None else args)
        except OrvimaError as error:
            return finished(error.reply())
        control = self._session.control
        with control.turn(cancellable=tool.effect is not Effect.STEERS) as turn:
            attempt = _Attempt(tool, parsed, turn)
            reply = None
            try:
                with turn.scope:
                    reply = finished(await self._run(attempt, progress))
            except Exception as error:
                reply = finished(_failure(error, attempt))
            finally:
                reply = reply or finished(_cancelled(turn))
                with trio.move_on_after(5, shield=True):
                    await self._record_outcome(attempt, reply)
        return masked(reply, self._session.owner.passwords)

    async def _run(self, attempt: _Attempt, progress: Progress) -> Reply:
        tool, args, session = attempt.tool, attempt.args, self._session
        if tool.effect in (Effect.MOVES, Effect.ACTS):
            await session.control.pause_point()
        if isinstance(args, PageArgs):
            tab = attempt.tab = await session.pick_tab(self.settings, args.tab)
            attempt.elements = [await tab.ask(target) for target in args.targets()]
            session.owner.passwords.update(text for text in args.passwords(attempt.elements) if len(text) > 2)
        if self._gate:
            await self._gate(Intent(tool, args, attempt.tab, attempt.elements))
        if tool.effect is not Effect.STEERS:  # Stopping must not wait for the disk; it is recorded after.
            await self._record_intent(attempt)
        call = Call(self, attempt.turn, progress, attempt.tab, attempt.elements)
        return {"ok": True} | await tool.handler(call, args)

    async def _record_intent(self, attempt: _Attempt) -> None:
        passwords = self._session.owner.passwords
        args = scrubbed(finished(attempt.args.recorded(attempt.elements)), passwords)
        target = scrubbed(" to ".join(each.label for each in attempt.elements), passwords)
        with trio.move_on_after(10, shield=True):  # Once written, the step must get its outcome.
            attempt.step = await self._journal.begin(self._session.id, attempt.tool.name, args, target or None)
        if attempt.step is None:
            raise OrvimaError("unavailable", "The journal is not answering, and no step runs unrecorded.")

    async def _record_outcome(self, attempt: _Attempt, reply: Reply) -> None:
        try:
            if attempt.step is None:
                await self._record_intent(attempt)
            assert attempt.step
            outcome = scrubbed(outcome_of(reply), self._session.owner.passwords)
            await self._journal.finish(attempt.step, outcome, (trio.current_time() - attempt.started) * 1000)
        except OrvimaError as error:  # The caller must still hear what happened.
            log.warning("A step's outcome was not recorded: %s", error)

    def steer(self, action: Steering) -> Reply:
        control = self._session.control
        cancelled = control.cancel() if action == "cancel" else None
        if action in ("pause", "resume"):
            control.set_paused(action == "pause")
        running = None if action == "cancel" else control.running
        return {"state": "paused" if control.paused else "running", "calls": running, "cancelled": cancelled}

    async def history(self, tool: str | None = None, most: int = 100) -> list[Step]:
        return await self._journal.latest(self._session.id, tool, most)


def _failure(error: Exception, attempt: _Attempt) -> Reply:
    failure = expected(error)
    if failure is None:
        log.error("%s failed", attempt.tool.name, exc_info=error)
        failure = OrvimaError("internal", f"{attempt.tool.name} hit a fault in Orvima; hub.log has the details.")
    inconclusive = failure.code in _INCONCLUSIVE or (attempt.tab is not None and attempt.tab.lost)
    if attempt.turn.inputs and attempt.tool.effect is Effect.ACTS and inconclusive:
        message = f"{failure} The input had been sent and may have taken effect: check before you repeat it."
        return OrvimaError("outcome_unknown", message, **failure.facts).reply()
    return failure.reply()


def _cancelled(turn: Turn) -> Reply:
    sent = " Input had been sent and may have taken effect: check before you repeat it." if turn.inputs else ""
    unknown = {"outcome_unknown": True} if turn.inputs else {}
    return OrvimaError("cancelled", f"The call was cancelled.{sent}", **unknown, **turn.so_far).reply()
