"""A browser that Orvima started, on its own profile."""

import math
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

import trio

from orvima.cdp.browser import Browser, TargetOwner
from orvima.cdp.connection import CdpSession, Command, Connection, Json
from orvima.cdp.discovery import Installed, profile_of
from orvima.cdp.downloads import Download
from orvima.errors import OrvimaError
from orvima.settings import Launch

_SAVE_COOKIES_SECONDS = 0.25


class OwnBrowser(Browser):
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
        self._blank_tab: Command | None = None
        self._stage_downloads(None)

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
        if not self.context_of(target_id):  # Only the profile's cookies are saved.
            self._sessions.append(session)
        return session

    async def new_target(self, context: str | None, in_front: bool = True) -> str:
        target_id = await super().new_target(context, in_front)
        if not context:
            self._close_blank_tab()
        return target_id

    def close_target(self, target_id: str) -> None:
        """While a session uses the browser, a blank tab takes the last one's place: session cookies end with it."""
        in_profile = {each for each in self.targets if not self.context_of(each)}
        is_last = target_id in in_profile and in_profile <= {*self._closing, target_id}
        coming = self._blank_tab and not self._blank_tab.done
        if self.users and is_last and not coming:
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
        super().release(user)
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
        waiting = self._awaiting_popup(info)
        return waiting[0] if len(waiting) == 1 else None

    def _download_for(self, event: Json, page: TargetOwner | None) -> Download:
        return Download(event["suggestedFilename"], page.download_dir if page else self._own_downloads)

    def _finish_download(self, download: Download, event: Json) -> None:
        download.keep(self._staging / event["guid"])


def _copied(path: Path, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    copy = Path(tempfile.mkdtemp(dir=folder)) / path.name
    return Path(shutil.copytree(path, copy) if path.is_dir() else shutil.copy2(path, copy))
