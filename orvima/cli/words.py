"""What commands share in reading their words, and in printing a page's."""

import argparse
import re
from collections.abc import Callable, Sequence

from orvima.errors import OrvimaError

# Controls but for tab and line feed, and the marks that reorder a line.
_STEERING = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def assignments(words: Sequence[str], name_of: Callable[[str], str] = str) -> dict[str, str]:
    """A refusal does not repeat a word, which may be part of a password."""
    values = {}
    for number, word in enumerate(words, 1):
        key, equals, value = word.partition("=")
        if not equals or name_of(key) in values:
            problem = f"gives {key} again" if equals else "is not KEY=VALUE (quote a value that has spaces)"
            raise OrvimaError("bad_argument", f"Argument {number} {problem}.")
        values[name_of(key)] = value
    return values


def count_up_to(most: int) -> Callable[[str], int]:
    def count(text: str) -> int:
        if not text.isdecimal() or not 1 <= int(text) <= most:
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 to {most:,}")
        return int(text)

    return count


def printable(text: str) -> str:
    """Words from a page or a model must not act on the terminal."""
    return _STEERING.sub(" ", text)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())
