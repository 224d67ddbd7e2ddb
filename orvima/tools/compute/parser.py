"""Parses typed, pasted or LaTeX maths into sympy expressions, by recursive descent. No text is ever evaluated."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from fractions import Fraction
from typing import Literal, NamedTuple

import sympy as sp

from orvima.errors import OrvimaError
from orvima.tools.compute.vocabulary import CONSTANTS, FUNCTIONS, GREEK, INVERSES, NEED_BRACKETS, Expr, power

Kind = Literal["number", "name", "function", "sign", "end"]

_SUPERSCRIPTS, _SUBSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿˣ", "₀₁₂₃₄₅₆₇₈₉"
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
        (r"\\var(?=phi|epsilon|theta|rho|sigma)", r"\\"),
        # Without its backslash, a command that is no function or letter would pass for a variable.
        (rf"(?i)\\(?=(?:{'|'.join(sorted({*FUNCTIONS, *CONSTANTS, *GREEK, 'choose', 'int', 'mod'}))})(?![a-z]))", " "),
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
_MAX_DEPTH = 60
_CLOSING = {"(": ")", "[": "]", "{": "}"}
_ROOTS = {"√": 2, "∛": 3}
_RELATIONS = {"=": sp.Eq, "<": sp.Lt, ">": sp.Gt, "<=": sp.Le, ">=": sp.Ge, "!=": sp.Ne}


class Token(NamedTuple):
    kind: Kind
    text: str
    # Whether white space precedes the token.
    spaced: bool = False


def unreadable(problem: str) -> OrvimaError:
    return OrvimaError("bad_argument", f"That cannot be read as maths: {problem}.")


def normalize(text: str) -> str:
    """Rewrite Unicode, LaTeX and English spellings into the one form that the tokenizer reads."""
    text = re.sub(f"[{_SUPERSCRIPTS}]+", r"^(\g<0>)", text)
    text = re.sub(f"[{_SUBSCRIPTS}]+", r"_{\g<0>}", text)
    text = re.sub(r"(\d*) ?([¼-¾⅐-⅞])", lambda found: f"({found[1] or 0}+{found[2]})", text)
    text = unicodedata.normalize("NFKC", text).translate(_SIGNS)
    text = re.sub(r"(?<![\w.^])\d{1,3}(?: \d{3})+(?!\d)", lambda found: found[0].replace(" ", ""), text)
    text = re.sub(r"(?<![\w.])0(?:x[\da-fA-F]+|b[01]+|o[0-7]+)\b", lambda found: str(int(found[0], 0)), text)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text.strip()


def tokens(text: str, variables: Collection[str]) -> list[Token]:
    """Tokenize normalized text. Names in `variables` are never split, or read as functions or constants."""
    if re.search(r"\d!=", text):
        raise unreadable("'5!=' has two meanings. Write 5! = or 5 != with a space")
    if re.search(r"\bd(\^\S+?)?[a-z]?\s*(/|\}\{)\s*d[a-z]\b", text):
        raise unreadable("it holds a derivative. Give math_derivative the function alone, and an `order`")
    if re.search(r" / \d+/\d", text):
        raise unreadable("'a / b/c' has two meanings. Write a/(b/c), or (a/b)/c")
    if command := re.search(r"\\[A-Za-z]+", text):
        raise unreadable(f"the LaTeX command {command[0][:20]} is not known")
    if re.search(r"\bint(?![^\W_]|\s*\().*d\s*[a-z]\b", text):
        raise unreadable("it holds an integral. Give that alone to math_integral")
    found: list[Token] = []
    for match in _TOKEN.finditer(text):
        if other := match["other"]:
            raise unreadable(f"{other!r} has no meaning here")
        if match["word"]:
            called = text[match.end() :].lstrip()[:1] in ("(", "{")
            first, *rest = _word_tokens(match["word"], re.sub("[{}]", "", match["index"] or ""), called, variables)
        elif match["pi"]:
            first, rest = Token("name", "pi"), []
        else:
            first, rest = Token("number" if match["number"] else "sign", match["number"] or match["sign"]), []
        found += [first._replace(spaced=bool(match["gap"])), *rest]
    return [*found, Token("end", "")]


def _word_tokens(word: str, index: str, called: bool, variables: Collection[str]) -> Iterator[Token]:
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


class Parser:
    def __init__(self, tokens: list[Token], variables: Collection[str]) -> None:
        self._tokens, self._at = tokens, 0
        self._depth, self._in_bars = 0, False
        self._constants = {name: value for name, value in CONSTANTS.items() if name not in variables}
        capitals = {each.text for each in tokens if each.kind == "name" and each.text.isupper()}
        if capitals <= {"E", "I"} and not any(each.text in _RELATIONS for each in tokens):
            self._constants |= {name: CONSTANTS[name.lower()] for name in capitals - set(variables)}
        # Every divisor. Sympy cancels x/x at once, and forgets that x cannot be 0.
        self.divisors: list[Expr] = []
        # Every argument of an even root or a logarithm. Sympy forgets these too, as in sqrt(x)^2.
        self.radicands: set[Expr] = set()
        # How each ambiguous spelling was read.
        self.notes: list[str] = []

    def statements(self) -> list[Expr]:
        """Parse the expressions and relations that commas and semicolons separate."""
        found = []
        while self._next.kind != "end":
            if not self._take(",", ";"):
                found += self._relations()
                if self._next.text not in (",", ";", ""):
                    raise self._unexpected()
        return found

    def _relations(self) -> list[Expr]:
        left, found = self._sum(), []
        while sign := self._take(*_RELATIONS):
            right = self._sum()
            found.append(_RELATIONS[sign](left, right, evaluate=False))
            left = right
        return found or [left]

    def _sum(self) -> Expr:
        terms = [self._product()]
        after_percent = self._last.text == "%"
        while sign := self._take("+", "-"):
            start = self._at
            terms.append(self._product() * (1 if sign == "+" else -1))
            if self._last.text == "%" and self._at == start + 2 and not after_percent and terms[0] != 1:
                raise unreadable(f"'a {sign} b%' has two meanings. Write a*(1 {sign} b%), or a {sign} b/100")
        return sp.Add(*terms)

    def _product(self) -> Expr:
        value, divided = self._signed(), False
        while True:
            if sign := self._take("*", "/", "//", "%", "mod", "choose"):
                value, divided = self._combine(value, sign, self._signed()), sign == "/"
            elif self._factor_follows():
                if divided:
                    self.notes.append("a/bc was read as (a/b)*c; write a/(bc) for the other meaning.")
                value *= self._power()
            else:
                return value

    def _combine(self, left: Expr, sign: str, right: Expr) -> Expr:
        if sign == "*":
            return left * right
        if sign == "choose":
            return FUNCTIONS[sign].build(left, right)
        self.divisors.append(right)
        return left / right if sign == "/" else sp.floor(left / right) if sign == "//" else sp.Mod(left, right)

    def _factor_follows(self) -> bool:
        last, following = self._last, self._next
        if following.kind == "number" and last.kind == "number":
            raise unreadable(f"there is no operator between {last.text[:20]} and {following.text[:20]}")
        if following.kind == last.kind == "name" and (_is_word(last) or _is_word(following)):
            raise unreadable(f"there is no operator between {last.text[:20]!r} and {following.text[:20]!r}")
        if following.text == "|":
            return not self._in_bars
        return following.kind in ("number", "name", "function") or following.text in (*_CLOSING, *_ROOTS, "∜", "⁒")

    def _signed(self) -> Expr:
        negative = False
        while sign := self._take("+", "-"):
            negative ^= sign == "-"
        return -self._power() if negative else self._power()

    def _power(self) -> Expr:
        self._depth += 1
        if self._depth > _MAX_DEPTH:
            raise unreadable(f"it is nested more than {_MAX_DEPTH} deep")
        value = self._postfixed(self._track_radicands(self._atom()))
        if self._take("^"):
            exponent = self._signed()
            if value.is_number and self._last.kind != "sign" and self._next.kind == "name" and not self._next.spaced:
                while value is sp.E and self._next.kind == "name" and not self._next.spaced:
                    exponent *= self._power()
                self.notes.append("e^2x was read as e^(2x)." if value is sp.E else "a^bx was read as (a^b)*x.")
            if exponent.is_negative:
                self.divisors.append(value)
            value = self._track_radicands(power(value, exponent))
        self._depth -= 1
        return value

    def _track_radicands(self, value: Expr) -> Expr:
        for each in sp.Mul.make_args(value):
            even_root = each.is_Pow and each.exp.is_Rational and each.exp.q % 2 == 0
            if (even_root or each.func is sp.log) and not each.is_number:
                self.radicands.add(each.args[0])
        return value

    def _postfixed(self, value: Expr) -> Expr:
        while True:
            if self._take("!"):
                if self._next.text == "!":
                    raise unreadable("'!!' has two meanings. For a factorial's factorial, write (n!)!")
                value = FUNCTIONS["factorial"].build(value)
            elif sign := self._take("°", "²", "³"):
                value = value * sp.pi / 180 if sign == "°" else power(value, sp.Integer(2 if sign == "²" else 3))
            elif self._next.text == "%" and not _starts_operand(self._tokens[self._at + 1]):
                self._at += 1
                value /= 100
            else:
                return value

    def _atom(self) -> Expr:
        token = self._next
        if token.kind == "end" or (token.kind == "sign" and token.text not in (*_CLOSING, *_ROOTS, "|", "∜", "⁒")):
            raise self._unexpected()
        self._at += 1
        if token.kind == "number":
            return _number(token.text)
        if token.kind == "name":
            if token.text in ("f", "g") and self._next.text == "(" and not self._next.spaced:
                raise unreadable(f"the function {token.text} is not defined. Write its formula in its place")
            return self._constants.get(token.text) or sp.Symbol(token.text, real=True)
        if token.kind == "function":
            return self._application(token.text)
        if token.text == "⁒":  # \frac
            return self._combine(self._group(), "/", self._group())
        if token.text == "∜":  # \sqrt[n]
            degree = self._group() if self._next.text == "[" else sp.Integer(4)
            return power(self._group(), 1 / degree)
        if token.text in _ROOTS:
            return power(self._signed(), sp.Rational(1, _ROOTS[token.text]))
        inner = self._enclosed(token.text, max_args=1)[0]
        return sp.Abs(inner) if token.text == "|" else inner

    def _group(self) -> Expr:
        opening = self._take(*_CLOSING)
        if not opening and self._next.kind not in ("number", "name"):
            raise self._unexpected()
        return self._enclosed(opening, max_args=1)[0] if opening else self._atom()

    def _enclosed(self, opening: str, max_args: int) -> list[Expr]:
        outer, self._in_bars = self._in_bars, opening == "|"
        found = [self._sum()]
        while len(found) < max_args and self._take(","):
            found.append(self._sum())
        if not self._take(closing := _CLOSING.get(opening, "|")):
            raise unreadable(f"a {closing!r} is missing") if self._next.kind == "end" else self._unexpected()
        self._in_bars = outer
        return found

    def _application(self, name: str) -> Expr:
        function = FUNCTIONS[name]
        base = [self._group()] if name == "log" and self._take("_") else []
        exponent = (-self._group() if self._take("-") else self._group()) if self._take("^") else sp.S.One
        opening = self._take(*_CLOSING)
        arguments = self._enclosed(opening, function.max_args - len(base)) if opening else [self._bare_argument()]
        if len(arguments) < function.min_args:
            raise unreadable(f"{name} takes {function.min_args} arguments")
        if name == "log" and len(arguments + base) == 1:
            self.notes.append("log is the natural logarithm; write log10 for base 10.")
        if name in ("sin", "cos", "tan") and arguments[0].is_Rational and abs(arguments[0]) >= 10:
            self.notes.append(f"Angles are in radians; write {name}(30°) for degrees.")
        if exponent == -1 and name in INVERSES:
            return INVERSES[name](*arguments)
        return power(function.build(*arguments, *base), exponent)

    def _bare_argument(self) -> Expr:
        """Parse an argument without brackets, as in `sin 2x cos x`, up to the next function, bracket or operator."""
        value = self._signed()
        while self._next.kind == "name" and self._factor_follows():
            value *= self._power()
        if self._next.text == "/" and self._tokens[self._at + 1].kind == "number":
            if value.has(sp.pi) and not self._next.spaced and self._take("/"):  # An angle, as in cos 2π/3.
                return self._combine(value, "/", self._power())
            self.notes.append("sin x/2 and the like are read as sin(x)/2; write sin(x/2) for the other meaning.")
        return value

    @property
    def _next(self) -> Token:
        return self._tokens[self._at]

    @property
    def _last(self) -> Token:
        return self._tokens[self._at - 1]

    def _take(self, *signs: str) -> str | None:
        if self._next.kind != "sign" or self._next.text not in signs:
            return None
        self._at += 1
        return self._last.text

    def _unexpected(self) -> Exception:
        if self._next.kind == "end":
            return unreadable("it ends too early")
        place = f"after {self._last.text[:20]!r}" if self._at else "at the start"
        return unreadable(f"{self._next.text[:20]!r} cannot come {place}")


def _starts_operand(token: Token) -> bool:
    return token.kind in ("number", "name", "function") or token.text == "("


def _is_word(token: Token) -> bool:
    return len(token.text) > 2 and token.text.isalpha() and token.text.lower() not in (*GREEK, *CONSTANTS)


def _number(text: str) -> Expr:
    """Decimals are exact: 0.1 is a tenth."""
    digits, _, exponent = text.lower().partition("e")
    return sp.Rational(Fraction(digits)) * power(sp.Integer(10), sp.Integer(int(exponent or 0)))
