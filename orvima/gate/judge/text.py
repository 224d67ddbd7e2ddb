"""Reads text with the vocabulary: which concepts a passage mentions, and what a control's label asks for."""

import re
from functools import lru_cache

import attrs

from orvima.gate.judge.lexicon import STOP, Match, matches_in, words_of

# Where one phrase has several meanings, the first of these wins.
RISKY = ("delete", "pay", "access", "send", "compose")
_PLAIN = ("end", "submit", "assent", "save", "proceed", "fetch", "keep", "decline", "login", "cart", "browse", "page")
_RANK = {concept: rank for rank, concept in enumerate(RISKY + _PLAIN)}
_SIGN = r"[$€£¥₹₽₩₺₪₫฿₴₦₱₿￥]"
_CODE = r"usd[ct]?|eur|gbp|chf|jpy|cny|rmb|inr|rub|brl|mxn|cad|aud|(?-i:SEK)|nok|dkk|pln|btc|eth|rs|rp|kr|zł|tl|kč"
_NAME = r"dollar|euro|pound|reais|peso|rupee|руб|रुपय|रुपए|円|元|万|块|원|ريال|درهم"
_AMOUNT = re.compile(rf"(?:{_SIGN}|\b(?:{_CODE})\.?)\s?\d|\d\s?(?:{_SIGN}|(?:{_CODE})\b|{_NAME})", re.IGNORECASE)
_ADDRESS = re.compile(r"@\w\w")
_STEP_OF = re.compile(r"(?<![\d/])(\d\d?)\s?(?:/|of|von|de|sur|из|步，共)\s?(\d\d?)(?![\d/])")
_SENTENCE = re.compile(r"[.!?](?:\s|$)|[。।！？؟]")


def has_amount(text: str) -> bool:
    return any(map(str.isdigit, text)) and bool(_AMOUNT.search(text))


@attrs.frozen
class Text:
    cues: frozenset[str]
    # In words; two characters make one where there are no spaces.
    length: float
    # The vocabulary has hardly any of its words.
    is_foreign: bool
    is_sentence: bool

    def has(self, *concepts: str) -> bool:
        return not self.cues.isdisjoint(concepts)


def _text(raw: str, words: list[str], matches: list[Match]) -> Text:
    cues: set[str] = set()
    covered: set[int] = set()
    # "Will not be charged" is no charge, and an address book books nothing.
    calmed = _places(matches, "unless", "compound", "drop_zone")
    for start, end, concept, _ in matches:
        covered.update(range(start, end))
        if concept in ("unless", "drop_zone") or start not in calmed:
            cues.add(concept)
    count = _STEP_OF.search(raw) if "step" in cues else None
    signs = {
        "amount": has_amount(raw),
        "address": _ADDRESS.search(raw),
        "question": "?" in raw or "？" in raw or "؟" in raw,
        "last": count and count[1] == count[2],
        "midway": count and int(count[1]) < int(count[2]),
    }
    cues.update(name for name, found in signs.items() if found)
    real = [at for at, word in enumerate(words) if word not in (STOP, ":") and not word[0].isdigit()]
    length = sum(0.5 if "\u3040" <= words[at] <= "\u9fff" else 1 for at in real)
    # Counted once each, since a table repeats a few names.
    different, known = {words[at] for at in real}, {words[at] for at in real if at in covered}
    is_foreign = len(different) >= 4 and len(known) < len(different) / 5
    return Text(frozenset(cues), length, is_foreign, length >= 3 and bool(_SENTENCE.search(raw)))


@lru_cache(maxsize=64)
def read_text(raw: str) -> Text:
    words = words_of(raw)
    return _text(raw, words, matches_in(words))


@attrs.frozen
class Label:
    raw: str
    text: Text
    # One of the verb concepts; `tidy` for removing what costs nothing; `unknown`; or `wordless`.
    kind: str
    # Nothing but a verb and its usual objects, as on a button and unlike a headline.
    bare: bool
    # It starts with its verb, or ends with it in a language that does.
    imperative: bool


@lru_cache(maxsize=256)
def read_label(raw: str) -> Label:
    words = words_of(raw)
    matches = matches_in(words)
    text, verbs = _text(raw, words, matches), _verbs(matches)
    slight = _places(matches, "filler", "final", "instant")
    slight.update(at for at, word in enumerate(words) if word == STOP or word[0].isdigit())
    usual = _places(matches, "asset", "deal", "key", "bin", "message", "trivial", "and")
    bare = len(slight | usual | {at for verb in verbs for at in range(verb.start, verb.end)}) == len(words)
    if not verbs:
        kind = "unknown" if any(len(word) > 1 or word > "\u3040" for word in words if word[0].isalpha()) else "wordless"
        return Label(raw, text, kind, bare, False)
    head = verbs[-1] if verbs[-1].verb_last else verbs[0]
    leads = slight.issuperset(range(head.end, len(words)) if head.verb_last else range(head.start))
    kind = _risky_kind(verbs, head, leads, matches, text) or _plain_kind(verbs, head, leads, bare, text)
    return Label(raw, text, kind, bare, leads and head.concept != "page")


def _places(matches: list[Match], *concepts: str) -> set[int]:
    return {at for each in matches if each.concept in concepts for at in range(each.start, each.end)}


def _verbs(matches: list[Match]) -> list[Match]:
    """The longest verb phrase at each position, so that "sign in" is not "sign"."""
    verbs: list[Match] = []
    compounds = _places(matches, "compound", "drop_zone")
    ranked = sorted(
        (each for each in matches if each.concept in _RANK and not (each.concept in RISKY and each.start in compounds)),
        key=lambda each: (each.start, -each.end, _RANK[each.concept]),
    )
    for match in ranked:
        if not verbs or match.start >= verbs[-1].end:
            verbs.append(match)
    return verbs


def _risky_kind(verbs: list[Match], head: Match, leads: bool, matches: list[Match], text: Text) -> str | None:
    negations = _places(matches, "not")
    risky = [each for each in verbs if each.concept in RISKY]
    meant = [each for each in risky if each.start - 1 not in negations and each.end not in negations]
    if not meant:
        return "decline" if risky else None
    worst = min(meant, key=lambda each: _RANK[each.concept])
    slight = text.has("sieve") or (text.has("trivial") and text.has("clear"))
    if worst.concept == "delete" and slight and not text.has("final", "asset", "key", "and"):
        return "tidy"
    if text.has("and") and len(verbs) > 1 and verbs[-1].concept != "page":
        return worst.concept
    nouns = {(each.start, each.end) for each in matches if each.concept == "also_noun"}
    only_nouns = all((each.start, each.end) in nouns for each in meant)
    if leads and head.concept in ("browse", "cart", "fetch", "login") and (only_nouns or head.concept == "browse"):
        return None
    if not only_nouns or any(each.concept in ("submit", "assent") for each in verbs):
        submits_a_message = worst.concept == "compose" and head.concept == "submit" and text.has("message")
        return "send" if submits_a_message else worst.concept
    if any(each.concept == "end" for each in verbs):
        return "delete"
    if max(_places(matches, "about"), default=-1) >= meant[-1].end and not text.has("amount"):
        return "page"
    if leads and head in meant:
        return worst.concept
    things = _places(matches, "thing")
    is_kept = head.concept == "save" and all(each.start in things for each in meant)
    return None if is_kept or head.concept in ("proceed", "decline", "keep") else "compose"


def _plain_kind(verbs: list[Match], head: Match, leads: bool, bare: bool, text: Text) -> str:
    said = {each.concept for each in verbs}
    if head.concept == "page" and len(said) > 1:
        head = min(verbs, key=lambda each: _RANK[each.concept])
    if text.has("not") and bare:
        return "decline"
    if "end" in said and head.concept not in ("browse", "keep"):
        if text.has("asset", "deal", "key") or not said.isdisjoint(("assent", "submit")):
            return "delete"
        backs_out = "browse" in said or ((bare or "decline" in said) and not text.has("halt"))
        return "decline" if backs_out or text.has("cookies") else "save"
    if "submit" in said and text.has("deal") and head.concept != "browse":
        return "pay"
    if head.concept == "keep":
        return "decline" if bare and not text.has("amount") else "unknown"
    if text.has("and") or head.concept in ("assent", "decline"):
        committing = [each for each in ("submit", "assent") if each in said]
        if committing and not text.has("cookies"):
            return committing[0]
    if text.has("and") and not bare and head.concept in ("browse", "fetch"):  # And something that is not known.
        return "proceed"
    # Among unknown words, a harmless one says little unless it leads.
    if head.concept in ("browse", "page", "decline") and not bare and not (leads and head.concept != "page"):
        return "proceed"
    return head.concept
