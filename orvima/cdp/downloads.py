"""Files the browser saves. Each lands under a random name, then moves to one that overwrites nothing."""

import itertools
import re
import shutil
from pathlib import Path
from typing import Literal

import attrs

_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


@attrs.define(eq=False)
class Download:
    name: str
    # None leaves it where the browser put it.
    folder: Path | None
    state: Literal["running", "saved", "failed"] = "running"
    path: Path | None = None
    size: int = 0
    problem: str = ""

    def keep(self, staged: Path) -> None:
        try:
            self.path = staged
            if self.folder and self.folder != staged.parent:
                self.path = claim(self.folder, self.name or staged.name)
                shutil.move(staged, self.path)
            self.size = self.path.stat().st_size
            self.state = "saved"
        except OSError as error:
            self.fail(f"it could not be moved from {staged}: {error}")

    def write(self, data: bytes) -> None:
        """Save bytes that Orvima has at hand."""
        assert self.folder
        try:
            self.path = claim(self.folder, self.name)
            self.size, self.state = self.path.write_bytes(data), "saved"
        except OSError as error:
            self.fail(f"it could not be written in {self.folder}: {error.strerror}")

    def facts(self) -> dict[str, object]:
        if self.state == "saved" and self.path:
            return {"name": self.path.name, "path": str(self.path), "size": self.size}
        state = "still downloading" if self.state == "running" else f"failed: {self.problem}"
        return {"name": self.name, "state": state}

    def fail(self, problem: str) -> None:
        self.state, self.problem = "failed", problem


def claim(folder: Path, suggested: str) -> Path:
    """Create an empty file with a safe name that nothing else has."""
    name = re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", suggested).strip(". ") or "download"
    plain = Path(f"_{name}" if _RESERVED.match(name) else name)
    stem, suffix = plain.stem.encode()[:180].decode(errors="ignore"), plain.suffix[:16]
    folder.mkdir(parents=True, exist_ok=True)
    for copy in itertools.count():
        path = folder / (f"{stem} ({copy}){suffix}" if copy else f"{stem}{suffix}")
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            continue
        return path
    raise AssertionError
