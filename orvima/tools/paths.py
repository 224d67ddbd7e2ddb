"""The local files that a tool may read, and where it puts those that it makes."""

from pathlib import Path

from orvima.cdp.downloads import claim
from orvima.errors import OrvimaError
from orvima.settings import Settings


def readable(text: str, settings: Settings) -> Path:
    """Resolve the path of a regular file, refusing Orvima's private files."""
    try:
        path = (settings.cwd / Path(text).expanduser()).resolve()
        exists = path.is_file()
    except (OSError, ValueError, RuntimeError):
        raise OrvimaError("bad_argument", f"{text!r} is not a path that can be read.") from None
    if not exists:
        raise OrvimaError("not_found", f"There is no file at {path}.")
    # Compared as files, since a path's letter case may not matter.
    inside = [
        any(folder.exists() and folder.samefile(each) for each in path.parents)
        for folder in (settings.home, settings.home / "downloads")
    ]
    if inside == [True, False]:
        raise OrvimaError("blocked", "Orvima's profile, journal and tokens cannot be read or attached.")
    return path


def fresh(name: str, settings: Settings) -> Path:
    """A new, empty file in the downloads folder, named like `name`."""
    try:
        return claim(settings.download_dir, name)
    except OSError as error:
        raise OrvimaError(
            "unavailable",
            f"Nothing can be saved in {settings.download_dir}: {error.strerror}. Set ORVIMA_DOWNLOAD_DIR.",
        ) from None
