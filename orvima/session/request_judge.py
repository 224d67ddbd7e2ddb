"""Decides whether a paused request needs approval, and because of which call.

It joins the kind of the request (`gate/requests/`) to the calls that may be behind it (`page/attribution.py`).
"""

import re
from collections.abc import Hashable, Sequence

import attrs

from orvima.gate.action import Tier
from orvima.gate.judge.verdicts import OPENS
from orvima.gate.requests import Cause, Judgement, Kind, Request, judge_request, must_hold
from orvima.page.attribution import PossibleCauses, Source
from orvima.page.interception import PausedRequest
from orvima.page.message import PausableCall
from orvima.redact import shorten
from orvima.session.call import RunningCall

_MOST_LEARNED = 500
_TIMESTAMP = re.compile(r"\d{9,}")


@attrs.frozen
class JudgedRequest:
    paused: PausedRequest
    request: Request
    judgement: Judgement

    @property
    def site(self) -> str:
        return self.request.site

    @property
    def operation(self) -> Hashable:
        return self.judgement.effect, self.site, self.request.verb, *self.request.steps

    @property
    def line(self) -> str:
        return f"{self.request.summary} on {self.site}"


@attrs.frozen
class HoldReason:
    # The latest of the calls that may be behind the request, and whose verdict does not let it pass.
    call: RunningCall
    # The journal's ids of all the calls that may be behind it.
    steps: frozenset[int | None]
    # For the human.
    sentence: str
    # The action under way is waiting for the request's answer.
    awaited: bool
    # The user's rule asks before every write of this page.
    strict: bool


class RequestJudge:
    def __init__(self) -> None:
        # The unrecognised writes that pages have been seen to send by themselves, oldest first.
        self._background_writes: dict[Hashable, None] = {}

    def judge(self, paused: PausedRequest) -> JudgedRequest | None:
        """None if the request may leave whichever call is behind it."""
        if not (calls := _gated(paused.interception.attribution.remembered) or _strict_long_ago(paused)):
            return None
        request = Request(paused.method, paused.url, paused.headers, paused.body, paused.is_beacon)
        judged = JudgedRequest(paused, request, judge_request(request))
        if any(must_hold(judged.judgement, _cause(each, paused.url)) for each in calls):
            return judged
        self._learn(judged, paused.interception.attribution.possible_causes(paused.trace))
        return None

    def reason_to_hold(self, judged: JudgedRequest) -> HoldReason | None:
        """None if the request may leave."""
        paused = judged.paused
        causes = paused.interception.attribution.possible_causes(paused.trace)
        calls = _answerable(_gated(causes.calls), causes.source)
        if not calls and causes.source is not Source.PERSON:
            calls = _strict_long_ago(paused)
        by_itself = causes.source is Source.PAGE or self._is_background_write(judged, causes.source)
        polls = (
            by_itself and judged.request.verb in ("POST", "WS") and _shape(judged.request) in self._background_writes
        )
        forbidding = [each for each in calls if must_hold(judged.judgement, _cause(each, paused.url, by_itself, polls))]
        if not forbidding:
            self._learn(judged, causes)
            return None
        call = forbidding[-1]
        if call is not calls[-1]:
            sentence = f"It may be the late effect of an earlier step: {call.description}."
        else:
            sentence = (
                f"It {'comes from' if causes.source is Source.CALL else 'came after'} this step: {call.description}."
            )
        if beside := call.approval.nearby_text:
            sentence += f" Beside that control: {shorten(beside, 200)}."
        steps = frozenset(each.step for each in calls)
        return HoldReason(call, steps, sentence, causes.awaited, _is_strict(call, paused.url))

    def _learn(self, judged: JudgedRequest, causes: PossibleCauses) -> None:
        # What a page sends while it is being opened is its own too, though the call that opens it waits for that.
        follows_input = causes.awaited and not all(map(_opens_a_url, causes.calls))
        is_own = causes.source is Source.PAGE or (causes.source is Source.UNKNOWN and not follows_input)
        if is_own and judged.judgement.kind is Kind.UNRECOGNISED:
            self._background_writes |= {_shape(judged.request): None, _content(judged.request): None}
            while len(self._background_writes) > _MOST_LEARNED:
                del self._background_writes[next(iter(self._background_writes))]

    def _is_background_write(self, judged: JudgedRequest, source: Source) -> bool:
        """An input may restart a poller. And of a worker's poller, nothing is known but what it has sent before."""
        if _content(judged.request) in self._background_writes:
            return True
        is_untraced = source is Source.UNKNOWN and not judged.paused.interception.attribution.is_with_worker
        return is_untraced and _shape(judged.request) in self._background_writes


def _shape(request: Request) -> int:
    names = frozenset(each.name for each in request.fields)
    return hash((request.verb, request.site, *request.steps, *request.commands, names))


def _content(request: Request) -> int:
    return hash((request.verb, _TIMESTAMP.sub("", request.url), _TIMESTAMP.sub("", request.body)))


def _gated(calls: Sequence[PausableCall]) -> list[RunningCall]:
    return [each for each in calls if isinstance(each, RunningCall) and each.gated]


def _opens_a_url(call: PausableCall) -> bool:
    return isinstance(call, RunningCall) and bool(call.args.addresses())


def _is_strict(call: RunningCall, url: str) -> bool:
    flow, places = call.approval, [url, *([call.tab.url] if call.tab else [])]
    return flow.reads_only or any(map(flow.gate.rules.asks_before_writes, places))


def _strict_long_ago(paused: PausedRequest) -> list[RunningCall]:
    """Where every write needs approval, so does an autosave, however long after the agent's last input it comes."""
    return [each for each in _gated(paused.interception.attribution.last) if _is_strict(each, paused.url)]


def _cause(call: RunningCall, url: str = "", by_itself: bool = False, polls: bool = False) -> Cause:
    """A call with no verdict, such as a hover or a scroll, counts as harmless. So does opening a URL."""
    flow, verdict = call.approval, call.approval.verdict
    is_input = verdict is not None and not _opens_a_url(call)
    harmless = not verdict or verdict.known_harmless or not is_input
    # A page would not work without what it sends as it loads, and the polls that it began then.
    page_needs_it = polls or (by_itself and _opens_a_url(call))
    approved = verdict.tier if verdict and flow.granted else Tier.SAFE
    strict = _is_strict(call, url) and not page_needs_it
    return Cause(harmless, approved, by_itself, strict, opens=verdict == OPENS, is_input=is_input)


def _answerable(calls: list[RunningCall], source: Source) -> list[RunningCall]:
    """Leave out the calls that only led up to an approved one, in the same piece of the page's work."""
    if source is not Source.CALL or not any(each.approval.granted for each in calls):
        return calls
    # The human has approved what the dialog asked, whatever opened it.
    if calls[-1].tool.name == "browse_dialog" and calls[-1].approval.granted:
        return calls[-1:]
    return [each for each in calls if each.approval.granted or not _cause(each).known_harmless]
