"""The one route from any caller to any tool.

validate ▸ pause point ▸ resolve ▸ gate ▸ record intent ▸ handler ▸ record outcome
"""

import difflib
import logging
from collections.abc import Callable
from functools import partial
from typing import Any

import attrs
import trio

from orvima.errors import OrvimaError, Reply, expected
from orvima.gate.action import ProposedAction
from orvima.gate.actor import Gate
from orvima.gate.url_policy import UrlPolicy
from orvima.journal import Intent, Journal, Step
from orvima.page.effects.tracker import Turn as InputTurn
from orvima.page.reading.targets import ByRef
from orvima.session.attempt import Attempt
from orvima.session.caller import Caller
from orvima.session.clearance import Clearance
from orvima.session.control import Turn
from orvima.session.redaction import masked, outcome_of, scrubbed
from orvima.session.screening import Screening
from orvima.session.secrets import with_secrets
from orvima.session.session import Session
from orvima.settings import Settings
from orvima.tools.call import A, Call, Progress, Steering, no_progress
from orvima.tools.catalog import tools_of
from orvima.tools.declaration import Effect, PageArgs, Tool
from orvima.tools.render import encodable, finished

log = logging.getLogger(__name__)
# After input has left, these do not say whether it took effect.
_INCONCLUSIVE = ("crashed", "timeout", "internal", "stale_ref", "unavailable", "dialog_open")


@attrs.define
class Dispatcher:
    """Runs in its caller's task, so calls on different tabs go on side by side."""

    session: Session
    settings: Settings
    journal: Journal
    gate: Gate
    screening: Screening
    caller: Caller = attrs.Factory(Caller)
    tools: dict[str, Tool[Any]] = attrs.Factory(lambda self: tools_of(self.settings.toolsets), takes_self=True)

    @property
    def tabs(self) -> Session:
        return self.session

    @property
    def url_policy(self) -> UrlPolicy:
        return self.screening.border.url_policy

    def acting_for(self, caller: Caller) -> "Dispatcher":
        """The same session, with this caller's way of reaching the human. Calls within calls inherit it."""
        return attrs.evolve(self, caller=caller)

    def browsing(self) -> "Dispatcher":
        """The same, with the `browse` toolset even if the controller did not list it."""
        return attrs.evolve(self, tools=tools_of(["browse"]) | self.tools)

    async def identify(self, ref: str) -> Reply:
        """What a ref in the current tab stands for, as the journal would record it."""
        element = await (await self.session.pick_tab(self.settings, None)).ask(ByRef(ref))
        return element.identity | {"secret": element.secret}

    async def rehearse(self, name: str, args: object, turn: InputTurn) -> list[ProposedAction]:
        """What a call of any toolset would do. It is not made."""
        parsed = (self if name in self.tools else attrs.evolve(self, tools=tools_of(["all"]))).tool(name).parse(args)
        tab, elements = None, []
        if isinstance(parsed, PageArgs) and not parsed.addresses():
            tab = await self.session.pick_tab(self.settings, parsed.tab)
            elements = [await tab.ask(target) for target in parsed.targets()]
        return await self.screening.proposed_actions(parsed, Call(self, turn, no_progress, tab, elements))

    def helper(self, kind: Callable[[Settings], A]) -> A:
        return self.session.helper(kind, self.settings)

    def tool(self, name: str) -> Tool[Any]:
        if name not in self.tools:
            near = difflib.get_close_matches(name[:80], self.tools, n=1, cutoff=0.4)
            hint = f" Did you mean {near[0]}?" if near else ""
            raise OrvimaError("bad_argument", f"There is no tool {name[:80]!r}.{hint}")
        return self.tools[name]

    def check(self, name: str, args: object) -> None:
        self.tool(name).parse(args)

    async def call(self, name: str, args: object = None, progress: Progress = no_progress) -> Reply:
        """Dict in, dict out. Nothing is raised but the caller's own cancellation."""
        try:
            tool = self.tool(name)
            parsed = tool.parse({} if args is None else args)
        except OrvimaError as error:
            return finished(error.reply())
        control = self.session.control
        with control.turn(cancellable=tool.effect is not Effect.STEERS) as turn:
            attempt = Attempt(tool, parsed, turn, self._clearance(name))
            reply = None
            try:
                with turn.scope:
                    reply = finished(await self._run(attempt, progress))
            except Exception as error:
                reply = finished(_failure(error, attempt))
            finally:
                attempt.clearance.leave_floor()
                reply = reply or finished(_cancelled(turn))
                with trio.move_on_after(5, shield=True):
                    await self._record_outcome(attempt, reply)
        self.screening.border.note(reply.get("url") or (attempt.tab.url if attempt.tab else name), reply)
        if self.screening.border.held.open:
            reply = finished(reply | {"held_requests": self.screening.news(attempt, reply)})
        return masked(reply, self.session.services.passwords)

    def _clearance(self, tool: str) -> Clearance:
        return Clearance(self.gate, self.settings, self.caller, self.session.id, tool, self.session.services.passwords)

    async def ask_for_help(self, tool: str, action: ProposedAction, tab: str | None) -> None:
        await self._clearance(tool).ask_for_help(action, tab)

    async def _run(self, attempt: Attempt, progress: Progress) -> Reply:
        if attempt.tool.effect is Effect.STEERS:  # Stopping must not wait for the disk; it is recorded after.
            return {"ok": True} | await attempt.tool.handler(Call(self, attempt.turn, progress, None, ()), attempt.args)
        screening, gated = self.screening, self.settings.sentinel
        await screening.ask_about_late_requests(attempt)
        if self.session.may_ask_to_attach(self.settings):
            await progress("If the browser asks whether to allow remote debugging, click Allow.")
        call = await self._resolve(attempt, progress)
        while gated and not attempt.repeats and not await screening.passes(attempt, call):
            call = await self._resolve(attempt, progress)
        await self._record_intent(attempt)
        if attempt.repeats:
            reply = await screening.resume(attempt, call, attempt.repeats)
        else:
            call = attrs.evolve(call, approved=attempt.clearance.approved or not gated)
            handler = partial(
                attempt.tool.handler, call, await with_secrets(attempt.args, call, self.session.services.passwords)
            )
            reply = await (screening.watched(attempt, call, handler) if gated else handler())
        return {"ok": True} | reply

    async def _resolve(self, attempt: Attempt, progress: Progress) -> Call:
        args, session, border = attempt.args, self.session, self.screening.border
        if attempt.tool.effect is not Effect.READS:
            await session.control.pause_point()
        for url in args.addresses():
            border.check(url)
        if isinstance(args, PageArgs):
            tab = attempt.tab = await session.pick_tab(self.settings, attempt.tab_id or args.tab)
            if attempt.tool.effect is Effect.ACTS:
                await attempt.clearance.take_floor(self.screening.floor_of(tab))
            attempt.repeats = border.held.set_off_by(tab.id, attempt.spelling) if border.held.open else None
            if not attempt.repeats:
                attempt.elements = [await tab.ask(target) for target in args.targets()]
                attempt.turn.aim_at(attempt.elements, tab.id)
                session.services.passwords.update(text for text in args.passwords(attempt.elements) if len(text) > 2)
                attempt.repeats = border.held.set_off_by(tab.id, attempt.meaning) if border.held.open else None
        return Call(self, attempt.turn, progress, attempt.tab, attempt.elements)

    async def _record_intent(self, attempt: Attempt) -> None:
        passwords, elements = self.session.services.passwords, attempt.elements
        intent = Intent(
            self.session.id,
            attempt.tool.name,
            args=scrubbed(encodable(attempt.args.recorded(elements)), passwords),
            target=scrubbed(" to ".join(each.label for each in elements), passwords) or None,
            verdict=scrubbed(attempt.clearance.record, passwords),
            elements=scrubbed([each.identity for each in elements], passwords),
            run=self.caller.run,
        )
        with trio.move_on_after(10, shield=True):  # Once written, the step must get its outcome.
            attempt.step = await self.journal.begin(intent)
        if attempt.step is None:
            raise OrvimaError("unavailable", "The journal is not answering, and no step runs unrecorded.")

    async def _record_outcome(self, attempt: Attempt, reply: Reply) -> None:
        try:
            if attempt.step is None:
                await self._record_intent(attempt)
            assert attempt.step
            outcome, verdict = scrubbed([outcome_of(reply), attempt.clearance.record], self.session.services.passwords)
            await self.journal.finish(attempt.step, outcome, verdict, (trio.current_time() - attempt.started) * 1000)
        except Exception as error:  # The caller must still hear what happened.
            log.warning("A step's outcome was not recorded: %s", error, exc_info=not expected(error))

    def steer(self, action: Steering) -> Reply:
        control = self.session.control
        cancelled = control.cancel() if action == "cancel" else None
        if action in ("pause", "resume"):
            control.set_paused(action == "pause")
        running = None if action == "cancel" else control.running
        return {"state": control.state, "calls": running, "cancelled": cancelled}

    async def history(self, tool: str | None = None, most: int = 100) -> list[Step]:
        return await self.journal.latest(self.session.id, tool, most)


def _failure(error: Exception, attempt: Attempt) -> Reply:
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
