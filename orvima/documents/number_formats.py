"""Shows a cell's value as its number format does (ECMA-376, 18.8.31), with English names and separators."""

import calendar
import operator
import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache

_TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|General|AM/PM|A/P|[Ee][+-]|[Yy]+|[Mm]+|[Dd]+|[Hh]+|[Ss]+|.', re.I)
_CONDITION = re.compile(r"\[([<>=]{1,2})(-?[\d.]+)\]")
_ELAPSED = re.compile(r"\[(h+|m+|s+)\]", re.I)
_COMPARE = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq, "<>": operator.ne,
}  # fmt: skip
_DIGITS = ("0", "#", "?")
_EXACT = Context(prec=700, rounding=ROUND_HALF_UP)
# The formats that are only numbered in a file. Those for dates follow the reader's region, so they are given in ISO.
REGIONAL = {
    14: "yyyy-mm-dd",
    22: "yyyy-mm-dd hh:mm",
    **dict.fromkeys([*range(27, 32), 36, *range(50, 59)], "yyyy-mm-dd"),
}
Tokens = tuple[str, ...]


def shown(value: float, code: str, is_1904: bool = False) -> str:
    tokens, signed = _section(value, code)
    try:
        if any(each[0].lower() in "ymdhs" or _ELAPSED.fullmatch(each) for each in tokens):
            return _date(value, tokens, is_1904)
        text = _number(abs(Decimal(f"{value:.15g}")), list(tokens))
    except (ArithmeticError, ValueError):
        return _general(value)
    is_zero = not re.search("[1-9]", text)
    return ("-" if signed and value < 0 and not is_zero else "") + " ".join(text.split())


def _general(value: float) -> str:
    return format(Decimal(f"{value:.15g}"), "f") if 1e-9 < abs(value) < 1e15 else f"{value:.15G}"


@lru_cache(maxsize=1024)
def _sections(code: str) -> list[Tokens]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code or "General"):
        sections.append([]) if token == ";" else sections[-1].append(token)
    return [
        tuple("General" if token == "@" else token for token in each)
        for each in sections
        if "@" not in each or len(sections) == 1
    ][:3] or [("General",)]


def _section(value: float, code: str) -> tuple[Tokens, bool]:
    """The part of the format that applies, and whether it leaves the minus sign to us."""
    sections = _sections(code)
    if "[" in code and _CONDITION.search(code):
        for tokens in sections:
            condition = next(filter(None, map(_CONDITION.fullmatch, tokens)), None)
            if not condition or _COMPARE.get(condition[1], operator.eq)(value, float(condition[2])):
                return tokens, not {"-", "(", "\\-", "\\("} & set(tokens)
        return ("General",), True
    if value < 0 and len(sections) > 1:
        # Where colour alone marks a negative number, text needs the sign.
        same = "".join(map(_literal, sections[0])).strip() == "".join(map(_literal, sections[1])).strip()
        return sections[1], same
    return sections[2 if value == 0 and len(sections) > 2 else 0], True


def _literal(token: str) -> str:
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    if len(token) == 1:
        return token
    return {'"': token[1:-1], "\\": token[1], "_": " ", "*": "", "[": ""}.get(token[0], token)


def _number(value: Decimal, tokens: list[str]) -> str:
    value *= 100 ** tokens.count("%")
    places = [at for at, token in enumerate(tokens) if token in _DIGITS]
    if not places:
        return "".join(_general(float(value)) if each.lower() == "general" else _literal(each) for each in tokens)
    if "/" in tokens[places[0] :]:
        return _fraction(value, "".join(map(_literal, tokens)))
    exponent = next((at for at, token in enumerate(tokens) if token.upper() in ("E+", "E-")), None)
    if exponent is not None:
        return _scientific(value, tokens[:exponent], tokens[exponent], tokens[exponent + 1 :])
    while tokens[places[-1] + 1 : places[-1] + 2] == [","]:  # Each comma after the digits divides by a thousand.
        value /= 1000
        del tokens[places[-1] + 1]
    point = tokens.index(".") if "." in tokens else len(tokens)
    before, after = tokens[:point], tokens[point + 1 :]
    decimals = sum(each in _DIGITS for each in after)
    whole, _, fraction = format(value.quantize(Decimal(1).scaleb(-decimals), context=_EXACT), "f").partition(".")
    digits = list(fraction.rstrip("0"))
    tail = "".join(
        (digits.pop(0) if digits else "0" * (each == "0")) if each in _DIGITS else _literal(each) for each in after
    )
    return _whole_part(whole.lstrip("0"), before) + ("." if tail[:1].isdigit() else "") + tail


def _whole_part(digits: str, tokens: list[str]) -> str:
    places = [at for at, token in enumerate(tokens) if token in _DIGITS]
    if not places:
        return "".join(map(_literal, tokens)) + digits
    first, last = places[0], places[-1]
    digits, middle = digits.zfill(tokens.count("0")), tokens[first : last + 1]
    if "," in middle:
        body = re.sub(r"(?<=\d)(?=(?:\d{3})+$)", ",", digits)
    else:
        body = ""
        for token in reversed(middle):  # Digits fill the places from the right, as in a telephone number.
            body, digits = (digits[-1:] + body, digits[:-1]) if token in _DIGITS else (_literal(token) + body, digits)
        body = digits + body
    return "".join(map(_literal, tokens[:first])) + body + "".join(map(_literal, tokens[last + 1 :]))


def _scientific(value: Decimal, mantissa: list[str], mark: str, power: list[str]) -> str:
    point = mantissa.index(".") if "." in mantissa else len(mantissa)
    step = max(sum(each in _DIGITS for each in mantissa[:point]), 1)
    rounded = Context(prec=sum(each in _DIGITS for each in mantissa), rounding=ROUND_HALF_UP).plus(value)
    exponent = rounded.adjusted() // step * step if value else 0
    sign = "-" if exponent < 0 else mark[1].strip("-")
    return _number(value.scaleb(-exponent), mantissa) + mark[0] + sign + _whole_part(str(abs(exponent)), power)


def _fraction(value: Decimal, code: str) -> str:
    if not (found := re.search(r"([#0?,]+ +)?[#0?]+ */ *([1-9]\d*|[#0?]+)", code)):
        raise ValueError(code)
    if found[2][0] in _DIGITS:
        above, below = Fraction(value).limit_denominator(10 ** len(found[2]) - 1).as_integer_ratio()
    else:
        above, below = round(value * int(found[2])), int(found[2])
    whole, above = divmod(above, below) if found[1] else (0, above)
    text = f"{whole or ''} {above}/{below}".strip() if above else str(whole)
    return code[: found.start()] + text + code[found.end() :]


def _date(serial: float, tokens: Tokens, is_1904: bool) -> str:
    lower = [each.lower() for each in tokens]
    decimals = lower[lower.index(".") :].count("0") if "." in lower else 0
    seconds = round(abs(serial) * 86400, decimals)
    # Excel takes 1900 for a leap year.
    epoch = datetime(1904, 1, 1) if is_1904 else datetime(1899, 12, 31 if 0 <= serial < 60 else 30)
    moment = epoch + timedelta(seconds=seconds if serial >= 0 else -seconds)
    units = [
        (at, each.strip("[")[0]) for at, each in enumerate(lower) if each[0] in "ymdhs" or _ELAPSED.fullmatch(each)
    ]
    # An "m" next to hours or seconds means minutes.
    minutes = {
        at
        for n, (at, _) in enumerate(units)
        if (n and units[n - 1][1] == "h") or (n + 1 < len(units) and units[n + 1][1] == "s")
    }
    has_date = any(unit in "yd" for _, unit in units)
    if serial < 0 and not has_date:
        return "-" + _date(-serial, tokens, is_1904)
    hour = (moment.hour % 12 or 12) if {"am/pm", "a/p"} & set(lower) else moment.hour
    fraction = list(f"{moment.microsecond:06}")
    texts = []
    for at, token in enumerate(lower):
        size = len(token)
        if elapsed := _ELAPSED.fullmatch(token):
            text = str(int(seconds // {"h": 3600, "m": 60, "s": 1}[token[1]])).zfill(len(elapsed[1]))
        elif token in ("am/pm", "a/p"):
            text = token.upper().split("/")[moment.hour >= 12]
        elif token[0] == "y":
            text = str(moment.year)[-2 if size <= 2 else 0 :]
        elif token[0] == "m" and size > 2:
            text = calendar.month_name[moment.month][: {3: 3, 5: 1}.get(size)]
        elif token[0] == "d" and size > 2:
            text = calendar.day_name[moment.weekday()][: 3 if size == 3 else None]
        elif token[0] in "mdhs":
            month = moment.minute if at in minutes else moment.month
            text = str({"m": month, "d": moment.day, "h": hour, "s": moment.second}[token[0]]).zfill(min(size, 2))
        else:
            text = fraction.pop(0) if token == "0" and decimals and fraction else _literal(tokens[at])
        texts.append(text)
    return " ".join("".join(texts).split())
