"""The user's own browser, whose tabs, downloads and focus are left as they are."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from weakref import WeakSet

import trio

from orvima.cdp.browser import Browser, TargetOwner
from orvima.cdp.connection import Command, Connection, Json
from orvima.cdp.downloads import Download
from orvima.errors import OrvimaError


class BorrowedBrowser(Browser):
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
        # For isolated sessions, where the browser would ask for a folder each time.
        self._staging_folder: TemporaryDirectory[str] | None = None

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
            opener = next((page for page in self._awaiting_popup(info) if page.popup_url == info["url"]), None)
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

    def _stage_downloads(self, context: str | None) -> Command:
        self._staging_folder = self._staging_folder or TemporaryDirectory(prefix="orvima-", ignore_cleanup_errors=True)
        self._staging = Path(self._staging_folder.name)
        return super()._stage_downloads(context)

    def _download_for(self, event: Json, page: TargetOwner | None) -> Download | None:
        if page and (page in self._acting or self.context_of(page.target_id)):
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


def _in_front(listing: Json) -> set[str]:
    """The active tab of each window. Older browsers omit this, and the extension restores the front itself."""
    return {tab["targetId"] for tab in listing["targetInfos"] if tab.get("embedderData", {}).get("tabActive")}
