"""Saves what `browse_extract` has read, in the downloads folder and never over a file."""

from pathlib import PurePath

import trio

from orvima.errors import OrvimaError
from orvima.tables import TableFormat
from orvima.tools.call import Call
from orvima.tools.paths import fresh

_SUFFIXES: dict[TableFormat, str] = {"markdown": ".md", "text": ".txt", "csv": ".csv", "json": ".json"}


def file_name(name: str) -> str:
    if "/" in name or "\\" in name or not name.strip(". "):
        raise ValueError("give a file's name alone, such as rows.csv; the file goes in the downloads folder")
    return name


def format_of(name: str) -> TableFormat:
    suffix = PurePath(name).suffix.lower()
    return next((form for form, own in _SUFFIXES.items() if own == suffix), "markdown")


async def save(call: Call, name: str, form: TableFormat, content: bytes) -> str:
    """Returns the path. Its suffix is the format's, so a page's words never become a file that the system would run."""
    suffix = _SUFFIXES[form]
    path = fresh(name if PurePath(name).suffix.lower() == suffix else name + suffix, call.dispatcher.settings)
    try:
        await trio.to_thread.run_sync(path.write_bytes, content)
    except BaseException as error:
        path.unlink(missing_ok=True)
        if isinstance(error, OSError):
            raise OrvimaError("unavailable", f"{path} could not be written: {error.strerror}.") from None
        raise
    return str(path)
