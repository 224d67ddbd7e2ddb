"""Decides for each request of a session's tabs: refuse it by the URL policy, hold it for approval, or let it go."""

import attrs

from orvima.errors import OrvimaError
from orvima.gate.url_policy import UrlPolicy
from orvima.page.interception import PausedRequest
from orvima.page.message import PausableCall
from orvima.session.call import RunningCall
from orvima.session.control import Control
from orvima.session.held_requests import HeldRequests


@attrs.define
class RequestFilter:
    url_policy: UrlPolicy
    control: Control
    held: HeldRequests

    def refusal(self, url: str, navigates: bool) -> OrvimaError | None:
        return self.url_policy.refusal(url, navigates)

    def watches(self, cause: PausableCall) -> bool:
        return bool(self.url_policy.allowed) or (isinstance(cause, RunningCall) and cause.gated)

    def holds(self, request: PausedRequest) -> bool:
        return self.held.take(request)

    def traced(self) -> None:
        self.held.traced()

    def abandoned(self, request: PausedRequest) -> None:
        self.held.abandoned(request)

    def person_acted(self) -> None:
        self.control.note_touch()
