"""A running browser, Orvima's own or the user's: its tabs, and which page each new tab or download belongs to."""

import math
import shutil
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import ClassVar, Protocol
from weakref import WeakSet

import trio

from orvima.cdp.connection import CdpSession, Command, Connection, Json
from orvima.cdp.discovery import Installed, profile_of
from orvima.cdp.downloads import Download
from orvima.cdp.parking import PARKED_PATTERN, take_if_parked
from orvima.cdp.pausing import RESPONSE_PATTERN
from orvima.cdp.responses import Responses
from orvima.errors import OrvimaError
from orvima.settings import Launch

_SAVE_COOKIES_SECONDS = 0.25


class TargetOwner(Protocol):
    """The page that drives a target."""

    @property
    def download_dir(self) -> Path: ...

    @property
    def popup_url(self) -> str: ...

    def has_frame(self, frame_id: str) -> bool: ...

    def is_loading(self, frame_id: str) -> bool: ...

    def awaits_popup(self) -> bool: ...

    def popup_opened(self, target_id: str) -> None: ...

    def popup_closed(self, target_id: str) -> None: ...

    def popup_requested(self, event: Json) -> None:
        """Called when a pop-up of this page is paused at its first request."""

    def download_began(self, download: Download) -> None: ...


class Browser(ABC):
    # Whether this is the user's browser, whose tabs, downloads and focus are not ours.
    borrowed: ClassVar[bool]
    # The extension reaches one tab at a time, so nothing pauses a new tab's first request.
    by_extension = False

    def __init__(self, connection: Connection, nursery: trio.Nursery, *, visible: bool, remote: bool = False) -> None:
        self.root = connection.root
        self.visible = visible
        # Whether the browser is on another machine, where local paths mean nothing.
        self.remote = remote
        self.users: set[str] = set()
        # The tab that is known to be in front.
        self.front: str | None = None
        self.targets: dict[str, Json] = {}
        self.owners: dict[str, TargetOwner] = {}
        self.openers: dict[str, TargetOwner] = {}
        # The targets that some session's tab has, or is attaching to.
        self.claimed: set[str] = set()
        self.changed = connection.changed
        self.responses = Responses(nursery, self._tab_loading)
        connection.on_response = self.responses.paused
        self._nursery = nursery
        self._downloads: dict[str, Download] = {}
        self._creating = 0
        self.root.on("Fetch.requestPaused", self._request_paused)
        self.root.on("Target.targetCreated", self._target_created)
        self.root.on("Target.targetInfoChanged", self._target_changed)
        self.root.on("Target.targetDestroyed", self._target_destroyed)
        self.root.on("Browser.downloadWillBegin", self._download_began)
        self.root.on("Browser.downloadProgress", self._download_progressed)
        self.discovered = self.root.post("Target.setDiscoverTargets", discover=True, filter=[{"type": "page"}])

    @property
    def alive(self) -> bool:
        return self.root.ended is None

    @property
    @abstractmethod
    def worth_keeping(self) -> bool:
        """Whether the hub should keep running for this browser when no session is left."""

    @abstractmethod
    def _opener_of(self, info: Json) -> TargetOwner | None:
        """The page whose session gets this new tab."""

    @abstractmethod
    def _download_for(self, event: Json, page: TargetOwner | None) -> Download | None:
        """The record for a new download, or None to ignore the download."""

    @abstractmethod
    def _finish_download(self, download: Download, event: Json) -> None:
        """Put a completed download in its place. Runs in a thread."""

    @contextmanager
    def acting(self, page: TargetOwner, *, users_tab: bool) -> Iterator[None]:
        """Wraps each action, so that its tabs and downloads can be told from the user's."""
        yield

    async def readable(self, paths: list[Path]) -> list[Path]:
        """Paths at which the browser can read these files."""
        return paths

    @contextmanager
    def taken_over(self, page: TargetOwner) -> Iterator[None]:
        """Wraps input from the dashboard, so that its pop-ups join the session and do not cover the dashboard."""
        yield

    async def refresh(self) -> None:
        """Fetch the targets again, since no event reports a new title."""
        before = dict(self.targets)
        for info in (await self.root.send("Target.getTargets", filter=[{"type": "page"}]))["targetInfos"]:
            # An event that came meanwhile may be newer than the answer.
            if (known := self.targets.get(info["targetId"])) and known is before.get(info["targetId"]):
                self.targets[info["targetId"]] = info

    async def new_target(self, in_front: bool = True) -> str:
        in_front &= not self.borrowed
        self._creating += 1
        try:
            created = await self.root.send("Target.createTarget", url="about:blank", background=not in_front)
        finally:
            self._creating -= 1
        if in_front:
            self.front = str(created["targetId"])
        return str(created["targetId"])

    @contextmanager
    def claiming(self, target_id: str) -> Iterator[None]:
        if target_id in self.claimed:
            raise OrvimaError("unavailable", "Another session is working in that tab. Open one of your own.")
        if not self.claimed:
            # A new tab makes its first request before it can be attached to, so only the browser can pause that.
            self.root.post("Fetch.enable", patterns=[{"resourceType": "Document"}, RESPONSE_PATTERN, PARKED_PATTERN])
        self.claimed.add(target_id)
        try:
            yield
        finally:
            self.claimed.discard(target_id)
            if not self.claimed:
                self.root.post("Fetch.disable")

    async def attach(self, target_id: str) -> CdpSession:
        attached = await self.root.send("Target.attachToTarget", targetId=target_id, flatten=True)
        return self.root.connection.session(attached["sessionId"])

    def bring_to_front(self, target_id: str) -> None:
        self.front = None if self.borrowed else target_id
        self.root.post("Target.activateTarget", targetId=target_id)

    def close_target(self, target_id: str) -> None:
        self.root.post("Target.closeTarget", targetId=target_id)

    def _request_paused(self, event: Json) -> None:
        if take_if_parked(self.root, event):
            return
        frame_id = event["frameId"]
        opener, page = self.openers.get(frame_id), self.owners.get(frame_id)
        if opener and not (page and page.has_frame(frame_id)):
            opener.popup_requested(event)
        else:
            self.root.post("Fetch.continueRequest", requestId=event["requestId"])

    def _tab_loading(self, frame_id: str) -> str | None:
        """The tab of ours in which that frame is navigating. A link's download is no navigation."""
        if frame_id in self.openers and not (frame_id in self.owners and self.owners[frame_id].has_frame(frame_id)):
            return frame_id
        return next((tab for tab, page in self.owners.items() if page.is_loading(frame_id)), None)

    def _awaiting_popup(self) -> list[TargetOwner]:
        """The pages that expect a pop-up. A link opened with a modifier key names no opener."""
        return [] if self._creating else [page for page in self.owners.values() if page.awaits_popup()]

    def _target_created(self, event: Json) -> None:
        info = event["targetInfo"]
        self.targets[info["targetId"]] = info
        if not self._creating or "openerId" in info:
            self.front = None
        if opener := self._opener_of(info):
            self.openers[info["targetId"]] = opener
            opener.popup_opened(info["targetId"])

    def _target_changed(self, event: Json) -> None:
        self.targets[event["targetInfo"]["targetId"]] = event["targetInfo"]

    def _target_destroyed(self, event: Json) -> None:
        self.targets.pop(event["targetId"], None)
        self.responses.forget(event["targetId"])
        if opener := self.openers.pop(event["targetId"], None):
            opener.popup_closed(event["targetId"])

    def _download_began(self, event: Json) -> None:
        frame_id = event["frameId"]
        page = next((page for page in self.owners.values() if page.has_frame(frame_id)), None)
        page = page or self.openers.get(frame_id) or self.owners.get(frame_id)
        if download := self._download_for(event, page):
            self._downloads[event["guid"]] = download
            if page:
                page.download_began(download)

    def _download_progressed(self, event: Json) -> None:
        if event["state"] == "inProgress" or not (download := self._downloads.pop(event["guid"], None)):
            return
        if event["state"] == "completed":
            self._nursery.start_soon(self._finish, download, event)
        else:
            download.fail("it was cancelled or the connection broke")

    async def _finish(self, download: Download, event: Json) -> None:
        await trio.to_thread.run_sync(self._finish_download, download, event)
        self.changed.notify()


class OwnBrowser(Browser):
    """A browser that Orvima started, on its own profile."""

    borrowed = False

    def __init__(
        self, connection: Connection, installed: Installed, launch: Launch, home: Path, nursery: trio.Nursery
    ) -> None:
        super().__init__(connection, nursery, visible=not launch.headless)
        self.installed = installed
        self.launch = launch
        self._own_downloads = home / "downloads"
        # A snap or a Flatpak sees few of the user's folders, so files pass through one in its profile.
        self._exchange = profile_of(home, installed, launch) / "orvima-files" if installed.sandbox else None
        self._staging = (self._exchange or home / "downloads") / ".partial"
        self._sessions: list[CdpSession] = []
        self._closing: set[str] = set()
        self._blank_tab: Command | None = None
        self.root.post(
            "Browser.setDownloadBehavior", behavior="allowAndName", downloadPath=str(self._staging), eventsEnabled=True
        )

    @property
    def worth_keeping(self) -> bool:
        """True while there is a window that a person may be looking at."""
        return self.alive and self.visible and bool(self.targets)

    async def run(self) -> None:
        """Until the browser ends, have it save its cookies soon after any activity.

        It would wait for up to 30 s, and they are lost if it is killed meanwhile, as at a log-out or a shutdown.
        """
        active = False
        try:
            while self.alive:
                # One more save follows the last activity, for what changed while the one before it was under way.
                with trio.move_on_after(1 if active else math.inf) as quiet:
                    await self.changed.wait()
                active = not quiet.cancelled_caught
                await trio.sleep(_SAVE_COOKIES_SECONDS if self.alive else 0)
                await self._save_cookies()
        finally:
            if self._exchange:
                shutil.rmtree(self._exchange / "uploads", ignore_errors=True)

    async def _save_cookies(self) -> None:
        self._sessions = [each for each in self._sessions if not each.ended]
        for session in reversed(self._sessions):
            with suppress(OrvimaError):
                # CDP has no command for this, but a deletion is written at once, together with all that is pending.
                await session.send(
                    "Storage.clearDataForOrigin", origin="https://orvima.invalid", storageTypes="cookies"
                )
                return

    async def attach(self, target_id: str) -> CdpSession:
        session = await super().attach(target_id)
        self._sessions.append(session)
        return session

    async def new_target(self, in_front: bool = True) -> str:
        target_id = await super().new_target(in_front)
        self._close_blank_tab()
        return target_id

    def close_target(self, target_id: str) -> None:
        """While a session uses the browser, a blank tab takes the last one's place: session cookies end with it."""
        self._closing = (self._closing | {target_id}) & self.targets.keys()
        coming = self._blank_tab and not self._blank_tab.done
        if self.users and self._closing and self._closing == self.targets.keys() and not coming:
            self._creating += 1
            self._blank_tab = self.root.post("Target.createTarget", url="about:blank", background=True)
            self._blank_tab.on_done(self._blank_tab_opened)
        super().close_target(target_id)

    def _blank_tab_opened(self) -> None:
        self._creating -= 1
        if not self.users:
            self._close_blank_tab()

    def _close_blank_tab(self) -> None:
        if self._blank_tab and self._blank_tab.done:
            info, self._blank_tab = self.targets.get(self._blank_tab.peek().get("targetId", "")), None
            if info and info["url"] in ("", "about:blank"):  # Otherwise the person has put it to use.
                self.close_target(info["targetId"])

    def release(self, user: str) -> None:
        self.users.discard(user)
        if not self.users:
            self._close_blank_tab()

    async def readable(self, paths: list[Path]) -> list[Path]:
        if not self._exchange:
            return paths
        try:
            return [await trio.to_thread.run_sync(_copied, path, self._exchange / "uploads") for path in paths]
        except OSError as error:
            raise OrvimaError(
                "unavailable", f"The files could not be passed to the sandboxed browser: {error}."
            ) from None

    def _opener_of(self, info: Json) -> TargetOwner | None:
        if "openerId" in info:
            return self.owners.get(info["openerId"])
        waiting = self._awaiting_popup()
        return waiting[0] if len(waiting) == 1 else None

    def _download_for(self, event: Json, page: TargetOwner | None) -> Download:
        return Download(event["suggestedFilename"], page.download_dir if page else self._own_downloads)

    def _finish_download(self, download: Download, event: Json) -> None:
        download.keep(self._staging / event["guid"])


class BorrowedBrowser(Browser):
    """The user's own browser, whose tabs, downloads and focus are left as they are."""

    borrowed = True

    def __init__(
        self, connection: Connection, nursery: trio.Nursery, *, visible: bool, remote: bool, consented: bool
    ) -> None:
        super().__init__(connection, nursery, visible=visible, remote=remote)
        self._consented = consented
        # Each page with an action under way, and the browser's tabs as they were before it.
        self._acting: dict[TargetOwner, Command] = {}
        self._taken_over: dict[TargetOwner, Command] = {}
        self._own_pages: WeakSet[TargetOwner] = WeakSet()
        # Only to get download events: the files are saved where they normally are.
        self.root.post("Browser.setDownloadBehavior", behavior="default", eventsEnabled=True)

    @property
    def worth_keeping(self) -> bool:
        """True if reconnecting would ask for the user's consent again."""
        return self.alive and self._consented

    @contextmanager
    def acting(self, page: TargetOwner, *, users_tab: bool) -> Iterator[None]:
        if not users_tab:
            self._own_pages.add(page)
        self._acting[page] = self._list_tabs()
        try:
            yield
        finally:
            del self._acting[page]

    @contextmanager
    def taken_over(self, page: TargetOwner) -> Iterator[None]:
        before = self._taken_over[page] = self._list_tabs()
        try:
            yield
        finally:
            if self._taken_over.get(page) is before:  # Else later input has taken its place.
                del self._taken_over[page]

    def _list_tabs(self) -> Command:
        return self.root.post("Target.getTargets", filter=[{"type": "tab"}])

    def _opener_of(self, info: Json) -> TargetOwner | None:
        if "openerId" in info:
            opener = self.owners.get(info["openerId"])
        else:  # The user may open a tab at the same moment.
            opener = next((page for page in self._awaiting_popup() if page.popup_url == info["url"]), None)
        if opener and (before := self._acting.get(opener) or self._taken_over.get(opener)):
            self._nursery.start_soon(self._restore_front_tab, before, info)
            return opener
        return opener if opener in self._own_pages else None

    async def _restore_front_tab(self, earlier: Command, popup: Json) -> None:
        """Put the user's tab back in front: a pop-up takes the front even if its opener is in the background."""
        with suppress(OrvimaError):
            if was_front := _in_front(await earlier.result()):
                await self.root.send("Target.getTargetInfo", targetId=popup["targetId"])  # By then it is shown.
                for target_id in was_front - _in_front(await self._list_tabs().result()):
                    self.bring_to_front(target_id)

    def _download_for(self, event: Json, page: TargetOwner | None) -> Download | None:
        if page in self._acting:
            return Download(event["suggestedFilename"], page.download_dir)
        # Between actions the user may have started the download, so it is not moved.
        return Download(event["suggestedFilename"], None) if page in self._own_pages else None

    def _finish_download(self, download: Download, event: Json) -> None:
        landed = Path(event.get("filePath", ""))
        if self.remote or not landed.is_file():
            place = f"as {landed}" if landed.name else "in its downloads folder"
            download.fail(f"the browser saved it {place}, which Orvima cannot reach")
        else:
            download.keep(landed)


def _copied(path: Path, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    copy = Path(tempfile.mkdtemp(dir=folder)) / path.name
    return Path(shutil.copytree(path, copy) if path.is_dir() else shutil.copy2(path, copy))


def _in_front(listing: Json) -> set[str]:
    """The active tab of each window. Older browsers omit this, and the extension restores the front itself."""
    return {tab["targetId"] for tab in listing["targetInfos"] if tab.get("embedderData", {}).get("tabActive")}
