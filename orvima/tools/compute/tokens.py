"""Turns typed, pasted or LaTeX maths into tokens. It decides which letters are one name and which a product."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from typing import Literal, NamedTuple

from orvima.errors import OrvimaError
from orvima.tools.compute.vocabulary import CONSTANTS, FUNCTIONS, GREEK, NEED_BRACKETS

Kind = Literal["number", "name", "function", "sign", "end"]

_RAISED, _LOWERED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿˣ", "₀₁₂₃₄₅₆₇₈₉"
_SIGNS = str.maketrans(
    dict.fromkeys("·⋅∙∗•", "*")
    | dict.fromkeys("−–—‐", "-")
    | dict.fromkeys("⁄∕", "/")
    | dict.fromkeys("$£€`\u200b\ufeff", "")
    | {"≤": "<=", "≥": ">=", "≠": " !=", "∞": " oo ", "√": " √", "∛": " ∛", "\r": ";", "\n": ";"}
)
_NUMBER = r"(?<![\w.^_])\d[\d,]*(?:\.\d+)?"
_TIMES_TEN = r"[\d.]+ *[×xX] *10 *\^ *(?:-?\d+|\([-+]?\d+\)|\{-?\d+\})"
_SCALES = {"hundred": 2, "thousand": 3, "million": 6, "billion": 9, "trillion": 12}
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\\\\", ";"),
        (r"\\(?:left|right|displaystyle|quad)(?![a-z])|\\[,;:! ()\[\]]|\\(?:begin|end)\{\w+\*?\}|&(?==)", " "),
        (r"\\(?:mathrm|operatorname|text)\{\s*(\w+)\s*\}", r" \1 "),
        (r"\\cdot", "*"),
        (r"\\times", "×"),
        (r"(?i)\\div|\bdivided by\b", "÷"),
        # A mixed number, a fraction after ÷, and a number in scientific form are each one number.
        (r"(?<![\w.^_/])(\d+)(?: +(\d\d?)/(\d+)(?![\d.^])| *\\[dt]?frac\{(\d+)\}\{(\d+)\})", r"(\1+\2\4/\3\5)"),
        (r"÷ *(\d+/\d+)(?![\d.^])", r"÷(\1)"),
        (rf"(?:÷|(?<!\d)/|/(?= |\d+\.)) *({_TIMES_TEN})", r"/(\1)"),
        (rf"({_TIMES_TEN})/({_TIMES_TEN})", r"\1/(\2)"),
        (r"(?<=\d)[xX](?=10 *\^)|×", "*"),
        (r"÷", "/"),
        *((rf"(?i)({_NUMBER}) *{word}\b(?! *[\d(])", rf"(\1*10^{zeros})") for word, zeros in _SCALES.items()),
        (r"(?i)\bhalf(?= of\b)", "(1/2)"),
        (r"(?<![\w.])(\d+)C(\d+)\b", r"nCr(\1, \2)"),
        (r"(?<![\w.])(\d+)P(\d+)\b", r"nPr(\1, \2)"),
        (r"\\leq?(?![a-z])", "<="),
        (r"\\geq?(?![a-z])", ">="),
        (r"\\neq?(?![a-z])|<>", " !="),
        (r"\^\{?\\circ\}?", "°"),
        (r"\\[dt]?frac\s*(\d)(\d)", r"(\1/\2)"),
        (r"\\[dt]?frac", " ⁒"),
        (r"\\sqrt\s*\[", " ∜["),
        (r"\\([%{}])", r"\1"),
        (r"\\(?=[A-Za-z])", " "),
        (r"\b(?:[Mm]ath|np|numpy|sp|sympy)\.(?=[A-Za-z])", ""),
        (r"(?i)\bsquare root of\b", " √"),
        (r"(?i)\bto the power(?: of)?\b", "^"),
        (r"(?<=[\d)]) +[xX] +(?=\d)", "*"),
        (r"⁒\{d\}\{d([a-z])\}", r"d/d\1 "),
        (r"\*\*", "^"),
        (r"==", "="),
        (r"&&?", ";"),
    )
]
_WORDS = {
    "plus": "+", "minus": "-", "times": "*", "over": "/", "equals": "=", "of": "*", "percent": "%", "and": ";",
    "mod": "mod", "squared": "²", "cubed": "³", "deg": "°", "degree": "°", "degrees": "°", "choose": "choose",
}  # fmt: skip
_PROSE = {
    "to", "is", "by", "in", "at", "as", "or", "if", "on", "the", "for", "from", "when", "where", "with", "not", "off",
}  # fmt: skip
_ABBREVIATIONS = {"amt", "avg", "cnt", "hrs", "pct", "pmt", "qty", "std"}
_TOKEN = re.compile(
    r"""(?P<gap>\s*)(?:
        (?P<number>(?:[0-9]+(?:_[0-9]{3})*\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)
      | (?P<pi>π)
      | (?P<word>[^\W\d_π]+)(?P<index>[0-9]+(?![0-9.])|_\{\w+\}|(?:_[^\W_]+)+)?
      | (?P<sign>[<>!]=|//|[-+*/^=<>!%°|,;_()\[\]{}√∛∜⁒])
      | (?P<other>\S))""",
    re.VERBOSE,
)
_RUN_TOGETHER = re.compile(r"([a-z]??)((?:arc)?(?:sin|cos|tan)h?|sec|csc|cot|sqrt|exp|log|ln)([xyztθ]?)")


class Token(NamedTuple):
    kind: Kind
    text: str
    # White space comes before it.
    spaced: bool = False


def unreadable(problem: str) -> OrvimaError:
    return OrvimaError("bad_argument", f"That cannot be read as maths: {problem}.")


def plain(text: str) -> str:
    """One spelling for what has several."""
    text = re.sub(f"[{_RAISED}]+", r"^(\g<0>)", text)
    text = re.sub(f"[{_LOWERED}]+", r"_{\g<0>}", text)
    text = re.sub(r"(\d*) ?([¼-¾⅐-⅞])", lambda found: f"({found[1] or 0}+{found[2]})", text)
    text = unicodedata.normalize("NFKC", text).translate(_SIGNS)
    text = re.sub(r"(?<![\w.^])\d{1,3}(?: \d{3})+(?!\d)", lambda found: found[0].replace(" ", ""), text)
    text = re.sub(r"(?<![\w.])0(?:x[\da-fA-F]+|b[01]+|o[0-7]+)\b", lambda found: str(int(found[0], 0)), text)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text.strip()


def tokens(text: str, variables: Collection[str]) -> list[Token]:
    """Of plain text. The `variables` are never split or taken for anything else."""
    if re.search(r"\d!=", text):
        raise unreadable("'5!=' has two meanings. Write 5! = or 5 != with a space")
    if re.search(r"\bd(\^\S+?)?[a-z]?\s*(/|\}\{)\s*d[a-z]\b", text):
        raise unreadable("it holds a derivative. Give math_derivative the function alone, and an `order`")
    if re.search(r" / \d+/\d", text):
        raise unreadable("'a / b/c' has two meanings. Write a/(b/c), or (a/b)/c")
    found: list[Token] = []
    for match in _TOKEN.finditer(text):
        if other := match["other"]:
            raise unreadable(f"{other!r} has no meaning here")
        if match["word"]:
            called = text[match.end() :].lstrip()[:1] in ("(", "{")
            first, *rest = _named(match["word"], re.sub("[{}]", "", match["index"] or ""), called, variables)
        elif match["pi"]:
            first, rest = Token("name", "pi"), []
        else:
            first, rest = Token("number" if match["number"] else "sign", match["number"] or match["sign"]), []
        found += [first._replace(spaced=bool(match["gap"])), *rest]
    return [*found, Token("end", "")]


def _named(word: str, index: str, called: bool, variables: Collection[str]) -> Iterator[Token]:
    lower = word.lower()
    if word + index in variables:
        yield Token("name", word + index)
    elif lower in _WORDS and not index and not (called and lower in FUNCTIONS):
        yield Token("sign", _WORDS[lower])
    elif lower + index in FUNCTIONS and (called or index):
        yield Token("function", lower + index)
    elif lower in FUNCTIONS and lower not in NEED_BRACKETS:
        yield Token("function", lower)
        if index.startswith("_") or (called and index):
            yield Token("sign", "_")
        yield from tokens(index.lstrip("_"), variables)[:-1]
    elif len(word) > 1 and lower in CONSTANTS and not index:
        yield Token("name", lower)
    elif lower in _PROSE and word == lower:
        raise unreadable(f"{word!r} is prose. Give the expression alone")
    elif word != "cost" and (parts := _RUN_TOGETHER.fullmatch(word)):
        yield from tokens(" ".join(parts.groups()) + index, variables)[:-1]
    elif re.fullmatch("pi[a-df-z]|[a-z]pi", word):
        yield from (Token("name", each) for each in re.findall("pi|.", word))
    elif _is_product(word) and not index.startswith("_") and lower not in GREEK:
        yield from (Token("name", letter) for letter in [*word[:-1], word[-1] + index])
    elif called and len(word) > 1 and lower not in GREEK and not index:
        raise unreadable(f"there is no function {word[:40]!r}. For a product, put * before the bracket")
    else:
        yield Token("name", word + index)


def _is_product(word: str) -> bool:
    """`xy`, `abc` and `nRT` are products, while `tax` and `price` are names."""
    return len(word) == 2 or (len(word) == 3 and not re.search("[aeiou]", word[1:]) and word not in _ABBREVIATIONS)
