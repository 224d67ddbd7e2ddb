"""Attaching local files, and saving what a link, a URL or the tab offers."""

import mimetypes
from functools import partial
from pathlib import Path, PurePosixPath
from urllib.parse import urldefrag, urlsplit

import attrs
import trio

from orvima.cdp.downloads import Download
from orvima.cdp.responses import Saving, ShownPdf
from orvima.errors import OrvimaError
from orvima.page.actions.action import Action
from orvima.page.actions.navigation import Navigate
from orvima.page.actions.pointer import click
from orvima.page.effects.tracker import EffectTracker
from orvima.page.reading.pdf import document_in, shown_pdf
from orvima.page.reading.targets import Element
from orvima.page.state.bundle import page_function, undo_install
from orvima.page.state.frames import Document, Frame
from orvima.page.state.page import Page
from orvima.redact import shown_url

_BEGIN_SECONDS = 10.0
_SAVE_SECONDS = 300.0


def _answer_picker(tracker: EffectTracker, document: Document, name: str) -> None:
    """Have a stand-in take the place of this picker of the File System Access API, until the action ends."""
    install = document.session.post(
        "Runtime.callFunctionOn",
        functionDeclaration=page_function("file_pickers"),
        uniqueContextId=document.frame.page_world,
        arguments=[{"value": name}],
    )
    tracker.page.native_dialogs.answering = name
    tracker.cleanups.append(partial(undo_install, install))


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
        _answer_picker(tracker, document, "showOpenFilePicker")
        await click(tracker, self.element)
        await page.until(lambda: page.chooser or page.native_dialogs.asked, 0.5)
        if not page.chooser:
            if page.native_dialogs.asked:
                raise OrvimaError("unavailable", page.native_dialogs.next_step)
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
        responses, frames = page.browser.responses, page.frames.by_id.values()
        earlier, known = len(page.downloads), responses.pdfs_of([page.target_id, *page.popups])
        documents = [each.document for each in frames]

        def opened() -> list[ShownPdf]:
            return [each for each in responses.pdfs_of([page.target_id, *page.popups]) if each not in known]

        def new_viewers() -> list[Document]:
            return [
                each.document for each in frames if each.is_pdf and each.document and each.document not in documents
            ]

        def has_outcome() -> object:
            left = not self.element.document.alive and page.frames.main.document
            return page.downloads[earlier:] or left or opened() or new_viewers() or page.native_dialogs.asked

        _answer_picker(tracker, self.element.document, "showSaveFilePicker")
        await click(tracker, self.element)
        await page.until(has_outcome, _BEGIN_SECONDS)
        if not page.downloads[earlier:]:  # A link to a PDF opens it, here or in a new tab.
            for pdf in opened() or [await shown_pdf(page, each) for each in new_viewers()]:
                page.downloads.append(await saved_copy(pdf, page.download_dir))
        in_tab = " It opened a tab: if that shows the file, use browse_download there." if page.popups else ""
        await _conclude(tracker, page.downloads[earlier:], f"The click started no download.{in_tab}")


@attrs.frozen(kw_only=True)
class SaveUrl(Navigate):
    """In a tab of its own, go to a URL, and have the browser save what it would have shown."""

    async def perform(self, tracker: EffectTracker) -> None:
        page = tracker.page
        answer = page.browser.responses.save_in(page.target_id, page.session)
        tracker.last_check = partial(self._check_saved, tracker, answer)
        try:
            await super().perform(tracker)
        except OrvimaError:
            if (answer.status or 0) < 400:
                raise
        finally:
            tracker.seen.always_outline = False

    async def _check_saved(self, tracker: EffectTracker, answer: Saving) -> None:
        page = tracker.page
        for blank in ("url", "title", "page"):
            tracker.seen.facts.pop(blank, None)
        if (answer.status or 0) >= 400:
            tracker.seen.facts["status"] = answer.status
            message = f"The site answered with HTTP status {answer.status}, and nothing was saved."
            raise OrvimaError("navigation_failed", message)
        await page.until(lambda: page.downloads, _BEGIN_SECONDS if answer.status else 0)
        await _conclude(tracker, list(page.downloads), "The address gave no file.")
        suffix = PurePosixPath(urlsplit(self.url).path).suffix.lower()
        if answer.media_type == "text/html" and mimetypes.types_map.get(suffix, "text/html") != "text/html":
            tracker.conclude(False, "The site answered with a web page, perhaps its sign-in, and that was saved.")


async def _conclude(tracker: EffectTracker, mine: list[Download], if_none: str) -> None:
    await tracker.page.until(lambda: all(each.state != "running" for each in mine), _SAVE_SECONDS)
    saved = bool(mine) and all(each.state == "saved" for each in mine)
    tracker.conclude(saved, "" if saved else "The file was not saved." if mine else if_none)


async def saved_copy(pdf: ShownPdf, folder: Path) -> Download:
    download = Download(pdf.name, folder)
    if pdf.data is None:
        download.fail("it is too large to copy from the tab, so give its url")
    else:
        await trio.to_thread.run_sync(download.write, pdf.data)
    return download


@attrs.frozen
class SaveShown:
    """Save the PDF of the tab, or the only one in its frames. `url` or `frame` picks one of several.

    For another kind of file, such as a picture, the answer is the URL from which to fetch it.
    """

    url: str | None
    frame: Element | None

    async def handle(self, page: Page) -> Download | str:
        if self.url and not any(map(self._is_wanted, page.frames.by_id.values())):
            return self.url
        return await page.retry_on_navigation(lambda main: self._save(page, main))

    def _is_wanted(self, frame: Frame) -> bool:
        return frame.is_pdf and (not self.url or urldefrag(frame.url).url == urldefrag(self.url).url)

    async def _save(self, page: Page, top: Document) -> Download | str:
        top = await document_in(page, self.frame) if self.frame else top
        pdfs = [each for each in await page.frames.visible(top) if self._is_wanted(each.frame)]
        if len(pdfs) > 1 and not self.url:
            urls = [shown_url(each.frame.url) for each in pdfs]
            raise OrvimaError(
                "ambiguous", "The tab shows several PDFs. Give the url or selector of one.", candidates=urls
            )
        if pdfs and ((pdf := await shown_pdf(page, pdfs[0])).data is not None or not self.url):
            return await saved_copy(pdf, page.download_dir)
        frame = top.frame
        is_file = "html" not in frame.media_type and frame.url.startswith("http")
        if self.url or (is_file and page.traffic.page_methods.get(frame.loader_id, "GET") == "GET"):
            return self.url or frame.url
        raise OrvimaError(
            "not_found",
            "The tab shows a web page. Print it with browse_save_pdf, name a link or a button, or give url.",
        )
