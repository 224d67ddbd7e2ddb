"""One value, spelled one way in a goal and another in a field: letter case, numbers and dates. Pure."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, timedelta
from functools import partial

_NUMBER_WORDS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen twenty"
)
NUMBER_WORDS = {word: str(number) for number, word in enumerate(_NUMBER_WORDS.split())}
_DIGITS = r"-?(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d+)?"
# Part of a time, a date, a version or a code is not a number.
NUMBER = re.compile(rf"(?<![\w/-])(?<!\d[.,:])(?:{_DIGITS}|{'|'.join(NUMBER_WORDS)})(?![\w/]|[.,:]\d|-\w)", re.I)

# In English whatever the locale, as goals are.
_MONTH_NAMES = "January February March April May June July August September October November December"
MONTHS = _MONTH_NAMES.split()
_MONTH = "|".join([*MONTHS, *(each[:3] for each in MONTHS), "Sept"])
_DAYS_AHEAD = {"yesterday": -1, "today": 0, "tomorrow": 1}
_DATE = re.compile(
    r"(?<![\w.])(?:(?P<y0>\d{4})[-/.](?P<m0>\d\d?)[-/.](?P<d0>\d\d?)|(?P<a>\d\d?)[-/.](?P<b>\d\d?)[-/.](?P<y1>\d{4})"
    rf"|(?:(?P<d2>\d\d?)(?:st|nd|rd|th)?(?: of)? (?P<m2>{_MONTH})|(?P<m3>{_MONTH})\.? (?P<d3>\d\d?)(?:st|nd|rd|th)?)\b"
    rf"(?:,? (?P<y2>\d{{4}}))?|(?P<near>{'|'.join(_DAYS_AHEAD)})\b)(?!\d)",
    re.IGNORECASE,
)
# A date with no year is taken only if it falls this close, since further off it could be in either year.
_NEAR_DAYS = range(-60, 183)


def number_in(text: str) -> str | None:
    """The number that all of `text` spells, in plain digits."""
    return NUMBER_WORDS.get(text.lower(), text.replace(",", "")) if NUMBER.fullmatch(text) else None


def ambiguous_numbers_in(text: str) -> list[str]:
    """The numbers whose one separator may mark either thousands or decimals."""
    return [each for each in NUMBER.findall(text) if re.fullmatch(r"-?[1-9]\d{0,2}[.,]\d{3}", each)]


def _readings(found: re.Match[str], today: date) -> set[date]:
    if found["near"]:
        return {today + timedelta(_DAYS_AHEAD[found["near"].casefold()])}
    if found["y0"]:
        parts = [(found["y0"], found["m0"], found["d0"])]
    elif found["y1"]:
        parts = [(found["y1"], found["a"], found["b"]), (found["y1"], found["b"], found["a"])]
    else:
        month = [each[:3].casefold() for each in MONTHS].index((found["m2"] or found["m3"])[:3].casefold()) + 1
        years = [found["y2"]] if found["y2"] else range(today.year - 1, today.year + 2)
        parts = [(str(year), str(month), found["d2"] or found["d3"]) for year in years]
    days = set()
    for part in parts:
        with suppress(ValueError):
            days.add(date(*map(int, part)))
    has_year = found["y0"] or found["y1"] or found["y2"]
    return {each for each in days if has_year or (each - today).days in _NEAR_DAYS}


def dates_in(text: str, today: date) -> Iterator[tuple[re.Match[str], set[date]]]:
    """Each date in `text`, with the days that it may mean: 01/02/2027 has two."""
    for found in _DATE.finditer(text):
        with suppress(KeyError, ValueError):  # A letter that only matches an English one when case is ignored.
            yield found, _readings(found, today)


def date_in(text: str, today: date) -> str | None:
    """The one day that all of `text` means, as YYYY-MM-DD."""
    days = next((days for found, days in dates_in(text, today) if found[0] == text), set())
    return days.pop().isoformat() if len(days) == 1 else None


def _as_date(pattern: str, value: str) -> str:
    day = date.fromisoformat(value)
    month = MONTHS[day.month - 1]
    parts = {"YYYY": f"{day.year:04}", "YY": f"{day.year % 100:02}", "MMMM": month, "MMM": month[:3]}
    parts |= {"MM": f"{day.month:02}", "M": str(day.month), "DD": f"{day.day:02}", "D": str(day.day)}
    return re.sub("|".join(parts), lambda part: parts[part[0]], pattern)


def _as_number(thousands: str, point: str, decimals: int, value: str) -> str:
    """Never rounds: a value keeps the decimals that it needs."""
    whole, _, fraction = value.partition(".")
    fraction = fraction.rstrip("0").ljust(decimals, "0")
    return re.sub(r"(?<=\d)(?=(?:\d{3})+$)", thousands, whole) + (point + fraction if fraction else "")


def _capitalised(text: str, most: int) -> str:
    """A word with capitals of its own, such as iPhone, keeps them."""
    return re.sub(r"[^\s-]+", lambda word: word[0].capitalize() if word[0].islower() else word[0], text, count=most)


_ORDERS = ("DD MM YYYY", "MM DD YYYY", "D M YYYY", "M D YYYY", "DD MM YY", "MM DD YY", "D M YY", "M D YY")
_DATE_PATTERNS = (
    *(order.replace(" ", mark) for order in _ORDERS for mark in "/.-"),
    "YYYY/MM/DD", "YYYYMMDD", "D MMMM YYYY", "D MMM YYYY", "DD MMM YYYY", "MMMM D, YYYY", "MMM D, YYYY",
    "MMMM D YYYY", "D MMMM", "MMMM D", "D MMM", "MMM D",
)  # fmt: skip
# For each kind of slot, by name. The plainer spelling comes first.
SPELLINGS: dict[str, dict[str, Callable[[str], str]]] = {
    "text": {
        "lower": str.lower,
        "upper": str.upper,
        "title": partial(_capitalised, most=0),
        "sentence": partial(_capitalised, most=1),
        "slug": lambda text: "-".join(text.lower().split()),
    },
    "email": {"lower": str.lower, "upper": str.upper},
    "number": {
        f"1{thousands}234{point}{'0' * decimals}".rstrip(point): partial(_as_number, thousands, point, decimals)
        for thousands, point in (("", "."), (",", "."), ("", ","), (".", ","))
        for decimals in (0, 1, 2)
        if decimals or point == "."
    },
    "date": {pattern: partial(_as_date, pattern) for pattern in _DATE_PATTERNS},
}


def spellings_of(kind: str, value: str) -> dict[str, str]:
    """Each spelling of a value, by its name. The name "" is the value as it is."""
    return {"": value} | {name: spell(value) for name, spell in SPELLINGS[kind].items()}
