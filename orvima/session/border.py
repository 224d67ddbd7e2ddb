"""Where a session's tabs may go, and what a URL may take there."""

import attrs

from orvima.errors import OrvimaError, Reply
from orvima.gate.action import ProposedAction, Tier, always
from orvima.gate.judge.links import judge_link
from orvima.gate.leaks import Leaks, site_of
from orvima.gate.requests import risky_request
from orvima.gate.url_policy import Site, UrlPolicy, origin_of
from orvima.page.effects.tracker import Turn
from orvima.page.interception import PausedRequest
from orvima.redact import shown_url
from orvima.session.control import Control
from orvima.session.holds import Holds
from orvima.tools.render import UNTRUSTED


@attrs.define
class Border:
    own_ports: set[int]
    control: Control
    held: Holds
    allowed: tuple[Site, ...] = ()
    _leaks: Leaks = attrs.Factory(Leaks)
    _touches_at_reply: int = 0

    @property
    def url_policy(self) -> UrlPolicy:
        return UrlPolicy(frozenset(self.own_ports), self.allowed)

    def refusal(self, url: str, navigates: bool = True) -> OrvimaError | None:
        return self.url_policy.refusal(url, navigates)

    def check(self, url: str) -> None:
        if refusal := self.refusal(url):
            raise refusal

    def holds(self, request: PausedRequest, cause: Turn) -> bool:
        # A pause alone is no taking over: the user may have paused to stop this very request.
        taken_over = self.control.paused_by == "human" and self.control.touches != self._touches_at_reply
        return not taken_over and self.held.take(request, cause)

    def touched(self) -> None:
        if self.control.paused:
            self.control.touches += 1

    def note(self, source: str, reply: Reply) -> None:
        """`source` is the page's URL, or the name of a tool that has none."""
        self._touches_at_reply = self.control.touches
        site = site_of(source) or source
        self._leaks.read(site, (str(reply[key]) for key in (*UNTRUSTED, "url") if key in reply))
        if reply["ok"]:
            self._leaks.used.add(site)

    def actions_of(self, url: str, passwords: set[str]) -> list[ProposedAction]:
        """A URL that a tool is given is judged as a link, and by what it carries."""
        link = ProposedAction(site=origin_of(url), what=f"open {shown_url(url)}", judge=lambda: judge_link(url))
        actions = [risky_request("GET", url, {}, ""), link]
        if carried := self._leaks.carried_by(url, passwords):
            reason = f"The URL would take {carried} to {site_of(url)}, which this session has not used."
            actions.append(attrs.evolve(link, judge=always(Tier.OUTWARD, reason)))
        return [each for each in actions if each]
