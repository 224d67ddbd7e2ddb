"""What each optional toolset needs installed, and the command that installs it. Nothing here imports a library."""

import importlib
import importlib.util
import os
import shutil
import sys
from collections.abc import Mapping

import attrs

from orvima import system
from orvima.errors import OrvimaError
from orvima.settings import Settings


@attrs.frozen
class Program:
    name: str
    install: str
    # The folder under Program Files that its installer creates.
    windows_folder: str

    @property
    def variable(self) -> str:
        return f"ORVIMA_{self.name.upper()}_PATH"

    def find(self, settings: Settings) -> str | None:
        """The executable's path: from its setting, else the controller's PATH, else the usual folders."""
        if given := settings.variables.get(self.variable, "").strip():
            return shutil.which(str(settings.cwd / os.path.expanduser(given)))  # noqa: PTH111 (never raises)
        folders = [settings.launch.desktop.get("PATH"), *system.program_folders(self.windows_folder)]
        return shutil.which(self.name, path=os.pathsep.join(filter(None, folders)))

    def path(self, settings: Settings) -> str:
        if found := self.find(settings):
            return found
        raise OrvimaError("unavailable", self.advice(settings))

    def advice(self, settings: Settings) -> str:
        if given := settings.variables.get(self.variable, "").strip():
            return f"{self.variable} is {given}, which is not an executable file. To install it: {self.install}"
        return f"{self.name} was not found. Set {self.variable} to its executable, or install it: {self.install}"


@attrs.frozen
class Extra:
    name: str
    # Each requirement of the extra in pyproject.toml, by the module that it provides.
    packages: Mapping[str, str]
    programs: tuple[Program, ...] = ()
    # The modules that cannot be installed for this Python, each with what to do about it.
    unbuilt: Mapping[str, str] = attrs.Factory(dict)

    def advice(self, settings: Settings, *only: str) -> str | None:
        """How to install what is missing. `only` limits the check to those modules and programs."""
        importlib.invalidate_caches()  # Packages may have been installed since the last call.
        absent = [module for module in self.packages if not importlib.util.find_spec(module)]
        absent = [module for module in absent if module in only or not only]
        steps = [self.unbuilt[module] for module in absent if module in self.unbuilt]
        if len(steps) < len(absent):
            steps.append(f"The {self.name} toolset needs libraries that are not installed. Run: {self.command}")
        wanted = (each for each in self.programs if each.name in only or not only)
        steps += [each.advice(settings) for each in wanted if not each.find(settings)]
        return "\n".join(steps) or None

    def require(self, settings: Settings, *only: str) -> None:
        if advice := self.advice(settings, *only):
            raise OrvimaError("unavailable", advice)

    @property
    def command(self) -> str:
        """The install command for Orvima's own interpreter. Double quotes work in both sh and cmd."""
        python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
        has_pip = importlib.util.find_spec("pip")
        installer = f"{python} -m pip install" if has_pip else f"uv pip install --python {python}"
        return " ".join(
            [installer, *(f'"{each}"' for module, each in self.packages.items() if module not in self.unbuilt)]
        )


TESSERACT = Program(
    "tesseract",
    system.install_hint(brew="tesseract", winget="UB-Mannheim.TesseractOCR", apt="tesseract-ocr"),
    "Tesseract-OCR",
)

VISION = Extra(
    "vision",
    {
        "av": "av>=14.1,<19",
        "cv2": "opencv-python-headless>=4.10,<5",
        "PIL": "pillow>=10.1",
        "pytesseract": "pytesseract>=0.3.13",
    },
    (TESSERACT,),
)
COMPUTE = Extra("compute", {"PIL": "pillow>=10.1", "pint": "pint>=0.25", "sympy": "sympy>=1.14"})
_NO_ONNX = (
    f"Listening needs onnxruntime, which has no build for Python 3.{sys.version_info.minor} on this system. "
    "Install Orvima again with Python 3.13."
)
VOICE = Extra(
    "voice",
    {
        "av": "av>=14,<19",
        "edge_tts": "edge-tts>=7.2",
        "faster_whisper": "faster-whisper>=1.2",
        "numpy": "numpy>=1.26",
        "sounddevice": "sounddevice>=0.5",
    },
    unbuilt={"faster_whisper": _NO_ONNX} if sys.version_info >= ((3, 14) if system.is_intel_mac() else (3, 15)) else {},
)
MEDIA = Extra("media", {"certifi": "certifi", "yt_dlp": "yt-dlp>=2026.12"})
MAIL = Extra("mail", {"bs4": "beautifulsoup4>=4.13", "imap_tools": "imap-tools>=1.16"})
# Part of the base install.
DOCUMENTS = Extra(
    "documents",
    {
        "chardet": "chardet>=7.8",
        "docx": "python-docx>=1.1",
        "lxml": "lxml>=5.3",
        "openpyxl": "openpyxl>=3.1.5,<3.2",
        "pypdfium2": "pypdfium2>=5",
        "xlrd": "xlrd>=2.0.1",
    },
)
EXTRAS = (VISION, COMPUTE, VOICE, MEDIA, MAIL)
