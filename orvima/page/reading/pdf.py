"""The PDF that a frame shows: the very bytes, got with no second request, and their reading."""

from contextlib import suppress
from urllib.parse import urldefrag

import attrs
import trio

from orvima.cdp.connection import CdpError, CdpSession, Json
from orvima.cdp.responses import MOST_PDF_BYTES, ShownPdf, read_stream
from orvima.documents.model import MEGABYTE, DocumentSource, encrypted, unreadable
from orvima.documents.paging import listed
from orvima.errors import OrvimaError
from orvima.page.reading.targets import Element
from orvima.page.state.bundle import page_function
from orvima.page.state.frames import Document, DocumentGone
from orvima.page.state.page import Page

_VIEWER = "chrome-extension://mhjfbmdgcfjbbpaeojofohoefgiehjai/"
_VIEWER_SECONDS = 15
_ASK_AGAIN_SECONDS = 0.05


def too_large_to_show() -> OrvimaError:
    return unreadable(
        f"it is over the limit of {MOST_PDF_BYTES // MEGABYTE} MB for a PDF in a tab. Save it with browse_download "
        "and its url, then read it with browse_extract and path"
    )


async def shown_pdf(page: Page, document: Document) -> ShownPdf:
    frame, responses = document.frame, page.browser.responses
    pdf = responses.pdf_in(frame.id, frame.url, frame.loader_id)
    if not pdf:
        url, loader_id = urldefrag(frame.url).url[:2000], frame.loader_id
        pdf = ShownPdf(page.target_id, url, loader_id, await _asked_for(page, document))
        if not document.alive:
            raise DocumentGone
        responses.keep(frame.id, pdf)
    return pdf


async def source_of(page: Page, document: Document) -> DocumentSource:
    pdf = await shown_pdf(page, document)
    if pdf.data is None:
        raise too_large_to_show()
    return DocumentSource(pdf.key, pdf.name, pdf.data)


async def _asked_for(page: Page, document: Document) -> bytes | None:
    """The bytes of a PDF whose response Orvima did not see: a blob, or one that was open before it came."""
    is_local = document.frame.url.startswith(("blob:", "data:"))
    if is_local:
        with suppress(OrvimaError):  # The page may have revoked the blob's address.
            return await _stored_copy(document)
    if not page.browser.by_extension:
        with trio.move_on_after(_VIEWER_SECONDS), page.screencast.running("drawing"):
            while not (found := await _from_viewer(page, document)):
                if await page.until(lambda: not document.alive, _ASK_AGAIN_SECONDS):
                    raise DocumentGone
            if "objectId" in found[1]:
                return await _read_blob(*found)
    with suppress(OrvimaError):
        return await _stored_copy(document)
    page.check()
    if is_local:
        raise OrvimaError("unavailable", "The page has withdrawn this PDF's data. Look for a way to download it.")
    raise OrvimaError(
        "unavailable",
        "This PDF loaded before Orvima was in its tab, and the browser does not give it out. browse_reload "
        "requests it again, which fails if it answered a form or its link works only once.",
    )


async def _stored_copy(document: Document) -> bytes | None:
    return await _read_blob(document.session, await document.remote(document.invoke("storedCopy", [])))


async def _from_viewer(page: Page, document: Document) -> tuple[CdpSession, Json] | None:
    """What the viewer answers: a blob, or nothing if it is one that we do not know. None while it is loading."""
    frame = next((each for each in page.frames.children(document.frame) if each.url.startswith(_VIEWER)), None)
    if not frame or not frame.document or not frame.page_world:
        return None
    session = frame.document.session
    try:
        answer = await session.send(
            "Runtime.callFunctionOn",
            functionDeclaration=page_function("pdf_viewer"),
            uniqueContextId=frame.page_world,
            arguments=[{"value": MOST_PDF_BYTES}],
            awaitPromise=True,
        )
    except CdpError:  # Its frame is still moving to a process of its own.
        return None
    result = {} if "exceptionDetails" in answer else answer["result"]
    if result.get("type") == "string":
        raise encrypted() if result["value"] == "encrypted" else unreadable("it is a damaged or incomplete PDF")
    return None if result.get("subtype") == "null" else (session, result)


async def _read_blob(session: CdpSession, blob: Json) -> bytes | None:
    try:
        found = await session.send("IO.resolveBlob", objectId=blob["objectId"])
        return await read_stream(session, f"blob:{found['uuid']}")
    finally:
        session.post("Runtime.releaseObject", objectId=blob["objectId"])


async def find_in_pdf(page: Page, document: Document, text: str, most: int) -> tuple[list[str], int, list[str]]:
    """The lines that show the matches, their number, and why there may be others."""
    matches = await page.services.documents.find(await source_of(page, document), text, most)
    lines, count = listed(matches, text, page.secrets.mask, cursors=document.frame is page.frames.main)
    return lines, count, matches.gaps


@attrs.frozen
class ShownSource:
    """The tab's own PDF and its URL, or with `in_frames` those of the first frame that shows one."""

    element: Element | None
    in_frames: bool = False

    async def handle(self, page: Page) -> tuple[DocumentSource, str] | None:
        if not any(frame.is_pdf for frame in page.frames.by_id.values()):
            return None
        return await page.retry_on_navigation(lambda main: self._find(page, main))

    async def _find(self, page: Page, top: Document) -> tuple[DocumentSource, str] | None:
        if self.element and self.element.role == "frame":
            top = await document_in(page, self.element)
        documents = await page.frames.visible(top) if self.in_frames else [top]
        pdf = next((each for each in documents if each.frame.is_pdf), None)
        return (await source_of(page, pdf), page.url) if pdf else None


async def document_in(page: Page, frame: Element) -> Document:
    inner = await page.frames.child(frame.document, (await frame.call("frameKeyOf"))["key"])
    if not inner or not inner.document:
        raise OrvimaError("not_found", "That frame has not loaded anything.")
    return inner.document
