"""A tab's requests for location, notifications, camera and microphone, which `script/outgoing/permissions.js` reports.

Unlike other dialogs, one of these does not stop the page.
"""

import itertools
from collections.abc import Callable, Collection

import attrs

from orvima.cdp.browser import Browser
from orvima.cdp.connection import CdpSession, Command, Json
from orvima.cdp.grants import Grant, Holder
from orvima.errors import OrvimaError, Reply
from orvima.page.state.frames import FrameTree
from orvima.page.state.outgoing.hook import OutgoingHook
from orvima.urls import origin_of

PERMISSION = "permission"
_WORDS = {"geolocation": "location", "notifications": "notifications", "camera": "camera", "microphone": "microphone"}
_MOST_WAITING = 50


def blocking_dialog(reply: Reply) -> Reply | None:
    """The dialog in a reply, if the page waits for its answer."""
    dialog: Reply | None = reply.get("dialog")
    return dialog if dialog and dialog.get("type") != PERMISSION else None


@attrs.define(eq=False)
class PermissionRequest:
    hook: OutgoingHook
    context: int
    id: int
    grants: tuple[Grant, ...]
    reported: bool = False
    serial: int = attrs.Factory(itertools.count(1).__next__)

    @property
    def site(self) -> str:
        return self.grants[0].site

    @property
    def wanted(self) -> str:
        """Such as "camera and microphone", and for which frame if that is another site's."""
        frame_site = self.grants[0].frame_site
        names = " and ".join(_WORDS[each.name] for each in self.grants)
        return names if frame_site == self.site else f"{names}, for its frame from {frame_site}"

    @property
    def dialog(self) -> Reply:
        return {"type": PERMISSION, "message": f"{self.site} asks to use: {self.wanted}."}

    def answer(self, answer: str | Json) -> Command:
        return self.hook.order(self.context, "answerPermission", self.id, answer)


class Permissions:
    def __init__(self, browser: Browser, frames: FrameTree, user: str, person_is_asked: Callable[[], bool]) -> None:
        """`person_is_asked` says whether the browser's own prompt should show, and no dialog."""
        self._browser = browser
        self._frames = frames
        self._holder = Holder(user, frames.main.id)
        self._person_is_asked = person_is_asked
        # These have yet to say whether the browser would ask at all.
        self.undecided: list[PermissionRequest] = []
        self._waiting: list[PermissionRequest] = []
        # An emulated position needs no permission. The hook hands it out, so the site never gets the real one.
        self._place: Json | None = None
        self._placed: list[PermissionRequest] = []

    def follow_tab(self, session: CdpSession) -> None:
        session.on("Page.frameNavigated", self._navigated)
        session.on("ended", lambda _: self._browser.grants.end(self._holder))

    def _navigated(self, event: Json) -> None:
        if event["frame"]["id"] == self._holder.target_id:
            self._browser.grants.end(self._holder, except_site=origin_of(event["frame"]["url"]))

    @property
    def first(self) -> PermissionRequest | None:
        return next(iter(self._waiting), None)

    @property
    def news(self) -> PermissionRequest | None:
        """The request whose turn it is, until a reply has shown it."""
        return self.first if self.first and not self.first.reported else None

    def take_news(self) -> Reply | None:
        if not (request := self.news):
            return None
        request.reported = True
        return request.dialog

    async def answer(self, request: PermissionRequest, accept: bool) -> list[Command]:
        """Answer it and its twins. The extension cannot grant, so there a yes brings up the browser's own prompt."""
        if request not in self._waiting:
            raise OrvimaError("not_found", "The page no longer asks for that permission.")
        if accept and not self._browser.by_extension:
            for grant in request.grants:
                await self._browser.grants.give(grant, self._holder).result()
        twins = [each for each in self._waiting if each.grants == request.grants]
        self._drop(twins.__contains__)
        return [each.answer("proceed" if accept else "refuse") for each in twins]

    def move_to(self, place: Json | None) -> None:
        self._place = place
        if place:
            for request in [*self._placed, *filter(_is_for_location, self._waiting)]:
                self._give_place(request, place)

    def _give_place(self, request: PermissionRequest, place: Json) -> None:
        self._drop(lambda each: each is request)
        self._placed = [*self._placed[-_MOST_WAITING:], request]
        request.answer(place)

    # The `PermissionListener` protocol.

    def asked(self, hook: OutgoingHook, context: int, message: Json) -> None:
        """A message with no names withdraws the request."""
        self._drop(lambda each: (each.hook, each.context, each.id) == (hook, context, message["id"]))
        main, sites = self._frames.main, {origin_of(each.url) for each in self._frames.by_id.values()}
        frame_site = message.get("origin") if message.get("origin") in sites else origin_of(main.url)
        where = (self._browser.context_of(main.id), origin_of(main.url), str(frame_site))
        if grants := tuple(Grant(*where, name) for name in _WORDS if name in message["names"]):
            self.undecided.append(request := PermissionRequest(hook, context, message["id"], grants))
            states = hook.order(context, "permissionStates", request.id)
            states.on_done(lambda: self._decide(request, states.peek().get("result", {}).get("value") or ["denied"]))

    def documents_gone(self, hook: OutgoingHook, contexts: Collection[int]) -> None:
        self._drop(lambda each: each.hook is hook and each.context in contexts)

    def _decide(self, request: PermissionRequest, states: list[str]) -> None:
        if request not in self.undecided:
            return
        self.undecided.remove(request)
        borrowed = [each for each in request.grants if not self._browser.grants.join(each, self._holder)]
        if self._place and _is_for_location(request):
            self._give_place(request, self._place)
        elif "denied" in states or not (borrowed or "prompt" in states) or self._person_is_asked():
            request.answer("proceed")
        elif len(self._waiting) >= _MOST_WAITING:
            request.answer("refuse")
        else:
            self._waiting.append(request)

    def _drop(self, which: Callable[[PermissionRequest], bool]) -> None:
        self.undecided = [each for each in self.undecided if not which(each)]
        self._waiting = [each for each in self._waiting if not which(each)]
        self._placed = [each for each in self._placed if not which(each)]


def _is_for_location(request: PermissionRequest) -> bool:
    return request.grants[0].name == "geolocation"
