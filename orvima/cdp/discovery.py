"""Finding an installed browser."""

import shutil
from pathlib import Path
from typing import NamedTuple

from orvima import system
from orvima.errors import OrvimaError
from orvima.settings import BRANDS, Launch

# "chromium" comes before "chrome" because a Chromium on Windows is called chrome.exe.
_MARKS = {"edge": "msedge", "brave": "brave", "chromium": "chromium", "chrome": "chrome"}


class Installed(NamedTuple):
    brand: str
    path: str


def find_browser(launch: Launch) -> Installed:
    search_path = launch.desktop.get("PATH")
    if launch.path:
        path = shutil.which(launch.path, path=search_path)
        if not path:
            raise OrvimaError("unavailable", f"ORVIMA_BROWSER_PATH is {launch.path}, which is not an executable file.")
        return Installed(launch.brand or _brand_of(path), path)
    for brand in [launch.brand] if launch.brand else BRANDS:
        for place in system.browser_places(brand):
            if path := shutil.which(place, path=search_path):
                return Installed(brand, path)
    missing = f"{launch.brand} was not found" if launch.brand else "No Chrome, Edge, Brave or Chromium was found"
    raise OrvimaError(
        "unavailable",
        f"{missing}. Install a browser ({system.browser_install_hint()}), "
        "or set ORVIMA_BROWSER_PATH to its executable.",
    )


def profile_of(home: Path, installed: Installed) -> Path:
    return home / "profile" / installed.brand


def _brand_of(path: str) -> str:
    tail = "/".join(Path(path).parts[-3:]).lower()
    return next((brand for mark, brand in _MARKS.items() if mark in tail), "chromium")
