"""The system's usual folders, making one that is private, and saying why one cannot be written."""

import errno
import os
import sys
from pathlib import Path

from orvima.system.platforms import MAC, WINDOWS

# A browser writes about 5 MB into a new profile, and can damage an old one when a write fails.
_LEAST_FREE_BYTES = 10_000_000


def config_folder() -> Path:
    """Where desktop apps keep a user's settings."""
    if MAC:
        return Path.home() / "Library/Application Support"
    variable, usual = ("APPDATA", "AppData/Roaming") if WINDOWS else ("XDG_CONFIG_HOME", ".config")
    return Path(os.environ.get(variable) or Path.home() / usual)


def local_app_data() -> Path:
    return Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData/Local")


def packaged_config_folders(app: str) -> list[Path]:
    """An app that Windows installed as a package has a config folder of its own, which hides the usual one."""
    return sorted(local_app_data().glob(f"Packages/{app}_*/LocalCache/Roaming")) if WINDOWS else []


def hides_writes(path: Path) -> bool:
    """Whether Windows would keep a new file there from other programs, as it does for the Microsoft Store's Python."""
    from_store = WINDOWS and "windowsapps" in (part.lower() for part in Path(sys.base_prefix).parts)
    return from_store and any(path.is_relative_to(folder) for folder in (config_folder(), local_app_data()))


def private_folder(path: Path) -> Path:
    """Create a folder that only its owner can enter. Windows honours the mode from Python 3.11.10."""
    _own_new_files()
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not WINDOWS and path.stat().st_mode & 0o077:
        path.chmod(0o700)
    return path


def _own_new_files() -> None:
    """On Windows, make the user the owner of what this process and its children create.

    In an elevated shell the owner is Administrators, and a private folder then shuts out the user's ordinary programs.
    """
    if sys.platform == "win32":
        import ctypes
        from ctypes import wintypes

        security, token = ctypes.WinDLL("advapi32"), wintypes.HANDLE()
        this_process, query_and_adjust, token_user, token_owner = wintypes.HANDLE(-1), 0x88, 1, 4
        if security.OpenProcessToken(this_process, query_and_adjust, ctypes.byref(token)):
            # TOKEN_USER begins with a pointer to the user's SID, and that pointer is the whole of TOKEN_OWNER.
            user, size = (ctypes.c_void_p * 32)(), wintypes.DWORD()
            if security.GetTokenInformation(token, token_user, user, ctypes.sizeof(user), ctypes.byref(size)):
                security.SetTokenInformation(token, token_owner, user, ctypes.sizeof(ctypes.c_void_p))
            ctypes.WinDLL("kernel32").CloseHandle(token)


def full_disk(folder: Path) -> str | None:
    """What to tell the user if the disk that holds `folder` is full."""
    import shutil

    try:
        usage = shutil.disk_usage(next(each for each in (folder, *folder.parents) if each.exists()))
    except (OSError, StopIteration):
        return None
    # Some network and virtual file systems report no size at all.
    return _no_room(folder) if usage.total and usage.free < _LEAST_FREE_BYTES else None


def why_unusable(folder: Path, error: Exception) -> str:
    """The cause of a failure to write in `folder`, with the next step."""
    if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
        return _no_room(folder)
    return full_disk(folder) or f"Writing to {folder} failed: {error}. Check its permissions and its disk."


def _no_room(folder: Path) -> str:
    return f"The disk that holds {folder} is full: no space is left. Free some elsewhere on it, and try again."
