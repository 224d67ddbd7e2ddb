"""Decodes a caller's JSON, from any interface, and limits its depth and size."""

import re
from typing import Any

import pydantic_core

from orvima.errors import OrvimaError

MAX_DEPTH = 32
MAX_VALUES = 100_000
_TOO_DEEP = f"lists and objects are nested more than {MAX_DEPTH} deep"
_HALF_A_PAIR = r"a \u escape is half of a surrogate pair, as when text is cut inside an emoji"
_SURROGATE = re.compile(r"[\ud800-\udfff]")
# Clearer wording for the parser's errors on JSON that looks well formed.
_CLEARER = {
    "recursion limit exceeded": _TOO_DEEP,
    "unexpected end of hex escape": _HALF_A_PAIR,
    "lone leading surrogate in hex escape": _HALF_A_PAIR,
    "invalid unicode code point": "text is not UTF-8",
}


def decoded(data: bytes, what: str) -> Any:
    try:
        return pydantic_core.from_json(data)
    except ValueError as error:
        fault, _, place = str(error).partition(" at line ")
        cause = _CLEARER.get(fault, fault)
        raise OrvimaError("bad_argument", f"{what} cannot be read as JSON, at line {place}: {cause}.") from None


def object_or_its_text(given: object) -> object:
    """A model may give nested arguments as JSON text."""
    if isinstance(given, str):
        check_shape(given := decoded(given.encode(errors="surrogatepass"), "args"))
    return given


def check_shape(arguments: object) -> None:
    """Refuse oversized arguments before validation, which would spend time on each of a million errors."""
    level, count = [arguments], 0
    for _ in range(MAX_DEPTH + 1):
        nested = [each.values() if isinstance(each, dict) else each for each in level if isinstance(each, dict | list)]
        if not nested:
            return
        if (count := count + sum(map(len, nested))) > MAX_VALUES:
            raise OrvimaError("bad_argument", f"The arguments hold more than {MAX_VALUES:,} values.")
        if any(_SURROGATE.search(str(key)) for each in level if isinstance(each, dict) for key in each):
            raise OrvimaError("bad_argument", "A name in the arguments is not valid Unicode.")
        level = [value for each in nested for value in each]
    raise OrvimaError("bad_argument", f"In the arguments, {_TOO_DEEP}.")
