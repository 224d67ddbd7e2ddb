"""The secrets that have been typed, and the one rule that finds them in text.

A distinctive secret is masked wherever it stands. A weak one, which could be a word or a small number, also turns up by
chance, and masking it there would falsify the text and give the secret away. So it is masked only on the sites that
were given it, and there by its `Place`. What the agent wrote itself reads the same whatever the secret is.

A rule is a few regular expressions that Python and the page script both run.
"""

import json
import re
from collections import deque
from collections.abc import Callable, Hashable, Iterable
from copy import deepcopy
from enum import IntEnum
from functools import lru_cache, partial
from itertools import count, islice
from urllib.parse import quote, quote_plus

import attrs

from orvima import secret_patterns as patterns
from orvima.redact import MASK
from orvima.secret_patterns import is_distinctive, literal, spellings
from orvima.urls import host_and_port, is_loopback, origin_of, same_domain

_MOST_SECRETS = 100
_MOST_PHRASES = 60
_MOST_GUESSES = 1000
_LONGEST = 1000
_NOTHING = "(?!)"
# The start and end of each part of a text that must stay as it is.
Kept = Callable[[str], Iterable[tuple[int, int]]]


class Place(IntEnum):
    """Where a text stands, which decides how much of a weak secret is masked in it."""

    # A later page of the site. There the secret is masked as a value, and left in prose.
    PAGE = 0
    # A request, a script or the console, in which a quoted word is a value too.
    SOURCE = 1
    # The page in which it was typed, or the answer to that page. Whatever was not known before is a repeat.
    EXPOSED = 2


class Reader(IntEnum):
    """Who a text is for. What is hidden from one reader is hidden from the later ones too."""

    # A question may pass through the client. It shows what the agent typed, or the agent could hide any value from
    # the human by first typing it as a password.
    CARD = 0
    MODEL = 1
    JOURNAL = 2


@attrs.frozen
class Surroundings:
    """Where a page showed a secret's characters before they were typed, and so by chance."""

    texts: tuple[str, ...] = ()
    # The kinds of element that showed nothing else, such as a link in a menu.
    alone_in: tuple[str, ...] = ()
    # Another field held the same, as when the user's name is also the password.
    is_name: bool = False


@attrs.frozen
class SecretRule:
    """Masks one secret in one place, by what was known when the rule was made."""

    # In each, a match is kept if it is group 1. Otherwise all that follows group 2 is masked.
    patterns: tuple[str, ...] = attrs.field(repr=False)
    # The secret's length. A longer one is masked first, since it may hold another.
    length: int

    def mask(self, text: str, kept: Kept = lambda _: ()) -> str:
        def replacement(found: re.Match[str]) -> str:
            stays = found[1] or any(start <= found.end(2) and found.end() <= end for start, end in kept(found.string))
            return found[0] if stays else found[2] + MASK

        for pattern in self.patterns:
            text = re.compile(pattern).sub(replacement, text)
        return text


@attrs.define(eq=False)
class KnownSecret:
    value: str = attrs.field(repr=False)
    hidden_from: Reader
    # The origin of each site that was given it.
    sites: set[str]
    # Patterns for the phrases in which it stands by chance, or which the agent wrote.
    phrases: tuple[str, ...] = attrs.field(default=(), repr=False)
    alone_in: tuple[str, ...] = ()
    is_name: bool = False
    # By tab: the URL of the page on show, while that is `Place.EXPOSED`.
    exposed: dict[str, str] = attrs.field(factory=dict, repr=False)
    # Patterns for the words after which the site has been seen to repeat it.
    repeated_after: tuple[str, ...] = ()
    # The words that the agent wrote. Those places mask them all, since a right one cannot be told from a repeat.
    guesses: tuple[str, ...] = attrs.field(default=(), repr=False)
    # The agent has written this very word, so a value that is like it may be the agent's own.
    guessed: bool = False
    # Its name in the page script.
    id: int = attrs.Factory(count().__next__)

    @property
    def distinctive(self) -> bool:
        return is_distinctive(self.value)

    @property
    def goes_by_place(self) -> bool:
        """One that the agent knows is kept only out of records, where masking too much misleads no model."""
        return self.hidden_from is Reader.CARD and not self.distinctive

    def pattern(self, place: Place, *more_phrases: str) -> str:
        if self.is_name:
            before = patterns.AFTER_PASSWORD_WORD
        elif place is Place.EXPOSED or not self.goes_by_place:
            before = ""
        else:
            as_value = _NOTHING if self.guessed else patterns.IN_SOURCE if place is Place.SOURCE else patterns.IN_PAGE
            before = f"{patterns.AFTER_PASSWORD_WORD}|{as_value}|(?={patterns.encodings(self.value)})"
        return f"({'|'.join((*self.phrases, *more_phrases)) or _NOTHING})|({before}){spellings(self.value)}"

    def pattern_of_repeats(self) -> str | None:
        """Finds it where it was repeated before. That holds in every place, and no phrase is kept from it."""
        if not self.repeated_after:
            return None
        return f"({_NOTHING})|({'|'.join(self.repeated_after)}){self.pattern_of_candidates()}"

    def pattern_of_candidates(self) -> str:
        """Finds every word that any of its patterns could mask."""
        guesses = self.guesses if self.repeated_after else ()
        return f"(?:{'|'.join((spellings(self.value), *map(_guess_pattern, guesses)))})"

    def place_of(self, url: str) -> Place:
        """`url` is a page's, or a site's origin."""
        pages = (each for page in self.exposed.values() for each in (_without_query(page), origin_of(page)))
        return Place.EXPOSED if _without_query(url) in pages else Place.PAGE

    def rule(self, place: Place) -> SecretRule:
        # Only the page script can tell which element shows a word that stands alone, so its choice is kept.
        alone = [rf'(?:(?<![^\n"\[])|(?<=[|#-] ))(?i:{literal(self.value)})(?=$|[\n"\]]| \|)'] if self.alone_in else []
        both = (self.pattern_of_repeats(), self.pattern(place, *alone))
        return SecretRule(tuple(filter(None, both)), len(self.value))

    def was_given_to(self, url: str) -> bool:
        return any(_same_site(url, each) for each in self.sites)

    def is_plainly_in(self, text: str) -> bool:
        """A quick search of a long text, which knows only the commonest spellings."""
        forms = {self.value, quote(self.value, safe=""), quote_plus(self.value), json.dumps(self.value)[1:-1]}
        text = text.casefold()
        return any(each.casefold() in text for each in forms)

    def note_repeat(self, before: str, after: str) -> None:
        """The site has shown it between these texts."""
        if self.goes_by_place and (found := patterns.neighbours(before, after)) and found not in self.repeated_after:
            self.repeated_after = (*self.repeated_after, found)[:_MOST_PHRASES]

    def note_repeats_in(self, text: str) -> None:
        """`text` is from an exposed place."""
        for found in re.finditer(self.pattern(Place.EXPOSED), text):
            if not found[1]:
                self.note_repeat(text[max(found.end(2) - 60, 0) : found.end(2)], text[found.end() : found.end() + 60])

    def note_written(self, text: str) -> None:
        """The agent gives `text` to a page, which may show it back."""
        imitated = re.findall(rf"(?:{'|'.join(self.repeated_after) or _NOTHING})([^\s&#]+)", text)
        words = [part for each in imitated for part in (each, re.split(r"\W", each)[0])] + [text]
        weak = [each for each in words if each and not is_distinctive(each)]
        self.guesses = tuple(dict.fromkeys((*weak, *self.guesses)))[:_MOST_GUESSES]
        if text.casefold() == self.value.casefold():
            self.guessed = True
            self.exposed.clear()  # From now on, a new occurrence there may be the agent's.
        elif len(text) <= 10 * _LONGEST and re.search(spellings(self.value), text):
            phrase = literal(text, encoded=len(text) < _LONGEST)
            self.phrases = tuple(dict.fromkeys((phrase, *self.phrases)))[: 2 * _MOST_PHRASES]


@attrs.define(eq=False)
class KnownSecrets:
    """A session's view. What a person or the vault typed is shared by the hub's sessions, as their browser is."""

    _shared: dict[Hashable, KnownSecret] = attrs.Factory(dict)
    _own: dict[Hashable, KnownSecret] = attrs.Factory(dict)
    # The latest texts that the model was given.
    _read: deque[str] = attrs.field(factory=lambda: deque(maxlen=20), repr=False)
    # The latest texts of the agent's own, which a reply or the journal may quote.
    _said: deque[str] = attrs.field(factory=lambda: deque(maxlen=200), repr=False)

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
    ) -> KnownSecret | None:
        """`entry` names one go at filling a field. Its value replaces the earlier one, which was only a start."""
        value = value.strip()[:_LONGEST]
        self._shared.pop(entry, None)
        self._own.pop(entry, None)
        if hidden_from is Reader.MODEL and not is_distinctive(value):
            hidden_from = Reader.JOURNAL  # The agent knows it, so masking would only garble pages.
        if len(value) < (1 if hidden_from is Reader.CARD else 3):
            return None
        kept = self._shared if hidden_from is Reader.CARD else self._own
        twin = next((each for each in kept.values() if each.value == value and each.hidden_from <= hidden_from), None)
        if twin:
            twin.sites.update(map(origin_of, sites))
            if twin.hidden_from is Reader.CARD:  # By now the page may show it because it was typed before.
                return twin
        secret = twin or KnownSecret(value, hidden_from, set(map(origin_of, sites)))
        if not secret.distinctive:
            around = around or Surroundings()
            found = (phrase for text in (*around.texts, *self._read) for phrase in patterns.phrases_around(value, text))
            secret.phrases = tuple(dict.fromkeys(islice(found, 10 * _MOST_PHRASES)))[:_MOST_PHRASES]
            secret.alone_in, secret.is_name = around.alone_in, around.is_name
        if not twin:
            kept[entry or object()] = secret
            if len(kept) > _MOST_SECRETS:
                del kept[next(iter(kept))]
        return secret

    def passed_on(self, source: str, destination: str) -> None:
        """A page in which a secret was typed has led to `destination`, and may have sent the secret there."""
        for each in self.hidden_from(Reader.JOURNAL):
            if each.was_given_to(source) and not each.was_given_to(destination):
                each.sites.add(origin_of(destination))

    def model_read(self, text: str) -> None:
        self._read.append(text)

    def agent_said(self, text: str) -> None:
        """Leave `text` as it is where Orvima quotes it, or the agent could try words and see one masked."""
        self._said.append(text)

    def agent_wrote(self, text: str) -> None:
        """Leave `text` as it is also where a page shows it back."""
        for each in self._shared.values():
            if each.goes_by_place:
                each.note_written(text.strip())

    def mask(
        self,
        text: str,
        reader: Reader,
        url: str | None = "",
        ours: re.Pattern[str] | None = None,
        at_least: Place = Place.PAGE,
    ) -> str:
        """`url` is where the text comes from. If it is a reply, group 1 of `ours` finds Orvima's own words in it."""
        for each in self.hidden_on(url, reader):
            rule = each.rule(max(each.place_of(url or ""), at_least))
            text = rule.mask(text, partial(self._own_words, each, reader, ours)) if ours else rule.mask(text)
        return text

    def _own_words(
        self, secret: KnownSecret, reader: Reader, ours: re.Pattern[str], text: str
    ) -> Iterable[tuple[int, int]]:
        """The parts of a reply that are Orvima's or the agent's. The journal keeps no distinctive secret, though."""
        if not secret.distinctive:
            yield from (each.span(1) for each in ours.finditer(text))
        if secret.goes_by_place or (secret.hidden_from is Reader.CARD and reader is Reader.MODEL):
            for said in self._said:
                quoted = (repr(said), json.dumps(said, ensure_ascii=False), f"“{said}”", said * (said == text))
                for each in (each for each in quoted if each and each in text):
                    yield from (found.span() for found in re.finditer(re.escape(each), text))


def mask_values(text: str, values: Iterable[str]) -> str:
    """Mask secrets that belong to no site, such as an API key."""
    for value in sorted(values, key=len, reverse=True):
        text = KnownSecret(value[:_LONGEST], Reader.CARD, set()).rule(Place.EXPOSED).mask(text)
    return text


@lru_cache(maxsize=_MOST_GUESSES)
def _guess_pattern(word: str) -> str:
    return patterns.as_word(word, "|".join(map(literal, dict.fromkeys((word, word.upper(), word.lower())))))


def _without_query(url: str) -> str:
    return url.partition("#")[0].partition("?")[0]


@lru_cache(maxsize=1024)
def _same_site(url: str, other: str) -> bool:
    host, port = host_and_port(url)
    if is_loopback(host) or not host.rpartition(".")[2].isalpha():  # Each port of an address is its own program.
        return (host, port) == host_and_port(other)
    return same_domain(url, other)
