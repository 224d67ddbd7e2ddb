"""Runs Tesseract over a preprocessed image.

Images go through a pipe, where pytesseract would use files, so that a process can load its model ahead of its image.
"""

import io
import os
import subprocess
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pytesseract
from PIL import Image

from orvima import system
from orvima.errors import OrvimaError
from orvima.tools.vision.images import Box
from orvima.tools.vision.preprocessing import InkImage
from orvima.tools.vision.tiles import tiles

# Tesseract's page segmentation modes.
COLUMNS, BLOCK, SCATTERED = 3, 6, 11
_MARGIN = 10

os.environ["OMP_THREAD_LIMIT"] = "1"  # Tesseract's threads busy-wait, which is slower and starves the browser.


class Word(NamedTuple):
    text: str
    box: Box
    # From 0 to 100.
    confidence: float


Line = list[Word]


class Tesseract:
    def __init__(self, program: str, language: str) -> None:
        _check_language(program, language)
        self._command = [program, "stdin", "stdout", "-l", language, "--dpi", "200"]
        self._command += ["-c", "tessedit_create_tsv=1", "-c", "tessedit_do_invert=0"]
        self._waiting: dict[int, subprocess.Popen[bytes]] = {}

    def warm_up(self, *layouts: int) -> None:
        for layout in layouts:
            if layout not in self._waiting or self._waiting[layout].poll() is not None:
                pipe = subprocess.PIPE
                command = [*self._command, "--psm", str(layout)]
                self._waiting[layout] = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe)

    def close(self) -> None:
        while self._waiting:
            _, process = self._waiting.popitem()
            process.kill()
            process.communicate()

    def recognise(self, image: InkImage, layout: int) -> list[Line]:
        """The lines in reading order, with boxes in the image's coordinates."""
        self.warm_up(layout)
        process = self._waiting.pop(layout)
        pieces, background = list(tiles(image.ink, layout == COLUMNS)), int(np.median(image.ink[::4, ::4]))
        first, *rest = (Image.fromarray(255 - np.pad(ink, _MARGIN, constant_values=background)) for ink, _, _ in pieces)
        first.save(pages := io.BytesIO(), "TIFF", save_all=True, append_images=rest)
        table, stderr = process.communicate(pages.getvalue())
        if process.returncode:
            raise OrvimaError("unavailable", f"Tesseract failed: {stderr.decode(errors='replace').strip()[-300:]}")
        rows = [line.decode(errors="replace").split("\t") for line in table.splitlines()[1:]]
        words = [row for row in rows if row[11:] and row[11].strip()]
        return [
            [_word(row, image, *pieces[int(row[1]) - 1][1:]) for row in line]
            for _, line in groupby(words, lambda row: row[1:5])
        ]


def _word(row: list[str], image: InkImage, left: int, top: int) -> Word:
    x, y, width, height = map(int, row[6:10])
    return Word(
        row[11].strip(), image.box_in_source(left + x - _MARGIN, top + y - _MARGIN, width, height), float(row[10])
    )


def _check_language(program: str, language: str) -> None:
    """Refuse a language that is not installed. Tesseract would silently carry on with the others."""
    pytesseract.pytesseract.tesseract_cmd = program
    installed = [each for each in pytesseract.get_languages() if each != "osd"]
    if missing := [each for each in language.split("+") if each not in installed]:
        package = f"tesseract-ocr-{missing[0].replace('_', '-')}"
        install = system.install_hint(brew="tesseract-lang", winget="-i UB-Mannheim.TesseractOCR", apt=package)
        raise OrvimaError(
            "unavailable",
            f"Tesseract has no language {missing[0]!r}; it has: {', '.join(installed)}. "
            f"Codes are like deu, fra and chi_sim. To add one: {install}",
        )


_in_use: dict[tuple[str, str], Tesseract] = {}


def tesseract(program: str, language: str) -> Tesseract:
    """The engine for this language. The most recent engine is kept warm."""
    if (program, language) not in _in_use:
        while _in_use:
            _in_use.popitem()[1].close()
        _in_use[program, language] = Tesseract(program, language)
    return _in_use[program, language]
