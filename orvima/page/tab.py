"""The tab actor. Messages for one tab run in turn; a crash or a hang costs that tab alone."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext, suppress
from functools import partial
from typing import TypeVar, cast

import attrs
import trio

from orvima.actors import Actor, Broken, Message, Restart, Signal
from orvima.cdp.browser import Browser
from orvima.cdp.connection import Json
from orvima.errors import Code, OrvimaError, Reply
from orvima.known_secrets import Reader
from orvima.page.actions.navigation import Navigate
from orvima.page.live import LiveTab
from orvima.page.message import Showing, TabMessage
from orvima.page.reading.outline import whole_page
from orvima.page.state.frames import Unresponsive
from orvima.page.state.page import Page, SessionServices
from orvima.redact import shorten, shown_url

R = TypeVar("R")
_DRAWING_SECONDS = 30
_UNLOAD_SECONDS = 1.5
# A page's last requests reach the browser by another route than the news that the page has gone.
_LAST_REQUESTS_SECONDS = 0.15
_LOCATING_SECONDS = 45
_MOST_VIEWERS = 5
_VIEWER_LOADED = "The browser let go of the tab as its PDF viewer loaded. Take a snapshot, as refs are stale."


class _Arrived:
    """The reply for an action that led to a new page, and was cut off before it could read that."""

    async def handle(self, page: Page) -> Reply:
        return {"verified": True} | await page.retry_on_navigation(partial(whole_page, page, showing=Showing()))


@attrs.frozen
class AwaitPage:
    """Answered once the tab has its page, however long that takes."""

    async def handle(self, page: Page) -> None:
        await page.until(lambda: page.frames.following.done and page.frames.main.document, float("inf"))


class Tab(Actor[Page]):
    def __init__(
        self, tab_id: str, browser: Browser, target_id: str, services: SessionServices, *, users_own: bool = False
    ) -> None:
        super().__init__(f"tab {tab_id}")
        self.id = tab_id
        self.browser = browser
        self.target_id = target_id
        # The user opened this tab, so it is never closed or rebuilt.
        self.users_own = users_own
        self.closure_reported = self.closed_itself = False
        # A call holds this from the gate's verdict until its input has been sent.
        self.input_lock = trio.Lock()
        # The session has asked for it to be closed.
        self.closing = False
        self._took_input = False
        self._services = services
        # Whether the actor's next start waits for a call, and whether it needs a new target.
        self._dormant, self._needs_new_target = users_own, False
        self._released_because: str | None = None
        # The action during which a PDF viewer loaded, and whether it had led to a new page.
        self._cut_short: tuple[object, bool] | None = None
        # How many calls are under way, and how many of them need it to draw.
        self._asking = self._drawing = 0
        self._asked = Signal()

    @property
    def closed(self) -> bool:
        return not self.browser.alive or self.target_id not in self.browser.targets

    @property
    def closes_when_stopped(self) -> bool:
        """A visible browser keeps a session's pages open when the session ends, since the person may be using them."""
        lasts = self.browser.visible and not self.browser.context_of(self.target_id)
        return not self.users_own and (self.closing or not lasts or self.url == "about:blank")

    @property
    def lost(self) -> bool:
        """Closed, or on its way to that."""
        return self.closed or self.mailbox.refusal is not None or self.closure_reported

    @property
    def live(self) -> LiveTab | None:
        page = self.browser.owners.get(self.target_id)
        return LiveTab(page) if isinstance(page, Page) and not page.session.ended else None

    @property
    def crashed(self) -> bool:
        page = self.browser.owners.get(self.target_id)
        return isinstance(page, Page) and page.crashed and not self._released_because

    @property
    def opener(self) -> str | None:
        """The id of the tab whose page opened this one."""
        page = self.browser.openers.get(self.target_id)
        return page.tab_id if isinstance(page, Page) else None

    @property
    def page_has_ended(self) -> bool:
        """False for a tab that is so new that it has yet to get a page."""
        return not self.live and (self.closed or self._needs_new_target or self._released_because is not None)

    @property
    def url(self) -> str:
        return shown_url(self._listed.get("url") or "about:blank")

    @property
    def title(self) -> str:
        title = self._services.secrets.mask(self._listed.get("title", "")[:2000], Reader.MODEL, self.url)
        return shorten(shown_url(title), 100)

    @property
    def _listed(self) -> Json:
        """The target's info, hidden if the URL is refused: the dashboard's URL contains the user's token."""
        info = self.browser.targets.get(self.target_id, {})
        return {"url": "(off limits)"} if self._services.request_filter.refusal(info.get("url", ""), True) else info

    async def objection_to_closing(self) -> Reply | None:
        """The dialog with which the page guards unsaved work, if it opens one. Otherwise the page has now been left."""
        page = self.browser.owners.get(self.target_id)
        if self.users_own or self._asking or not self._took_input or not isinstance(page, Page):
            return None
        await _unload(page, stop_at_dialog=True)
        self._took_input = page.dialog is not None
        return page.own_dialog if page.own_dialog and page.own_dialog["type"] == "beforeunload" else None

    def stop_agents_load(self) -> None:
        """Stop a load that the agent's last input began, so that the page does not change under the person."""
        page = self.browser.owners.get(self.target_id)
        if isinstance(page, Page) and page.frames.main.navigating and page.interception.attribution.last:
            page.session.post("Page.stopLoading")

    async def ask(self, message: Message[Page, R]) -> R:
        browser = self.browser
        behind = _traits(message).needs_frames and browser.front != self.target_id
        # Where there is a person, they can put another tab in front at any moment.
        draws = behind or browser.visible or browser.borrowed
        self._took_input |= _traits(message).sends_input and not isinstance(message, Navigate)
        self._asking += 1
        self._drawing += draws
        self._asked.notify()
        try:
            return await self._ask_past_viewers(message)
        finally:
            self._asking -= 1
            self._drawing -= draws

    async def _ask_past_viewers(self, message: Message[Page, R]) -> R:
        """The browser detaches an extension whenever its PDF viewer loads, and then lets it attach again."""
        for _ in range(_MOST_VIEWERS):
            try:
                return await super().ask(message)
            except OrvimaError as error:
                if str(error) != _VIEWER_LOADED:
                    raise
                if self._cut_short and self._cut_short[0] is message:
                    if not self._cut_short[1]:
                        raise
                    message = cast(Message[Page, R], _Arrived())
        return await super().ask(message)

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Page]:
        browser = self.browser
        if self._dormant:
            await self._asked.until(lambda: self._asking)
        if self._needs_new_target and not self.closed:
            # A blank tab, never a reload: the last request may have been a POST.
            old, self.target_id = self.target_id, await browser.new_target(browser.context_of(self.target_id))
            if not self.users_own:
                browser.close_target(old)
            self.users_own = self._needs_new_target = False
        with browser.claiming(self.target_id):
            page = Page(browser, await browser.attach(self.target_id), self.id, self.target_id, self._services)
            self._dormant, self._needs_new_target, self._released_because = False, True, None
            page.session.on("Orvima.released", partial(self._released, page))
            browser.own(page)
            try:
                async with trio.open_nursery() as nursery:
                    nursery.start_soon(self._keep_drawing, page)
                    yield page
            finally:
                if self._took_input and self.closes_when_stopped and page.interception.is_watching:
                    page.session.on("Page.javascriptDialogOpening", lambda _: _accept_dialog(page))
                    await _unload(page)
                browser.owners.pop(self.target_id, None)
                page.interception.abandon_all()  # Detaching would send them.
                if self.closing and self.closes_when_stopped:
                    browser.close_target(self.target_id)  # Once detached, the extension could be asked about leaving.
                elif browser.borrowed:
                    _unhook(page)
                page.leave(stays_open=not self.closes_when_stopped)
                browser.root.post("Target.detachFromTarget", sessionId=page.session.id)

    def _released(self, page: Page, event: Json) -> None:
        """Handle the extension detaching from a tab that is still open."""
        page.crashed = True  # Else a call under way would say that the tab has closed.
        self._dormant, self._needs_new_target, self._released_because = True, False, event["reason"]
        # A new tab may be let go of before it has said what it shows. Attaching again tells.
        may_be_pdf = not page.frames.main.url.startswith("http") or any(
            each.is_pdf for each in page.frames.by_id.values()
        )
        if event.get("forbidden") and may_be_pdf:
            self._released_because = _VIEWER_LOADED

    async def _keep_drawing(self, page: Page) -> None:
        """A tab behind another gets one frame a second unless it is recorded, and input waits for frames."""
        while True:
            await self._asked.until(lambda: self._drawing)
            with page.screencast.running("drawing"):
                await self._asked.until_idle(_DRAWING_SECONDS, lambda: self._drawing)

    async def handle(self, page: Page, message: Message[Page, R]) -> R:
        was_attached, loader_id = not page.session.ended, page.frames.main.loader_id
        try:
            page.check()
            if self.browser.borrowed and self.target_id not in self.browser.openers:
                await _await_location(page)
            self._check_url_policy(page)
            try:
                return await self._deliver(page, message)
            finally:
                self._check_url_policy(page)
        except OrvimaError as error:
            if self._released_because == _VIEWER_LOADED and self.browser.alive:
                if was_attached and _traits(message).sends_input:
                    self._cut_short = message, page.frames.main.loader_id != loader_id
                raise Restart("unavailable", _VIEWER_LOADED) from None
            if self._released_because and self.browser.alive:
                raise Broken("unavailable", self._released_because) from None
            if isinstance(error, Broken) and error.code == "crashed" and self.users_own:
                raise self._leave("crashed", "The user's tab crashed or stopped responding.") from None
            raise
        finally:
            self.closure_reported = page.session.ended is not None and not page.crashed
            self.closed_itself = page.closed_itself

    async def _deliver(self, page: Page, message: Message[Page, R]) -> R:
        try:
            with self.browser.acting(page, users_tab=self.users_own) if _traits(message).sends_input else nullcontext():
                if _traits(message).works_during_dialog:
                    return await message.handle(page)
                if not page.dialog:
                    with page.unless_dialog():
                        return await message.handle(page)
            raise page.dialog_error()
        except Unresponsive as error:
            # A busy script in the user's own tab may be their work, so it is not stopped.
            raise (error if self.users_own else await _recover_from_hang(page, error)) from None
        except OrvimaError:
            page.check()
            raise

    def _check_url_policy(self, page: Page) -> None:
        """Leave the tab if its URL is refused. The user or the history can take it where the agent may not navigate."""
        main = page.frames.main
        if not main.failed and (refusal := self._services.request_filter.refusal(main.url, True)):
            self.users_own = self.browser.visible or self.users_own
            raise self._leave("blocked", str(refusal))

    def _leave(self, code: Code, why: str) -> Broken:
        self._dormant = True
        return Broken(code, f"{why} Orvima has left that tab. Navigate to go on in a new one.")


def _traits(message: object) -> type[TabMessage]:
    return type(message) if isinstance(message, TabMessage) else TabMessage


async def _await_location(page: Page) -> None:
    """Wait until the tab's URL is known, since the user may have navigated while Orvima was detached."""
    if not await page.until(lambda: page.frames.following.done or page.dialog, _LOCATING_SECONDS):
        raise OrvimaError("timeout", "The tab's page does not answer. Ask the user to look at it.")


async def _unload(page: Page, *, stop_at_dialog: bool = False) -> None:
    """Leave the page before its tab closes, so that its last requests are judged.

    A page may send what an "Undo" notice was delaying as it goes, and a closing tab's requests cannot be paused.
    """
    main = page.frames.main
    if page.session.ended or page.dialog or not (document := main.document):
        return
    page.session.post("Page.navigate", url="about:blank")
    with trio.move_on_after(_UNLOAD_SECONDS, shield=True), suppress(OrvimaError):
        await page.until(lambda: not document.alive or (stop_at_dialog and page.dialog), _UNLOAD_SECONDS)
        if page.interception.is_watching:
            await trio.sleep(_LAST_REQUESTS_SECONDS)


def _accept_dialog(page: Page) -> None:
    page.session.post("Page.handleJavaScriptDialog", accept=True)


def _unhook(page: Page) -> None:
    """Remove the hook from each frame. Detaching undoes everything else, but scripts stay in the page."""
    for frame in page.frames.by_id.values():
        if frame.document:
            frame.document.post("leave")


async def _recover_from_hang(page: Page, error: Unresponsive) -> OrvimaError:
    """Stop the script that hogs the page, which keeps what was typed there. Failing that, rebuild the tab."""
    if error.document.frame is not page.frames.main:
        return error
    if page.native_dialogs.printing:
        return OrvimaError("unavailable", "The browser's print dialog is open in this tab. Ask your user to close it.")
    await page.ready(0)
    page.session.post("Runtime.terminateExecution")
    with trio.move_on_after(2), suppress(OrvimaError):
        await error.document.call("title")
        return OrvimaError(
            "timeout", "A script kept the page busy and was stopped, so the page may be broken. Take a snapshot."
        )
    return page.broken("stopped responding")
