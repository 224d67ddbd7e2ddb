"""A browser's shared workers. They belong to no tab, so each is followed once, for all the tabs that can use it."""

from collections.abc import Callable
from functools import partial
from typing import Protocol
from weakref import WeakKeyDictionary

from orvima.cdp.browser import Browser
from orvima.cdp.connection import CdpSession, Command, Json
from orvima.cdp.pausing import pause_requests
from orvima.page.interception import Interception
from orvima.page.state.outgoing.hook import HookedRequest, OutgoingHook


class WorkerUser(Protocol):
    """A tab whose pages may use a shared worker."""

    @property
    def interception(self) -> Interception: ...

    def has_origin_of(self, url: str) -> bool: ...

    def note_released(self, request: HookedRequest, order: Command) -> None: ...


class SharedWorker:
    def __init__(self, browser: Browser, info: Json) -> None:
        self.users: list[WorkerUser] = []
        self.hook: OutgoingHook | None = None
        self._browser = browser
        self._id, self._url = info["targetId"], info["url"]
        self._waiting: list[Callable[[], None]] | None = []
        attaching = browser.root.post("Target.attachToTarget", targetId=self._id, flatten=True)
        attaching.on_done(lambda: self._attached(attaching.peek().get("sessionId")))

    def once_followed(self, callback: Callable[[], None]) -> None:
        if self._waiting is None:
            callback()
        else:
            self._waiting.append(callback)

    def leave(self, user: WorkerUser) -> None:
        self.users.remove(user)
        if not self.users and self.hook:
            self.hook.order(None, "leave")
            self._detach(self.hook.session)

    def _attached(self, session_id: str | None) -> None:
        waiting, self._waiting = self._waiting or [], None
        if not session_id:
            self._forget()
        elif not self.users:
            self._detach(self._browser.root.connection.session(session_id))
        else:
            self._follow(self._browser.root.connection.session(session_id), partial(_call_all, waiting))
            return
        _call_all(waiting)

    def _follow(self, session: CdpSession, then: Callable[[], None]) -> None:
        session.on("ended", lambda _: self._ended(session))
        # It has ended. While a debugger stays, the browser would hold its successor at the start.
        session.on("Inspector.targetCrashed", lambda _: self._detach(session))
        pause_requests(session, partial(self._paused, session)).on_done(then)
        # The Fetch domain has no effect on a shared worker that is running already, so the hook holds requests too.
        self.hook = OutgoingHook(session, self._owner, self._note_released)
        self.hook.install_in_worker(extension=False, starting=False, requests=True)

    def _user(self) -> WorkerUser | None:
        """The tab of this origin that a call has used last."""
        users = [each for each in self.users if each.has_origin_of(self._url) and each.interception.is_watching]
        return max(users, key=lambda each: each.interception.attribution.last_active, default=None)

    def _owner(self) -> Interception | None:
        return user.interception if (user := self._user()) else None

    def _note_released(self, request: HookedRequest, order: Command) -> None:
        for user in self.users:
            if user.interception is request.interception:
                user.note_released(request, order)

    def _paused(self, session: CdpSession, event: Json) -> None:
        if interception := self._owner():
            interception.on_paused(session, event)
        else:
            session.post("Fetch.continueRequest", requestId=event["requestId"])

    def _ended(self, session: CdpSession) -> None:
        self._forget()
        for user in self.users:
            user.interception.abandon_all(lambda each: each.session is session)

    def _detach(self, session: CdpSession) -> None:
        self._ended(session)
        self._browser.root.post("Target.detachFromTarget", sessionId=session.id)

    def _forget(self) -> None:
        if _followed[self._browser].get(self._id) is self:
            del _followed[self._browser][self._id]


_followed: WeakKeyDictionary[Browser, dict[str, SharedWorker]] = WeakKeyDictionary()


def workers_of(browser: Browser, user: WorkerUser) -> list[SharedWorker]:
    return [each for each in _followed.get(browser, {}).values() if user in each.users]


def join_workers(browser: Browser, user: WorkerUser, then: Callable[[], None] = lambda: None) -> None:
    """Follow the shared workers of the origins that a tab shows. `then` is called once their requests are paused."""
    listing = browser.root.post("Target.getTargets", filter=[{"type": "shared_worker"}])

    def join() -> None:
        followed, last = _followed.setdefault(browser, {}), then
        for info in listing.peek().get("targetInfos", ()):
            if user.has_origin_of(info["url"]) and browser.shares_cookies(user.interception.main_id, info):
                worker = followed.get(info["targetId"]) or SharedWorker(browser, info)
                followed[info["targetId"]] = worker
                worker.users = list(dict.fromkeys([*worker.users, user]))
                last = partial(worker.once_followed, last)
        last()

    listing.on_done(join)


def _call_all(callbacks: list[Callable[[], None]]) -> None:
    for callback in callbacks:
        callback()
