"""Patterns for a secret's spellings and for the words around it, which Python and the page script both run."""

import base64
import re
from collections.abc import Iterator
from functools import lru_cache

from orvima.redact import PASSWORD_WORD

# So much of a secret's start is recognised where the text was cut short.
_HEAD = 8
_LETTER = r"A-Za-z\u00c0-\u024f\u0370-\u052f"
_AFTER_AN_ESCAPE = r"(?<=%[0-9A-Fa-f]{2})|(?<=%25[0-9A-Fa-f]{2})|(?<=\\[nrt])"
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&apos;"}
_TAG = r"<[^<>]{0,80}>"
# What may stand between the same two words in a page's text, in its HTML and in Markdown.
_GAP = rf"(?:[\s*_|]|{_TAG}){{0,60}}"
_SEPARATOR = rf"(?:{_TAG}|%[0-9A-Fa-f]{{2}}|[^{_LETTER}\d<%.!?]){{1,40}}"

# Each of these comes just before a value.
AFTER_PASSWORD_WORD = (
    rf"(?:{PASSWORD_WORD}(?:[^\n.!?\[]{{0,40}}?(?:\b(?:is|was|to)|:))?"
    rf"|\b(?:[Ss]ign|[Ll]ogg?)(?:ed)? (?:in|on) (?:with|using)){_SEPARATOR}"
)
IN_PAGE = rf"""[=#?+]|%(?:25)?(?:3D|2[03])|=["'](?=[^\s"']{{1,40}}["'])|[Yy]ou (?:typed|entered){_SEPARATOR}"""
IN_SOURCE = rf"""{IN_PAGE}|^(?=\S+$)|[=:(\[,] ?\\?["'`](?=[^\s"'`]{{1,40}}["'`])|: ?(?=[^\s,}}]{{1,40}}[,}}])"""


def is_distinctive(value: str) -> bool:
    """Whether `value` is unlikely to stand in a text by chance."""
    return len(value) >= (12 if value.isalpha() else 8 if value.isdigit() else 6)


def neighbours(before: str, after: str) -> str | None:
    """A pattern for what leads up to a value between these texts: its key, or else its two nearest words."""
    if key := re.search(r"(\w+=|#)\Z", before):
        return (f"(?<![{_LETTER}])" if key[0] != "#" else "") + literal(key[0])
    if before.endswith("/") and after.startswith("/"):  # A folder of the site.
        return None
    ahead = re.search(r"(?:\w+[^\w\n]+){0,2}\Z", before)
    assert ahead
    missing = 2 - len(re.findall(r"\w+", ahead[0]))
    behind = re.match(rf"(?:[^\w\n]+\w+){{0,{missing}}}", after)
    assert behind
    if behind[0]:
        return rf"{_loosely(ahead[0]) or f'(?<![{_LETTER}0-9])'}(?=[^\s<]{{1,40}}?{_GAP}{_loosely(behind[0])})"
    # One that has a line to itself is known by the line above, as in a table.
    words = ahead if ahead[0] else re.search(r"(?:\w+\W+){1,2}\Z", before)
    return _loosely(words[0]) if words else None


def _loosely(text: str) -> str:
    return "".join(literal(each) + _GAP for each in re.findall(r"\w+|[^\w\s*|]", text))


def phrases_around(value: str, text: str) -> Iterator[str]:
    """Patterns for `value` with the words on either side of it, wherever it stands in `text`."""
    if value.casefold() not in text.casefold():
        return
    for found in re.compile(spellings(value)).finditer(text):
        start, end = found.span()
        before = re.search(r'\w+[^\w\n"\[\]]{0,3}$', text[max(start - 30, 0) : start])
        after = re.match(r'[^\w\n"\[\]]{0,3}\w+', text[end : end + 30])
        if text[start - 1 : start] == "/":  # A folder of the site, whatever lies in it.
            yield literal(f"/{found[0]}", encoded=True)
        elif before or after:
            yield literal(f"{before[0] if before else ''}{found[0]}{after[0] if after else ''}")


def _escaped(character: str) -> str:
    """A pattern for one character, in the syntax that Python and JavaScript share."""
    return character if character.isalnum() or ord(character) > 0xFFFF else rf"\u{ord(character):04x}"


def literal(text: str, encoded: bool = False) -> str:
    return "".join(
        _character(each) if encoded and not (each.isalnum() and each.isascii()) else _escaped(each) for each in text
    )


def _hex(data: bytes, before_each: str = "") -> str:
    return "".join(before_each + re.sub("[a-f]", lambda x: f"[{x[0]}{x[0].upper()}]", f"{byte:02x}") for byte in data)


def _character(character: str, any_case: bool = False) -> str:
    """A pattern for a character as itself, or as a URL, JSON, Markdown or HTML escapes it."""
    cases = dict.fromkeys((character, character.lower(), character.upper()) if any_case else character)
    code, plain = ord(character), ["".join(map(_escaped, each)) for each in cases]
    forms = [_hex(character.encode(errors="replace"), "%(?:25)?")]
    if character.isspace():
        forms += [r"\s+", r"\+", "%2[bB]", r"\\[nrt]"]
    if not (character.isalnum() and character.isascii()):
        units = character.encode("utf-16-be", errors="replace")
        forms += [
            rf"\\{{1,3}}{plain[0]}",
            "".join(rf"\\+u{_hex(units[at : at + 2])}" for at in range(0, len(units), 2)),
        ]
        forms += [f"&#0*{code};", f"&#x0*{code:x};", _ENTITIES.get(character, "(?!)")]
        forms += [_hex(bytes([code]), "%")] if 0x7F < code < 0x100 else []
    return f"(?:{'|'.join((*forms, *plain))})"  # An escape may start with the plain character, so that comes last.


def _base64(data: bytes) -> Iterator[str]:
    """Patterns for the characters that `data` alone decides, at each of the three offsets in a longer text."""
    for offset in range(3):
        whole = base64.b64encode(bytes(offset) + data).decode()
        own = whole[(0, 2, 3)[offset] : (offset + len(data)) * 4 // 3]
        yield re.sub("[+/]", lambda _: "(?:[+/_-]|%2[BFbf])", own) + r"[\w+/]?"


def encodings(value: str) -> str:
    """A pattern for `value` in base64 or hex. A short one would be found there by chance."""
    data = value.encode(errors="replace")
    return "|".join([*_base64(data), _hex(data)]) if len(data) >= 6 else "(?!)"


@lru_cache(maxsize=256)
def spellings(value: str) -> str:
    data = value.encode(errors="replace")
    squeezed = re.sub(r"\s+", " ", value)
    if is_distinctive(value):
        characters = [_character(each, any_case=True) for each in squeezed]
        head, rest = "".join(characters[:_HEAD]), "".join(characters[_HEAD:])
        # What follows the head is not compared, or a guess could be checked a letter at a time.
        cut = rf'|[^"\n…]{{0,{3 * len(value)}}}…[^\s",}}]*' if rest else ""
        return f"(?:{head}(?:{rest}{cut})|{encodings(value)})"
    cases = dict.fromkeys((squeezed, squeezed.upper(), squeezed.lower()))
    forms = ["".join(map(_character, each)) for each in cases]
    if 3 <= len(data) < 6:
        forms.append(literal(base64.b64encode(data).decode().rstrip("="), encoded=True))
    return f"(?:{as_word(value, '|'.join(forms))}|{encodings(value)})"


def as_word(value: str, pattern: str) -> str:
    """`pattern`, which spells `value`, but not inside a longer word or number unless `value` is long."""
    if len(value) >= _HEAD:
        return f"(?:{pattern})"
    return f"(?:{_AFTER_AN_ESCAPE}|{_edge(value[0], before=True)})(?:{pattern}){_edge(value[-1], before=False)}"


def _edge(character: str, before: bool) -> str:
    """A pattern for the place where a word or a number that starts or ends with `character` does so."""
    if character.isdigit():  # It is no part of an amount, a time, a ref or a percent-escape.
        return r"(?<![\d%])(?<!\d[.,:])(?<![\[:]e)(?<!\[f)" if before else r"(?!\d|[.,:]\d)"
    if character.isalpha():
        return rf"(?<![{_LETTER}])(?<!%\d)" if before else rf"(?![{_LETTER}]|\d+[\]:])"
    return ""
