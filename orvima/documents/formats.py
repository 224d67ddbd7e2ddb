"""Tells a file's format by its content, since names mislead, and refuses one that is too large before it is parsed."""

import io
import re
import zipfile
from pathlib import Path

from orvima.documents.model import MEGABYTE, Opened, encrypted, too_large, unreadable

MOST_PDF_BYTES = 500 * MEGABYTE
MOST_BYTES = 50 * MEGABYTE
MOST_UNPACKED_BYTES = 100 * MEGABYTE
_MOST_PACKED_FILES = 20_000
_MOST_RATIO = 200
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_KNOWN = "PDF, Word (.docx), OpenDocument text, spreadsheets (.xlsx, .xls, .ods), CSV and plain text can be read"


def opened(name: str, content: Path | bytes) -> Opened:
    """Each format's library is imported only when a file needs it."""
    with content.open("rb") if isinstance(content, Path) else io.BytesIO(content) as file:
        start, size = file.read(1024), file.seek(0, io.SEEK_END)
    suffix = Path(name).suffix.lower()
    if not size:
        raise unreadable("it is empty")
    if start.lstrip().startswith(b"%PDF-") or (b"%PDF-" in start and suffix == ".pdf"):
        from orvima.documents.pdf.file import Pdf

        if size > MOST_PDF_BYTES:
            raise too_large("its size", MOST_PDF_BYTES)
        return Pdf(content)
    if suffix == ".pdf":
        is_page = start.lstrip().startswith(b"<")
        raise unreadable("it is a web page, perhaps a sign-in page" if is_page else "it is damaged, or it is no PDF")
    if size > MOST_BYTES:
        raise too_large("its size", MOST_BYTES)
    data = content.read_bytes() if isinstance(content, Path) else content
    if data.startswith(b"PK\x03\x04"):
        return _packed(data)
    if data.startswith(_COMPOUND_FILE):
        return _compound(data)
    if suffix in (".docx", ".xlsx", ".xlsm", ".ods", ".odt"):
        raise unreadable(f"it is damaged, or it is no {suffix} file")
    from orvima.documents.plain import read_plain

    if data.startswith(b"{\\rtf") or (document := read_plain(data, suffix)) is None:
        raise unreadable(f"its format is not supported. {_KNOWN}")
    return document


def _packed(data: bytes) -> Opened:
    archive = zipfile.ZipFile(io.BytesIO(data))
    entries, names = archive.infolist(), set(archive.namelist())
    # `zipfile` never unpacks more than an entry declares.
    if len(entries) > _MOST_PACKED_FILES or sum(each.file_size for each in entries) > MOST_UNPACKED_BYTES:
        raise too_large("its unpacked size", MOST_UNPACKED_BYTES)
    if any(each.file_size > max(10 * MEGABYTE, _MOST_RATIO * each.compress_size) for each in entries):
        raise unreadable(f"a part of it unpacks to over {_MOST_RATIO} times its size, as a zip bomb does")
    if any(each.flag_bits & 1 for each in entries):
        raise encrypted()
    if "xl/workbook.xml" in names:
        from orvima.documents.excel import Workbook

        return Workbook(data)
    if any(name.startswith("word/document") for name in names):
        from orvima.documents.word import read_word

        return read_word(data)
    if "mimetype" in names and re.search(rb"opendocument\.(text|spreadsheet)", archive.read("mimetype")):
        from orvima.documents.opendocument import read_opendocument

        return read_opendocument(archive)
    raise unreadable(f"it is an archive, or in a format that is not supported. {_KNOWN}")


def _compound(data: bytes) -> Opened:
    """The container of Office 97 to 2003, and of any later file that has a password."""

    def has_stream(name: str) -> bool:
        return f"{name}\0".encode("utf-16-le") in data

    if has_stream("EncryptedPackage"):
        raise encrypted()
    if has_stream("WordDocument") or not (has_stream("Workbook") or has_stream("Book")):
        raise unreadable(f"it is in an old Office format, or damaged. {_KNOWN}")
    from orvima.documents.excel import OldWorkbook

    return OldWorkbook(data)
