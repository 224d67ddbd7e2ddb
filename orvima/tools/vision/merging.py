"""Combines what two passes read, word by word."""

import math
from collections.abc import Iterator

from orvima.tools.vision.pictures import Box
from orvima.tools.vision.tesseract import Line, Word

_SAME_PLACE = 0.3
# A word that only the later pass saw needs this much confidence.
_BELIEVED = 60
Housed = tuple[Word, Line]


def confidence(words: Line) -> float:
    """The mean over their characters."""
    return sum(word.confidence * len(word.text) for word in words) / max(_length(words), 1)


def _length(words: Line) -> int:
    return sum(len(word.text) for word in words)


def merged(ours: list[Line], theirs: list[Line], skew: float) -> list[Line]:
    """Where both read the same place, the better words stay. Ours give the order."""
    if not ours:
        return theirs
    lines = [list(line) for line in ours]
    old = [(word, line) for line in lines for word in line]
    for line in theirs:
        span = Box.around([word.box for word in line])
        near = [(word, home) for word, home in old if word.box.overlap(span) > _SAME_PLACE and word in home]
        for words, rivals in _contests(line, near):
            if not rivals:
                if confidence(words) > _BELIEVED and any(map(str.isalnum, words[0].text)):
                    _insert(words[0], lines, math.tan(math.radians(skew)))
            elif _beats(words, [word for word, _ in rivals]) and all(word in home for word, home in rivals):
                first, home = rivals[0]
                at = home.index(first)
                home[at:at] = words
                for word, each in rivals:
                    del each[len(each) - 1 - each[::-1].index(word)]
    return [line for line in lines if line]


def _beats(words: Line, rivals: Line) -> bool:
    """Being sure of a part does not beat being less sure of the whole."""
    if len(words) < len(rivals) and "".join(each.text for each in words) == "".join(each.text for each in rivals):
        return False  # Tesseract loses spaces more often than it invents them.
    ratio = _length(words) / _length(rivals)
    return confidence(words) * min(ratio + 0.1, 1) > confidence(rivals) * min(1 / ratio + 0.1, 1)


def _contests(line: Line, near: list[Housed]) -> Iterator[tuple[Line, list[Housed]]]:
    """Runs of new words, each with the old ones that cover the same place. Passes split words differently."""
    words: Line = []
    rivals: list[Housed] = []
    for word in line:
        touched = [each for each in near if each[0].box.overlap(word.box) > _SAME_PLACE]
        if words and not any(each in rivals for each in touched):
            yield words, rivals
            words, rivals = [], []
        words.append(word)
        rivals += [each for each in touched if each not in rivals]
    yield words, rivals


def _insert(word: Word, lines: list[Line], slope: float) -> None:
    """Into the line that it stands nearest beside, or else into a new one at its height."""

    def level(each: Word) -> float:
        return each.box.y + each.box.height / 2 - slope * (each.box.x + each.box.width / 2)

    beside = [
        (abs(other.box.x - word.box.x), line)
        for line in lines
        for other in line
        if abs(level(other) - level(word)) < min(word.box.height, other.box.height) * 0.7
    ]
    if beside:
        line = min(beside, key=lambda each: each[0])[1]
        line.insert(sum(other.box.x < word.box.x for other in line), word)
    else:
        below = (at for at, line in enumerate(lines) if line and level(line[0]) > level(word))
        lines.insert(next(below, len(lines)), [word])
