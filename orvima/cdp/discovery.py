"""Finding an installed browser, and its profile."""

import hashlib
import os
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
    # For a snap or a Flatpak, the folder that it can use.
    sandbox: Path | None


def find_browser(launch: Launch) -> Installed:
    search_path = launch.desktop.get("PATH")
    if launch.path:
        path = shutil.which(launch.path, path=search_path)
        if not path:
            raise OrvimaError("unavailable", f"ORVIMA_BROWSER_PATH is {launch.path}, which is not an executable file.")
        return Installed(launch.brand or _brand_of(path), path, system.sandbox_folder(path))
    for places_of in (system.browser_places, system.flatpak_places):
        for brand in [launch.brand] if launch.brand else BRANDS:
            for place in places_of(brand):
                if path := shutil.which(place, path=search_path):
                    return Installed(brand, path, system.sandbox_folder(path))
    missing = f"{launch.brand} was not found" if launch.brand else "No Chrome, Edge, Brave or Chromium was found"
    raise OrvimaError(
        "unavailable",
        f"{missing}. Install a browser ({system.browser_install_hint()}), "
        "or set ORVIMA_BROWSER_PATH to its executable.",
    )


def profile_of(home: Path, installed: Installed, launch: Launch) -> Path:
    if given := launch.argument("--user-data-dir"):
        return home / given
    named = f"-{launch.profile}" if launch.profile else ""
    usual = home / "profile" / f"{installed.brand}{named}"
    if not installed.sandbox:
        return usual
    inside = installed.sandbox / "orvima" / f"{hashlib.sha256(os.fsencode(home.resolve())).hexdigest()[:12]}{named}"
    # The user may have signed in already, in an ORVIMA_HOME that the sandbox reaches.
    in_use = not inside.exists() and (usual / "Local State").exists()
    return usual if in_use and system.sandbox_reaches(installed.sandbox, usual) else inside


def _brand_of(path: str) -> str:
    tail = "/".join(Path(path).parts[-3:]).lower()
    return next((brand for mark, brand in _MARKS.items() if mark in tail), "chromium")
