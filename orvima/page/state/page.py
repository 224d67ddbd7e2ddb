"""The state of one tab, which its actor owns: frames, logs, an open dialog, and what the tab has set off."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import attrs
import trio

from orvima.actors import Broken
from orvima.cdp.browser import Browser
from orvima.cdp.connection import CdpSession, Json
from orvima.cdp.downloads import Download
from orvima.documents.model import ReadingWorker
from orvima.errors import OrvimaError, Reply
from orvima.known_secrets import KnownSecrets
from orvima.page.interception import Interception, RequestDecider
from orvima.page.state.clipboard import SessionClipboard, TabCopies
from orvima.page.state.emulation import Emulation
from orvima.page.state.exchanges import Exchanges
from orvima.page.state.frames import WORLD, Document, DocumentGone, FrameTree
from orvima.page.state.logs import Console, LoggedRequest, Traffic
from orvima.page.state.menus import Menus
from orvima.page.state.native_dialogs import NativeDialogs
from orvima.page.state.outgoing.tab import Outgoing
from orvima.page.state.overrides import Overrides, TabOverrides
from orvima.page.state.permissions import Permissions
from orvima.page.state.refs import Refs
from orvima.page.state.screencast import Screencast
from orvima.page.state.secrets import TabSecrets
from orvima.page.state.sign_ins import SIGN_IN, SignIns
from orvima.redact import LONGEST_SHOWN_URL, shorten, shown_url

READY_SECONDS = 10.0
_UNPROMPTED_BINDING = "orvimaUnprompted"
T = TypeVar("T")


@attrs.define
class SessionServices:
    """What a session gives each of its tabs."""

    session_id: str
    request_filter: RequestDecider
    download_dir: Path
    # Takes the target id of a pop-up, and returns its new tab id.
    adopt: Callable[[str], str]
    # Told the id of a tab whose page has closed or crashed.
    page_ended: Callable[[str], None]
    documents: ReadingWorker
    refs: Refs[Document] = attrs.Factory(Refs)
    secrets: KnownSecrets = attrs.Factory(KnownSecrets)
    overrides: Overrides = attrs.Factory(Overrides)
    clipboard: SessionClipboard = attrs.Factory(SessionClipboard)


class Page:
    def __init__(
        self, browser: Browser, session: CdpSession, tab_id: str, target_id: str, services: SessionServices
    ) -> None:
        self.tab_id = tab_id
        self.browser = browser
        self.session = session
        self.clock = session.connection.clock
        self.target_id = target_id
        self.services = services
        self.frames = FrameTree(session, target_id, services.refs)
        opener = browser.openers.get(target_id)
        self.secrets: TabSecrets = TabSecrets(
            self.frames, services.secrets, opener.secrets if isinstance(opener, Page) else None
        )
        self.traffic = Traffic(target_id, self.secrets.mask, Exchanges(target_id, self.secrets.rules_for_request))
        self.console = Console(target_id, self.secrets.mask_source)
        self.interception: Interception = Interception(
            tab_id, target_id, services.request_filter, opener.interception if isinstance(opener, Page) else None
        )
        self.sign_ins = SignIns(
            target_id,
            self.traffic,
            self.secrets,
            self.interception.attribution,
            self._person_is_asked,
            self._sign_in_changed,
        )
        self.interception.on_challenge = self.sign_ins.challenged
        self.permissions = Permissions(browser, self.frames, services.session_id, self._person_is_asked)
        self.permissions.follow_tab(session)
        self.permissions.move_to(services.overrides.emulation.geolocation)
        self._overrides = TabOverrides(
            services.overrides, self.frames, services.request_filter, self.secrets, browser.by_extension, self._emulated
        )
        self.interception.answered_here = self._overrides.answers
        self.outgoing = Outgoing(
            browser, self.frames, self.interception, self.traffic, self._expect_popup, self.permissions
        )
        self.copies = TabCopies(services.clipboard, self.secrets, self.interception.attribution)
        self.native_dialogs = NativeDialogs(self.interception.attribution)
        self.screencast = Screencast(session)
        self.menus = Menus()
        # When the last action or wait ended. The page may still be drawing what follows from it.
        self.acted_at = 0.0
        # An alert, a confirm, a prompt, or the question before leaving.
        self.script_dialog: Reply | None = None
        self.prompt_default = ""
        self.crashed = False
        self.window_fits = False
        # Kept until a reply has reported them.
        self.popups: dict[str, str] = {}
        self.downloads: list[Download] = []
        self.popup_due = 0.0
        self.popup_url = ""
        self.chooser: tuple[CdpSession, Json] | None = None
        self.intercepts_chooser = False
        # How many inputs from the dashboard may still open a file chooser.
        self.recent_inputs = 0
        # Whether something other than the last action has since navigated or opened a dialog.
        self.unprompted = False
        self.drag: Json | None = None
        # The documents still watching an action that a dialog interrupted.
        self.suspended: list[Document] = []
        # The action that a held request interrupted, kept for the `Resume` message.
        self.interrupted: object = None
        self._dialog_scopes: list[trio.CancelScope] = []

        session.on("Page.javascriptDialogOpening", self._dialog_opened)
        session.on("Page.javascriptDialogClosed", self._dialog_closed)
        session.on("Page.frameNavigated", self._forget_pdfs)
        session.on("Inspector.targetCrashed", self._crashed)
        # A pop-up's first request is paused outside this session, and must end with it too.
        session.on("ended", lambda _: self.interception.abandon_all())
        session.on("ended", lambda _: self.secrets.end_exposure())
        session.on("ended", lambda _: services.page_ended(tab_id))
        session.on("Input.dragIntercepted", lambda event: setattr(self, "drag", event["data"]))
        # Without this, a tab in the background gets no animation frames and loses clicks.
        session.post("Emulation.setFocusEmulationEnabled", enabled=True)
        self.frames.start(self._follow)

    def _follow(self, session: CdpSession) -> None:
        self.secrets.follow(session)
        self.traffic.follow(session)
        self.console.follow(session)
        self.copies.follow(session)
        self.sign_ins.follow(session)
        # Where the whole browser can be asked to pause responses, it is, since that covers a new tab's first.
        self.interception.follow(session, responses=self.browser.by_extension)
        self._overrides.follow(session)
        self.outgoing.follow_frames(session)
        self.native_dialogs.follow(session)
        self.interception.listen_for_causes(session, WORLD)
        session.on("Runtime.bindingCalled", self._binding_called)
        session.post("Runtime.addBinding", name=_UNPROMPTED_BINDING, executionContextName=WORLD)
        session.on("Page.frameRequestedNavigation", self._navigation_requested)
        session.on("Page.windowOpen", self._popup_announced)
        session.on("Page.frameRequestedNavigation", self._popup_announced)
        session.on("Page.fileChooserOpened", lambda event: setattr(self, "chooser", (session, event)))
        session.on("Page.frameNavigated", self._drop_chooser)

    @property
    def url(self) -> str:
        url = self.frames.main.url
        # A secret that is cut short could not be found later.
        return shown_url(self.secrets.mask(url[:4000]) if len(url) > LONGEST_SHOWN_URL else url)

    def url_of_popup(self, target_id: str) -> str | None:
        """The pop-up's URL, or None until the pop-up has reached its destination."""
        url: str = self.browser.targets[target_id]["url"]
        return None if url in ("", "about:blank") and self.popup_url not in ("", "about:blank") else url

    def _emulated(self, before: Emulation) -> None:
        self.window_fits = False
        if (place := self.services.overrides.emulation.geolocation) != before.geolocation:
            self.permissions.move_to(place)

    def leave(self, stays_open: bool) -> None:
        """Undo what detaching would leave in place."""
        self.sign_ins.leave_to_browser()
        self.outgoing.leave()
        self._overrides.leave(stays_open)

    def take_tabs_and_downloads(self) -> Reply:
        """The reply fields for the pop-ups, downloads and permission requests that have not been reported yet."""
        tabs = [
            {"tab": tab_id, "url": shown_url(self.url_of_popup(target) or self.popup_url or "about:blank")}
            for target, tab_id in self.popups.items()
            if target in self.browser.targets
        ]
        downloads = [download.facts() for download in self.downloads]
        self.popups = {}
        self.downloads = [download for download in self.downloads if download.state == "running"]
        return {"new_tabs": tabs, "downloads": downloads, "dialog": self.dialog or self.permissions.take_news()}

    def check(self) -> None:
        if self.crashed:
            raise self.broken("crashed")
        if self.session.ended:
            raise self.browser.root.ended or OrvimaError(
                "not_found", f"Tab {self.tab_id} was closed. browse_list_tabs shows those that are left."
            )

    @property
    def closed_itself(self) -> bool:
        """As a sign-in pop-up does. A tab that a person closes says nothing about the input that it was given."""
        is_closed = self.session.ended is not None and self.browser.alive and not self.crashed
        return is_closed and self.interception.attribution.page_is_closing

    def broken(self, how: str) -> Broken:
        return Broken("crashed", f"The tab {how} at {self.url} and is now blank. Navigate to go on.")

    async def until(self, condition: Callable[[], object], seconds: float) -> bool:
        """Whether `condition` came to hold in time, by the browser's clock. Raises if the tab goes meanwhile."""
        deadline = self.clock.now() + seconds
        while not condition() and (now := self.clock.now()) < deadline:
            self.check()
            # A requested navigation lapses with no event to say so.
            lapses = [each.expires_at - self.clock.stopped for each in self.frames.by_id.values() if each.navigating]
            await self.clock.wait(self.browser.changed.next(), min([deadline, *(at for at in lapses if at > now)]))
        return bool(condition())

    async def until_drawn(self, condition: Callable[[], object], grace: float, seconds: float) -> bool:
        """Like `until`, but after `grace` seconds it makes the tab draw, which a hidden tab does only when recorded."""
        if await self.until(condition, grace):
            return True
        with self.screencast.running("drawing"):
            return await self.until(condition, seconds)

    async def ready(self, seconds: float = READY_SECONDS) -> Document:
        """The main document, once no navigation is under way: the browser holds back calls during one."""
        main = self.frames.main
        await self.until(lambda: (main.document and not main.navigating) or self.interception.leaving, seconds)
        self.interception.check_not_leaving()
        if main.document and not main.navigating:
            return main.document
        if main.destination:
            raise OrvimaError(
                "timeout", f"The tab is still loading {shown_url(main.destination)}. Wait, or navigate somewhere else."
            )
        raise self.broken("stopped responding")

    async def retry_on_navigation(self, read: Callable[[Document], Awaitable[T]]) -> T:
        """Read the page, starting again if it is replaced meanwhile."""
        for _ in range(3):
            document = await self.ready()
            try:
                return await read(document)
            except DocumentGone:
                await self.until(lambda: not document.alive or self.frames.main.navigating, 0.2)  # noqa: B023
        return await read(await self.ready())

    @contextmanager
    def unless_dialog(self) -> Iterator[trio.CancelScope]:
        """Leave the innermost such block when a dialog opens, since the page then answers nothing."""
        with trio.CancelScope() as scope:
            self._dialog_scopes.append(scope)
            try:
                yield scope
            finally:
                self._dialog_scopes.pop()

    def dialog_error(self) -> OrvimaError:
        return OrvimaError(
            "dialog_open", f"A dialog is open and the page waits for it. {self.dialog_advice}", dialog=self.dialog
        )

    @property
    def dialog_advice(self) -> str:
        if self.dialog and self.dialog["type"] == SIGN_IN:
            return "Give browse_dialog a username, and text such as {{secret:NAME}}, or use browse_ask_human."
        return "Answer it with browse_dialog."

    def _person_is_asked(self, was_asked: bool = False) -> bool:
        """Whether a person is using this tab in the browser's own window, where they expect its own prompts."""
        opener = self.browser.openers.get(self.target_id)
        in_dashboard = self.recent_inputs or (isinstance(opener, Page) and opener.recent_inputs)
        return self.browser.visible and not in_dashboard and (was_asked or not self.interception.attribution.latest)

    def _related_tabs(self) -> list["Page"]:
        """The opener and pop-ups that share scripting access with this tab. One dialog blocks them all."""
        browser = self.browser
        pairs = [
            (browser.owners.get(target), opener)
            for target, opener in browser.openers.items()
            if browser.targets[target].get("canAccessOpener")
        ]
        others = [popup if opener is self else opener for popup, opener in pairs if self in (popup, opener)]
        return [other for other in others if isinstance(other, Page) and not other.session.ended]

    @property
    def own_dialog(self) -> Reply | None:
        return self.script_dialog or (self.sign_ins.open.dialog if self.sign_ins.open else None)

    @property
    def dialog(self) -> Reply | None:
        """The dialog that blocks this tab, which may belong to a related tab."""
        elsewhere = (each.script_dialog | {"tab": each.tab_id} for each in self._related_tabs() if each.script_dialog)
        return self.own_dialog or next(elsewhere, None)

    def _dialog_opened(self, event: Json) -> None:
        self.script_dialog = {
            "type": event["type"],
            "message": shorten(self.secrets.mask_source(event["message"]), 1000),
        }
        self.prompt_default = event.get("defaultPrompt", "")
        if self.prompt_default:
            self.script_dialog["default"] = shorten(self.prompt_default, 200)
        for page in (self, *self._related_tabs()):
            page._interrupt()

    def _interrupt(self) -> None:
        if self._dialog_scopes:
            self._dialog_scopes[-1].cancel()

    def _sign_in_changed(self) -> None:
        if self.sign_ins.open:
            self._interrupt()
        elif not self.script_dialog:
            self._end_suspended()

    def _dialog_closed(self, event: Json) -> None:
        if self.script_dialog and self.script_dialog["type"] == "beforeunload" and not event["result"]:
            self.frames.main.destination = None
        self.script_dialog = None
        self._end_suspended()

    def _end_suspended(self) -> None:
        for document in self.suspended:  # A person answered it.
            document.post("end", False)
        self.suspended = []

    def _drop_chooser(self, event: Json) -> None:
        if self.chooser and self.chooser[1]["frameId"] == event["frame"]["id"]:
            self.chooser = None

    def _binding_called(self, event: Json) -> None:
        self.unprompted |= event["name"] == _UNPROMPTED_BINDING

    def _navigation_requested(self, event: Json) -> None:
        main = self.frames.main
        # A refresh before the page was first shown counts as a redirect.
        if event["frameId"] == main.id and event["reason"].endswith("Refresh") and main.document:
            self.unprompted |= main.document.shown

    def _forget_pdfs(self, event: Json) -> None:
        frame, responses = event["frame"], self.browser.responses
        if frame["id"] == self.target_id:
            # The response to the next navigation may have come before the news of this one.
            coming = responses.pdf_in(frame["id"], "", self.frames.main.awaited_loader)
            responses.forget(
                self.target_id, but=coming or responses.pdf_in(frame["id"], frame["url"], frame["loaderId"])
            )

    def _crashed(self, _: Json) -> None:
        self.crashed = True
        self.session.connection.end(self.session, self.broken("crashed"))

    def _popup_announced(self, event: Json) -> None:
        if event.get("disposition", "newTab") in ("newTab", "newWindow"):
            self._expect_popup(event["url"])

    def _expect_popup(self, url: str) -> None:
        self.popup_due, self.popup_url = trio.current_time() + 1.0, url

    # The `TargetOwner` protocol.

    @property
    def download_dir(self) -> Path:
        return self.services.download_dir

    def has_frame(self, frame_id: str) -> bool:
        # A tab opened only to fetch a file closes again, and its opener reports the file.
        return frame_id in self.frames.by_id and self.frames.main.url not in ("", ":", "about:blank")

    def is_loading(self, frame_id: str) -> bool:
        return frame_id in self.frames.by_id and self.frames.by_id[frame_id].navigating

    def open_requests(self) -> list[LoggedRequest]:
        """A page that was left never reports the end of its requests, so those are left out."""
        loader = self.frames.main.loader_id
        return [
            each
            for each in self.traffic.open.values()
            if (each.loader_id == loader if each.frame_id == self.target_id else each.frame_id in self.frames.by_id)
        ]

    def awaits_popup(self) -> bool:
        return trio.current_time() < self.popup_due

    def popup_opened(self, target_id: str) -> None:
        self.popup_due = 0.0
        self.popups[target_id] = self.services.adopt(target_id)

    def popup_closed(self, target_id: str) -> None:
        self.interception.abandon_all(lambda each: each.event["frameId"] == target_id)

    def popup_requested(self, event: Json) -> None:
        self.interception.on_paused(self.browser.root, event)

    def challenged(self, event: Json) -> None:
        self.sign_ins.challenged(self.browser.root, event)

    def download_began(self, download: Download) -> None:
        self.downloads.append(download)
