"""Prints a tab to a PDF, without the secrets that a picture of it would cover."""

from contextlib import suppress
from uuid import uuid4

import attrs

from orvima.cdp.connection import CdpError
from orvima.cdp.responses import MOST_PDF_BYTES, read_stream
from orvima.documents.model import MEGABYTE, DocumentSource
from orvima.errors import OrvimaError
from orvima.known_secrets import Reader
from orvima.page.message import TabMessage
from orvima.page.reading.pdf import source_of
from orvima.page.state.frames import Document, DocumentGone, Unresponsive
from orvima.page.state.page import Page
from orvima.urls import site_of

_PRINT_SECONDS = 90.0


@attrs.frozen
class PrintedPdf:
    # For its file.
    name: str
    data: bytes = attrs.field(repr=False)


@attrs.frozen
class Print(TabMessage):
    """A tab that shows a PDF gives that very file."""

    needs_frames = True

    async def handle(self, page: Page) -> PrintedPdf:
        return await page.retry_on_navigation(lambda main: self._print(page, main))

    async def _print(self, page: Page, main: Document) -> PrintedPdf:
        if main.frame.is_pdf:
            source = await source_of(page, main)
            assert isinstance(source.content, bytes)
            return PrintedPdf(source.name, source.content)
        if main.frame.failed or (main.frame.url == "about:blank" and not await main.call("allText", False)):
            raise OrvimaError("not_found", "The tab shows no page to print. Navigate to one first.")
        title = page.secrets.mask(await main.call("title"), Reader.JOURNAL)
        documents = [
            each.document for each in page.frames.by_id.values() if each.document and each.document is not main
        ]
        try:
            for document in documents:
                await _prepare_frame(page, document)
            await page.secrets.look_for_others(main, in_source=False)
            data = await _printed(page, *await main.call("beginPrinting"))
        finally:
            for document in (main, *documents):
                document.post("endPrinting")
        if not main.alive:  # The PDF may be of the next page, in which nothing was covered.
            raise DocumentGone
        await _check_for_secrets(page, data)
        return PrintedPdf(title or site_of(main.frame.url) or "page", data)


async def _prepare_frame(page: Page, document: Document) -> None:
    await page.secrets.look_for_others(document, in_source=False)
    try:
        with suppress(DocumentGone):
            await document.call("beginPrinting")
    except Unresponsive:
        if document.secret_rules:
            raise


async def _printed(page: Page, width: float, height: float) -> bytes:
    command = page.session.post(
        "Page.printToPDF",
        paperWidth=width,
        paperHeight=height,
        preferCSSPageSize=True,
        printBackground=True,
        generateTaggedPDF=False,  # Tags would repeat the values of fields.
        transferMode="ReturnAsStream",
    )
    if not await page.until(lambda: command.done, _PRINT_SECONDS):
        raise OrvimaError(
            "timeout", f"The page was not printed in {_PRINT_SECONDS:.0f} s. Use browse_extract with save_as."
        )
    try:
        data = await read_stream(page.session, (await command.result())["stream"])
    except CdpError as error:
        raise OrvimaError(
            "unavailable", f"The browser could not print the page: {error.reason}. Use browse_extract with save_as."
        ) from None
    if data is None:
        raise OrvimaError("unavailable", f"The PDF is over the limit of {MOST_PDF_BYTES // MEGABYTE} MB.")
    return data


async def _check_for_secrets(page: Page, data: bytes) -> None:
    """A page can show something new at the last moment, or draw text where no script can change it."""
    source = DocumentSource(f"printed {uuid4()}", "printed.pdf", data)
    for secret in (each for each in page.secrets.hidden_here(Reader.CARD) if each.distinctive):
        if (await page.services.documents.find(source, secret.value, 1)).found:
            raise OrvimaError(
                "blocked",
                "The printed page would show your user's password, so nothing was saved. Use browse_screenshot.",
            )
