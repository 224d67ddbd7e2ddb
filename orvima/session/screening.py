"""The gate's two looks at a call: at what it would do, and at the requests that it then sets off."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from weakref import WeakKeyDictionary

import attrs
import trio

from orvima.errors import OrvimaError, Reply
from orvima.gate.action import ProposedAction, Tier
from orvima.page.actions.action import Resume
from orvima.page.actions.navigation import OpenDialog
from orvima.page.reading.screenshot import Screenshot
from orvima.page.tab import Tab
from orvima.session.attempt import Attempt
from orvima.session.border import Border
from orvima.session.holds import Hold, Source
from orvima.tools.call import Call
from orvima.tools.declaration import Args

_NEWS = {
    "waiting": "is held for your user's approval",
    "sent": "was approved and sent",
    "denied": "was denied, and never left",
    "dropped": "was held and then dropped, and never left",
    "lost": "was held when Orvima lost its tab, and the browser may then have sent it",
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

    async def proposed_actions(self, args: Args, call: Call) -> list[ProposedAction]:
        links = (action for url in args.addresses() for action in self.border.actions_of(url, self.passwords))
        return [*await args.proposed_actions(call), *links]

    async def passes(self, attempt: Attempt, call: Call) -> bool:
        """False if the human was waited for, so that the call must be resolved and screened again."""
        self._source(attempt)
        actions = await self.proposed_actions(attempt.args, call)
        if not actions:
            return True
        dialog, tier = self._opened.pop(attempt.tab_id, (None, Tier.SAFE))
        covered = tier if dialog and call.tab and dialog is await call.ask(OpenDialog()) else Tier.SAFE
        return await attempt.clearance.passes(
            actions,
            args=attempt.binding_args,
            subject=attempt.subject,
            tab=attempt.tab_id,
            picture=partial(_picture, call),
            covered=covered,
        )

    async def watched(self, attempt: Attempt, call: Call, handler: Callable[[], Awaitable[Reply]]) -> Reply:
        """Run the handler, and see through any request of its that is held."""
        source = self._source(attempt)
        source.what = " ".join([attempt.tool.name, *(each.label for each in attempt.elements)])
        source.names, source.step = {attempt.spelling, attempt.meaning}, attempt.step
        reply = await _unless_held(source, handler)
        reply = await self._see_out(attempt, call, source, reply)
        if reply.get("dialog") and attempt.clearance.vouched_for and attempt.clearance.verdict:
            self._opened[attempt.tab_id] = (reply["dialog"], attempt.clearance.verdict.tier)
        return reply

    def _source(self, attempt: Attempt) -> Source:
        return self.border.held.expect(attempt.turn, Source(attempt.clearance, set(), attempt.tool.name))

    async def resume(self, attempt: Attempt, call: Call, hold: Hold) -> Reply:
        """For a call that repeats the one that set off `hold`."""
        reply = await self._see_out(attempt, call, hold.source, None)
        return reply | {"approval": f"{reply['approval']} This call sent nothing more."}

    async def _see_out(self, attempt: Attempt, call: Call, source: Source, reply: Reply | None) -> Reply:
        """With no `reply`, a held request has interrupted the action, which goes on once that is released."""
        released: list[Hold] = []
        while True:
            while hold := next((each for each in source.holds if each not in released), None):
                await self._await_release(attempt, hold)
                released.append(hold)
            if reply is not None:
                return reply | {"approval": " ".join(f"{each.line} {_NEWS['sent']}." for each in released)}
            attempt.turn.inputs += 1
            tab = await call.dispatcher.tabs.pick_tab(call.dispatcher.settings, released[-1].tab)
            requests = [request for each in released for request in each.requests]
            reply = await _unless_held(source, partial(tab.ask, Resume(turn=attempt.turn, requests=requests)))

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

    def news(self, attempt: Attempt, reply: Reply) -> list[str]:
        """What has become of held requests since the caller last heard."""
        held = self.border.held
        untold = [each for each in held.open if each.told != each.state]
        for hold in held.open:
            hold.told = hold.state
            if attempt.turn.inputs and hold.tab == attempt.tab_id and hold.source.clearance is not attempt.clearance:
                hold.awaits_repeat &= hold.state == "waiting"
                if "page" in reply and not attempt.repeats:  # The same words now name something else.
                    hold.source.names.clear()
        held.open = [each for each in held.open if each.state == "waiting" or each.awaits_repeat]
        return [f"{each.line} {_NEWS[each.state]}" for each in untold]


async def _unless_held(source: Source, work: Callable[[], Awaitable[Reply]]) -> Reply | None:
    known = len(source.holds)
    try:
        return await work()
    except OrvimaError as error:
        if error.code != "held" or len(source.holds) == known:
            raise
    return None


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
