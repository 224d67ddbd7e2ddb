"""A running browser: its tabs as targets, and which of our pages each new tab or download belongs to."""

from pathlib import Path
from typing import Protocol

import trio

from orvima.cdp.connection import Connection, Json, Session
from orvima.cdp.discovery import Installed
from orvima.cdp.downloads import Download
from orvima.settings import Launch


class Occupant(Protocol):
    """What drives a target."""

    @property
    def download_dir(self) -> Path: ...

    def has_frame(self, frame_id: str) -> bool: ...

    def awaits_popup(self) -> bool: ...

    def popup_opened(self, target_id: str) -> None: ...

    def download_began(self, download: Download) -> None: ...


class Browser:
    def __init__(
        self, connection: Connection, installed: Installed, launch: Launch, home: Path, nursery: trio.Nursery
    ) -> None:
        self.root = connection.root
        self.installed = installed
        self.launch = launch
        self.users: set[str] = set()
        self.front: str | None = None
        self.targets: dict[str, Json] = {}
        self.occupants: dict[str, Occupant] = {}
        self.openers: dict[str, Occupant] = {}
        self.changed = connection.changed
        self._nursery = nursery
        self._own_downloads = home / "downloads"
        self._staging = home / "downloads" / ".partial"
        self._downloads: dict[str, Download] = {}
        self._creating = 0
        self.root.on("Target.targetCreated", self._target_created)
        self.root.on("Target.targetInfoChanged", self._target_changed)
        self.root.on("Target.targetDestroyed", self._target_destroyed)
        self.root.on("Browser.downloadWillBegin", self._download_began)
        self.root.on("Browser.downloadProgress", self._download_progressed)
        self.root.post("Target.setDiscoverTargets", discover=True, filter=[{"type": "page"}])
        self.root.post(
            "Browser.setDownloadBehavior",
            behavior="allowAndName",
            downloadPath=str(self._staging),
            eventsEnabled=True,
        )

    @property
    def alive(self) -> bool:
        return self.root.ended is None

    @property
    def has_window(self) -> bool:
        return self.alive and bool(self.targets) and not self.launch.headless

    async def new_target(self) -> str:
        self._creating += 1
        try:
            created = await self.root.send("Target.createTarget", url="about:blank")
        finally:
            self._creating -= 1
        self.front = str(created["targetId"])
        return self.front

    async def attach(self, target_id: str) -> Session:
        attached = await self.root.send("Target.attachToTarget", targetId=target_id, flatten=True)
        return self.root.connection.session(attached["sessionId"])

    def bring_to_front(self, target_id: str) -> None:
        self.front = target_id
        self.root.post("Target.activateTarget", targetId=target_id)

    def close_target(self, target_id: str) -> None:
        self.root.post("Target.closeTarget", targetId=target_id)

    def _target_created(self, event: Json) -> None:
        info = event["targetInfo"]
        self.targets[info["targetId"]] = info
        self.front = None
        opener = self.occupants.get(info.get("openerId", ""))
        if not opener and "openerId" not in info and not self._creating:
            # A link opened with a modifier key names no opener.
            waiting = [page for page in self.occupants.values() if page.awaits_popup()]
            opener = waiting[0] if len(waiting) == 1 else None
        if opener:
            self.openers[info["targetId"]] = opener
            opener.popup_opened(info["targetId"])

    def _target_changed(self, event: Json) -> None:
        info = event["targetInfo"]
        self.targets[info["targetId"]] = info

    def _target_destroyed(self, event: Json) -> None:
        self.targets.pop(event["targetId"], None)
        self.openers.pop(event["targetId"], None)

    def _download_began(self, event: Json) -> None:
        frame_id = event["frameId"]
        page = next((page for page in self.occupants.values() if page.has_frame(frame_id)), None)
        page = page or self.openers.get(frame_id) or self.occupants.get(frame_id)
        download = Download(event["suggestedFilename"], page.download_dir if page else self._own_downloads)
        self._downloads[event["guid"]] = download
        if page:
            page.download_began(download)

    def _download_progressed(self, event: Json) -> None:
        if event["state"] == "inProgress" or not (download := self._downloads.pop(event["guid"], None)):
            return
        if event["state"] == "completed":
            self._nursery.start_soon(self._keep, download, self._staging / event["guid"])
        else:
            download.state, download.problem = "failed", "it was cancelled or the connection broke"

    async def _keep(self, download: Download, staged: Path) -> None:
        await trio.to_thread.run_sync(download.keep, staged)
        self.changed.notify()
