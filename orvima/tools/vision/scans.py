"""OCR for the scanned pages of a PDF."""

from orvima.documents.model import OcrWord
from orvima.tools.vision import ocr
from orvima.tools.vision.images import load
from orvima.tools.vision.tesseract import tesseract


def recognise(program: str, picture: bytes) -> list[list[OcrWord]]:
    reading = ocr.read(tesseract(program, "eng"), load(picture), extra_passes=1)
    return [[OcrWord(word.text, *word.box) for word in line] for line in reading.lines if line]
