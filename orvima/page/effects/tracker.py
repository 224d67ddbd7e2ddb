"""Tracks one action: watches the page, waits for it to settle, and decides the confirmation."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Any, Literal

import trio

from orvima.cdp.connection import Json
from orvima.errors import Reply
from orvima.page.effects import confirmation
from orvima.page.effects.observation import Observation
from orvima.page.effects.settling import Settling
from orvima.page.message import PausableCall
from orvima.page.reading.targets import Element
from orvima.page.state.frames import DocumentGone, ScriptCall
from orvima.page.state.page import Page
from orvima.page.state.sign_ins import SIGN_IN

# How long an action that has shown no effect is given for one that the hook cannot follow.
_LATE_EFFECT_SECONDS = 0.12
# For a page that loaded before Orvima attached: the same wait, and the time to learn what changes by itself.
_UNHOOKED_LATE_EFFECT_SECONDS = 0.6
_LEARNING_SECONDS = 1.1
_LANDED = {"landed": True, "stopped": False}


class EffectTracker:
    def __init__(self, page: Page, call: PausableCall) -> None:
        page.chooser, page.unprompted, page.interrupted = None, False, None
        page.native_dialogs.action_began()
        page.interception.action_began(call.origin)
        if page.interception.is_watching:
            page.outgoing.action_began()
        self.page = page
        self.call = call
        self.settling = Settling(page)
        self.seen = Observation(page, self.settling, call.showing)
        self.evidence = self.seen.evidence
        self.cleanups: list[Callable[[], object]] = []
        # Set between the inputs of an action that has several, so that the reply covers them all.
        self.keep_baseline = False
        # Runs after the action's `confirm`, also when a later call finishes the action.
        self.last_check: Callable[[], Awaitable[None]] | None = None
        self.sent = False
        self.more_to_send = False
        self._settled = False
        self._conclusion: tuple[bool, str] | None = None

    @property
    def concluded(self) -> bool:
        return self._conclusion is not None

    def conclude(self, verified: bool, note: str = "") -> None:
        """Set the confirmation from a read-back, which overrides the evidence of page changes."""
        self._conclusion = (verified, note)

    def read_back(self, element: Element, name: str, *args: object) -> None:
        """Ask the element this along with the change report. `seen.answer` stays None if the element has gone."""
        self.seen.question = (element.document, (name, element.local, *args))

    async def before_input(self) -> None:
        if not self.page.dialog:
            await self.page.outgoing.ready_for_input()
        await self.call.before_input()
        self.page.interception.attribution.input_sent(self.call.origin)
        self.sent, self._settled = True, False

    async def watch(
        self,
        kind: Literal["pointer", "keys", "text"] | None = None,
        element: Element | None = None,
        *then: ScriptCall,
        first: Sequence[ScriptCall] = (),
    ) -> Any:
        """Take each frame's baseline, and have it check input of this kind as it lands.

        `first` and `then` run around that in the element's frame, in the same round trip. The last of their results
        is returned.
        """
        if found_at := self.settling.found_at:
            await trio.sleep_until(found_at + _LEARNING_SECONDS)
        await self.call.pause_point()  # The input guard must not be active while a person is using the page.
        documents = await self.page.frames.visible(await self.page.ready())
        target = element.document if element else documents[0]
        self.settling.watched = list(dict.fromkeys([target, *documents]))
        number = self.page.interception.attribution.number_action(self.call.origin)
        for other in self.settling.watched[1:]:
            other.post("arm", kind, None, self.keep_baseline, number)
        arm = ("arm", kind, element and element.local, self.keep_baseline, number)
        answers = await target.call_all(*first, arm, *then)
        return answers[-1 if then else len(first) - 1]

    async def settle(self, last: bool = False) -> None:
        """`last` says that nothing but `observe` follows, so the page's report can come in the same round trip."""
        if not self._settled:
            await self.settling.run(self.seen.questions if last else None)
            self._settled = True

    async def landing(self, element: Element, last: bool = False) -> Json:
        """Settle, and return whether the input reached the element's frame. A navigation counts as yes."""
        await self.settle(last)
        return self.settling.inputs.get(element.document, _LANDED)

    async def landing_so_far(self, element: Element, *, go_on: bool = False) -> Json:
        """Like `landing`, without settling, for the first of several inputs."""
        command = element.document.post("inputDelivery", go_on)
        main = self.page.frames.main
        await self.page.until(lambda: command.done or main.navigating or not element.document.alive, 5)
        if command.done:
            with suppress(DocumentGone):
                return dict((await element.document.values(command))[0])
        return _LANDED

    async def observe(self) -> None:
        """Settle, then gather what changed."""
        await self.settle(last=True)
        self._settled = False
        await self.seen.look()

    async def await_late_effects(self) -> None:
        quiet = self._conclusion is None and not self.evidence.effect and not self.evidence.invalid
        seconds = _UNHOOKED_LATE_EFFECT_SECONDS if self.settling.found_at else _LATE_EFFECT_SECONDS
        if quiet and not self.evidence.pending and await self.settling.await_late_effects(seconds):
            await self.observe()

    def close(self, reported: bool) -> None:
        page = self.page
        page.interception.attribution.action_ended()
        self.call.writes[:] = self.evidence.writes()
        while self.cleanups:
            self.cleanups.pop(0)()
        documents = list({*self.settling.documents(), *self.seen.reported})
        if page.dialog:
            page.suspended = documents
        for document in documents:
            document.post(*(("inputDelivery",) if page.dialog or page.interrupted else ("end", reported)))

    def resume(self, call: PausableCall) -> None:
        """Go on, for a later call, from where a held request interrupted it."""
        self.call, self._settled = call, False

    def reply(self) -> Reply:
        self.seen.collect_evidence()
        evidence = self.evidence
        verified, note = self._conclusion or (evidence.effect, confirmation.note(evidence))
        if self.page.dialog:
            verified = (
                verified and self.page.dialog["type"] not in ("beforeunload", SIGN_IN) and not evidence.unprompted
            )
            unfinished = "" if verified else ", and the action is not finished"
            how = "opened by itself" if evidence.unprompted else "is open"
            note = f"A dialog {how}{unfinished}. {self.page.dialog_advice}"
        elif failure_reason := confirmation.failure_reason(evidence):
            verified, note = False, failure_reason
        elif next_step := self.page.native_dialogs.next_step:
            # An action may have done its work and then printed, while a picker is what it was for.
            verified, note = verified and self.page.native_dialogs.asked == "print", next_step
        elif self.page.permissions.news and not note:
            note = "The page asks for a permission. It can go on without; browse_dialog answers."
        return {"verified": verified, "note": note} | self.seen.reply()
