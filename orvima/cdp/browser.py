"""A running browser, Orvima's own or the user's: its tabs, and which page each new tab or download belongs to."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import ClassVar, Protocol

import trio

from orvima.actors import Signal
from orvima.cdp.connection import CdpSession, Command, Connection, Json
from orvima.cdp.contexts import IsolatedContexts, in_context
from orvima.cdp.downloads import Download
from orvima.cdp.grants import Grants
from orvima.cdp.parking import PARKED_PATTERN, take_if_parked
from orvima.cdp.pausing import RESPONSE_PATTERN
from orvima.cdp.responses import Responses
from orvima.errors import OrvimaError

CLOSE_SECONDS = 5
_CLOSE_AGAIN_SECONDS = 0.5


class TargetOwner(Protocol):
    """The page that drives a target."""

    target_id: str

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

    def challenged(self, event: Json) -> None:
        """Called when a server or a proxy wants a password for one of this page's documents."""

    def download_began(self, download: Download) -> None: ...


class Browser(ABC):
    # Whether this is the user's browser, whose tabs, downloads and focus are not ours.
    borrowed: ClassVar[bool]
    # The extension reaches one tab at a time, so nothing pauses a new tab's first request.
    by_extension = False
    # Where a download lands before it has its name.
    _staging: Path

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
        self.isolated = IsolatedContexts(self.root, self._stage_downloads)
        self.grants = Grants(self.root)
        # The challenges of pop-ups that have yet to be attached to.
        self._early_challenges: dict[str, list[Json]] = {}
        connection.on_response = self.responses.paused
        self._nursery = nursery
        self._downloads: dict[str, Download] = {}
        self._creating = 0
        # The targets that were told to close, each with when Orvima gives up on that.
        self._closing: dict[str, float] = {}
        self._closing_changed = Signal()
        self.root.on("ended", lambda _: self._closing_changed.notify())
        nursery.start_soon(self._repeat_lost_closes)
        self.root.on("Fetch.requestPaused", self._request_paused)
        self.root.on("Fetch.authRequired", self._challenged)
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

    def release(self, user: str) -> None:
        self.users.discard(user)
        self.isolated.end(user)

    def context_of(self, target_id: str) -> str | None:
        """The isolated context that a tab is in, if any."""
        context: str | None = self.targets.get(target_id, {}).get("browserContextId")
        return context if context in self.isolated else None

    def shares_cookies(self, target_id: str, other: Json) -> bool:
        """Whether a tab has the same cookies and storage as the target that `other` describes."""
        return self.targets.get(target_id, {}).get("browserContextId") == other.get("browserContextId")

    async def new_target(self, context: str | None, in_front: bool = True) -> str:
        in_front &= not self.borrowed
        self._creating += 1
        try:
            created = await self.root.send(
                "Target.createTarget", url="about:blank", background=not in_front, **in_context(context)
            )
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
            patterns = [{"resourceType": "Document"}, RESPONSE_PATTERN, PARKED_PATTERN]
            self.root.post("Fetch.enable", patterns=patterns, handleAuthRequests=True)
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

    def own(self, page: TargetOwner) -> None:
        self.owners[page.target_id] = page
        for event in self._early_challenges.pop(page.target_id, ()):
            page.challenged(event)

    def bring_to_front(self, target_id: str) -> None:
        self.front = None if self.borrowed else target_id
        self.root.post("Target.activateTarget", targetId=target_id)

    def close_target(self, target_id: str) -> None:
        self.root.post("Target.closeTarget", targetId=target_id)
        if target_id in self.targets:
            self._closing[target_id] = trio.current_time() + CLOSE_SECONDS
            self._closing_changed.notify()

    async def _repeat_lost_closes(self) -> None:
        """The browser can lose a close that meets a navigation."""
        while self.alive:
            await self._closing_changed.until(lambda: self._closing or not self.alive)
            due = list(self._closing)
            with trio.move_on_after(_CLOSE_AGAIN_SECONDS):
                await self._closing_changed.until(lambda: not self.alive)
            self._closing = {each: until for each, until in self._closing.items() if until > trio.current_time()}
            for target_id in self._closing.keys() & due:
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

    def _challenged(self, event: Json) -> None:
        frame_id, pages = event["frameId"], self.owners.values()
        if page := self.owners.get(frame_id) or next((each for each in pages if each.has_frame(frame_id)), None):
            page.challenged(event)
        elif self.openers.get(frame_id) in pages:
            self._early_challenges.setdefault(frame_id, []).append(event)
        else:  # The user's own tab, where the browser asks as it always does.
            leave = {"response": "Default"}
            self.root.post("Fetch.continueWithAuth", requestId=event["requestId"], authChallengeResponse=leave)

    def _tab_loading(self, frame_id: str) -> str | None:
        """The tab of ours in which that frame is navigating. A link's download is no navigation."""
        if frame_id in self.openers and not (frame_id in self.owners and self.owners[frame_id].has_frame(frame_id)):
            return frame_id
        return next((tab for tab, page in self.owners.items() if page.is_loading(frame_id)), None)

    def _awaiting_popup(self, popup: Json) -> list[TargetOwner]:
        """The pages that may have opened it. A link opened with a modifier key names no opener."""
        if self._creating:
            return []
        return [page for tab, page in self.owners.items() if page.awaits_popup() and self.shares_cookies(tab, popup)]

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
        self._closing.pop(event["targetId"], None)
        self._early_challenges.pop(event["targetId"], None)
        self.responses.forget(event["targetId"])
        if opener := self.openers.pop(event["targetId"], None):
            opener.popup_closed(event["targetId"])

    def _stage_downloads(self, context: str | None) -> Command:
        staged = {"behavior": "allowAndName", "downloadPath": str(self._staging)}
        return self.root.post("Browser.setDownloadBehavior", eventsEnabled=True, **staged, **in_context(context))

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
