"""Whether a value with no quotes around it is only a value, judged by its shape and so in any language. Pure."""

import itertools
import re

# Scripts that put no spaces between words, where only its length shows that a value goes on.
_UNSPACED = r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_LETTER = rf"[^\s,;:!?()、。，；！？{_UNSPACED}]"
_PART = re.compile(rf"(?P<word>{_LETTER}+(?:[,:]{_LETTER}+)*)|(?P<unspaced>[{_UNSPACED}])|\S")
_CHARACTER = "字"
_LONGEST_NAME = 3
# A recipe that gives no example may have been saved from any short value.
_ANY_TWO_WORDS = ("xx xx", "Xx xx", "xx 9", "Xx 9")


def shape_of(value: str) -> str:
    """An example that is like `value` and gives none of it away, such as "Xx xx 9" for "Night shift 2"."""
    return " ".join(_parts(value))


def _parts(value: str) -> list[str]:
    return [_kind(each) for each in _PART.finditer(value)]


def _kind(part: re.Match[str]) -> str:
    if part["unspaced"]:
        return _CHARACTER
    first = next((each for each in part[0] if each.isalnum()), None)
    return part[0] if first is None else "9" if first.isdigit() else "Xx" if first.isupper() else "xx"


def is_like(value: str, example: str | None, *, capitals_count: bool) -> bool:
    """Whether `value` is one word, a short name, or no longer than `example` and with words of the same kinds.

    If not `capitals_count`, the goal has a capital on every word, so that one marks no name.
    """
    if not re.search(rf"[\s{_UNSPACED}]", value.strip()):
        return True
    parts = _parts(value if capitals_count else value.lower())
    if len(parts) <= _LONGEST_NAME and {*parts} in ({"Xx"}, {_CHARACTER}):
        return True
    examples = map(_parts, _ANY_TWO_WORDS if example is None else [example])
    return any(len(parts) <= len(each) and _runs(parts) == _runs(each) for each in examples)


def _runs(parts: list[str]) -> list[str]:
    return [kind for kind, _ in itertools.groupby(parts)]
