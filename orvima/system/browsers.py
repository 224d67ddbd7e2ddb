"""Where each brand of browser is installed and keeps its data, and how it is started."""

import os
import re
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from orvima.system.folders import config_folder, local_app_data
from orvima.system.platforms import MAC, WINDOWS
from orvima.system.processes import is_root
from orvima.system.programs import install_hint

# Windows cannot hand a child descriptors 3 and 4, so there the browser listens on a loopback port.
DEBUG_PIPE = not WINDOWS

_LINUX_NAMES = {
    "chrome": ("google-chrome", "google-chrome-stable", "/opt/google/chrome/chrome"),
    "msedge": ("microsoft-edge", "microsoft-edge-stable", "/opt/microsoft/msedge/msedge"),
    "brave": ("brave-browser", "brave", "/opt/brave.com/brave/brave", "/snap/bin/brave"),
    "chromium": ("chromium", "chromium-browser", "/usr/bin/chromium", "/snap/bin/chromium"),
}
_MAC_APPS = {"chrome": "Google Chrome", "msedge": "Microsoft Edge", "brave": "Brave Browser", "chromium": "Chromium"}
_WINDOWS_FILES = {
    "chrome": "Google/Chrome/Application/chrome.exe",
    "msedge": "Microsoft/Edge/Application/msedge.exe",
    "brave": "BraveSoftware/Brave-Browser/Application/brave.exe",
    "chromium": "Chromium/Application/chrome.exe",
}
# On Linux, on macOS, and the name of its Flatpak.
_USER_DATA = {
    "chrome": ("google-chrome", "Google/Chrome", "com.google.Chrome"),
    "msedge": ("microsoft-edge", "Microsoft Edge", "com.microsoft.Edge"),
    "brave": ("BraveSoftware/Brave-Browser", "BraveSoftware/Brave-Browser", "com.brave.Browser"),
    "chromium": ("chromium", "Chromium", "org.chromium.Chromium"),
}
_SNAP_DATA = {"chromium": "chromium/common/chromium", "brave": "brave/current/.config/BraveSoftware/Brave-Browser"}
# What a launcher script runs: Ubuntu's chromium-browser is one for the snap, and Flatpak exports one for each app.
_RUNS_SNAP = re.compile(r"^\s*exec\s+(?:\S*/snap/bin/|\S*snap run )([\w-]+)", re.MULTILINE)
_RUNS_FLATPAK = re.compile(r"^[^#\n]*\bflatpak\s+run\s+(?:-\S+\s+)*([\w-]+(?:\.[\w-]+){2,})", re.MULTILINE)
_LONGEST_SCRIPT = 16_384


def browser_places(brand: str) -> list[str]:
    """Where a brand's executable may be: full paths, or names to look up on PATH."""
    if MAC:
        app = _MAC_APPS[brand]
        roots = (Path("/Applications"), Path.home() / "Applications")
        return [str(root / f"{app}.app/Contents/MacOS/{app}") for root in roots]
    if WINDOWS:
        # MCP clients pass on few variables, so the usual folders stand in for missing ones.
        drive = os.environ.get("SYSTEMDRIVE", "C:")
        folders = (
            os.environ.get("PROGRAMFILES", f"{drive}/Program Files"),
            os.environ.get("PROGRAMFILES(X86)", f"{drive}/Program Files (x86)"),
            str(local_app_data()),
        )
        return [str(Path(folder) / _WINDOWS_FILES[brand]) for folder in folders]
    return list(_LINUX_NAMES[brand])


def flatpak_places(brand: str) -> list[str]:
    """Where the launcher of a brand's Flatpak may be, for the user or for the whole system."""
    if MAC or WINDOWS:
        return []
    roots = (Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share"), Path("/var/lib"))
    return [str(root / "flatpak/exports/bin" / _USER_DATA[brand][2]) for root in roots]


def sandbox_folder(executable: str) -> Path | None:
    """For a snap or a Flatpak, the lasting folder that it can always use. Most others are hidden from it."""
    if MAC or WINDOWS:
        return None
    path, script = Path(executable), ""
    with suppress(OSError):
        while path.is_symlink() and path.readlink().name != "snap":
            path = path.parent / path.readlink()
        if path.is_symlink():  # The link's name tells snap what to run.
            return Path.home() / "snap" / path.name.partition(".")[0] / "common"
        with path.open("rb") as file:
            script = os.fsdecode(file.read(_LONGEST_SCRIPT)) if file.read(2) == b"#!" else ""
    if snap := _RUNS_SNAP.search(script):
        return Path.home() / "snap" / snap[1] / "common"
    flatpak = _RUNS_FLATPAK.search(script)
    return Path.home() / ".var/app" / flatpak[1] / "data" if flatpak else None


def sandbox_reaches(sandbox: Path, path: Path) -> bool:
    """Whether the browser whose own folder is `sandbox` can write to `path` too."""
    if sandbox.is_relative_to(Path.home() / "snap"):
        return path.is_relative_to(Path.home()) and not path.relative_to(Path.home()).parts[0].startswith(".")
    import subprocess

    command = ["flatpak", "info", f"--file-access={path}", sandbox.parent.name]
    with suppress(OSError, subprocess.SubprocessError):
        return subprocess.run(command, capture_output=True, timeout=10).stdout.strip() == b"read-write"
    return False


def user_data_folders(brand: str) -> list[Path]:
    """Where a brand keeps the user's everyday profiles."""
    linux, mac, flatpak = _USER_DATA[brand]
    if WINDOWS:
        return [local_app_data() / Path(_WINDOWS_FILES[brand]).parents[1] / "User Data"]
    if MAC:
        return [config_folder() / mac]
    snap = [Path.home() / "snap" / _SNAP_DATA[brand]] if brand in _SNAP_DATA else []
    return [config_folder() / linux, Path.home() / ".var/app" / flatpak / "config" / linux, *snap]


def unreadable_data_hint(folder: Path) -> str:
    if not MAC:
        return f"Orvima may not read {folder}. Check its permissions"
    return (
        f"macOS does not let Orvima read {folder}. In System Settings, under Privacy & Security, give Full Disk Access "
        "to the app that starts Orvima, such as your terminal or MCP client, and restart that app"
    )


def browser_install_hint() -> str:
    return install_hint(brew="--cask google-chrome", winget="Google.Chrome", apt="chromium")


def browser_flags(desktop: Mapping[str, str]) -> list[str]:
    """What a browser needs in order to start on this system, as the process that was started."""
    if WINDOWS:
        # From an elevated shell, or under a compatibility layer, it would start itself anew and leave.
        return ["--do-not-de-elevate", "--edge-skip-compat-layer-relaunch"]
    only_wayland = not MAC and desktop.get("WAYLAND_DISPLAY") and not desktop.get("DISPLAY")
    return ["--no-sandbox"] * is_root() + ["--ozone-platform=wayland"] * bool(only_wayland)


def browser_has_profile(profile: Path) -> bool:
    """Whether a browser is running on a profile, here, in a sandbox, or on a machine that shares the folder.

    Its `SingletonLock` cannot tell: that names a host and a process, and outlives both.
    """
    if sys.platform == "win32":
        with suppress(FileNotFoundError):
            try:
                (profile / "lockfile").open("r+b").close()
            except PermissionError:
                return True
        return False
    import socket

    with suppress(OSError), socket.socket(socket.AF_UNIX) as peer:
        peer.settimeout(1)
        peer.connect(str((profile / "SingletonSocket").readlink()))
        return True
    for database in profile.glob("*/Local Storage/leveldb/LOCK"):
        with suppress(OSError), database.open("r+b") as file:
            try:
                os.lockf(file.fileno(), os.F_TEST, 0)
            except (BlockingIOError, PermissionError):
                return True
    return False


def clear_profile_lock(profile: Path) -> None:
    """Remove the lock of a browser that has gone. One from another host name would block every start."""
    for name in ("SingletonLock", "SingletonSocket", "SingletonCookie"):
        (profile / name).unlink(missing_ok=True)


def with_debug_pipe(command: Sequence[str]) -> list[str]:
    """Wrap a command so that our pipes to its stdin and stdout become its descriptors 3 and 4."""
    return ["/bin/sh", "-c", 'exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null', *command]
