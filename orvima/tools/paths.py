"""The local files that a tool may read, and where it puts those that it makes."""

import os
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


def downloaded(text: str, settings: Settings) -> Path:
    """Resolve the name or path of a regular file in the downloads folder. Any other place is refused."""
    folder = settings.download_dir
    outside = OrvimaError("blocked", f"Only files in the downloads folder, {folder}, can be read.")
    try:
        # Checked by name first: on Windows, merely looking at a network path sends the user's credentials.
        named = Path(os.path.normpath(folder / Path(text).expanduser()))
        if not any(named.is_relative_to(each) for each in (folder, folder.resolve())):
            raise outside
        if not (path := named.resolve()).is_relative_to(folder.resolve()):
            raise outside
    except (OSError, ValueError, RuntimeError):
        raise OrvimaError("bad_argument", f"{text!r} is not a path that can be read.") from None
    return readable(str(path), settings)


def fresh(name: str, settings: Settings) -> Path:
    """A new, empty file in the downloads folder, named like `name`."""
    try:
        return claim(settings.download_dir, name)
    except OSError as error:
        raise OrvimaError(
            "unavailable",
            f"Nothing can be saved in {settings.download_dir}: {error.strerror}. Set ORVIMA_DOWNLOAD_DIR.",
        ) from None
