"""Reads a whole input: strips the words around the maths, resolves commas, and picks the variable."""

import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import sympy as sp

from orvima.errors import OrvimaError, Reply
from orvima.tools.compute.formatting import as_text, clipped
from orvima.tools.compute.parser import Parser, normalize, tokens, unreadable
from orvima.tools.compute.vocabulary import Expr

sys.set_int_max_str_digits(0)  # Lengths are bounded where numbers are made, and the process can be killed.

_REQUEST = re.compile(r"(?i)^(?:what is|what's|calculate|compute|evaluate|solve|simplify|plot)\b(?! ?for\b):?\s*")
_FOR = re.compile(r"(?i)^solve for (\w+)\s*[:,]?|,?\s+(?:solve )?for (\w+)$")
_DEFINITION = re.compile(r"^(?!(?:x\(x|y\(y))[A-Za-z]\(([^\W\d_])(?:, ?\w)*\)\s*=(?=.*\1)")
_THOUSANDS = re.compile(r"(?<![\d.])(?<!\d,)[1-9]\d{0,2}(?:,\d{3})+(?!,?\d)")
# Digits and commas that are not all thousands, though a part of them could be.
_UNCLEAR_COMMA = re.compile(r"(?<![\d.])(?:[1-9]\d{0,2},\d{3}(?!\d)|\d+,0\d)[\d,]*")
_TIGHT_COMMA = re.compile(r"\d+,\d+(?=, )|(?<=, )\d+,\d+")
_LIST_OF_ONE = re.compile(r"(?i)\b(?:max|min|mean|gcd|lcm)\([\d.]+\)")
_DAY, _MONTH, _YEAR = r"(?:0?[1-9]|[12]\d|3[01])", r"(?:0?[1-9]|1[0-2])", r"(?:19|20)\d\d"
_MONTH_NAME = (
    r"(?i:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|(?:nov|dec)(?:ember)?)\b"
)
_DATE_IN_DIGITS = rf"{_YEAR}([-–/.]){_MONTH}\1{_DAY}|{_DAY}([-–/.]){_DAY}\2{_YEAR}|{_DAY}/{_DAY}/\d\d"
_DATE_IN_WORDS = (
    rf"{_DAY}(?:st|nd|rd|th|\.)?(?: of | |-)?{_MONTH_NAME}(?:[ -]{_YEAR})?|{_MONTH_NAME}\.? (?:{_YEAR}|{_DAY})"
)
_DATE = re.compile(rf"(?<![\w./])(?:{_DATE_IN_DIGITS}|{_DATE_IN_WORDS})(?![\d/]|\.\d)")
_EQ = re.compile(r"\bEq\(((?:[^(),]|\((?:[^()]|\([^()]*\))*\))+),((?:[^(),]|\((?:[^()]|\([^()]*\))*\))+)\)")


class Problem(NamedTuple):
    statements: list[Expr]
    # The variables that the caller named.
    variables: list[Expr]
    divisors: list[Expr]
    radicands: set[Expr]
    notes: list[str]

    @property
    def symbols(self) -> list[Expr]:
        return sorted(set().union(*(each.free_symbols for each in self.statements + self.divisors)), key=str)

    @property
    def formula(self) -> Expr:
        """The one expression. `y = x^2` stands for its right side."""
        first = self.statements[0]
        if len(self.statements) == 1 and not first.is_Relational:
            return first
        if len(self.statements) == 1 and first.is_Equality and first.lhs.is_Symbol and not first.rhs.has(first.lhs):
            return first.rhs
        raise OrvimaError("bad_argument", "Give one expression. Equations and inequalities are for math_solve.")

    def variable(self, symbols: Sequence[Expr]) -> Expr:
        """The variable that the caller named, else the only symbol, else x."""
        if len(self.variables) > 1:
            raise OrvimaError("bad_argument", "Give one variable.")
        x = sp.Symbol("x", real=True)
        if self.variables or len(symbols) == 1:
            return (self.variables or symbols)[0]
        if symbols and x not in symbols:
            names = ", ".join(sorted(map(str, symbols)))
            raise OrvimaError("ambiguous", f"It has the variables {names}. Say which is meant, as `variable`.")
        return x

    def reply(self, *notes: str, **facts: object) -> Reply:
        read = clipped("; ".join(map(as_text, self.statements))) if self.statements[1:] else as_text(self.statements[0])
        note = " ".join(dict.fromkeys(filter(None, [*notes, *self.notes])))
        return {"read_as": read if read != facts.get("exact") else None, **facts, "note": note}


def read(text: str, variable: str | None = None) -> Problem:
    if date := _DATE.search(text):
        raise unreadable(f"{date[0]} looks like a date. Give a number of days; for arithmetic, space out the signs")
    text = re.sub(r"\s*=?\s*\??\.?$", "", _REQUEST.sub("", normalize(text).strip("; ")), count=1)
    if wanted := _FOR.search(text):
        text, variable = _FOR.sub("", text), variable or wanted[1] or wanted[2]
    if defined := _DEFINITION.match(text):
        text, variable = text[defined.end() :], variable or defined[1]
    text = _EQ.sub(r"\1=\2", text)
    text = re.sub(r"^\s*[\[{]([^\[\]{}]*=[^\[\]{}]*)[\]}]$", r"\1", text)
    names = [name for name in re.split(r"[\s,;]+", re.sub("[{}]", "", normalize(variable or ""))) if name]
    if not all(re.fullmatch(r"[^\W\d_]\w*", name) for name in names):
        raise OrvimaError("bad_argument", "`variable` must be a name such as x, or several: x, y.")
    return _with_commas_resolved(text, names)


def _with_commas_resolved(text: str, names: list[str]) -> Problem:
    """A comma between digits may group thousands or separate numbers. If both make sense, the input is refused."""
    joined, grouped = _THOUSANDS.sub(lambda found: found[0].replace(",", ""), text), _THOUSANDS.findall(text)
    spaces_separators = ", " in text
    unclear = _UNCLEAR_COMMA.search(_THOUSANDS.sub("#", text)) or (spaces_separators and _TIGHT_COMMA.search(joined))
    if unclear and "(" in text:
        raise _ambiguous_comma(unclear[0])
    if not grouped or any(",0" in each for each in grouped):
        return _parsed(joined, names)
    if spaces_separators:
        problem = _parsed(joined, names)
        problem.notes.append(f"{grouped[0][:40]} was read as one number; for several, put a space after the comma.")
        return problem
    try:
        problem = _parsed(text, names)
    except OrvimaError:
        return _parsed(joined, names)
    if not _LIST_OF_ONE.search(joined) and _is_readable(joined, names):
        raise _ambiguous_comma(grouped[0])
    problem.notes.append(f"{grouped[0][:40]} was read as separate numbers; for one, leave out the comma.")
    return problem


def _is_readable(text: str, names: list[str]) -> bool:
    with suppress(OrvimaError):
        return bool(_parsed(text, names))
    return False


def _ambiguous_comma(where: str) -> OrvimaError:
    return unreadable(
        f"the comma in {where[:40]} has two meanings. Leave commas out of numbers, write decimals with a point, "
        "and put a space after a comma that separates"
    )


def x_as_times(text: str) -> str:
    """Read x as a times sign in arithmetic that has no other letter, such as 1920x1080."""
    product = re.sub(r"(?<=[\d)]) ?[xX](?=[\d.])", "*", bare := _REQUEST.sub("", normalize(text)))
    return text if re.search(r"[^\W\d]|[=<>] *\S", product.rstrip("?")) or product == bare else product


def number(text: str, name: str) -> Expr:
    """Parse a real bound, such as `2pi` or `-oo`."""
    value = read(text).formula
    if not value.is_number or not value.is_extended_real:
        raise OrvimaError("bad_argument", f"{name} must be a real number, not {as_text(value)[:80]}.")
    return value


def _refuse_ambiguous_powers(used: list[str], named: list[str]) -> None:
    """Refuse a name like x2, which is often x² pasted as text, unless x0 or x1 occurs too."""
    for name in used:
        lone = name not in named and not {f"{name[0]}0", f"{name[0]}1"} & set(used)
        if lone and re.fullmatch(r"[a-z][1-9]\d*", name):
            letter, digits = name[0], name[1:20]
            raise unreadable(f"{letter}{digits} has two meanings. Write {letter}^{digits}, or {letter}_{digits}")


def _parsed(text: str, names: list[str]) -> Problem:
    found = tokens(text, names)
    _refuse_ambiguous_powers([each.text for each in found if each.kind == "name"], names)
    parser = Parser(found, names)
    try:
        statements = parser.statements()
    except (ArithmeticError, TypeError, ValueError, sp.PolynomialError) as error:  # Sympy refuses an operand.
        raise OrvimaError("bad_argument", f"That has no value: {str(error).strip()[:200]}.") from None
    if not statements:
        raise unreadable("it is empty")
    if len(statements) > 1 and not all(each.is_Relational for each in statements):
        hint = "write decimals with a point" if re.search(r"\d,\d", text) else "give each equation its = sign"
        raise unreadable(f"it has several parts that are not all equations; {hint}")
    if any(each.is_zero for each in parser.divisors) or any(each.has(sp.zoo, sp.nan) for each in statements):
        raise OrvimaError("bad_argument", "That is undefined: it divides by zero, or takes a function at a pole.")
    variables = [sp.Symbol(name, real=True) for name in dict.fromkeys(names)]
    return Problem(statements, variables, parser.divisors, parser.radicands, parser.notes)
