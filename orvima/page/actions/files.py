"""Attaching local files, and saving what a link or a button offers."""

from pathlib import Path

import attrs

from orvima.errors import OrvimaError
from orvima.page.actions.action import Action
from orvima.page.actions.pointer import click
from orvima.page.effects.tracker import EffectTracker
from orvima.page.reading.targets import Element

_BEGIN_SECONDS = 10.0
_SAVE_SECONDS = 300.0


@attrs.frozen(kw_only=True)
class SetFiles(Action):
    one_input = False

    element: Element
    paths: list[Path]

    async def perform(self, tracker: EffectTracker) -> None:
        if tracker.page.browser.remote:
            raise OrvimaError("unavailable", "The browser is on another machine, and cannot read this one's files.")
        document, paths = self.element.document, await tracker.page.browser.readable(self.paths)
        tracker.read_back(self.element, "keepsFiles")
        if await self.element.call("isFileInput", len(self.paths)):
            await tracker.watch(None, self.element)
            handle = await document.handle_of("element", self.element.field)
        else:
            handle = await self._open_chooser(tracker)
        await tracker.before_input()
        seen = document.invoke("filesSeen", [{"objectId": handle}], returnByValue=True)
        await document.session.send("DOM.setFileInputFiles", objectId=handle, files=list(map(str, paths)))
        tracker.seen.facts["files"] = names = (await document.remote(seen))["value"]
        if len(names) != len(self.paths):
            raise OrvimaError("value_mismatch", f"The page took {len(names)} of {len(self.paths)} files.")

    async def _open_chooser(self, tracker: EffectTracker) -> str:
        page, document = tracker.page, self.element.document
        await click(tracker, self.element)
        if not await page.until(lambda: page.chooser, 0.5) or not page.chooser:
            raise OrvimaError("not_found", f"{self.element.label} was clicked and opened no file chooser.")
        session, chooser = page.chooser
        if chooser["frameId"] != document.frame.id or "backendNodeId" not in chooser:
            raise OrvimaError("unavailable", "That opens a kind of file chooser that cannot be filled.")
        if len(self.paths) > 1 and chooser["mode"] == "selectSingle":
            raise OrvimaError("bad_argument", "That chooser takes one file.")
        node = await session.send(
            "DOM.resolveNode", backendNodeId=chooser["backendNodeId"], executionContextId=document.context_id
        )
        return str(node["object"]["objectId"])

    async def confirm(self, tracker: EffectTracker) -> None:
        if tracker.evidence.effect or tracker.seen.answer:
            tracker.conclude(True)
        else:
            tracker.conclude(False, "The page was given the files, then cleared them and shows nothing of them.")


@attrs.frozen(kw_only=True)
class SaveDownload(Action):
    one_input = False

    element: Element

    async def perform(self, tracker: EffectTracker) -> None:
        page = tracker.page
        earlier = len(page.downloads)
        await click(tracker, self.element)
        await page.until(lambda: page.downloads[earlier:] or not self.element.document.alive, _BEGIN_SECONDS)
        mine = page.downloads[earlier:]
        await page.until(lambda: all(each.state != "running" for each in mine), _SAVE_SECONDS)
        saved = bool(mine) and all(each.state == "saved" for each in mine)
        problem = "The file was not saved." if mine else "The click started no download."
        tracker.conclude(saved, "" if saved else problem)
