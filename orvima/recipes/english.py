"""What the words of an English goal show: that it asks a question, or that a value has run on into another clause."""

import re
from collections.abc import Iterable, Sequence

from orvima.recipes.spellings import MONTHS, NUMBER_WORDS


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ARTICLES = _words("a an the some my our")
# These join a further condition or errand to a value.
_JOINING = _words(
    "about above across after against along also although among and around as at because before behind below beside "
    "besides between but by during except excluding for from if in including inside instead into like near nor on once "
    "onto or over per plus since so than that then though through till to under unless until using via when whenever "
    "where whether which while who whose with within without is are was were has have should must called named"
)
# These say which or how many, and name nothing.
_UNNAMED = _words(
    "all any anybody anyone anything both each either every everybody everyone everything her him his it its me "
    "neither never no nobody none not nothing somebody someone something their them these this those us whatever "
    "don't dont doesn't isn't can't won't only same other"
)
_AMOUNTS = NUMBER_WORDS.keys() | _words(
    "couple dozen extra few fewer half hundred less many more million several thousand "
    "x k pcs g kg lb lbs oz l ml m cm mm ft"
)
_DAYS = _words("monday tuesday wednesday thursday friday saturday sunday")
_WHEN_OR_HOW = _words("again asap later next now today tomorrow tonight too twice yesterday daily weekly monthly")
_VERBS = _words(
    "add approve archive assign book buy call cancel change close create delete edit email empty forward invite make "
    "mark merge move open order pay post publish put remove rename reply reset save send set share submit transfer "
    "unsubscribe update"
)
# Words of any site's own controls and addresses, and names that are everyday words too.
_EVERYDAY = _words(
    "account admin back confirm contact continue done help home item list login name new note off ok out page search "
    "settings test up user view yes art bill can chase faith grant hope joy max pat rob rose sue will"
)
_FUNCTION_WORDS = ARTICLES | _JOINING | _UNNAMED | {"of", "i", "we", "you"}
_COMMON = _FUNCTION_WORDS | _WHEN_OR_HOW | _VERBS | _EVERYDAY | _DAYS | {each.lower() for each in MONTHS}
# Without those that other languages have too, or have borrowed.
_SURELY_ENGLISH = (_VERBS - _words("archive email invite post reset transfer update")) | _words(
    "about called check find for from give how into log look my named new our play read search show sign start tell "
    "the this what which who with write"
)
_IN_NAMES = _words("of the de del della der den di da do dos du la le van von bin al y")
# An email address, a web address or a telephone number.
_CONTACT_DETAIL = re.compile(r"\w@\w|\w://|\d(?:[ ().-]{0,2}\d){6}")

_SECOND_ERRAND = re.compile(
    r"\b(?:and then|and also|after that|only if|unless)\b|[,;.]\s*then\b|^(?:and|but|then)\s"
    r"|(?:\band|\bbut|[,;]) (?:do not|don['’]?t|never)\b"
    rf"|(?:\band|\bthen|[,;]) (?:(?:{'|'.join(sorted(_VERBS))}) \w+"
    r"|(?:check|log|sign) out)\b",
    re.IGNORECASE,
)
# Text that is clearly a message (a greeting or a sentence), unlike "money" or "tomorrow".
SPEECH = re.compile(
    r"(?:hello|hi|hey|thanks?|greetings|sorry|good (?:morning|day|evening)|i|we|it|you)\b|.*\?\Z"
    r"|(?:my|our|your|the|this|order) (?:\S+ ){0,3}?(?:is|are|was|were|has|have|never|\w+n['’]t)\b",
    re.IGNORECASE | re.DOTALL,
)
POLITE = re.compile(
    r"\A(?:(?:please|kindly|hey|hi|orvima|just|now|(?:can|could|would|will) you|go ahead and|help me(?: to)?"
    r"|hello|ok(?:ay)?|let['’]?s|let me(?! know)|i wanna|quickly"
    r"|i(?: want| need| would like|['’]d like)(?: you)? to)\b[\s,]+)+"
    r"|(?:,?\s(?:please|thanks|thank you|for me)){1,2}[.!?]*\Z",
    re.IGNORECASE,
)
_QUESTION = re.compile(
    r"\A(?:what|which|who|whose|when|where|why|how|is|are|was|were|does|did|has|do (?:i|we|you|they)|have (?:i|we)"
    r"|list|count|summari[sz]e|compare)\b"
    r"|\b(?:(?:tell|show|give) me|let me know|find out|(?:check|see) (?:if|whether)|how (?:many|much)|to know)\b",
    re.IGNORECASE,
)


_LOOKS = re.compile(r"(?:find|read|show|see|report|check(?! (?:out|in)\b))\b", re.IGNORECASE)


def is_english(words: Iterable[str]) -> bool:
    """Whether the words are English, so that the lists here can judge the rest of their goal."""
    return not _SURELY_ENGLISH.isdisjoint(words)


def is_function_word(text: str) -> bool:
    return text.casefold() in _FUNCTION_WORDS


def is_common(text: str) -> bool:
    """Whether the text turns up by chance, so that finding it elsewhere does not show that it is the same value."""
    return len(text) < 3 or text.casefold() in _COMMON or bool(re.fullmatch(r"-?\d{1,3}(?:\.\d+)?", text))


def is_question(goal: str) -> bool:
    """Whether the goal asks for an answer. "Could you add a contact?" does not."""
    direct = POLITE.sub("", goal.strip())
    return bool(_QUESTION.search(direct)) or (direct == goal.strip() and direct.endswith(("?", "？")))


def may_be_question(goal: str) -> bool:
    """As "check my balance" may, and "check my essay" need not."""
    return is_question(goal) or bool(_LOOKS.match(POLITE.sub("", goal.strip())))


def has_second_errand(text: str) -> bool:
    return bool(_SECOND_ERRAND.search(text))


def _starts_with_amount(words: Sequence[str]) -> bool:
    """As "1/2 nuts", "kg nuts" and "boxes of nuts" do. A word that is spelled as a name is given as ""."""
    first, second = words[:2]
    return first in _AMOUNTS or bool(re.fullmatch(r"[\d./]+", first)) or (bool(first) and second == "of")


def runs_on(value: str, *, is_name: bool, capitals_count: bool) -> bool:
    """Whether a value with no quotes around it seems to hold more than the value.

    A name is held to more than a title or an address. If `capitals_count`, "Gone With The Wind" is one value.
    """
    words = re.findall(r"[\w'’]+(?:[-./@+][\w'’]+)*", value.replace("’", "'"))
    plain = [("" if capitals_count and word.istitle() else word.casefold()) for word in words]
    if len(words) == 1:
        return plain[0] in _UNNAMED - {"no", "none", "other"} or (is_name and plain[0] in _WHEN_OR_HOW)
    if (
        {*plain} & (_JOINING | _UNNAMED)
        or {*plain[1:]} & _WHEN_OR_HOW
        or re.search(r"[;!?] |\w{3}\. | [-–—] |\n", value)
    ):
        return True
    if not is_name or not words:
        return False
    if re.search(r"[,:&+] | \(| [a-z]+ly\Z", value) or plain[0] in ARTICLES or _starts_with_amount(plain):
        return True
    if words[0].isalpha() and _CONTACT_DETAIL.search(value):
        return True
    own = [word for word in words if word not in _IN_NAMES]
    lower = [word for word in own if word.islower()]
    return len(lower) > 4 or (len(own) > 2 and own[0].istitle() and own[0].isalpha() and bool(lower))
