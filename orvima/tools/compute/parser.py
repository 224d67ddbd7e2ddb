"""Builds sympy expressions from tokens, by recursive descent. No text is ever evaluated."""

from collections.abc import Collection
from fractions import Fraction

import sympy as sp

from orvima.tools.compute.tokens import Token, unreadable
from orvima.tools.compute.vocabulary import CONSTANTS, FUNCTIONS, GREEK, INVERSES, Expr, power

_DEEPEST = 60
_CLOSING = {"(": ")", "[": "]", "{": "}"}
_ROOTS = {"√": 2, "∛": 3}
_RELATIONS = {"=": sp.Eq, "<": sp.Lt, ">": sp.Gt, "<=": sp.Le, ">=": sp.Ge, "!=": sp.Ne}


class Parser:
    def __init__(self, tokens: list[Token], variables: Collection[str]) -> None:
        self._tokens, self._at = tokens, 0
        self._depth, self._in_bars = 0, False
        self._constants = {name: value for name, value in CONSTANTS.items() if name not in variables}
        capitals = {each.text for each in tokens if each.kind == "name" and each.text.isupper()}
        if capitals <= {"E", "I"} and not any(each.text in _RELATIONS for each in tokens):
            self._constants |= {name: CONSTANTS[name.lower()] for name in capitals - set(variables)}
        # What was divided by. Sympy cancels x/x at once, and forgets that x cannot be 0.
        self.divisors: list[Expr] = []
        # What is under an even root or a logarithm, which sympy forgets too, as in sqrt(x)^2.
        self.radicands: set[Expr] = set()
        # How each doubtful spelling was taken.
        self.notes: list[str] = []

    def statements(self) -> list[Expr]:
        """Expressions and relations, as many as commas and semicolons separate."""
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
        if self._depth > _DEEPEST:
            raise unreadable(f"it is nested more than {_DEEPEST} deep")
        value = self._postfixed(self._noted(self._atom()))
        if self._take("^"):
            exponent = self._signed()
            if value.is_number and self._last.kind != "sign" and self._next.kind == "name" and not self._next.spaced:
                while value is sp.E and self._next.kind == "name" and not self._next.spaced:
                    exponent *= self._power()
                self.notes.append("e^2x was read as e^(2x)." if value is sp.E else "a^bx was read as (a^b)*x.")
            if exponent.is_negative:
                self.divisors.append(value)
            value = self._noted(power(value, exponent))
        self._depth -= 1
        return value

    def _noted(self, value: Expr) -> Expr:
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
        inner = self._enclosed(token.text, most=1)[0]
        return sp.Abs(inner) if token.text == "|" else inner

    def _group(self) -> Expr:
        opening = self._take(*_CLOSING)
        if not opening and self._next.kind not in ("number", "name"):
            raise self._unexpected()
        return self._enclosed(opening, most=1)[0] if opening else self._atom()

    def _enclosed(self, opening: str, most: int) -> list[Expr]:
        outer, self._in_bars = self._in_bars, opening == "|"
        found = [self._sum()]
        while len(found) < most and self._take(","):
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
        arguments = self._enclosed(opening, function.most - len(base)) if opening else [self._bare_argument()]
        if len(arguments) < function.fewest:
            raise unreadable(f"{name} takes {function.fewest} arguments")
        if name == "log" and len(arguments + base) == 1:
            self.notes.append("log is the natural logarithm; write log10 for base 10.")
        if name in ("sin", "cos", "tan") and arguments[0].is_Rational and abs(arguments[0]) >= 10:
            self.notes.append(f"Angles are in radians; write {name}(30°) for degrees.")
        if exponent == -1 and name in INVERSES:
            return INVERSES[name](*arguments)
        return power(function.build(*arguments, *base), exponent)

    def _bare_argument(self) -> Expr:
        """`sin 2x cos x`: the factors up to the next function, bracket or operator."""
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
