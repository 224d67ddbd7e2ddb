"""A browser that Orvima started, on a profile of its own."""

from pathlib import Path

import trio

from orvima.cdp.browser import Browser, TargetOwner
from orvima.cdp.connection import Connection, Json
from orvima.cdp.discovery import Installed
from orvima.cdp.downloads import Download
from orvima.settings import Launch


class OwnBrowser(Browser):
    borrowed = False

    def __init__(
        self, connection: Connection, installed: Installed, launch: Launch, home: Path, nursery: trio.Nursery
    ) -> None:
        super().__init__(connection, nursery, visible=not launch.headless)
        self.installed = installed
        self.launch = launch
        self._own_downloads = home / "downloads"
        self._staging = home / "downloads" / ".partial"
        self.root.post(
            "Browser.setDownloadBehavior", behavior="allowAndName", downloadPath=str(self._staging), eventsEnabled=True
        )

    @property
    def worth_keeping(self) -> bool:
        """A person may be looking at it."""
        return self.alive and self.visible and bool(self.targets)

    def _opener_of(self, info: Json) -> TargetOwner | None:
        if "openerId" in info:
            return self.owners.get(info["openerId"])
        waiting = self._awaiting_popup()
        return waiting[0] if len(waiting) == 1 else None

    def _download_for(self, event: Json, page: TargetOwner | None) -> Download:
        return Download(event["suggestedFilename"], page.download_dir if page else self._own_downloads)

    def _finish_download(self, download: Download, event: Json) -> None:
        download.keep(self._staging / event["guid"])
