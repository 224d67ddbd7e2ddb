"""The secrets that have been typed, and the one rule that finds them in text.

A distinctive secret is masked wherever it stands. One that could be a word or a small number also turns up by chance,
and masking it there would falsify the text and give the secret away. So it is masked only on the sites that were given
it, as a whole word, and not in phrases that were known before it was typed or that the agent wrote.

Each secret's rule is a regular expression that Python and the page script both run.
"""

import base64
import json
import re
from collections import deque
from collections.abc import Hashable, Iterable, Iterator
from copy import deepcopy
from enum import IntEnum
from functools import lru_cache
from itertools import islice
from urllib.parse import quote, quote_plus

import attrs

from orvima.redact import MASK, PASSWORD_WORD
from orvima.urls import host_and_port, is_loopback, origin_of, same_domain

_MOST_SECRETS = 100
_MOST_PHRASES = 60
_LONGEST = 1000
# So much of a secret's start is recognised where the text was cut short.
_HEAD = 8
_LETTER = r"A-Za-z\u00c0-\u024f\u0370-\u052f"
_AFTER_AN_ESCAPE = r"(?<=%[0-9A-Fa-f]{2})|(?<=%25[0-9A-Fa-f]{2})|(?<=\\[nrt])"
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&apos;"}


class Reader(IntEnum):
    """Who a text is for. What is hidden from one reader is hidden from the later ones too."""

    # A question may pass through the client. It shows what the agent typed, or the agent could hide any value from
    # the human by first typing it as a password.
    CARD = 0
    MODEL = 1
    JOURNAL = 2


def is_distinctive(value: str) -> bool:
    """Whether `value` is unlikely to stand in a text by chance."""
    return len(value) >= (12 if value.isalpha() else 8 if value.isdigit() else 6)


@attrs.frozen
class Surroundings:
    """Where a page showed a secret's characters before they were typed, and so by chance."""

    texts: tuple[str, ...] = ()
    # The kinds of element that showed nothing else, such as a link in a menu.
    alone_in: tuple[str, ...] = ()
    # Another field held the same, as when the user's name is also the password.
    is_name: bool = False


@attrs.define(eq=False)
class KnownSecret:
    value: str = attrs.field(repr=False)
    hidden_from: Reader
    # The origin of each site that was given it.
    sites: set[str]
    # Patterns for the phrases in which it stands by chance.
    phrases: tuple[str, ...] = attrs.field(default=(), repr=False)
    alone_in: tuple[str, ...] = ()
    is_name: bool = False
    # A script has read the variables of a page that may keep it.
    may_be_probed: bool = False

    @property
    def distinctive(self) -> bool:
        return is_distinctive(self.value)

    def pattern(self, *more_phrases: str) -> str:
        """A match is kept if it is group 1. Otherwise all that follows group 2 is masked."""
        label = rf"{PASSWORD_WORD}[^{_LETTER}\d]{{1,4}}(?:is )?" if self.is_name else ""
        return f"({'|'.join((*self.phrases, *more_phrases)) or '(?!)'})|({label}){_spellings(self.value)}"

    def was_given_to(self, url: str) -> bool:
        return any(_same_site(url, each) for each in self.sites)

    def is_plainly_in(self, text: str) -> bool:
        """A quick search of a long text, which knows only the commonest spellings."""
        forms = {self.value, quote(self.value, safe=""), quote_plus(self.value), json.dumps(self.value)[1:-1]}
        text = text.casefold()
        return any(each.casefold() in text for each in forms)

    def mask(self, text: str, ours: re.Pattern[str] | None = None) -> str:
        # Only the page script can tell which element shows a word that stands alone, so its choice is kept.
        alone = [rf'(?:(?<![^\n"\[])|(?<=[|#-] ))(?i:{_literal(self.value)})(?=$|[\n"\]]| \|)'] if self.alone_in else []

        def replacement(found: re.Match[str]) -> str:
            spans = (each.span(1) for each in ours.finditer(text)) if ours else ()
            kept = found[1] or any(start <= found.end(2) and found.end() <= end for start, end in spans)
            return found[0] if kept else found[2] + MASK

        return re.compile(self.pattern(*alone)).sub(replacement, text)


@attrs.define(eq=False)
class KnownSecrets:
    """A session's view. What a person or the vault typed is shared by the hub's sessions, as their browser is."""

    _shared: dict[Hashable, KnownSecret] = attrs.Factory(dict)
    _own: dict[Hashable, KnownSecret] = attrs.Factory(dict)
    # The latest texts that the model was given.
    _read: deque[str] = attrs.field(factory=lambda: deque(maxlen=20), repr=False)

    def for_new_session(self) -> "KnownSecrets":
        return KnownSecrets(self._shared)

    def snapshot(self) -> "KnownSecrets":
        """A copy for a thread to mask with, while more are typed."""
        return KnownSecrets(deepcopy(self._shared), deepcopy(self._own))

    def known_to_agent(self) -> list[str]:
        return [each.value for each in self._own.values()]

    def __bool__(self) -> bool:
        return bool(self._shared or self._own)

    def clear(self) -> None:
        self._shared.clear()
        self._own.clear()

    def hidden_from(self, reader: Reader) -> list[KnownSecret]:
        """The longest come first, since one may hold another."""
        found = [each for each in (*self._shared.values(), *self._own.values()) if each.hidden_from <= reader]
        return sorted(found, key=lambda each: -len(each.value))

    def hidden_on(self, url: str | None, reader: Reader) -> list[KnownSecret]:
        """`url` is None for a text that comes from no page. One without a host could be any site's."""
        return [
            each
            for each in self.hidden_from(reader)
            if each.distinctive or (url is not None and ("://" not in url or each.was_given_to(url)))
        ]

    def add(
        self,
        value: str,
        hidden_from: Reader,
        sites: Iterable[str],
        around: Surroundings | None = None,
        entry: Hashable = None,
    ) -> None:
        """`entry` names one go at filling a field. Its value replaces the earlier one, which was only a start."""
        value = value.strip()[:_LONGEST]
        self._shared.pop(entry, None)
        self._own.pop(entry, None)
        if hidden_from is Reader.MODEL and not is_distinctive(value):
            hidden_from = Reader.JOURNAL  # The agent knows it, so masking would only garble pages.
        if len(value) < (1 if hidden_from is Reader.CARD else 3):
            return
        twin = next((each for each in self.hidden_from(hidden_from) if each.value == value), None)
        if twin:
            twin.sites.update(map(origin_of, sites))
            if twin.hidden_from is Reader.CARD:  # By now the page may show it because it was typed before.
                return
        secret = twin or KnownSecret(value, hidden_from, set(map(origin_of, sites)))
        if not secret.distinctive:
            around = around or Surroundings()
            found = (phrase for text in (*around.texts, *self._read) for phrase in _phrases_around(value, text))
            secret.phrases = tuple(dict.fromkeys(islice(found, 10 * _MOST_PHRASES)))[:_MOST_PHRASES]
            secret.alone_in, secret.is_name = around.alone_in, around.is_name
        if not twin:
            kept = self._shared if hidden_from is Reader.CARD else self._own
            kept[entry or object()] = secret
            if len(kept) > _MOST_SECRETS:
                del kept[next(iter(kept))]

    def passed_on(self, source: str, destination: str) -> None:
        """A page in which a secret was typed has led to `destination`, and may have sent the secret there."""
        for each in self.hidden_from(Reader.JOURNAL):
            if each.was_given_to(source) and not each.was_given_to(destination):
                each.sites.add(origin_of(destination))

    def model_read(self, text: str) -> None:
        self._read.append(text)

    def agent_wrote(self, text: str) -> None:
        """Leave `text` as it is when a page repeats it, or the agent could try a list of words and see one masked."""
        words = text.strip()
        for each in self._shared.values():
            if each.distinctive or len(words) > 10 * _LONGEST or each.mask(words) == words:
                continue
            if words.casefold() != each.value.casefold():
                each.phrases = (_literal(words, encoded=len(words) < _LONGEST), *each.phrases)[: 2 * _MOST_PHRASES]

    def mask(self, text: str, reader: Reader, url: str | None = "", ours: re.Pattern[str] | None = None) -> str:
        """`url` is where the text comes from. Group 1 of `ours` finds Orvima's own words in it."""
        for each in self.hidden_on(url, reader):
            text = each.mask(text, None if each.distinctive else ours)
        return text


def mask_values(text: str, values: Iterable[str]) -> str:
    """Mask secrets that belong to no site, such as an API key."""
    for value in sorted(values, key=len, reverse=True):
        text = KnownSecret(value[:_LONGEST], Reader.CARD, set()).mask(text)
    return text


@lru_cache(maxsize=1024)
def _same_site(url: str, other: str) -> bool:
    host, port = host_and_port(url)
    if is_loopback(host) or not host.rpartition(".")[2].isalpha():  # Each port of an address is its own program.
        return (host, port) == host_and_port(other)
    return same_domain(url, other)


def _phrases_around(value: str, text: str) -> Iterator[str]:
    """Patterns for `value` with the words on either side of it, wherever it stands in `text`."""
    if value.casefold() not in text.casefold():
        return
    for found in re.compile(_spellings(value)).finditer(text):
        start, end = found.span()
        before = re.search(r'\w+[^\w\n"\[\]]{0,3}$', text[max(start - 30, 0) : start])
        after = re.match(r'[^\w\n"\[\]]{0,3}\w+', text[end : end + 30])
        if text[start - 1 : start] == "/":  # A folder of the site, whatever lies in it.
            yield _literal(f"/{found[0]}", encoded=True)
        elif before or after:
            yield _literal(f"{before[0] if before else ''}{found[0]}{after[0] if after else ''}")


def _escaped(character: str) -> str:
    """A pattern for one character, in the syntax that Python and JavaScript share."""
    return character if character.isalnum() or ord(character) > 0xFFFF else rf"\u{ord(character):04x}"


def _literal(text: str, encoded: bool = False) -> str:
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


@lru_cache(maxsize=256)
def _spellings(value: str) -> str:
    data = value.encode(errors="replace")
    encodings = [*_base64(data), _hex(data)] if len(data) >= 6 else []
    squeezed = re.sub(r"\s+", " ", value)
    if is_distinctive(value):
        characters = [_character(each, any_case=True) for each in squeezed]
        head, rest = "".join(characters[:_HEAD]), "".join(characters[_HEAD:])
        # What follows the head is not compared, or a guess could be checked a letter at a time.
        cut = rf'|[^"\n…]{{0,{3 * len(value)}}}…[^\s",}}]*' if rest else ""
        return f"(?:{'|'.join([f'{head}(?:{rest}{cut})', *encodings])})"
    cases = dict.fromkeys((squeezed, squeezed.upper(), squeezed.lower()))
    forms = ["".join(map(_character, each)) for each in cases]
    if not encodings and len(data) >= 3:
        forms.append(_literal(base64.b64encode(data).decode().rstrip("="), encoded=True))
    word = f"(?:{'|'.join(forms)})"
    if len(value) < _HEAD:
        word = f"(?:{_AFTER_AN_ESCAPE}|{_edge(value[0], before=True)}){word}{_edge(value[-1], before=False)}"
    return f"(?:{'|'.join([word, *encodings])})"


def _edge(character: str, before: bool) -> str:
    """A pattern for the place where a word or a number that starts or ends with `character` does so."""
    if character.isdigit():  # It is no part of an amount, a time, a ref or a percent-escape.
        return r"(?<![\d%])(?<!\d[.,:])(?<![\[:]e)(?<!\[f)" if before else r"(?!\d|[.,:]\d)"
    if character.isalpha():
        return rf"(?<![{_LETTER}])(?<!%\d)" if before else rf"(?![{_LETTER}]|\d+[\]:])"
    return ""
