"""The user's desktop session: its display and its D-Bus."""

from collections.abc import Mapping

from orvima.system.platforms import MAC, WINDOWS


def has_display(desktop: Mapping[str, str]) -> bool:
    return MAC or WINDOWS or "DISPLAY" in desktop or "WAYLAND_DISPLAY" in desktop
