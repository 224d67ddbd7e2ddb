"""Matches a goal to a phrase such as `(send|write) a message to [Acme] support saying {message}`. Pure.

Every word of the goal must be accounted for, in order. So a goal that negates a phrase, or asks for more, is no match.
"""

import itertools
import math
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from functools import cache, lru_cache

import attrs

from orvima.recipes.english import ARTICLES, POLITE, SPEECH, has_second_errand, is_english, runs_on
from orvima.recipes.patterns import NAME
from orvima.recipes.shapes import is_like

MAX_WORDINGS = 50_000
_MOST_IN_A_PART = 2000
MAX_WORDS = 60
QUOTED = r"""(?<![\w"'])(?:"[^"]*"|“[^”]*”|«[^»]*»|「[^」]*」|['‘](?:[^'’]|['’](?=\w))*['’])(?!\w)"""
_TOKEN = re.compile(rf"(?P<quoted>{QUOTED})[.,;:!?]*|\S+")
_INNERMOST = re.compile(r"\(([^()\[\]]*)\)|\[([^()\[\]]*)\]")
_SLOT = re.compile(rf"""["“'‘]?(\{{{NAME}:?\}})(?:["”]|['’](?!s\b))?""")
# A slot with the signs or letters that are written against it, as in `${price}` or `{name}'s`.
_SLOT_WORD = re.compile(rf"(?P<prefix>[^{{}}]*)\{{(?P<name>{NAME})(?P<said>:?)\}}(?P<suffix>[^{{}}]*)")
_LITERAL_BRACES = re.compile(rf"\{{{{2,}}({NAME})\}}{{2,}}")
# Stands for a space in a phrase's quotation, which a goal has as one token.
_JOINED = "\0"
_PUNCTUATION = ".,;:!?\"'“”‘()[]|{}-–—。、"
# `:{message}` in a phrase, which a wording spells `{message:}`.
_SAID = re.compile(rf"(?<![^\s(\[|]):\{{({NAME})\}}")
_FILLERS = ARTICLES | {"please"}
_SYNONYMS = {
    "create": "add", "purchase": "buy", "remove": "delete", "find": "search", "named": "called", "titled": "called",
    "basket": "cart", "into": "to", "e-mail": "email", "catalog": "catalogue",
    "display": "show", "view": "show", "trolley": "cart", "website": "site", "store": "shop", "which": "what",
}  # fmt: skip
# Slots whose values are sentences, and those whose values are no names, by their names.
_MESSAGE = re.compile(r"message|comment|note|body|text|description|reply|question|content|feedback")
_TITLE = re.compile(
    r"title|subject|summary|search|query|task|todo|address|street|topic|date|day|due|when|time|repeat|frequency"
)
# Words of a phrase that introduce what is said.
_SAYS = {"say", "saying"}
_TELLS = {"tell", "ask", "notify"}
_INTRODUCES = {"that", "about", "regarding", "ask", "asking", "know", "them", "message", "text", "report"}
_SETS_OFF = (":", "-", "–", "—")

Wording = tuple[str, ...]
Values = tuple[tuple[str, str], ...]
# Gives a slot's value as the recipe spells it, or None if the slot cannot hold it.
Accept = Callable[[str, str], str | None]


def _spelled(word: str) -> str:
    word = unicodedata.normalize("NFKC", word).casefold().replace("’", "'").replace(_JOINED, " ")
    sign = "-" if re.match(r"-\d", word) else ""
    return sign + word.strip(_PUNCTUATION).removesuffix("'s")


def _folded(word: str) -> str:
    word = _spelled(word)
    word = word.removesuffix("s") if len(word) > 3 else word
    return _SYNONYMS.get(word, word)


def _phrase_words(text: str, *, starts_phrase: bool) -> Iterator[str]:
    for word in _SLOT.sub(r"\1", text).split():
        if slot := _SLOT_WORD.fullmatch(word):
            suffix = slot["suffix"].replace("’", "'").rstrip(_PUNCTUATION)
            yield f"{slot['prefix'].lstrip(_PUNCTUATION)}{{{slot['name']}{slot['said']}}}{suffix}"
        elif _SLOT.search(word):
            yield from _phrase_words(_SLOT.sub(r" \1 ", word), starts_phrase=False)
        elif word[0].isupper() and word[1:].islower() and not starts_phrase and _folded(word) not in _FILLERS:
            yield f"={_spelled(word)}"  # A name has no plural or synonym: Williams is not William.
        else:
            yield _folded(word)
        starts_phrase = False


@lru_cache(maxsize=1024)
def wordings(phrase: str) -> tuple[tuple[Wording, ...], ...]:
    """The ways of saying each part of `phrase`, as folded words and `{slots}`. Raises ValueError if it is malformed.

    The parts are not multiplied out until a goal's words have ruled most of their ways out.
    """
    texts, depth = [""], 0
    text = re.sub(QUOTED, _with_or_without_quotes, _LITERAL_BRACES.sub(r"\1", POLITE.sub("", phrase.strip())))
    for word in _SAID.sub(r"{\1:}", text).split():
        texts[-1] += f" {word}"
        depth += sum(map(word.count, "([")) - sum(map(word.count, ")]"))
        texts += [] if depth else [""]
    parts = tuple(_ways(text, phrase, first=not at) for at, text in enumerate(texts))
    if math.prod(map(len, parts)) > MAX_WORDINGS:
        raise ValueError(f"the goal {phrase[:60]!r} has over {MAX_WORDINGS:,} wordings; split it")
    if sum(max(map(len, ways)) for ways in parts) > MAX_WORDS or not any(all(map(_fixed, ways)) for ways in parts):
        raise ValueError(f"the goal {phrase[:60]!r} must have a fixed word, and at most {MAX_WORDS} words")
    return parts


def _with_or_without_quotes(quotation: re.Match[str]) -> str:
    words = quotation[0].split()
    if len(words) == 1 or re.search(r"[{()\[\]|]", quotation[0]):
        return quotation[0]
    return f"({_JOINED.join(words)}|{quotation[0]})"


def _ways(part: str, phrase: str, *, first: bool) -> tuple[Wording, ...]:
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
            done[tuple(filter(None, _phrase_words(text, starts_phrase=first)))] = None
    return tuple(done)


def _fixed(wording: Wording) -> list[str]:
    return [word for word in wording if not _SLOT_WORD.fullmatch(word) and word not in _FILLERS]


@attrs.frozen
class PhraseMatch:
    """One way of understanding a goal. The more of its words a phrase spells out, the closer it is."""

    closeness: tuple[int, int]
    values: Values
    # The slots whose values, having no quotes, may have swallowed more of the goal.
    doubtful: tuple[str, ...] = ()
    # A slot that the phrase names twice.
    repeated: str = ""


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
    begun = re.sub(first, "", POLITE.sub("", goal.strip()), flags=re.IGNORECASE)
    return [begun, re.sub(last, "", begun, flags=re.IGNORECASE)]


@attrs.frozen
class _Taken:
    """The words that a slot took."""

    slot: str
    value: str
    doubtful: bool = False


class Goal:
    def __init__(self, text: str, examples: Mapping[str, str | None]) -> None:
        """`examples` has a value like those that each slot takes."""
        self._examples = examples
        self._text = POLITE.sub("", text.strip())
        self._tokens = list(_TOKEN.finditer(self._text))
        self._words = [_folded(token[0]) for token in self._tokens]
        self._forms = [{_folded(token[0]), f"={_spelled(token[0])}"} for token in self._tokens]
        self._vocabulary = set[str]().union(*self._forms)
        # In a goal that is all in capitals, or has one on every word, they mark no names.
        self._capitals_count = any(token[0].islower() for token in self._tokens)

    def readings(self, phrase: str, accept: Accept) -> list[PhraseMatch]:
        parts = ([each for each in ways if self._vocabulary.issuperset(_fixed(each))] for ways in wordings(phrase))
        possible = {tuple(itertools.chain(*ways)): None for ways in itertools.product(*parts)}
        return [
            PhraseMatch(
                (len(_fixed(wording)), fillers),
                tuple((each.slot, each.value) for each in taken),
                tuple(each.slot for each in taken if each.doubtful),
                next((a.slot for a, b in itertools.combinations(taken, 2) if a.slot == b.slot), ""),
            )
            for wording in possible
            for fillers, taken in self._match(wording, accept)
        ]

    def _match(self, wording: Wording, accept: Accept) -> list[tuple[int, tuple[_Taken, ...]]]:
        words = self._words

        def skip(at: int) -> int:
            while at < len(words) and (not words[at] or words[at] in _FILLERS):
                at += 1
            return at

        @cache
        def rest(part: int, at: int) -> list[tuple[int, tuple[_Taken, ...]]]:
            """Match `wording[part:]` to `words[at:]`. Returns at most two matches, enough to detect ambiguity."""
            if part == len(wording):
                return [(0, ())] * (skip(at) == len(words))
            word = wording[part]
            if word in _FILLERS:
                taken = rest(part + 1, at + 1) if self._is_filler(at) else []
                return [(fillers + 1, values) for fillers, values in taken] or rest(part + 1, at)
            if not _SLOT_WORD.fullmatch(word):
                at = skip(at)
                return rest(part + 1, at + 1) if at < len(words) and word in self._forms[at] else []
            ways: list[tuple[int, tuple[_Taken, ...]]] = []
            for end in range(at + 1, len(words) + 1):
                if (after := rest(part + 1, end)) and (value := self._value(wording, part, at, end, accept)):
                    ways += [(fillers, (value, *values)) for fillers, values in after]
                    if len(ways) > 1:
                        break
            return ways[:2]

        return rest(0, 0)

    def _is_filler(self, at: int) -> bool:
        """The "The" of "The Who" is part of the name."""
        if at == len(self._words) or self._words[at] not in _FILLERS:
            return False
        return not (at and self._capitals_count and self._tokens[at][0].istitle())

    def _value(self, wording: Wording, part: int, start: int, end: int, accept: Accept) -> _Taken | None:
        word = _SLOT_WORD.fullmatch(wording[part])
        assert word
        slot = word["name"]
        start += end - start > 1 and self._tokens[start][0] in _SETS_OFF
        first, last = self._tokens[start], self._tokens[end - 1]
        if first["quoted"]:
            value = accept(slot, first["quoted"][1:-1]) if first is last else None
            return None if value is None else _Taken(slot, value)
        text, final = self._text[first.start() : last.end()], end == len(self._tokens)
        if not final and end - start > 1 and self._words[end - 1] in _FILLERS | {""}:
            return None
        set_off = start > 0 and self._tokens[start - 1][0].endswith(_SETS_OFF)
        if word["said"] and not set_off and not SPEECH.match(text):
            return None
        said = bool(word["said"]) or _is_said(wording, part, slot, set_off or bool(SPEECH.match(text)))
        if has_second_errand(text) and not (said and set_off):
            return None
        # The goal's own punctuation is no part of the value.
        text = text.removesuffix(".") if final and ". " not in text else text.rstrip(",;:")
        text = text if said else text.rstrip("!?")
        between = f"{re.escape(word['prefix'])} ?(.+?) ?{re.escape(word['suffix'])}"
        if not (bare := re.fullmatch(between, text.replace("’", "'"), re.IGNORECASE | re.DOTALL)):
            return None
        text = text[slice(*bare.span(1))]
        if (value := accept(slot, text)) is None:
            # Try again without an article or punctuation, which a number, an address or a choice cannot have.
            text = text.removeprefix(first[0]) if self._words[start] in _FILLERS else text
            value = accept(slot, text.strip().lstrip("#(<").rstrip("!?)>"))
        if value is None:
            return None
        is_name = not (_TITLE.search(slot) or _MESSAGE.search(slot))
        # In another language only its shape can show that a value runs on.
        fits = is_english((*self._words[:start], *self._words[end:])) or is_like(
            text, self._examples.get(slot), capitals_count=self._capitals_count
        )
        is_sure = fits and not runs_on(text, is_name=is_name, capitals_count=self._capitals_count)
        return _Taken(slot, value, not (said or is_sure))


def _is_said(wording: Wording, part: int, slot: str, stands_out: bool) -> bool:
    """Whether the phrase makes the slot something that is said, which may then hold any words."""
    before = [word for word in wording[:part] if word not in _FILLERS]
    labelled = before[-2:-1] in (["with"], ["and"]) and _MESSAGE.search(before[-1])  # As in "with the note {note}".
    if _MESSAGE.search(slot) and (stands_out or labelled or _INTRODUCES & {*before[-1:]}):
        return True
    tells = _TELLS & {*before[:1]} and part == len(wording) - 1 and len(before) > 1
    return bool(_SAYS & {*before[-1:]} or (tells and (_MESSAGE.search(slot) or stands_out)))
