"""The gate's two looks at a call: at what it would do, and at the requests that it then sets off."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from weakref import WeakKeyDictionary

import attrs
import trio

from orvima.errors import OrvimaError, Reply
from orvima.gate.deed import Tier
from orvima.page.act import Resume
from orvima.page.navigation import OpenDialog
from orvima.page.screenshot import Screenshot
from orvima.page.tab import Tab
from orvima.session.attempt import Attempt
from orvima.session.border import Border
from orvima.session.holds import Hold, Source
from orvima.tools.call import Call

_NEWS = {
    "waiting": "is held for your user's approval",
    "sent": "was approved and sent",
    "denied": "was denied by your user, and never left",
    "dropped": "was held and then dropped, and never left",
}


@attrs.define
class Screening:
    """One for each session."""

    border: Border
    passwords: set[str]
    # By tab: the dialog that an approved action opened, and the tier that was approved.
    _opened: dict[str | None, tuple[Reply, Tier]] = attrs.Factory(dict)
    _floors: WeakKeyDictionary[Tab, trio.Lock] = attrs.Factory(WeakKeyDictionary)

    def floor_of(self, tab: Tab) -> trio.Lock:
        return self._floors.setdefault(tab, trio.Lock())

    async def passes(self, attempt: Attempt, call: Call) -> bool:
        """False if the human was waited for, so that the call must be resolved and screened again."""
        deeds = [*await attempt.args.deeds(call)]
        deeds += (deed for url in attempt.args.addresses() for deed in self.border.deeds_of(url, self.passwords))
        if not deeds:
            return True
        dialog, tier = self._opened.pop(attempt.tab_id, (None, Tier.SAFE))
        covered = tier if dialog and call.tab and dialog is await call.ask(OpenDialog()) else Tier.SAFE
        return await attempt.clearance.passes(
            deeds,
            args=attempt.binding_args,
            subject=attempt.subject,
            tab=attempt.tab_id,
            picture=partial(_picture, call),
            covered=covered,
        )

    async def watched(self, attempt: Attempt, call: Call, handler: Callable[[], Awaitable[Reply]]) -> Reply:
        """Run the handler, and see through any request of its that is held."""
        what = " ".join([attempt.tool.name, *(each.label for each in attempt.elements)])
        source = Source(attempt.clearance, {attempt.spelling, attempt.meaning}, what, attempt.step)
        self.border.held.expect(attempt.turn, source)
        try:
            reply = await handler()
        except OrvimaError as error:
            if not source.hold or error.code != "held":
                raise
            return await self.resume(attempt, call, source.hold)
        if source.hold:
            await self._await_release(attempt, source.hold)
        if reply.get("dialog") and attempt.clearance.vouched_for and attempt.clearance.verdict:
            self._opened[attempt.tab_id] = (reply["dialog"], attempt.clearance.verdict.tier)
        return reply

    async def resume(self, attempt: Attempt, call: Call, hold: Hold) -> Reply:
        await self._await_release(attempt, hold)
        attempt.turn.inputs += 1
        tab = await call.dispatcher.tabs.pick_tab(call.dispatcher.settings, hold.tab)
        reply = await tab.ask(Resume(turn=attempt.turn, requests=hold.requests))
        again = " This call sent nothing more." if attempt.repeats else ""
        return reply | {"approval": f"{hold.line} {_NEWS['sent']}.{again}"}

    async def _await_release(self, attempt: Attempt, hold: Hold) -> None:
        hold.awaits_repeat, hold.told = True, "waiting"
        attempt.turn.so_far["held_requests"] = [f"{hold.line} {_NEWS['waiting']}"]
        advice = (
            f"The input was sent, and its request ({hold.line}) is held before it leaves, whatever the page shows. "
            "Ask your user to approve it, then make the same call again: that sends no second input."
        )
        await _await_answer(attempt, hold, advice)
        attempt.clearance.record = hold.clearance.record
        hold.awaits_repeat, hold.told = False, hold.state
        del attempt.turn.so_far["held_requests"]
        if hold.state != "sent":
            advice = (
                " Do not try it another way." if hold.state == "denied" else " Look at the page before you repeat it."
            )
            raise OrvimaError(
                "denied" if hold.state == "denied" else "held",
                f"The page's request ({hold.line}) {_NEWS[hold.state]}, whatever the page shows.{advice}",
            )

    async def ask_about_late_requests(self, attempt: Attempt) -> None:
        """One that left after its call had ended has nobody to ask for it but the next call."""
        for hold in [each for each in self.border.held.open if not each.told and attempt.clearance.caller.ask]:
            with suppress(OrvimaError):
                await _await_answer(attrs.evolve(attempt, clearance=attempt.clearance.afresh()), hold, "")

    def news(self) -> list[str]:
        """What has become of held requests since the caller last heard."""
        held = self.border.held
        untold = [each for each in held.open if each.told != each.state]
        for hold in untold:
            hold.told = hold.state
        held.open = [each for each in held.open if each.state == "waiting" or each.awaits_repeat]
        return [f"{each.line} {_NEWS[each.state]}" for each in untold]


async def _await_answer(attempt: Attempt, hold: Hold, advice: str) -> None:
    await attempt.clearance.gate.changed.until(lambda: hold.clearance.awaited or hold.state != "waiting")
    if hold.clearance.awaited and hold.state == "waiting":
        try:
            await attempt.clearance.await_answer(hold.clearance.awaited, advice)
        except OrvimaError:
            if hold.clearance.awaited.state == "waiting":
                raise
    await hold.settled.wait()


async def _picture(call: Call) -> Reply | None:
    """For the approvals queue, which does without if the page cannot give one."""
    if call.tab:
        with trio.move_on_after(2), suppress(OrvimaError):
            return dict((await call.ask(Screenshot(call.element, False, "jpeg")))["image"])
    return None
