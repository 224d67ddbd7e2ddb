"""The user's desktop session on Linux: its display and its D-Bus, which MCP clients strip from their servers."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from orvima.system.platforms import MAC, WINDOWS

BUS = "DBUS_SESSION_BUS_ADDRESS"
_DISPLAYS = ("DISPLAY", "WAYLAND_DISPLAY")
_OF_DISPLAY = (*_DISPLAYS, "XAUTHORITY", "XDG_SESSION_TYPE")
_OF_SESSION = (BUS, "XDG_RUNTIME_DIR", "XDG_CURRENT_DESKTOP", "KDE_SESSION_VERSION")
SESSION_VARIABLES = (*_OF_DISPLAY, *_OF_SESSION)
# Where GNOME on Wayland, GDM and KDE keep the X server's key, in the runtime folder. X itself looks in the home folder.
_AUTHORITY_FILES = (".mutter-Xwaylandauth.*", "gdm/Xauthority", "xauth_*")


def has_display(desktop: Mapping[str, str]) -> bool:
    return MAC or WINDOWS or any(map(desktop.get, _DISPLAYS))


def session_variables(given: Mapping[str, str]) -> dict[str, str]:
    """The session's variables, with the missing ones found. One that is set and empty means that there is none."""
    found = {name: given[name] for name in SESSION_VARIABLES if name in given}
    if sys.platform == "linux":
        for inherited in _ancestors_variables():
            names: tuple[str, ...] = _OF_SESSION
            if not found.keys() & _DISPLAYS:
                names += _OF_DISPLAY if has_display(inherited) else ()
            elif found.get("DISPLAY") == inherited.get("DISPLAY"):
                names += ("XAUTHORITY",)
            found = {name: inherited[name] for name in names if name in inherited} | found
        with suppress(OSError):
            _add_usual_places(found)
    return found


def _ancestors_variables() -> Iterator[dict[str, str]]:
    """The environments of the user's processes that led to this one, nearest first. The client is among them."""
    pid = os.getppid()
    with suppress(OSError, ValueError):
        while pid:
            process = Path(f"/proc/{pid}")
            with suppress(PermissionError):
                if _is_users(process):
                    pairs = (
                        each.partition("=") for each in os.fsdecode((process / "environ").read_bytes()).split("\0")
                    )
                    yield {name: value for name, _, value in pairs if name in SESSION_VARIABLES}
            pid = int((process / "stat").read_bytes().rpartition(b")")[2].split()[1])


def _add_usual_places(found: dict[str, str]) -> None:
    if sys.platform != "linux":
        return
    runtime = Path(found.get("XDG_RUNTIME_DIR") or f"/run/user/{os.getuid()}")
    if has_runtime := _is_users(runtime):
        found.setdefault("XDG_RUNTIME_DIR", str(runtime))
        if (runtime / "bus").is_socket():
            found.setdefault(BUS, f"unix:path={runtime / 'bus'}")
    if not found.keys() & _DISPLAYS:
        if x11 := _first_live(Path("/tmp/.X11-unix"), "X"):
            found["DISPLAY"] = f":{x11.removeprefix('X')}"
        if has_runtime and (wayland := _first_live(runtime, "wayland-")):
            found["WAYLAND_DISPLAY"] = wayland
    if has_runtime and found.get("DISPLAY", "").startswith(":"):
        files = [file for pattern in _AUTHORITY_FILES for file in runtime.glob(pattern)]
        if files:
            found.setdefault("XAUTHORITY", str(max(files, key=lambda file: file.stat().st_mtime)))


def _first_live(folder: Path, prefix: str) -> str | None:
    """The name of the user's own lowest-numbered socket there. Another user's display could read what is typed."""
    mine = [path for path in folder.glob(f"{prefix}[0-9]*") if _is_users(path)]
    # A socket's file outlives a server that crashed.
    bound = os.fsdecode(Path("/proc/net/unix").read_bytes()) if mine else ""
    live = [path.name for path in mine if f" {path}\n" in bound]
    return min(live, key=lambda name: (len(name), name), default=None)


def _is_users(path: Path) -> bool:
    with suppress(OSError):
        return sys.platform != "win32" and path.stat().st_uid == os.getuid()
    return False
