"""The one route from any caller to any tool.

validate ▸ pause point ▸ resolve ▸ gate ▸ record intent ▸ handler ▸ record outcome
"""

import difflib
import logging
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from functools import partial
from typing import Any

import attrs
import trio

from orvima.errors import OrvimaError, Reply, expected
from orvima.gate.action import ProposedAction, Tier
from orvima.gate.actor import Gate
from orvima.gate.url_policy import UrlPolicy
from orvima.journal import Intent, Journal, Step
from orvima.known_secrets import Reader
from orvima.page.message import Showing, Write
from orvima.page.reading.naming import plain
from orvima.page.reading.targets import ByRef
from orvima.session.approval import ApprovalFlow
from orvima.session.call import RunningCall
from orvima.session.caller import Caller
from orvima.session.confirmations import ApprovedDialogs, note_dialog
from orvima.session.control import Sent
from orvima.session.gate_check import GateCheck
from orvima.session.secrets import masked, note_agents_texts, note_arguments, outcome_of, scrubbed, with_secrets
from orvima.session.session import Session
from orvima.settings import Settings
from orvima.tools.browse.arguments import ElementArgs
from orvima.tools.call import A, InBatch, Progress, R, Steering, no_progress
from orvima.tools.catalog import tools_of
from orvima.tools.declaration import Args, Effect, PageArgs, Tool
from orvima.tools.render import encodable, finished
from orvima.tools.shortening import within
from orvima.tools.untrusted import untrusted_fields
from orvima.urls import site_of

log = logging.getLogger(__name__)
# After input has left, these errors do not say whether the input took effect.
_INCONCLUSIVE = ("crashed", "timeout", "internal", "stale_ref", "unavailable", "dialog_open")
# These repeat the calls within a call, or the call's own arguments.
_NOT_READ = ("steps", "pages", "error", "note")


@attrs.frozen
class CallResult:
    """A call's reply, and the facts behind it that the planner needs as data."""

    reply: Reply
    # None if the gate did not judge the call.
    tier: Tier | None = None
    writes: Sequence[Write] = ()


@attrs.define
class Dispatcher:
    """Runs in its caller's task, so calls on different tabs go on side by side."""

    session: Session
    settings: Settings
    journal: Journal
    gate: Gate
    caller: Caller = attrs.Factory(Caller)
    tools: dict[str, Tool[Any]] = attrs.Factory(lambda self: tools_of(self.settings.toolsets), takes_self=True)
    # Its calls are made by a tool, so their replies do not go to the model as they are.
    nested: bool = False
    in_batch: InBatch = attrs.Factory(InBatch)

    @property
    def inputs_sent(self) -> int:
        return self.session.control.inputs_sent

    @property
    def tabs(self) -> Session:
        return self.session

    @property
    def url_policy(self) -> UrlPolicy:
        return self.session.url_policy

    def acting_for(self, caller: Caller) -> "Dispatcher":
        """The same session, with this caller's way of reaching the human. Calls within calls inherit it."""
        return attrs.evolve(self, caller=caller)

    def for_step(self, in_batch: InBatch) -> "Dispatcher":
        return attrs.evolve(self, in_batch=in_batch)

    def browsing(self) -> "Dispatcher":
        """The same, with the `browse` toolset even if the controller did not list it."""
        return attrs.evolve(self, tools=tools_of(["browse"]) | self.tools)

    async def identify(self, ref: str) -> Reply:
        """What a ref in the current tab stands for, as the journal would record it."""
        element = await (await self.session.pick_tab(self.settings, None)).ask(ByRef(ref))
        return element.identity | {"secret": element.secret}

    async def element_of(self, name: str, args: object) -> Reply | None:
        """The same for the first element that a call names, in any way and in any tab."""
        tool = self.tool(name)
        call = self._new_call(tool, parsed := tool.parse(args), no_progress)
        if not (isinstance(parsed, ElementArgs) and parsed.names_element and parsed.targets()):
            return None
        call.tab = await self.session.pick_tab(self.settings, parsed.tab)
        element = (await call.find_elements())[0]
        return element.identity | {"secret": element.secret}

    async def dry_run(self, name: str, args: object) -> list[ProposedAction]:
        """What a call of any toolset would do. The call is not made."""
        tool = (self if name in self.tools else attrs.evolve(self, tools=tools_of(["all"]))).tool(name)
        call = self._new_call(tool, tool.parse(args), no_progress)
        if isinstance(call.args, PageArgs) and not call.args.addresses():
            call.tab = await self.session.pick_tab(self.settings, call.args.tab)
            call.elements = await call.find_elements()
        return await self._proposed_actions(call)

    async def open_tab_for(self, name: str, args: object) -> None:
        """Start Orvima's own browser for a call that is about to be made. That call reports any failure."""
        launch = self.settings.launch
        with suppress(OrvimaError):
            parsed = self.tool(name).parse(args)
            if launch.attach or launch.extension or any(map(self.url_policy.refusal, parsed.addresses())):
                return
            if isinstance(parsed, PageArgs) and parsed.needs_tab() and not self.session.control.paused:
                await self.session.pick_tab(self.settings, parsed.tab)

    def helper(self, kind: Callable[[Settings], A]) -> A:
        return self.session.helper(kind, self.settings)

    def kept(self, kind: type[R]) -> R:
        return self.session.kept(kind)

    def mask(self, text: str) -> str:
        secrets = self.session.services.secrets
        return secrets.mask(text, Reader.MODEL) if secrets else text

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
        return (await self.perform(name, args, progress)).reply

    async def perform(self, name: str, args: object = None, progress: Progress = no_progress) -> CallResult:
        try:
            tool = self.tool(name)
            call = self._new_call(tool, tool.parse({} if args is None else args), progress)
        except OrvimaError as error:
            return CallResult(finished(error.reply()))
        session, reply = self.session, None
        with nullcontext() if tool.effect is Effect.STEERS else session.control.tracking(call):
            try:
                with call.scope:
                    reply = finished({"ok": True} | await self._run(call))
            except Exception as error:
                reply = finished(_failure(error, call))
            finally:
                call.unlock_tab()
                reply = reply or finished(self._cancelled(call))
                with trio.move_on_after(5, shield=True):
                    await self._record_outcome(call, reply)
        site = site_of(reply.get("url") or (call.tab.url if call.tab else "")) or name
        session.leaks.read(site, (str(reply[key]) for key in untrusted_fields(reply) if key not in _NOT_READ))
        if reply["ok"]:
            session.leaks.used.add(site)
        if news := session.held.news(call, reply):
            reply = finished(reply | {"held_requests": news})
        if notice := self.journal.take_notice():
            reply = finished(reply | {"warning": notice})
        verdict = (call.request_approval or call.approval).verdict
        reply = masked(reply, session.services.secrets, call.tab.url if call.tab else None)
        reply = within(reply, call.showing.max_chars)
        session.services.secrets.model_read(reply.get("page", ""))
        return CallResult(reply, verdict.tier if verdict else None, call.writes)

    def _cancelled(self, call: RunningCall) -> Reply:
        if self.session.held.stopped(call):
            call.control.note_cancelled(Sent.INPUT_ONLY)
        elif call.inputs or call.tool.effect is Effect.ACTS:
            call.control.note_cancelled(Sent.UNKNOWN if call.inputs else Sent.NOTHING)
        sent = call.sent_when_cancelled if call.inputs or call.tool.effect is Effect.ACTS else None
        message = f"The call was cancelled. {sent.sentence}" if sent else "The call was cancelled."
        return OrvimaError("cancelled", message, outcome_unknown=sent is Sent.UNKNOWN or None, **call.so_far).reply()

    def _new_call(self, tool: Tool[Any], args: Args, progress: Progress) -> RunningCall:
        flow, control = self._approval_flow(tool.name), self.session.control
        tool = tool.for_call(args)
        # A planner's model is shown only the latest page, so it remembers no menus.
        showing = Showing(args.most_chars(), remembered=not self.nested and self.caller.run is None)
        inner = attrs.evolve(self, nested=True, in_batch=InBatch())
        return RunningCall(
            dispatcher=inner,
            control=control,
            tool=tool,
            args=args,
            progress=progress,
            approval=flow,
            showing=showing,
            in_batch=self.in_batch,
        )

    def _approval_flow(self, tool: str) -> ApprovalFlow:
        session = self.session
        return ApprovalFlow(self.gate, self.settings, self.caller, session.id, tool, session.services.secrets)

    async def ask_for_help(self, tool: str, action: ProposedAction, tab: str | None) -> None:
        await self._approval_flow(tool).ask_for_help(action, tab)

    async def _run(self, call: RunningCall) -> Reply:
        if call.tool.effect is Effect.STEERS:  # Stopping must not wait for the disk, so it is recorded afterwards.
            return await call.tool.handler(call, call.args)
        held = self.session.held
        await held.ask_about_late_requests(call)
        if self.session.may_ask_to_attach(self.settings):
            await call.progress("If the browser asks whether to allow remote debugging, click Allow.")
        await self._resolve(call)
        check = GateCheck(call)
        while call.gated and not call.repeats and not await check.passes(await self._proposed_actions(call)):
            await self._resolve(call)  # The page may have changed while the human was deciding.
        await self._record_intent(call)
        if call.repeats:
            return await held.resume(call, call.repeats)
        args = await with_secrets(call.args, call)
        reply = await held.run(call, partial(call.tool.handler, call, args))
        note_dialog(call, reply)
        return reply | _element_meant(call)

    async def _resolve(self, call: RunningCall) -> None:
        args, session = call.args, self.session
        note_agents_texts(args, call.tool.effect, session.services.secrets)
        if call.tool.effect is not Effect.READS:
            await session.control.pause_point()
        for url in args.addresses():
            if refusal := session.url_policy.refusal(url):
                raise refusal
        if isinstance(args, PageArgs) and args.needs_tab():
            call.tab = await session.pick_tab(self.settings, call.tab_id or args.tab)
            if call.tool.effect is Effect.ACTS:
                await call.lock_tab()
            call.repeats = session.held.repeated_by(call, resolved=False)
            if not call.repeats:
                call.resolved(await call.find_elements())
                note_arguments(args, call, session.services.secrets)
                call.repeats = session.held.repeated_by(call, resolved=True)

    async def _proposed_actions(self, call: RunningCall) -> list[ProposedAction]:
        leaks, secrets = self.session.leaks, self.session.services.secrets
        links = (action for url in call.args.addresses() for action in leaks.opening(url, secrets.known_to_agent()))
        return [*await call.args.proposed_actions(call), *links]

    def _scrubber(self, call: RunningCall) -> Callable[[Any], Any]:
        return partial(scrubbed, secrets=self.session.services.secrets, url=call.tab.url if call.tab else None)

    async def _record_intent(self, call: RunningCall) -> None:
        scrub, elements = self._scrubber(call), call.elements
        intent = Intent(
            self.session.id,
            call.tool.name,
            args=scrub(encodable(call.args.recorded(elements))),
            target=scrub(" to ".join(each.label for each in elements)) or None,
            verdict=scrub(call.approval.record()),
            elements=scrub([each.identity for each in elements]),
            run=self.caller.run,
        )
        with trio.move_on_after(10, shield=True):  # Once written, the step must get its outcome.
            call.step = await self.journal.begin(intent)
        if call.step is None:
            raise OrvimaError("unavailable", "The journal is not answering, and no step runs unrecorded.")

    async def _record_outcome(self, call: RunningCall, reply: Reply) -> None:
        try:
            if call.step is None:
                await self._record_intent(call)
            assert call.step
            record = (call.request_approval or call.approval).record()
            tab = {"tab": tab_id} if (tab_id := call.tab_id or reply.get("tab")) else {}
            outcome, verdict = self._scrubber(call)([outcome_of(reply, call) | tab, record])
            await self.journal.finish(call.step, outcome, verdict, (trio.current_time() - call.started) * 1000)
        except Exception as error:  # The caller must still hear what happened.
            log.warning("A step's outcome was not recorded: %s", error, exc_info=not expected(error))

    def cancel(self) -> int:
        """End the session's calls, runs, approvals and page loads. Returns how many calls and runs there were."""
        self.session.held.cancel()
        for tab in self.session.open_tabs()[0]:
            tab.stop_agents_load()
        self.gate.withdraw_all(self.session.id)
        self.kept(ApprovedDialogs).clear()
        return self.session.control.cancel()

    def steer(self, action: Steering) -> Reply:
        control = self.session.control
        cancelled = self.cancel() if action == "cancel" else None
        if action in ("pause", "resume"):
            control.set_paused(action == "pause")
        running = None if action == "cancel" else control.running
        return {"state": control.state, "calls": running, "cancelled": cancelled}

    async def history(self, tool: str | None = None, most: int = 100) -> list[Step]:
        return await self.journal.latest(self.session.id, tool, most)


def _element_meant(call: RunningCall) -> Reply:
    """Name the element if the call gave only a part of its name, so that the model can tell it was the right one."""
    name = call.args.name if isinstance(call.args, ElementArgs) else None
    is_news = name and call.element and call.tool.effect is Effect.ACTS and plain(name) != plain(call.element.name)
    return {"element": call.element.label} if is_news and call.element else {}


def _failure(error: Exception, call: RunningCall) -> Reply:
    failure = expected(error)
    if failure is None:
        log.error("%s failed", call.tool.name, exc_info=error)
        failure = OrvimaError("internal", f"{call.tool.name} hit a fault in Orvima; hub.log has the details.")
    inconclusive = failure.code in _INCONCLUSIVE or (call.tab is not None and call.tab.lost)
    # An address may have been requested, and acted on, before its tab was closed.
    is_cut_off = failure.code == "not_found" and call.tab is not None and call.tab.lost
    if call.inputs and (is_cut_off or (call.tool.effect is Effect.ACTS and inconclusive)):
        message = f"{failure} The input had been sent and may have taken effect: check before you repeat it."
        return OrvimaError("outcome_unknown", message, **failure.facts).reply()
    return failure.reply()
