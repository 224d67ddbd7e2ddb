"""Finds the vocabulary's phrases in a text. All languages are tried at once, since pages mislabel and mix them."""

import re
import tomllib
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

VOCABULARY = Path(__file__).parent / "vocabulary"
STOP = "."
# Scripts with no spaces are read one character at a time.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = rf"[{_UNSPACED}]|(?:[^\W_{_UNSPACED}]+|[\u0900-\u0963]+)+|[&+:×\u2190-\u2bff\U0001f300-\U0001faff]"
_TOKEN = re.compile(rf"{_WORD}|(?P<stop>[.!?;](?!\w)|[。।\n])")
_PHRASE_TOKEN = re.compile(rf"(?:{_WORD})\*?|[~#,]")
# Accents, the nukta, Arabic vowel signs, and what cannot be seen.
_IGNORED = re.compile("[\u0300-\u036f\u093c\u064b-\u0655\xad\u200b-\u200f\u2060\ufe0f]")
_LONGEST_GAP = 4
_OF_RISK = ("delete", "pay", "access", "send", "charge", "funds", "loss", "final", "grant", "privilege", "audience")


class Match(NamedTuple):
    start: int
    end: int
    concept: str
    # Its language puts the verb at the end.
    verb_last: bool


class _Node:
    __slots__ = ("ends", "gap", "stems", "words")

    def __init__(self) -> None:
        self.words: dict[str, _Node] = {}
        # By their first two letters.
        self.stems: dict[str, dict[str, _Node]] = {}
        self.gap: _Node | None = None
        self.ends: tuple[tuple[str, bool], ...] = ()

    def grow(self, token: str) -> "_Node":
        if token == "~":
            self.gap = self.gap or _Node()
            return self.gap
        branches = self.stems.setdefault(token[:2], {}) if token[-1] == "*" else self.words
        token = token.rstrip("*")
        return branches.get(token) or branches.setdefault(token, _Node())

    def after(self, word: str) -> list["_Node"]:
        found = [self.words[word]] if word in self.words else []
        if "#" in self.words and word.isdigit():
            found.append(self.words["#"])
        if stems := self.stems.get(word[:2]):
            found += [node for stem, node in stems.items() if word.startswith(stem)]
        return found


def _fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    bare = _IGNORED.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).replace("\u0901", "\u0902").replace("ı", "i")


@cache
def _root() -> _Node:
    root = _Node()
    for path in sorted(VOCABULARY.glob("*.toml")):
        language = tomllib.loads(path.read_text(encoding="utf-8"))
        verb_last = language.pop("verb_last", False)
        for concept, phrases in language.items():
            node = root
            for token in _PHRASE_TOKEN.findall(_fold(phrases) + ","):
                if token != ",":
                    node = node.grow(token)
                elif node is not root:
                    node.ends += ((concept, verb_last),)
                    node = root
    return root


@lru_cache(maxsize=8192)
def _openings(word: str) -> list[_Node]:
    return _root().after(word)


def words_of(text: str) -> list[str]:
    return [STOP if token.lastgroup else token[0] for token in _TOKEN.finditer(_fold(text))]


def spaced(name: str) -> str:
    """A name from code or a URL, as words: `deleteUser2` is `delete User 2`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z\d])|[\W_]+", " ", name) if name.isascii() else name


def matches_in(words: Sequence[str]) -> list[Match]:
    """Every phrase, overlapping ones too, in order of their start."""
    found: list[Match] = []
    for start, word in enumerate(words):
        paths = [(node, start + 1) for node in _openings(word)]
        while paths:
            node, end = paths.pop()
            for concept, verb_last in node.ends:
                found.append(Match(start, end, concept, verb_last))
            if end == len(words):
                continue
            if node.words or node.stems:
                paths += [(each, end + 1) for each in node.after(words[end])]
            if node.gap:
                for at in range(end, min(end + _LONGEST_GAP + 1, len(words))):
                    if words[at] == STOP:
                        break
                    paths += [(each, at + 1) for each in node.gap.after(words[at])]
    return found


def concepts(text: str) -> dict[str, list[str]]:
    """The concepts of risk that a text touches, each with the words that say so, in lower case and without accents."""
    words = words_of(text)
    found: dict[str, dict[str, None]] = {}
    for match in matches_in(words):
        if match.concept in _OF_RISK:
            phrase = re.sub(rf"(?<=[{_UNSPACED}]) (?=[{_UNSPACED}])", "", " ".join(words[match.start : match.end]))
            found.setdefault(match.concept, {})[phrase] = None
    return {concept: list(phrases) for concept, phrases in found.items()}
