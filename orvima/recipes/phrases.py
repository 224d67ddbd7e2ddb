"""Matches a goal to a phrase such as `(send|write) a message to [Acme] support saying {message}`. Pure.

Every word of the goal must be accounted for, in order. So a goal that negates a phrase, or asks for more, is no match.
"""

import itertools
import math
import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache

import attrs

from orvima.recipes.patterns import NAME

MAX_WORDINGS = 50_000
_MOST_IN_A_PART = 2000
MAX_WORDS = 60
QUOTED = r"""(?<![\w"'])(?:"[^"]*"|“[^”]*”|«[^»]*»|「[^」]*」|['‘](?:[^'’]|['’](?=\w))*['’])(?!\w)"""
_TOKEN = re.compile(rf"(?P<quoted>{QUOTED})[.,;:!?]*|\S+")
_INNERMOST = re.compile(r"\(([^()\[\]]*)\)|\[([^()\[\]]*)\]")
_SLOT = re.compile(rf"""["“'‘]?(\{{{NAME}:?\}})["”'’]?""")
# `:{message}` in a phrase, which a wording spells `{message:}`.
_SAID = re.compile(rf"(?<![^\s(\[|]):\{{({NAME})\}}")
_POLITE = re.compile(
    r"\A(?:(?:please|kindly|hey|hi|orvima|just|now|(?:can|could|would|will) you|go ahead and|help me(?: to)?"
    r"|hello|ok(?:ay)?|let['’]?s|let me|i wanna|quickly"
    r"|i(?: want| need| would like|['’]d like)(?: you)? to)\b[\s,]+)+"
    r"|(?:,?\s(?:please|thanks|thank you|for me)){1,2}[.!?]*\Z",
    re.IGNORECASE,
)
_FILLERS = {"a", "an", "the", "some", "my", "our", "please"}
_SYNONYMS = {
    "create": "add", "purchase": "buy", "remove": "delete", "find": "search", "named": "called", "titled": "called",
    "basket": "cart", "into": "to", "e-mail": "email", "catalog": "catalogue",
    "display": "show", "view": "show", "trolley": "cart", "website": "site", "store": "shop", "which": "what",
}  # fmt: skip
# An unquoted value that contains one of these has probably swallowed a second goal.
_SECOND_GOAL = re.compile(r"\b(?:and then|and also|after that)\b|[,;]\s*then\b|^(?:and|but|then)\s", re.IGNORECASE)
_SECOND_ORDER = re.compile(
    r"\band (?:(?:buy|order|pay|add|delete|remove|cancel|empty|send) (?:it|them|an?|the|my)|(?:check|log|sign) out)\b",
    re.IGNORECASE,
)
# Text that is clearly a message (a greeting or a sentence), unlike "money" or "tomorrow".
_SPEECH = re.compile(
    r"(?:hello|hi|hey|thanks?|greetings|sorry|good (?:morning|day|evening)|i|we|it|you)\b|.*\?\Z"
    r"|(?:my|our|your|the|this|order) (?:\S+ ){0,3}?(?:is|are|was|were|has|have|never|\w+n['’]t)\b",
    re.IGNORECASE | re.DOTALL,
)
_SETS_OFF = (":", "-", "–", "—")

Wording = tuple[str, ...]
Values = tuple[tuple[str, str], ...]
# Gives a slot's value as the recipe spells it, or None if the slot cannot hold it.
Accept = Callable[[str, str], str | None]


def _folded(word: str) -> str:
    word = unicodedata.normalize("NFKC", word).casefold().replace("’", "'").strip(".,;:!?\"'“”‘()[]|{}-–—。、")
    word = word.removesuffix("'s")
    word = word.removesuffix("s") if len(word) > 3 else word
    return _SYNONYMS.get(word, word)


@lru_cache(maxsize=1024)
def wordings(phrase: str) -> tuple[tuple[Wording, ...], ...]:
    """The ways of saying each part of `phrase`, as folded words and `{slots}`. Raises ValueError if it is malformed.

    The parts are not multiplied out until a goal's words have ruled most of their ways out.
    """
    texts, depth = [""], 0
    for word in _SAID.sub(r"{\1:}", _POLITE.sub("", phrase.strip())).split():
        texts[-1] += f" {word}"
        depth += sum(map(word.count, "([")) - sum(map(word.count, ")]"))
        texts += [] if depth else [""]
    parts = tuple(_ways(text, phrase) for text in texts)
    if math.prod(map(len, parts)) > MAX_WORDINGS:
        raise ValueError(f"the goal {phrase[:60]!r} has over {MAX_WORDINGS:,} wordings; split it")
    if sum(max(map(len, ways)) for ways in parts) > MAX_WORDS or not any(all(map(_fixed, ways)) for ways in parts):
        raise ValueError(f"the goal {phrase[:60]!r} must have a fixed word, and at most {MAX_WORDS} words")
    return parts


def _ways(part: str, phrase: str) -> tuple[Wording, ...]:
    done: dict[Wording, None] = {}
    pending, seen = [part], set()
    while pending:
        text = pending.pop()
        if text in seen:
            continue
        seen.add(text)
        if len(seen) > _MOST_IN_A_PART:
            raise ValueError(f"a bracket of the goal {phrase[:60]!r} has too many wordings; split it")
        if group := _INNERMOST.search(text):
            options = group[1].split("|") if group[2] is None else [*group[2].split("|"), ""]
            pending += [text[: group.start()] + option + text[group.end() :] for option in options]
        elif re.search(r"[()\[\]|]", text):
            raise ValueError(f"the brackets of the goal {phrase[:60]!r} do not match")
        else:
            words = (each if _SLOT.fullmatch(each) else _folded(each) for each in _SLOT.sub(r" \1 ", text).split())
            done[tuple(filter(None, words))] = None
    return tuple(done)


def _fixed(wording: Wording) -> list[str]:
    return [word for word in wording if word[0] != "{" and word not in _FILLERS]


@attrs.frozen
class PhraseMatch:
    """One way of understanding a goal. The more of its words a phrase spells out, the closer it is."""

    closeness: tuple[int, int]
    values: Values


def without_site(goal: str, host: str) -> list[str]:
    """The goal without a leading mention of the site ("go to Acme and"), then also without a trailing one."""
    if not host:
        return [goal]
    host = host.removeprefix("www.")
    # Of example.com, "Example" is the name. In a longer host, no one label is.
    names = [host, *host.split(".")[: host.count(".") == 1]]
    place = rf"(?:the )?(?:{'|'.join(map(re.escape, names))})(?:['’]s)?(?: (?:web ?site|site|shop|store))?"
    first = rf"\A(?:(?:go to|open|visit) {place}(?:,? and(?: then)?|, then|,)|(?:on|at|in) {place},?) "
    last = rf",? (?:(?:on|at|in|from) {place}|on (?:the|their) (?:web ?)?site)[.!?]*\Z"
    begun = re.sub(first, "", _POLITE.sub("", goal.strip()), flags=re.IGNORECASE)
    return [begun, re.sub(last, "", begun, flags=re.IGNORECASE)]


class Goal:
    def __init__(self, text: str) -> None:
        self._text = _POLITE.sub("", text.strip())
        self._tokens = list(_TOKEN.finditer(self._text))
        self._words = [_folded(token[0]) for token in self._tokens]
        self._vocabulary = set(self._words)

    def readings(self, phrase: str, accept: Accept) -> list[PhraseMatch]:
        parts = ([each for each in ways if self._vocabulary.issuperset(_fixed(each))] for ways in wordings(phrase))
        possible = {tuple(itertools.chain(*ways)): None for ways in itertools.product(*parts)}
        return [
            PhraseMatch((len(_fixed(wording)), fillers), values)
            for wording in possible
            for fillers, values in self._match(wording, accept)
        ]

    def _match(self, wording: Wording, accept: Accept) -> list[tuple[int, Values]]:
        words = self._words

        def skip(at: int) -> int:
            while at < len(words) and (not words[at] or words[at] in _FILLERS):
                at += 1
            return at

        @cache
        def rest(part: int, at: int) -> list[tuple[int, Values]]:
            """Match `wording[part:]` to `words[at:]`. Returns at most two matches, enough to detect ambiguity."""
            if part == len(wording):
                return [(0, ())] * (skip(at) == len(words))
            word = wording[part]
            if word in _FILLERS:
                taken = rest(part + 1, at + 1) if words[at : at + 1] and words[at] in _FILLERS else []
                return [(fillers + 1, values) for fillers, values in taken] or rest(part + 1, at)
            if word[0] != "{":
                at = skip(at)
                return rest(part + 1, at + 1) if words[at : at + 1] == [word] else []
            ways: list[tuple[int, Values]] = []
            for end in range(at + 1, len(words) + 1):
                if (after := rest(part + 1, end)) and (value := self._value(word, at, end, accept)) is not None:
                    ways += [(fillers, ((word.strip("{:}"), value), *values)) for fillers, values in after]
                    if len(ways) > 1:
                        break
            return ways[:2]

        return rest(0, 0)

    def _value(self, word: str, start: int, end: int, accept: Accept) -> str | None:
        slot, must_be_said = word.strip("{:}"), word.endswith(":}")
        start += end - start > 1 and self._tokens[start][0] in _SETS_OFF
        first, last = self._tokens[start], self._tokens[end - 1]
        if first["quoted"]:
            return accept(slot, first["quoted"][1:-1]) if first is last else None
        value, final = self._text[first.start() : last.end()], end == len(self._tokens)
        if _SECOND_GOAL.search(value) or (not final and end - start > 1 and self._words[end - 1] in _FILLERS | {""}):
            return None
        set_off = start > 0 and self._tokens[start - 1][0].endswith(_SETS_OFF)
        if not set_off and (_SECOND_ORDER.search(value) or (must_be_said and not _SPEECH.match(value))):
            return None
        # The goal's own punctuation is no part of the value.
        value = value.removesuffix(".") if final and ". " not in value else value.rstrip(",;:")
        if (accepted := accept(slot, value)) is not None:
            return accepted
        # Try again without an article or punctuation, which a number, an address or a choice cannot have.
        bare = value.removeprefix(first[0]) if self._words[start] in _FILLERS else value
        return accept(slot, bare.strip().lstrip("#(<").rstrip("!?)>"))
