"""Says which calls may have set off a request: by the trace that the page's hook gives, or failing that by timing.

The hook numbers each input, carries the numbers through timers and requests, and reports them as a request is made.
An action's first input is numbered here instead, below zero, which saves the hook from announcing it.
"""

import enum
import itertools
import json
import time
from collections.abc import Hashable, Sequence
from contextlib import suppress
from typing import Protocol

import attrs
import trio

from orvima.page.message import PausableCall

# How long after a call a request that has no trace may still be its doing. An "Undo" delays a request that long.
ATTRIBUTION_SECONDS = 30.0
# After this long, a timer that an input started has become one of the page's own.
_TRACE_SECONDS = 120.0
# A request and its trace come by different routes, in either order.
_PAIRING_SECONDS = 2.0
_MOST_REMEMBERED = 200
# One call may take many numbers, as it does for the boxes of a code.
_MOST_NUMBERED = 500
# They start from the time, since a page may still carry those of an earlier hub.
_NUMBERS = itertools.count(-time.time_ns() // 1000, -1)


class Source(enum.Enum):
    # Traced to the input of certain calls.
    CALL = enum.auto()
    PERSON = enum.auto()
    # Traced to the page's loading, or to a timer of its own. That timer may still send what a call has queued.
    PAGE = enum.auto()
    UNKNOWN = enum.auto()


@attrs.frozen
class PossibleCauses:
    source: Source
    # Oldest first.
    calls: Sequence[PausableCall] = ()
    # The action under way is waiting for the request's answer.
    awaited: bool = False


@attrs.frozen
class Trace:
    url: str
    # How the body starts, if the page gave it as text.
    body: str | None
    source: Source
    calls: Sequence[PausableCall]
    awaited: bool
    made: float = attrs.Factory(trio.current_time)


class Traceable(Protocol):
    trace: Trace | None

    @property
    def url(self) -> str: ...

    @property
    def body(self) -> str: ...


def _describes(trace: Trace, request: Traceable) -> bool:
    if trace.url != request.url:
        return False
    # The last character may be half of one.
    return trace.body is None or (request.body.startswith(trace.body[:-1]) and bool(request.body) == bool(trace.body))


class Attribution:
    def __init__(self, opener: "Attribution | None") -> None:
        # The call whose action is under way.
        self.acting: PausableCall | None = None
        # When each call's input was last at work, oldest first.
        self._calls: dict[PausableCall, float] = {}
        # The calls that an untraced request is put down to: those since the page came, or since a person used it.
        self._recent: list[PausableCall] = []
        # The calls that sent a message to a worker, where the hook cannot follow.
        self._handed_off: set[PausableCall] = set()
        self._person_until = 0.0
        # The page has asked for its tab to be closed since the last action began.
        self.page_is_closing = False
        # For each document, the input numbers at which the author changed.
        self._authors: dict[Hashable, list[tuple[int, PausableCall | Source]]] = {}
        # The call behind each action's first input, by its number.
        self._numbered: dict[int, PausableCall] = {}
        self._unclaimed: list[Trace] = []
        self._untraced: list[tuple[Traceable, float]] = []
        self._by_id: dict[str, Traceable] = {}
        if opener and (call := opener.latest):
            self._calls[call], self._recent = trio.current_time(), [call]

    @property
    def latest(self) -> PausableCall | None:
        """The call that last sent input, unless that was long ago or a person has used the page since."""
        return next(reversed(self._within(self._recent, ATTRIBUTION_SECONDS)), None)

    @property
    def last(self) -> list[PausableCall]:
        """The call that last sent input, however long ago. Empty if a person has used the page since."""
        return self._recent[-1:]

    @property
    def remembered(self) -> list[PausableCall]:
        """Every call that a request could still be traced to."""
        return self._within(list(self._calls), _TRACE_SECONDS)

    @property
    def last_active(self) -> float:
        """When a call's input was last at work here."""
        return trio.current_time() if self.acting else max(self._calls.values(), default=0.0)

    @property
    def is_with_worker(self) -> bool:
        """Whether the action under way has given a worker something to do."""
        return self.acting in self._handed_off

    def _within(self, calls: Sequence[PausableCall], seconds: float) -> list[PausableCall]:
        since = trio.current_time() - seconds
        return [each for each in calls if each in self._calls and (each is self.acting or self._calls[each] > since)]

    def action_began(self, call: PausableCall) -> None:
        self.acting, self._person_until, self.page_is_closing = call, 0.0, False

    def number_action(self, call: PausableCall) -> int:
        self._numbered[number := next(_NUMBERS)] = call
        if len(self._numbered) > _MOST_NUMBERED:
            del self._numbered[next(iter(self._numbered))]
        return number

    def input_sent(self, call: PausableCall) -> None:
        self.action_began(call)
        self._calls[call] = trio.current_time()
        if len(self._calls) > _MOST_REMEMBERED:
            del self._calls[next(iter(self._calls))]
        self._recent = [*(each for each in self._within(self._recent, ATTRIBUTION_SECONDS) if each is not call), call]
        self._handed_off.intersection_update(self._recent)

    def action_ended(self) -> None:
        if self.acting in self._calls:
            self._calls[self.acting] = trio.current_time()
        self.acting = None

    def page_left(self) -> None:
        """Only the call that brought a page can be behind what that page sends."""
        self._recent = self._recent[-1:]

    def person_acted(self) -> None:
        self.acting, self._recent, self._person_until = None, [], trio.current_time() + ATTRIBUTION_SECONDS

    @property
    def _unexplained(self) -> Source:
        return Source.PERSON if trio.current_time() < self._person_until else Source.UNKNOWN

    def hook_reported(self, document: Hashable, payload: str) -> None:
        """Take news of an input, a message to a worker, a request or the tab's closing. A page can forge any of it."""
        with suppress(ValueError, TypeError, KeyError, RecursionError):
            news = json.loads(payload)
            if "closing" in news:
                self.page_is_closing = True
                return
            if "began" in news:
                self._input_began(document, int(news["began"]))
                return
            source, calls = self._behind(document, news["inputs"])
            if "url" in news:
                body = None if news["body"] is None else str(news["body"])
                self._pair(Trace(str(news["url"]), body, source, calls, bool(news["awaited"])))
            else:
                self._handed_off.update(calls)

    def _input_began(self, document: Hashable, number: int) -> None:
        author = self.acting or self._unexplained
        changes = [each for each in self._authors.pop(document, ()) if each[0] < number]
        if not changes or changes[-1][1] is not author:
            changes.append((number, author))
        self._authors = dict([*self._authors.items(), (document, changes[-_MOST_REMEMBERED:])][-_MOST_REMEMBERED:])

    def _behind(self, document: Hashable, numbers: list[int] | None) -> tuple[Source, list[PausableCall]]:
        changes = self._authors.get(document, [])[::-1]
        authors = [
            self._numbered.get(each) or next((who for first, who in changes if first <= each), Source.UNKNOWN)
            for each in numbers or ()
        ]
        if numbers is None or Source.UNKNOWN in authors:
            return Source.UNKNOWN, []
        if authors and authors[-1] is Source.PERSON:
            return Source.PERSON, []
        calls = [each for each in self.remembered if each in authors]
        return Source.CALL if calls else Source.PAGE, calls

    def _pair(self, trace: Trace) -> None:
        since = trace.made - _PAIRING_SECONDS
        self._untraced = [each for each in self._untraced if each[1] > since]
        if waiting := next((each for each in self._untraced if _describes(trace, each[0])), None):
            self._untraced.remove(waiting)
            waiting[0].trace = trace
        else:
            self._unclaimed = [*(each for each in self._unclaimed[-_MOST_REMEMBERED:] if each.made > since), trace]

    def expect_trace(self, request: Traceable, request_id: str) -> None:
        """Give the request its trace, now or when that comes. A redirect keeps the id, and so the trace."""
        now, first = trio.current_time(), self._by_id.setdefault(request_id, request)
        if len(self._by_id) > _MOST_REMEMBERED:
            del self._by_id[next(iter(self._by_id))]
        if first.trace:
            request.trace = first.trace
            return
        for trace in reversed(self._unclaimed):
            if trace.made > now - _PAIRING_SECONDS and _describes(trace, request):
                self._unclaimed.remove(trace)
                request.trace = trace
                return
        self._untraced = [*self._untraced[-_MOST_REMEMBERED:], (request, now)]

    def possible_causes(self, trace: Trace | None) -> PossibleCauses:
        if trace and trace.source in (Source.CALL, Source.PERSON):
            return PossibleCauses(trace.source, trace.calls, trace.awaited)
        recent = self._within(self._recent, ATTRIBUTION_SECONDS)
        if trace and trace.source is Source.PAGE:
            return PossibleCauses(Source.PAGE, recent)
        # The hook may know that a request is not the present action's, without knowing whose it is.
        if awaited := self.acting in recent and (not trace or trace.awaited):
            recent = [each for each in recent if each is self.acting or each in self._handed_off]
        return PossibleCauses(self._unexplained, recent, awaited)
