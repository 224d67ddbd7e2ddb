"""The second look: requests that an allowed call set off, held on the wire until a human answers."""

from collections.abc import Hashable, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from typing import Literal
from weakref import WeakKeyDictionary

import attrs
import trio

from orvima.errors import OrvimaError
from orvima.gate.action import ProposedAction, Tier
from orvima.gate.requests import risky_request
from orvima.journal import Journal
from orvima.journal.verdicts import amend_verdict
from orvima.page.effects.tracker import Turn
from orvima.page.interception import PausedRequest
from orvima.redact import mask_known
from orvima.session.caller import Caller
from orvima.session.clearance import Clearance

# Requests that leave together are asked about together, and word of a person's own click gets time to arrive.
_GATHER_SECONDS = 0.05
_MOST_HOLDS = 50


@attrs.define(eq=False)
class Source:
    """A call that may send input, as the wire needs to know it."""

    clearance: Clearance
    # The ways of telling that another call is the same one.
    names: set[Hashable]
    what: str
    step: int | None = None
    holds: list["Hold"] = attrs.Factory(list)

    def vouches(self, *, late: bool) -> bool:
        """The approval of a mere message covers only what leaves while it is being sent."""
        verdict = self.clearance.verdict
        weighty = verdict is not None and verdict.tier is Tier.DESTRUCTIVE
        return self.clearance.vouched_for and (weighty or not late)


@attrs.define(eq=False)
class Hold:
    """One call's held requests of one kind, for one site. The human's answer covers those that follow too."""

    source: Source
    action: ProposedAction
    requests: list[PausedRequest]
    clearance: Clearance
    state: Literal["waiting", "sent", "denied", "dropped", "lost"] = "waiting"
    settled: trio.Event = attrs.Factory(trio.Event)
    # The state that the caller last heard of.
    told: str = ""
    # Its call answered `held`, so the caller is likely to make it again.
    awaits_repeat: bool = False

    @property
    def tab(self) -> str:
        return self.requests[0].interception.tab_id

    @property
    def line(self) -> str:
        return f"{self.action.what.removeprefix('send ')} on {self.action.site}"


@attrs.define
class Holds:
    journal: Journal
    _sources: WeakKeyDictionary[Turn, Source] = attrs.Factory(WeakKeyDictionary)
    # Until the caller has heard how each ended.
    open: list[Hold] = attrs.Factory(list)

    def expect(self, turn: Turn, source: Source) -> Source:
        """The turn's first source stands, since a tool may send input to learn what it would do."""
        return self._sources.setdefault(turn, source)

    def set_off_by(self, tab: str, name: Hashable) -> Hold | None:
        """The hold of an earlier call that this one repeats."""
        mine = (each for each in self.open if each.tab == tab and name in each.source.names)
        return next((each for each in mine if each.state == "waiting" or each.awaits_repeat), None)

    def take(self, request: PausedRequest, cause: Turn) -> bool:
        source = self._sources.get(cause)
        if not source:
            return False
        rival = self._unvouched(request.interception.suspects, source)
        if source.vouches(late=not request.interception.acting) and not rival:
            return False
        action = risky_request(request.method, request.url, request.headers, request.body)
        if action is None:
            return False
        hold = next((each for each in reversed(source.holds) if _kind(each.action) == _kind(action)), None)
        if hold is None or (hold.state == "sent" and self._unvouched(request.interception.timers_due, source)):
            self._open(source, action, request, rival)
            return True
        if hold.state == "waiting":
            hold.requests.append(request)
        elif hold.state != "sent":  # The page is trying again.
            request.drop()
        return hold.state != "sent"

    def _unvouched(self, turns: Sequence[Turn], latest: Source) -> Source | None:
        """An earlier call that no human approved, whose request must not ride on an approval of the latest."""
        sources = (self._sources.get(each) for each in reversed(turns))
        return next((each for each in sources if each and each is not latest and not each.vouches(late=True)), None)

    def _open(self, source: Source, action: ProposedAction, request: PausedRequest, rival: Source | None) -> None:
        also = f", and may be the late effect of {rival.what}" if rival else ""
        nearby_text = f"It came after {source.what}{also}. Your answer covers any like it that follow from that."
        clearance = source.clearance.afresh(Caller(patient=True, reads_only=source.clearance.caller.reads_only))
        hold = Hold(source, attrs.evolve(action, nearby_text=nearby_text), [request], clearance)
        source.holds.append(hold)
        self.open = [*self.open[1 - _MOST_HOLDS :], hold]
        if not clearance.gate.attend(partial(self._see_through, hold)):
            _settle(hold, "dropped")

    async def _see_through(self, hold: Hold) -> None:
        """In a task of the gate's, so that an answer releases the request whether or not a call is waiting."""
        guard = ExitStack()
        try:
            with suppress(OSError):  # The browser has just gone.
                guard.enter_context(hold.requests[0].session.connection.failing_closed())
            await trio.sleep(_GATHER_SECONDS)
            if hold.requests[0].interception.cause is None:
                _settle(hold, "sent")
                return
            async with trio.open_nursery() as nursery:
                nursery.start_soon(_until_given_up, hold, nursery.cancel_scope)
                await _ask(hold)
                nursery.cancel_scope.cancel()
        finally:
            _settle(hold, "dropped")
            hold.clearance.withdraw()
            guard.close()
        if hold.source.step and hold.clearance.record:
            with suppress(OrvimaError):
                await self.journal.write(partial(amend_verdict, step=hold.source.step, verdict=hold.clearance.record))


def _kind(action: ProposedAction) -> Hashable:
    return action.site, action.judge().reason


async def _ask(hold: Hold) -> None:
    more = f", and {len(hold.requests) - 1} more with it" if len(hold.requests) > 1 else ""
    sends = {name: mask_known(value, hold.clearance.passwords) for name, value in hold.action.sends.items()}
    action = attrs.evolve(hold.action, what=hold.action.what + more, sends=sends)
    try:
        while not await hold.clearance.passes([action], subject=hold, tab=hold.tab):
            pass
    except OrvimaError as error:
        _settle(hold, "denied" if error.code == "denied" else "dropped")
    else:
        _settle(hold, "sent")


async def _until_given_up(hold: Hold, scope: trio.CancelScope) -> None:
    changed = hold.requests[0].session.connection.changed
    await changed.until(lambda: all(each.state != "paused" for each in hold.requests))
    scope.cancel()


def _settle(hold: Hold, state: Literal["sent", "denied", "dropped"]) -> None:
    if hold.state == "waiting":
        hold.state = "lost" if any(each.lost for each in hold.requests) else state
        for request in hold.requests:
            request.send() if state == "sent" else request.drop()
        hold.settled.set()
        hold.clearance.gate.changed.notify()
