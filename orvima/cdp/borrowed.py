"""The user's own browser, in which their tabs, their downloads and their focus are left as they are."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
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
        self._own_pages: WeakSet[TargetOwner] = WeakSet()
        # Only to hear of downloads: they go where they always did.
        self.root.post("Browser.setDownloadBehavior", behavior="default", eventsEnabled=True)

    @property
    def worth_keeping(self) -> bool:
        """A new connection would ask the user again."""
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

    def _list_tabs(self) -> Command:
        return self.root.post("Target.getTargets", filter=[{"type": "tab"}])

    def _opener_of(self, info: Json) -> TargetOwner | None:
        if "openerId" in info:
            opener = self.owners.get(info["openerId"])
        else:  # The user may open a tab at the same moment.
            opener = next((page for page in self._awaiting_popup() if page.popup_url == info["url"]), None)
        if opener in self._acting:
            self._nursery.start_soon(self._give_back_front, self._acting[opener], info)
            return opener
        return opener if opener in self._own_pages else None

    async def _give_back_front(self, earlier: Command, popup: Json) -> None:
        """A tab that a page opens comes to the front, even from a page that is not there itself."""
        with suppress(OrvimaError):
            if was_front := _in_front(await earlier.result()):
                await self.root.send("Target.getTargetInfo", targetId=popup["targetId"])  # By then it is shown.
                for target_id in was_front - _in_front(await self._list_tabs().result()):
                    self.bring_to_front(target_id)

    def _download_for(self, event: Json, page: TargetOwner | None) -> Download | None:
        if page in self._acting:
            return Download(event["suggestedFilename"], page.download_dir)
        # Between actions it may be the user's doing, so it stays where it lands.
        return Download(event["suggestedFilename"], None) if page in self._own_pages else None

    def _finish_download(self, download: Download, event: Json) -> None:
        landed = Path(event.get("filePath", ""))
        if self.remote or not landed.is_file():
            place = f"as {landed}" if landed.name else "in its downloads folder"
            download.fail(f"the browser saved it {place}, which Orvima cannot reach")
        else:
            download.keep(landed)


def _in_front(listing: Json) -> set[str]:
    """One tab of each window. Older browsers do not say, and the extension sees to this itself."""
    return {tab["targetId"] for tab in listing["targetInfos"] if tab.get("embedderData", {}).get("tabActive")}
