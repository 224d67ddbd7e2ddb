"""What becomes of the response to a navigation: a PDF's bytes are kept, and a file that was asked for is saved.

The browser shows a PDF in a viewer that CDP cannot read, and a second request might pay twice or find a link used up.
"""

import base64
import itertools
import re
from collections.abc import Callable
from contextlib import suppress
from email.message import EmailMessage
from urllib.parse import unquote, urldefrag, urlsplit

import attrs
import trio

from orvima.cdp.connection import CdpSession, Json
from orvima.errors import OrvimaError

PDF_TYPES = ("application/pdf", "text/pdf")
# In base64 it still fits the largest message that a browser takes.
MOST_PDF_BYTES = 64_000_000
_MOST_KEPT_BYTES = 4 * MOST_PDF_BYTES
_CHUNK = 2_000_000
_serials = itertools.count()


@attrs.frozen(eq=False)
class ShownPdf:
    tab: str
    url: str
    # Empty if the browser did not say.
    loader_id: str
    # None if it is over the limit.
    data: bytes | None = attrs.field(repr=False)
    disposition: str = ""
    key: str = attrs.Factory(lambda: f"shown {next(_serials)}")

    @property
    def name(self) -> str:
        header = EmailMessage()
        with suppress(ValueError, IndexError):
            header["Content-Disposition"] = self.disposition
        own = unquote(urlsplit(self.url).path.rpartition("/")[2]) if self.url.startswith("http") else ""
        name = header.get_filename() or own or "document"
        return name if name.lower().endswith(".pdf") else f"{name}.pdf"


@attrs.define
class Saving:
    """The last response of a navigation that is turned into a download."""

    status: int | None = None
    media_type: str = ""


class Responses:
    def __init__(self, nursery: trio.Nursery, tab_of: Callable[[str], str | None]) -> None:
        """`tab_of` gives the tab in which a frame is loading a page, if a session has that tab."""
        self._nursery = nursery
        self._tab_of = tab_of
        # Both by frame id.
        self._pdfs: dict[str, ShownPdf] = {}
        self._saving: dict[str, Saving] = {}

    def pdf_in(self, frame_id: str, url: str, loader_id: str = "") -> ShownPdf | None:
        pdf = self._pdfs.get(frame_id)
        is_same = pdf and (pdf.loader_id == loader_id if pdf.loader_id and loader_id else pdf.url == urldefrag(url).url)
        return pdf if is_same else None

    def pdfs_of(self, tabs: list[str]) -> list[ShownPdf]:
        return [pdf for pdf in self._pdfs.values() if pdf.tab in tabs]

    def keep(self, frame_id: str, pdf: ShownPdf) -> None:
        self._pdfs.pop(frame_id, None)
        self._pdfs[frame_id] = pdf
        while sum(len(each.data or b"") + 10_000 for each in self._pdfs.values()) > _MOST_KEPT_BYTES:
            del self._pdfs[next(iter(self._pdfs))]

    def forget(self, tab: str, but: ShownPdf | None = None) -> None:
        self._pdfs = {frame: pdf for frame, pdf in self._pdfs.items() if pdf.tab != tab or pdf is but}

    def save_in(self, frame_id: str, session: CdpSession) -> Saving:
        """For as long as `session` lasts, the frame saves what it navigates to, and shows nothing."""
        session.on("ended", lambda _: self._saving.__delitem__(frame_id))
        self._saving[frame_id] = Saving()
        return self._saving[frame_id]

    def paused(self, session: CdpSession, event: Json) -> None:
        frame_id, status = event.get("frameId", ""), event.get("responseStatusCode", 0)
        headers = {each["name"].lower(): each["value"] for each in event.get("responseHeaders", ())}
        media_type = headers.get("content-type", "").partition(";")[0].strip().lower()
        is_final = event["resourceType"] == "Document" and status >= 200 and not 300 <= status < 400
        is_shown = media_type in PDF_TYPES and not headers.get("content-disposition", "").lower().startswith("attach")
        if is_final and (saving := self._saving.get(frame_id)):
            saving.status, saving.media_type = status, media_type
            _save(session, event, headers)
        elif is_final and is_shown and (tab := self._tab_of(frame_id)):
            self._nursery.start_soon(self._copy, session, event, headers, tab)
        else:
            session.post("Fetch.continueRequest", requestId=event["requestId"])

    async def _copy(self, session: CdpSession, event: Json, headers: dict[str, str], tab: str) -> None:
        request = {"requestId": event["requestId"]}
        length = headers.get("content-length", "")
        answer, how = "Fetch.continueRequest", Json()
        with suppress(OrvimaError):  # The navigation was stopped, or the connection broke.
            if length.isdecimal() and int(length) > MOST_PDF_BYTES:
                data = None
            elif length.isdecimal() and "content-encoding" not in headers:
                data = _bytes_of(await session.post("Fetch.getResponseBody", **request).result(), "body")
            else:
                # Only a stream can be given up part of the way. What is taken from it has to be handed back.
                answer, how = "Fetch.failRequest", {"errorReason": "Failed"}
                stream = await session.send("Fetch.takeResponseBodyAsStream", **request)
                if (data := await read_stream(session, stream["stream"])) is not None:
                    answer, how = "Fetch.fulfillRequest", _response(event, "content-encoding", "content-length")
                    how["body"] = base64.b64encode(data).decode()
            url, disposition = event["request"]["url"], headers.get("content-disposition", "")
            self.keep(event["frameId"], ShownPdf(tab, url, event.get("networkId", ""), data, disposition))
        session.post(answer, **request, **how)


def _response(event: Json, *without: str) -> Json:
    headers = [each for each in event["responseHeaders"] if each["name"].lower() not in without]
    return {"responseCode": event["responseStatusCode"], "responseHeaders": headers}


def _save(session: CdpSession, event: Json, headers: dict[str, str]) -> None:
    if event["responseStatusCode"] >= 400:
        session.post("Fetch.failRequest", requestId=event["requestId"], errorReason="Aborted")
        return
    response = _response(event, "content-disposition")
    # The site's name for the file is kept.
    parameters = re.sub(r"^[\w\s-]*(;|$)", "", headers.get("content-disposition", ""))
    response["responseHeaders"].append({"name": "Content-Disposition", "value": f"attachment;{parameters}"})
    session.post("Fetch.continueResponse", requestId=event["requestId"], **response)


def _bytes_of(answer: Json, field: str) -> bytes:
    return base64.b64decode(answer[field]) if answer.get("base64Encoded") else str(answer[field]).encode()


async def read_stream(session: CdpSession, handle: str) -> bytes | None:
    """None if it is over the limit for a PDF."""
    data = bytearray()
    try:
        while len(data) <= MOST_PDF_BYTES:
            answer = await session.send("IO.read", handle=handle, size=_CHUNK)
            data += _bytes_of(answer, "data")
            if answer["eof"]:
                return bytes(data)
        return None
    finally:
        session.post("IO.close", handle=handle)
