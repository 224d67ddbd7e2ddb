"""A tab's HTTP sign-ins: the requests that a server or a proxy has challenged, shown as one dialog at a time."""

import itertools
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import attrs

from orvima.cdp.connection import CdpSession, Json
from orvima.cdp.parking import check_gone
from orvima.errors import OrvimaError, Reply
from orvima.known_secrets import Reader
from orvima.page.attribution import Attribution
from orvima.page.message import PausableCall
from orvima.page.state.logs import LoggedRequest, Traffic
from orvima.page.state.secrets import TabSecrets
from orvima.redact import shorten
from orvima.secret_patterns import is_distinctive

SIGN_IN = "sign-in"


class Realm(NamedTuple):
    """What one username and password are for."""

    site: str
    name: str
    is_proxy: bool


@attrs.frozen(eq=False)
class SignIn:
    realm: Realm
    dialog: Reply
    serial: int = attrs.Factory(itertools.count(1).__next__)


@attrs.frozen
class Credentials:
    username: str
    password: str = attrs.field(repr=False)
    # The model, if it wrote the password itself. Otherwise even the approval card.
    hidden_from: Reader
    # The stored secrets that went into either.
    stored: Sequence[str] = attrs.field(default=(), repr=False)


@attrs.frozen(eq=False)
class _Challenge:
    session: CdpSession
    request_id: str
    realm: Realm
    # The challenge does not say which request in the log it is for, so these are all that have its URL.
    logged: list[LoggedRequest]

    def respond(self, response: str, **credentials: str) -> None:
        answer = {"response": response, **credentials}
        self.session.post("Fetch.continueWithAuth", requestId=self.request_id, authChallengeResponse=answer)


@attrs.define(eq=False)
class SignIns:
    _main_id: str
    _traffic: Traffic
    _secrets: TabSecrets
    _attribution: Attribution
    # Whether the browser's own prompt should show, and no dialog. It is told if sign-ins were left to that.
    _person_is_asked: Callable[[bool], bool]
    _on_change: Callable[[], None]
    open: SignIn | None = attrs.field(default=None, init=False)
    _waiting: list[_Challenge] = attrs.field(factory=list, init=False)
    # The requests that were last given a password, so that a refusal can be told from a first challenge.
    _tried: list[str] = attrs.field(factory=list, init=False)
    # What a call gave for a realm. A request that left with the first may be challenged only after that answer.
    _given: tuple[Realm, PausableCall, Credentials] | None = attrs.field(default=None, init=False)
    # The realms that were dismissed, each with the call that did so. A page that polls must not ask without end.
    _dismissed: dict[Realm, PausableCall | None] = attrs.field(factory=dict, init=False)
    _left_to_browser: bool = attrs.field(default=False, init=False)

    @property
    def requests(self) -> list[LoggedRequest]:
        return [request for each in self._waiting for request in each.logged]

    def follow(self, session: CdpSession) -> None:
        # No event says that a challenged request was given up.
        for event in ("Network.loadingFailed", "Page.frameNavigated", "Page.frameDetached", "ended"):
            session.on(event, self._look_for_abandoned)

    def challenged(self, session: CdpSession, event: Json) -> None:
        asked, acting = event["authChallenge"], self._attribution.acting
        realm = Realm(asked["origin"], asked["realm"], asked.get("source") == "Proxy")
        logged = [each for each in self._traffic.open.values() if each.url.partition("#")[0] == event["request"]["url"]]
        challenge = _Challenge(session, event["requestId"], realm, logged)
        is_page = event["resourceType"] == "Document" and event["frameId"] == self._main_id
        if is_page:
            self._dismissed = {}
        self._left_to_browser &= not acting
        if challenge.request_id in self._tried:
            self._given = None  # It was refused.
        if self._person_is_asked(self._left_to_browser):
            challenge.respond("Default")
        elif self._given and self._given[0] == realm and self._given[1] is acting:
            self._provide(challenge, self._given[2])
        elif realm in self._dismissed and acting in (None, self._dismissed[realm]):
            challenge.respond("CancelAuth")
        else:
            self._look_for_abandoned({})
            self._set_waiting([*self._waiting, challenge])

    def answer(self, sign_in: SignIn, credentials: Credentials | None) -> None:
        """None dismisses it."""
        if sign_in is not self.open:
            raise OrvimaError("not_found", "That sign-in is no longer asked for, so nothing was sent.")
        answered = [each for each in self._waiting if each.realm == sign_in.realm]
        if credentials:
            self._learn(credentials, sign_in.realm.site)
            call, self._tried = self._attribution.acting, []
            self._given = (sign_in.realm, call, credentials) if call else None
        else:
            self._dismissed[sign_in.realm] = self._attribution.acting
        for each in answered:
            if credentials:
                self._provide(each, credentials)
            else:
                each.respond("CancelAuth")
        self._set_waiting([each for each in self._waiting if each not in answered])

    def _provide(self, challenge: _Challenge, credentials: Credentials) -> None:
        self._tried.append(challenge.request_id)
        challenge.respond("ProvideCredentials", username=credentials.username, password=credentials.password)

    def leave_to_browser(self) -> None:
        """The browser's own prompt takes over, also for the challenges that follow, until the next action."""
        self._left_to_browser = bool(self._waiting)
        for each in self._waiting:
            each.respond("Default")
        self._set_waiting([])

    def _learn(self, credentials: Credentials, site: str) -> None:
        for value in credentials.stored:
            self._secrets.add_sent(value, Reader.CARD, site)
        self._secrets.add_sent(credentials.password, credentials.hidden_from, site)
        if credentials.password and not is_distinctive(credentials.password):  # Too short to be found in a header.
            self._secrets.add_sent(f"{credentials.username}:{credentials.password}", credentials.hidden_from, site)

    def _set_waiting(self, waiting: list[_Challenge]) -> None:
        self._waiting, before = waiting, self.open
        if not waiting:
            self.open = None
        elif not (self.open and self.open.realm == waiting[0].realm):
            self.open = SignIn(waiting[0].realm, _dialog(waiting[0].realm, waiting[0].request_id in self._tried))
        if self.open is not before:
            self._on_change()

    def _look_for_abandoned(self, _: Json) -> None:
        for each in self._waiting:
            # The page says that it has given up before the browser knows, and the log misses some requests.
            self._drop_if_gone(each, bool(each.logged) and all(request.finished for request in each.logged))
            check_gone(each.session, each.request_id, partial(self._drop_if_gone, each))

    def _drop_if_gone(self, challenge: _Challenge, gone: bool) -> None:
        if gone:
            self._set_waiting([each for each in self._waiting if each is not challenge])


def _dialog(realm: Realm, refused: bool) -> Reply:
    who = f"The proxy {realm.site}" if realm.is_proxy else realm.site
    asks = "refused that username and password, and asks again" if refused else "asks for a username and password"
    named = f", for “{shorten(realm.name, 100)}”" if realm.name else ""
    return {"type": SIGN_IN, "message": f"{who} {asks}{named}."}
