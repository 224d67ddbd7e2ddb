"""The browser's own pop-ups, which a tab's picture lacks: a dropdown's list, a date or colour picker, a file chooser.

The dashboard draws each for the person who has taken over, and sends back their choice.
"""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

import attrs
import trio

from orvima.cdp.connection import Command, Json
from orvima.errors import OrvimaError, Reply
from orvima.page.keys import parse_chord
from orvima.page.state.frames import Document, box_in_window
from orvima.page.state.page import Page

# A busy frame must not hold up the person's next input for longer.
_ANSWER_SECONDS = 2.0


@attrs.frozen
class Pickers:
    _page: Page

    async def opened_by(self, send: Callable[[], Awaitable[None]]) -> Reply | None:
        """Send input, and describe the picker that it opened, in whichever frame."""
        watching = await self._answers(self._post_to_all("watchForPicker"))
        try:
            await send()
        finally:
            asked = self._post_to_all("takePicker")
        with trio.move_on_after(2 * _ANSWER_SECONDS), suppress(OrvimaError):
            for document, picker in (
                await self._answers({each: asked[each] for each in watching if each in asked})
            ).items():
                if picker:
                    if document.frame.parent_id:  # This finds the element that holds each frame.
                        await self._page.frames.visible(await self._page.ready(0))
                    box = await box_in_window(document, picker["box"])
                    return dict(picker, id=document.unique_id, box=box)
        return None

    def _documents(self) -> list[Document]:
        return [frame.document for frame in self._page.frames.by_id.values() if frame.document]

    def _post_to_all(self, name: str) -> dict[Document, Command]:
        return {document: document.post(name) for document in self._documents() if not document.stalled}

    async def _answers(self, asked: dict[Document, Command]) -> dict[Document, Json | None]:
        page = self._page

        def over() -> bool:
            # A page answers nothing while it shows a dialog or is being left.
            blocked = page.dialog or page.session.ended or page.frames.main.navigating
            return bool(blocked) or all(command.done or each.frame.navigating for each, command in asked.items())

        if not await page.until(over, _ANSWER_SECONDS):
            for document, command in asked.items():
                if document.frame.parent_id and not command.done:
                    document.give_up_on(command)
        values = {document: command.peek().get("result", {}).get("value") for document, command in asked.items()}
        return {document: value[0] for document, value in values.items() if isinstance(value, list)}

    async def choose(self, picker: str, choice: int | str) -> None:
        document = next((each for each in self._documents() if each.unique_id == picker), None)
        if not document:
            raise OrvimaError("stale_ref", "The page that had that field has gone.")
        session = self._page.session
        try:
            way = await document.call("beginChoice", choice)
            sent = [session.post("Input.insertText", text=way["text"])] if "text" in way else []
            for key in way.get("keys", ()):
                sent += [session.post("Input.dispatchKeyEvent", **each) for each in parse_chord(key).events()]
            if sent:
                await self._run(document, sent[-1], Command.result)
        finally:
            ending = document.post("endChoice")
        await self._run(document, ending, document.values)

    @property
    def file_chooser(self) -> Reply | None:
        """The chooser that waits for an answer."""
        if not (chooser := self._page.chooser) or not self._chooser_document():
            return None
        return {"multiple": chooser[1]["mode"] == "selectMultiple", "answerable": "backendNodeId" in chooser[1]}

    def _chooser_document(self) -> Document | None:
        frame = self._page.frames.by_id.get(self._page.chooser[1]["frameId"]) if self._page.chooser else None
        return frame.document if frame else None

    async def give_files(self, files: Sequence[Json]) -> None:
        """Answer the file chooser. The files travel as content, since the browser may not see this machine's."""
        page, chooser, document = self._page, self.file_chooser, self._chooser_document()
        if not (chooser and document and page.chooser):
            raise OrvimaError("not_found", "The page is not asking for a file.")
        if len(files) > 1 and not chooser["multiple"]:
            raise OrvimaError("bad_argument", "The page takes one file.")
        if files and not chooser["answerable"]:
            raise OrvimaError("unavailable", "That kind of file chooser can be answered only in the browser's window.")
        (session, event), page.chooser = page.chooser, None
        if chooser["answerable"]:
            where = {"backendNodeId": event["backendNodeId"], "executionContextId": document.context_id}
            field = (await session.send("DOM.resolveNode", **where))["object"]["objectId"]
            command = document.invoke("giveFiles", [{"objectId": field}, {"value": list(files)}])
            await self._run(document, command, document.remote)

    async def _run(self, document: Document, command: Command, read: Callable[[Command], Awaitable[object]]) -> None:
        """Wait for a choice to be made. The page may answer it with a dialog, or by leaving."""
        page = self._page
        await page.until(lambda: command.done or page.dialog or document.frame.navigating, _ANSWER_SECONDS)
        if command.done and not command.error:
            await read(command)
