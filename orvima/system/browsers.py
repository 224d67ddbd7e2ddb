"""Where each brand of browser is installed and keeps its data, and how it is started."""

import os
from collections.abc import Sequence
from pathlib import Path

from orvima.system.folders import config_folder, local_app_data
from orvima.system.platforms import MAC, WINDOWS
from orvima.system.programs import install_hint

# Windows cannot hand a child descriptors 3 and 4, so there the browser listens on a loopback port.
DEBUG_PIPE = not WINDOWS

_LINUX_NAMES = {
    "chrome": ("google-chrome", "google-chrome-stable", "/opt/google/chrome/chrome"),
    "msedge": ("microsoft-edge", "microsoft-edge-stable", "/opt/microsoft/msedge/msedge"),
    "brave": ("brave-browser", "brave", "/opt/brave.com/brave/brave"),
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


def user_data_folders(brand: str) -> list[Path]:
    """Where a brand keeps the user's everyday profiles."""
    linux, mac, flatpak = _USER_DATA[brand]
    if WINDOWS:
        return [local_app_data() / Path(_WINDOWS_FILES[brand]).parents[1] / "User Data"]
    if MAC:
        return [config_folder() / mac]
    snap = [Path.home() / "snap/chromium/common/chromium"] if brand == "chromium" else []
    return [config_folder() / linux, Path.home() / ".var/app" / flatpak / "config" / linux, *snap]


def browser_install_hint() -> str:
    return install_hint(brew="--cask google-chrome", winget="Google.Chrome", apt="chromium")


def with_debug_pipe(command: Sequence[str]) -> list[str]:
    """Wrap a command so that our pipes to its stdin and stdout become its descriptors 3 and 4."""
    return ["/bin/sh", "-c", 'exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null', *command]
