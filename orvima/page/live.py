"""What the dashboard can do with a tab: watch it, and pass on a person's input. Neither waits for the running call."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import attrs

from orvima.cdp.connection import Command
from orvima.errors import OrvimaError, Reply
from orvima.known_secrets import Reader
from orvima.page.actions.pointer import Point, mouse
from orvima.page.keys import Chord
from orvima.page.pickers import Pickers
from orvima.page.state.page import Page
from orvima.page.state.screencast import Screencast
from orvima.page.state.sign_ins import Credentials
from orvima.page.toolbar import Toolbar

_DELIVERY_SECONDS = 10.0


@attrs.frozen
class LiveTab:
    """Each input method returns whether the page took the input in time."""

    _page: Page

    @property
    def tab_id(self) -> str:
        return self._page.tab_id

    @property
    def screencast(self) -> Screencast:
        return self._page.screencast

    @property
    def dialog(self) -> Reply | None:
        """A sign-in or a permission request has an `id`, which its answer must repeat."""
        page = self._page
        asked = None if page.script_dialog else page.sign_ins.open or page.permissions.first
        return asked.dialog | {"id": asked.serial} if asked else page.script_dialog

    @property
    def may_show_secret(self) -> bool:
        """Whether the page could be showing a password that a person or the vault typed."""
        return bool(self._page.secrets.hidden_here(Reader.CARD))

    @property
    def toolbar(self) -> Toolbar:
        return Toolbar(self._page)

    @property
    def pickers(self) -> Pickers:
        return Pickers(self._page)

    @property
    def refusal(self) -> OrvimaError | None:
        """Why the URL policy kept the tab from going where the last input led."""
        return next((each[self._page.target_id] for each in self._refusals if self._page.target_id in each), None)

    @property
    def _refusals(self) -> list[dict[str, OrvimaError]]:
        # A pop-up's first request is decided by its opener.
        pages = (self._page, self._page.browser.openers.get(self._page.target_id))
        return [each.interception.refused_in for each in pages if isinstance(each, Page)]

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Within this block, the pop-ups and file choosers that the page opens are shown in the dashboard."""
        page = self._page
        sessions = {frame.document.session for frame in page.frames.by_id.values() if frame.document}
        for each in self._refusals:
            each.pop(page.target_id, None)
        page.recent_inputs += 1
        for session in sessions:
            session.post("Page.setInterceptFileChooserDialog", enabled=True)
        try:
            with page.browser.taken_over(page):
                yield
        finally:
            page.recent_inputs -= 1
            if not page.recent_inputs:  # The person may want the system's chooser in the browser's own window.
                page.intercepts_chooser = False
                for session in sessions:
                    session.post("Page.setInterceptFileChooserDialog", enabled=False)

    async def mouse(self, kind: str, point: Point, **options: object) -> bool:
        return await self._delivered(mouse(self._page, kind, point, **options))

    async def press(self, chord: Chord) -> bool:
        *_, last = [self._page.session.post("Input.dispatchKeyEvent", **each) for each in chord.events()]
        return await self._delivered(last)

    async def insert(self, text: str) -> bool:
        return await self._delivered(self._page.session.post("Input.insertText", text=text))

    async def answer_dialog(self, accept: bool, text: str | None) -> bool:
        answered, text = self._page.script_dialog, self._page.prompt_default if text is None else text
        command = self._page.session.post("Page.handleJavaScriptDialog", accept=accept, promptText=text)
        return await self._delivered(command, (lambda: self._page.script_dialog is not answered) if answered else None)

    def answer_sign_in(self, serial: int, accept: bool, username: str, password: str) -> None:
        sign_ins = self._page.sign_ins
        if not sign_ins.open or sign_ins.open.serial != serial:
            raise OrvimaError("not_found", "That sign-in is no longer asked for, so nothing was sent.")
        sign_ins.answer(sign_ins.open, Credentials(username, password, Reader.CARD) if accept else None)

    async def answer_permission(self, serial: int, accept: bool) -> None:
        permissions = self._page.permissions
        if not permissions.first or permissions.first.serial != serial:
            raise OrvimaError("not_found", "The page no longer asks for that permission.")
        await permissions.answer(permissions.first, accept)

    async def _delivered(self, command: Command, done: Callable[[], bool] | None = None) -> bool:
        # Input that opens a dialog is not acknowledged until the dialog closes.
        if not await self._page.until(done or (lambda: command.done or self._page.own_dialog), _DELIVERY_SECONDS):
            return False
        if command.done and not self._page.session.ended:  # A click may close its tab.
            await command.result()
        return True
