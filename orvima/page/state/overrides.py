"""What the dev toolset has changed for a session, and how each of its tabs takes that on.

The browser undoes all of it when Orvima detaches from the tab.
"""

from collections.abc import Callable
from urllib.parse import urldefrag

import attrs

from orvima.cdp.connection import CdpSession, Command, Json
from orvima.cdp.pausing import choose_requests
from orvima.known_secrets import Reader
from orvima.page.interception import PausedRequest, RequestDecider
from orvima.page.state.emulation import Emulation
from orvima.page.state.frames import FrameTree
from orvima.page.state.routes import RouteRule
from orvima.page.state.secrets import TabSecrets
from orvima.redact import mask_credentials
from orvima.urls import origin_of


@attrs.define
class Overrides:
    emulation: Emulation = attrs.Factory(Emulation)
    # The newest comes first, and wins.
    routes: list[RouteRule] = attrs.Factory(list)
    # The origins whose pages a route may have given code to.
    scripted_sites: set[str] = attrs.Factory(set)
    # The target ids of the tabs that were given some.
    scripted_tabs: set[str] = attrs.Factory(set)
    tabs: list["TabOverrides"] = attrs.Factory(list)

    def emulate(self, emulation: Emulation) -> list[Command]:
        before, self.emulation = self.emulation, emulation
        return [command for tab in self.tabs for command in tab.emulate(before)]

    def set_routes(self, routes: list[RouteRule]) -> list[Command]:
        changes = bool(routes) != bool(self.routes)
        self.routes = routes
        self.scripted_sites.update(site for each in routes if each.may_run_code for site in each.sites)
        return [command for tab in self.tabs for command in tab.expose_requests()] if changes else []


class TabOverrides:
    def __init__(
        self,
        wanted: Overrides,
        frames: FrameTree,
        decider: RequestDecider,
        secrets: TabSecrets,
        pauses_responses: bool,
        on_emulated: Callable[[Emulation], None],
    ) -> None:
        self._wanted = wanted
        self._frames = frames
        self._decider = decider
        self._secrets = secrets
        self._pauses_responses = pauses_responses
        self._on_emulated = on_emulated
        # The tab's own comes first, then those of its frames in other processes.
        self._sessions: list[CdpSession] = []
        wanted.tabs.append(self)

    def follow(self, session: CdpSession) -> None:
        self._sessions = [*self._sessions[:1], *(each for each in self._sessions[1:] if not each.ended), session]
        self._emulate(session, Emulation())
        if self._wanted.routes:
            self._expose_requests(session)

    def emulate(self, before: Emulation) -> list[Command]:
        commands = [command for each in self._sessions if not each.ended for command in self._emulate(each, before)]
        self._on_emulated(before)
        return commands

    def expose_requests(self) -> list[Command]:
        return [command for each in self._sessions for command in self._expose_requests(each)]

    def _emulate(self, session: CdpSession, before: Emulation) -> list[Command]:
        """Returns the last command of each method."""
        wanted = self._wanted.emulation.commands(before, top=session is self._sessions[0])
        return list({method: session.post(method, **params) for method, params in wanted}.values())

    def _expose_requests(self, session: CdpSession) -> list[Command]:
        """While there are routes, every request is paused, and none is served by the cache or a service worker.

        A service worker could otherwise also keep a route's answer for good.
        """
        routed = bool(self._wanted.routes)
        return [
            choose_requests(session, responses=self._pauses_responses, challenges=True, every=routed),
            session.post("Network.setCacheDisabled", cacheDisabled=routed),
            session.post("Network.setBypassServiceWorker", bypass=routed),
        ]

    def answers(self, paused: PausedRequest) -> bool:
        """Whether a paused request was dealt with here. It then never leaves the browser."""
        wanted, session, event = self._wanted, paused.session, paused.event
        if not (wanted.routes or wanted.emulation.offline) or self._decider.refusal(paused.url, paused.navigates):
            return False
        request = {"requestId": event["requestId"]}
        if wanted.emulation.offline:  # The browser's own switch misses workers, and a pop-up's first request.
            session.post("Fetch.failRequest", **request, errorReason="InternetDisconnected")
            return True
        if session.id and session not in self._sessions:  # A shared or service worker, which other tabs use too.
            return False
        preflight = paused.headers.get("access-control-request-method")
        if not (route := self._route_for(event, preflight)):
            return False
        route.hits += not preflight
        if route.status is None and not preflight:
            session.post("Fetch.failRequest", **request, errorReason="BlockedByClient")
        else:
            if route.may_run_code:  # The browser itself pauses a pop-up's first request, whose frame is that tab.
                wanted.scripted_tabs.add(self._frames.main.id if session.id else event["frameId"])
            session.post("Fetch.fulfillRequest", **request, **route.response(paused.headers, bool(preflight)))
        return True

    def _route_for(self, event: Json, preflight: str | None) -> RouteRule | None:
        sent, kind = event["request"], event["resourceType"]
        frame = self._frames.by_id.get(event["frameId"], self._frames.main)
        while not frame.url.startswith("http") and frame.parent_id in self._frames.by_id:
            frame = self._frames.by_id[frame.parent_id]
        # A worker's script counts as Other, and a service worker or a shared one outlasts the session.
        site = "" if kind == "Other" and not preflight else origin_of(sent["url"] if kind == "Document" else frame.url)
        # Otherwise patterns could be used to guess a secret in a URL, a character at a time.
        url = self._secrets.mask(mask_credentials(sent["url"][:4000]), Reader.JOURNAL)
        fitting = (each for each in self._wanted.routes if each.matches(preflight or sent["method"], url))
        return next((each for each in fitting if not each.body or site in each.sites), None)

    def leave(self, stays_open: bool) -> None:
        """A page that stays open must not go on running a route's code with no gate, so it is loaded afresh."""
        self._wanted.tabs.remove(self)
        wanted, self._wanted, main = self._wanted, Overrides(), self._frames.main
        sites = {origin_of(each.url) for each in self._frames.by_id.values()}
        if stays_open and main.id in wanted.scripted_tabs and sites & wanted.scripted_sites:
            self._sessions[0].post("Fetch.disable")
            self._sessions[0].post("Page.navigate", url=urldefrag(main.url).url)
