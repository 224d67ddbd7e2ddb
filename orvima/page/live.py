"""What the dashboard can do with a tab: watch it, and pass on a person's input. Neither waits for the running call."""

from collections.abc import Callable

import attrs

from orvima.cdp.connection import Command
from orvima.errors import Reply
from orvima.page.actions.pointer import Point, mouse
from orvima.page.keys import Chord
from orvima.page.state.page import Page
from orvima.page.state.screencast import Screencast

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
        return self._page.own_dialog

    async def mouse(self, kind: str, point: Point, **options: object) -> bool:
        return await self._delivered(mouse(self._page, kind, point, **options))

    async def press(self, chord: Chord) -> bool:
        *_, last = [self._page.session.post("Input.dispatchKeyEvent", **each) for each in chord.events()]
        return await self._delivered(last)

    async def insert(self, text: str) -> bool:
        return await self._delivered(self._page.session.post("Input.insertText", text=text))

    async def answer_dialog(self, accept: bool, text: str) -> bool:
        answered = self.dialog
        command = self._page.session.post("Page.handleJavaScriptDialog", accept=accept, promptText=text)
        return await self._delivered(command, (lambda: self.dialog is not answered) if answered else None)

    async def _delivered(self, command: Command, done: Callable[[], bool] | None = None) -> bool:
        # Input that opens a dialog is not acknowledged until the dialog closes.
        if not await self._page.until(done or (lambda: command.done or self.dialog), _DELIVERY_SECONDS):
            return False
        if command.done and not self._page.session.ended:  # A click may close its tab.
            await command.result()
        return True
